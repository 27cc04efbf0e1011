"""The steps of `shapes sweep`: list the sweeps, show what one would do, or run it and print its tables."""

from collections import Counter
from dataclasses import dataclass

from orchestrator.cli.console import out, plain_table, print_json, say, show
from orchestrator.cli.running import Runner, command_line, needs
from orchestrator.datasets import bind_data
from orchestrator.machine import local_cpus
from orchestrator.methods import DEFAULT_PRESET, Values, find_method
from orchestrator.plan import Options, Plan, data_names, plan_sweep, plan_trials
from orchestrator.report.tables import build_section
from orchestrator.report.terminal import print_section
from orchestrator.search import load_trials, propose, save_trials
from orchestrator.store.files import Store
from orchestrator.store.plans import save_plan
from orchestrator.sweepfile import Search, Sweep, find_sweep, read_sweep, shipped
from trainers.data.cache import digest


@dataclass(frozen=True)
class Request:
    name: str
    sweep: Sweep
    options: Options

    @property
    def search_folder(self) -> str:
        """More trials go on with the same search; other ranges, data or settings start a new one."""
        assert self.sweep.search
        data = {name: dataset.digest for name, dataset in self.options.datasets.items()}
        question = [self.sweep.trainer, self.sweep.base, self.sweep.search.model_dump(exclude={"trials"})]
        return f"searches/{digest([question, data, self.options.preset, self.options.overrides])[:16]}"

    def plan(self, store: Store) -> Plan:
        if self.sweep.search:
            return self.plan_with(load_trials(store, self.search_folder))
        return plan_sweep(self.name, self.sweep, self.options)

    def plan_with(self, trials: list[Values]) -> Plan:
        return plan_trials(self.name, self.sweep, self.options, trials, self.search_folder)

    def record(self, plan: Plan) -> Values:
        """The plan as the store keeps it."""
        method = find_method(self.sweep.trainer)
        return {
            "name": plan.name,
            "title": plan.title,
            "command": command_line(),
            "preset": self.options.preset,
            "seeds": self.options.seeds,
            "set": {key: method.typed(key, value) for key, value in self.options.overrides.items()},
            "data": {name: dataset.summary() for name, dataset in self.options.datasets.items()},
            "judges": plan.judges,
            "tables": plan.tables,
        }


def read_request(
    name: str, data: list[str], up: str | None, preset: str | None, seeds: int | None, overrides: Values
) -> Request:
    path = find_sweep(name)
    sweep = read_sweep(path)
    preset = preset or sweep.preset or DEFAULT_PRESET
    find_method(sweep.trainer).sourced(preset, sweep.base | overrides)  # a misspelt key is refused before any download
    datasets = bind_data(data, data_names(sweep), up, path.parent)
    return Request(path.stem, sweep, Options(datasets, preset, seeds or sweep.seeds, overrides))


def list_sweeps(as_json: bool) -> None:
    found = [{"name": name, "title": read_sweep(path).title, "file": str(path)} for name, path in shipped().items()]
    if as_json:
        print_json(found)
    else:
        out.print(plain_table(["sweep", "makes"], ([row["name"], row["title"]] for row in found)))


def dry_run(runner: Runner, request: Request, as_json: bool) -> None:
    plan = request.plan(runner.store)
    survey = runner.survey(plan)
    words = {"nothing": "done", "score": "to score", "train": "to train"}
    states = {
        run.id: "made by other code" if job.policy == "ask" and job.meets_foreign_work(run) else words[step]
        for job, run, step in survey
    }
    if as_json:
        print_json([run.to_json() | {"config": job.spec.config, "plan": states[run.id]} for job, run, _ in survey])
        return
    out.print(plain_table(["run", "state", "settings"], ([r.id, states[r.id], job.spec.label] for job, r, _ in survey)))
    counts = ", ".join(f"{count} {state}" for state, count in Counter(states.values()).items())
    show(f"\n{len(survey)} distinct runs" + f": {counts}" * bool(counts) + ".")
    if search := request.sweep.search:
        left = search.trials - len(load_trials(runner.store, request.search_folder))
        show(f"{max(left, 0)} more trials will be proposed as the search goes on.")
    if jobs := [job for job, _, step in survey if step != "nothing"]:
        show(f"{len(runner.unprepared(needs(plan, jobs))):,} shapes are still to be prepared.")
        show(f"Each run needs {runner.workers} CPU{'s' * (runner.workers > 1)}, and as many GPUs if there are any.")
        if not runner.address:
            show(
                f"This machine has {local_cpus()} CPUs, for {min(len(jobs), local_cpus() // runner.workers)} at a time."
            )


def _carry_out(runner: Runner, request: Request, plan: Plan) -> None:
    jobs = runner.pending(plan)
    runner.register(plan)
    save_plan(runner.store, request.record(plan))
    if plan.runs:
        say(f"{plan.name}: {len(plan.runs)} runs, of which {len(plan.runs) - len(jobs)} are done already.")
    runner.run(plan, jobs, as_sweep=True)


def _search(runner: Runner, request: Request, search: Search) -> Plan:
    """Finish the trials so far, then propose and run more in waves, each of which knows the results before it."""
    store, method = runner.store, find_method(request.sweep.trainer)
    trials = load_trials(store, request.search_folder)
    plan = request.plan(store)
    while True:
        _carry_out(runner, request, plan)
        runs = runner.runs(plan)
        firsts = [runs[row[0]["runs"][0][0]] for row in plan.tables[-1]["cells"]] if trials else []
        tried = [(trial, run.metrics.get(search.metric)) for trial, run in zip(trials, firsts, strict=True)]
        wanted = min(search.trials - len(trials), max(4, local_cpus(), -(-search.trials // 3)))
        if wanted <= 0 or not (fresh := propose(search, method, tried, wanted)):
            return plan
        plan = request.plan_with(trials := trials + fresh)  # before they are saved, since a bad range is refused here
        save_trials(store, request.search_folder, search, trials)


def run_sweep(runner: Runner, request: Request, as_json: bool) -> None:
    if request.sweep.search:
        plan = _search(runner, request, request.sweep.search)
    else:
        _carry_out(runner, request, plan := request.plan(runner.store))
    runs = runner.runs(plan)
    if as_json:
        print_json([run.to_json(plan.judges.get(run.id, "")) for run in runs.values()])
    else:
        print_section(build_section(request.record(plan), runs), out)
    runner.fail_on(list(runs.values()), plan.expects_divergence)
