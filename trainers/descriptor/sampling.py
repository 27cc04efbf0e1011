"""Drawing the samples that a run is scored on, and timing them."""

import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from trainers.descriptor.model import Streams
from trainers.distributed import Worker
from trainers.loop import Outputs

AT_ONCE = 25


def packed(grids: Tensor) -> Tensor:
    """Thresholded at 0.5, eight voxels to a byte."""
    return torch.as_tensor(np.packbits((grids > 0.5).cpu().numpy(), axis=-1), device=grids.device)


def draw_samples(worker: Worker, count: int, sampler: Callable[[Streams], Tensor], readout: str = "") -> Outputs:
    """Sample i has the same stream for every sampler. The time is this worker's median."""
    seconds = []

    def draw(numbers: np.ndarray) -> Tensor:
        start = time.perf_counter()
        grids = packed(sampler(worker.generators(numbers, "sample")))
        seconds.append((time.perf_counter() - start) / max(1, len(numbers)))
        return grids

    samples, suffix = worker.map(draw, np.arange(count), AT_ONCE).cpu().numpy(), f"/{readout}" * bool(readout)
    return {f"samples{suffix}": samples, f"seconds_per_sample{suffix}": np.array(np.median(seconds))}
