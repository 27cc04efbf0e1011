"""The figures that a table's sweep file asks for, and those figures as files."""

import importlib
import re
from collections.abc import Iterator

from orchestrator.report.figure import Figure
from orchestrator.report.tables import Section, Table
from trainers.errors import InputError

CHARTS = ("learning-curves", "precision-recall", "confusion", "heat-map")  # the others are galleries, which need torch


def draw_figures(table: Table) -> list[Figure]:
    """A figure that cannot be drawn, as from a damaged file, says why in its place."""
    figures = []
    for kind in table.figures if any(cell.values for _, _, cell in table.each()) else ():
        module = importlib.import_module(f"orchestrator.report.{'charts' if kind in CHARTS else 'galleries'}")
        try:
            figures += getattr(module, kind.replace("-", "_"))(table)
        except InputError as error:
            figures.append(Figure(kind, f"This figure is missing: {error}"))
        except KeyError as error:
            figures.append(Figure(kind, f"This figure is missing: the table's runs have no {error}."))
    return figures


def figure_files(sections: list[Section]) -> Iterator[tuple[str, bytes]]:
    from trainers.data.sheets import contact_sheet

    for section in sections:
        for table in section.tables:
            for number, figure in enumerate(draw_figures(table), start=1):
                words = f"{table.name}{section.variant} {number} {figure.title}".lower()
                name = re.sub(r"\W+", "-", words).strip("-")[:150]
                if figure.svg:
                    yield f"{name}.svg", figure.svg
                elif figure.strips:
                    columns = max(len(strip.pictures) for strip in figure.strips)
                    pictures = [
                        (caption or strip.label, picture.crop((0, 0, picture.height, picture.height)))
                        for strip in figure.strips
                        for caption, picture in strip.pictures
                    ]
                    yield f"{name}.png", contact_sheet(pictures, columns)
