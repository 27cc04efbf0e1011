"""What the cluster file says, for a command on a head that `ray up` made: the store, and the nodes that may come."""

import tempfile
from pathlib import Path
from typing import Any

import psutil

from orchestrator.resources import Node
from orchestrator.store.files import Store
from orchestrator.yamlfile import read_yaml
from trainers.errors import InputError

NETWORK_FILE_SYSTEMS = ("nfs", "lustre", "cifs", "ceph", "beegfs", "gpfs", "fuse.")


def is_job_server(address: str | None) -> bool:
    return (address or "").startswith(("http://", "https://"))


def cluster_file() -> dict[str, Any]:
    """Empty anywhere but on such a head."""
    path = Path.home() / "ray_bootstrap_config.yaml"
    return (read_yaml(path.read_bytes(), str(path)) or {}) if path.exists() else {}


def _is_rented(config: dict[str, Any]) -> bool:
    return config.get("provider", {}).get("type", "local") != "local"


def workers_to_rent(config: dict[str, Any]) -> list[Node]:
    """As many as the autoscaler may have at once, those with the most GPUs first."""
    kinds = config.get("available_node_types", {}) if _is_rented(config) else {}
    nodes = [
        Node(int(float(kind["resources"].get("CPU", 0))), int(float(kind["resources"].get("GPU", 0))))
        for name, kind in kinds.items()
        if name != config["head_node_type"]
        for _ in range(int(kind.get("max_workers", config["max_workers"])))
    ]
    return sorted(nodes, key=lambda node: -node.gpus)[: int(config.get("max_workers", 0))]


def listed_machines(config: dict[str, Any]) -> int:
    """Of a lab's cluster, whose workers join only a while after `ray up` has returned."""
    return 1 + len(config.get("provider", {}).get("worker_ips", []))


def durable_store(given: str | None, config: dict[str, Any]) -> str:
    """The store of a job: the one that it was given, or else the cluster file's."""
    location = given or config.get("metadata", {}).get("store", "")
    remedy = "Give --store a bucket, or the full path of a folder that every node mounts."
    if not location or "FILL-IN" in location:
        raise InputError(f"the cluster file names no store under `metadata`. {remedy}")
    if "://" in location:
        return location
    if not Path(location).expanduser().is_absolute():
        raise InputError(f"the store {location} would lie in the job's own folder, and vanish with the job. {remedy}")
    store = Store(location)
    if Path(store.root).is_relative_to(Path(tempfile.gettempdir()).resolve()):
        raise InputError(f"the store {location} is in the head's temporary folder, which does not last. {remedy}")
    refuse_rented_disk(store, config)
    return location


def refuse_rented_disk(store: Store, config: dict[str, Any]) -> None:
    if store.local and _is_rented(config):
        mounts = [mount for mount in psutil.disk_partitions(True) if Path(store.root).is_relative_to(mount.mountpoint)]
        if not max(mounts, key=lambda mount: len(mount.mountpoint)).fstype.startswith(NETWORK_FILE_SYSTEMS):
            raise InputError(
                f"the store {store.location} is on the head's own disk, and would vanish with `ray down`. "
                "Give --store a bucket, or a folder on a network file system."
            )
