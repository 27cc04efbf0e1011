"""The scoring function f, the energy that it defines, and the losses by which it learns."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn

from trainers.descriptor.config import Level
from trainers.descriptor.langevin import Constraint, in_unit_range, langevin, unconstrained
from trainers.layers import Conv3d, Linear, frozen

ACTIVATIONS = {"relu": nn.functional.relu, "silu": nn.functional.silu}


class Descriptor(nn.Module):
    """E(Y) = |Y|² / 2s² - f(Y), over grids of occupancies. The paper's Y is `gain` × (occupancy - `centre`)."""

    centre: Tensor

    def __init__(self, level: Level, side: int) -> None:
        super().__init__()
        self.level, self.activation = level, ACTIVATIONS[level.activation]
        self.register_buffer("centre", torch.full([side] * 3 if level.centred else [], 0.5))
        self.convolutions, channels = nn.ModuleList(), 1
        for after, kernel, stride in zip(level.channels, level.kernels, level.strides, strict=True):
            self.convolutions.append(Conv3d(channels, after, kernel, stride))
            channels, side = after, -(-side // stride)
        sizes = (channels * (1 if level.shared_read_out else side**3), *level.hidden)
        self.dense = nn.ModuleList(Linear(before, after) for before, after in pairwise(sizes))
        self.read_out = nn.Linear(sizes[-1], 1)
        for name, weights in self.named_parameters() if level.weight_std else ():
            nn.init.normal_(weights, std=level.weight_std * name.endswith("weight"))
        # A constant cancels in the likelihood. Its gradient is pure rounding, which Adam would turn into steps.
        self.read_out.bias.requires_grad_(False)

    def responses(self, grids: Tensor) -> list[Tensor]:
        """Y, and each convolution's responses to it."""
        layers = [self.level.gain * (grids[:, None] - self.centre)]
        for convolution in self.convolutions:
            layers.append(self.activation(convolution(layers[-1])))
        return layers

    def forward(self, grids: Tensor) -> Tensor:
        """f(Y). A shared read-out scores every position alike and sums them, so it serves grids of any size."""
        x = self.responses(grids)[-1].movedim(1, -1)
        x = x.flatten(1, 3) if self.level.shared_read_out else x.flatten(1)[:, None]
        for layer in self.dense:
            x = self.activation(layer(x))
        return self.read_out(x.float().sum(1))[:, 0].float()

    def energy_gradient(self, grids: Tensor, narrowing: float = 1, for_learning: bool = False) -> Tensor:
        with torch.enable_grad(), torch.autocast(grids.device.type, torch.bfloat16, enabled=self.level.bf16):
            moving = grids.detach().requires_grad_()
            (slope,) = torch.autograd.grad(self(moving).sum(), moving, create_graph=for_learning)
        precision = (self.level.gain / self.level.reference_std / narrowing) ** 2
        return slope.neg().add_(grids - self.centre, alpha=precision)

    @property
    def bounds(self) -> Constraint:
        return in_unit_range if self.level.clamp else unconstrained

    @torch.no_grad()
    def revise(
        self,
        grids: Tensor,
        constraint: Constraint | None = None,
        streams: Sequence[torch.Generator] | None = None,
        steps: int | None = None,
        narrowing: float = 1,
    ) -> Tensor:
        level, constraint = self.level, constraint or self.bounds
        steps = level.steps if steps is None else steps
        gradient = partial(self.energy_gradient, narrowing=narrowing)
        with frozen(self):
            return langevin(grids, gradient, level.step_size / level.gain, steps, streams, constraint)


class LikelihoodLoss(nn.Module):
    """Mean f of the synthesised grids minus mean f of the observed: its gradient is minus the slides' L'(theta)."""

    def __init__(self, descriptor: Descriptor) -> None:
        super().__init__()
        self.descriptor = descriptor

    def forward(
        self, observed: Tensor, synthesised: Tensor, counts: tuple[int, int], constraint: Constraint = unconstrained
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """`counts` are the numbers of observed and synthesised grids on all workers together.

        The `constraint` under which the chains moved matters only to a loss that moves them further.
        """
        grids, descriptor = torch.cat([observed, synthesised]), self.descriptor
        weights = torch.cat(
            [grids.new_full([len(observed)], -1 / counts[0]), grids.new_full([len(synthesised)], 1 / counts[1])]
        )
        loss = (descriptor(grids) * weights).sum()
        scale = descriptor.level.gain / descriptor.level.reference_std
        reference = ((grids - descriptor.centre).square().sum((1, 2, 3)) * weights).sum() * scale**2 / 2
        return loss, {"energy_gap": reference - loss}


class DenoisingLoss(LikelihoodLoss):
    """In its place, score matching: the squared distance to the shapes from where one more step takes their chains."""

    def forward(
        self, observed: Tensor, chains: Tensor, counts: tuple[int, int], constraint: Constraint = unconstrained
    ) -> tuple[Tensor, dict[str, Tensor]]:
        level, gradient = self.descriptor.level, partial(self.descriptor.energy_gradient, for_learning=True)
        moved = langevin(chains, gradient, level.step_size / level.gain, 1, None)
        # The constraint is passed over on the way back, so a voxel that is clamped at the wrong end still teaches.
        loss = (constraint(moved.detach()) + moved - moved.detach() - observed).square().sum() / counts[0]
        with torch.no_grad():
            figures = super().forward(observed, chains, counts)[1]
        return loss, figures | {"denoising_loss": loss}
