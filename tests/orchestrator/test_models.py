"""The commands that use a trained run, each on files that the run has not seen."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from PIL import Image

from orchestrator import api
from orchestrator.store.files import Store
from orchestrator.store.runs import load_run
from tests.support import SMALL_VIPGAN, call, demo_files, run_in_process, shapes, write
from trainers.data.meshes import read_mesh
from trainers.data.voxelise import voxelise
from trainers.errors import InputError

SHORT = {"epochs": 2, "epoch_size": 64}
SYNTHESIS = {"epochs": 2, "epoch_size": 4000, "samples": 4, "refiner_channels": "8,8", "refiner_steps": 2}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    store = Store(folder / "runs")
    labelled = write(folder / "labelled", demo_files())
    sofas = write(folder / "sofas", {name.split("/")[2]: text for name, text in demo_files(["sofa"], 20).items()})
    runs = {
        "synthesis": run_in_process(store, "descriptor", sofas, sample_steps=5, **SYNTHESIS),
        "cooperative": run_in_process(store, "cooperative", sofas, **SYNTHESIS),
        "recovery": run_in_process(store, "descriptor", sofas, task="recovery", **SHORT),
        "means": run_in_process(store, "descriptor", sofas, task="superres", **SHORT),
        "binary": run_in_process(store, "descriptor", sofas, task="superres", coarsening="binary", **SHORT),
        "features": run_in_process(store, "descriptor", labelled, task="features", **SHORT),
        "vipgan": run_in_process(store, "vipgan", labelled, **SMALL_VIPGAN | {"epochs": 8}),
        "unlabelled": run_in_process(store, "vipgan", sofas, **SMALL_VIPGAN),
        "empty": run_in_process(store, "descriptor", sofas, epochs=0, start_std=0, centred=False, samples=2),
        "diverged": run_in_process(store, "descriptor", sofas, step_size=9, clamp=False, **SHORT),
    }
    unseen = write(
        folder / "unseen", {name.split("/")[2]: text for name, text in demo_files(train=1, test=0, seed=1).items()}
    )
    sofa = write(folder, {"sofa.off": demo_files(["sofa"], seed=1)["sofa/train/sofa_train_00.off"]}) / "sofa.off"
    return SimpleNamespace(
        **runs, store=store, unseen=unseen, sofa=read_mesh(sofa.read_bytes(), ".off"), sofa_file=sofa
    )


@pytest.fixture(autouse=True)
def in_a_clean_folder(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHAPES_STORE", lab.store.location)


def written(*command):
    printed = json.loads(call(*command, "--json"))
    assert np.asarray(Image.open(printed["sheet"])).std() > 10
    return printed["files"]


def outward_mesh(path):
    mesh = trimesh.load_mesh(path)
    assert mesh.is_watertight and mesh.volume > 0
    return mesh


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize(
    ("kind", "form"), [("synthesis", "obj"), ("cooperative", "ply"), ("cooperative", "stl"), ("cooperative", "glb")]
)
def test_sample(lab, kind, form):
    files = written("sample", getattr(lab, kind)[:8], "-n", 3, "--out", "new", "--format", form)
    assert len({outward_mesh(path).volume for path in files}) == 3 and files[0] == f"new/sample-000.{form}"


def test_nothing_is_overwritten_unasked(lab, tmp_path):
    write(tmp_path, {"samples/sample-001.obj": "mine"})
    assert "sample-001.obj exists" in shapes("sample", lab.cooperative, "-n", 2, status=2).stderr
    assert [path.read_text() for path in (tmp_path / "samples").iterdir()] == ["mine"]
    outward_mesh(written("sample", lab.cooperative, "-n", 2, "--force")[1])


@pytest.mark.parametrize("up", ["z", "y"])
@pytest.mark.parametrize(("command", "kind"), [("recover", "recovery"), ("upscale", "means")])
def test_a_mesh_comes_back_in_its_own_frame(lab, command, kind, up):
    vertices = lab.sofa.vertices[:, [0, 2, 1]] * [1, 1, -1] if up == "y" else lab.sofa.vertices
    (given := trimesh.Trimesh(vertices * 40 + [500, -70, 3], lab.sofa.faces)).export("mine.ply")
    [path] = written(command, getattr(lab, kind), "mine.ply", "--out", "back.obj", "--up", up)
    np.testing.assert_allclose(outward_mesh(path).bounds, given.bounds, atol=0.1 * given.extents.max())


def test_recover_fills_in_only_what_the_mask_hides(lab):
    whole, hidden = voxelise(lab.sofa, 32)[1:-1, 1:-1, 1:-1], np.random.default_rng(0).random((30, 30, 30)) < 0.6
    np.save("holes.npy", whole & ~hidden)
    np.save("mask.npy", hidden)
    filled = np.load(*written("recover", lab.recovery, "holes.npy", "--mask", "mask.npy", "--out", "filled.npy"))
    assert (filled == whole)[~hidden].all() and iou(filled, whole) > 0.65 > iou(whole & ~hidden, whole)


def test_recover_takes_a_folder(lab):
    files = written("recover", lab.recovery, lab.unseen, "--occlusion", "block")
    assert files == [f"recovered/{name}_train_00.obj" for name in ("chair", "lamp", "table")]


@pytest.mark.parametrize("kind", ["means", "binary"])
def test_upscale_a_coarse_grid(lab, kind):
    fine = voxelise(lab.sofa, 64)
    means = fine.reshape(16, 4, 16, 4, 16, 4).mean((1, 3, 5))
    np.save("coarse.npy", means if kind == "means" else means > 0)
    result = np.load(*written("upscale", getattr(lab, kind), "coarse.npy", "--out", "fine.npy"))
    assert iou(result, fine) > 0.4 and not result.reshape(16, 4, 16, 4, 16, 4).any((1, 3, 5))[means == 0].any()


def test_a_path_ends_at_its_seeds_and_a_shapes_latent_is_inferred(lab):
    trained = api.load_run(lab.cooperative)
    path = [np.load(file) for file in written("interpolate", lab.cooperative, 3, 4, "-n", 5, "--format", "npy")]
    assert (
        len(path) == 5
        and min(iou(end, sample.voxels) for end, sample in zip(path[::4], trained.sample(2, 3), strict=True)) > 0.99
    )
    target = voxelise(lab.sofa, 32)
    inferred = trained.interpolate(lab.sofa_file, 0, 2)[0].voxels
    assert iou(inferred, target) > np.median([iou(sample.voxels, target) for sample in trained.sample(16)])
    outward_mesh(
        written("interpolate", lab.cooperative, lab.sofa_file, lab.unseen / "chair_train_00.off", "--out", "b")[3]
    )


def test_arithmetic(lab):
    result = np.load(*written("arithmetic", lab.cooperative, lab.sofa_file, lab.sofa_file, 7, "--out", "sum.npy"))
    assert iou(result, api.load_run(lab.cooperative).sample(1, 7)[0].voxels) > 0.99
    [found] = json.loads(
        call("arithmetic", lab.vipgan, lab.sofa_file, lab.sofa_file, "lamp_test_01", "-k", 2, "--json")
    )
    assert found["matches"][0]["id"] == "lamp/test/lamp_test_01" and len(found["matches"]) == 2


@pytest.mark.parametrize("kind", ["vipgan", "features", "unlabelled"])
def test_embed_gives_a_file_what_it_gives_in_a_folder(lab, kind):
    call("embed", getattr(lab, kind), lab.unseen, "--out", "all.npz")
    call("embed", getattr(lab, kind), lab.unseen / "table_train_00.off", "--out", "one.npz")
    every, one = np.load("all.npz"), np.load("one.npz")
    assert list(every["ids"]) == [f"{name}_train_00" for name in ("chair", "lamp", "table")]
    np.testing.assert_allclose(one["features"], every["features"][2:], atol=1e-4)
    assert not np.allclose(*every["features"][:2], atol=1e-2)


@pytest.mark.parametrize("kind", ["vipgan", "features"])
def test_search_finds_shapes_of_the_same_class(lab, kind):
    found = json.loads(call("search", getattr(lab, kind), lab.unseen, "-k", 3, "--out", "matches.png", "--json"))
    assert [query["matches"][0]["label"] for query in found] == ["chair", "lamp", "table"]
    assert Image.open("matches.png").width > 300


def test_without_labels_the_metrics_say_why_they_are_absent(lab):
    assert not load_run(lab.store, lab.unlabelled).metrics and "need labelled shapes" in call("show", lab.unlabelled)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sample {lab.vipgan}", "cannot sample.*task=synthesis"),
        ("interpolate {lab.synthesis} 1 2", "cannot interpolate.*cooperative"),
        ("embed {lab.recovery} small.npy", "cannot embed"),
        ("sample {lab.diverged}", "is diverged, so it has no model"),
        ("sample {lab.empty}", "the result is empty"),
        ("recover {lab.recovery} small.npy", "small.npy is a 16×16×16 grid, which does not fit resolution 32"),
        ("recover {lab.recovery} {lab.sofa_file} --mask small.npy", "mask that is one grid of 32×32×32"),
        ("upscale {lab.means} small.npy", "is a binary grid.*coarsening=binary"),
        ("upscale {lab.binary} odd.npy", "upscales from resolution 16"),
        ("search {lab.vipgan} gone.off", "no file or folder 'gone.off'"),
        ("sample {lab.cooperative} --out a.xyz", "must be a folder or end in .obj"),
    ],
)
def test_a_mistake_is_named(lab, command, message):
    np.save("small.npy", np.ones((16, 16, 16), bool))
    np.save("odd.npy", np.ones((25, 25, 25), bool))
    with pytest.raises(InputError, match=message):
        call(*command.format(lab=lab).split())


def test_ranked_lists_are_those_that_were_scored(lab, tmp_path):
    call("rank", lab.vipgan, "--out", tmp_path / "lists", "--store", lab.store.location)
    run, precisions = load_run(lab.store, lab.vipgan), []
    for path in (tmp_path / "lists").iterdir():
        names, distances = zip(*(line.split(" ") for line in path.read_text().splitlines()), strict=True)
        assert names[0] == path.name and sorted(distances, key=float) == list(distances)
        precisions.append(np.mean([name.split("%2F")[0] == path.name.split("%2F")[0] for name in names]))
    assert len(precisions) == 12 and 100 * np.mean(precisions) == pytest.approx(run.metrics["micro_p"])
    with pytest.raises(InputError, match="no retrieval scores"):
        call("rank", lab.recovery, "--out", tmp_path / "none", "--store", lab.store.location)
