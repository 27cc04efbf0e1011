"""The format of a sweep file, and reading one by name or path."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from orchestrator.fingerprint import ROOT
from orchestrator.yamlfile import read_yaml
from trainers.errors import InputError, suggest

SHIPPED = ROOT / "sweeps"
MAX_BYTES = 2**20
Value = str | list[str]
FigureKind = Literal[
    "learning-curves", "precision-recall", "confusion", "heat-map",
    "samples", "repairs", "latents", "centres", "feature-arithmetic",
]  # fmt: skip


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Choice(Strict):
    """What a table, a row or a column says about its cells. The three are laid over one another in that order."""

    trainer: str = ""
    set: dict[str, Value] = {}
    cell: str = ""  # a name under the file's `cells`
    scale: dict[str, float] = {}  # factors on the preset's values
    metric: str = ""
    readout: str = ""
    data: str = ""  # a name under the file's `data`
    extra: str = ""  # a second data set to train on
    over: Literal["", "category", "class"] = ""  # one figure pooled over what `each` would list
    within: str = ""  # score only the test shapes of this class


class Line(Choice):
    """A row or a column, or with `grid` or `each` several."""

    label: str = ""
    role: Literal["measured", "control", "published"] = "measured"
    grid: dict[str, list[Value]] = {}
    each: Literal["", "category", "class"] = ""  # a run for each category, or one run scored on each class
    published: list[str] | dict[str, str] = []  # along the other axis, in order or by label; "-" for none
    method: str = ""  # the name under which leaderboards show this line's published figures
    labels: str = ""  # whether the method uses labels; like the next two, shown in leaderboards
    pretraining: str = ""
    trained_on_test: str = ""
    name: str = ""  # by which claims can refer to it, if its label varies
    note: str = ""


class Claim(Strict):
    """A paper's statement that one cell is better than others. A cell is named by its row and column."""

    text: str
    better: tuple[str, str]
    than: list[tuple[str, str]] = Field(min_length=1)
    mechanism: list[str] = []  # settings that change what the claim is about, if they depart from the paper


class Table(Choice):
    name: str
    title: str = ""
    note: str = ""
    rows: list[Line] = Field(min_length=1)
    columns: list[Line] = Field(min_length=1)
    controls: list[Line] = []  # further columns
    claims: list[Claim] = []
    figures: list[FigureKind] = []


class Range(Strict):
    low: float
    high: float
    log: bool = False


class Search(Strict):
    ranges: dict[str, Range | list[Value]] = Field(min_length=1)
    metric: str = Field(pattern="^val_")
    trials: int = Field(ge=1, le=10_000)
    rungs: list[int] = []  # epochs after which trials that lag are stopped


class Sweep(Strict):
    title: str = ""
    trainer: str
    preset: str = ""
    seeds: int = Field(1, ge=1)
    data: dict[str, str] | str = {"data": "demo"}  # names, and what each is when no --data is given
    base: dict[str, Value] = {}
    cells: dict[str, dict[str, Value]] = {}
    grid: dict[str, list[Value]] = {}
    tables: list[Table] = []
    search: Search | None = None
    expects_divergence: bool = False


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}


def find_sweep(name: str) -> Path:
    if name in shipped():
        return shipped()[name]
    if not Path(name).is_file():
        raise InputError(f"there is no sweep or file '{name}'. {suggest(name, shipped())}")
    return Path(name)


def read_sweep(path: Path) -> Sweep:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} has more than {MAX_BYTES:,} bytes, which is the limit for a sweep file.")
    content = read_yaml(path.read_bytes(), str(path))
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a sweep file: it needs at least a line such as `trainer: vipgan`.")
    _refuse_bombs(content, path)
    try:
        return Sweep.model_validate({key: value for key, value in content.items() if value != ""})
    except ValidationError as error:
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        place = [str(part) for part in fault["loc"]]
        if fault["type"] == "extra_forbidden":
            keys = {key for model in (Sweep, Table, Line, Claim, Search) for key in model.model_fields}
            raise InputError(f"{path} has an unknown key '{'.'.join(place)}'. {suggest(place[-1], keys)}") from error
        raise InputError(f"{path}, at {'.'.join(place)}: {fault['msg']}.") from error


def _refuse_bombs(content: Any, path: Path) -> None:
    """Aliases let a small file stand for a huge or endless one."""
    waiting = [content]
    for _ in range(MAX_BYTES):
        if not waiting:
            return
        value = waiting.pop()
        waiting += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if len(waiting) > MAX_BYTES:
            break
    raise InputError(f"{path} has more than {MAX_BYTES:,} values once its aliases are expanded.")
