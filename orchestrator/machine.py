"""What this machine can run, found without Ray or torch."""

import math
import os
from pathlib import Path

from trainers.errors import InputError


def local_cpus() -> int:
    """Those that this process may use, within a Slurm allocation or a container's quota."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = Path("/sys/fs/cgroup/cpu.max")
    quota, period = limit.read_text().split() if limit.exists() else ("max", "")
    return cpus if quota == "max" else min(cpus, math.ceil(int(quota) / int(period)))


def check_workers(workers: int, cpus: int, place: str, gpus: int = 0) -> None:
    count, unit = (gpus, "GPU") if 0 < gpus < cpus else (cpus, "CPU")
    if workers > count:
        other = ", or --address for a cluster" if place == "this machine" else ""
        raise InputError(
            f"--workers {workers} needs {workers} {unit}s; {place} has {count}. Use --workers {count}{other}."
        )
