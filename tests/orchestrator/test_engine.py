"""The commands that start Ray, run as a user runs them."""

import ipaddress
import json
import os
import re
import shutil
import signal
import subprocess

import numpy as np
import psutil
import pytest
import torch

from orchestrator.machine import local_cpus
from orchestrator.store.files import Store
from orchestrator.store.runs import load_run, load_runs
from tests.support import (
    ROOT,
    SHAPES,
    SMALL_VIPGAN,
    call,
    demo_files,
    needs,
    run_in_process,
    sets,
    shapes,
    shapes_json,
    wait_for,
    write,
)
from trainers.data.cache import cache_folder

LONGER = SMALL_VIPGAN | {"epochs": 40}
FRAGILE = """
from autoencoder import Autoencoder

class Fragile(Autoencoder):
    def step(self, step):
        if self.config.code_size == 13 and self.worker.rank == self.worker.count - 1:
            raise ValueError("unlucky size")
        return super().step(step)
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, furniture):
    store = Store(tmp_path_factory.mktemp("undisturbed"))
    torch.set_num_threads(local_cpus())  # as the engine gives a lone run, so that sums are taken in the same order
    run_id = run_in_process(store, "vipgan", furniture, **LONGER)
    torch.set_num_threads(1)
    return load_run(store, run_id)


@pytest.fixture
def own_folder(tmp_path):
    """A working folder with a user's trainer, and a `trainers` package of theirs that must not shadow ours."""
    shutil.copy(ROOT / "examples" / "autoencoder.py", tmp_path)
    return write(tmp_path, {"fragile.py": FRAGILE, "trainers/__init__.py": "raise SystemExit('shadowed')"})


def logs():
    return set(cache_folder("logs").iterdir())


def in_training(store, run_id, attempts):
    run = load_run(store, run_id)
    return run if len(run.attempts) == attempts and run.attempts[0].checkpoints else None


def assert_all_end(processes):
    wait_for(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes), seconds=30)


def test_a_run_that_is_interrupted_killed_and_repeated_equals_one_that_was_not(tmp_path, furniture, undisturbed):
    store, command = Store(tmp_path), ["train", "vipgan", "--data", furniture, "--store", tmp_path, *sets(LONGER)]
    for attempt, how in enumerate([signal.SIGINT, signal.SIGKILL], start=1):
        process = subprocess.Popen([SHAPES, *command], stderr=subprocess.PIPE, text=True)
        wait_for(lambda attempt=attempt: in_training(store, undisturbed.id, attempt))
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(how)
        said = process.communicate()[1]
        assert_all_end(family)
        assert len(family) > 3 and load_run(store, undisturbed.id).status == "interrupted"
        if how == signal.SIGINT:
            assert (
                process.returncode == 130
                and "To resume:\n  shapes train vipgan --data" in said
                and "Traceback" not in said
            )
    printed, run = shapes_json(*command), load_run(store, undisturbed.id)
    assert (printed["id"], printed["status"], printed["config"]) == (run.id, "finished", undisturbed.config)
    assert run.latest.provenance["resumed_at_epoch"] >= 2 and not any(a.checkpoints for a in run.attempts)
    np.testing.assert_allclose(run.outputs()["features"], undisturbed.outputs()["features"], atol=1e-4)


@needs("unshare", "ip", "strace")
def test_two_workers_equal_one_and_the_embedded_engine_stays_on_loopback(tmp_path, furniture):
    if subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("this system does not allow network namespaces")
    network = "ip link set lo up"  # nothing can leave, but strace still sees every attempt
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-e",
        "trace=bind,listen,connect,sendto,sendmsg",
        "-yy",
        "-s",
        "0",
        "-o",
        tmp_path / "calls",
    ]
    train = [SHAPES, "train", "vipgan", "--workers", "2", "--data", furniture, "--store", tmp_path / "two", "--json"]
    command = ["unshare", "-rn", "sh", "-ec", f'{network}; exec "$@"', "sh", *trace, *train, *sets(SMALL_VIPGAN)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr

    calls = (tmp_path / "calls").read_text().splitlines()
    listening = [
        found[1] for line in calls if (found := re.search(r"listen\(\d+<TCP(?:v6)?:\[\[?(.*?)\]?:\d+\]", line))
    ]
    named = r'(?:connect|sendto|sendmsg)\(.*(?:inet_addr\(|AF_INET6, )"(.*?)"'
    contacted = [found[1] for line in calls if (found := re.search(named, line))]
    assert len(listening) > 3 and len(contacted) > 3
    assert not [
        host for host in {*listening, *contacted} if not ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    ]

    one = load_run(
        Store(tmp_path / "one"), run_in_process(Store(tmp_path / "one"), "vipgan", furniture, **SMALL_VIPGAN)
    )
    two = load_run(Store(tmp_path / "two"), json.loads(done.stdout)["id"])
    assert (two.id, two.latest.provenance["workers"]) == (one.id, 2)
    np.testing.assert_allclose(two.outputs()["features"], one.outputs()["features"], atol=1e-4)


def test_a_failed_trial_leaves_the_others_and_its_cell_says_why(own_folder, furniture):
    write(own_folder, {"mine.yaml": "trainer: fragile:Fragile\ngrid:\n  code_size: [13, 8, 16]\n"})
    done = shapes("sweep", "mine.yaml", "--data", furniture, status=1, cwd=own_folder)
    assert re.search(r"code_size=13 +failed", done.stdout) and "failed: ValueError: unlucky size" in done.stdout
    runs = {run.config["code_size"]: run for run in load_runs(Store(own_folder / "runs")).values()}
    assert {size: run.status for size, run in runs.items()} == {13: "failed", 8: "finished", 16: "finished"}
    assert len(runs[13].attempts) == 1 and runs[16].metrics["instance_accuracy"] > 80

    write(own_folder, {"mine.yaml": "trainer: fragile:Fragile\ngrid:\n  code_size: [8, 16]\n"})
    before = logs()
    assert len(shapes_json("sweep", "mine.yaml", "--data", furniture, cwd=own_folder)) == 2 and logs() == before

    write(own_folder, {"fragile.py": FRAGILE.replace("13", "14")})
    assert "--rerun" in shapes("sweep", "mine.yaml", "--data", furniture, status=2, cwd=own_folder).stderr


def test_a_sweep_of_train_jobs_records_an_error_on_one_worker_once(own_folder, furniture):
    write(own_folder, {"mine.yaml": "trainer: fragile:Fragile\ngrid:\n  code_size: [13, 8]\n"})
    runs = shapes_json("sweep", "mine.yaml", "--data", furniture, "--workers", 2, status=1, cwd=own_folder)
    assert [(run["status"], run["cause"]) for run in runs] == [
        ("failed", "ValueError: unlucky size"),
        ("finished", None),
    ]
    assert load_run(Store(own_folder / "runs"), runs[1]["id"]).latest.provenance["workers"] == 2


@pytest.mark.parametrize("workers", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_a_killed_trial_restarts_from_its_checkpoint(tmp_path, furniture, undisturbed, workers):
    """With two workers the process that is killed drives a Train job, whose CPUs must come free again."""
    write(tmp_path, {"mine.yaml": json.dumps({"trainer": "vipgan", "base": LONGER})})
    process = subprocess.Popen([SHAPES, "sweep", "mine.yaml", "--data", furniture, "--workers", workers], cwd=tmp_path)
    store = Store(tmp_path / "runs")
    running = wait_for(lambda: in_training(store, undisturbed.id, 1))
    os.kill(running.latest.record("heartbeat.json")["pid"], signal.SIGKILL)
    assert process.wait(300) == 0
    run = load_run(store, undisturbed.id)
    assert run.latest.provenance["resumed_at_epoch"] > 0
    tolerance = 1e-4 if workers == "1" else 2e-2  # 40 epochs magnify the other order of sums; features are about 2
    np.testing.assert_allclose(run.outputs()["features"], undisturbed.outputs()["features"], atol=tolerance)


def test_a_bad_file_stops_training_unless_skipped_and_only_a_mended_file_is_prepared_again(tmp_path):
    files = demo_files()
    data = write(tmp_path / "data", files | {"chair/train/chair_train_00.off": "OFF\n9 9 0\n"})
    write(tmp_path, {"mine.yaml": json.dumps({"trainer": "vipgan", "base": SMALL_VIPGAN})})
    said = shapes("sweep", "mine.yaml", "--data", data, status=2, cwd=tmp_path).stderr
    assert "chair/train/chair_train_00.off is truncated" in said and "--skip-bad" in said
    [run] = shapes_json("sweep", "mine.yaml", "--data", data, "--skip-bad", cwd=tmp_path)
    assert len(load_run(Store(tmp_path / "runs"), run["id"]).outputs()["features"]) == 44
    for command in (["report", "--format", "md"], ["show", run["id"]]):
        assert "chair_train_00.off is truncated" in call(*command, "--store", tmp_path / "runs")
    write(data, files)
    prepared = shapes_json("data", "prepare", data, "--for", "mine.yaml", cwd=tmp_path)
    assert prepared == {"shapes": 45, "prepared": 1, "skipped": 0}


def test_a_search_stops_laggards_and_never_repeats_a_config(own_folder, furniture):
    search = {
        "metric": "val_map",
        "trials": 4,
        "rungs": [1, 2, 3],
        "ranges": {"code_size": ["1", "2", "3", "8", "16", "32"]},
    }
    sweep = {"trainer": "autoencoder:Autoencoder", "base": {"epochs": 5}, "search": search}
    write(own_folder, {"mine.yaml": json.dumps(sweep)})
    first = shapes_json("sweep", "mine.yaml", "--data", furniture, cwd=own_folder)
    write(own_folder, {"mine.yaml": json.dumps(sweep | {"search": search | {"trials": 9}})})
    second = shapes_json("sweep", "mine.yaml", "--data", furniture, cwd=own_folder)
    assert second[:4] == first and sorted(run["config"]["code_size"] for run in second) == [1, 2, 3, 8, 16, 32]
    assert {run["status"] for run in second} == {"finished", "stopped"}
