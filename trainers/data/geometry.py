"""One shape's files to a mesh, a grid or a ring of views, standing upright."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trainers.data import limits
from trainers.data.grids import binary, read_values
from trainers.data.layout import SUFFIXES, suffix_of
from trainers.data.meshes import Mesh, read_mesh
from trainers.data.render import SIZE
from trainers.errors import InputError

Files = Sequence[tuple[str, bytes]]  # names and contents: one file, or one for each view


@dataclass(frozen=True)
class Grid:
    voxels: np.ndarray


@dataclass(frozen=True)
class Views:
    pictures: np.ndarray  # grey bytes on white: (views, SIZE, SIZE)


Geometry = Mesh | Grid | Views


def read_geometry(files: Files, up: str) -> Geometry:
    for _, content in files:
        if not content.strip():
            raise InputError("is empty")
        if content.startswith(b"version https://git-lfs"):
            raise InputError("is a Git LFS pointer, not the file itself. Run `git lfs pull`")
    name, content = files[0]
    suffix = suffix_of(name)
    if suffix in SUFFIXES["views"]:
        return Views(np.stack([_read_picture(content) for _, content in files]))
    if suffix in SUFFIXES["meshes"]:
        mesh = read_mesh(content, suffix)
        return Mesh(mesh.vertices[:, [0, 2, 1]] * [1, -1, 1], mesh.faces) if up == "y" else mesh
    if suffix not in SUFFIXES["voxels"]:
        raise InputError(f"is not a shape file: those end in {', '.join(SUFFIXES['meshes'] + SUFFIXES['voxels'])}")
    voxels = binary(read_values(content, suffix))
    if not voxels.any():
        raise InputError("is an empty grid")
    return Grid(upright(voxels, up))


def upright(grid: np.ndarray, up: str) -> np.ndarray:
    return np.rot90(grid, axes=(1, 2)) if up == "y" else grid


def _read_picture(content: bytes) -> np.ndarray:
    from PIL import Image, ImageOps

    try:
        picture = Image.open(io.BytesIO(content), formats=["PNG", "JPEG"])
        limits.at_most(max(picture.size), limits.PICTURE_SIDE, "pixels on a side")
        deep = picture.mode.startswith("I")  # Pillow would clip 16-bit grey, not scale it
        colour = (Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8)) if deep else picture).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError("has a view that is truncated, huge, or neither PNG nor JPEG") from error
    grey = Image.alpha_composite(Image.new("RGBA", colour.size, "white"), colour).convert("L")
    return np.asarray(ImageOps.pad(grey, (SIZE, SIZE), Image.Resampling.BILINEAR, color=255))
