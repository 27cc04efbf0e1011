"""Writing files for the user, never over what is there unless asked."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from trainers.data.cache import write_whole
from trainers.errors import InputError


def refuse_to_overwrite(paths: Iterable[Path], force: bool) -> None:
    for path in paths:
        if path.is_dir() or any(parent.is_file() for parent in path.parents):
            raise InputError(f"cannot write {path}: a folder has that name, or a file has the name of its folder.")
        if path.exists() and not force:
            raise InputError(f"{path} exists. Choose another --out, or add --force to overwrite it.")


def write_files(contents: Mapping[Path, bytes], force: bool) -> None:
    """None is written if one is in the way."""
    refuse_to_overwrite(contents, force)
    for path, content in contents.items():
        write_whole(path, content)
