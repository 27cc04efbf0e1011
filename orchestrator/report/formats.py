"""The tables as Markdown, LaTeX, CSV and JSON."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from typing import Any

from orchestrator.report import escape
from orchestrator.report.tables import Block, Line, Section, Table

CSV_COLUMNS = ("table", "row", "column", "metric", "mean", "std", "n", "published", "run_ids")


def _texts(line: Line, safe: Callable[[str], str], bold: str, beneath: str) -> list[str]:
    if not line.is_row:
        return [beneath % safe(text) if text else "" for text in (line.label, *line.texts)]
    figures = zip(line.texts, line.cells, strict=True)
    return [safe(line.label), *(bold % safe(text) if cell.bold else safe(text) for text, cell in figures)]


def markdown(sections: list[Section], problems: list[str]) -> str:
    parts = [escape.markdown(problem) for problem in problems]
    for section in sections:
        parts += [
            f"## {escape.markdown(section.title)}",
            "    " + " ".join(escape.printable(section.command).splitlines()),
        ]
        parts += _bullets(section.notes)
        for table in section.tables:
            parts += [
                f"### {escape.markdown(table.title)}",
                *map(_markdown_block, table.blocks()),
                *_bullets([*table.notes, *(finding.sentence for finding in table.findings)]),
            ]
    return "\n\n".join(parts) + "\n"


def _bullets(notes: list[str]) -> list[str]:
    return ["\n".join(f"- {escape.markdown(note)}" for note in notes)] * bool(notes)


def _markdown_block(block: Block) -> str:
    rows = [["", *map(escape.markdown, block.columns)], ["---", *["---:"] * len(block.columns)]]
    rows += [_texts(line, escape.markdown, "**%s**", "*%s*") for line in block.lines]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def latex(sections: list[Section], problems: list[str]) -> str:
    parts = [r"% Needs \usepackage{booktabs}.", *(f"% {escape.latex(problem)}" for problem in problems)]
    for section in sections:
        for table in section.tables:
            parts += [r"\begin{table}[htbp]", r"\centering\footnotesize\setlength{\tabcolsep}{4pt}"]
            parts.append(rf"\caption{{{escape.latex(table.title)}}}\smallskip")
            parts += [text for block in table.blocks() for text in _latex_block(block)]
            shared = [note for note in section.notes if table is section.tables[0] or not note.startswith("Departures")]
            notes = escape.latex(" ".join([*table.notes[:12], *shared]))
            parts += [rf"\parbox{{\linewidth}}{{\scriptsize\raggedright {notes}}}", r"\end{table}", ""]
    return "\n".join(parts)


def _latex_block(block: Block) -> Iterator[str]:
    """Folded into parts that fit a page of about 85 characters at this size, with long headings stacked."""
    for part in block.parts(85):
        yield rf"\begin{{tabular}}{{l{'r' * len(part.columns)}}}\toprule"
        stacks = (r"\\".join(map(escape.latex, lines)) for lines in part.wrapped_columns)
        yield " & ".join(["", *(rf"\shortstack[r]{{{stack}}}" for stack in stacks)]) + r" \\ \midrule"
        for line in part.lines:
            indent = r"\quad " * (not line.is_row)
            yield indent + " & ".join(_texts(line, escape.latex, r"\textbf{%s}", r"\textit{%s}")) + r" \\"
        yield r"\bottomrule\end{tabular}\par\smallskip"


def records(table: Table) -> Iterator[dict[str, Any]]:
    for row, column, cell in table.each():
        yield {
            "table": table.name,
            "row": row.text,
            "column": column.text,
            "metric": cell.metric,
            "mean": cell.mean,
            "std": cell.std,
            "n": len(cell.values),
            "published": cell.published_value,
            "run_ids": [run.id for run in cell.runs],
            "role": cell.role,
            "values": cell.values,
            "bold": cell.bold,
            "why": cell.why or None,
        }


def as_csv(sections: list[Section], problems: list[str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(CSV_COLUMNS)
    for section in sections:
        for table in section.tables:
            for record in records(table):
                record |= {"table": table.name + section.variant, "run_ids": " ".join(record["run_ids"])}
                values = (record[name] for name in CSV_COLUMNS)
                writer.writerow(escape.spreadsheet(value) if isinstance(value, str) else value for value in values)
    return text.getvalue()


def as_json(sections: list[Section], problems: list[str]) -> str:
    def table_json(table: Table) -> dict[str, Any]:
        about = {"name": table.name, "title": table.title, "notes": table.notes}
        return about | {"cells": list(records(table)), "findings": list(map(vars, table.findings))}

    sweeps = [vars(section) | {"tables": list(map(table_json, section.tables))} for section in sections]
    return json.dumps({"sweeps": sweeps, "problems": problems}, indent=2) + "\n"


WRITERS = {"md": markdown, "latex": latex, "csv": as_csv, "json": as_json}
