"""One run as a Ray Train job under DDP."""

import os
import tempfile
import time
import uuid
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import psutil
import ray
import ray.train
import ray.train.torch
import torch.distributed
from ray.train.torch import TorchConfig, TorchTrainer
from ray.train.torch import config as torch_backend
from ray.util.placement_group import PlacementGroup

from orchestrator.attempt import carry_out, has_result, record_failure, train_on_worker
from orchestrator.engine.connect import enter_worker
from orchestrator.engine.settings import LOOPBACK
from orchestrator.engine.storage import RESTARTS, ray_storage
from orchestrator.jobs import Job
from orchestrator.machine import stop_preemption
from orchestrator.resources import Share
from orchestrator.store.files import Store
from orchestrator.work import Work

COLLECTIVE_TIMEOUT = 1800  # seconds; one worker may be scoring a rung or writing a checkpoint while others wait


def run_job(work: Work, job: Job, scratch: Path, share: Share) -> None:
    carry_out(work.store, job, partial(_launch, work.light, share, scratch))


def _launch(work: Work, share: Share, scratch: Path, store: Store, job: Job, folder: str) -> None:
    """A lost worker or node restarts the job from the last checkpoint. An error in our own code does not."""
    marked = share.resources | {"memory": os.getpid()}  # a few bytes, by which `free_orphans` knows whose these are
    for restarts_left in range(RESTARTS, -1, -1):
        with ray_storage(work, scratch) as storage:
            trainer = TorchTrainer(
                partial(_on_worker, work, share.cpus, job, folder),
                torch_config=_Rendezvous(timeout_s=COLLECTIVE_TIMEOUT),
                scaling_config=ray.train.ScalingConfig(
                    num_workers=work.workers, use_gpu=bool(share.gpus), resources_per_worker=marked
                ),
                run_config=ray.train.RunConfig(**storage),
            )
            try:
                trainer.fit()
                return
            except ray.train.TrainingFailedError:
                if has_result(store, folder):
                    return
                if not restarts_left:
                    raise


def free_orphans() -> None:
    """For ever, give back the CPUs of Train jobs whose driver was killed, which the next would wait for in vain.

    Ray does this itself only through its API server, and the embedded Ray has none.
    """
    while True:
        time.sleep(2)
        for key, group in ray.util.placement_group_table().items():
            first = group["bundles"].get(0, {})
            if group["state"] != "REMOVED" and first.get("CPU") and not psutil.pid_exists(int(first["memory"])):
                ray.util.remove_placement_group(PlacementGroup(ray.PlacementGroupID(bytes.fromhex(key))))


def _on_worker(work: Work, cpus: int, job: Job, folder: str, _: object = None) -> None:
    enter_worker(work, cpus)
    stop_preemption()
    context = ray.train.get_context()
    try:
        train_on_worker(work.store, job, folder, context.get_world_rank(), work.workers, ray.train.torch.get_device())
    except Exception as error:
        lost_peer = isinstance(error, torch.distributed.DistError) or "gloo" in str(error)
        if not lost_peer:
            record_failure(work.store, folder, error)
        raise


class _Backend(torch_backend._TorchBackend):
    """Workers on one node meet through a file and talk over loopback; torch's TCP store listens on every interface."""

    def on_start(self, workers: Any, config: TorchConfig) -> None:
        if len(set(workers.execute(lambda: ray.get_runtime_context().get_node_id()))) > 1:
            workers.execute(_talk_by_node_address)
            return super().on_start(workers, config)
        backend = "nccl" if workers.get_resources_per_worker().get("GPU") else "gloo"
        workers.execute(_join_locally, backend, f"shapes-rendezvous-{uuid.uuid4().hex}", config.timeout_s)
        return None


def _talk_by_node_address() -> None:
    """Gloo goes by the host's name, which on many machines stands for loopback."""
    for interface, addresses in psutil.net_if_addrs().items():
        if ray.util.get_node_ip_address() in [found.address for found in addresses]:
            os.environ["GLOO_SOCKET_IFNAME"] = interface


def _join_locally(backend: str, name: str, timeout: int) -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = LOOPBACK
    torch_backend._set_torch_distributed_env_vars()
    context, url = ray.train.get_context(), Path(tempfile.gettempdir(), name).as_uri()
    torch_backend._setup_torch_process_group(backend, context.get_world_rank(), context.get_world_size(), url, timeout)


@dataclass
class _Rendezvous(TorchConfig):
    @property
    def backend_cls(self) -> type[_Backend]:
        return _Backend
