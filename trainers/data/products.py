"""The arrays that can be prepared from a shape, as plain descriptions that planning can read without torch."""

from dataclasses import dataclass
from typing import Literal

Backbone = Literal["pixels", "resnet18", "dinov2", "vgg19"]
Channel = Literal["shaded", "depth"]

WEIGHTS = {
    "resnet18": ("timm/resnet18.a1_in1k", ("model.safetensors",)),
    "dinov2": ("facebook/dinov2-small", ("model.safetensors", "config.json")),
    "vgg19": ("timm/vgg19.tv_in1k", ("model.safetensors",)),
}


@dataclass(frozen=True)
class Voxels:
    """A solid grid with +Z last, stored eight voxels to a byte along that axis."""

    resolution: int


@dataclass(frozen=True)
class Pictures:
    """Shaded views as bytes: (views, size, size)."""

    views: int
    size: int


@dataclass(frozen=True)
class ViewFeatures:
    """A frozen backbone's features of each view, which it sees at `size` pixels: (views, features)."""

    views: int
    channel: Channel
    backbone: Backbone
    size: int


@dataclass(frozen=True)
class Thumbnail:
    """One shaded view of a ring of `views`, by which reports show the shape: (size, size) bytes."""

    views: int
    size: int = 112


Product = Voxels | Pictures | ViewFeatures | Thumbnail
