"""Finding the prepared data that no run would read."""

from orchestrator.spec import Spec
from orchestrator.store.files import Store
from orchestrator.store.prepared import shown_places
from orchestrator.store.runs import load_runs
from trainers.errors import InputError


def unused_prepared(store: Store, without: set[str]) -> dict[str, int]:
    """Folders and their sizes: those that newer code has replaced, or that only the runs in `without` read."""
    runs = [run for run in load_runs(store).values() if run.id not in without and run.spec]
    if live := [run.id for run in runs if run.status == "running"]:
        raise InputError(f"run {live[0]} is running, and may be reading prepared data. Try again when it has ended.")
    used = set()
    for product in {product for run in runs for product in Spec(**run.spec).products.values()}:
        used |= {shard.rpartition("/")[0] for shard, _ in shown_places(store, product).values()}
    folders = {f"prepared/{name}" for name in store.children("prepared")} - used
    return {folder: sum(store.sizes(folder).values()) for folder in sorted(folders)}
