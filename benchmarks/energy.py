"""Langevin steps and whole descriptor updates, against `conv3d` with autograd and against torchebm."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode
from torchebm.core import BaseModel
from torchebm.samplers import LangevinDynamics

from benchmarks.timing import Ratio, fastest, in_turns, seconds
from orchestrator.methods import find_method
from trainers.descriptor.networks import ACTIVATIONS, Descriptor, LikelihoodLoss
from trainers.distributed import Objective, Worker
from trainers.layers import Linear, frozen

STEPS = 10  # fewer than the paper's 20, which would spread our set-up over more
UPDATES = {  # trainer, preset, task, side, and as many observed grids as chains
    "the paper's net": ("descriptor", "paper", "synthesis", 32, 25),
    "the paper's net at 64³": ("descriptor", "paper", "superres", 64, 4),
    "the paper's cooperative net": ("cooperative", "paper", None, 32, 25),
    "`quick` recovery": ("descriptor", "quick", "recovery", 32, 8),
    "`quick` synthesis": ("descriptor", "quick", "synthesis", 12, 64),
}
Sampler = Callable[[Tensor, int], Tensor]


class Plain(BaseModel):
    """The same energy with the same weights, in torch's own layers."""

    def __init__(self, ours: Descriptor, channels_last: bool = False) -> None:
        super().__init__()
        self.level, self.activation = ours.level, ACTIVATIONS[ours.level.activation]
        self.convolutions = nn.ModuleList(
            nn.Conv3d(layer.in_channels, layer.out_channels, layer.kernel_size, layer.stride)
            for layer in ours.convolutions
        )
        self.dense = nn.ModuleList(nn.Linear(layer.in_features, layer.out_features) for layer in ours.dense)
        self.read_out = nn.Linear(ours.read_out.in_features, 1)
        self.register_buffer("centre", ours.centre.clone())
        self.load_state_dict(ours.state_dict(), strict=False)
        for weights in self.convolutions.parameters() if channels_last else ():
            weights.data = weights.data.to(memory_format=torch.channels_last_3d) if weights.ndim == 5 else weights.data

    def forward(self, grids: Tensor) -> Tensor:
        x = y = self.level.gain * (grids[:, None] - self.centre)
        for layer in self.convolutions:
            kernel, stride = layer.kernel_size[0], layer.stride[0]
            margin = max(kernel - (x.shape[-1] % stride or stride), 0)
            x = functional.pad(x, [0, 1] * 3) if margin % 2 else x
            x = self.activation(functional.conv3d(x, layer.weight, layer.bias, stride, margin // 2))
        x = x.movedim(1, -1).flatten(1, 3) if self.level.shared_read_out else x.movedim(1, -1).flatten(1)[:, None]
        for layer in self.dense:
            x = self.activation(layer(x))
        return y.square().sum((1, 2, 3, 4)) / (2 * self.level.reference_std**2) - self.read_out(x.sum(1))[:, 0]


def by_autograd(net: Plain, energy: Callable[[Tensor], Tensor], chains: Tensor, steps: int) -> Tensor:
    size = net.level.step_size / net.level.gain
    net.requires_grad_(False)
    for _ in range(steps):
        (slope,) = torch.autograd.grad(energy(chains := chains.detach().requires_grad_()).sum(), chains)
        chains = chains.detach() - size**2 / 2 * slope
        chains = chains.clamp(0, 1) if net.level.clamp else chains
    net.requires_grad_(True)
    return chains


def baselines(ours: Descriptor) -> dict[str, tuple[Plain, Sampler]]:
    eager, last, level = Plain(ours), Plain(ours, channels_last=True), ours.level
    theirs = LangevinDynamics(
        last, (level.step_size / level.gain) ** 2 / 2, 1e-12, clamp=(0, 1) if level.clamp else None
    )
    return {
        "eager": (eager, partial(by_autograd, eager, eager)),
        "channels-last": (last, partial(by_autograd, last, last)),
        "compiled": (last, partial(by_autograd, last, torch.compile(last, dynamic=False))),
        "torchebm": (last, lambda chains, steps: theirs.sample(chains, n_steps=steps)),
    }


def matrix_rate() -> float:
    """Operations a second in a large fp32 product, by the faster of torch's two libraries."""
    layer, x = Linear(2048, 2048, bias=False).requires_grad_(False), torch.randn(2048, 2048)
    return 2 * 2048**3 / min(seconds(way) for way in [lambda: layer(x), lambda: x @ x] * 4)


def slope_error(ours: Descriptor, chains: Tensor) -> float:
    """Of df/dY alone, which the reference's term would hide. The median chain's, as rounding flips a rare ReLU."""
    plain, chains = Plain(ours), chains.clone().requires_grad_()
    plain.level = replace(plain.level, reference_std=math.inf)
    mine, theirs = (torch.autograd.grad(f.sum(), chains)[0].flatten(1) for f in (ours(chains), -plain(chains)))
    return float(((mine - theirs).norm(dim=1) / theirs.norm(dim=1)).median())


def step_operations(ours: Descriptor, chains: Tensor) -> int:
    """Those that we really do: f's products, and as many again for their adjoints."""
    theirs = {torch.ops.mkldnn._linear_pointwise: lambda x, weight, *rest, **named: 2 * math.prod(x) * weight[0]}
    with frozen(ours):
        ours(chains)
        with FlopCounterMode(display=False, custom_mapping=theirs) as counter:
            ours(chains)
    return 2 * counter.get_total_flops()


def compare(name: str, trainer: str, preset: str, task: str | None, side: int, count: int) -> Iterator[Ratio]:
    method = find_method(trainer)
    level = replace(method.config(method.resolve(preset, {"task": task} if task else {})).level, steps=STEPS)
    torch.manual_seed(0)
    ours, chains, observed = Descriptor(level, side), torch.rand(count, *[side] * 3), torch.rand(count, *[side] * 3)
    others = baselines(ours)
    best = fastest(
        {key: partial(sampler, chains, 1 if preset == "paper" else STEPS) for key, (_, sampler) in others.items()}
    )
    plain, sampler = others[best]
    first = name == next(iter(UPDATES))
    if first:
        error = slope_error(ours, chains)
        assert error < 1e-4, error
        theirs, mine = in_turns(partial(sampler, chains, STEPS), partial(ours.revise, chains))
        rate = STEPS * step_operations(ours, chains) / min(mine)
        remark = f"relative error {error:.0e}; {rate / 1e9:.0f} of {matrix_rate() / 1e9:.0f} GFLOP/s"
        yield Ratio("langevin", f"{STEPS} Langevin steps: {name}, {count} chains", best, theirs, mine, remark)

    adam = torch.optim.Adam(plain.parameters(), 1e-6, fused=True)
    objective = Objective(Worker(), LikelihoodLoss(ours), torch.optim.AdamW(ours.parameters(), 1e-6, fused=True))

    def their_update(steps: int = STEPS) -> None:
        energies = plain(torch.cat([observed, sampler(chains, steps)]))
        adam.zero_grad()
        (energies[:count].mean() - energies[count:].mean()).backward()
        adam.step()

    def our_update(steps: int = STEPS) -> None:
        objective.step(observed, ours.revise(chains, steps=steps), (count, count))

    their_update(1), our_update(1)
    times = in_turns(their_update, our_update, 3 if preset == "paper" else 15)
    yield Ratio("descriptor_update" + f":{name}" * (not first), f"An update: {name}, {count} chains", best, *times)


def measure(meshes: str) -> Iterator[Ratio]:
    for name, case in UPDATES.items():
        yield from compare(name, *case)
