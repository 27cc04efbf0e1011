"""What a machine has, and what about it, or between several, would spoil a run."""

import contextlib
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import psutil

from orchestrator import provenance
from orchestrator.fingerprint import fingerprint
from orchestrator.machine import local_cpus
from orchestrator.methods import built_in
from orchestrator.store.files import Store
from trainers.errors import InputError

Facts = dict[str, Any]
LEAST_MEMORY, LEAST_DISK = 4, 2  # GB
MUST_AGREE = ("code", "python", "ray", "torch")
REACHED = "readable and writable"


@contextlib.contextmanager
def probe(store: Store) -> Iterator[str]:
    """The name of a new file in the store, which only a machine that really shares the store can read."""
    name = f".probe-{uuid.uuid4().hex}"
    with contextlib.suppress(OSError):  # reading it will fail, and say so
        store.write(name, b"probe")
    try:
        yield name
    finally:
        with contextlib.suppress(OSError):
            store.remove(name)


def store_access(store: Store, token: str) -> str:
    try:
        store.write(token, store.read(token))
    except InputError:
        return f"{store.location} cannot be written, or is not the same folder on every node"
    except OSError as error:
        return f"{store.location} cannot be used ({error})"
    return REACHED


def inspect_machine(store: Store, token: str) -> Facts:
    hardware = provenance.hardware()
    access = store_access(store, token)
    folders = [tempfile.gettempdir(), *([store.root] if store.local and access == REACHED else [])]
    return provenance.versions() | {
        "code": fingerprint(*(f"trainers.{name}.trainer" for name in built_in()), "trainers.data.prepare"),
        "cpu": f"{local_cpus()} × {hardware['cpu']}",
        "gpu": hardware["gpu"] or ("unusable" if Path("/dev/nvidia0").exists() else "none"),
        "memory (GB)": round(psutil.virtual_memory().total / 1e9),
        "free disk (GB)": round(min(shutil.disk_usage(folder).free for folder in folders) / 1e9, 1),
        "store": access,
    }


def problems(machines: Mapping[str, Facts]) -> list[str]:
    found, (first, reference) = [], next(iter(machines.items()))
    for name, facts in machines.items():
        if facts["store"] != REACHED:
            found.append(f"On {name}, {facts['store']}. Give --store a shared folder or a bucket that it may write to.")
        if facts["gpu"] == "unusable":
            found.append(
                f"On {name}, torch cannot use the NVIDIA GPU. Install a CUDA build of torch that fits the driver."
            )
        if facts["memory (GB)"] < LEAST_MEMORY:
            found.append(f"On {name}, there is less than {LEAST_MEMORY} GB of memory. Use a larger machine.")
        if facts["free disk (GB)"] < LEAST_DISK:
            found.append(f"On {name}, less than {LEAST_DISK} GB of disk is free. Try: shapes remove --unused-data")
        for key in MUST_AGREE:
            if facts[key].partition("+")[0] != reference[key].partition("+")[0]:  # CPU and CUDA builds may differ
                found.append(
                    f"On {name}, {key} is {facts[key]}, but on {first} {reference[key]}. Install the same on both."
                )
    return found
