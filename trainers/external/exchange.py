"""The .npz files that pass between other code and ours: a task's inputs out, and its results in."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import torch

from trainers.data import corrupt
from trainers.data.dataset import Dataset, Shape
from trainers.data.grids import fit
from trainers.data.inputs import Inputs, chunks
from trainers.errors import InputError
from trainers.external.config import Config

Arrays = dict[str, np.ndarray]
TASKS = {"features": "features", "samples": "synthesis", "recovered": "recovery", "upscaled": "superres"}


def kind_of(arrays: Mapping[str, np.ndarray]) -> str:
    if len(kinds := TASKS.keys() & arrays.keys()) != 1:
        raise InputError(f"must have one of the arrays {', '.join(TASKS)}, but has {', '.join(arrays) or 'none'}")
    return kinds.pop()


def _wanted(dataset: Dataset, task: str) -> list[Shape]:
    return [shape for shape in dataset.shapes if task in ("features", "synthesis") or shape.split != "train"]


def task_inputs(config: Config, dataset: Dataset, inputs: Inputs) -> Arrays:
    """Every shape with its split; and for the validation and test shapes, what the task gives a method."""
    columns = {"ids": "id", "labels": "label", "splits": "split"}
    arrays = {name: np.array([getattr(s, field) or "" for s in dataset.shapes]) for name, field in columns.items()}
    if config.task == "features":
        return arrays
    arrays["voxels"] = inputs.grids(np.searchsorted(inputs.keys, [shape.key for shape in dataset.shapes]))
    if config.task == "synthesis":
        return arrays
    scored, grids = _wanted(dataset, config.task), arrays["voxels"][arrays["splits"] != "train"]
    arrays["scored_ids"] = np.array([shape.id for shape in scored])
    if config.task == "recovery":
        keys = [shape.key for shape in scored]
        return arrays | {"hidden": corrupt.scored_hidden(grids, keys, config.occlusion, config.hidden_share).numpy()}
    coarse = [
        corrupt.coarsen(torch.from_numpy(part).float(), config.factor, config.coarsening) for part in chunks(grids)
    ]
    return arrays | {"coarse": torch.cat(coarse).numpy()}


def as_outputs(arrays: Mapping[str, np.ndarray], config: Config, dataset: Dataset) -> Arrays:
    """A result file as a trainer would have put it out."""
    kind = kind_of(arrays)
    values = arrays[kind]
    if values.ndim < 2 or len(values) < 2 or values.dtype.kind not in "buif" or not np.isfinite(values).all():
        raise InputError(f"must have finite numbers in `{kind}`, with a row for each shape")
    if kind != "samples":
        by_key = {shape.key: shape for shape in _wanted(dataset, config.task)}
        values = values[_rows_of([by_key[key] for key in sorted(by_key)], arrays.get("ids"), len(values))]
    if kind == "features":
        return {kind: values.reshape(len(values), -1).astype(np.float32)}
    values = values.squeeze()
    if values.ndim != 4 or values.min() < 0 or values.max() > (255 if values.dtype == np.uint8 else 1):
        raise InputError(f"must have 3D grids in `{kind}`, as bool, 0 to 1, or bytes from 0 to 255")
    values = values / np.float32(255 if values.max() > 1 else 1)
    if kind == "samples":
        return {kind: np.packbits([fit(grid > 0.5, config.resolution) for grid in values], axis=-1)}
    if values.shape[1:] != (config.resolution,) * 3:
        raise InputError(f"has grids of {values.shape[1:]}, but the task is at resolution={config.resolution}")
    if kind == "upscaled":
        return {kind: np.packbits(values > 0.5, axis=-1)}
    return {kind: np.ceil(values * 255 - 0.5).astype(np.uint8)}  # so that only what was above 0.5 is above it still


def _rows_of(shapes: list[Shape], ids: np.ndarray | None, count: int) -> list[int]:
    """An id may also be a path that ends in the shape's file name, if no other ends in that name."""
    if ids is None or ids.shape != (count,):
        raise InputError("needs `ids`, with one shape's id for each row. `shapes export` writes the ids")
    names = [name.replace("\\", "/") for name in ids.astype(str)]
    exact, by_stem = defaultdict(list), defaultdict(list)
    for row, name in enumerate(names):
        exact[name].append(row)
        for stem in {(last := name.rpartition("/")[2]), last.rpartition(".")[0]}:
            by_stem[stem].append(row)
    rows = [exact[shape.id] or by_stem[shape.id.rpartition("/")[2]] for shape in shapes]
    if wrong := [(shape.id, len(found)) for shape, found in zip(shapes, rows, strict=True) if len(found) != 1]:
        raise InputError(
            f"needs one row for each shape, but has {wrong[0][1]} for {wrong[0][0]} ({len(wrong):,} such in all)"
        )
    if len({found[0] for found in rows}) < len(rows):
        raise InputError("has ids that each fit several shapes. Use the whole ids, which `shapes export` writes")
    return [found[0] for found in rows]
