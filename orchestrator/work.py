"""What a command hands to the engine, and what the engine tells it back."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from orchestrator.jobs import Job
from orchestrator.machine import this_machine
from orchestrator.store.files import Store
from orchestrator.store.prepared import places
from trainers.data.cache import write_whole
from trainers.data.dataset import Dataset
from trainers.data.products import Product


@dataclass(frozen=True)
class Need:
    """Arrays that these shapes must have."""

    dataset: Dataset
    products: frozenset[Product]
    origin: str  # the digest of the whole data set, of which `dataset` may be one category


def lacking_products(store: Store, needs: list[Need]) -> dict[str, set[Product]]:
    """For each shape that is not wholly prepared, by its key, what it lacks."""
    present = {product: places(store, product) for product in {p for need in needs for p in need.products}}
    lacking: dict[str, set[Product]] = {}
    for need in needs:
        for product in need.products:
            for key in need.dataset.keys - present[product].keys():
                lacking.setdefault(key, set()).add(product)
    return lacking


@dataclass(frozen=True)
class Work:
    store: Store
    address: str | None = None  # none for an embedded Ray
    workers: int = 1
    per_gpu: int = 1  # runs that share a GPU
    needs: list[Need] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    as_sweep: bool = False  # run the jobs as a Tune experiment
    skip_bad: bool = False
    only_inspect: bool = False  # report on the cluster's nodes, and do nothing else
    import_paths: list[str] = field(default_factory=list)  # where users' own trainers are
    memory: float = field(default_factory=lambda: this_machine().memory)  # free here before Ray starts

    @property
    def light(self) -> "Work":
        """Without the long lists, to send along with each task."""
        return replace(self, needs=[], jobs=[])


@dataclass(frozen=True)
class Status:
    """A file in the engine's scratch folder, which the command reads as it waits."""

    folder: Path

    def write(self, **facts: Any) -> None:
        write_whole(self.folder / "status.json", json.dumps(facts).encode())

    def read(self) -> dict[str, Any]:
        path = self.folder / "status.json"
        return json.loads(path.read_bytes()) if path.exists() else {"stage": "Starting Ray"}
