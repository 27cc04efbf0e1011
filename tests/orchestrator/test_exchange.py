"""Other code's samples and upscaled grids are scored on what `export` gave it."""

import json

import numpy as np
import pytest
import torch

from orchestrator.store.files import Store
from tests.support import call, demo_files, run_in_process, write
from trainers.judge.config import Config
from trainers.judge.model import Model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With the judge trained and the grids prepared, so that no command starts Ray."""
    folder = write(
        tmp_path_factory.mktemp("exchange"), {f"data/{n}": c for n, c in demo_files(["chair", "sofa"]).items()}
    )
    run_in_process(Store(folder / "runs"), "judge", folder / "data")
    return folder


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def metrics(*words):
    return json.loads(call("evaluate", *words, "--data", "data", "--json"))["metrics"]


def test_the_test_shapes_as_samples_score_as_the_real_control_and_as_the_exported_judge_says():
    call("export", "task.npz", "--data", "data", "--set", "task=synthesis")
    task = np.load("task.npz")
    chairs = task["voxels"][(task["labels"] == "chair") & (task["splits"] == "test")]
    np.savez("chairs.npz", samples=chairs)
    found = metrics("chairs.npz", "--set", "category=chair")
    judge = Model(Config(), len(task["judge_classes"]))
    judge.load_state_dict({name[6:]: torch.from_numpy(task[name]) for name in task if name.startswith("judge/")})
    expected = judge.assess(chairs)[0][:, list(task["judge_classes"]).index("chair")].mean()
    assert found["class_probability"] == found["class_probability/real"] == pytest.approx(expected, abs=1e-5)
    assert found["coverage"] == 1


def test_plain_blocks_as_upscaled_grids_score_as_the_nearest_control():
    call("export", "coarse.npz", "--data", "data", "--set", "task=superres", "--set", "resolution=32")
    task = np.load("coarse.npz")
    blocks = np.kron(task["coarse"], np.ones((1, 4, 4, 4)))
    np.savez("blocks.npz", upscaled=blocks[::-1], ids=task["scored_ids"][::-1])
    found = metrics("blocks.npz", "--set", "resolution=32")
    assert found["superres_error"] == found["superres_error/nearest"] > 0
