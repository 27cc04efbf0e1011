"""What travels with a cluster job: its command, and the user's sweep file, trainer code and small data."""

import json
import zipfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from orchestrator.datasets import data_name
from orchestrator.fingerprint import ROOT, source_files
from orchestrator.methods import find_method
from orchestrator.plan import data_names
from orchestrator.sweepfile import read_sweep
from trainers.data.cache import digest
from trainers.data.files import Folder

ORDER = "shapes-job.json"
MOST_BYTES = 200 * 10**6  # of data; every node that works on the job gets a copy


@dataclass(frozen=True)
class Order:
    """A command, with apart from its other words those that may name files."""

    command: list[str]  # such as ["data", "prepare"]
    words: list[tuple[str, str, str]]  # an option or "", its value, and what that is: "sweep", "trainer", "data" or ""
    store: str | None
    code: str

    @property
    def arguments(self) -> list[str]:
        options = [f"{option}={value}" if value else option for option, value, _ in self.words if option]
        return [*options, "--", *(value for option, value, _ in self.words if not option)]


def installed_code() -> str:
    """A hash of all that decides what a command does, presets and shipped sweeps included."""
    files = [path for name in ("orchestrator", "trainers", "sweeps") for path in _code_in(ROOT / name)]
    return digest({path.relative_to(ROOT).as_posix(): digest(path.read_bytes()) for path in files})


def _code_in(package: Path) -> list[Path]:
    return [path for pattern in ("*.py", "*.yaml") for path in package.rglob(pattern)]


class Bundle:
    def __init__(self) -> None:
        self.files: dict[str, Path] = {}
        self.left: list[Path] = []  # data that is too large, and must be on the head at the same path
        self.room = MOST_BYTES

    def write(self, order: Order, path: Path) -> None:
        words = [(option, self._add(value, kind), kind) for option, value, kind in order.words]
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(ORDER, json.dumps(asdict(replace(order, words=words))))
            for name, file in self.files.items():
                archive.write(file, name)

    def _add(self, value: str, kind: str) -> str:
        """Returns what stands for the value in the job."""
        if kind == "data":
            prefix = f"{data_name(value)}=" if data_name(value) else ""
            path = Path(value.removeprefix(prefix)).expanduser()
            return prefix + self._add_data(path.resolve()) if path.exists() else value
        if kind == "sweep" and Path(value).is_file():
            return self._add_sweep(Path(value).absolute())
        if kind and ":" in value:
            self._add_trainer(value)
        return value

    def _add_sweep(self, path: Path) -> str:
        sweep = read_sweep(path)
        lines = (line for table in sweep.tables for line in (table, *table.rows, *table.columns, *table.controls))
        for trainer in {sweep.trainer, *(line.trainer for line in lines)}:
            self._add(trainer, "trainer")
        for source in filter(None, data_names(sweep).values()):
            if (path.parent / source).exists() and not Path(source).is_absolute():
                self._add_data((path.parent / source).parent.resolve() / Path(source).name)
        return self._mirror(path.parent.resolve() / path.name)

    def _add_trainer(self, name: str) -> None:
        method = find_method(name)
        files = {path for path in source_files(method.module, root=method.root) if not _is_ours(path)}
        tops = {method.root / path.relative_to(method.root).parts[0] for path in files}
        files |= {path for top in tops if top.is_dir() for path in _code_in(top)}
        files |= set(method.file.parent.glob("presets.yaml"))
        self.files |= {path.relative_to(method.root).as_posix(): path for path in files}

    def _add_data(self, path: Path) -> str:
        files = [path / name for name in Folder(path).names()] if path.is_dir() else [path]
        size = sum(file.stat().st_size for file in files if file.exists())
        if size > self.room or not all(file.exists() for file in files):  # a broken link is for the job to name
            self.left.append(path)
            return str(path)
        self.room -= size
        for file in files:
            self._mirror(file)
        return _mirrored(path)

    def _mirror(self, file: Path) -> str:
        self.files[_mirrored(file)] = file
        return _mirrored(file)


def _mirrored(path: Path) -> str:
    """Under its whole path, so that a sweep file finds its data where it did before."""
    return Path("shapes-files", *path.parts[1:]).as_posix()


def _is_ours(path: Path) -> bool:
    return path.is_relative_to(ROOT / "trainers")
