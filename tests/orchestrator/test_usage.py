"""Mistakes are answered at once, and the packages keep to their imports."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import ROOT, shapes, shapes_json


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train vipgan --set alhpa=1", "vipgan has no setting 'alhpa'. Did you mean 'alpha'?"),
        ("train vipgan --set neighbours=3", "neighbours=3 is odd"),
        ("train vipgan --set views=4", "neighbours=4 needs more than 4 views"),
        ("train vipgan --set alpha=-1", "greater than or equal to 0"),
        ("train vipgan --set alpha", "KEY=VALUE"),
        ("train vipgan --data nowhere", "no data at 'nowhere'"),
        ("train vipgan --workers 9999", "needs 9999 CPUs"),
        ("train vipgan --preset papr", "Did you mean 'paper'?"),
        ("train vipgn", "Did you mean 'vipgan'?"),
        ("train gone:Trainer", "No module named 'gone'"),
        ("train descriptor --set category=chiar", "Did you mean 'chair'?"),
        ("sweep vipgan-ablaton", "Did you mean 'vipgan-ablation'?"),
        ("sweep vipgan-ablation --set alpha=2", "varies it"),
        ("sweep descriptor-search --set steps=2", "varies it"),
        ("sweep vipgan-ablation --data modelnet1=demo", "no data named 'modelnet1'"),
        ("show 123", "no run starts with '123'"),
        ("report vipgan-ablation", "has run in"),
    ],
)
def test_a_mistake_gets_a_short_error_before_ray_starts(tmp_path, command, message):
    done = shapes(*command.split(), status=2, cwd=tmp_path, env=os.environ | {"SHAPES_CACHE": str(tmp_path / "cache")})
    assert message in done.stderr and len(done.stderr.splitlines()) <= 2 and not done.stdout
    assert not (tmp_path / "cache" / "logs").exists() and not (tmp_path / "runs").exists()


def test_grids_of_the_wrong_size_are_refused_before_ray_starts(tmp_path):
    np.savez(tmp_path / "pack.npz", voxels=np.random.default_rng(0).random((20, 30, 30, 30)) < 0.5)
    said = shapes("train", "descriptor", "--set", "task=superres", "--data", "pack.npz", status=2, cwd=tmp_path).stderr
    assert "30×30×30 grid, which does not fit resolution 64" in said and not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    "command", ["--help", "runs", "report --format csv", "sweep vipgan-ablation --dry-run", "settings vipgan"]
)
def test_light_commands_import_neither_torch_nor_ray(tmp_path, command):
    log = shapes(*command.split(), cwd=tmp_path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported and not imported & {"torch", "ray"}


def test_a_dry_run_lists_distinct_runs_and_writes_nothing(tmp_path):
    runs = shapes_json("sweep", "vipgan-ablation", "--dry-run", cwd=tmp_path)
    assert len({run["id"] for run in runs}) == len(runs) > 20 and {run["plan"] for run in runs} == {"to train"}
    assert not list(tmp_path.iterdir())


def imports_of(path):
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {
        name.partition(".")[0] for name in names + [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    }


def test_the_import_rules():
    for path in (ROOT / "trainers").rglob("*.py"):
        assert not imports_of(path) & {"orchestrator", "ray", "typer", "rich"}, path
    for path in (ROOT / "orchestrator").rglob("*.py"):
        assert "ray" not in imports_of(path) or path.parent.name == "engine", path
        assert not any(f"trainers.{name}" in path.read_text() for name in ("vipgan", "descriptor", "cooperative")), path


@pytest.mark.parametrize(
    ("module", "absent"), [("config", {"torch", "numpy"}), ("trainer", {"ray", "trimesh", "typer"})]
)
def test_a_method_loads_only_what_it_needs(module, absent):
    names = [f"trainers.{Path(path).parent.name}.{module}" for path in (ROOT / "trainers").glob("*/trainer.py")]
    code = f"import sys, {', '.join(names)}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert set(names) < set(loaded) and not absent & set(loaded)
