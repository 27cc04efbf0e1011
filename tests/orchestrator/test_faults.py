"""Whatever goes wrong, repeating the command gives the results of an undisturbed one."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest

from orchestrator.store.files import Store
from orchestrator.store.runs import load_runs
from tests.soak import is_alive, soak
from tests.support import ROOT, SHAPES, SMALL_VIPGAN, needs, run_in_process, shapes, sweep_in_process, wait_for, write

SWEEP = {"trainer": "vipgan", "base": SMALL_VIPGAN, "grid": {"alpha": [1, 2, 3]}}
STALLING = """
import pathlib, time
from autoencoder import Autoencoder

class Stalling(Autoencoder):
    def step(self, step):
        write = pathlib.Path.write_bytes

        def halfway(path, content):
            if content.startswith(b"PK") and (flag := pathlib.Path(__file__).with_name("stall")).exists():
                write(path, content[: len(content) // 2])
                flag.unlink()
                time.sleep(600)
            return write(path, content)

        if step.number == 0:
            pathlib.Path.write_bytes = halfway
        return super().step(step)
"""


def assert_as_undisturbed(store, sweep, data):
    sweep_in_process(calm := Store(sweep.with_name("calm")), sweep, data)
    ours, theirs = load_runs(Store(store)), load_runs(calm)
    assert ours.keys() == theirs.keys()
    for key, run in ours.items():
        assert (
            run.status == "finished"
            and sum(attempt.result.get("status") == "finished" for attempt in run.attempts) == 1
        )
        np.testing.assert_allclose(run.outputs()["features"], theirs[key].outputs()["features"], atol=1e-3)
    assert not [*store.glob("runs/*/*/.*"), *store.glob("runs/*/*/checkpoint-*")]


def interrupt(process, how=signal.SIGINT):
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(how)
    assert process.wait(60) == 130 and len(family) > 3
    wait_for(lambda: not any(map(is_alive, family)), 30)


@pytest.fixture
def sweep(tmp_path):
    return write(tmp_path, {"mine.yaml": json.dumps(SWEEP)}) / "mine.yaml"


def test_slurms_signal_during_preparation_and_then_two_sweeps_at_once(sweep, furniture):
    words, store = [sweep, "--data", furniture], sweep.with_name("runs")
    batch = ["bash", ROOT / "cluster" / "sweep.sbatch", *words]
    process = subprocess.Popen(batch, cwd=sweep.parent, env=os.environ | {"SHAPES": SHAPES}, stderr=subprocess.PIPE)
    next(line for line in process.stderr if b"Preparing" in line)
    interrupt(process, signal.SIGTERM)
    both = [subprocess.Popen([SHAPES, "sweep", *words], cwd=sweep.parent) for _ in range(2)]
    assert [process.wait(300) for process in both] == [0, 0]
    assert_as_undisturbed(store, sweep, furniture)


@pytest.mark.slow
def test_ctrl_c_while_a_checkpoint_is_written(tmp_path, furniture, monkeypatch):
    files = {"stalling.py": STALLING, "autoencoder.py": (ROOT / "examples" / "autoencoder.py").read_text(), "stall": ""}
    monkeypatch.chdir(write(tmp_path, files | {"mine.yaml": "trainer: stalling:Stalling"}))
    process = subprocess.Popen([SHAPES, "sweep", "mine.yaml", "--data", furniture])
    wait_for(lambda: not (tmp_path / "stall").exists())
    interrupt(process)
    assert list(tmp_path.glob("runs/runs/*/*/.*.partial"))
    shapes("sweep", "mine.yaml", "--data", furniture)
    assert_as_undisturbed(tmp_path / "runs", tmp_path / "mine.yaml", furniture)


@pytest.mark.slow
@needs("unshare")
def test_a_full_disk(sweep, furniture):
    script = """mkdir disk; mount -t tmpfs tmpfs disk; cp -r first/* disk; ls disk/runs/*/*/result.json >before
        mount -o remount,size=$(($(du -sk disk | cut -f1) + 150))k disk
        "$@" 2>said && exit 9
        mount -o remount,size=100m disk; "$@"; xargs ls <before; cp -r disk runs"""
    run_in_process(Store(sweep.with_name("first")), "vipgan", furniture, **SMALL_VIPGAN, alpha=1)
    command = [SHAPES, "sweep", sweep, "--data", furniture, "--store", "disk"]
    subprocess.run(["unshare", "-rm", "sh", "-ec", script, "sh", *command], cwd=sweep.parent, check=True, timeout=600)
    said = sweep.with_name("said").read_text()
    assert "No space left" in said and "Traceback" not in said
    assert_as_undisturbed(sweep.with_name("runs"), sweep, furniture)


@pytest.mark.slow
def test_fifty_random_kills(tmp_path):
    print(figures := soak(tmp_path, 50, seed=0), file=sys.stderr)
    assert figures["kills"].total() == 50 and figures["resumed"]
