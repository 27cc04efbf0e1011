"""The commands about data: `data check` and `data prepare`."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli import options as o
from orchestrator.cli.cluster import submit_if_asked

app = typer.Typer(no_args_is_help=True, help="Check a collection of shapes, or prepare it ahead of training.")
Source = Annotated[
    str, typer.Argument(metavar="D", help="demo, modelnet10, modelnet40, a folder, a zip or an .npz pack.")
]


@app.command()
def check(
    source: Source,
    sheet: Annotated[
        Path | None, typer.Option("--out", help="The contact sheet's PNG; by default in the cache.")
    ] = None,
    force: o.Force = False,
    up: o.UpOption = None,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Read every shape once: list bad files, class counts and duplicates, and draw a contact sheet."""
    from rich.progress import track

    from orchestrator.cli.console import err, out, plain_table, print_json, show
    from orchestrator.cli.files import refuse_to_overwrite, write_files
    from orchestrator.report.notes import about_data, some
    from trainers.data import check as checking
    from trainers.data.cache import cache_folder
    from trainers.data.sources import open_dataset

    refuse_to_overwrite(filter(None, [sheet]), force)
    dataset = open_dataset(source, up)
    found = checking.check(
        dataset, lambda shapes: track(shapes, "Reading", console=err, transient=True, disable=not err.is_terminal)
    )
    sheet = (sheet or cache_folder("sheets") / f"{dataset.digest[:12]}.png") if found.sheet else None
    if sheet:
        write_files({sheet: found.sheet}, force=True)
    if as_json:
        print_json(dataset.summary() | vars(found) | {"sheet": sheet and str(sheet)})
    else:
        show(about_data(dataset.summary()))
        splits = ("train", "val", "test")
        rows = (
            [label or "(no class)", *(found.counts[label][split] for split in splits)] for label in sorted(found.counts)
        )
        out.print(plain_table(["class", *splits], rows))
        pairs = some(f"{test} = {train}" for test, train in sorted(found.duplicates.items()))
        show(f"{len(found.duplicates)} test shapes duplicate a training shape" + (f": {pairs}." if pairs else "."))
        if sheet:
            show(f"See whether the shapes stand upright in {sheet}. If they lie on their backs, add --up y.")
        for file, cause in sorted(found.problems.items()):
            show(f"{file} {cause}.", "red")
        show(f"{len(found.problems)} bad files.")
    raise typer.Exit(2 if found.problems else 0)


@app.command()
def prepare(
    context: typer.Context,
    source: Source,
    targets: Annotated[
        list[str] | None, typer.Option("--for", metavar="SWEEP|TRAINER", help="What to prepare for; by default vipgan.")
    ] = None,
    preset: o.Preset = None,
    assignments: o.Set = None,
    up: o.UpOption = None,
    skip_bad: o.SkipBad = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Download, render and featurise all that a sweep needs, so that it can then run offline."""
    from orchestrator.cli.console import print_json, show
    from orchestrator.cli.running import Runner, needs
    from orchestrator.datasets import bind_data
    from orchestrator.jobs import Job
    from orchestrator.methods import DEFAULT_PRESET, built_in
    from orchestrator.plan import Options, Plan, merge_plans
    from orchestrator.request import read_requests
    from orchestrator.store.files import Store
    from orchestrator.work import Work

    submit_if_asked(context)
    runner, overrides = Runner(Store(store), address, skip_bad=skip_bad), o.parse_set(assignments)
    wanted = []
    for target in targets or ["vipgan"]:
        if target in built_in() or ":" in target:
            plan, datasets = Plan(target), bind_data([source], {"main": ""}, up, Path())
            plan.add(target, overrides, 0, datasets, Options(datasets, preset or DEFAULT_PRESET))
        else:
            requests = read_requests(target, [source], up, preset, 1, overrides)
            plan = merge_plans([r.plan_with([{}]) if r.sweep.search else r.plan(runner.store) for r in requests])
        runner.check_files(plan)
        wanted += needs(plan, [Job(spec) for spec in plan.runs.values()])
    shapes, lacking = len({key for need in wanted for key in need.dataset.keys}), len(runner.unprepared(wanted))
    if lacking:
        runner.start(Work(runner.store, runner.address, needs=wanted, skip_bad=skip_bad))
    left = len(runner.unprepared(wanted))
    if as_json:
        print_json({"shapes": shapes, "prepared": lacking - left, "skipped": left})
    else:
        show(f"{shapes - left:,} distinct shapes are ready; {lacking - left:,} of them were prepared now.")
