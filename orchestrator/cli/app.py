"""The commands, and what becomes of errors and Ctrl-C. Each command imports what it needs only when it runs."""

import io
import signal
import sys
from typing import Annotated, cast

import typer

from orchestrator.cli import cluster, data, experiments, models, results, scoring, upkeep
from trainers.errors import InputError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(experiments.sweep)
app.command()(experiments.train)
app.command()(experiments.settings)
app.command()(results.runs)
app.command()(results.show)
app.command()(results.report)
app.command()(scoring.evaluate)
app.command()(scoring.export)
app.command()(scoring.rank)
app.command()(upkeep.remove)
app.command()(upkeep.doctor)
for command in (
    models.sample,
    models.recover,
    models.upscale,
    models.interpolate,
    models.arithmetic,
    models.embed,
    models.search,
):
    app.command(rich_help_panel="Using a trained run")(command)
for about_jobs in (cluster.jobs, cluster.follow, cluster.stop):
    app.command(rich_help_panel="Jobs on a cluster")(about_jobs)
app.add_typer(data.app, name="data")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"shapes {metadata.version('shapes-lab')}")
        raise typer.Exit


@app.callback()
def _shapes(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """An experiment lab for learning 3D shapes. Start with `shapes sweep vipgan-ablation`."""


def main() -> None:
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")  # tables have ± and α in any locale
    for number in (signal.SIGINT, signal.SIGTERM):  # a scheduler's SIGTERM at its time limit is a Ctrl-C
        signal.signal(number, signal.default_int_handler)
    try:
        app()
    except (InputError, OSError) as error:
        from orchestrator.cli.console import say

        say(f"error: {error}", "red")
        sys.exit(2 if isinstance(error, InputError) else 1)
