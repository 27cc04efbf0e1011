"""A trained DescriptorNet and its four uses: sampling, recovery, super-resolution and features."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from trainers.data import corrupt
from trainers.data.inputs import Inputs
from trainers.descriptor import langevin
from trainers.descriptor.config import Config, EnergySettings
from trainers.descriptor.networks import Descriptor
from trainers.distributed import Worker

Streams = Sequence[torch.Generator]


class Levels(nn.Module):
    """The energy nets over the middle `side` voxels of a grid: one, or a coarse one and a refiner."""

    def __init__(self, config: EnergySettings, side: int) -> None:
        super().__init__()
        self.config, self.side = config, side
        self.register_buffer("stored_side", torch.tensor(side))
        self.coarse_shape = (side // config.coarse_factor,) * 3
        self.descriptor = Descriptor(config.level, self.coarse_shape[0])
        self.refiner = Descriptor(config.refiner, side) if config.coarse_factor > 1 else None

    @classmethod
    def sized_for(cls, config: EnergySettings, weights: Mapping[str, Tensor]) -> "Levels":
        return cls(config, int(weights["stored_side"]))

    @property
    def device(self) -> torch.device:
        return self.descriptor.centre.device

    def middle(self, grids: Tensor) -> Tensor:
        return functional.pad(grids, [(self.side - self.config.resolution) // 2] * 6)

    def whole(self, grids: Tensor) -> Tensor:
        return functional.pad(grids, [(self.config.resolution - self.side) // 2] * 6)

    def coarse(self, grids: Tensor) -> Tensor:
        return corrupt.block_means(grids, self.config.coarse_factor) ** self.config.coarse_power

    def enlarge(self, coarse: Tensor) -> Tensor:
        """Where the refiner's chains start."""
        means, factor = coarse.clamp(0, 1) ** (1 / self.config.coarse_power), self.config.coarse_factor
        return corrupt.with_block_means(corrupt.trilinear(means, factor), means, factor).clamp(0, 1)


class Model(Levels):
    config: Config

    def noise(self, streams: Streams) -> Tensor:
        spread = self.config.start_std / self.descriptor.level.gain
        return self.descriptor.centre + spread * langevin.white_noise(self.coarse_shape, streams, self.device)

    def sample(self, streams: Streams) -> Tensor:
        """One new shape for each stream, from noise."""
        config = self.config
        noisy = streams if config.noise_epochs >= max(1, config.epochs) else None
        grids = self.descriptor.revise(self.noise(streams), None, noisy, config.sample_steps or None, config.narrowing)
        return self.whole(self.refiner.revise(self.enlarge(grids)) if self.refiner else grids)

    def recovery(self, grids: Tensor, hidden: Tensor) -> tuple[Tensor, langevin.Constraint]:
        """Where chains for p(hidden | visible) start, and their constraint. Hidden voxels are never read."""
        grids = grids * ~hidden
        if self.config.start == "guess":
            start = corrupt.neighbour_vote(grids, hidden)
        else:
            visible = (~hidden).sum((1, 2, 3), keepdim=True).clamp(min=1)
            start = torch.where(hidden, grids.sum((1, 2, 3), keepdim=True) / visible, grids)
        return start, langevin.visible_fixed(grids, hidden, self.descriptor.bounds)

    def super_resolution(self, coarse: Tensor) -> tuple[Tensor, langevin.Constraint]:
        """Where chains for p(high | low) start, and their constraint."""
        config = self.config
        if config.coarsening == "means":
            constraint = langevin.block_means_fixed(coarse, config.factor, config.clamp)
        else:
            constraint = langevin.empty_blocks_fixed(coarse, config.factor, self.descriptor.bounds)
        enlarge = corrupt.trilinear if config.start == "guess" else corrupt.nearest
        return constraint(enlarge(coarse, config.factor)), constraint

    def recover(self, grids: Tensor, hidden: Tensor) -> Tensor:
        return self.descriptor.revise(*self.recovery(grids, hidden)).clamp(0, 1)

    def upscale(self, coarse: Tensor) -> Tensor:
        """From block means, each block gets exactly its number of voxels, so that no thin part falls below 0.5."""
        revised = self.descriptor.revise(*self.super_resolution(coarse))
        if self.config.coarsening == "means":
            return corrupt.in_mixed_blocks(revised, coarse, self.config.factor, corrupt.fullest_voxels)
        return revised.clamp(0, 1)

    @torch.no_grad()
    def embed(self, worker: Worker, inputs: Inputs, rows: np.ndarray) -> Tensor:
        """Each convolution's responses, max-pooled."""
        grids = torch.as_tensor(inputs.grids(rows), device=worker.device).float()
        layers = zip(self.descriptor.responses(grids)[1:], self.config.pooling, strict=True)
        pooled = [functional.max_pool3d(x, side, ceil_mode=True) for x, side in layers]
        storeys = [self.config.storey_weight * x.amax((2, 3)) for x in pooled if self.config.storey_weight]
        return torch.cat([x.flatten(1) for x in pooled + storeys], 1)
