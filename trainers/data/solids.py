"""A grid that remembers where its shape came from, so that a result can be written in the input's frame."""

from dataclasses import dataclass, field, replace

import numpy as np

from trainers.data.geometry import Files, Grid, read_geometry
from trainers.data.grids import binvox_frame, margins, to_npy
from trainers.data.layout import suffix_of
from trainers.data.meshes import Mesh
from trainers.data.prepare import solid
from trainers.data.voxelise import EXTENT, surface
from trainers.errors import InputError

FORMATS = ("obj", "ply", "stl", "glb", "npy")


@dataclass(frozen=True)
class Frame:
    """Where the grid's cube lay, upright, in the input's own coordinates."""

    corner: np.ndarray = field(default_factory=lambda: np.full(3, -0.5 / EXTENT))
    side: float = 1 / EXTENT  # so that a shape from no input is about 1 across, around the origin
    up: str = "z"
    padding: np.ndarray = field(default_factory=lambda: np.zeros((3, 2)))  # added to an input grid, in sides


@dataclass(frozen=True)
class Solid:
    name: str
    voxels: np.ndarray  # a boolean cube with +Z up
    frame: Frame = field(default_factory=Frame)
    before: np.ndarray | None = None  # what the model was given

    def to_array(self) -> np.ndarray:
        """In the input grid's extent and axes."""
        side = len(self.voxels)
        grid = self.voxels[
            tuple(slice(round(low * side), side - round(high * side)) for low, high in self.frame.padding)
        ]
        return np.rot90(grid, -1, axes=(1, 2)) if self.frame.up == "y" else grid

    def to_mesh(self) -> Mesh:
        if not self.voxels.any():
            raise InputError(f"{self.name} came out empty, so it has no surface.")
        mesh = surface(self.voxels)
        vertices = self.frame.corner + mesh.vertices * self.frame.side / len(self.voxels)
        return Mesh(vertices[:, [0, 2, 1]] * [1, 1, -1] if self.frame.up == "y" else vertices, mesh.faces)

    def to_bytes(self, form: str) -> bytes:
        if form == "npy":
            return to_npy(self.to_array())
        import trimesh

        mesh = self.to_mesh()
        options = {"digits": 8 + max(0, round(-np.log10(self.frame.side))), "header": None} if form == "obj" else {}
        content = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(file_type=form, **options)
        return content.encode() if isinstance(content, str) else content

    def becomes(self, voxels: np.ndarray, before: np.ndarray) -> "Solid":
        return replace(self, voxels=voxels, before=before)


def read_solid(name: str, files: Files, up: str, resolution: int) -> Solid:
    shape = read_geometry(files, up)
    voxels = solid(shape, resolution)
    if isinstance(shape, Mesh):
        side = shape.side / EXTENT
        return Solid(name, voxels, Frame(shape.centre - side / 2, side, up))
    assert isinstance(shape, Grid)
    return Solid(name, voxels, grid_frame(files, shape.voxels.shape, up, resolution))


def grid_frame(files: Files, upright_shape: tuple[int, ...], up: str, resolution: int) -> Frame:
    """A voxel is one unit across, except in a binvox file, which says where its grid lies."""
    (file, content), added = files[0], np.array(margins(upright_shape, resolution))
    origin, unit = binvox_frame(content) if suffix_of(file) == ".binvox" else (np.zeros(3), 1.0)
    if up == "y":
        origin = np.array([origin[0], -origin[2] - unit * upright_shape[1], origin[1]])
    side = upright_shape[0] + added[0].sum()
    return Frame(origin - unit * added[:, 0], unit * side, up, added / side)
