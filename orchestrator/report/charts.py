"""Charts of a table's runs, as SVG that reads on light and dark pages alike."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from orchestrator.report.escape import printable
from orchestrator.report.figure import Figure, first_runs
from orchestrator.report.tables import Table
from orchestrator.store.runs import Run
from trainers.evaluation.metrics import describe, with_readout
from trainers.evaluation.retrieval import RECALLS

INK = "#7d8590"
STYLE: dict[Any, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK),
    **{"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False, "font.size": 9},
    **{"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "shapes"},
}
MOST_LINES = 10  # as many as there are colours


@contextmanager
def _chart(figures: list[Figure], title: str, caption: str, size: tuple[float, float] = (7, 3.2)) -> Iterator[Axes]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):  # the browser has the missing glyphs
        canvas = Canvas(size, layout="constrained")
        yield (axes := canvas.add_subplot())
        if axes.lines:
            canvas.legend(axes.lines, [str(line.get_label()) for line in axes.lines], loc="outside right upper")
        canvas.savefig(buffer := io.BytesIO(), format="svg", transparent=True, metadata={"Date": None})
    figures.append(Figure(title, caption, svg=buffer.getvalue()))


def _settings(run: Run) -> str:
    return printable(" ".join([run.spec["trainer"], *run.spec["assignments"]]))


def learning_curves(table: Table) -> list[Figure]:
    runs = [(_settings(run), run.history) for _, run, _ in first_runs(table) if run.history][:MOST_LINES]
    figures: list[Figure] = []
    if runs:
        name = next(iter(runs[0][1][0]))
        with _chart(figures, "Learning curves", f"The mean {name} in each epoch, for the first seed.") as axes:
            for label, history in runs:
                axes.plot(range(1, len(history) + 1), [epoch.get(name, np.nan) for epoch in history], ".-", label=label)
            axes.set(xlabel="epoch", ylabel=name)
            axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    return figures


def precision_recall(table: Table) -> list[Figure]:
    figures: list[Figure] = []
    for j, column in enumerate(table.columns):
        cells = [(row, cells[j]) for row, cells in zip(table.rows, table.cells, strict=True) if cells[j].values]
        if cells and cells[0][1].metric.partition("/")[0] == "map":
            caption = "Interpolated precision, averaged over test queries and seeds."
            with _chart(figures, f"Precision and recall: {column.label}", caption) as axes:
                for row, cell in cells[:MOST_LINES]:
                    name = with_readout("precision_curve", cell.metric.partition("/")[2])
                    curve = np.mean([run.per_shape(judge)[name] for seed in cell.seeds for run, judge in seed], 0)
                    axes.plot(100 * RECALLS, curve, "--" if cell.role == "control" else "-", label=row.text)
                axes.set(xlabel="recall (%)", ylabel="precision (%)", ylim=(0, 101))
    return figures


def confusion(table: Table) -> list[Figure]:
    figures: list[Figure] = []
    for label, run, judge in first_runs(table)[:1]:
        scores = run.per_shape(judge)
        classes, codes = np.unique([scores["labels"], scores["predicted"]], return_inverse=True)
        counts, few = np.zeros((len(classes), len(classes))), len(classes) <= 20
        np.add.at(counts, tuple(codes.reshape(2, -1)), 1)
        side = 4.5 if few else 9
        with _chart(
            figures, f"Confusion matrix: {label}", "Test shapes of the first seed.", (side + 0.5, side)
        ) as axes:
            texts = [[f"{count:.0f}" if count and few else "" for count in row] for row in counts]
            _grid(axes, counts / np.maximum(counts.sum(1, keepdims=True), 1), texts, list(classes), list(classes))
            axes.set(xlabel="predicted", ylabel="true")
            axes.tick_params("x", rotation=90)
    return figures


def heat_map(table: Table) -> list[Figure]:
    rows, columns = ([at for at, h in enumerate(axis) if h.role == "measured"] for axis in (table.rows, table.columns))
    cells = [[table.cells[i][j] for j in columns] for i in rows]
    ranks = np.array([[-cell.rank if cell.values else np.nan for cell in row] for row in cells])
    figures: list[Figure] = []
    if np.isfinite(ranks).any():
        with _chart(figures, describe(cells[0][0].metric).title, "Darker is better.", (5.5, 3.2)) as axes:
            shades = (ranks - np.nanmin(ranks)) / max(np.nanmax(ranks) - np.nanmin(ranks), 1e-12)
            texts = [[cell.text for cell in row] for row in cells]
            _grid(axes, shades, texts, [table.rows[i].label for i in rows], [table.columns[j].label for j in columns])
    return figures


def _grid(axes: Axes, shades: np.ndarray, texts: list[list[str]], rows: list[str], columns: list[str]) -> None:
    axes.pcolormesh(np.arange(len(columns)), np.arange(len(rows)), shades, cmap="Blues", vmin=0, vmax=1.1)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.invert_yaxis()
    for (i, j), shade in np.ndenumerate(shades):
        if texts[i][j]:
            colour = INK if np.isnan(shade) else "white" if shade > 0.6 else "#1c2128"
            axes.text(j, i, texts[i][j], ha="center", va="center", color=colour)
