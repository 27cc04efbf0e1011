"""The files of a folder or a zip, behind one interface. Archives are read in place and never unpacked."""

import os
import zipfile
import zlib
from pathlib import Path

from trainers.data import limits
from trainers.errors import InputError


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def names(self) -> list[str]:
        return sorted(self._walk(self.root, "", {self.root.resolve()}))

    def _walk(self, folder: Path, prefix: str, parents: set[Path]) -> list[str]:
        names = []
        for entry in os.scandir(folder):
            if _is_litter(entry.name):
                continue
            if not entry.is_dir():
                names.append(prefix + entry.name)
            elif (real := Path(entry).resolve()) not in parents:  # a link to a parent would never end
                names += self._walk(real, f"{prefix}{entry.name}/", parents | {real})
        return names

    def holder(self, name: str) -> Path:
        """The file on disk that changes when `name` does."""
        return self.root / name

    def read(self, name: str) -> bytes:
        path = self.root / name
        if not path.is_file():
            raise InputError("is not a file that can be read (a broken link?)")
        limits.at_most(path.stat().st_size, limits.FILE_BYTES, "bytes")
        return path.read_bytes()


class Zip:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.archive = zipfile.ZipFile(path)
            limits.at_most(sum(i.file_size for i in self.archive.infolist()), limits.ARCHIVE_BYTES, "bytes unpacked")
        except zipfile.BadZipFile as error:
            raise InputError(f"{path} is truncated, or not a zip archive.") from error
        except InputError as error:
            raise InputError(f"{path} {error}.") from error
        self.members = {_member_name(info): info for info in self.archive.infolist() if not info.is_dir()}

    def names(self) -> list[str]:
        return sorted(name for name in self.members if not any(map(_is_litter, name.split("/"))))

    def holder(self, name: str) -> Path:
        return self.path

    def read(self, name: str) -> bytes:
        size = self.members[name].file_size
        limits.at_most(size, limits.FILE_BYTES, "bytes")
        try:
            with self.archive.open(self.members[name]) as member:
                return member.read(size)  # no more than it admits to, whatever it would inflate to
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"cannot be unpacked ({error})") from error


def _member_name(info: zipfile.ZipInfo) -> str:
    """Windows tools write backslashes, and macOS writes UTF-8 without setting the flag that says so."""
    name = info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode(errors="replace")
    return name.replace("\\", "/").removeprefix("./")


def open_files(path: Path) -> Folder | Zip:
    return Folder(path) if path.is_dir() else Zip(path)
