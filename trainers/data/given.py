"""The shapes that a user hands to a trained model: one file, or a collection."""

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from trainers.data.cache import digest
from trainers.data.files import Folder
from trainers.data.geometry import Files
from trainers.data.layout import SUFFIXES
from trainers.data.sources import DEMOS, file_reader, open_dataset, refuse_bad_files, shape_key
from trainers.errors import InputError

Result = TypeVar("Result")


@dataclass(frozen=True)
class Given:
    id: str
    key: str
    files: Files
    up: str


def read_each(
    source: str | Path, up: str | None, read: Callable[[Given], Result], skipped: list[str] | None = None
) -> Iterator[tuple[Given, Result]]:
    """Each shape in the order of its id, with what `read` makes of it. A bad one raises, or is added to `skipped`."""
    path = Path(source).expanduser()
    if path.is_file() and not _is_collection(path):
        try:
            content = Folder(path.parent).read(path.name)
            shape = Given(path.stem, shape_key(digest(content), up or "z"), [(path.name, content)], up or "z")
            yield shape, read(shape)
        except InputError as error:
            raise InputError(f"{source} {error}.") from error
        return
    if not path.exists() and source not in DEMOS:
        raise InputError(f"there is no file or folder '{source}'.")
    dataset = open_dataset(str(source), up, for_training=False)
    report = refuse_bad_files if skipped is None else skipped.extend
    report(dataset.complaints)
    read_file = file_reader(dataset)
    for found in sorted(dataset.shapes, key=lambda shape: shape.id):
        try:
            shape = Given(found.id, found.key, [(name, read_file(name)) for name in found.files], found.up)
            yield shape, read(shape)
        except InputError as error:
            report([f"{dataset.file_of(found)} {error}"])


def _is_collection(path: Path) -> bool:
    if path.suffix.lower() in SUFFIXES["views"]:
        raise InputError(f"{path} is one picture, but a shape is a ring of views. Give the folder that has them all.")
    if path.suffix.lower() != ".npz" or not zipfile.is_zipfile(path):
        return path.suffix.lower() == ".zip"
    with zipfile.ZipFile(path) as archive:
        return bool(
            {"labels.npy", "ids.npy", "splits.npy", "x_train.npy", "x_test.npy"}
            & {n.lower() for n in archive.namelist()}
        )
