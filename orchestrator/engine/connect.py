"""Starting an embedded Ray or joining a cluster, and dividing its resources among runs."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import ray
from ray._private.node import Node

from orchestrator.engine.settings import EVERYWHERE
from orchestrator.machine import check_workers, local_cpus
from orchestrator.work import Work
from trainers.errors import InputError


def connect(work: Work, scratch: Path) -> None:
    if work.address:
        try:
            ray.init(work.address, runtime_env={"env_vars": EVERYWHERE})
        except (ConnectionError, ValueError) as error:
            raise InputError(f"no Ray cluster answers at {work.address}. Check --address and RAY_ADDRESS.") from error
    else:
        # Even without a dashboard, the API server would ask cloud metadata addresses what machine this is. We use
        # nothing of it, so it is not started; if Ray renames the method, this fails instead of reaching out.
        with mock.patch.object(Node, "start_api_server"):
            ray.init(
                "local",
                num_cpus=local_cpus(),
                num_gpus=0 if sys.platform == "darwin" else None,  # Apple machines report a GPU that has no CUDA
                include_dashboard=False,
                object_store_memory=2**29,
                _temp_dir=str(scratch),
            )
    total = ray.cluster_resources()
    check_workers(work.workers, int(total.get("CPU", 0)), "the cluster", gpus=int(total.get("GPU", 0)))


@dataclass(frozen=True)
class Share:
    """What each worker of each run gets."""

    cpus: int
    gpus: float
    runs_at_once: int

    @property
    def resources(self) -> dict[str, float]:
        return {"CPU": self.cpus, "GPU": self.gpus}


def divide(runs: int, workers: int) -> Share:
    """A GPU for each worker if there are any; and the CPUs split evenly among the workers that run at once."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    gpus = 1 if any(node.get("GPU") for node in nodes) else 0
    nodes = [node for node in nodes if node.get("GPU") or not gpus]

    def slots(cpus: int) -> int:
        return int(sum(min(node.get("CPU", 0) // cpus, node["GPU"] if gpus else 1e9) for node in nodes))

    at_once = max(1, min(runs, slots(1) // workers))
    most = int(max(node.get("CPU", 1) for node in nodes))
    return Share(next((n for n in range(most, 0, -1) if slots(n) >= at_once * workers), 1), gpus, at_once)


def enter_worker(work: Work, cpus: int) -> None:
    """Call first in every task. `ray up` exports OMP_NUM_THREADS=1, whatever a worker was given."""
    import torch

    sys.path += [path for path in work.import_paths if path not in sys.path]
    os.environ["OMP_NUM_THREADS"] = str(cpus)
    torch.set_num_threads(cpus)
