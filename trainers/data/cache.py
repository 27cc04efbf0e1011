"""This machine's cache: downloads, demo shapes and file hashes. Everything in it can be made again."""

import hashlib
import json
import os
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("SHAPES_CACHE") or platformdirs.user_cache_dir("shapes-lab")).absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def digest(value: Any) -> str:
    """A hash of bytes, or of anything that JSON can hold."""
    content = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:32]


def write_whole(path: Path, content: bytes) -> None:
    """Write, then rename, so that a reader never sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


class Memo:
    """What was worked out from a collection's files, kept until a file's size or times change."""

    def __init__(self, location: Path) -> None:
        self.path = cache_folder("hashes") / f"{digest(str(location))}.json"
        self.known = json.loads(self.path.read_bytes()) if self.path.exists() else {}
        self.used: dict[str, list[Any]] = {}

    def get(self, name: str, file: Path, compute: Callable[[], Any]) -> Any:
        status = file.stat()
        stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        entry = self.known.get(name)
        self.used[name] = entry if entry and entry[0] == stamp else [stamp, compute()]
        return self.used[name][1]

    def save(self) -> None:
        if self.used != self.known:
            write_whole(self.path, json.dumps(self.used).encode())
