"""Scores of sampled shapes: what a judge makes of them, how many real shapes they cover, and how new they are."""

from dataclasses import dataclass

import numpy as np

from trainers.data.inputs import chunks
from trainers.evaluation.inception import pooled_inception_score
from trainers.judge.model import Model

NEAR_COPY = 0.95  # IoU with a training shape


@dataclass(frozen=True)
class Judge:
    model: Model
    classes: list[str]

    def to_arrays(self) -> dict[str, np.ndarray]:
        weights = {f"judge/{name}": value.numpy() for name, value in self.model.state_dict().items()}
        return weights | {"judge_classes": np.array(self.classes)}


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union of every grid of `first` with every grid of `second`."""
    ours = first.reshape(len(first), -1).astype(np.float32)
    columns = []
    for part in chunks(second):
        theirs = part.reshape(len(part), -1).astype(np.float32)
        shared = ours @ theirs.T
        columns.append(shared / np.maximum(ours.sum(1)[:, None] + theirs.sum(1) - shared, 1))
    return np.concatenate(columns, 1)


def frechet_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Between Gaussians fitted to two sets of features. Exact also with fewer rows than features."""
    a, b = ((x - x.mean(0)) / np.sqrt(len(x) - 1) for x in (first.astype(float), second.astype(float)))
    shared = np.linalg.svd(a @ b.T, compute_uv=False).sum()
    return max(float(((first.mean(0) - second.mean(0)) ** 2).sum() + (a**2).sum() + (b**2).sum() - 2 * shared), 0.0)


def controls(count: int, real: np.ndarray, training: np.ndarray) -> dict[str, np.ndarray]:
    """What needs no model: the real shapes, copies of training shapes, and the mean shape at the mean volume."""
    mean = training.mean(0)
    level = np.sort(mean, axis=None)[-max(1, round(mean.sum()))]
    return {
        "real": real,
        "copied": training[np.arange(count) % len(training)],
        "mean_shape": np.repeat(mean[None] >= level, count, 0),
    }


def score_samples(
    samples: np.ndarray, real: np.ndarray, training: np.ndarray, judge: Judge | None, category: str
) -> dict[str, np.ndarray]:
    to_training, to_real = iou(samples, training), iou(samples, real)
    nearest_real = to_real.argmax(1)[to_real.max(1) > 0]  # an empty sample is near nothing
    scores = {
        "coverage": np.isin(np.arange(len(real)), nearest_real).astype(float),
        "nearest_iou": to_training.max(1),
        "near_copies": (to_training.max(1) > NEAR_COPY).astype(float),
        "nearest": to_training.argmax(1),
    }
    if judge:
        probabilities, features = judge.model.assess(samples)
        scores |= {"probabilities": probabilities, "inception_score": np.array(pooled_inception_score([probabilities]))}
        if min(len(samples), len(real)) > 1:
            scores["fid"] = np.array(frechet_distance(features, judge.model.assess(real)[1]))
        if category in judge.classes[: probabilities.shape[1]]:
            scores["class_probability"] = probabilities[:, judge.classes.index(category)]
    return scores
