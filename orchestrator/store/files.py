"""A store's files, in a folder or a bucket. Nothing here needs locks or renames, which a bucket lacks."""

import contextlib
import functools
import hashlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from pyarrow import fs

from trainers.data.cache import cache_folder, digest, write_whole
from trainers.errors import InputError

FORMAT = 1
PATIENCE = 600  # seconds
Operation = TypeVar("Operation", bound=Callable[..., Any])


class DamagedError(InputError):
    """A stored file is missing, or is not what was written."""


def _waiting(operation: Operation) -> Operation:
    @functools.wraps(operation)
    def wrapped(store: "Store", *arguments: Any, **named: Any) -> Any:
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                return operation(store, *arguments, **named)
            except OSError as error:
                if store.local or not store.patient or "ACCESS_DENIED" in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(2)

    return cast(Operation, wrapped)


class Store:
    def __init__(self, location: str | Path, patient: bool = False) -> None:
        """A `patient` one waits for a bucket that has gone away. That is for work that has reached it before."""
        self.patient = patient
        self.root: str
        self.local = "://" not in str(location)
        self.location = str(Path(location).expanduser().resolve()) if self.local else str(location).rstrip("/")
        try:
            self.fs, self.root = (
                (fs.LocalFileSystem(), self.location) if self.local else fs.FileSystem.from_uri(location)
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot open the store {location}: {error}") from error
        if self.local and Path(self.root).is_file():
            raise InputError(f"the store {location} is a file. Give --store a folder.")

    def __reduce__(self) -> tuple[type, tuple[str, bool]]:
        return Store, (self.location, self.patient)  # each node connects with its own credentials

    @_waiting
    def sizes(self, folder: str) -> dict[str, int]:
        """Every file below a folder, by its path within the store."""
        selector = fs.FileSelector(f"{self.root}/{folder}", allow_not_found=True, recursive=True)
        found = (info for info in self.fs.get_file_info(selector) if info.is_file and info.base_name[0] != ".")
        return {info.path[len(self.root) + 1 :]: info.size for info in found}

    @_waiting
    def children(self, folder: str) -> list[str]:
        found = self.fs.get_file_info(fs.FileSelector(f"{self.root}/{folder}", allow_not_found=True))
        return sorted(info.base_name for info in found if info.base_name[0] != ".")

    @_waiting
    def read(self, name: str, sha256: str | None = None) -> bytes:
        try:
            with self.fs.open_input_stream(f"{self.root}/{name}", compression=None) as file:
                content = file.read()
        except FileNotFoundError as error:
            raise DamagedError(f"{name} is missing from the store.") from error
        if sha256 and hashlib.sha256(content).hexdigest() != sha256:
            raise DamagedError(f"{name} in the store is damaged: its checksum is wrong.")
        return content

    @_waiting
    def write(self, name: str, content: bytes) -> str:
        """Readers see all of the file or none of it. Returns its checksum."""
        if self.local:
            write_whole(Path(self.root, name), content)
        else:
            with self.fs.open_output_stream(f"{self.root}/{name}", compression=None) as file:
                file.write(content)
        return hashlib.sha256(content).hexdigest()

    def read_json(self, name: str) -> dict[str, Any]:
        try:
            record = json.loads(self.read(name))
            version = record.pop("format")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DamagedError(f"{name} in the store is damaged: it is not the JSON that was written.") from error
        if version != FORMAT:
            raise InputError(f"{name} has store format {version}, but this release reads {FORMAT}. Upgrade shapes-lab.")
        return record

    def find_json(self, name: str) -> dict[str, Any] | None:
        """None where the file is missing or damaged."""
        with contextlib.suppress(DamagedError):
            return self.read_json(name)
        return None

    def write_json(self, name: str, record: dict[str, Any]) -> None:
        self.write(name, json.dumps({"format": FORMAT, **record}).encode())

    @_waiting
    def remove(self, name: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            self.fs.delete_file(f"{self.root}/{name}")

    @_waiting
    def remove_folder(self, name: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            self.fs.delete_dir(f"{self.root}/{name}")

    def remove_half_written(self, folder: str) -> None:
        """What a killed writer left. Only for a folder in which no one is writing."""
        for path in Path(self.root, folder).glob(".*.partial") if self.local else ():
            path.unlink(missing_ok=True)

    def on_disk(self, name: str) -> Path:
        """A path to a file that never changes. From a bucket it is copied once to this machine's cache."""
        if self.local:
            return Path(self.root, name)
        path = cache_folder("buckets") / digest(self.location)[:12] / name
        if not path.exists():
            write_whole(path, self.read(name))
        return path
