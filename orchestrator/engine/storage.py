"""A place for Train's and Tune's own files, which are never read again: only the store resumes a run."""

import contextlib
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from orchestrator.work import Work

RESTARTS = 3  # after a lost worker or node


@contextlib.contextmanager
def ray_storage(work: Work, scratch: Path) -> Iterator[dict[str, Any]]:
    """Arguments for a `RunConfig`. On a cluster Ray insists on storage that every node can reach."""
    name = uuid.uuid4().hex[:12]
    if not work.address:
        yield {"name": name, "storage_path": str(scratch)}
        return
    try:
        yield {"name": name, "storage_path": f"{work.store.root}/scratch", "storage_filesystem": work.store.fs}
    finally:
        work.store.remove_folder(f"scratch/{name}")
