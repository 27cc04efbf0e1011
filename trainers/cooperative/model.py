"""A trained generator with its descriptor: drafts, revised drafts, and the latent behind a given shape."""

import torch
from torch import Tensor

from trainers.cooperative.config import Config
from trainers.cooperative.generator import Detail, TopDown
from trainers.descriptor.langevin import white_noise
from trainers.descriptor.model import Levels, Streams

INFERENCE_STEPS = 200


class Model(Levels):
    config: Config

    def __init__(self, config: Config, side: int) -> None:
        super().__init__(config, side)
        self.generator = TopDown(config, self.coarse_shape[0])
        self.detail = Detail(config) if self.refiner else None

    def latents(self, streams: Streams) -> Tensor:
        narrowing = 1 if self.training else self.config.narrowing
        return narrowing * white_noise([self.config.latents], streams, self.device)

    @torch.no_grad()
    def decode(self, latents: Tensor) -> Tensor:
        """g(Z): the generator's own draft."""
        grids = (self.config.thickening * self.generator(latents)).clamp(max=1)
        return self.whole(self.detail(grids) if self.detail else grids)

    def sample(self, streams: Streams) -> Tensor:
        return self.decode(self.latents(streams))

    @torch.no_grad()
    def sample_revised(self, streams: Streams) -> Tensor:
        grids = self.descriptor.revise(self.generator(self.latents(streams)))
        return self.whole(self.refiner.revise(self.detail(grids)) if self.refiner and self.detail else grids)

    def infer(self, grid: Tensor, streams: Streams) -> Tensor:
        """The most probable Z for one grid: the best of a descent from each stream's start."""
        target, latents = self.coarse(self.middle(grid[None])), self.latents(streams).requires_grad_()
        adam = torch.optim.Adam([latents], 0.1)
        for _ in range(INFERENCE_STEPS):
            # Minus the log posterior, for noise of about 0.1 on each voxel.
            costs = 50 * (self.generator(latents) - target).square().sum((1, 2, 3)) + latents.square().sum(1) / 2
            (latents.grad,) = torch.autograd.grad(costs.sum(), latents)
            adam.step()
        return latents.detach()[costs.argmin()]
