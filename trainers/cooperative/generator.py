"""The generator g(Z): a top-down net for the descriptor's grid, and with a coarse level a net that adds detail."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from trainers.cooperative.config import Config
from trainers.data.corrupt import nearest
from trainers.distributed import differentiable_sum
from trainers.layers import Linear


class BatchNorm(nn.Module):
    """Batch norm over all workers' rows, on any device. It has no scale, which g would shrink until Z is ignored."""

    mean: Tensor
    variance: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.shift = nn.Parameter(torch.zeros(channels))
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("variance", torch.ones(channels))

    def forward(self, x: Tensor) -> Tensor:
        rows, mean, variance = x.float().movedim(1, -1), self.mean, self.variance
        if self.training:
            flat = rows.flatten(0, -2)
            sums = differentiable_sum(
                torch.stack([flat.sum(0), flat.square().sum(0), torch.full_like(mean, len(flat))])
            )
            mean = sums[0] / sums[2]
            variance = (sums[1] / sums[2] - mean.square()).clamp(min=0)
            self.mean.lerp_(mean.detach(), 0.02)
            self.variance.lerp_(variance.detach(), 0.02)
        return ((rows - mean) * (variance + 1e-5).rsqrt() + self.shift).movedim(-1, 1)


class TopDown(nn.Module):
    """Z to occupancies. The paper's tanh on voxels of -1 and 1 is a sigmoid on occupancies."""

    def __init__(self, config: Config, side: int) -> None:
        super().__init__()
        self.side, channels = side, config.generator_channels
        sizes = (config.latents, *config.generator_hidden)
        layers: list[nn.Module] = []
        for before, after in pairwise(sizes):
            layers += [Linear(before, after, bias=False), BatchNorm(after), nn.ReLU()]
        if channels:
            layers.append(nn.Unflatten(1, (sizes[-1], 1, 1, 1)))
            layers.append(nn.ConvTranspose3d(sizes[-1], channels[0], -(-side // 2 ** len(channels)), bias=False))
            for before, after in pairwise((*channels, 1)):
                layers += [BatchNorm(before), nn.ReLU(), nn.ConvTranspose3d(before, after, 4, 2, 1, bias=after == 1)]
        else:
            layers += [Linear(sizes[-1], side**3), nn.Unflatten(1, (1, side, side, side))]
        self.layers = nn.Sequential(*layers)

    def forward(self, latents: Tensor) -> Tensor:
        return self.layers(latents)[:, 0, : self.side, : self.side, : self.side].float().mul(2).sigmoid()


class Detail(nn.Module):
    """A coarse grid to a fine one: each block's voxels, from the blocks around it."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.factor, self.power, channels = config.coarse_factor, config.coarse_power, config.detail_channels
        self.layers = nn.Sequential(
            nn.Conv3d(1, channels, 3, padding=1),
            nn.ReLU(),
            nn.Conv3d(channels, channels, 3, padding=1),
            nn.ReLU(),
            nn.Conv3d(channels, self.factor**3, 1),
        ).to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]

    def forward(self, coarse: Tensor) -> Tensor:
        (n, x, y, z), d = coarse.shape, self.factor
        change = self.layers(coarse[:, None]).view(n, d, d, d, x, y, z).permute(0, 4, 1, 5, 2, 6, 3)
        return nearest(coarse.clamp(0, 1) ** (1 / self.power), d) + change.reshape(n, x * d, y * d, z * d)


class Teaching(nn.Module):
    """Step 4 of the algorithm: the squared distance from what a net makes of its inputs to their revisions."""

    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net

    def forward(self, inputs: Tensor, revised: Tensor, total: int) -> tuple[Tensor, dict[str, Tensor]]:
        loss = (revised - self.net(inputs)).square().sum() / total
        return loss, {"teaching_loss": loss}
