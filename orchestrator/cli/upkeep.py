"""The commands that look after a machine and a store: `doctor` and `remove`."""

from typing import Annotated

import typer

from orchestrator.cli import options as o
from orchestrator.cli.cluster import submit_if_asked


def doctor(
    context: typer.Context, store: o.StoreOption = o.DEFAULT_STORE, address: o.Address = None, as_json: o.Json = False
) -> None:
    """Check versions, devices, memory, disk and store access, here and on every node of a cluster."""
    from orchestrator.cli.console import out, plain_table, print_json, show
    from orchestrator.cli.running import Runner
    from orchestrator.health import inspect_machine, probe, problems
    from orchestrator.store.files import Store
    from orchestrator.work import Work

    submit_if_asked(context)
    runner = Runner(Store(store), address)
    with probe(runner.store) as token:
        machines = {"this machine": inspect_machine(runner.store, token)}
    if runner.address:
        machines |= runner.start(Work(runner.store, runner.address, only_inspect=True))["nodes"]
    found = problems(machines)
    if as_json:
        print_json({"machines": machines, "problems": found})
    else:
        facts = next(iter(machines.values()))
        out.print(
            plain_table(["", *machines], ([key, *(one.get(key, "") for one in machines.values())] for key in facts))
        )
        show("\n".join(["", *(found or ["No problems found."])]), "red" if found else "")
    raise typer.Exit(1 if found else 0)


def remove(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[RUN]...", help="Ids, or unique starts of them.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="The runs that `runs --where` lists.")
    ] = None,
    unused_data: Annotated[
        bool, typer.Option("--unused-data", help="Prepared data that no remaining run needs.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Delete runs or unused prepared data, after showing what would go."""
    import sys

    from orchestrator.cli.console import print_json, say, size
    from orchestrator.selection import select_runs
    from orchestrator.store.files import Store
    from orchestrator.store.runs import find_run
    from orchestrator.store.unused import unused_prepared
    from trainers.errors import InputError

    if not (ids or where or unused_data):
        raise InputError("name the runs to remove, or give --where or --unused-data.")
    opened = Store(store)
    runs = [find_run(opened, prefix) for prefix in ids or []]
    runs += select_runs(opened, o.parse_set(where, "--where")) if where else []
    if live := [run.id for run in runs if run.status == "running"]:
        raise InputError(f"run {live[0]} is running. Stop the command that trains it first.")
    doomed = {f"runs/{run.id}": run.size for run in runs}
    doomed |= unused_prepared(opened, without={run.id for run in runs}) if unused_data else {}
    for folder, count in doomed.items():
        say(f"{size(count):>10}  {folder}")
    question = f"{len(doomed)} folders of {size(sum(doomed.values()))} in all"
    if doomed and not yes and not sys.stdin.isatty():
        raise InputError(f"nothing was deleted. Add --yes to delete these {question}.")
    if doomed and not yes:
        typer.confirm(f"Delete these {question}?", abort=True, err=True)
    for folder in doomed:
        opened.remove_folder(folder)
    print_json({"removed": doomed}) if as_json else say(f"Deleted {question}.")
