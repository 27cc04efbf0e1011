"""Exchange with other code: `export` our task, `evaluate` their result, `rank` for their evaluator."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli import options as o


def evaluate(
    target: Annotated[
        str, typer.Argument(metavar="RUN|FILE", help="A run to score again, or an .npz made by other code.")
    ],
    data: o.Data = None,
    name: Annotated[str | None, typer.Option(help="The leaderboard row's name; by default the file's.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Files of one name with different seeds make one row.")] = 0,
    assignments: o.Set = None,
    up: o.UpOption = None,
    reuse: o.Reuse = False,
    rerun: o.Rerun = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Score features, samples or reconstructions with our splits, masks and judge, and add them to the leaderboard."""
    from orchestrator.cli import evaluating
    from orchestrator.cli.running import Runner
    from orchestrator.store.files import Store
    from trainers.errors import InputError

    runner, values = Runner(Store(store), address, reuse=reuse, rerun=rerun), o.parse_set(assignments)
    if Path(target).is_file():
        evaluating.evaluate_file(
            runner, Path(target), data or [], up, values | ({"name": name} if name else {}), seed, as_json
        )
    elif Path(target).suffix:
        raise InputError(f"there is no file '{target}'.")
    elif values or name:
        raise InputError("a run's settings and name are fixed. To score it again, give at most --data judge=PATH.")
    else:
        evaluating.evaluate_run(runner, target, data or [], up, as_json)


def export(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="The .npz to write.")],
    data: o.Data = None,
    assignments: o.Set = None,
    force: o.Force = False,
    up: o.UpOption = None,
    reuse: o.Reuse = False,
    rerun: o.Rerun = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Write our ids and splits for other code, and with --set task=... its grids, masks or judge."""
    from orchestrator.cli import evaluating
    from orchestrator.cli.files import refuse_to_overwrite
    from orchestrator.cli.running import Runner
    from orchestrator.store.files import Store

    refuse_to_overwrite([path], force)
    runner = Runner(Store(store), address, reuse=reuse, rerun=rerun)
    evaluating.export(runner, path, data or [], up, o.parse_set(assignments), as_json)


def rank(
    run: o.RunId,
    folder: Annotated[Path, typer.Option("--out", help="A folder, which gets a file for each query.")],
    force: o.Force = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Write each test shape's ranked list in the format of the SHREC17 contest."""
    from functools import cache, partial
    from urllib.parse import quote

    from orchestrator.api import load_run
    from orchestrator.cli.console import print_json, show
    from orchestrator.cli.files import write_files

    plain = cache(partial(quote, safe=""))
    files = {
        folder / plain(query): "".join(f"{plain(name)} {far:.6f}\n" for name, far in found).encode()
        for query, found in load_run(run, store).ranked_lists()
    }
    write_files(files, force)
    print_json({"folder": str(folder), "queries": len(files)}) if as_json else show(f"{len(files):,} lists in {folder}")
