"""Damaged versions of grids, and the repairs that need no learning. Grids are float tensors of (n, x, y, z)."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

BLOCK_SIDE = 0.375  # of the grid's side: half the shape's longest
BISECTIONS = 8  # the interpolation after them makes the sum exact
VOTE_WIDTHS = (0.6, 2.5, 10.0)  # standard deviations in voxels; each counts only where the one before sees nothing


def draw_hidden(grid: np.ndarray, occlusion: str, share: float, stream: np.random.Generator) -> np.ndarray:
    """Which voxels are hidden: a share of them anywhere, a cube around a point of the shape, or one half."""
    if occlusion == "scattered":
        return stream.random(grid.shape, np.float32) < share
    hidden, side = np.zeros(grid.shape, bool), len(grid)
    if occlusion == "block":
        size = max(1, round(BLOCK_SIDE * side))
        x, y, z = np.clip(stream.choice(np.argwhere(grid)) - size // 2, 0, side - size)
        hidden[x : x + size, y : y + size, z : z + size] = True
    else:
        np.moveaxis(hidden, stream.integers(3), 0)[:: stream.choice([-1, 1])][: side // 2] = True
    return hidden


def scored_hidden(grids: np.ndarray, keys: Sequence[str], occlusion: str, share: float) -> Tensor:
    """The masks that scores use. They follow from each shape's content, so every run and seed meets the same."""
    streams = (np.random.default_rng(int(key, 16)) for key in keys)
    masks = [draw_hidden(grid, occlusion, share, stream) for grid, stream in zip(grids, streams, strict=True)]
    return torch.from_numpy(np.array(masks, bool).reshape(grids.shape))


def neighbour_vote(grids: Tensor, hidden: Tensor) -> Tensor:
    """Each hidden voxel as the Gaussian-weighted mean of the visible ones."""
    votes = torch.stack([grids * ~hidden, (~hidden).float()])
    places = torch.arange(grids.shape[-1], device=grids.device)
    total = torch.zeros_like(votes)
    for level, width in enumerate(VOTE_WIDTHS):
        blur = torch.exp(-0.5 * ((places[:, None] - places) / width) ** 2)
        blur = blur * (blur > 1e-6) / blur.sum(1).max()  # cut off, since denormal products are very slow
        total += 1e-4**level * (blur @ (blur @ votes @ blur).flatten(3)).view_as(votes)
    return torch.where(hidden, total[0] / total[1].clamp(min=1e-30), grids)


def block_means(grids: Tensor, factor: int) -> Tensor:
    return functional.avg_pool3d(grids[:, None], factor)[:, 0]


def coarsen(grids: Tensor, factor: int, coarsening: str) -> Tensor:
    """Block means; or 1 for each block that has any voxel, as when the shape is voxelised at the lower resolution."""
    means = block_means(grids, factor)
    return means if coarsening == "means" else (means > 0).float()


def nearest(coarse: Tensor, factor: int) -> Tensor:
    n, x, y, z = coarse.shape
    blocks = coarse[:, :, None, :, None, :, None].expand(n, x, factor, y, factor, z, factor)
    return blocks.reshape(n, x * factor, y * factor, z * factor)


def trilinear(coarse: Tensor, factor: int) -> Tensor:
    return functional.interpolate(coarse[:, None], scale_factor=factor, mode="trilinear")[:, 0]


def with_block_means(grids: Tensor, means: Tensor, factor: int) -> Tensor:
    """The nearest grids that have these block means."""
    return grids + nearest(means - block_means(grids, factor), factor)


def in_mixed_blocks(grids: Tensor, means: Tensor, factor: int, change: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    """Empty and full blocks as their means say; the others as `change` makes them of their voxels and their count."""
    n, x, y, z = means.shape
    result, mixed = nearest((means >= 1).float(), factor).contiguous(), (means > 0) & (means < 1)

    def blocks(whole: Tensor) -> Tensor:
        return whole.view(n, x, factor, y, factor, z, factor).permute(0, 1, 3, 5, 2, 4, 6)

    changed = change(blocks(grids.contiguous())[mixed].flatten(1), means[mixed][:, None] * factor**3)
    blocks(result)[mixed] = changed.float().view(-1, factor, factor, factor)
    return result


def fullest_voxels(voxels: Tensor, counts: Tensor) -> Tensor:
    """In each row, the highest so many."""
    return voxels.argsort(dim=1, descending=True, stable=True).argsort(1) < counts.round()


def nearest_with_sum(voxels: Tensor, counts: Tensor) -> Tensor:
    """Each row moved to the nearest one in [0, 1] that has this sum: shifted by one amount, then clamped."""
    low, high = -voxels.amax(1, keepdim=True), 1 - voxels.amin(1, keepdim=True)
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        short = (voxels + middle).clamp_(0, 1).sum(1, keepdim=True) < counts
        low, high = torch.where(short, middle, low), torch.where(short, high, middle)
    below, above = (voxels + low).clamp_(0, 1), (voxels + high).clamp_(0, 1)
    least, most = below.sum(1, keepdim=True), above.sum(1, keepdim=True)
    return below.lerp(above, ((counts - least) / (most - least).clamp(min=1e-9)).clamp(0, 1))
