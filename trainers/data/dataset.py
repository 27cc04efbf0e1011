"""A collection of shapes as a list: names, labels, splits and the hash of each shape's content."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from trainers.data.cache import digest
from trainers.errors import InputError, suggest

Split = Literal["train", "val", "test"]
Kind = Literal["meshes", "voxels", "views"]


@dataclass(frozen=True)
class Shape:
    id: str
    key: str  # the content's hash, which orders shapes, keys their random streams and finds their prepared arrays
    label: str | None
    split: Split
    files: tuple[str, ...]  # within the collection
    sublabel: str | None = None  # SHREC17's sub-synset
    up: str = "z"


@dataclass(frozen=True)
class Dataset:
    name: str
    location: str
    kind: Kind
    shapes: tuple[Shape, ...]  # in the order of their keys, which says nothing of labels or file names
    benchmark: str | None = None  # the public set that these shapes come from, if any
    synthetic: bool = False
    notes: tuple[str, ...] = ()
    problems: dict[str, str] = field(default_factory=dict)  # file -> why it gave no shape

    @cached_property
    def digest(self) -> str:
        return digest([[shape.id, shape.key, shape.label, shape.sublabel, shape.split] for shape in self.shapes])

    @cached_property
    def classes(self) -> list[str]:
        return sorted({shape.label for shape in self.shapes if shape.label is not None})

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(shape.split for shape in self.shapes)

    @cached_property
    def keys(self) -> list[str]:
        """Each content once."""
        return sorted({shape.key for shape in self.shapes})

    def only(self, category: str) -> "Dataset":
        """The shapes of one class, or all of them for an empty name."""
        if category and category not in self.classes:
            raise InputError(f"{self.name} has no category '{category}'. {suggest(category, self.classes)}")
        return replace(self, shapes=tuple(s for s in self.shapes if s.label == category)) if category else self

    def path_of(self, shape: Shape) -> str:
        """Where in the collection a user finds a shape."""
        return shape.files[0] if len(shape.files) == 1 and not self.is_pack else shape.id

    def file_of(self, shape: Shape) -> str:
        return f"{self.name}: {self.path_of(shape)}"

    @property
    def complaints(self) -> list[str]:
        return [f"{self.name}: {file} {cause}" for file, cause in self.problems.items()]

    @property
    def is_pack(self) -> bool:
        return self.location.lower().endswith(".npz")

    def without(self, keys: Container[str]) -> "Dataset":
        return replace(self, shapes=tuple(shape for shape in self.shapes if shape.key not in keys))

    def summary(self) -> dict[str, Any]:
        """What runs and plans record of their data."""
        facts = {name: getattr(self, name) for name in ("name", "location", "digest", "kind", "benchmark", "synthetic")}
        facts["classes"] = len(self.classes)
        return facts | {"counts": dict(self.counts), "notes": list(self.notes), "up": self.shapes[0].up}

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {
            "shapes": [vars(shape) for shape in self.shapes]
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Dataset":
        shapes = tuple(Shape(**shape | {"files": tuple(shape["files"])}) for shape in record["shapes"])
        return replace(cls(**record), shapes=shapes, notes=tuple(record["notes"]))
