"""Mesh files to clean triangles."""

import io
import re
from dataclasses import dataclass

import numpy as np

from trainers.data import limits
from trainers.data.meshtext import read_obj, read_off
from trainers.errors import InputError


@dataclass(frozen=True)
class Mesh:
    """Triangles with area, and only the vertices that they use. Nothing is assumed of winding or closedness."""

    vertices: np.ndarray
    faces: np.ndarray

    @property
    def centre(self) -> np.ndarray:
        return (self.vertices.min(0) + self.vertices.max(0)) / 2

    @property
    def side(self) -> float:
        """The longest side of the bounding box."""
        return float(np.ptp(self.vertices, axis=0).max())


def read_mesh(content: bytes, suffix: str) -> Mesh:
    reader = {".off": read_off, ".obj": read_obj}.get(suffix)
    return clean(*(reader(content) if reader else _read_with_trimesh(content, suffix)))


def clean(vertices: np.ndarray, faces: np.ndarray) -> Mesh:
    if len(faces) == 0:
        raise InputError(
            "is a point cloud: it has vertices but no faces" if len(vertices) else "holds no mesh; it may be truncated"
        )
    limits.at_most(len(faces), limits.FACES, "faces")
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise InputError(f"has a face that refers to a vertex past the last of {len(vertices):,}")
    x, y, z = (np.take(vertices[:, axis], faces.T) for axis in range(3))
    if not all((np.abs(values) < 1e100).all() for values in (x, y, z)):
        raise InputError("has coordinates that are not finite numbers (NaN, infinity or text)")
    x, y, z = x[1:] - x[0], y[1:] - y[0], z[1:] - z[0]
    faces = faces[(x[0] * y[1] != x[1] * y[0]) | (y[0] * z[1] != y[1] * z[0]) | (z[0] * x[1] != z[1] * x[0])]
    if len(faces) == 0:
        raise InputError("has no face with any area")
    used = np.zeros(len(vertices), bool)
    used[faces] = True
    return Mesh(np.asfortranarray(vertices[used]), (np.cumsum(used, dtype=np.int32) - 1)[faces])


def _check_text_ply(content: bytes) -> None:
    """trimesh returns whatever part of a cut-off text file is there."""
    header, _, body = content.partition(b"end_header")
    announced = sum(map(int, re.findall(rb"element \w+ (\d{1,18})", header)))
    if b"format ascii" in header and len(body.strip().splitlines()) < announced:
        raise InputError(f"is truncated: it announces {announced:,} vertices and faces, but has fewer lines")


def _read_with_trimesh(content: bytes, suffix: str) -> tuple[np.ndarray, np.ndarray]:
    import trimesh

    if suffix == ".ply":
        _check_text_ply(content)

    vertices, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
    try:
        scene = trimesh.load_scene(
            io.BytesIO(content.removeprefix(b"\xef\xbb\xbf")), suffix[1:], process=False, skip_materials=True
        )
        for transform, name in (scene.graph[node] for node in scene.graph.nodes_geometry):
            part = scene.geometry[name]
            vertices.append(part.vertices @ transform[:3, :3].T + transform[:3, 3])
            faces.append(np.reshape(getattr(part, "faces", faces[0]), (-1, 3)) + count)
            count += len(part.vertices)
    except Exception as error:  # trimesh reports a bad file with whatever its parser tripped over
        raise InputError(f"is truncated or damaged: not readable as {suffix[1:].upper()} ({error})") from error
    return np.concatenate(vertices), np.concatenate(faces)
