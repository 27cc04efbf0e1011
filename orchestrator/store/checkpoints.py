"""Checkpoints: checksummed, loaded without running code, and never more than two."""

import contextlib
import io
from typing import Any

import torch

from orchestrator.store.files import DamagedError, Store
from orchestrator.store.runs import Attempt, Run, load_run

KEPT = 2


def save_checkpoint(store: Store, folder: str, checkpoint: dict[str, Any]) -> None:
    buffer = io.BytesIO()
    torch.save(checkpoint, buffer)
    name = f"{folder}/checkpoint-{len(checkpoint['history']):06d}"
    store.write_json(f"{name}.json", {"sha256": store.write(f"{name}.pt", buffer.getvalue())})
    prune(load_run(store, folder.split("/")[1]), KEPT)


def prune(run: Run, keep: int) -> None:
    """Remove all but the newest, and any that was cut off before its manifest."""
    kept = [f"{attempt.folder}/{name}" for attempt in run.attempts for name in attempt.checkpoints][:keep]
    for attempt in run.attempts:
        for name in sorted(attempt.sizes):
            if name.startswith("checkpoint-") and f"{attempt.folder}/{name.partition('.')[0]}" not in kept:
                run.store.remove(f"{attempt.folder}/{name}")


def newest_checkpoint(attempts: list[Attempt]) -> dict[str, Any] | None:
    """The newest that is whole."""
    for attempt in attempts:
        for name in attempt.checkpoints:
            with contextlib.suppress(DamagedError):
                path = f"{attempt.folder}/{name}"
                content = attempt.store.read(f"{path}.pt", attempt.store.read_json(f"{path}.json")["sha256"])
                return torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
    return None
