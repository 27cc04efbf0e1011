"""What a collection's file names say: which files make a shape, and its id, class and split."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

from trainers.data.dataset import Kind, Split
from trainers.errors import InputError

SUFFIXES: dict[Kind, tuple[str, ...]] = {  # where a collection has several kinds, the first is its shapes
    "meshes": (".off", ".obj", ".ply", ".stl", ".glb"),
    "voxels": (".binvox", ".mat", ".npy", ".npz"),
    "views": (".png", ".jpg", ".jpeg"),
}
SPLITS: dict[str, Split] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}
NUMBERED_VIEW = re.compile(r"(.*?)(?:\.(?:obj|off))?(?:_[a-z]*shaded)?(?:[_.-](?:view|v)?_?)?(\d+)", re.IGNORECASE)
SHAPENET_MODEL = re.compile(r"(?:.*/)?(\d{8})/([^/]+)/(?:model\.obj|models/model_normalized\.obj)")
SHAPENET_ENTRY = re.compile(r"(?:.*/)?(\d{8}/[^/]+)/.*")


@dataclass
class Entry:
    id: str
    files: tuple[str, ...]
    label: str | None = None
    split: Split | None = None
    sublabel: str | None = None
    up: str = "z"


def suffix_of(name: str) -> str:
    return "." + name.rpartition(".")[2].lower()


def split_named(name: str) -> Split | None:
    """SHREC17 calls its folders `train_normal` and `train_perturbed`."""
    return SPLITS.get(name.strip().lower().removesuffix("_normal").removesuffix("_perturbed"))


def find_entries(names: list[str]) -> tuple[Kind, list[Entry], dict[str, str]]:
    """The kind of shapes, one entry for each, and what is wrong with the files that make none."""
    if models := [match for name in names if (match := SHAPENET_MODEL.fullmatch(name))]:
        entries = [Entry(f"{model[1]}/{model[2]}", (model[0],), label=model[1], up="y") for model in models]
        folders = {match[1] for name in names if (match := SHAPENET_ENTRY.fullmatch(name))}
        return "meshes", entries, dict.fromkeys(sorted(folders - {entry.id for entry in entries}), "has no model")
    for kind, suffixes in SUFFIXES.items():
        if files := [name for name in names if suffix_of(name) in suffixes]:
            groups, problems = _group_views(files) if kind == "views" else (_one_each(files), {})
            return kind, _from_folders(groups), problems
    known = ", ".join(suffix for suffixes in SUFFIXES.values() for suffix in suffixes)
    raise InputError(f"holds no shapes. Files must end in one of {known}")


def _one_each(files: list[str]) -> dict[str, tuple[str, ...]]:
    stems = Counter(name.rpartition(".")[0] for name in files)
    return {stem if stems[stem := name.rpartition(".")[0]] == 1 else name: (name,) for name in files}


def _group_views(files: list[str]) -> tuple[dict[str, tuple[str, ...]], dict[str, str]]:
    views: dict[str, list[tuple[int, str]]] = defaultdict(list)
    problems = {}
    for name in files:
        if match := NUMBERED_VIEW.fullmatch(name.rpartition(".")[0]):
            views[match[1]].append((int(match[2]), name))
        else:
            problems[name] = "is a picture with no view number at the end of its name"
    numbers = {stem: tuple(sorted(number for number, _ in found)) for stem, found in views.items()}
    patterns = Counter(tuple(number - found[0] for number in found) for found in numbers.values())
    usual = max(patterns, key=lambda pattern: (patterns[pattern], len(pattern)), default=())
    # Where each shape has a folder to itself, that folder is the shape's name and not its class.
    folders = {stem: stem.rpartition("/")[0] for stem in views}
    names = [folder.rpartition("/")[2] for folder in folders.values()]
    own_folders = len(set(folders.values())) == len(views) and all(name and not split_named(name) for name in names)
    groups = {}
    for stem, found in views.items():
        if tuple(number - numbers[stem][0] for number in numbers[stem]) == usual:
            groups[folders[stem] if own_folders else stem] = tuple(name for _, name in sorted(found))
        else:
            problems[stem] = f"has missing or extra views: {list(numbers[stem])}, where other shapes have {len(usual)}"
    return groups, problems


def _from_folders(groups: dict[str, tuple[str, ...]]) -> list[Entry]:
    """Enclosing folders are dropped. Of the rest, one may name the split, and the first other the class."""
    paths = [PurePosixPath(unicodedata.normalize("NFC", stem)).parts for stem in groups]
    while paths and all(len(parts) > 1 and parts[0] == paths[0][0] for parts in paths):
        below = {parts[1] for parts in paths}
        one_class = len({parts[:-1] for parts in paths}) <= len(SPLITS) and all(len(parts) == 3 for parts in paths)
        if split_named(paths[0][0]) or (one_class and all(map(split_named, below))):
            break
        paths = [parts[1:] for parts in paths]
    entries = []
    for parts, files in zip(paths, groups.values(), strict=True):
        split = next(filter(None, map(split_named, parts[:-1])), None)
        label = next((folder for folder in parts[:-1] if not split_named(folder)), None)
        entries.append(Entry("/".join(parts), files, label, split))
    return entries


def read_label_rows(content: bytes, name: str) -> list[dict[str, str]]:
    """The rows of a label CSV under lower-case headers; none if it is some other CSV."""
    text = content.decode("utf-8-sig", errors="replace")
    for delimiter in ",;\t":
        try:
            lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"has a CSV that cannot be read, {name} ({error})") from error
        for at, line in enumerate(lines):
            header = [re.sub(r"[\s_]", "", cell).lower() for cell in line]
            if {"id", "modelid"} & set(header) and {"synsetid", "label"} & set(header):
                rows = [[cell.strip() for cell in row] for row in lines[at + 1 :]]
                return [dict(zip(header, row, strict=False)) for row in rows if any(row)]
    return []


def apply_labels(entries: list[Entry], rows: list[dict[str, str]], name: str) -> dict[str, str]:
    """Label entries from SHREC17's CSV, or one with `id`, `label` and `split`. Returns the files that it lacks."""
    by_name: dict[str, list[dict[str, str]]] = defaultdict(list)
    for row in rows:
        for column in ("id", "modelid"):
            if row.get(column):
                by_name[_plain(row[column])].append(row)
    problems = {}
    for entry in list(entries):
        stem = entry.id.rpartition("/")[2]
        found = by_name.get(_plain(entry.id)) or by_name.get(_plain(stem.removeprefix("model_")), [])
        if "synsetid" in rows[0] and entry.label and entry.label.isdigit():  # ShapeNet lists some models twice
            found = [row for row in found if _synset(row.get("synsetid", "")) == entry.label]
        labels = {(_synset(row.get("synsetid", "")) or row.get("label"), row.get("split", "")) for row in found}
        if len(labels) != 1:
            problems[entry.files[0]] = f"has {'rows that disagree' if labels else 'no row'} in {name}"
            entries.remove(entry)
            continue
        label, split = labels.pop()
        if split and not split_named(split):
            raise InputError(f"has the split '{split}' for {entry.id} in {name}. Use train, val or test")
        entry.label, entry.split = label or None, split_named(split) or entry.split
        if "synsetid" in found[0]:
            entry.sublabel, entry.up = _synset(found[0].get("subsynsetid", "")) or None, "y"
    return problems


def _plain(name: str) -> str:
    """An id without the file ending that people add, or the leading zeros that spreadsheets drop."""
    if any(suffix_of(name) in suffixes for suffixes in SUFFIXES.values()):
        name = name.rpartition(".")[0]
    return str(int(name)) if name.isdecimal() else unicodedata.normalize("NFC", name).replace("\\", "/")


def _synset(text: str) -> str:
    return text.zfill(8) if text.isdecimal() else text
