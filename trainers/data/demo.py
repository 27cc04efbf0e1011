"""Procedural furniture in ten classes whose proportions overlap, written as a ModelNet-style zip of OFF files."""

import io
import itertools
import math
import zipfile
from collections.abc import Callable
from pathlib import Path
from random import Random

from trainers.data.cache import cache_folder, digest, write_whole

Point = tuple[float, float, float]
Part = tuple[list[Point], list[Point]]  # the bottom and top rings of a prism
PER_CLASS = {"train": 35, "test": 15}


def demo_archive(seed: int) -> Path:
    path = cache_folder("demo") / f"{digest(Path(__file__).read_bytes())[:12]}-{seed}.zip"
    if not path.exists():
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for (name, make), (split, count) in itertools.product(CLASSES.items(), PER_CLASS.items()):
                for number in range(count):
                    parts = make(Random(f"{seed} {name} {split} {number}"))
                    archive.writestr(f"{name}/{split}/{name}_{split}_{number:02d}.off", _to_off(parts))
        write_whole(path, buffer.getvalue())
    return path


def _to_off(parts: list[Part]) -> str:
    vertices: list[Point] = []
    faces = []
    for bottom, top in parts:
        first, n = len(vertices), len(bottom)
        vertices += bottom + top
        faces += [list(range(first, first + n))[::-1], list(range(first + n, first + 2 * n))]
        faces += [[first + i, first + (i + 1) % n, first + n + (i + 1) % n, first + n + i] for i in range(n)]
    lines = [f"{x:.4f} {y:.4f} {z:.4f}" for x, y, z in vertices] + [" ".join(map(str, [len(f), *f])) for f in faces]
    return "\n".join(["OFF", f"{len(vertices)} {len(faces)} 0", *lines, ""])


def _box(width: float, depth: float, low: float, high: float, x: float = 0, y: float = 0, lean: float = 0) -> Part:
    corners = [(x + i * width / 2, y + j * depth / 2) for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return [(a, b, low) for a, b in corners], [(a, b + lean, high) for a, b in corners]


def _cone(bottom: float, top: float, low: float, high: float) -> Part:
    circle = [(math.cos(i * math.pi / 8), math.sin(i * math.pi / 8)) for i in range(16)]
    return [(bottom * x, bottom * y, low) for x, y in circle], [(top * x, top * y, high) for x, y in circle]


def _legs(r: Random, width: float, depth: float, height: float, styles: str = "four four panels") -> list[Part]:
    style, thick = r.choice(styles.split()), r.uniform(0.035, 0.075)
    x, y = (width - thick) / 2, (depth - thick) / 2
    if style == "column":
        return [_cone(thick, thick * 0.7, 0, height), _cone(min(x, y), thick, 0, 0.06)]
    if style == "panels":
        return [_box(thick, depth, 0, height, side * x) for side in (-1, 1)]
    legs = [_box(thick, thick, 0, height, i * x, j * y) for i in (-1, 1) for j in (-1, 1)]
    rails = [_box(thick / 2, 2 * y, 0.3 * height, 0.3 * height + thick / 2, side * x) for side in (-1, 1)]
    return legs + (rails if r.random() < 0.3 else [])


def _seat(r: Random, width: float, height: float, back: float, padding: float, arms: float, legs: str) -> list[Part]:
    depth = r.uniform(0.4, 0.55) + padding
    parts = [*_legs(r, width, depth, height - padding, legs), _box(width, depth, height - padding, height)]
    if back > 0.08:
        thick = 0.03 + padding / 2
        parts.append(_box(width, thick, height, height + back, y=(depth - thick) / 2, lean=r.uniform(0, 0.2) * back))
    if r.random() < arms:
        thick, top = 0.03 + padding / 2, height + r.uniform(0.12, 0.25)
        parts += [_box(thick, depth, height, top, side * (width - thick) / 2) for side in (-1, 1)]
    return parts


def _table(r: Random, drawers: float) -> list[Part]:
    width, depth, height = r.uniform(0.8, 1.8), r.uniform(0.5, 1.0), r.uniform(0.5, 0.8)
    top = _box(width, depth, height, height + r.uniform(0.03, 0.08))
    if r.random() >= drawers:
        return [top, *_legs(r, width * 0.9, depth * 0.9, height, "four four four panels column")]
    sides = r.choice([(-1,), (1,), (-1, 1)])
    blocks = [_box(0.28 * width, depth, r.uniform(0, 0.5) * height, height, side * 0.36 * width) for side in sides]
    return [top, *blocks, *_legs(r, width, depth, height)]


def _cabinet(r: Random, width: float, height: float, shelves: float) -> list[Part]:
    depth, foot, levels = r.uniform(0.3, 0.55), r.uniform(0.03, 0.2), r.randint(2, 5)
    heights = [foot + (height - foot) * level / levels for level in range(levels + 1)]
    parts = _legs(r, width, depth, foot)
    if r.random() < shelves:
        parts += [_box(width, depth, level, level + 0.03) for level in heights]
        parts += [_box(0.03, depth, foot, height, side * (width - 0.03) / 2) for side in (-1, 1)]
        return [*parts, _box(width, 0.03, foot, height, y=(depth - 0.03) / 2)]
    fronts = [_box(0.9 * width, 0.04, a + 0.02, b - 0.02, y=-depth / 2) for a, b in itertools.pairwise(heights)]
    return [*parts, *fronts, _box(width, depth, foot, height)]


def _bed(r: Random) -> list[Part]:
    width, length, foot = r.uniform(0.9, 1.8), r.uniform(1.8, 2.1), r.uniform(0.05, 0.3)
    top = foot + r.uniform(0.15, 0.35)
    boards = [_box(width, 0.06, 0, top + r.uniform(0, rise), y=end * length / 2) for end, rise in ((1, 0.7), (-1, 0.2))]
    pillow = _box(0.7 * width, 0.3, top, top + r.uniform(0.01, 0.12), y=0.38 * length)
    return [_box(width, length, foot, top), pillow, *boards]


def _lamp(r: Random) -> list[Part]:
    height, shade, foot = r.uniform(0.3, 1.2), r.uniform(0.12, 0.3), r.uniform(0.1, 0.22)
    top = _cone(shade, shade * r.uniform(0.4, 1), height, height + r.uniform(0.08, 0.3))
    return [top, _cone(0.03, 0.025, 0, height), _cone(foot, foot * r.uniform(0.2, 1), 0, r.uniform(0.03, 0.15))]


def _stool(r: Random) -> list[Part]:
    return _seat(r, r.uniform(0.35, 0.55), r.uniform(0.4, 0.8), r.uniform(-0.4, 0.3), 0.05, 0, "four four column")


def _chair(r: Random) -> list[Part]:
    width, height, back = r.uniform(0.4, 0.75), r.uniform(0.38, 0.55), r.uniform(0.2, 0.6)
    return _seat(r, width, height, back, r.uniform(0.04, 0.14), 0.35, "four four four panels column")


def _sofa(r: Random) -> list[Part]:
    width, height, back = r.uniform(0.8, 2.2), r.uniform(0.36, 0.48), r.uniform(0.25, 0.5)
    return _seat(r, width, height, back, r.uniform(0.1, 0.33), 0.8, "four panels")


def _bench(r: Random) -> list[Part]:
    width, height, back = r.uniform(0.9, 2.0), r.uniform(0.38, 0.5), r.uniform(-0.2, 0.5)
    return _seat(r, width, height, back, r.uniform(0.04, 0.13), 0.3, "four panels")


CLASSES: dict[str, Callable[[Random], list[Part]]] = {
    "bed": _bed,
    "bench": _bench,
    "bookcase": lambda r: _cabinet(r, r.uniform(0.5, 1.2), r.uniform(0.9, 2.0), shelves=0.9),
    "chair": _chair,
    "desk": lambda r: _table(r, drawers=0.9),
    "dresser": lambda r: _cabinet(r, r.uniform(0.6, 1.5), r.uniform(0.6, 1.3), shelves=0.1),
    "lamp": _lamp,
    "sofa": _sofa,
    "stool": _stool,
    "table": lambda r: _table(r, drawers=0.05),
}
