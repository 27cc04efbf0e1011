"""One worker's place among several: its shard, its random streams, and the collectives that make all agree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from trainers.data.cache import digest

Items = TypeVar("Items", np.ndarray, Tensor)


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

    def any(self, flag: bool) -> bool:
        return bool(self.sum(torch.tensor(float(flag), device=self.device)))


class Objective:
    """A loss module under DDP, with the optimiser of its parameters.

    The module returns this worker's part of the loss, already divided by the global count, and a dict of figures to
    log, divided likewise. Gradients are summed over workers, which is exact however uneven the shards are.
    """

    def __init__(self, worker: Worker, loss: nn.Module, optimiser: torch.optim.Optimizer, bf16: bool = False) -> None:
        self.worker, self.loss, self.optimiser, self.bf16 = worker, loss, optimiser, bf16
        self.parameters = [parameter for parameter in loss.parameters() if parameter.requires_grad]
        self.rates = [group["lr"] for group in optimiser.param_groups]
        self.wrapped = loss
        if worker.count > 1:
            self.wrapped = DistributedDataParallel(loss, broadcast_buffers=False, gradient_as_bucket_view=True)
            self.wrapped.register_comm_hook(None, _sum_bucket)

    def step(self, *arguments: Any, also: Sequence[Tensor] = (), rate: float = 1.0) -> dict[str, Tensor]:
        """One update at `rate` times the optimiser's own. Tensors in `also` get this worker's gradient too."""
        for group, full in zip(self.optimiser.param_groups, self.rates, strict=True):
            group["lr"] = full * rate
        self.optimiser.zero_grad()
        with torch.autocast(self.worker.device.type, torch.bfloat16, enabled=self.bf16):
            loss, figures = self.wrapped(*arguments)
        loss.backward(inputs=[*self.parameters, *also])
        self.optimiser.step()
        return {name: value.detach() for name, value in figures.items()}

    def state_dict(self) -> dict[str, Any]:
        return self.optimiser.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.optimiser.load_state_dict(state)


def _sum_bucket(state: object, bucket: dist.GradBucket) -> torch.futures.Future[Tensor]:
    return dist.all_reduce(bucket.buffer(), async_op=True).get_future().then(lambda done: done.value()[0])
