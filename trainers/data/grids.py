"""Voxel files and packs to boolean grids."""

import io
import math
import zipfile
from pathlib import Path
from typing import IO

import numpy as np

from trainers.data import limits
from trainers.data.layout import Entry, split_named
from trainers.errors import InputError


def read_values(content: bytes, suffix: str) -> np.ndarray:
    """One grid with axes x, y, z."""
    reader = {".binvox": _binvox, ".mat": _mat, ".npy": _npy, ".npz": _npz}[suffix]
    try:
        return _one_grid(reader(io.BytesIO(content)))
    except InputError:
        raise
    except Exception as error:  # numpy, scipy and h5py each report a bad file in their own ways
        raise InputError(f"is truncated or damaged: not readable as {suffix[1:]} ({error})") from error


def _one_grid(values: np.ndarray) -> np.ndarray:
    grid = values.squeeze() if values.ndim > 3 else values
    if grid.ndim != 3 or not grid.size or grid.dtype.kind not in "buif":
        raise InputError(f"holds a {values.dtype} array of shape {values.shape}, which is not one 3D grid")
    limits.at_most(max(grid.shape), limits.RESOLUTION, "voxels on a side")
    return grid


def binary(values: np.ndarray) -> np.ndarray:
    """Occupancy from bool, 0/1 or 0/255, with or without a channel axis."""
    grid = _one_grid(values)
    if grid.dtype == bool:
        return grid
    if not ((grid == 0) | (grid == (255 if grid.max() > 1 else 1))).all():
        raise InputError("has values other than 0 and 1, or 0 and 255. Threshold it first")
    return grid != 0


def margins(shape: tuple[int, ...], resolution: int) -> list[tuple[int, int]]:
    """The padding that centres a grid in a cube of this side, or of a multiple of it."""
    side = math.ceil(max(shape) / resolution) * resolution
    if max(shape) < 0.75 * side:
        size = "×".join(map(str, shape))
        raise InputError(f"is a {size} grid, which does not fit resolution {resolution}. Use meshes or another size")
    return [((side - size) // 2, (side - size + 1) // 2) for size in shape]


def fit(grid: np.ndarray, resolution: int) -> np.ndarray:
    """The grid at a cube of this side: centred in it if a little smaller, or with whole blocks merged if larger."""
    grid = np.pad(grid, margins(grid.shape, resolution))
    factor = len(grid) // resolution
    return np.asarray(grid.reshape([resolution, factor] * 3).any((1, 3, 5)))


def read_arrays(file: Path | IO[bytes], limit: int = limits.PACK_BYTES) -> dict[str, np.ndarray]:
    """The arrays of an .npz. Pickles are refused, and sizes are checked before anything is allocated."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = [info for info in archive.infolist() if info.filename.endswith(".npy")]
            limits.at_most(sum(info.file_size for info in members), limit, "bytes unpacked")
            return {info.filename[:-4]: _npy(archive.open(info), info.file_size) for info in members}
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"is truncated or damaged: not readable as npz ({error})") from error


def read_pack(path: Path) -> tuple[list[np.ndarray], list[Entry]]:
    """The grids of `voxels, labels, splits, ids` or `X_train, y_train, X_test, y_test`, and an entry for each."""
    arrays = {name.lower(): values for name, values in read_arrays(path).items()}
    parts = [(name, name.replace("x", "y", 1), name[2:]) for name in sorted(arrays) if split_named(name[2:])]
    parts = [("voxels", "labels", "")] if "voxels" in arrays else [part for part in parts if part[0][0] == "x"]
    if not parts:
        raise InputError(f"has the arrays {', '.join(arrays)}, but a pack needs `voxels`, or `X_train` and `X_test`")
    grids: list[np.ndarray] = []
    entries: list[Entry] = []
    for name, labels, part in parts:
        if arrays[name].ndim < 4:
            raise InputError(f"has `{name}` of shape {arrays[name].shape}, which is not a stack of 3D grids")
        count = len(arrays[name])
        ids = _column(arrays, "ids", count) if not part else None
        splits = _column(arrays, "splits", count) or [part] * count
        if unknown := [split for split in splits if split and not split_named(split)]:
            raise InputError(f"has the split '{unknown[0]}'. Use train, val or test")
        for row, label in enumerate(_column(arrays, labels, count) or [""] * count):
            shape_id = ids[row] if ids else f"{part or 'shape'}_{row:06d}"
            entries.append(Entry(shape_id, (f"{len(entries)}.npy",), label or None, split_named(splits[row])))
        grids += list(arrays[name])
    return grids, entries


def to_npy(values: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, np.ascontiguousarray(values), allow_pickle=False)
    return buffer.getvalue()


def _column(arrays: dict[str, np.ndarray], name: str, count: int) -> list[str] | None:
    if name not in arrays:
        return None
    values = arrays[name]
    if values.ndim == 0 or len(values) != count:
        raise InputError(f"has {values.size} entries in `{name}` for {count} grids")
    if values.size > count:  # one-hot rows
        values = values.reshape(count, -1).argmax(1)
    return [
        value.decode() if isinstance(value, bytes) else f"{value:g}" if isinstance(value, float) else str(value)
        for value in values.ravel().tolist()
    ]


def _npy(file: IO[bytes], size: int | None = None) -> np.ndarray:
    first = np.lib.format.read_magic(file) == (1, 0)
    shape, _, dtype = (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(file)
    if dtype.hasobject:
        raise InputError("holds pickled objects, which could run code. Save plain arrays of numbers or strings")
    if math.prod(shape) * dtype.itemsize > (size or file.seek(0, io.SEEK_END)):
        raise InputError(f"is truncated: it announces an array of shape {shape}")
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)


def _npz(file: IO[bytes]) -> np.ndarray:
    arrays = read_arrays(file, limits.FILE_BYTES)
    return arrays[_the_grid({name: values.shape for name, values in arrays.items()})]


def _mat(file: IO[bytes]) -> np.ndarray:
    import h5py
    import scipy.io

    if scipy.io.matlab.matfile_version(file)[0] < 2:
        name = _the_grid({name: shape for name, shape, _ in scipy.io.whosmat(file)})
        return scipy.io.loadmat(file, variable_names=[name])[name]
    with h5py.File(file) as store:  # version 7.3 is HDF5, with the axes reversed
        own = {name: store[name] for name in store if isinstance(store.get(name, getlink=True), h5py.HardLink)}
        inside = {n: v for n, v in own.items() if isinstance(v, h5py.Dataset) and not (v.external or v.is_virtual)}
        return inside[_the_grid({name: values.shape for name, values in inside.items()})][()].T


def _the_grid(shapes: dict[str, tuple[int, ...]]) -> str:
    names = [name for name, shape in shapes.items() if sum(size > 1 for size in shape) == 3]
    if len(names) != 1:
        raise InputError(f"must hold exactly one 3D array, but has {shapes}")
    limits.at_most(max(shapes[names[0]]), limits.RESOLUTION, "voxels on a side")
    return names[0]


def binvox_frame(content: bytes) -> tuple[np.ndarray, float]:
    """The grid's lowest corner, and a voxel's side."""
    header = {b"translate": [0.0] * 3} | _binvox_header(io.BytesIO(content))
    side = max(header[b"dim"])
    return np.resize(header[b"translate"], 3), next(iter(header.get(b"scale", [])), side) / side


def _binvox_header(file: IO[bytes]) -> dict[bytes, list[float]]:
    if not file.readline().startswith(b"#binvox"):
        raise InputError("does not start with #binvox")
    header = {}
    while (words := file.readline().split()) and words != [b"data"]:
        if words[0] in (b"dim", b"translate", b"scale"):
            header[words[0]] = [float(word) for word in words[1:]]
    return header


def _binvox(file: IO[bytes]) -> np.ndarray:
    shape = [int(size) for size in _binvox_header(file)[b"dim"]]
    limits.at_most(max(shape), limits.RESOLUTION, "voxels on a side")
    values, lengths = np.frombuffer(file.read(), np.uint8).reshape(-1, 2).T
    if lengths.sum(dtype=np.int64) != math.prod(shape):
        raise InputError("is truncated or damaged: its runs do not fill the grid")
    return np.repeat(values > 0, lengths).reshape(shape).transpose(0, 2, 1)  # stored as x, z, y
