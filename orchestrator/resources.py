"""Dividing the nodes' CPUs, GPUs and memory among runs. Reads nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from trainers.errors import InputError


@dataclass(frozen=True)
class Node:
    cpus: int
    gpus: int = 0
    memory: float = math.inf  # bytes that runs may use


@dataclass(frozen=True)
class Share:
    """What each worker of each run gets."""

    cpus: int
    gpus: float
    runs_at_once: int

    @property
    def resources(self) -> dict[str, float]:
        return {"CPU": self.cpus, "GPU": self.gpus}


def divide(nodes: Sequence[Node], runs: int, workers: int, per_gpu: int = 1, memory: float = 0) -> Share:
    """A GPU for each `per_gpu` workers if there are any, and the CPUs split evenly among those that run at once.

    A worker that needs `memory` bytes gets so many CPUs that no more fit on a node than its memory holds.
    """
    nodes = _in_use(nodes)
    gpus = math.floor(1e4 / per_gpu) / 1e4 if nodes[0].gpus else 0  # Ray counts in ten-thousandths

    def slots(cpus: int) -> int:
        return sum(min(node.cpus // cpus, node.gpus * per_gpu or node.cpus) for node in nodes)

    fewest = max(node.cpus // (int(max(1, min(node.cpus, node.memory / max(memory, 1)))) + 1) + 1 for node in nodes)
    at_once = max(1, min(runs, slots(fewest) // workers))
    most = max(node.cpus for node in nodes)
    return Share(next((n for n in range(most, 0, -1) if slots(n) >= at_once * workers), 1), gpus, at_once)


def _in_use(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.gpus and node.cpus] or [node for node in nodes if node.cpus]


def check_workers(workers: int, nodes: Sequence[Node], place: str) -> None:
    nodes = _in_use(nodes)
    if not nodes:
        raise InputError(f"{place} has no node with a CPU, and can add none. Look at `ray status`.")
    count = sum(min(node.cpus, node.gpus or node.cpus) for node in nodes)
    unit = "GPU" if count == sum(node.gpus for node in nodes) else "CPU"
    if workers > count:
        other = ", or --address for a cluster" if place == "this machine" else ""
        raise InputError(
            f"--workers {workers} needs {workers} {unit}s; {place} has {count}. Use --workers {count}{other}."
        )
