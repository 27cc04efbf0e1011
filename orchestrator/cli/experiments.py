"""The commands that train: `sweep` and `train`, and `settings` to see what they can be given."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli import options as o
from orchestrator.cli.cluster import submit_if_asked

Trainer = Annotated[str, typer.Argument(help="vipgan, descriptor, cooperative, or your own as module:Class.")]


def sweep(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="NAME|FILE", help="Leave out to list the sweeps.")] = None,
    data: o.Data = None,
    preset: o.Preset = None,
    seeds: Annotated[int | None, typer.Option(min=1, help="Seeds for each cell; 1 unless the file says more.")] = None,
    assignments: o.Set = None,
    workers: o.Workers = 1,
    per_gpu: Annotated[int, typer.Option(min=1, max=64, help="Runs that share each GPU.")] = 1,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the runs and what they need; train nothing.")
    ] = False,
    print_file: Annotated[
        bool, typer.Option("--print", help="Print the sweep's file, to start your own from.")
    ] = False,
    up: o.UpOption = None,
    skip_bad: o.SkipBad = False,
    reuse: o.Reuse = False,
    rerun: o.Rerun = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    detach: o.Detach = False,
    as_json: o.Json = False,
) -> None:
    """Run a sweep with Ray Tune and print its tables. Only what is new is trained."""
    from orchestrator.cli import sweeping
    from orchestrator.cli.running import Runner
    from orchestrator.request import read_requests
    from orchestrator.store.files import Store
    from orchestrator.sweepfile import find_sweep

    if name is None:
        sweeping.list_sweeps(as_json)
        return
    if print_file:
        print(find_sweep(name).read_text(encoding="utf-8"), end="")
        return
    submit_if_asked(context)
    runner = Runner(Store(store), address, workers, reuse, rerun, skip_bad, per_gpu)
    requests = read_requests(name, data or [], up, preset, seeds, o.parse_set(assignments))
    (sweeping.dry_run if dry_run else sweeping.run_sweeps)(runner, requests, as_json)


def train(
    context: typer.Context,
    trainer: Trainer,
    data: o.Data = None,
    preset: o.Preset = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds every random stream of the run.")] = 0,
    assignments: o.Set = None,
    workers: o.Workers = 1,
    up: o.UpOption = None,
    skip_bad: o.SkipBad = False,
    reuse: o.Reuse = False,
    rerun: o.Rerun = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    detach: o.Detach = False,
    as_json: o.Json = False,
) -> None:
    """Train and score one run as a Ray Train job. Repeating the command resumes it."""
    from orchestrator.cli.describe import print_run
    from orchestrator.cli.running import Runner
    from orchestrator.datasets import bind_data
    from orchestrator.methods import DEFAULT_PRESET, built_in, find_method
    from orchestrator.plan import Options, Plan
    from orchestrator.store.files import Store
    from trainers.errors import InputError

    submit_if_asked(context)
    runner = Runner(Store(store), address, workers, reuse, rerun, skip_bad)
    overrides, preset = o.parse_set(assignments), preset or DEFAULT_PRESET
    find_method(trainer).sourced(preset, overrides)  # a misspelt key is refused before any download
    if not (":" in trainer or trainer in built_in()):
        raise InputError(f"{trainer} has nothing to train. `shapes evaluate FILE` scores other code's results.")
    datasets = bind_data(data or [], {"main": "demo", "extra": ""}, up, Path())
    if "main" not in datasets:
        raise InputError("--data extra=... is trained on beside the main data. Give that too, as --data PATH.")
    plan = Plan(trainer)
    roles = {role: dataset for role, dataset in datasets.items() if role in ("main", "extra")}
    spec = plan.add(trainer, overrides, seed, roles, Options(datasets, preset))
    jobs = runner.pending(plan)
    runner.register(plan)
    runner.run(plan, jobs, as_sweep=False)
    runs = runner.runs(plan)
    print_run(runs[spec.id], as_json, judge=plan.judges.get(spec.id, ""))
    runner.fail_on(list(runs.values()))


def settings(
    trainer: Trainer,
    preset: o.Preset = None,
    assignments: o.Set = None,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """List a trainer's settings: meaning, value in the preset, and value in the paper."""
    from orchestrator.cli.console import out, plain_table, print_json
    from orchestrator.methods import DEFAULT_PRESET, find_method
    from orchestrator.shown import shown

    method, preset = find_method(trainer), preset or DEFAULT_PRESET
    values = method.resolve(preset, o.parse_set(assignments))
    paper = method.paper(values)
    found = [
        {"key": key, "value": value, "meaning": method.fields[key].metadata.get("description", "")}
        | dict(zip(("paper", "source"), paper.get(key, ("", "")), strict=True))
        for key, value in values.items()
    ]
    if as_json:
        print_json(found)
    else:
        rows = ([shown(row[key]) for key in ("key", "value", "paper", "source", "meaning")] for row in found)
        out.print(plain_table(["setting", preset, "paper", "from", "meaning"], rows))
