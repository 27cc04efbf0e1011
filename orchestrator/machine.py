"""What this machine can run, and how it schedules it. Needs neither Ray nor torch."""

import contextlib
import math
import os
import resource
import sys
from pathlib import Path

import psutil

from orchestrator.resources import Node

ENGINE_BYTES = 1.5e9  # for the command and Ray's own processes


def local_cpus() -> int:
    """Those that this process may use, within a Slurm allocation or a container's quota."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = Path("/sys/fs/cgroup/cpu.max")
    quota, period = limit.read_text().split() if limit.exists() else ("max", "")
    return cpus if quota == "max" else min(cpus, math.ceil(int(quota) / int(period)))


def local_memory() -> int:
    """The bytes that are free now, within the limit of any control group that this process is in."""
    groups = Path("/proc/self/cgroup")
    own = Path("/sys/fs/cgroup", groups.read_text().rpartition(":")[2].strip("/\n") if groups.exists() else "")
    limits = [path.read_text().strip() for folder in (own, *own.parents) if (path := folder / "memory.max").exists()]
    return min([psutil.virtual_memory().available, *(int(limit) for limit in limits if limit != "max")])


def peak_memory() -> int:
    """The most bytes that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def stop_preemption() -> None:
    """Have this process's threads wait their turn when they wake, where the system offers that.

    Gloo's threads share a worker's cores. Where they may preempt one another, an exchange takes milliseconds longer.
    """
    for thread in psutil.Process().threads() if sys.platform == "linux" else ():
        with contextlib.suppress(OSError):  # it has just ended
            os.sched_setscheduler(thread.id, os.SCHED_BATCH, os.sched_param(0))


def this_machine() -> Node:
    """Without its GPUs, which only Ray or torch can count."""
    return Node(local_cpus(), 0, local_memory() - ENGINE_BYTES)
