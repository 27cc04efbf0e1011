"""From what follows `--data` to a `Dataset`, and from a shape of it to the bytes of its files."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from trainers.data import benchmarks
from trainers.data.cache import Memo, digest
from trainers.data.dataset import Dataset, Kind, Shape, Split
from trainers.data.files import Folder, Zip, open_files
from trainers.data.layout import SUFFIXES, Entry, apply_labels, find_entries, read_label_rows, suffix_of
from trainers.errors import InputError

DEMOS = ("demo", "demo-extra")
HELD_OUT = 0.2  # the share of training shapes kept for validation, and of all shapes for a test split that we draw


def open_dataset(source: str, up: str | None = None, for_training: bool = True) -> Dataset:
    """`source` is a demo, a benchmark's name, or a path. `up` overrides the axis that the layout implies."""
    path = _locate(source)
    memo = Memo(path)
    try:
        kind, entries, problems, keys = (_list_pack if _is_pack(path) else _list_files)(path, memo)
    except InputError as error:
        raise InputError(str(error) if str(path) in str(error) else f"{source} {error}.") from error
    except OSError as error:
        raise InputError(f"cannot read {error.filename or source}: {error.strerror}.") from error
    memo.save()
    entries = [entry for entry in entries if entry.files[0] in keys]
    misfits = _misfits(entries) if for_training else {}
    problems |= {
        entry.id if _is_pack(path) else entry.files[0]: misfits[entry.files]
        for entry in entries
        if entry.files in misfits
    }
    shapes = [
        Shape(e.id, shape_key(keys[e.files[0]], axis), e.label, e.split or "train", e.files, e.sublabel, axis)
        for e in entries
        if e.files not in misfits and (axis := e.up if source in DEMOS else up or e.up)
    ]
    if not shapes:
        raise InputError(f"{source} has no usable shape" + "".join(f": {n} {p}" for n, p in list(problems.items())[:1]))
    shapes.sort(key=lambda shape: (shape.key, shape.id))
    notes = []
    drawn = not any(shape.split == "test" for shape in shapes)
    if drawn:
        shapes = _draw_test_split(shapes)
        whole = "each class" if shapes[0].label else "it"
        notes.append(f"The data has no test split, so {HELD_OUT:.0%} of {whole} was drawn by content hash.")
    if not any(shape.split == "val" for shape in shapes):
        shapes = [replace(shape, split=_train_or_val(shape)) if shape.split == "train" else shape for shape in shapes]
    name = source if source in (*DEMOS, *benchmarks.BENCHMARKS) else path.name
    benchmark = None if drawn or source in DEMOS else benchmarks.recognise(shapes)
    return Dataset(name, str(path), kind, tuple(shapes), benchmark, source in DEMOS, tuple(notes), problems)


def shape_key(content_hash: str, up: str) -> str:
    return digest([content_hash, up])


def _misfits(entries: list[Entry]) -> dict[tuple[str, ...], str]:
    """The entries, by their files, that have no proper place among the classes and splits."""
    labelled, divided = any(entry.label for entry in entries), any(entry.split for entry in entries)
    trained = {entry.label for entry in entries if entry.split in (None, "train")}
    causes = {}
    for entry in entries:
        if labelled and not entry.label:
            causes[entry.files] = "has no class, unlike the others"
        elif divided and not entry.split:
            causes[entry.files] = "is in no split, unlike the others"
        elif entry.label not in trained:
            causes[entry.files] = f"is of the class '{entry.label}', which is only in the {entry.split} split"
    return causes


def file_reader(dataset: Dataset) -> Callable[[str], bytes]:
    """Reads the names in `Shape.files`."""
    path = Path(dataset.location)
    if _is_pack(path):
        from trainers.data.grids import read_pack, to_npy

        grids, _ = read_pack(path)
        return lambda name: to_npy(grids[int(name.removesuffix(".npy"))])
    return open_files(path).read


def refuse_bad_files(problems: list[str]) -> None:
    """Each problem is a file's name followed by what is wrong with it."""
    if problems:
        more = f" {len(problems) - 1:,} more files are bad; `shapes data check` lists them." * (len(problems) > 1)
        raise InputError(f"{problems[0]}.{more}\nFix or remove bad files, or add --skip-bad to go on without them.")


def _locate(source: str) -> Path:
    if source in DEMOS:
        from trainers.data.demo import demo_archive

        return demo_archive(DEMOS.index(source))
    path = Path(source).expanduser()
    if source.lower() in benchmarks.BENCHMARKS and not path.exists():
        return benchmarks.download(source.lower())
    if not path.exists():
        raise InputError(f"no data at '{source}'. Give a folder, a zip, an .npz pack, demo, modelnet10 or modelnet40.")
    if not path.is_dir() and path.suffix.lower() not in (".zip", ".npz"):
        raise InputError(f"{source} is not a collection. Give a folder, a zip or an .npz pack.")
    return path.resolve()


def _is_pack(path: Path) -> bool:
    return path.suffix.lower() == ".npz" and path.is_file()


Listing = tuple[Kind, list[Entry], dict[str, str], dict[str, str]]  # the last maps an entry's first file to its hash


def _list_pack(path: Path, memo: Memo) -> Listing:
    def scan() -> list[tuple[str, str | None, Split | None, str]]:
        from trainers.data.grids import binary, read_pack, to_npy

        rows = []
        for grid, entry in zip(*read_pack(path), strict=True):
            with contextlib.suppress(InputError):  # a grid that cannot be read is named when it is prepared
                grid = binary(grid)
            rows.append((entry.id, entry.label, entry.split, digest(to_npy(grid))))
        return rows

    rows = memo.get("pack", path, scan)
    entries = [Entry(name, (f"{at}.npy",), label, split) for at, (name, label, split, _) in enumerate(rows)]
    return "voxels", entries, {}, {f"{at}.npy": row[3] for at, row in enumerate(rows)}


def _list_files(path: Path, memo: Memo) -> Listing:
    files = open_files(path)
    names = files.names()
    kind, entries, problems = find_entries(names)
    problems |= _strays(names, kind, entries)
    tables = {name: rows for name in names if suffix_of(name) == ".csv" and (rows := _label_rows(files, name))}
    if tables:
        problems |= apply_labels(entries, [row for rows in tables.values() for row in rows], ", ".join(tables))
    keys = {}
    for entry in entries:
        try:
            hashes = [memo.get(name, files.holder(name), partial(_hash, files, name)) for name in entry.files]
            keys[entry.files[0]] = hashes[0] if len(hashes) == 1 else digest(hashes)
        except InputError as error:
            problems[entry.files[0]] = str(error)
        except OSError as error:
            problems[entry.files[0]] = f"cannot be read ({error.strerror})"
    return kind, entries, problems, keys


def _strays(names: list[str], kind: Kind, entries: list[Entry]) -> dict[str, str]:
    """Voxel files among meshes that are not just another form of one of them: dropping those must not be silent."""
    owned = {entry.files[0].rpartition("/")[2].partition(".")[0] for entry in entries}
    others = [name for name in names if kind == "meshes" and suffix_of(name) in SUFFIXES["voxels"]]
    cause = "is a voxel file in a collection of meshes; a collection holds one kind"
    return {name: cause for name in others if name.rpartition("/")[2].partition(".")[0] not in owned}


def _label_rows(files: Folder | Zip, name: str) -> list[dict[str, str]]:
    return read_label_rows(files.read(name), name)


def _hash(files: Folder | Zip, name: str) -> str:
    return digest(files.read(name))


def _train_or_val(shape: Shape) -> Split:
    """By content alone, so that it holds when labels change or other shapes come and go."""
    return "val" if int(shape.key[-8:], 16) < HELD_OUT * 16**8 else "train"


def _draw_test_split(shapes: list[Shape]) -> list[Shape]:
    by_class: dict[str | None, Counter[str]] = defaultdict(Counter)
    for shape in shapes:
        if shape.split == "train":
            by_class[shape.label][shape.key] += 1
    test = {key for keys in by_class.values() for key in sorted(keys, key=digest)[: round(HELD_OUT * len(keys))]}
    return [replace(shape, split="test") if shape.key in test else shape for shape in shapes]
