"""Scores of shape features: a linear classifier's accuracy, and retrieval."""

import warnings
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from trainers.data.dataset import Shape
from trainers.evaluation import retrieval
from trainers.evaluation.retrieval import unit_length

CLASSIFIERS = {
    # The default model, as in the VIP-GAN paper. The dual solver finds it several times sooner for rows of unit length.
    "svm": lambda: LinearSVC(dual=True, random_state=0),
    "logistic": lambda: LogisticRegression(C=100, max_iter=300),
}


def class_weights(shapes: Sequence[Shape]) -> np.ndarray:
    """Weights that turn a mean over shapes into a mean of the classes' means."""
    _, labels, sizes = np.unique([str(shape.label) for shape in shapes], return_inverse=True, return_counts=True)
    return len(labels) / (len(sizes) * sizes[labels])


def accuracies(predicted: np.ndarray, shapes: Sequence[Shape]) -> dict[str, np.ndarray]:
    correct = 100.0 * (predicted == [shape.label for shape in shapes])
    return {"instance_accuracy": correct, "class_accuracy": correct * class_weights(shapes), "predicted": predicted}


def score_features(
    known: np.ndarray, known_shapes: Sequence[Shape], scored: np.ndarray, shapes: Sequence[Shape], classifier: str
) -> dict[str, np.ndarray]:
    """An array over `shapes` for each metric, whose mean is the metric; and the predictions and PR curve.

    Features are centred on the known shapes' mean and scaled to unit length.
    """
    centre = known.mean(0, dtype=np.float32)
    unit = unit_length(scored, centre)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = CLASSIFIERS[classifier]().fit(unit_length(known, centre), [shape.label for shape in known_shapes])
    predicted = fitted.predict(unit)
    scores, by_class = accuracies(predicted, shapes), class_weights(shapes)
    names = [str(shape.label) for shape in shapes] + [str(shape.sublabel or shape.label) for shape in shapes]
    labels, sublabels = np.unique(names, return_inverse=True)[1].reshape(2, -1)

    # A SHREC17 list is as long as the number of shapes that the classifier puts in the query's class.
    _, guess, sizes = np.unique(predicted, return_inverse=True, return_counts=True)
    parts: dict[str, list[np.ndarray]] = defaultdict(list)
    for queries, ranking in retrieval.rankings(unit):
        hits = labels[ranking[:, 1:]] == labels[queries, None]
        parts["map"].append(retrieval.average_precision(hits))
        parts["precision_curve"].append(retrieval.precision_at_recalls(hits))
        for name, values in retrieval.shrec17(queries, ranking, sizes[guess[queries]], labels, sublabels).items():
            parts[f"micro_{name}"].append(values)
            parts[f"macro_{name}"].append(values * by_class[queries])
    for queries, ranking in retrieval.rankings(retrieval.diffused(unit)):
        parts["reranked_map"].append(retrieval.average_precision(labels[ranking[:, 1:]] == labels[queries, None]))
    scores |= {name: 100 * np.concatenate(values) for name, values in parts.items()}
    curves = scores.pop("precision_curve")
    return scores | ({"precision_curve": curves.mean(0)} if len(curves) else {}) | {"list_length": sizes[guess]}
