"""The judge's settings."""

from dataclasses import dataclass
from typing import ClassVar

from trainers.data.products import Product, Voxels
from trainers.settings import Settings, setting

RESOLUTION = 32


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    epochs: int = setting(8, "passes over the training shapes", ge=0)
    batch_size: int = setting(32, "shapes in one step, over all workers together", ge=1)
    learning_rate: float = setting(2e-3, "AdamW's highest rate", ge=0)
    channels: tuple[int, ...] = setting((24, 48, 96), "filters in each convolution of side 4 and stride 2")
    features: int = setting(128, "size of the last hidden layer, on which FID is measured", ge=1)

    metrics: ClassVar[tuple[str, ...]] = ("instance_accuracy", "class_accuracy")

    def products(self) -> dict[str, Product]:
        return {"voxels": Voxels(RESOLUTION)}

    @property
    def uses_labels(self) -> bool:
        return True
