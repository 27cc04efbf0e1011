"""Asking every node of a cluster the same question before any work is sent."""

from collections.abc import Callable
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from orchestrator.health import REACHED, Facts, inspect_machine, probe, store_access
from orchestrator.jobs import training_code
from orchestrator.methods import built_in
from orchestrator.store.files import Store
from orchestrator.work import Status
from trainers.errors import InputError


def _ask_every_node(question: Callable[[Store, str], Any], store: Store) -> dict[str, Any]:
    nodes = {node["NodeID"]: node["NodeManagerAddress"] for node in ray.nodes() if node["Alive"]}
    task = ray.remote(num_cpus=0)(question)
    with probe(store) as token:
        asked = [
            task.options(scheduling_strategy=NodeAffinitySchedulingStrategy(n, soft=False)).remote(store, token)
            for n in nodes
        ]
        try:
            answers = ray.get(asked)
        except ray.exceptions.RayError as error:
            last = str(error).strip().splitlines()[-1]
            raise InputError(f"a node cannot run shapes ({last}). Install this checkout on every node.") from error
    return {
        f"node {address} ({node[:6]})": answer for (node, address), answer in zip(nodes.items(), answers, strict=True)
    }


def inspect_nodes(store: Store) -> dict[str, Facts]:
    return _ask_every_node(inspect_machine, store)


def _readiness(store: Store, token: str) -> tuple[str, list[str]]:
    return store_access(store, token), list(map(training_code, built_in()))


def check_nodes(store: Store, status: Status) -> None:
    if not ray.cluster_resources().get("CPU"):  # the workers are scaled to zero, and the head alone proves nothing
        status.write(stage="Waiting for the autoscaler to start a worker")
        ray.get(ray.remote(num_cpus=1)(lambda: None).remote())
    for name, (access, code) in _ask_every_node(_readiness, store).items():
        if access != REACHED:
            raise InputError(f"on {name}, {access}. Give --store a shared folder or a bucket.")
        if code != list(map(training_code, built_in())):
            raise InputError(f"{name} has other trainer code than this machine. Install this checkout on every node.")
