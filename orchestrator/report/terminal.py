"""Tables in a terminal, folded to its width."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from orchestrator.report.escape import printable
from orchestrator.report.tables import Block, Section

STYLES = {"measured": "", "control": "cyan", "published": "dim"}


def print_section(section: Section, console: Console) -> None:
    def text(content: str, style: str = "") -> None:
        console.print(Text(printable(content), style), soft_wrap=not console.is_terminal)

    for table in section.tables:
        text(f"\n{table.title}", "bold")
        for block in table.blocks():
            for part in block.parts(console.width - 2):
                console.print(_draw(part))
        for note in table.notes:
            text(note, "dim")
        for finding in table.findings:
            if finding.verdict != "cannot tell":
                text(finding.sentence)
    text("")
    for note in section.notes:
        text(note)


def _draw(block: Block) -> Table:
    drawn = Table(Column(overflow="fold"), box=box.HORIZONTALS, pad_edge=False)
    for heading in block.wrapped_columns:
        drawn.add_column(Text(printable("\n".join(heading))), justify="right", no_wrap=True)
    for line in block.lines:
        own = line.is_row
        styles = [("bold" if cell.bold else STYLES[cell.role]) if own else "dim" for cell in line.cells]
        label = Text(printable(line.label if own else f"  {line.label}"), STYLES.get(line.kind, "dim"))
        drawn.add_row(label, *map(Text, line.texts, styles))
    return drawn
