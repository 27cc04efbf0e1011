"""Meshes to solid voxel grids, and grids back to surfaces."""

import numba
import numpy as np
from scipy import ndimage

from trainers.data.meshes import Mesh, clean

EXTENT = 0.75  # of the grid's side that a shape's longest side spans: 24 of 32, as in the 3D ShapeNets grids


def voxelise(mesh: Mesh, resolution: int) -> np.ndarray:
    """Every voxel that the surface touches, and every voxel that those cut off from the outside.

    Winding is never read, so flipped, doubled and crossing faces do no harm; an open container stays hollow.
    """
    # Models are full of planes that would lie exactly between voxels. A slight shrink and shift settles those ties.
    scale = (EXTENT * resolution - 0.01) / mesh.side
    points = (mesh.vertices - mesh.centre) * scale + (resolution / 2 + np.array([0.0011, 0.0017, 0.0029]))
    shell = _touched(np.ascontiguousarray(points), np.ascontiguousarray(mesh.faces, np.int32), resolution)
    regions, _ = ndimage.label(~shell)
    return regions != regions[0, 0, 0]


def surface(grid: np.ndarray) -> Mesh:
    """The closed boundary of a grid, facing outwards, with voxel (i, j, k) spanning i to i + 1 and so on."""
    from skimage.measure import marching_cubes

    solid = np.pad(grid, 1).astype(np.float32)
    # Blurring takes the steps out of slopes; the grid's own share keeps every voxel on its side of the level.
    field = 0.55 * solid + 0.45 * ndimage.gaussian_filter(solid, 0.8, mode="constant")
    vertices, faces, _, _ = marching_cubes(field, 0.5, gradient_direction="ascent")
    return clean(vertices.astype(np.float64) - 0.5, faces)


@numba.njit(cache=True, error_model="numpy")
def _touched(points: np.ndarray, faces: np.ndarray, resolution: int) -> np.ndarray:
    """The voxels that meet a triangle, by the separating axis test."""
    grid = np.zeros((resolution, resolution, resolution), np.bool_)
    corner, normal = np.empty((3, 3)), np.empty(3)
    low, high, voxel = np.empty(3, np.int64), np.empty(3, np.int64), np.empty(3, np.int64)
    for face in range(len(faces)):
        for axis in range(3):
            for at in range(3):
                corner[at, axis] = points[faces[face, at], axis]
            low[axis] = int(min(corner[0, axis], corner[1, axis], corner[2, axis]))
            high[axis] = int(max(corner[0, axis], corner[1, axis], corner[2, axis]))
        if (low[0] != high[0]) + (low[1] != high[1]) + (low[2] != high[2]) <= 1:  # within one row of voxels
            grid[low[0] : high[0] + 1, low[1] : high[1] + 1, low[2] : high[2] + 1] = True
            continue
        w = 0
        for axis in range(3):
            u, v = (axis + 1) % 3, (axis + 2) % 3
            normal[axis] = (corner[1, u] - corner[0, u]) * (corner[2, v] - corner[0, v])
            normal[axis] -= (corner[1, v] - corner[0, v]) * (corner[2, u] - corner[0, u])
            if abs(normal[axis]) > abs(normal[w]):
                w = axis
        if normal[w] == 0:
            continue
        # Walk the columns along the normal's longest axis: the plane crosses at most three voxels of each.
        u, v = (w + 1) % 3, (w + 2) % 3
        slope_u, slope_v = -normal[u] / normal[w], -normal[v] / normal[w]
        reach = (abs(slope_u) + abs(slope_v)) / 2
        for i in range(low[u], high[u] + 1):
            for j in range(low[v], high[v] + 1):
                height = corner[0, w] + slope_u * (i + 0.5 - corner[0, u]) + slope_v * (j + 0.5 - corner[0, v])
                for k in range(max(low[w], int(height - reach)), min(high[w], int(height + reach)) + 1):
                    voxel[u], voxel[v], voxel[w] = i, j, k
                    if not grid[voxel[0], voxel[1], voxel[2]] and _within_edges(corner, normal, voxel):
                        grid[voxel[0], voxel[1], voxel[2]] = True
    return grid


@numba.njit(cache=True, inline="always")
def _within_edges(corner: np.ndarray, normal: np.ndarray, voxel: np.ndarray) -> bool:
    """Whether the voxel reaches the inner side of each edge, seen along each axis."""
    for axis in range(3):
        u, v = (axis + 1) % 3, (axis + 2) % 3
        side = 1.0 if normal[axis] >= 0 else -1.0
        for at in range(3):
            after = (at + 1) % 3
            inward_u, inward_v = side * (corner[at, v] - corner[after, v]), side * (corner[after, u] - corner[at, u])
            distance = inward_u * (voxel[u] + 0.5 - corner[at, u]) + inward_v * (voxel[v] + 0.5 - corner[at, v])
            if distance + (abs(inward_u) + abs(inward_v)) / 2 < 0:
                return False
    return True
