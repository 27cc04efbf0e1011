"""The one sampler: Langevin dynamics, and the constraints of the conditional tasks."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from trainers.data.corrupt import in_mixed_blocks, nearest, nearest_with_sum, with_block_means

Constraint = Callable[[Tensor], Tensor]


def unconstrained(chains: Tensor) -> Tensor:
    return chains


def langevin(
    chains: Tensor,
    energy_gradient: Callable[[Tensor], Tensor],
    step_size: float,
    steps: int,
    streams: Sequence[torch.Generator] | None,
    constraint: Constraint = unconstrained,
) -> Tensor:
    """Y <- Y - (delta² / 2) dE/dY + N(0, delta² I), with one stream for each chain, or with no streams no noise."""
    for _ in range(steps):
        chains = chains.add(energy_gradient(chains), alpha=-(step_size**2) / 2)
        if streams is not None:
            chains = chains.add(white_noise(chains.shape[1:], streams, chains.device), alpha=step_size)
        chains = constraint(chains)
    return chains


def white_noise(shape: Sequence[int], streams: Sequence[torch.Generator], device: torch.device) -> Tensor:
    noise = torch.empty(len(streams), *shape, device=device)
    for row, stream in zip(noise, streams, strict=True):
        row.normal_(generator=stream)
    return noise


def in_unit_range(chains: Tensor) -> Tensor:
    return chains.clamp(0, 1)


def visible_fixed(grids: Tensor, hidden: Tensor, within: Constraint) -> Constraint:
    """Recovery: only the hidden voxels move."""
    return lambda chains: torch.where(hidden, within(chains), grids)


def block_means_fixed(means: Tensor, factor: int, clamp: bool) -> Constraint:
    """Super-resolution: each block keeps its mean. Where voxels lie in [0, 1], empty and full blocks cannot move."""
    if not clamp:
        return lambda chains: with_block_means(chains, means, factor)
    return lambda chains: in_mixed_blocks(chains, means, factor, nearest_with_sum)


def empty_blocks_fixed(occupied: Tensor, factor: int, within: Constraint) -> Constraint:
    """Super-resolution of a binary grid, which tells only which blocks are empty."""
    allowed = nearest(occupied, factor)
    return lambda chains: within(chains) * allowed
