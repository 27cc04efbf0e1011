"""One worker's place among several: its shard, its random streams, and the collectives that make all agree."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from trainers.data.cache import digest
from trainers.data.inputs import chunks

Items = TypeVar("Items", np.ndarray, Tensor)
BUCKET_MB = 25  # DDP's default; naming it spares a small net the extra exchange of a first bucket of 1 MB


@dataclass(frozen=True)
class Worker:
    seed: int = 0
    rank: int = 0
    count: int = 1
    device: torch.device = field(default=torch.device("cpu"))

    def stream_seed(self, *key: int | str) -> int:
        """The same on every worker: a key names a purpose, a step and a shape or chain, never a rank."""
        return int(digest([self.seed, *map(str, key)])[:15], 16)

    def stream(self, *key: int | str) -> np.random.Generator:
        return np.random.default_rng(self.stream_seed(*key))

    def generators(self, chains: Iterable[int | str], *key: int | str) -> list[torch.Generator]:
        """One stream on the device for each chain."""
        return [torch.Generator(self.device).manual_seed(self.stream_seed(*key, chain)) for chain in chains]

    def _mine(self, total: int) -> slice:
        return slice(total * self.rank // self.count, total * (self.rank + 1) // self.count)

    def shard(self, items: Items) -> Items:
        """This worker's part, which may be smaller than another's, or empty."""
        return items[self._mine(len(items))]

    def sum(self, values: Tensor) -> Tensor:
        if self.count > 1:
            dist.all_reduce(values)
        return values

    def gather(self, shard: Tensor, total: int) -> Tensor:
        """The inverse of `shard`: all workers' rows, in order, on every worker."""
        if self.count == 1:
            return shard
        whole = shard.new_zeros((total, *shard.shape[1:]))
        whole[self._mine(total)] = shard
        return self.sum(whole)

    def map(self, compute: Callable[[np.ndarray], Tensor], rows: np.ndarray, at_once: int = 128) -> Tensor:
        """A result for every row, on every worker; each computes those of its shard."""
        return self.gather(torch.cat([compute(part) for part in chunks(self.shard(rows), at_once)]), len(rows))

    def any(self, flag: bool) -> bool:
        return bool(self.sum(torch.tensor(float(flag), device=self.device)))


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        dist.all_reduce(total := values.clone(memory_format=torch.contiguous_format))
        return total

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return _Sum.apply(gradient)


def differentiable_sum(values: Tensor) -> Tensor:
    """The sum over workers, for use within a net. Torch's `SyncBatchNorm` refuses CPU tensors."""
    return _Sum.apply(values) if dist.is_initialized() else values


class Objective:
    """A loss module under DDP, with the optimiser of its parameters.

    The module returns this worker's part of the loss, already divided by the global count, and a dict of figures to
    log, divided likewise. Gradients are summed over workers, which is exact however uneven the shards are.
    """

    def __init__(self, worker: Worker, loss: nn.Module, optimiser: torch.optim.Optimizer, bf16: bool = False) -> None:
        self.worker, self.loss, self.optimiser, self.bf16 = worker, loss, optimiser, bf16
        self.parameters = [parameter for parameter in loss.parameters() if parameter.requires_grad]
        self.rates = [group["lr"] for group in optimiser.param_groups]
        self.wrapped, self.accumulating = loss, False
        if worker.count > 1:
            self.wrapped = DistributedDataParallel(
                loss, broadcast_buffers=False, bucket_cap_mb=BUCKET_MB, gradient_as_bucket_view=True
            )

    def step(
        self, *arguments: Any, also: Sequence[Tensor] = (), rate: float = 1.0, update: bool = True
    ) -> dict[str, Tensor]:
        """One update at `rate` times the optimiser's own, or without `update` a gradient to add to the next one's.

        Tensors in `also` get this worker's gradient too.
        """
        if not self.accumulating:
            self.optimiser.zero_grad()
        self.accumulating = not update
        quiet = isinstance(self.wrapped, DistributedDataParallel) and not update
        with cast(DistributedDataParallel, self.wrapped).no_sync() if quiet else contextlib.nullcontext():
            with torch.autocast(self.worker.device.type, torch.bfloat16, enabled=self.bf16):
                loss, figures = self.wrapped(*arguments)
            # DDP divides the parameters' gradients by the count, and these hooks do the same for the others.
            hooks = [tensor.register_hook(lambda gradient: gradient / self.worker.count) for tensor in also]
            (loss * self.worker.count).backward(inputs=[*self.parameters, *also])
            for hook in hooks:
                hook.remove()
        if update:
            for group, full in zip(self.optimiser.param_groups, self.rates, strict=True):
                group["lr"] = full * rate
            self.optimiser.step()
        return {name: value.detach() for name, value in figures.items()}

    def gradient_size(self) -> Tensor:
        """The norm of the last update's gradient."""
        return nn.utils.get_total_norm([p.grad for p in self.parameters if p.grad is not None])

    def state_dict(self) -> dict[str, Any]:
        return self.optimiser.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.optimiser.load_state_dict(state)
