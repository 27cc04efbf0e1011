"""The steps of `shapes evaluate` and `shapes export`."""

from pathlib import Path
from typing import cast

from orchestrator.attempt import carry_out, record_result, record_start, score_run
from orchestrator.cli.console import print_json, show
from orchestrator.cli.describe import print_run
from orchestrator.cli.files import write_files
from orchestrator.cli.running import Runner, command_line
from orchestrator.datasets import bind_data
from orchestrator.jobs import Job, training_code
from orchestrator.methods import Values
from orchestrator.plan import Options, Plan
from orchestrator.spec import Spec
from orchestrator.store.files import Store
from orchestrator.store.models import load_data, load_judge
from orchestrator.store.runs import find_run, load_run, save_arrays
from trainers.data.cache import digest
from trainers.data.grids import read_arrays
from trainers.errors import InputError
from trainers.evaluation.metrics import JUDGE
from trainers.external import exchange
from trainers.external.config import Config

EXTERNAL = "external"


def _plan(data: list[str], up: str | None, values: Values, seed: int) -> tuple[Plan, Spec, Config]:
    plan, datasets = Plan(EXTERNAL), bind_data(data, {"main": "demo"}, up, Path())
    spec = plan.add(EXTERNAL, values, seed, {"main": datasets["main"]}, Options(datasets))
    return plan, spec, cast(Config, spec.settings)


def _get_ready(runner: Runner, plan: Plan, spec: Spec) -> None:
    """Prepare the shapes and train the judge, where the store lacks them."""
    judges = [job for job in runner.pending(plan) if job.spec.id != spec.id]
    runner.run(plan, judges, as_sweep=True, also_for=[Job(spec)])
    runner.fail_on([load_run(runner.store, job.spec.id) for job in judges])


def evaluate_file(
    runner: Runner, path: Path, data: list[str], up: str | None, values: Values, seed: int, as_json: bool
) -> None:
    try:
        arrays = read_arrays(path)
        own = {"task": exchange.TASKS[exchange.kind_of(arrays)], "content": digest(path.read_bytes())}
    except InputError as error:
        raise InputError(f"{path} {error}.") from error
    plan, spec, config = _plan(data, up, {"name": path.stem} | values | own, seed)
    try:
        outputs = exchange.as_outputs(arrays, config, plan.datasets[spec.data["main"]["digest"]].only(spec.category))
    except InputError as error:
        raise InputError(f"{path} {error}.") from error
    runner.register(plan)
    _get_ready(runner, plan, spec)

    def adopt(store: Store, job: Job, folder: str) -> None:
        record_start(store, folder, job, code=[training_code(EXTERNAL)], workers=0, command=command_line())
        record_result(store, folder, {"outputs.npz": save_arrays(outputs)}, status="finished", seconds=0)

    judge = plan.judges.get(spec.id, "")
    carry_out(runner.store, Job(spec, judge, "rerun" if runner.rerun else "reuse"), adopt)
    print_run(run := load_run(runner.store, spec.id), as_json, judge)
    runner.fail_on([run])


def evaluate_run(runner: Runner, prefix: str, data: list[str], up: str | None, as_json: bool) -> None:
    run = find_run(runner.store, prefix)
    run.outputs()  # says so if there are none
    judge = run.scores().get("judge", "")
    if data:
        plan, datasets = Plan(JUDGE), bind_data(data, {JUDGE: ""}, up, Path())
        judge = plan.add(JUDGE, {}, 0, {"main": datasets[JUDGE]}, Options({})).id
        jobs = runner.pending(plan)
        runner.register(plan)
        runner.run(plan, jobs, as_sweep=True)
    score_run(run, Job(Spec(**run.spec), judge), load_run(runner.store, judge) if judge else None)
    print_run(run := load_run(runner.store, run.id), as_json, judge)
    runner.fail_on([run])


def export(runner: Runner, path: Path, data: list[str], up: str | None, values: Values, as_json: bool) -> None:
    plan, spec, config = _plan(data, up, {"task": "features"} | values, 0)
    del plan.runs[spec.id]  # only its data and its judge are wanted
    runner.register(plan)
    _get_ready(runner, plan, spec)
    arrays = exchange.task_inputs(config, *load_data(runner.store, spec, ()))
    if spec.id in plan.judges:
        arrays |= load_judge(load_run(runner.store, plan.judges[spec.id])).to_arrays()
    write_files({path: save_arrays(arrays)}, force=True)
    print_json({"file": str(path), "arrays": list(arrays)}) if as_json else show(f"{path}: {', '.join(arrays)}")
