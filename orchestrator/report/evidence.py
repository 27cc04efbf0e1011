"""Whether one cell's lead over another holds: a paired bootstrap over test shapes and seeds."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from orchestrator.report.cells import Cell, contributions
from orchestrator.store.files import DamagedError
from trainers.evaluation.metrics import describe

FEWEST_SEEDS = 3
RESAMPLES = 2000
SURE = 0.975  # of the resamples on one side: a two-sided 95% interval that leaves out zero


@dataclass(frozen=True)
class Finding:
    claim: str
    verdict: str  # supported, contradicted or cannot tell
    reason: str
    caveat: str = ""

    @property
    def sentence(self) -> str:
        return f"{self.verdict.capitalize()}: {self.claim} ({self.reason}.) {self.caveat}".strip()


@lru_cache(maxsize=8)
def _resamples(count: int, stream: int) -> np.ndarray:
    """(RESAMPLES, count) weights, each row of which takes the mean of one resample."""
    drawn = np.random.default_rng([count, stream]).integers(count, size=(RESAMPLES, count))
    rows = (drawn + count * np.arange(RESAMPLES)[:, None]).ravel()
    return np.bincount(rows, minlength=RESAMPLES * count).reshape(RESAMPLES, count).astype(np.float32) / count


def obstacle(first: Cell, second: Cell) -> str:
    """Why the two cannot be compared, if they cannot."""
    if (seeds := min(len(first.values), len(second.values))) < FEWEST_SEEDS:
        return f"it takes {FEWEST_SEEDS} seeds, and there {'is 1' if seeds == 1 else f'are {seeds}'}"
    if first.question != second.question:
        return "the cells differ in their data or task"
    try:
        for cell in (first, second):
            contributions(cell.seeds[0], cell.metric, cell.classes)
    except DamagedError as error:
        return str(error)
    return ""


def lead(first: Cell, second: Cell) -> int:
    """1 if the first is surely better, -1 if surely worse, else 0. Shapes are resampled in pairs, seeds apart."""
    if obstacle(first, second):
        return 0
    means = []
    for stream, cell in enumerate((first, second), start=1):
        seeds = [contributions(parts, cell.metric, cell.classes) for parts in cell.seeds]
        by_seed = np.stack(seeds, 1, dtype=np.float32)
        means.append((_resamples(len(by_seed), 0) @ by_seed * _resamples(len(cell.seeds), stream)).sum(1))
    gain = (means[0] - means[1]) * (1 if describe(first.metric).higher_is_better else -1)
    rounding = 1e-5 * np.abs(means[0]).mean()
    return int((gain > rounding).mean() >= SURE) - int((gain < -rounding).mean() >= SURE)


def mark_best(cells: Iterable[Cell]) -> None:
    """Among cells that answer the same question, controls too, the best is bold if it leads every other."""
    rivals: dict[object, list[Cell]] = defaultdict(list)
    for cell in cells:
        if cell.values:
            rivals[cell.question].append(cell)
    for group in rivals.values():
        best, *_ = ranked = sorted(group, key=lambda cell: cell.rank)
        others = [cell for cell in ranked if (cell.run_ids, cell.metric) != (best.run_ids, best.metric)]
        if others and all(lead(best, other) > 0 for other in others):
            for cell in ranked:
                cell.bold = (cell.run_ids, cell.metric) == (best.run_ids, best.metric)


def weigh(claim: str, better: Cell, others: list[Cell], mechanism: list[str]) -> Finding:
    leads = [lead(better, other) for other in others]
    figures = f"{better.text} against {', '.join(other.text for other in others)}"
    changed = {
        key for cell in (better, *others) for run in cell.runs for key in mechanism if key in run.spec["departures"]
    }
    caveat = f"These runs depart from the paper in {', '.join(sorted(changed))}, which changes what the claim is about."
    why = next(filter(None, (obstacle(better, other) for other in others)), "the difference is within the noise")
    verdict = "contradicted" if min(leads) < 0 else "supported" if min(leads) > 0 else "cannot tell"
    return Finding(
        claim, verdict, f"{figures}; {why}" if verdict == "cannot tell" else figures, caveat if changed else ""
    )
