"""One cell of a table: its planned runs to a figure for each seed, or to the reason why it has none."""

import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from orchestrator.store.files import DamagedError
from orchestrator.store.runs import Record, Run
from trainers.evaluation.metrics import describe, plain, with_readout

Judged = tuple[Run, str]  # a run, and the judge whose scores of it are meant ('' for none)


@dataclass
class Cell:
    role: str  # measured, control or published
    metric: str  # with its read-out
    published: str = ""  # as the paper prints it
    run_ids: list[str] = field(default_factory=list)  # all that were planned
    seeds: list[list[Judged]] = field(default_factory=list)  # for each value, the runs behind it
    values: list[float] = field(default_factory=list)  # one for each seed that has a result
    missing: str = ""  # in a word, why a seed has no result
    why: str = ""  # and in full
    classes: list[str] = field(default_factory=list)  # if any, the figure is the mean of these classes' own
    bold: bool = False

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.values) if self.values else None

    @property
    def std(self) -> float | None:
        """The sample standard deviation over seeds."""
        return statistics.stdev(self.values) if len(self.values) > 1 else None

    @property
    def published_value(self) -> float | None:
        return float(self.published.partition("±")[0]) if self.published else None

    @property
    def rank(self) -> float:
        """Sorts the best first, and cells with no figure last."""
        value = self.published_value if self.role == "published" else self.mean
        return math.inf if value is None else -value if describe(self.metric).higher_is_better else value

    @property
    def runs(self) -> list[Run]:
        return [run for seed in self.seeds for run, _ in seed]

    @property
    def question(self) -> str:
        """Equal for cells whose figures may be ranked together. The cell must have a result."""
        run, judge = self.seeds[0][0]
        data = [run.spec["data"]["main"]["digest"], sorted(run.latest.provenance.get("skipped", {}))]
        scope = [[part.config.get("category", "") for part, _ in self.seeds[0]], self.classes]
        return repr([self.metric.partition("/")[0], data, scope, run.spec["facts"]["conditions"], judge])

    def number(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}.{describe(self.metric).digits}f}"

    @property
    def text(self) -> str:
        if self.role == "published":
            return self.published or "-"
        if self.mean is None:
            return self.missing or "-"
        return self.number(self.mean) + ("" if self.std is None else f" ± {self.number(self.std)}")

    @property
    def difference(self) -> str:
        if self.mean is None or self.published_value is None:
            return ""
        return self.number(self.mean - self.published_value, "+")


def fill_cell(planned: Record, runs: Mapping[str, Run], judges: Mapping[str, str]) -> Cell:
    cell = Cell(planned["role"], with_readout(planned["metric"], planned["readout"]), planned["published"])
    cell.classes = planned["classes"]
    if planned["why"]:
        cell.missing, cell.why = "no data", planned["why"]
    for ids in planned["runs"]:
        cell.run_ids += ids
        lacks = [lack for run_id in ids if (lack := _lack(run_id, runs, judges.get(run_id, ""), cell.metric))]
        parts = [] if lacks else [(runs[run_id], judges.get(run_id, "")) for run_id in ids]
        try:
            if parts:
                cell.values.append(_pool(parts, cell.metric, cell.classes))
                cell.seeds.append(parts)
        except DamagedError as error:
            lacks = [("n/a", str(error))]
        if lacks:
            cell.missing, cell.why = lacks[0]
    return cell


def _lack(run_id: str, runs: Mapping[str, Run], judge: str, metric: str) -> tuple[str, str] | None:
    run = runs.get(run_id)
    if run is None or not run.attempts:
        return "not run", f"run {run_id} has not started"
    scores = run.scores(judge)
    if run.spec and metric in scores.get("metrics", {}):
        return ("stopped", f"run {run_id} was stopped: {run.cause}") if run.status == "stopped" else None
    if run.status == "finished":
        reason = " ".join(scores.get("notes", [])) or scores.get("error") or "it gave none"
        return "n/a", f"there is no {metric}: {reason}"
    state = "is running" if run.status == "running" else run.status
    return run.status, f"run {run_id} {state}" + f": {run.cause}" * bool(run.cause)


def _pool(parts: list[Judged], metric: str, classes: list[str]) -> float:
    """The mean over categories. The Inception score is the exception: it is taken over all their samples together."""
    if classes:
        return float(contributions(parts, metric, classes).mean())
    if len(parts) > 1 and plain(metric) == "inception_score":
        from trainers.evaluation.inception import pooled_inception_score

        name = with_readout("probabilities", metric.partition("/")[2])
        return pooled_inception_score([run.per_shape(judge)[name] for run, judge in parts])
    return statistics.fmean(run.scores(judge)["metrics"][metric] for run, judge in parts)


def contributions(parts: list[Judged], metric: str, classes: list[str]) -> np.ndarray:
    """A number for each test shape or sample, weighted so that their mean is one seed's figure."""
    run, judge = parts[0]
    if metric not in run.per_shape(judge):
        raise DamagedError(f"{metric} is not kept for each test shape")
    if classes:
        values, labels = run.per_shape(judge)[metric], run.per_shape(judge)["labels"]
        pieces = [values[labels == name] for name in classes if values.shape == labels.shape and name in labels]
    elif run.per_shape(judge)[metric].ndim == 0:  # a figure of the whole set, which varies only with the seed
        pieces = [np.array([_pool(parts, metric, [])])]
    else:
        pieces = [run.per_shape(judge)[metric] for run, judge in parts]
    if not (pieces := [piece[np.isfinite(piece)].astype(float) for piece in pieces]):
        raise DamagedError(f"run {run.id} has no {metric} for test shapes of {classes[0]}")
    return np.concatenate([piece / len(piece) for piece in pieces]) * sum(map(len, pieces)) / len(pieces)
