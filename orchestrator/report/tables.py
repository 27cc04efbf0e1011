"""The one table model that every format is made from."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from orchestrator.report import notes
from orchestrator.report.cells import Cell, fill_cell
from orchestrator.report.evidence import Finding, mark_best, weigh
from orchestrator.store.runs import Record, Run

HEADING_WIDTH = 14


@dataclass(frozen=True)
class Heading:
    label: str
    role: str = "measured"
    labels: str = ""  # a published method's use of labels
    note: str = ""

    @property
    def text(self) -> str:
        marks = [self.role] * (self.role != "measured") + ["uses labels"] * (self.labels == "yes")
        return f"{self.label} ({', '.join(marks)})" if marks else self.label


@dataclass(frozen=True)
class Line:
    """A printed line of a table."""

    label: str
    kind: str  # a heading's role, or `paper`, `difference` or `n` for the lines beneath a row
    texts: list[str]
    cells: list[Cell]

    @property
    def is_row(self) -> bool:
        return self.kind in ("measured", "control", "published")


@dataclass(frozen=True)
class Block:
    """Columns that are printed side by side."""

    columns: list[str]
    lines: list[Line]

    @property
    def wrapped_columns(self) -> list[list[str]]:
        return [textwrap.wrap(heading, HEADING_WIDTH, break_long_words=False) for heading in self.columns]

    def parts(self, width: int) -> Iterator["Block"]:
        """Runs of columns that fit so many characters; a heading may wrap, a figure may not."""
        room = width - min(max((len(line.label) + 2 for line in self.lines), default=0), width // 2)
        start = used = 0
        for at, heading in enumerate(self.wrapped_columns):
            needed = 3 + max(map(len, [*heading, *(line.texts[at] for line in self.lines)]), default=0)
            if at > start and used + needed > room:
                yield self._columns(slice(start, at))
                start, used = at, 0
            used += needed
        yield self._columns(slice(start, None))

    def _columns(self, part: slice) -> "Block":
        return Block(self.columns[part], [Line(x.label, x.kind, x.texts[part], x.cells[part]) for x in self.lines])


@dataclass
class Table:
    name: str
    title: str
    rows: list[Heading]
    columns: list[Heading]
    cells: list[list[Cell]]
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    figures: list[str] = field(default_factory=list)  # the kinds that its sweep file asks for

    def each(self) -> Iterator[tuple[Heading, Heading, Cell]]:
        for row, cells in zip(self.rows, self.cells, strict=True):
            for column, cell in zip(self.columns, cells, strict=True):
                yield row, column, cell

    @property
    def seed_counts(self) -> set[int]:
        return {len(cell.values) for _, _, cell in self.each() if cell.values}

    def blocks(self) -> list[Block]:
        """The paper's layout; in a wide table, the control columns follow in a block of their own."""
        controls = [at for at, column in enumerate(self.columns) if column.role == "control"]
        others = [at for at in range(len(self.columns)) if at not in controls]
        groups = [others, controls] if len(self.columns) > 6 else [others + controls]
        return [Block([self.columns[at].text for at in group], list(self._lines(group))) for group in groups if group]

    def _lines(self, group: list[int]) -> Iterator[Line]:
        uneven = len(self.seed_counts) > 1
        for row, whole in zip(self.rows, self.cells, strict=True):
            cells = [whole[at] for at in group]
            yield Line(row.text, row.role, [cell.text for cell in cells], cells)
            beneath = {
                "paper": [cell.published if cell.role != "published" else "" for cell in cells],
                "difference": [cell.difference for cell in cells],
                "n": [str(len(cell.values)) if uneven and cell.values else "" for cell in cells],
            }
            for kind, texts in beneath.items():
                if any(texts):
                    yield Line({"paper": "published"}.get(kind, kind), kind, texts, cells)


@dataclass
class Section:
    """A sweep on particular data."""

    name: str
    title: str
    command: str
    notes: list[str]
    tables: list[Table]
    variant: str = ""  # tells it from the same sweep on other data or settings, if the report has that too


def build_section(plan: Record, runs: Mapping[str, Run]) -> Section:
    tables = [_table(planned, plan, runs) for planned in plan["tables"]]
    cells = [cell for table in tables for _, _, cell in table.each()]
    return Section(plan["name"], plan["title"], plan["command"], notes.about_sweep(plan, cells, runs), tables)


def _table(planned: Record, plan: Record, runs: Mapping[str, Run]) -> Table:
    cells = [[fill_cell(cell, runs, plan["judges"]) for cell in row] for row in planned["cells"]]
    rows, columns = (_headings(planned, plan, axis) for axis in ("rows", "columns"))
    table = Table(planned["name"], planned["title"], rows, columns, cells)
    table.figures = planned["figures"]
    mark_best(cell for row in cells for cell in row)
    for claim in planned["claims"]:
        better, *others = (cells[i][j] for i, j in (claim["better"], *claim["than"]))
        table.findings.append(weigh(claim["text"], better, others, claim["mechanism"]))
    _drop_empty_published(table)
    if planned.get("ranked"):
        order = sorted(range(len(cells)), key=lambda i: cells[i][0].rank)
        table.rows, table.cells = [table.rows[i] for i in order], [cells[i] for i in order]
    table.notes = [planned["note"]] * bool(planned["note"]) + notes.about_table(table)
    return table


def _headings(planned: Record, plan: Record, axis: str) -> list[Heading]:
    """Where lines differ in their data, each says when other shapes stand in for those that it names."""
    lines = planned["cells"] if axis == "rows" else list(zip(*planned["cells"], strict=True))
    names = [{cell["data"] for cell in line} for line in lines]
    headings = []
    for heading, used in zip(planned[axis], names, strict=True):
        data = plan["data"].get(min(used, default=""))
        stand_in = data and len(used) == 1 and len(set().union(*names)) > 1 and data["benchmark"] not in used
        headings.append(Heading(**heading | ({"label": f"{heading['label']} [{data['name']}]"} if stand_in else {})))
    return headings


def _drop_empty_published(table: Table) -> None:
    """On other data than the paper's, its rivals' rows and columns have nothing to show."""
    rows = [
        i for i, row in enumerate(table.rows) if row.role != "published" or any(c.published for c in table.cells[i])
    ]
    columns = [
        j
        for j, column in enumerate(table.columns)
        if column.role != "published" or any(r[j].published for r in table.cells)
    ]
    table.cells = [[table.cells[i][j] for j in columns] for i in rows]
    table.rows, table.columns = [table.rows[i] for i in rows], [table.columns[j] for j in columns]
