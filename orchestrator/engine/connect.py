"""Starting an embedded Ray or joining a cluster, and finding what nodes it has."""

import math
import os
import sys
import time
from dataclasses import replace
from unittest import mock

import ray
from ray._private.node import Node as RayNode

from orchestrator.cluster import cluster_file, listed_machines, workers_to_rent
from orchestrator.engine.settings import EVERYWHERE, WRONG_TOKEN
from orchestrator.machine import local_cpus
from orchestrator.resources import Node, check_workers
from orchestrator.work import Status, Work
from trainers.errors import InputError

JOINING = 60  # seconds that a command waits for listed machines before it goes on without them


def connect(work: Work, status: Status) -> None:
    if work.address:
        try:
            ray.init(work.address, runtime_env={"env_vars": EVERYWHERE})
        except ray.exceptions.AuthenticationError as error:
            raise InputError(f"{work.address} {WRONG_TOKEN}") from error
        except (ConnectionError, ValueError) as error:
            raise InputError(f"no Ray cluster answers at {work.address}. Check --address and RAY_ADDRESS.") from error
    else:
        # Even without a dashboard, the API server would ask cloud metadata addresses what machine this is. We use
        # nothing of it, so it is not started; if Ray renames the method, this fails instead of reaching out.
        with mock.patch.object(RayNode, "start_api_server"):
            ray.init(
                "local",
                num_cpus=local_cpus(),
                num_gpus=0 if sys.platform == "darwin" else None,  # Apple machines report a GPU that has no CUDA
                include_dashboard=False,
                object_store_memory=2**29,
                _temp_dir=str(status.folder),
            )
    deadline, listed = time.monotonic() + JOINING, listed_machines(cluster_file()) if work.address else 0
    while len(_alive()) < listed and time.monotonic() < deadline:
        status.write(stage="Waiting for the cluster's nodes")
        time.sleep(1)
    check_workers(work.workers, usable_nodes(work), "the cluster" if work.address else "this machine")


def _alive() -> list[Node]:
    found = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return [Node(int(one.get("CPU", 0)), int(one.get("GPU", 0)), one.get("memory", math.inf)) for one in found]


def usable_nodes(work: Work) -> list[Node]:
    """Counting those that an autoscaler can add."""
    if not work.address:
        return [replace(_alive()[0], memory=work.memory)]
    return workers_to_rent(cluster_file()) or _alive()


def enter_worker(work: Work, cpus: int) -> None:
    """Call first in every task. `ray up` exports OMP_NUM_THREADS=1, whatever a worker was given."""
    import torch

    sys.path += [path for path in work.import_paths if path not in sys.path]
    os.environ["OMP_NUM_THREADS"] = str(cpus)
    torch.set_num_threads(cpus)
