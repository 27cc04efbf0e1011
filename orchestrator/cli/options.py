"""Options that several commands share, and reading their values."""

from enum import StrEnum
from typing import Annotated

import typer

from trainers.errors import InputError


class Up(StrEnum):
    z = "z"
    y = "y"


WHERE = "Where"
StoreOption = Annotated[
    str, typer.Option("--store", envvar="SHAPES_STORE", help="A folder, or s3://bucket/prefix.", rich_help_panel=WHERE)
]
Address = Annotated[
    str | None,
    typer.Option(
        "--address",
        envvar="RAY_ADDRESS",
        help="A job server (http://) or cluster; else Ray runs embedded.",
        rich_help_panel=WHERE,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Data = Annotated[
    list[str] | None,
    typer.Option(
        "--data",
        metavar="D",
        help="demo, modelnet10, modelnet40, a folder, a zip or an .npz pack; or NAME=D. Repeatable.",
    ),
]
UpOption = Annotated[Up | None, typer.Option("--up", help="The data's up axis. z, except for ShapeNet's layouts.")]
Preset = Annotated[str | None, typer.Option("--preset", metavar="P", help="quick (the default), best or paper.")]
Set = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. Repeatable.")]
Workers = Annotated[int, typer.Option("--workers", min=1, help="DDP workers of one run.")]
Detach = Annotated[bool, typer.Option("--detach", help="Submit the job, and do not follow it.", rich_help_panel=WHERE)]
Reuse = Annotated[bool, typer.Option("--reuse", help="Keep results and checkpoints that other code made.")]
Rerun = Annotated[bool, typer.Option("--rerun", help="Train again the runs that other code made.")]
SkipBad = Annotated[bool, typer.Option("--skip-bad", help="Leave out files that cannot be read, and record which.")]
Force = Annotated[bool, typer.Option("--force", help="Overwrite files that exist.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or a unique start of it.")]
DEFAULT_STORE = "runs"


def parse_set(assignments: list[str] | None, option: str = "--set") -> dict[str, str]:
    values: dict[str, str] = {}
    for text in assignments or []:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals or not key:
            raise InputError(f"{option} {text} is not of the form KEY=VALUE, such as {option} epochs=3.")
        if values.setdefault(key, value) != value:
            raise InputError(f"{option} gives {key} two values, {values[key]} and {value}. Give one.")
    return values
