"""The wheel works away from the checkout, and stores that earlier releases wrote open whole."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import numpy as np
import pytest

from orchestrator import api
from orchestrator.report.figures import draw_figures
from orchestrator.report.gather import gather
from orchestrator.store.files import Store
from tests.support import ROOT, SMALL_VIPGAN, call, sets, write

STORES = sorted((ROOT / "tests" / "stores").glob("*.zip"))


def test_the_wheel_runs_a_sweep_beside_a_users_own_trainers_package(tmp_path, furniture):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv := tmp_path / "venv"], check=True)
    packages = venv / sysconfig.get_path("purelib", vars={"base": venv})
    subprocess.run([*pip, "--python", venv, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")], check=True)
    write(packages, {"dependencies.pth": sysconfig.get_path("purelib")})  # which leaves out the editable checkout
    folder = write(tmp_path / "elsewhere", {"trainers/__init__.py": "raise SystemExit('shadowed')"})

    def installed(*words):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        return subprocess.check_output([venv / "bin" / "shapes", *words], cwd=folder, env=environment, text=True)

    sweeps = json.loads(installed("sweep", "--json"))
    assert len(sweeps) == len(list(ROOT.glob("sweeps/*.yaml"))) and all(str(venv) in one["file"] for one in sweeps)
    assert "Table 3" in installed("sweep", "vipgan-classification", "--data", furniture, *sets(SMALL_VIPGAN))
    assert (folder / "runs" / "report.html").exists() and list(packages.glob("shapes_lab-*/licenses/LICENSE"))
    assert installed("--version").split()[1] in (ROOT / "CHANGELOG.md").read_text()


@pytest.mark.parametrize("archive", STORES, ids=lambda path: path.stem)
def test_a_store_of_an_earlier_release_opens_whole(archive, tmp_path):
    """Beside the store, each archive holds what its release printed and computed from it."""
    shutil.unpack_archive(archive, tmp_path)
    store = ["--store", tmp_path / "runs"]
    then = json.loads((tmp_path / "runs.json").read_bytes())
    now = {run["id"]: run for run in json.loads(call("runs", "--json", *store))}
    assert then and all(run.items() <= now[run["id"]].items() for run in then)
    assert set((tmp_path / "report.csv").read_text().splitlines()) <= set(
        call("report", "--format", "csv", *store).splitlines()
    )
    report = gather(Store(tmp_path / "runs"), [])
    tables = [table for section in report.sections for table in section.tables if table.figures]
    assert tables and not report.problems
    assert all(figure.svg or figure.strips for table in tables for figure in draw_figures(table))
    for run in then:
        assert run["id"] in call("show", run["id"], *store)
        trained = api.load_run(run["id"], tmp_path / "runs")
        assert trained.model.state_dict()
        if "embed" in trained.config.uses():
            features = trained.embed(tmp_path / "shape.off")[1]
            np.testing.assert_allclose(features, np.load(tmp_path / f"{run['id']}.npz")["features"], atol=1e-3)
            call("search", run["id"], tmp_path / "shape.off", "--out", tmp_path / f"{run['id']}.png", *store)
        if "sample" in trained.config.uses():
            assert trained.sample(1)[0].voxels.shape == (trained.config.resolution,) * 3
