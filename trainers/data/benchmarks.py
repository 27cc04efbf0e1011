"""The public data sets that published figures refer to: how to tell them, and where to get them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from trainers.data.cache import cache_folder
from trainers.data.dataset import Shape
from trainers.errors import InputError


@dataclass(frozen=True)
class Benchmark:
    title: str
    classes: int
    train: int  # with any validation shapes
    test: int
    names: str  # what each shape's label and file name look like, with a slash between them
    url: str = ""
    sha256: str = ""


_MODELNET10 = "bathtub|bed|chair|desk|dresser|monitor|night_stand|sofa|table|toilet"
BENCHMARKS = {
    "modelnet10": Benchmark(
        title="ModelNet10",
        classes=10,
        train=3991,
        test=908,
        names=rf"({_MODELNET10})/\1_\d{{4,9}}",
        url="https://3dvision.princeton.edu/projects/2014/3DShapeNets/ModelNet10.zip",
        sha256="9d8679435fc07d1d26f13009878db164a7aa8ea5e7ea3c8880e42794b7307d51",
    ),
    "modelnet40": Benchmark(
        title="ModelNet40",
        classes=40,
        train=9843,
        test=2468,
        names=r"([a-z_]+)/\1_\d{4,9}",
        url="https://modelnet.cs.princeton.edu/ModelNet40.zip",
        sha256="42dc3e656932e387f554e25a4eb2cc0e1a1bd3ab54606e2a9eae444c60e536ac",
    ),
    "shapenet55": Benchmark(title="ShapeNetCore55", classes=55, train=40897, test=10265, names=r"0\d{7}/[\w-]+"),
}


def recognise(shapes: Sequence[Shape]) -> str | None:
    """The benchmark with as many classes and either exactly these numbers of shapes or, for a part, such names."""
    classes, test = len({shape.label for shape in shapes}), sum(shape.split == "test" for shape in shapes)
    for name, benchmark in BENCHMARKS.items():
        names = (f"{shape.label}/{shape.id.rpartition('/')[2]}" for shape in shapes)
        whole = (len(shapes) - test, test) == (benchmark.train, benchmark.test)
        if classes == benchmark.classes and (whole or all(map(re.compile(benchmark.names).fullmatch, names))):
            return name
    return None


def download(name: str) -> Path:
    """The official archive, checked against its hash when it is fetched."""
    benchmark, path = BENCHMARKS[name], cache_folder("downloads") / f"{name}.zip"
    if path.exists():
        return path
    if not benchmark.url:
        raise InputError(f"{benchmark.title} needs an account at shapenet.org. Pass your copy with --data {name}=PATH.")
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(benchmark.url, f"sha256:{benchmark.sha256}", path.name, path.parent, progressbar=True)
    except (OSError, ValueError) as error:
        cause = "its SHA-256 is not the official one" if type(error) is ValueError else type(error).__name__
        raise InputError(
            f"cannot download {benchmark.url}: {cause}. Retry, or pass a copy with --data PATH."
        ) from error
    return path
