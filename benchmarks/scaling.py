"""Two DDP workers with a core each against one worker with one core, and the bytes that they exchange in a step."""

import math
import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from multiprocessing.synchronize import Barrier
from pathlib import Path
from statistics import median

import numpy as np
import torch
import torch.distributed as dist
import torch.multiprocessing

from benchmarks.inputs import make_trainer
from benchmarks.timing import Ratio
from orchestrator.engine.settings import LOOPBACK
from orchestrator.machine import stop_preemption
from trainers import loop
from trainers.distributed import Worker

REPEATS = 5
SHARDED = ("batch_size", "chains", "refiner_batch")
CASES = {  # trainer, preset, settings, and steps to time
    "vipgan `quick`": ("vipgan", "quick", {}, 16),
    "vipgan `best`": ("vipgan", "best", {}, 12),
    "vipgan `quick`, batches of 256": ("vipgan", "quick", {"batch_size": 256}, 2),
    "descriptor `paper`, an update each step": ("descriptor", "paper", {"updates": "step"}, 1),
    "descriptor `quick` recovery": ("descriptor", "quick", {"task": "recovery"}, 4),
    "descriptor `quick` synthesis": ("descriptor", "quick", {}, 24),
    "cooperative `quick`": ("cooperative", "quick", {}, 24),
    "cooperative `quick`, 512 chains": ("cooperative", "quick", {"chains": 512, "batch_size": 256}, 12),
}


def take_steps(trainer: loop.Trainer, count: int) -> float:
    start = time.perf_counter()
    for number in range(count):
        trainer.step(
            loop.Step(number, 0, 0.5, np.random.default_rng(number).permutation(256)[: trainer.config.batch_size])
        )
    return time.perf_counter() - start


def exchanged(trainer: loop.Trainer, steps: int) -> str:
    with torch.profiler.profile(record_shapes=True) as profile:
        take_steps(trainer, steps)
    sizes = [4 * math.prod(event.input_shapes[0]) for event in profile.events() if event.name == "gloo:all_reduce"]
    return f"{sum(sizes) / steps / 1e6:.2f} MB in {len(sizes) / steps:.1f} exchanges a step"


def in_a_process(place: int, folder: str, turn: Barrier) -> None:
    """Places 0 and 1 are the pair. In turns with them, place 2 takes the whole batch alone, and then half of it."""
    paired, rank = place < 2, place % 2
    os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[rank]])
    os.environ["GLOO_SOCKET_IFNAME"] = LOOPBACK
    torch.set_num_threads(1)
    if paired:
        dist.init_process_group("gloo", f"file://{folder}/meet", world_size=2, rank=rank)
    stop_preemption()
    found = {}
    for name, (method, preset, settings, steps) in CASES.items():
        trainers = [make_trainer(method, preset, 256, Worker(0, rank, 1 + paired), **settings)]
        if not paired:
            halved = {key: -(-value // 2) for key, value in vars(trainers[0].config).items() if key in SHARDED}
            trainers.append(make_trainer(method, preset, 256, **settings | halved))
        rounds = []
        for pairs_turn in [True, False] * (1 + REPEATS):
            turn.wait()
            if paired == pairs_turn:
                rounds.append([take_steps(trainer, steps) for trainer in trainers])
        turn.wait()
        times = [list(column) for column in zip(*rounds[1:], strict=True)]
        found[name] = [*times, exchanged(trainers[0], steps)] if paired else times
    torch.save(found, Path(folder, f"{place}.pt"))


def measure(meshes: str) -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(in_a_process, (folder, torch.multiprocessing.get_context("spawn").Barrier(3)), 3)
        two, one = (torch.load(Path(folder, f"{place}.pt")) for place in (0, 2))
    ratios = []
    for name, (times, traffic) in two.items():
        whole, half = one[name]
        remark = f"{traffic}; {median(whole) / median(half):.2f}× for half the batch alone"
        work = f"2 workers: {name} ({CASES[name][3]} × a step)"
        ratios.append(Ratio(f"scaling:{name}", work, "1 worker", whole, times, remark))
    yield from ratios
    yield replace(min(ratios, key=lambda ratio: ratio.median), key="scaling", remark="the worst")
