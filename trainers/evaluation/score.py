"""From a run's outputs to its metrics. The names of the outputs decide what is scored, not the method."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trainers.data.dataset import Dataset, Shape
from trainers.data.inputs import Inputs, chunks, unpack
from trainers.errors import InputError
from trainers.evaluation import repairs, samples
from trainers.evaluation.metrics import METRICS, with_readout

Arrays = dict[str, np.ndarray]
WITHOUT_DUPLICATES = ("instance_accuracy", "recovery_error", "superres_error")
UNLABELLED = "accuracy and mAP need labelled shapes of two classes or more."


@dataclass
class Scores:
    metrics: dict[str, float] = field(default_factory=dict)
    per_shape: Arrays = field(default_factory=dict)  # on the test split, in the order of `ids`
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Part:
    """The shapes of one split, and those that may be used to fit a classifier for them."""

    dataset: Dataset
    inputs: Inputs
    config: Any
    judge: samples.Judge | None
    shapes: list[Shape]
    known: list[Shape]
    notes: list[str]

    def rows(self, shapes: list[Shape]) -> np.ndarray:
        return np.searchsorted(self.inputs.keys, [shape.key for shape in shapes])

    def among_held_out(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.inputs.held_out, rows)


def readouts(outputs: Arrays, kind: str) -> Arrays:
    """`features` is the read-out '', and `features/max_h` the read-out 'max_h'."""
    return {name.partition("/")[2]: values for name, values in outputs.items() if name.partition("/")[0] == kind}


def shapes_of(dataset: Dataset, *splits: str) -> list[Shape]:
    return [shape for shape in dataset.shapes if shape.split in splits]


def score(
    outputs: Arrays,
    dataset: Dataset,
    inputs: Inputs,
    config: Any,
    judge: samples.Judge | None = None,
    splits: tuple[str, ...] = ("val", "test"),
) -> Scores:
    _check(outputs, inputs)
    scores = Scores()
    for split in splits:
        shapes, known = shapes_of(dataset, split), shapes_of(dataset, "train", "val" if split == "test" else "train")
        if not shapes:
            scores.notes.append(f"the data has no {split} shapes.")
            continue
        part = Part(dataset, inputs, config, judge, shapes, known, scores.notes)
        novel = ~np.isin(part.rows(shapes), part.rows(known))
        found = [("", {"ids": np.array([s.id for s in shapes]), "labels": np.array([s.label or "" for s in shapes])})]
        found += [
            scored
            for kind, scorer in SCORERS.items()
            if readouts(outputs, kind)
            for scored in scorer(readouts(outputs, kind), part)
        ]
        for readout, arrays in found:
            for name, values in arrays.items():  # an array named after a metric gives that metric as its mean
                key = with_readout(name, readout)
                if split == "test":
                    scores.per_shape[key] = values
                if name in METRICS and np.isfinite(values).any():
                    scores.metrics[key if split == "test" else f"val_{key}"] = float(np.nanmean(values, dtype=float))
                if name in WITHOUT_DUPLICATES and split == "test" and novel.any():
                    scores.metrics[f"novel_{key}"] = float(values[novel].mean(dtype=float))
    scores.notes = list(dict.fromkeys(scores.notes))
    return scores


def _check(outputs: Arrays, inputs: Inputs) -> None:
    held_out = len(inputs.held_out)
    for kind, rows in {
        "features": len(inputs),
        "probabilities": held_out,
        "recovered": held_out,
        "upscaled": held_out,
    }.items():
        for values in readouts(outputs, kind).values():
            if len(values) != rows:
                raise InputError(f"`{kind}` has {len(values):,} rows, but needs one for each of {rows:,} shapes.")
            if values.dtype.kind == "f" and not np.isfinite(values).all():
                raise InputError(f"`{kind}` has values that are not finite.")


Scored = Iterator[tuple[str, Arrays]]


def _features(found: Arrays, part: Part) -> Scored:
    from trainers.evaluation.features import score_features

    if len({shape.label for shape in part.known}) < 2:
        part.notes.append(UNLABELLED)
        return
    known, scored = part.rows(part.known), part.rows(part.shapes)
    for readout, features in found.items():
        yield (
            readout,
            score_features(features[known], part.known, features[scored], part.shapes, part.config.classifier),
        )


def _probabilities(found: Arrays, part: Part) -> Scored:
    from trainers.evaluation.features import accuracies

    for readout, values in found.items():
        best = values[part.among_held_out(part.rows(part.shapes))].argmax(1)
        yield readout, accuracies(np.array(part.dataset.classes)[best], part.shapes)


def _in_chunks(part: Part, found: Arrays, scorer: Callable[[Arrays, np.ndarray], repairs.ByReadout]) -> Scored:
    results = [
        scorer({readout: values[part.among_held_out(rows)] for readout, values in found.items()}, rows)
        for rows in chunks(part.rows(part.shapes), 16)
    ]
    for readout, arrays in results[0].items():
        yield readout, {name: np.concatenate([result[readout][name] for result in results]) for name in arrays}


def _recovered(found: Arrays, part: Part) -> Scored:
    def scorer(recovered: Arrays, rows: np.ndarray) -> repairs.ByReadout:
        keys, config = [part.inputs.keys[row] for row in rows], part.config
        return repairs.score_recovery(recovered, part.inputs.grids(rows), keys, config.occlusion, config.hidden_share)

    return _in_chunks(part, found, scorer)


def _upscaled(found: Arrays, part: Part) -> Scored:
    def scorer(upscaled: Arrays, rows: np.ndarray) -> repairs.ByReadout:
        grids = {readout: unpack(values) for readout, values in upscaled.items()}
        return repairs.score_superres(grids, part.inputs.grids(rows), part.config.factor, part.config.coarsening)

    return _in_chunks(part, found, scorer)


def _samples(found: Arrays, part: Part) -> Scored:
    real, training = part.inputs.grids(part.rows(part.shapes)), part.inputs.grids(part.inputs.train)
    category = getattr(part.config, "category", "")
    if not part.judge:
        part.notes.append("a judge needs labelled shapes of two classes or more. Add --data judge=PATH.")
    elif category not in part.judge.classes:
        part.notes.append("class probability needs a category that the judge knows. Add --set category=NAME.")
    grids = {readout: unpack(values) for readout, values in found.items()}
    for readout, drawn in (grids | samples.controls(len(next(iter(grids.values()))), real, training)).items():
        yield readout, samples.score_samples(drawn, real, training, part.judge, category)


def _timings(found: Arrays, part: Part) -> Scored:
    return ((readout, {"seconds_per_sample": seconds}) for readout, seconds in found.items())


SCORERS: dict[str, Callable[[Arrays, Part], Scored]] = {
    "features": _features,
    "probabilities": _probabilities,
    "recovered": _recovered,
    "upscaled": _upscaled,
    "samples": _samples,
    "seconds_per_sample": _timings,
}
