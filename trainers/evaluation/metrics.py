"""The names of the metrics, and how each is shown. Imports nothing heavy."""

from dataclasses import dataclass

from trainers.errors import InputError, suggest

JUDGE = "judge"  # the trainer of the classifier that judges samples
JUDGED = "class_probability"  # a config with this among its headline metrics needs that judge
# Scored on the validation shapes, and on the test shapes that duplicate no training shape.
PREFIXES = ("val_", "novel_")


@dataclass(frozen=True)
class Metric:
    title: str
    task: str
    digits: int
    higher_is_better: bool = True
    by_class: bool = False  # the published figure is the mean of the classes' own


SHREC = {"p": "P", "r": "R", "f1": "F1", "map": "mAP", "ndcg": "NDCG", "map_by_hits": "mAP over hits"}
METRICS = {
    "instance_accuracy": Metric("Instance accuracy", "Classification", 2),
    "class_accuracy": Metric("Class accuracy", "Classification", 2),
    "map": Metric("mAP", "Retrieval", 2),
    "reranked_map": Metric("mAP with re-ranking", "Retrieval", 2),
    **{
        f"{average}_{name}": Metric(f"SHREC17 {average} {title}", "SHREC17", 1)
        for average in ("micro", "macro")
        for name, title in SHREC.items()
    },
    "recovery_error": Metric("Recovery error", "Recovery", 4, higher_is_better=False, by_class=True),
    "recovery_soft_error": Metric("Unthresholded recovery error", "Recovery", 4, higher_is_better=False),
    "superres_error": Metric("Super-resolution error", "Super-resolution", 5, higher_is_better=False),
    "class_probability": Metric("Class probability", "Synthesis", 4),
    "inception_score": Metric("Inception score", "Synthesis", 3),
    "fid": Metric("FID", "Synthesis", 1, higher_is_better=False),
    "coverage": Metric("Coverage", "Synthesis", 3),
    "near_copies": Metric("Near-copies", "Synthesis", 3, higher_is_better=False),
    "nearest_iou": Metric("IoU with the nearest training shape", "Synthesis", 3, higher_is_better=False),
    "seconds_per_sample": Metric("Seconds per sample", "Synthesis", 5, higher_is_better=False),
}
RANKED = ("instance_accuracy", "map", "recovery_error", "superres_error", "class_probability")  # have leaderboards
PUBLISHED_CONDITIONS = {"recovery_error": {"resolution": 32, "occlusion": "scattered", "hidden_share": 0.7}}
CONTROLS = {  # the read-outs that scoring adds to every run
    "empty": "Empty fill",
    "vote": "Neighbour vote",
    "nearest": "Nearest",
    "trilinear": "Trilinear",
    "informed": "Informed trilinear",
    "real": "Real test shapes",
    "copied": "Copied training shapes",
    "mean_shape": "Mean shape",
}


def plain(name: str) -> str:
    """A metric's name without its prefix and its read-out."""
    return name.partition("/")[0].removeprefix(PREFIXES[0]).removeprefix(PREFIXES[1])


def describe(name: str) -> Metric:
    return METRICS[plain(name)]


def check_metric(name: str) -> None:
    if plain(name) not in METRICS:
        raise InputError(f"there is no metric '{name}'. {suggest(name, METRICS)}")


def with_readout(name: str, readout: str) -> str:
    return f"{name}/{readout}" if readout else name
