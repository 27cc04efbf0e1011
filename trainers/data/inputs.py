"""What a trainer sees of a data set: prepared arrays and splits, with no labels and no file names."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from trainers.data.dataset import Dataset


class Rows(Protocol):
    """Anything that an array of row numbers indexes: a numpy array, or `Shards`."""

    def __getitem__(self, rows: np.ndarray, /) -> np.ndarray: ...


class Shards:
    """Rows spread over .npy files, mapped only while they are read so that no limit on open files is met."""

    def __init__(self, places: Sequence[tuple[Path, int]]) -> None:
        self.files, self.file_of = np.unique([str(file) for file, _ in places], return_inverse=True)
        self.row_of = np.array([row for _, row in places])

    def __getitem__(self, rows: np.ndarray, /) -> np.ndarray:
        first = np.load(self.files[0], mmap_mode="r")
        result = np.empty((len(rows), *first.shape[1:]), first.dtype)
        file_of = self.file_of[rows]
        for file in np.unique(file_of):
            result[file_of == file] = np.load(self.files[file], mmap_mode="r")[self.row_of[rows[file_of == file]]]
        return result


@dataclass(frozen=True)
class Inputs:
    """Each distinct shape is one row, and rows are in the order of their content hashes."""

    keys: list[str]
    arrays: dict[str, Rows]  # under the names that the config's `products()` gave them
    train: np.ndarray  # row numbers
    val: np.ndarray
    test: np.ndarray
    extra: np.ndarray  # rows of a second data set, which is trained on and never scored
    labels: np.ndarray | None = None  # only for a config that declares `uses_labels`; -1 outside the training split

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def held_out(self) -> np.ndarray:
        """The rows that are scored."""
        return np.union1d(self.val, self.test)

    @classmethod
    def of(cls, main: Dataset, extra: Dataset | None, arrays: dict[str, Rows], labelled: bool = False) -> "Inputs":
        keys = all_keys(main, extra)
        row = {key: at for at, key in enumerate(keys)}
        train, val, test = (
            np.array(sorted({row[shape.key] for shape in main.shapes if shape.split == split}), int)
            for split in ("train", "val", "test")
        )
        labels = np.full(len(keys), -1) if labelled else None
        for shape in main.shapes:
            if labels is not None and shape.split == "train" and shape.label is not None:
                labels[row[shape.key]] = main.classes.index(shape.label)
        return cls(
            keys, arrays, train, val, test, np.array([row[key] for key in extra.keys] if extra else [], int), labels
        )

    def grids(self, rows: np.ndarray, name: str = "voxels") -> np.ndarray:
        """The boolean grids of a `Voxels` product."""
        return unpack(self.arrays[name][rows])


def all_keys(main: Dataset, extra: Dataset | None) -> list[str]:
    return sorted({*main.keys, *(extra.keys if extra else ())})


def chunks(rows: np.ndarray, size: int = 128) -> list[np.ndarray]:
    """At least one, so that a worker with no rows still learns the shape of its result."""
    return np.array_split(rows, max(1, -(-len(rows) // size)))


def unpack(packed: np.ndarray) -> np.ndarray:
    return np.unpackbits(packed, axis=-1, count=packed.shape[-2]).view(bool)
