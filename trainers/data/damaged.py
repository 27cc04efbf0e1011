"""A user's shape as the input of recovery or super-resolution."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from trainers.data import corrupt
from trainers.data.geometry import Grid, read_geometry, upright
from trainers.data.given import Given, read_each
from trainers.data.grids import binary, fit, margins, read_values
from trainers.data.layout import SUFFIXES, suffix_of
from trainers.data.solids import Solid, grid_frame, read_solid
from trainers.errors import InputError


def occluded(given: Given, config: Any, mask: str | Path | None, occlusion: str | None) -> tuple[Solid, np.ndarray]:
    """The shape and its hidden voxels."""
    shape = read_solid(given.id, given.files, given.up, config.resolution)
    if mask is None:
        occlusion = occlusion or config.occlusion
        return shape, corrupt.scored_hidden(shape.voxels[None], [given.key], occlusion, config.hidden_share)[0].numpy()
    (_, hidden), *more = read_each(mask, given.up, lambda one: read_geometry(one.files, one.up))
    own = read_geometry(given.files, given.up)
    needed = own.voxels.shape if isinstance(own, Grid) else shape.voxels.shape
    if more or not isinstance(hidden, Grid) or hidden.voxels.shape != needed:
        raise InputError(f"needs a mask that is one grid of {'×'.join(map(str, needed))}, and {mask} is not")
    return shape, fit(hidden.voxels, config.resolution)


def coarse(given: Given, config: Any) -> tuple[Solid, np.ndarray]:
    """The shape in blocks, and the coarse grid that the model takes."""
    side, (file, content) = config.resolution // config.factor, given.files[0]
    is_grid = suffix_of(file) in SUFFIXES["voxels"]
    values = read_values(content, suffix_of(file)) if is_grid else None
    if values is None or max(values.shape) >= 0.75 * config.resolution:
        fine = read_solid(given.id, given.files, given.up, config.resolution)
        means, frame = (
            corrupt.block_means(torch.from_numpy(fine.voxels)[None].float(), config.factor)[0].numpy(),
            fine.frame,
        )
    else:
        if not 0.75 * side <= max(values.shape) <= side:
            raise InputError(
                f"is a {'×'.join(map(str, values.shape))} grid, but this run upscales from resolution {side}"
            )
        fractional = bool(((values > 0) & (values < 1)).any() and ((values >= 0) & (values <= 1)).all())
        means = upright(values if fractional else binary(values), given.up).astype(np.float32)
        if not means.any():
            raise InputError("is an empty grid")
        if config.coarsening == "means" and not fractional:
            raise InputError(
                "is a binary grid, but this run was trained on block means, which would keep its blocks as they are. "
                "Use a run trained with --set coarsening=binary"
            )
        means, frame = np.pad(means, margins(means.shape, side)), grid_frame(given.files, means.shape, given.up, side)
    if config.coarsening == "binary":
        means = (means > 0).astype(np.float32)
    blocks = corrupt.nearest(torch.from_numpy(means)[None], config.factor)[0].numpy() >= min(0.5, means.max())
    return Solid(given.id, blocks, frame), means
