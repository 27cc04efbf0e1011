"""Commands as jobs on a cluster, and the commands about those: `jobs`, `follow` and `stop`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orchestrator.cli import options as o
from trainers.errors import InputError

if TYPE_CHECKING:
    from orchestrator.engine.server import JobServer

FORWARDED = "http://127.0.0.1:8265"  # on the head, and on a laptop while `ray dashboard` runs
KINDS = {"name": "sweep", "targets": "sweep", "trainer": "trainer", "data": "data", "source": "data"}  # by parameter


def jobs(store: o.StoreOption = o.DEFAULT_STORE, address: o.Address = None, as_json: o.Json = False) -> None:
    """List the jobs on a cluster."""
    from orchestrator.cli.console import out, plain_table, print_json

    found = _server(address).jobs()
    if as_json:
        print_json([vars(job) for job in found])
    else:
        rows = ([j.id, j.status, time.strftime("%Y-%m-%d %H:%M", time.localtime(j.started)), j.command] for j in found)
        out.print(plain_table(["job", "status", "started", "command"], rows))


def follow(
    job: Annotated[
        str | None, typer.Argument(metavar="[JOB]", help="An id or its start; by default the newest.")
    ] = None,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Show a job's output until it ends, and exit with its status. Ctrl-C leaves the job running."""
    server = _server(address)
    _follow(server, server.find(job).id, as_json)


def stop(
    job: Annotated[str, typer.Argument(metavar="JOB", help="An id, or a unique start of it.")],
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Stop a job. Its runs resume when its command is repeated."""
    from orchestrator.cli.console import print_json, show

    server = _server(address)
    server.stop(job_id := server.find(job).id)
    while (found := server.find(job_id)).exit_status is None:
        time.sleep(0.5)
    print_json(vars(found)) if as_json else show(f"Job {found.id} {found.status}.")


def submit_if_asked(context: typer.Context) -> None:
    """With --address at a job server, send the command there, follow it, and exit."""
    import tempfile

    from orchestrator.bundle import MOST_BYTES, Bundle, Order, installed_code
    from orchestrator.cli.console import print_json, say, size
    from orchestrator.cli.running import command_line
    from orchestrator.cluster import is_job_server

    given, detach = context.params, context.params.get("detach")
    if not is_job_server(given["address"]):
        if detach:
            raise InputError(f"--detach is for a job on a cluster. Add --address {FORWARDED}.")
        return
    store = None if getattr(context.get_parameter_source("store"), "name", "") == "DEFAULT" else given["store"]
    words = [word for parameter in context.command.params for word in _words(parameter, given[str(parameter.name)])]
    order = Order(_command(context), words, store, installed_code())
    server, bundle = _server(given["address"]), Bundle()
    with tempfile.TemporaryDirectory() as folder:
        bundle.write(order, path := Path(folder, "job.zip"))
        job_id = server.submit(path, command_line())
    for left in bundle.left:
        say(f"A job carries {size(MOST_BYTES)} of data at most, so it will look for {left} on the head.", "yellow")
    say(f"Job {job_id} goes on if you leave. `shapes follow {job_id}` shows it, and `shapes stop {job_id}` ends it.")
    if not detach:
        _follow(server, job_id, as_json=False)
    print_json(vars(server.find(job_id))) if given["as_json"] else print(job_id)
    raise typer.Exit


def _command(context: Any) -> list[str]:
    return [*_command(context.parent), context.info_name] if context.parent else []


def _words(parameter: Any, value: Any) -> list[tuple[str, str, str]]:
    if parameter.name in ("store", "address", "detach") or value is None or value is False:
        return []
    option = parameter.opts[0] if parameter.opts[0].startswith("--") else ""
    values = value if isinstance(value, list | tuple) else ["" if value is True else value]
    return [(option, str(one), KINDS.get(parameter.name, "")) for one in values]


def _server(address: str | None) -> "JobServer":
    from orchestrator.cluster import is_job_server
    from orchestrator.engine.server import JobServer

    return JobServer(address if address and is_job_server(address) else FORWARDED)


def _follow(server: "JobServer", job_id: str, as_json: bool) -> None:
    from orchestrator.cli.console import print_json, say
    from orchestrator.engine.job import RESULT
    from orchestrator.report.escape import printable

    shown = 0
    try:
        while True:
            job = server.find(job_id)  # before the log, so that an ended job's log is whole
            lines = server.log(job_id).expandtabs().split("\n")[:-1]  # the last may be half written
            for line in lines[shown:]:
                print(printable(line[len(RESULT) :])) if line.startswith(RESULT) and not as_json else say(line)
            shown = max(shown, len(lines))
            if job.exit_status is not None:
                break
            time.sleep(1)
    except KeyboardInterrupt:
        say(f"\nJob {job_id} goes on. To end it: shapes stop {job_id}", "yellow")
        raise typer.Exit(130) from None
    if job.message:
        say(f"error: the job was lost: {job.message}\nRepeat the command to resume.", "red")
    if as_json:
        print_json(vars(job))
    raise typer.Exit(job.exit_status)
