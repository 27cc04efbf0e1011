"""Folders and zips as people keep them."""

import dataclasses
import functools
import hashlib
import http.server
import threading
import unicodedata
import zipfile
from collections import Counter

import pytest

from tests.support import ROOT, demo_files, write
from trainers.data import benchmarks, limits
from trainers.data.check import check
from trainers.data.sources import open_dataset
from trainers.errors import InputError

SHARED = ROOT.parent / "shared" / "data"
LITTER = [
    ".DS_Store",
    "README.txt",
    "chair/.DS_Store",
    "chair/train/._chair_train_00.off",
    "__MACOSX/chair/train/a.off",
]


def facts(path, **options):
    dataset = open_dataset(str(path), **options)
    assert not dataset.problems
    return [(shape.key, shape.label, shape.split) for shape in dataset.shapes]


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("container", [write, lambda path, files: zipped(path.with_suffix(".ZIP"), files)])
@pytest.mark.parametrize(
    "rename",
    [
        lambda name: name,
        lambda name: f"My Shapes/v2/{name}",
        lambda name: name.replace(".off", ".OFF").replace("/train/", "/Train/").replace("/test/", "/TEST/"),
        lambda name: name.replace("_", " é "),
        lambda name: "{1}/{0}/{2}".format(*name.split("/")),
        lambda name: f"{name.rpartition('/')[0]}/{name[-6:]}",  # the same file names in every class
    ],
)
def test_an_untidy_collection_is_the_clean_one(tmp_path, furniture, container, rename):
    files = {rename(name): content for name, content in demo_files().items()} | dict.fromkeys(LITTER, b"litter")
    assert facts(container(tmp_path / "untidy", files)) == facts(furniture)


def test_the_place_of_a_collection_is_no_part_of_its_identity(tmp_path, furniture):
    archive = zipped(tmp_path / "a.zip", {f"top\\{name}".replace("/", "\\"): c for name, c in demo_files().items()})
    assert open_dataset(str(archive)).digest == open_dataset(str(furniture)).digest


def test_links_are_followed_but_not_in_circles_and_nothing_is_written(tmp_path, furniture):
    for name in ("chair", "lamp", "table"):
        (tmp_path / name).symlink_to(furniture / name)
    (tmp_path / "again").symlink_to(tmp_path)
    before = sorted(furniture.rglob("*"))
    tmp_path.chmod(0o555)
    assert facts(tmp_path) == facts(furniture)
    assert sorted(furniture.rglob("*")) == before and len(list(tmp_path.iterdir())) == 4


def test_accents_make_one_class_however_the_system_stores_them(tmp_path):
    forms = {"train": "NFC", "test": "NFD"}
    files = {
        unicodedata.normalize(forms[n.split("/")[1]], n.replace("chair/", "siège/")): c for n, c in demo_files().items()
    }
    assert open_dataset(str(write(tmp_path, files))).classes == ["lamp", "siège", "table"]


def test_a_val_folder_is_the_validation_split(tmp_path):
    files = {name.replace("/train/", "/val/") if "_00" in name else name: c for name, c in demo_files().items()}
    assert open_dataset(str(write(tmp_path, files))).counts == {"train": 30, "val": 3, "test": 12}


def test_without_split_folders_a_stratified_split_is_drawn_and_stated(tmp_path):
    files = {name.replace("/train/", "/").replace("/test/", "/"): content for name, content in demo_files().items()}
    dataset = open_dataset(str(write(tmp_path / "a", files)))
    assert Counter(shape.label for shape in dataset.shapes if shape.split == "test") == {
        "chair": 3,
        "lamp": 3,
        "table": 3,
    }
    assert "no test split" in dataset.notes[0]
    assert facts(write(tmp_path / "b", {name.replace("_", "-"): c for name, c in files.items()})) == facts(
        tmp_path / "a"
    )


def test_one_class_keeps_its_name_and_a_flat_folder_has_none(tmp_path):
    chairs = demo_files(classes=["chair"])
    assert open_dataset(str(write(tmp_path / "one", chairs))).classes == ["chair"]
    assert open_dataset(str(write(tmp_path / "flat", {n.split("/")[2]: c for n, c in chairs.items()}))).classes == []


def test_a_changed_file_changes_only_its_own_key(tmp_path):
    root = write(tmp_path, demo_files())
    before = set(facts(root))
    path = root / "lamp/test/lamp_test_00.off"
    path.write_bytes(path.read_bytes().replace(b"0.0000", b"0.0001", 1))
    assert len(set(facts(root)) - before) == 1


def label_csv(separator=",", newline="\n", header=("id", "label", "split")):
    rows = [header, *((name.split("/")[2], *name.split("/")[:2]) for name in demo_files())]
    return newline.join(separator.join(row) for row in rows) + newline


@pytest.mark.parametrize(
    "text",
    [
        label_csv(),
        label_csv(";", "\r\n"),
        label_csv("\t"),
        label_csv(", ", "\n,,\n\n"),
        "\ufeff" + label_csv(header=("ID", "Label", "SPLIT")),
        "My labels\n\n" + label_csv().replace(".off", ""),
    ],
)
def test_a_label_csv_gives_classes_and_splits(tmp_path, furniture, text):
    files = {name.split("/")[2]: content for name, content in demo_files().items()}
    assert facts(write(tmp_path, files | {"labels.csv": text})) == facts(furniture)


TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 {} 0\nf 1 2 3\n"


@pytest.mark.parametrize("model", ["model.obj", "models/model_normalized.obj"])
def test_shapenet_core_is_y_up_and_names_entries_with_no_model(tmp_path, model):
    files = {f"Core/0269115{n % 2}/a{n}/{model}": TRIANGLE.format(n + 1) for n in range(8)}
    files |= {"Core/02691150/a0/images/texture0.jpg": "", "Core/02691151/gone/images/texture0.jpg": ""}
    dataset = open_dataset(str(write(tmp_path, files)))
    assert dataset.classes == ["02691150", "02691151"] and {shape.up for shape in dataset.shapes} == {"y"}
    assert dataset.problems == {"02691151/gone": "has no model"}


def test_the_shrec17_layout_keeps_synsets_that_a_spreadsheet_has_shortened(tmp_path):
    splits = ["train", "train", "val", "test"]
    files = {f"{split}_normal/{n:06d}.obj": TRIANGLE.format(n + 1) for n, split in enumerate(splits)}
    rows = "".join(f"{n},2691156,269037{n},hash{n},{split}\n" for n, split in enumerate(splits))
    dataset = open_dataset(str(write(tmp_path, files | {"all.csv": f"id,synsetId,subSynsetId,modelId,split\n{rows}"})))
    found = sorted((shape.sublabel, shape.label, shape.split, shape.up) for shape in dataset.shapes)
    assert found == [(f"0269037{n}", "02691156", split, "y") for n, split in enumerate(splits)]


@pytest.mark.parametrize("worth_a_process", [1000, 1])
def test_check_lists_every_problem_and_duplicate_in_one_pass(tmp_path, monkeypatch, worth_a_process):
    monkeypatch.setattr("trainers.data.check.WORTH_A_PROCESS", worth_a_process)
    files = demo_files()
    chair = files["chair/train/chair_train_00.off"]
    files |= {
        "chair/train/cut.off": chair[:200],
        "lamp/train/empty.off": b"",
        "vase/test/a.off": chair,
        "stray.off": chair,
    }
    files |= {"chair/test/copy.off": chair.replace(b"\n", b"\r\n"), "lamp/train/grid.npy": b""}
    (write(tmp_path, files) / "table/train/link.off").symlink_to(tmp_path / "nowhere")
    found = check(open_dataset(str(tmp_path)))
    expected = {
        "chair/train/cut.off": "truncated",
        "lamp/train/empty.off": "is empty",
        "vase/test/a.off": "only in the test split",
        "stray.off": "has no class",
        "lamp/train/grid.npy": "voxel file in a collection of meshes",
        "table/train/link.off": "cannot be read",
    }
    assert found.problems.keys() == expected.keys()
    assert all(cause in found.problems[file] for file, cause in expected.items())
    assert found.duplicates == {"chair/test/copy": "chair/train/chair_train_00"}
    assert found.counts["chair"]["test"] == 5 and found.sheet.startswith(b"\x89PNG")


def test_an_archive_is_never_unpacked_and_its_size_is_limited(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    archive = zipped(tmp_path / "in" / "a.zip", demo_files() | {"../escaped.off": TRIANGLE})
    open_dataset(str(archive))
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "a.zip"]
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 1000)
    with pytest.raises(InputError, match="the limit is 1,000"):
        open_dataset(str(archive))


def test_a_download_is_checked_against_its_hash(tmp_path, monkeypatch):
    archive = zipped(tmp_path / "ModelNet10.zip", demo_files())
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    monkeypatch.setenv("SHAPES_CACHE", str(tmp_path / "cache"))

    def expect(sha256):
        url = f"http://127.0.0.1:{server.server_port}/{archive.name}"
        served = dataclasses.replace(benchmarks.BENCHMARKS["modelnet10"], url=url, sha256=sha256)
        monkeypatch.setitem(benchmarks.BENCHMARKS, "modelnet10", served)

    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        expect("0" * 64)
        with pytest.raises(InputError, match="not the official one"):
            open_dataset("modelnet10")
        expect(hashlib.sha256(archive.read_bytes()).hexdigest())
        assert len(open_dataset("modelnet10").shapes) == 45
        server.shutdown()
    assert len(open_dataset("modelnet10").shapes) == 45  # now from the cache


@pytest.mark.skipif(not SHARED.exists(), reason="ModelNet may not be shipped with the project")
@pytest.mark.parametrize(
    ("name", "benchmark", "test"),
    [
        ("ModelNet10-sample.zip", "modelnet10", 150),
        ("modelnet10-voxels.npz", "modelnet10", 908),
        ("modelnet40-voxels.npz", "modelnet40", 2468),
    ],
)
def test_real_modelnet_is_recognised(name, benchmark, test):
    dataset = open_dataset(str(SHARED / name))
    assert (dataset.benchmark, dataset.counts["test"], dataset.problems) == (benchmark, test, {})


def test_other_shapes_are_not_taken_for_a_benchmark(furniture):
    assert open_dataset(str(furniture)).benchmark is None and open_dataset("demo").benchmark is None
