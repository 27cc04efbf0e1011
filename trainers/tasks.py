"""The tasks on voxel grids, as settings that any method for them shares. Scoring reads these."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from trainers.data.products import Product, Voxels
from trainers.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class VoxelSettings(Settings):
    """A method that draws new shapes."""

    category: str = setting("", "the one class to train on; empty for all")
    resolution: int = setting(32, "side of the voxel grids", ge=8, le=256)

    metrics: ClassVar[tuple[str, ...]] = ("class_probability", "coverage", "near_copies", "fid")

    def products(self) -> dict[str, Product]:
        return {"voxels": Voxels(self.resolution)}

    def conditions(self) -> tuple[str, ...]:
        return ("resolution",)


@dataclass(frozen=True, kw_only=True)
class TaskSettings(VoxelSettings):
    """A method for any of the four tasks."""

    task: Literal["synthesis", "recovery", "superres", "features"] = setting("synthesis", "what the model is for")
    occlusion: Literal["scattered", "block", "half"] = setting("scattered", "what recovery has to fill in")
    hidden_share: float = setting(0.7, "share of voxels hidden by scattered occlusion", gt=0, lt=1)
    factor: int = setting(4, "d: how many times finer super-resolution makes a grid", ge=2)
    coarsening: Literal["means", "binary"] = setting("means", "what super-resolution is given of each block")

    def headline(self) -> tuple[str, ...]:
        return {
            "synthesis": self.metrics,
            "recovery": ("recovery_error", "recovery_soft_error"),
            "superres": ("superres_error",),
            "features": ("instance_accuracy", "class_accuracy", "map"),
        }[self.task]

    def conditions(self) -> tuple[str, ...]:
        return {
            "synthesis": ("resolution",),
            "recovery": ("resolution", "occlusion", "hidden_share"),
            "superres": ("resolution", "factor", "coarsening"),
            "features": (),
        }[self.task]
