"""The steps of `shapes sweep`: list the sweeps, show what they would do, or run them and print their tables."""

from collections import Counter

from orchestrator.cli.console import duration, out, plain_table, print_json, say, show, size
from orchestrator.cli.running import Runner, command_line, needs
from orchestrator.forecast import Forecast
from orchestrator.machine import local_cpus, this_machine
from orchestrator.methods import find_method
from orchestrator.plan import Plan, merge_plans
from orchestrator.report.publish import refresh_page
from orchestrator.report.tables import build_section
from orchestrator.report.terminal import print_section
from orchestrator.request import ALL, Request
from orchestrator.resources import divide
from orchestrator.search import load_trials, propose, save_trials
from orchestrator.spec import Spec
from orchestrator.store.plans import save_plan
from orchestrator.sweepfile import Search, read_sweep, shipped

STATES = {"nothing": "done", "score": "to score", "train": "to train"}


def list_sweeps(as_json: bool) -> None:
    found = [{"name": name, "title": read_sweep(path).title, "file": str(path)} for name, path in shipped().items()]
    if as_json:
        print_json(found)
    else:
        rows = [[row["name"], row["title"]] for row in found]
        out.print(plain_table(["sweep", "makes"], [*rows, [ALL, "Every table and figure of both papers"]]))


def dry_run(runner: Runner, requests: list[Request], as_json: bool) -> None:
    plan = merge_plans([request.plan(runner.store) for request in requests])
    survey = runner.survey(plan)
    states = {
        run.id: "made by other code" if job.policy == "ask" and job.meets_foreign_work(run) else STATES[step]
        for job, run, step in survey
    }
    if as_json:
        print_json([run.to_json() | {"config": job.spec.config, "plan": states[run.id]} for job, run, _ in survey])
        return
    out.print(plain_table(["run", "state", "settings"], ([r.id, states[r.id], job.spec.label] for job, r, _ in survey)))
    counts = ", ".join(f"{count} {state}" for state, count in Counter(states.values()).items())
    show(f"\n{len(survey)} distinct runs" + f": {counts}" * bool(counts) + ".")
    for request in requests:
        if search := request.sweep.search:
            left = search.trials - len(load_trials(runner.store, request.search_folder))
            show(f"{max(left, 0)} more trials will be proposed as the search goes on.")
    if jobs := [job for job, _, step in survey if step != "nothing"]:
        show(f"{len(runner.unprepared(needs(plan, jobs))):,} shapes are still to be prepared.")
        show(f"Each run needs {runner.workers} CPU{'s' * (runner.workers > 1)}, and as many GPUs if there are any.")
        if not runner.address:
            _forecast(runner, [job.spec for job, _, step in survey if step == "train"])


def _forecast(runner: Runner, specs: list[Spec]) -> None:
    forecast, machine = Forecast(runner.store), this_machine()
    share = divide([machine], len(specs), runner.workers, memory=forecast.memory(specs) or 0)
    show(f"This machine has {machine.cpus} CPUs and {size(machine.memory)} free, for {share.runs_at_once} at a time.")
    unknown = forecast.unknown(specs)
    if known := [spec for spec in specs if spec.trainer not in unknown]:
        show(f"By earlier runs, training will take about {duration(forecast.seconds(known, share, runner.workers))}.")
    if unknown:
        show(f"The time of {' and '.join(unknown)} is not counted: the store has no finished run to go by.")


def run_sweeps(runner: Runner, requests: list[Request], as_json: bool) -> None:
    if search := requests[0].sweep.search:
        plans = [_search(runner, requests[0], search)]
    else:
        _carry_out(runner, requests, plans := [request.plan(runner.store) for request in requests])
    whole = merge_plans(plans)
    runs = runner.runs(whole)
    if as_json:
        print_json([run.to_json(whole.judges.get(run.id, "")) for run in runs.values()])
    else:
        for request, plan in zip(requests, plans, strict=True):
            print_section(build_section(request.record(plan, command_line()), runs), out)
    say(f"Report: {refresh_page(runner.store)}")
    runner.fail_on(list(runs.values()), whole.may_diverge)


def _carry_out(runner: Runner, requests: list[Request], plans: list[Plan]) -> None:
    jobs = runner.pending(whole := merge_plans(plans))
    runner.register(whole)
    for request, plan in zip(requests, plans, strict=True):
        save_plan(runner.store, request.record(plan, command_line()))
    if whole.runs:
        say(f"{len(whole.runs)} runs, of which {len(whole.runs) - len(jobs)} are done already.")
    runner.run(whole, jobs, as_sweep=True)


def _search(runner: Runner, request: Request, search: Search) -> Plan:
    """Finish the trials so far, then propose and run more in waves, each of which knows the results before it."""
    store, method = runner.store, find_method(request.sweep.trainer)
    trials, plan = load_trials(store, request.search_folder), request.plan(store)
    while True:
        _carry_out(runner, [request], [plan])
        runs = runner.runs(plan)
        firsts = [runs[row[0]["runs"][0][0]] for row in plan.tables[-1]["cells"]] if trials else []
        tried = [(trial, run.metrics.get(search.metric)) for trial, run in zip(trials, firsts, strict=True)]
        wanted = min(search.trials - len(trials), max(4, local_cpus(), -(-search.trials // 3)))
        if wanted <= 0 or not (fresh := propose(search, method, tried, wanted)):
            return plan
        plan = request.plan_with(trials := trials + fresh)  # before they are saved, since a bad range is refused here
        save_trials(store, request.search_folder, search, trials)
