"""Untidy mesh files give what the clean file gives, and bad ones are named."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import demo_files
from trainers.data.geometry import read_geometry
from trainers.data.meshes import clean
from trainers.data.meshtext import read_off
from trainers.data.render import render
from trainers.data.voxelise import surface, voxelise
from trainers.errors import InputError

CORNERS = ["0 0 0", "2 0 0", "2 1 0", "0 1 0", "0 0 3", "2 0 3", "2 1 3", "0 1 3"]
QUADS = [(0, 3, 2, 1), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)]
TRIANGLES = [triangle for a, b, c, d in QUADS for triangle in ((a, b, c), (a, c, d))]


def off(corners=CORNERS, faces=TRIANGLES, header="OFF\n", colour=""):
    lines = [corner + colour for corner in corners] + [" ".join(map(str, [len(f), *f])) + colour for f in faces]
    return f"{header}{len(corners)} {len(faces)} 0\n" + "\n".join(lines) + "\n"


def obj(corners=CORNERS, faces=QUADS, shift=1, form="{}"):
    lines = [f"v {corner}" for corner in corners] + ["f " + " ".join(form.format(i + shift) for i in f) for f in faces]
    return "\n".join(lines) + "\n"


def moved(scale, shift=0.0):
    return [" ".join(repr(float(word) * scale + shift) for word in corner.split()) for corner in CORNERS]


def read(name, content, up="z"):
    return read_geometry([(name, content.encode() if isinstance(content, str) else content)], up)


def exported(mesh, form):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(file_type=form)


def scene_with_transforms():
    scene = trimesh.Scene()
    for height in (0.75, 2.25):  # one unit cube, placed twice
        placement = np.diag([2, 1, 1.5, 1.0])
        placement[2, 3] = height
        scene.add_geometry(trimesh.creation.box(), transform=placement)
    return scene.export(file_type="glb")


def assert_same_look(mesh, reference):
    assert (voxelise(mesh, 32) == voxelise(reference, 32)).all()
    difference = np.abs(render(mesh, 5).astype(int) - render(reference, 5))
    assert (difference > 1).mean() < 2e-4  # a pixel whose centre is on an edge may fall either way


SPLIT_OBJ = obj(faces=QUADS[:3]), obj(faces=QUADS[3:], shift=9)
RELATIVE_OBJ = obj(faces=QUADS[:3], shift=-8), obj(CORNERS[::-1], [[7 - i for i in quad] for quad in QUADS[3:]], -8)
UNTIDY = {
    "counts glued to the header.off": off(header="OFF"),
    "counts on the header's line.off": off(header="OFF "),
    "comments.off": "# made by hand\n" + off(header="OFF # 1 2 3\n# 4 5\n").replace("0 0 3\n", "0 0 3 # top\n"),
    "blank lines.off": "\n" + off().replace("\n", "\n\n  \n"),
    "crlf.off": off().replace("\n", "\r\n"),
    "cr.off": off().replace("\n", "\r"),
    "tabs and no last newline.off": off().replace(" ", "\t").rstrip(),
    "byte-order mark.off": "\ufeff" + off(),
    "colours.off": off(header="COFF\n", colour=" 255 0 0.5 1"),
    "quads.off": off(faces=QUADS),
    "pentagon.off": off([*CORNERS, "1 0 0"], [(0, 3, 2, 1, 8), *QUADS[1:]]),
    "upper case.OFF": off(),
    "flipped.off": off(faces=[face[::-1] if at % 3 else face for at, face in enumerate(TRIANGLES)]),
    "duplicate faces.off": off(faces=TRIANGLES * 2),
    "zero-area faces.off": off([*CORNERS, "90 0 0"], [*TRIANGLES, (0, 0, 1), (0, 1, 8)]),
    "unused vertex.off": off([*CORNERS, "1e9 1e9 nan"]),
    "huge.off": off(moved(1e11)),
    "tiny.off": off(moved(1e-6)),
    "far away.off": off(moved(1, 1e9)),
    "quads.obj": obj(),
    "tiny.obj": obj(moved(1e-6)),
    "byte-order mark and crlf.obj": "\ufeff" + obj().replace("\n", "\r\n"),
    "latin-1 comment.obj": "# café\n".encode("latin-1") + obj().encode(),
    "negative indices.obj": obj(shift=-8),
    "negative indices in two objects.obj": "o a\n{}o b\n{}".format(*RELATIVE_OBJ),
    "objects and a missing mtl.obj": "mtllib gone.mtl\no a\nusemtl red\n{}o b\nusemtl blue\n{}".format(*SPLIT_OBJ),
    "textures and normals.obj": "vt 0 0\nvn 0 0 1\n" + obj(form="{}/1/1"),
    "node transforms.glb": scene_with_transforms(),
    "text.stl": exported(read("a.off", off()), "stl_ascii"),
    "text.ply": "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 6\nproperty list uchar int vertex_indices\nend_header\n" + off(faces=QUADS).split("\n", 2)[2],
}


@pytest.mark.parametrize("name", UNTIDY)
def test_an_untidy_file_looks_like_the_clean_one(name):
    assert_same_look(read(name, UNTIDY[name]), read("clean.off", off()))


def test_y_up_data_is_stood_upright():
    chair = read("chair.off", demo_files()["chair/train/chair_train_00.off"])
    lying = clean(chair.vertices[:, [0, 2, 1]] * [1, 1, -1], chair.faces)
    assert_same_look(read("lying.ply", exported(lying, "ply"), up="y"), chair)


@given(
    number=st.integers(0, 10),
    form=st.sampled_from(["off", "obj", "ply", "stl", "glb"]),
    scale=st.sampled_from([0.25, 1, 37.5, 1000]),
    shift=st.tuples(*[st.integers(-3, 3)] * 3),
    seed=st.integers(0, 99),
)
def test_format_scale_position_and_order_change_nothing(number, form, scale, shift, seed):
    chair, random = (
        read("a.off", demo_files()[f"chair/train/chair_train_{number:02d}.off"]),
        np.random.default_rng(seed),
    )
    order = random.permutation(len(chair.vertices))
    faces = random.permuted(random.permutation(order.argsort()[chair.faces]), axis=1)
    changed = clean((chair.vertices[order] + shift) * scale, faces)
    assert_same_look(read(f"a.{form}", exported(changed, form)), chair)


BOX = read("a.off", off())
BAD = {
    "empty.off": ("", "is empty"),
    "cut.off": (off()[:-30], "truncated"),
    "cut within a face.off": (off()[:-3], "truncated"),
    "cut.stl": (exported(BOX, "stl")[:-30], "truncated"),
    "cut text.stl": (exported(BOX, "stl_ascii")[:-300], "truncated"),
    "cut.ply": (exported(BOX, "ply")[:-10], "truncated"),
    "cut text.ply": (UNTIDY["text.ply"][:-20], "truncated"),
    "cut.glb": (exported(BOX, "glb")[:-40], "truncated"),
    "cut.obj": (obj()[:-5], "truncated"),
    "nan.off": (off(["nan 0 0", *CORNERS[1:]]), "not finite"),
    "nan.obj": (obj(["nan 0 0", *CORNERS[1:]]), "not finite"),
    "past the end.off": (off(faces=[(0, 1, 8)]), "past the last"),
    "past the end.obj": (obj(faces=[*QUADS, (0, 1, 8)]), "past the last"),
    "negative.off": (off(faces=[(0, 1, -1)]), "not vertex numbers"),
    "points.off": (off(faces=[]), "point cloud"),
    "points.obj": (obj(faces=[]), "point cloud"),
    "points.ply": (trimesh.PointCloud(BOX.vertices).export(file_type="ply"), "point cloud"),
    "lines.off": (off(faces=[(0, 0, 1)]), "no face with any area"),
    "pointer.obj": ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS"),
    "boastful.off": ("OFF\n3 99999999999 0\n", "the limit is"),
    "boastful vertices.off": ("OFF\n99999999999 1 0\n", "truncated"),
    "boastful.stl": (bytes(80) + b"\xff\xff\xff\x7f" + bytes(50), "truncated"),
    "boastful.ply": (exported(BOX, "ply").replace(b"vertex 8", b"vertex 9999999999"), "truncated"),
    "boastful text.ply": (UNTIDY["text.ply"].replace("vertex 8", "vertex 9999999999"), "truncated"),
    "prose.off": ("Dear reader", "does not start with OFF"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named(name):
    with pytest.raises(InputError, match=BAD[name][1]):
        read(name, BAD[name][0])


@given(st.floats(-1e30, 1e30), st.sampled_from(["{!r}", "{:e}", "{:+.9E}", "{:.12f}"]))
def test_numbers_are_read_as_python_reads_them(value, form):
    text = form.format(value)
    vertices, _ = read_off(off([f"{text} 0 0", *CORNERS[1:]]).encode())
    assert vertices[0, 0] == pytest.approx(float(text), rel=1e-14, abs=1e-290)


@settings(max_examples=600)
@given(
    st.sampled_from(["colours.off", "comments.off", "negative indices in two objects.obj", "textures and normals.obj"]),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 4), st.text("0123456789 \n\r#-+.eE/vf\x00é", max_size=12))),
)
def test_our_parsers_fail_only_with_our_own_error(name, edits):
    text = UNTIDY[name]
    for at, length, new in edits[:4]:
        text = text[:at] + new + text[at + length :]
    try:
        mesh = read(name, text)
    except InputError:
        return
    assert voxelise(mesh, 16).any() and render(mesh, 1, 32).shape == (1, 2, 32, 32)


def test_a_box_fills_its_block():
    expected = np.zeros((32, 32, 32), bool)
    expected[8:24, 12:20, 4:28] = True
    assert (
        voxelise(read("a.off", off([c.replace("2 ", "1.95 ").replace(" 1 ", " 0.95 ") for c in CORNERS])), 32)
        == expected
    ).all()


@pytest.mark.parametrize("resolution", [32, 64])
def test_a_sphere_fills_the_voxels_that_it_reaches(resolution):
    ball = trimesh.creation.icosphere(5)
    grid = voxelise(clean(ball.vertices, ball.faces), resolution)
    gaps = np.maximum(np.abs(np.indices(grid.shape) + 0.5 - resolution / 2) - 0.5, 0)
    distance, radius = np.linalg.norm(gaps, axis=0), 0.375 * resolution
    assert grid[distance < radius - 0.05].all() and not grid[distance > radius].any()


def test_an_open_box_is_five_walls():
    cube = [corner.replace("2", "1").replace("3", "1") for corner in CORNERS]
    expected = np.zeros((32, 32, 32), bool)
    expected[4:28, 4:28, 4:28] = True
    expected[5:27, 5:27, 5:] = False
    assert (voxelise(read("a.off", off(cube, QUADS[:1] + QUADS[2:])), 32) == expected).all()


def test_flat_and_thin_meshes_leave_their_trace():
    assert voxelise(read("a.off", off(faces=QUADS[:1])), 32).sum((0, 1)).tolist().count(0) == 31
    needle = voxelise(read("a.off", off(["0 0 0", "9 7 5", "9 7 5.0001"], [(0, 1, 2)])), 32)
    assert needle.any((1, 2)).sum() == 24 and needle.sum() < 24 * 3


def test_a_view_has_perspective_light_and_depth():
    ball = trimesh.creation.icosphere(5)
    shaded, depth = render(clean(ball.vertices, ball.faces), 1)[0].astype(int)
    assert (shaded < 255).mean() == pytest.approx(np.pi / 4, abs=0.01)  # the bounding sphere just fills the picture
    assert shaded[112, 112] == pytest.approx(230, abs=1) and shaded[112, 2] < 150
    assert depth[112, 112] <= 1 < depth[112, 60] < depth[112, 2] < 255 == depth[0, 0]


def test_turning_a_shape_turns_its_ring_of_views():
    chair = read("a.off", demo_files()["chair/train/chair_train_00.off"])
    turned = clean(chair.vertices[:, [1, 0, 2]] * [-1, 1, 1], chair.faces)
    assert (np.abs(np.roll(render(chair, 12), 3, 0).astype(int) - render(turned, 12)) > 1).mean() < 2e-4


@given(st.integers(0, 999))
def test_a_surface_is_closed_and_faces_outwards(seed):
    grid = np.random.default_rng(seed).random((5, 6, 7)) < 0.3
    mesh = trimesh.Trimesh(**vars(surface(grid)))
    assert mesh.is_watertight and mesh.volume > 0
