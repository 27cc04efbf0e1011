"""Voxel files, packs and rendered views, as people save them."""

import io
import itertools
import zipfile

import h5py
import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.support import write
from trainers.data.geometry import read_geometry
from trainers.data.grids import fit, to_npy
from trainers.data.sources import file_reader, open_dataset
from trainers.errors import InputError

GRID = np.random.default_rng(0).random((8, 8, 8)) < 0.3


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def binvox(grid):
    runs = [(value, len(list(run))) for value, run in itertools.groupby(grid.transpose(0, 2, 1).ravel().tolist())]
    return b"#binvox 1\ndim 8 8 8\ntranslate 0 0 0\nscale 1\ndata\n" + bytes(itertools.chain(*runs))


def mat_73(buffer):
    with h5py.File(buffer, "w", userblock_size=512) as file:
        file["instance"] = GRID.T.astype(np.uint8)
    buffer.seek(0)
    buffer.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def read(name, content):
    return read_geometry([(name, content)], "z")


def load(path):
    dataset = open_dataset(str(path))
    read_file = file_reader(dataset)
    return {s.id: (s, read_geometry([(name, read_file(name)) for name in s.files], s.up)) for s in dataset.shapes}


GOOD = {
    "bool.npy": to_npy(GRID),
    "floats.npy": to_npy(GRID.astype(np.float32)),
    "255.NPY": to_npy(GRID.astype(np.uint8) * 255),
    "channel.npy": to_npy(GRID[..., None]),
    "fortran.npy": saved(lambda file: np.save(file, np.asfortranarray(GRID))),
    "any name.npz": saved(lambda file: np.savez_compressed(file, chair=GRID, scale=2.0)),
    "a.binvox": binvox(GRID),
    "v5.mat": saved(lambda file: scipy.io.savemat(file, {"instance": GRID.astype(np.int8), "label": 3})),
    "v73.mat": saved(mat_73),
}
BAD = {
    "empty.npy": (to_npy(GRID & False), "empty grid"),
    "flat.npy": (to_npy(GRID[0]), "not one 3D grid"),
    "distances.npy": (to_npy(GRID - 0.5), "Threshold it"),
    "cut.npy": (GOOD["bool.npy"][:-9], "truncated"),
    "cut.binvox": (GOOD["a.binvox"][:-8], "truncated"),
    "cut.mat": (GOOD["v5.mat"][:200], "truncated"),
    "two.npz": (saved(lambda file: np.savez(file, a=GRID, b=GRID)), "exactly one"),
    "pickle.npy": (saved(lambda file: np.save(file, np.array([{}]), allow_pickle=True)), "pickled"),
    "boastful.binvox": (b"#binvox 1\ndim 9999 9999 9999\ndata\n\x01\xff", "the limit is"),
    "boastful.npy": (GOOD["bool.npy"].replace(b"(8, 8, 8), }" + b" " * 12, b"(99999, 99999, 99999), }"), "truncated"),
}


@pytest.mark.parametrize("name", GOOD)
def test_each_voxel_format_gives_the_same_grid(name):
    assert (read(name, GOOD[name]).voxels == GRID).all()


@pytest.mark.parametrize("name", BAD)
def test_a_bad_voxel_file_is_named(name):
    with pytest.raises(InputError, match=BAD[name][1]):
        read(name, BAD[name][0])


@settings(max_examples=300)
@given(st.sampled_from(["a.binvox", "bool.npy"]), st.integers(0, 130), st.integers(0, 5), st.binary(max_size=6))
def test_a_damaged_grid_fails_only_with_our_own_error(name, at, length, new):
    try:
        voxels = read(name, GOOD[name][:at] + new + GOOD[name][at + length :]).voxels
    except InputError:
        return
    assert voxels.ndim == 3 and voxels.dtype == bool


def test_grids_are_centred_or_merged_but_never_stretched():
    assert (
        fit(np.ones((30, 30, 30), bool), 32)[1:-1, 1:-1, 1:-1].sum()
        == fit(np.ones((30, 30, 30), bool), 32).sum()
        == 27000
    )
    assert (fit(GRID.repeat(2, 0).repeat(2, 1).repeat(2, 2), 8) == GRID).all()
    with pytest.raises(InputError, match="8×8×8 grid, which does not fit resolution 32"):
        fit(GRID, 32)


@pytest.mark.parametrize("shaped", [lambda x: x, lambda x: x[..., None] * np.uint8(255), lambda x: x[:, None] * 1.0])
@pytest.mark.parametrize("labelled", [lambda y: y, lambda y: y[:, None] * 1.0, lambda y: np.eye(2)[y]])
def test_the_usual_packs_give_the_same_shapes(tmp_path, shaped, labelled):
    grids, labels = np.random.default_rng(1).random((12, 8, 8, 8)) < 0.5, np.arange(12) % 2
    np.savez(tmp_path / "ours.npz", voxels=grids, labels=labels.astype(str), splits=["train"] * 8 + ["test"] * 4)
    x, y = shaped(grids), labelled(labels)
    np.savez(tmp_path / "usual.npz", X_train=x[:8], y_train=y[:8], X_test=x[8:], y_test=y[8:])
    ours, usual = (
        [(s.key, s.label, s.split, g.voxels.tolist()) for s, g in load(tmp_path / n).values()]
        for n in ("ours.npz", "usual.npz")
    )
    assert ours == usual and len(ours) == 12


def test_a_pack_that_claims_a_huge_size_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "pack.npz", "w") as archive:
        archive.writestr("voxels.npy", BAD["boastful.npy"][0])
    with pytest.raises(InputError, match="truncated"):
        open_dataset(str(tmp_path / "pack.npz"))


def view(shape, number):
    pixels = np.full((224, 224), 255, np.uint8)
    pixels[16 * shape : 100, 16 * number : 200] = 90
    return pixels


def on_clear_black(pixels):
    return Image.fromarray(np.dstack([np.where(pixels < 255, pixels, 0)] * 3 + [(pixels < 255) * np.uint8(255)]))


@pytest.mark.parametrize(
    ("pattern", "first", "picture"),
    [
        ("{name}_{n:03d}.png", 1, Image.fromarray),
        ("{name}_{n}.PNG", 0, lambda pixels: Image.fromarray(pixels).convert("RGB")),
        ("{name}.obj_whiteshaded_v{n:04d}.png", 0, on_clear_black),
        ("{name}/{n}.png", 1, lambda pixels: Image.fromarray(pixels.astype(np.uint16) * 257)),
        ("{name}/view_{n}.jpg", 0, Image.fromarray),
    ],
)
def test_views_are_read_in_order_however_they_are_named_and_saved(tmp_path, pattern, first, picture):
    for shape, number in itertools.product(range(4), range(12)):
        path = tmp_path / f"class{shape % 2}" / pattern.format(name=f"shape_{shape}", n=number + first)
        path.parent.mkdir(parents=True, exist_ok=True)
        picture(view(shape, number)).save(path, quality=100)
    shape, views = load(tmp_path)["class1/shape_3"]
    assert shape.label == "class1"
    assert np.abs(views.pictures.astype(int) - [view(3, number) for number in range(12)]).max() <= 2 * (
        "jpg" in pattern
    )


def test_a_split_with_one_shape_of_views_is_still_a_split(tmp_path):
    for shape, split in enumerate(["train", "test"]):
        (tmp_path / "bed" / split).mkdir(parents=True)
        for number in range(3):
            Image.fromarray(view(shape, number)).save(tmp_path / "bed" / split / f"bed_{shape}_{number}.png")
    assert load(tmp_path)["bed/test/bed_1"][0].split == "test"


def test_a_shape_with_a_missing_view_is_named(tmp_path):
    png = saved(lambda file: Image.fromarray(view(0, 0)).save(file, "PNG"))
    write(tmp_path, {f"{name}_{n}.png": png for name in "abc" for n in range(6) if (name, n) != ("b", 2)})
    assert list(open_dataset(str(tmp_path)).problems) == ["b"]
    with pytest.raises(InputError, match="truncated"):
        read("a_0.png", png[:200])
