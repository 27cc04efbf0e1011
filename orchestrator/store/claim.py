"""Becoming a run's one owner, in a store that has no locks."""

import contextlib
import random
import threading
import time
import uuid
from collections.abc import Iterator

from orchestrator.store import heartbeat
from orchestrator.store.files import Store
from orchestrator.store.runs import load_run


@contextlib.contextmanager
def claim(store: Store, run_id: str) -> Iterator[str]:
    """Wait until no one else works on the run, then yield a new attempt's folder while its heartbeat goes on."""
    while not (folder := _try_to_claim(store, run_id)):
        time.sleep(random.uniform(0.2, 1.0))
    released = threading.Event()

    def keep_beating() -> None:
        while not released.wait(heartbeat.INTERVAL):
            with contextlib.suppress(OSError):  # the work itself reports a store that stays away
                store.write_json(f"{folder}/heartbeat.json", heartbeat.beat())

    thread = threading.Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield folder
    finally:
        released.set()
        thread.join()
        store.remove(f"{folder}/heartbeat.json")
        if not store.sizes(folder):
            store.remove_folder(folder)


def _try_to_claim(store: Store, run_id: str) -> str | None:
    """Announce, then look. Of two that do so at once, at least one sees the other and steps back."""
    attempts = load_run(store, run_id).attempts
    if any(attempt.alive for attempt in attempts):
        return None
    number = 1 + max((int(attempt.folder.rpartition("/")[2][:4]) for attempt in attempts), default=0)
    folder = f"runs/{run_id}/{number:04d}-{uuid.uuid4().hex[:8]}"
    store.write_json(f"{folder}/heartbeat.json", heartbeat.beat())
    if any(attempt.alive for attempt in load_run(store, run_id).attempts if attempt.folder != folder):
        store.remove_folder(folder)
        return None
    for attempt in attempts:
        if attempt.provenance:  # others may belong to a rival that is only announcing itself
            store.remove_half_written(attempt.folder)
    return folder
