"""What every trainer's config has in common. Imports no torch, so that planning starts at once."""

import dataclasses
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from trainers.data.products import Product
from trainers.errors import InputError


def setting(default: Any, meaning: str, **bounds: float) -> Any:
    """A config field with its one line of help. Bounds are named `ge`, `gt`, `le` and `lt`."""
    return dataclasses.field(default=default, metadata={"description": meaning, **bounds})


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise InputError(complaint)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults of a subclass are its `quick` preset; a presets.yaml beside it lays the others over them."""

    epochs: int = setting(10, "passes over the training shapes", ge=0)
    epoch_size: int = setting(0, "shapes in an epoch, whatever the data's size; 0 for each shape once", ge=0)
    batch_size: int = setting(32, "shapes in one step, over all workers together", ge=1)
    precision: Literal["fp32", "bf16"] = setting("fp32", "number format of the matrix products in training")

    metrics: ClassVar[tuple[str, ...]] = ("instance_accuracy", "class_accuracy", "map")
    classifier: ClassVar[str] = "svm"  # for features; or "logistic"

    def products(self) -> dict[str, Product]:
        """The prepared arrays that the trainer reads, by the names under which it finds them."""
        raise NotImplementedError(f"{type(self).__name__} must define products()")

    def check(self) -> None:
        """Raise `InputError` for values that do not go together."""

    def cost(self, train: int, shapes: int) -> float:
        """A run's work in any fixed unit, for forecasts. Of the data's `shapes`, `train` are for training."""
        return self.epochs * (self.epoch_size or train) + shapes / 3

    def headline(self) -> tuple[str, ...]:
        """The metrics to show where a sweep file names none. With `class_probability`, a judge is trained."""
        return self.metrics

    @property
    def uses_labels(self) -> bool | None:
        """None, here and below, where it is not known."""
        return False

    @property
    def trains_on_test(self) -> bool | None:
        """Whether the test shapes, without their labels, are among those trained on."""
        return False

    def uses(self) -> tuple[str, ...]:
        """What the trained model can do, of: sample, recover, upscale, interpolate, arithmetic, embed."""
        return ()

    def conditions(self) -> tuple[str, ...]:
        """The settings that change the task itself. Runs that differ in one are never ranked together."""
        return ()

    def caveats(self) -> tuple[str, ...]:
        """What a reader of this config's results must be told, each as a sentence."""
        return ()
