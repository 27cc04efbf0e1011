"""Views of a mesh with no GL or display: MVCNN's ring of cameras, flat shading lit from the camera, and depth."""

import numba
import numpy as np

from trainers.data.meshes import Mesh

SIZE = 224
ELEVATION = np.radians(30)
DISTANCE = 3.0  # from the camera to the centre, in radii of the shape's bounding sphere
NEAREST, FARTHEST = 1 / (DISTANCE - 1), 1 / (DISTANCE + 1)  # as inverse depths, which are linear on the screen
DEPTH_LEVELS = 2**22


def render(mesh: Mesh, views: int, size: int = SIZE, turn: float = 0.0) -> np.ndarray:
    """Bytes of shape (views, 2, size, size): shaded and depth pictures on white, +Z up, the first from -Y.

    `turn` moves the whole ring, in degrees.
    """
    vertices = mesh.vertices - mesh.centre
    vertices /= np.sqrt((vertices**2).sum(1).max())
    azimuths = np.radians(turn + 360 * np.arange(views) / views)
    right = np.stack([np.cos(azimuths), np.sin(azimuths), np.zeros(views)], 1)
    back = np.stack([right[:, 1], -right[:, 0], np.full(views, np.tan(ELEVATION))], 1) * np.cos(ELEVATION)
    cameras = np.stack([right, np.cross(back, right), back], 1)
    return _draw(np.ascontiguousarray(vertices), np.ascontiguousarray(mesh.faces, np.int32), cameras, size)


@numba.njit(cache=True, error_model="numpy", fastmath={"contract", "nnan", "nsz"})
def _draw(vertices: np.ndarray, faces: np.ndarray, cameras: np.ndarray, size: int) -> np.ndarray:
    pictures = np.empty((len(cameras), 2, size * size), np.uint8)
    # A pixel holds its nearness above its shade, so one `max` is the depth test, whatever the order of the faces.
    pixels = np.empty(size * size, np.int32)
    screen = np.empty((len(vertices), 3))
    focal = size / 2 * np.sqrt(DISTANCE**2 - 1)
    normals = _normals(vertices, faces)
    for view in range(len(cameras)):
        right, up, back = cameras[view, 0], cameras[view, 1], cameras[view, 2]
        for at in range(len(vertices)):
            x, y, z = vertices[at, 0], vertices[at, 1], vertices[at, 2]
            inverse = 1 / (DISTANCE - (x * back[0] + y * back[1] + z * back[2]))
            screen[at, 0] = size / 2 - 0.5 + focal * inverse * (x * right[0] + y * right[1] + z * right[2])
            screen[at, 1] = size / 2 - 0.5 - focal * inverse * (x * up[0] + y * up[1] + z * up[2])
            screen[at, 2] = 2 + (inverse - FARTHEST) / (NEAREST - FARTHEST) * (DEPTH_LEVELS - 4)
        pixels[:] = 0
        for face in range(len(faces)):
            light = abs(normals[face, 0] * back[0] + normals[face, 1] * back[1] + normals[face, 2] * back[2])
            _fill(pixels, size, screen, faces[face, 0], faces[face, 1], faces[face, 2], np.int32(40.25 + 190 * light))
        for at in range(size * size):
            pictures[view, 0, at] = pixels[at] & 255 if pixels[at] else 255
            pictures[view, 1, at] = 230 - (pixels[at] >> 8) * 230 // DEPTH_LEVELS if pixels[at] else 255
    return pictures.reshape(len(cameras), 2, size, size)


@numba.njit(cache=True, error_model="numpy")
def _normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    normals = np.empty((len(faces), 3), np.float32)
    for face in range(len(faces)):
        a, b, c = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
        x = (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])
        y = (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])
        z = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        length = np.sqrt(x * x + y * y + z * z) + 1e-300
        normals[face, 0], normals[face, 1], normals[face, 2] = x / length, y / length, z / length
    return normals


@numba.njit(cache=True, inline="always")
def _fill(pixels: np.ndarray, size: int, screen: np.ndarray, a: int, b: int, c: int, shade: np.int32) -> None:
    """One triangle, row by row, so that a long thin one costs its length and not its bounding box."""
    ya, yb, yc = screen[a, 1], screen[b, 1], screen[c, 1]
    first, end = int(np.ceil(min(ya, yb, yc))), int(np.ceil(max(ya, yb, yc)))
    xa, xb, xc = screen[a, 0], screen[b, 0], screen[c, 0]
    if first == end or np.ceil(min(xa, xb, xc)) == np.ceil(max(xa, xb, xc)):
        return
    za, zb, zc = screen[a, 2], screen[b, 2], screen[c, 2]
    if yb < ya:
        xa, ya, za, xb, yb, zb = xb, yb, zb, xa, ya, za
    if yc < yb:
        xb, yb, zb, xc, yc, zc = xc, yc, zc, xb, yb, zb
    if yb < ya:
        xa, ya, za, xb, yb, zb = xb, yb, zb, xa, ya, za
    per_long, per_upper, per_lower = 1 / (yc - ya), 1 / max(yb - ya, 1e-12), 1 / max(yc - yb, 1e-12)
    for row in range(max(first, 0), min(end, size)):
        along = (row - ya) * per_long
        x0, z0 = xa + along * (xc - xa), za + along * (zc - za)
        if row < yb:
            along = (row - ya) * per_upper
            x1, z1 = xa + along * (xb - xa), za + along * (zb - za)
        else:
            along = (row - yb) * per_lower
            x1, z1 = xb + along * (xc - xb), zb + along * (zc - zb)
        left, right = max(int(np.ceil(min(x0, x1))), 0), min(int(np.ceil(max(x0, x1))), size)
        if left < right:
            slope = (z1 - z0) / (x1 - x0)
            start, at = z0 + (left - x0) * slope, np.uint64(row * size + left)
            for step in range(right - left):
                pixel = at + np.uint64(step)  # unsigned, or numba's check for negative indices stops vectorisation
                pixels[pixel] = max(pixels[pixel], np.int32(np.int32(start + step * slope) << 8 | shade))
