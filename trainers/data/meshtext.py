"""Readers for OFF and OBJ, the text formats of ModelNet and ShapeNet.

With trimesh, parsing is most of the preparation, and OBJ's relative indices are misread in files with several objects.
"""

import re

import numba
import numpy as np

from trainers.data import limits
from trainers.errors import InputError

HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|#[^\r\n]*+)*+(?:ST)?C?N?OFF", re.IGNORECASE)
LF, CR, SPACE, HASH, SLASH, PLUS, MINUS, DOT, ZERO, NINE, LOWER_E, UPPER_E = b"\n\r #/+-.09eE"
POWERS_OF_TEN = 10.0 ** np.arange(309)


def read_off(content: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and triangles. Colours and normals are ignored; polygons become fans."""
    header = HEADER.match(content)
    if not header:
        raise InputError("does not start with OFF")
    numbers, starts, _ = _numbers_by_line(np.frombuffer(content, np.uint8, offset=header.end()))
    widths = np.diff(starts)
    if len(widths) == 0 or widths[0] < 2 or not _are_counts(numbers[:2]):
        raise InputError("has no vertex and face counts after OFF")
    vertex_count, face_count = int(numbers[0]), int(numbers[1])
    limits.at_most(face_count, limits.FACES, "faces")
    if len(widths) < 1 + vertex_count + face_count:
        raise InputError(
            f"is truncated: it announces {vertex_count:,} vertices and {face_count:,} faces, "
            f"but has {len(widths) - 1:,} lines of data"
        )
    vertex_lines = slice(1, 1 + vertex_count)
    face_lines = slice(1 + vertex_count, 1 + vertex_count + face_count)
    if (widths[vertex_lines] < 3).any():
        raise InputError("has a vertex with fewer than three coordinates")
    corners = numbers[starts[face_lines]]
    if not _are_counts(corners) or (corners >= widths[face_lines]).any():
        raise InputError("is truncated or damaged: a face has fewer corners than it announces")
    faces = _fans(numbers, starts[face_lines], corners.astype(np.int64))
    return numbers[starts[vertex_lines, None] + np.arange(3)], _as_indices(faces)


def read_obj(content: bytes) -> tuple[np.ndarray, np.ndarray]:
    """The `v` and `f` lines of all objects together. Materials are never opened."""
    joined = content.removeprefix(b"\xef\xbb\xbf").replace(b"\\\r\n", b" ").replace(b"\\\n", b" ")
    text = np.frombuffer(joined + b"\n", np.uint8)
    numbers, starts, offsets = _numbers_by_line(text)
    is_vertex, is_face = ((text[offsets] == letter) & (text[offsets + 1] <= SPACE) for letter in b"vf")
    starts, values = starts[:-1], np.diff(starts) - 1
    if (values[is_vertex | is_face] < 3).any():
        raise InputError("is truncated or damaged: a vertex or a face has fewer than three numbers")
    faces = _fans(numbers, starts[is_face], values[is_face])
    vertices_so_far = np.repeat(np.cumsum(is_vertex)[is_face], values[is_face] - 2)[:, None]
    faces = np.where(faces < 0, faces + vertices_so_far, faces - 1)
    return numbers[starts[is_vertex, None] + np.arange(1, 4)], _as_indices(faces)


def _as_indices(faces: np.ndarray) -> np.ndarray:
    if not _are_counts(faces):
        raise InputError("has a face whose corners are not vertex numbers")
    return faces.astype(np.int64)


def _are_counts(values: np.ndarray) -> bool:
    return bool(((values >= 0) & (values < 2**53) & (values == np.floor(values))).all())


@numba.njit(cache=True)
def _fans(numbers: np.ndarray, starts: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Triangles from polygons whose corners follow the first word of their lines."""
    faces = np.empty((np.maximum(corners - 2, 0).sum(), 3))
    count = 0
    for line, start in enumerate(starts):
        for corner in range(start + 2, start + corners[line]):
            faces[count, 0] = numbers[start + 1]
            faces[count, 1] = numbers[corner]
            faces[count, 2] = numbers[corner + 1]
            count += 1
    return faces


@numba.njit(cache=True)
def _numbers_by_line(text: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every word as a number; and where each line with words starts among them (then their end) and in the text."""
    size = len(text)
    numbers = np.empty(size // 2 + 1)
    starts, offsets = np.empty(size // 2 + 2, np.int32), np.empty(size // 2 + 1, np.int32)
    count = lines = at = 0
    new_line = True
    while at < size:
        if text[at] == HASH:
            while at < size and text[at] != LF and text[at] != CR:
                at += 1
        elif text[at] <= SPACE:
            new_line |= text[at] == LF or text[at] == CR
            at += 1
        else:
            if new_line:
                starts[lines], offsets[lines] = count, at
                lines += 1
                new_line = False
            end = at
            while end < size and text[end] > SPACE and text[end] != HASH and text[end] != SLASH:
                end += 1
            numbers[count] = _number(text, at, end)
            count += 1
            at = end
            while at < size and text[at] > SPACE and text[at] != HASH:  # OBJ's texture and normal numbers
                at += 1
    starts[lines] = count
    return numbers[:count], starts[: lines + 1], offsets[:lines]


@numba.njit(cache=True, inline="always")
def _number(text: np.ndarray, at: int, end: int) -> float:
    """The decimal number in text[at:end], or NaN."""
    sign = -1.0 if text[at] == MINUS else 1.0
    at += text[at] == MINUS or text[at] == PLUS
    value, digits, exponent, after_dot = 0.0, 0, 0, False
    while at < end and text[at] != LOWER_E and text[at] != UPPER_E:
        if ZERO <= text[at] <= NINE:
            value = value * 10 + (text[at] - ZERO)
            digits += 1
            exponent -= after_dot
        elif text[at] == DOT and not after_dot:
            after_dot = True
        else:
            return np.nan
        at += 1
    if at < end:
        at += 1
        direction = -1 if at < end and text[at] == MINUS else 1
        at += at < end and (text[at] == MINUS or text[at] == PLUS)
        if at == end:
            return np.nan
        power = 0
        for place in range(at, end):
            if not ZERO <= text[place] <= NINE:
                return np.nan
            power = min(power * 10 + (text[place] - ZERO), 9999)
        exponent += direction * power
    if digits == 0 or exponent >= len(POWERS_OF_TEN):
        return np.nan
    if exponent < 0:
        return sign * value / POWERS_OF_TEN[min(-exponent, len(POWERS_OF_TEN) - 1)]
    return sign * value * POWERS_OF_TEN[exponent]
