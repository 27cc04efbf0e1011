"""What a figure is, and which runs of a table it shows."""

from dataclasses import dataclass, field

from PIL import Image

from orchestrator.report.tables import Table
from orchestrator.store.runs import Run


@dataclass(frozen=True)
class Strip:
    """A labelled row of square pictures. A picture that is wider holds the frames of a turning shape."""

    label: str
    pictures: list[tuple[str, Image.Image]]  # each with its caption


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    svg: bytes = b""
    strips: list[Strip] = field(default_factory=list)


def first_runs(table: Table) -> list[tuple[str, Run, str]]:
    """The first seed's run of each measured cell, once, with the headings that tell it apart, and its judge."""
    found: dict[str, tuple[tuple[str, str], Run, str]] = {}
    for row, column, cell in table.each():
        if cell.role == "measured" and cell.values and len(cell.seeds[0]) == 1:
            run, judge = cell.seeds[0][0]
            found.setdefault(run.id, ((row.label, column.label), run, judge))
    varying = [axis for axis in (0, 1) if len({labels[axis] for labels, _, _ in found.values()}) > 1]
    return [
        (", ".join(labels[axis] for axis in varying) or run.spec["trainer"], run, judge)
        for labels, run, judge in found.values()
    ]
