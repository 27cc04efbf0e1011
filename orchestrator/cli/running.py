"""From a plan to finished runs: decide what is left, check that it can be done, and watch the engine do it."""

import shlex
import sys
import time
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import typer

from orchestrator.cli.console import say
from orchestrator.cli.progress import watch
from orchestrator.cluster import cluster_file, is_job_server, refuse_rented_disk
from orchestrator.engine.process import start_engine
from orchestrator.jobs import Job, Policy
from orchestrator.machine import this_machine
from orchestrator.methods import find_method
from orchestrator.plan import Plan
from orchestrator.provenance import git_state
from orchestrator.resources import check_workers
from orchestrator.store.files import Store
from orchestrator.store.prepared import save_datasets
from orchestrator.store.runs import Run, load_run
from orchestrator.work import Need, Work, lacking_products
from trainers.data.fitting import check_fit
from trainers.data.products import Product
from trainers.data.sources import refuse_bad_files
from trainers.errors import InputError


@dataclass
class Runner:
    store: Store
    address: str | None
    workers: int = 1
    reuse: bool = False
    rerun: bool = False
    skip_bad: bool = False
    per_gpu: int = 1
    began: float = field(default_factory=time.time)

    def __post_init__(self) -> None:
        if self.reuse and self.rerun:
            raise InputError("--reuse and --rerun contradict each other. Give one.")
        if self.per_gpu > 1 and self.workers > 1:
            raise InputError("the workers of one run cannot share a GPU. Give either --per-gpu or --workers.")
        if self.address == "local" or is_job_server(self.address):  # a command that is no job runs here
            self.address = None
        if self.address:
            refuse_rented_disk(self.store, cluster_file())
        else:
            check_workers(self.workers, [this_machine()], "this machine")

    def runs(self, plan: Plan) -> dict[str, Run]:
        return {run_id: load_run(self.store, run_id) for run_id in plan.runs}

    def survey(self, plan: Plan) -> list[tuple[Job, Run, str]]:
        """Each job with its run and its next step."""
        policy: Policy = "reuse" if self.reuse else "rerun" if self.rerun else "ask"
        runs, steps, found = self.runs(plan), {"": "nothing"}, []
        for spec in plan.runs.values():  # a judge comes before the runs that it judges
            job = Job(spec, plan.judges.get(spec.id, ""), policy, search=plan.searches.get(spec.id, ""))
            step = job.next_step(runs[spec.id], runs.get(job.judge))
            steps[spec.id] = "score" if step == "nothing" and steps[job.judge] == "train" else step
            found.append((job, runs[spec.id], steps[spec.id]))
        return found

    def pending(self, plan: Plan) -> list[Job]:
        """The jobs with something left to do, once the user has settled what becomes of other code's work."""
        survey = self.survey(plan)
        foreign = [run for job, run, _ in survey if job.meets_foreign_work(run)]
        if foreign and not (self.reuse or self.rerun):
            text = f"{len(foreign)} of these runs, such as {foreign[0].id}, were made by other code than is here now."
            if not (sys.stdin.isatty() and sys.stderr.isatty()):
                raise InputError(f"{text}\nAdd --reuse to keep their results, or --rerun to train them again.")
            self.rerun = typer.confirm(f"{text}\nTrain them again (--rerun)? No keeps them (--reuse).", None, err=True)
            self.reuse = not self.rerun
            survey = self.survey(plan)
        if self.rerun and not foreign:
            say("No result here was made by other code, so --rerun changes nothing.")
        return [job for job, _, step in survey if step != "nothing"]

    def unprepared(self, wanted: list[Need]) -> set[str]:
        return set(lacking_products(self.store, wanted))

    def check_files(self, plan: Plan) -> None:
        if not self.skip_bad:
            refuse_bad_files([text for dataset in plan.datasets.values() for text in dataset.complaints])
        wanted = needs(plan, [Job(spec) for spec in plan.runs.values()])
        for need in {(need.origin, need.products): need for need in wanted}.values():  # one category speaks for all
            if need.dataset.kind != "meshes" and self.unprepared([need]):
                check_fit(need.dataset, need.products)

    def register(self, plan: Plan) -> None:
        """Record the plan's runs, so that even those that never start can be listed and reported as missing."""
        self.check_files(plan)
        try:
            save_datasets(self.store, plan.datasets.values())
            for spec in plan.runs.values():
                if not self.store.find_json(f"runs/{spec.id}/run.json"):
                    self.store.write_json(f"runs/{spec.id}/run.json", vars(spec))
        except OSError as error:
            raise InputError(f"cannot write to the store {self.store.location}: {error}") from error

    def run(self, plan: Plan, jobs: list[Job], as_sweep: bool, also_for: Sequence[Job] = ()) -> None:
        """Carry out the jobs. The data of those in `also_for` is prepared too."""
        methods = {job.spec.trainer: find_method(job.spec.trainer) for job in jobs}
        git = {name: git_state(method.file) for name, method in methods.items()}
        jobs = [replace(job, git=git[job.spec.trainer], skipped=_unlisted(plan, job)) for job in jobs]
        paths = sorted({str(method.root) for name, method in methods.items() if ":" in name})
        wanted = needs(plan, [*jobs, *also_for])
        if jobs or self.unprepared(wanted):
            work = Work(self.store, self.address, self.workers, self.per_gpu, wanted, jobs, as_sweep, self.skip_bad)
            self.start(replace(work, import_paths=paths))

    def start(self, work: Work) -> dict[str, Any]:
        """Returns the engine's last status."""
        try:
            with start_engine(work) as engine:
                watch(engine, work)
                return engine.status.read()
        except KeyboardInterrupt:
            say(f"\nInterrupted. Nothing that was finished is lost. To resume:\n  {command_line()}", "yellow")
            raise typer.Exit(130) from None

    def fail_on(self, runs: list[Run], may_diverge: Container[str] = ()) -> None:
        """Name the runs that came to no good end, and exit with status 1 if there are any."""
        bad = [run for run in runs if self._outcome(run)[0] not in ("finished", "stopped")]
        if bad := [run for run in bad if run.status != "diverged" or run.id not in may_diverge]:
            self.store.write(".probe", bytes(2**20))  # a full disk cannot even record that it was the cause
            self.store.remove(".probe")
            for run in bad[:10]:
                say(f"run {run.id} {': '.join(self._outcome(run))}", "red")
            say(f"{len(bad)} of {len(runs)} runs have no result. `shapes show {bad[0].id}` has the details.")
            raise typer.Exit(1)

    def _outcome(self, run: Run) -> tuple[str, str]:
        """The run's status, except that a rerun that has just failed counts, though the old result stays in force."""
        newest = run.attempts[0].result if run.attempts else {}
        if newest.get("status") == "failed" and newest["ended"] > self.began:
            return "failed", newest["cause"]
        return run.status, run.cause or "its process was lost again and again; is the machine short of memory?"


def needs(plan: Plan, jobs: list[Job]) -> list[Need]:
    wanted: dict[tuple[str, str], set[Product]] = defaultdict(set)
    for job in jobs:
        for data in job.spec.data.values():
            wanted[data["digest"], job.spec.category].update(job.spec.products.values())
    return [Need(plan.datasets[key].only(part), frozenset(products), key) for (key, part), products in wanted.items()]


def _unlisted(plan: Plan, job: Job) -> dict[str, str]:
    """The files of the job's data that gave no shape at all."""
    datasets = [plan.datasets[data["digest"]] for data in job.spec.data.values()]
    return {file: text for dataset in datasets for file, text in zip(dataset.problems, dataset.complaints, strict=True)}


def command_line() -> str:
    return shlex.join(["shapes", *sys.argv[1:]])
