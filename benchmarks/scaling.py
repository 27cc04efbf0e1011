"""Two DDP workers with a core each against one worker with one core, and the bytes that they exchange in a step."""

import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import torch
import torch.distributed as dist
import torch.multiprocessing

from benchmarks.inputs import make_trainer
from benchmarks.timing import Ratio
from orchestrator.engine.settings import LOOPBACK
from trainers import loop
from trainers.distributed import Worker

REPEATS = 3
CASES = {  # trainer, preset, settings, and steps to time
    "vipgan `quick`": ("vipgan", "quick", {}, 48),
    "vipgan `best`": ("vipgan", "best", {}, 16),
    "vipgan `quick`, batches of 256": ("vipgan", "quick", {"batch_size": 256}, 4),
    "descriptor `paper`, 8 Langevin steps": ("descriptor", "paper", {"steps": 8, "updates": "step"}, 1),
    "descriptor `quick` recovery": ("descriptor", "quick", {"task": "recovery"}, 12),
    "descriptor `quick` synthesis": ("descriptor", "quick", {}, 60),
    "cooperative `quick`": ("cooperative", "quick", {}, 60),
    "cooperative `quick`, 512 chains": ("cooperative", "quick", {"chains": 512, "batch_size": 256}, 12),
}


def take_steps(trainer: loop.Trainer, count: int) -> float:
    start = time.perf_counter()
    for number in range(count):
        trainer.step(
            loop.Step(number, 0, 0.5, np.random.default_rng(number).permutation(256)[: trainer.config.batch_size])
        )
    return time.perf_counter() - start


def on_a_core(rank: int, count: int, folder: str) -> None:
    os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[rank]])
    os.environ["GLOO_SOCKET_IFNAME"] = LOOPBACK
    torch.set_num_threads(1)
    if count > 1:
        dist.init_process_group("gloo", f"file://{folder}/meet", world_size=count, rank=rank)
    found = {}
    for name, (method, preset, settings, steps) in CASES.items():
        trainer = make_trainer(method, preset, 256, Worker(0, rank, count), **settings)
        with mock.patch.object(dist, "all_reduce", wraps=dist.all_reduce) as exchange:  # while warming up
            take_steps(trainer, steps)
        sizes = [call.args[0].nbytes for call in exchange.call_args_list]
        found[name] = [take_steps(trainer, steps) for _ in range(REPEATS)], sum(sizes) / steps, len(sizes) / steps
    torch.save(found, Path(folder, f"{count}-{rank}.pt"))


def measure(meshes: str) -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        for count in (1, 2):
            torch.multiprocessing.spawn(on_a_core, (count, folder), count)
        one, two = (torch.load(Path(folder, f"{count}-0.pt")) for count in (1, 2))
    ratios = []
    for name, (times, size, exchanges) in two.items():
        remark = f"{size / 1e6:.2f} MB in {exchanges:.1f} exchanges a step"
        work = f"2 workers: {name} ({CASES[name][3]} × a step)"
        ratios.append(Ratio(f"scaling:{name}", work, "1 worker", one[name][0], times, remark))
    yield from ratios
    yield replace(min(ratios, key=lambda ratio: ratio.median), key="scaling", remark="the worst")
