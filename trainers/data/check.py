"""Reading every shape of a collection once, to find all that is wrong with it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import joblib
import numpy as np
from PIL import Image

from trainers.data.cache import digest
from trainers.data.dataset import Dataset, Shape
from trainers.data.geometry import Files, read_geometry
from trainers.data.meshes import Mesh
from trainers.data.sheets import contact_sheet, picture_of
from trainers.data.sources import file_reader
from trainers.data.voxelise import voxelise
from trainers.errors import InputError

SHEET_PICTURES = 120
WORTH_A_PROCESS = 1000  # shapes
ALIKE_AT = 64  # meshes that voxelise alike at this resolution are duplicates, however their files differ


@dataclass
class Findings:
    problems: dict[str, str]  # file -> cause
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # class -> split -> shapes
    duplicates: dict[str, str] = field(default_factory=dict)  # test shape -> the training shape that it repeats
    sheet: bytes = b""


def check(dataset: Dataset, track: Callable[[tuple[Shape, ...]], Iterable[Shape]] = iter) -> Findings:
    findings, read = Findings(dict(dataset.problems)), file_reader(dataset)
    per_class = min(30, max(1, SHEET_PICTURES // max(1, len(dataset.classes))))
    pictures: dict[str, list[tuple[str, Image.Image]]] = defaultdict(list)
    forms: dict[str, list[Shape]] = defaultdict(list)

    def files_of(shape: Shape) -> Files:
        return [(name, read(name)) for name in shape.files]

    processes = min(joblib.cpu_count(), 1 + len(dataset.shapes) // WORTH_A_PROCESS)
    tasks = (joblib.delayed(_form)(files_of(shape), shape) for shape in dataset.shapes)
    for shape, form in zip(
        track(dataset.shapes), joblib.Parallel(processes, return_as="generator")(tasks), strict=True
    ):
        if isinstance(form, InputError):
            findings.problems[dataset.path_of(shape)] = str(form)
            continue
        findings.counts[shape.label or ""][shape.split] += 1
        forms[form].append(shape)
        if len(pictures[shape.label or ""]) < per_class:
            geometry = read_geometry(files_of(shape), shape.up)
            pictures[shape.label or ""].append((shape.label or shape.id, picture_of(geometry, 96)))
    for alike in forms.values():
        if original := next((shape for shape in alike if shape.split != "test"), None):
            findings.duplicates |= {shape.id: original.id for shape in alike if shape.split == "test"}
    if pictures:
        findings.sheet = contact_sheet(
            [one for label in sorted(pictures) for one in pictures[label]][:1000], columns=12
        )
    return findings


def _form(files: Files, shape: Shape) -> str | InputError:
    """What duplicates have in common, or what is wrong with the shape."""
    try:
        geometry = read_geometry(files, shape.up)
    except InputError as error:
        return error
    return digest(np.packbits(voxelise(geometry, ALIKE_AT)).tobytes()) if isinstance(geometry, Mesh) else shape.key
