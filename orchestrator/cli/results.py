"""The commands that read the store: `runs`, `show` and `report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli import options as o


class Format(StrEnum):
    html = "html"
    md = "md"
    latex = "latex"
    csv = "csv"
    json = "json"


SUFFIXES = {".md": Format.md, ".tex": Format.latex, ".csv": Format.csv, ".json": Format.json}


def runs(
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE", help="Keep runs with this trainer, status, data, preset, seed, sweep or setting."
        ),
    ] = None,
    sort: Annotated[
        str | None, typer.Option(metavar="KEY", help="By a metric, best first, or a setting, or size.")
    ] = None,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """List the runs in the store."""
    from orchestrator.cli.console import print_json, say
    from orchestrator.cli.describe import print_list
    from orchestrator.selection import select_runs
    from orchestrator.store.files import Store

    found = select_runs(Store(store), o.parse_set(where, "--where"), sort)
    if as_json:
        print_json([run.to_json() for run in found])
    elif found:
        print_list(found, sort if any(sort in run.metrics for run in found) else None)
    else:
        say("No run matches." if where else f"There are no runs in {store}. Start with: shapes sweep vipgan-ablation")


def show(
    ids: Annotated[list[str], typer.Argument(metavar="RUN...", help="Ids, or unique starts of them.")],
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Show a run, or what differs between several."""
    from orchestrator.cli.console import print_json
    from orchestrator.cli.describe import differences, print_differences, print_run
    from orchestrator.store.files import Store
    from orchestrator.store.runs import find_run

    found = [find_run(Store(store), prefix) for prefix in ids]
    if len(found) == 1:
        print_run(found[0], as_json)
    elif as_json:
        print_json({"runs": [run.id for run in found], "differences": differences(found)})
    else:
        print_differences(found)


def report(
    sweeps: Annotated[list[str] | None, typer.Argument(metavar="[SWEEP]...", help="Leave out for all.")] = None,
    form: Annotated[
        Format | None, typer.Option("--format", help="By default what --out ends in, or else html.")
    ] = None,
    path: Annotated[
        Path | None, typer.Option("--out", help="The file. Without it, html goes to the store and the rest to stdout.")
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(help="Also write the figures into this folder, as SVG and PNG.")
    ] = None,
    tensorboard: Annotated[Path | None, typer.Option(help="Also write the runs' curves into this folder.")] = None,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Make leaderboards, the papers' tables and their figures from the store. Trains nothing."""
    from orchestrator.cli.reporting import write_report
    from orchestrator.store.files import Store

    form = form or (
        Format.json if as_json and not path else SUFFIXES.get(path.suffix.lower() if path else "", Format.html)
    )
    write_report(Store(store), sweeps or [], form, path, figures, tensorboard, as_json)
