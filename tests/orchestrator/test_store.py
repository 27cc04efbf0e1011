"""Runs in the store: ownership, damage and changes of code."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from orchestrator import attempt, jobs
from orchestrator.cli.running import Runner
from orchestrator.plan import Options, Plan
from orchestrator.store import checkpoints, heartbeat
from orchestrator.store.claim import claim
from orchestrator.store.files import Store
from orchestrator.store.runs import find_run, load_run
from tests.support import SMALL_VIPGAN, run_in_process
from trainers import loop
from trainers.data.sources import open_dataset
from trainers.errors import InputError


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def path_of(run, name):
    return Path(run.store.root, run.latest.folder, name)


def test_a_run_has_one_owner_at_a_time(store):
    inside, overlaps = [], []

    def work():
        with claim(store, "abc") as folder:
            inside.append(folder)
            overlaps.append((len(inside), load_run(store, "abc").status))
            time.sleep(0.05)
            inside.remove(folder)

    threads = [threading.Thread(target=work) for _ in range(6)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert overlaps == [(1, "running")] * 6


def test_a_heartbeat_stops_with_its_process_or_with_time():
    (ended := subprocess.Popen([sys.executable, "-c", ""])).wait()
    beat = heartbeat.beat()
    assert heartbeat.is_alive(beat) and not heartbeat.is_alive(beat | {"pid": ended.pid})
    elsewhere = beat | {"table": "another machine", "pid": ended.pid}
    assert heartbeat.is_alive(elsewhere) and not heartbeat.is_alive(elsewhere | {"time": time.time() - 61})


def test_two_checkpoints_are_kept_and_a_truncated_one_is_passed_over(store):
    for epochs in range(1, 6):
        checkpoints.save_checkpoint(store, "runs/abc/0001-a", {"history": [{}] * epochs})
    run = load_run(store, "abc")
    assert len(run.latest.sizes) == 4 and len(checkpoints.newest_checkpoint(run.attempts)["history"]) == 5
    path = path_of(run, "checkpoint-000005.pt")
    path.write_bytes(path.read_bytes()[:-1])
    assert len(checkpoints.newest_checkpoint(run.attempts)["history"]) == 4


@pytest.mark.parametrize("name", ["outputs.npz", "result.json", "scores.json", "../run.json"])
def test_a_damaged_run_says_so_and_is_made_again(store, furniture, name):
    run = load_run(store, run_in_process(store, "vipgan", furniture, **SMALL_VIPGAN))
    metrics = run.metrics
    path_of(run, name).write_bytes(path_of(run, name).read_bytes()[:40])
    assert load_run(store, run.id).status in ("failed", "interrupted")
    again = load_run(store, run_in_process(store, "vipgan", furniture, **SMALL_VIPGAN))
    assert again.status == "finished" and again.metrics == metrics


def test_a_later_format_is_refused_and_left_alone(store, furniture):
    run = load_run(store, run_in_process(store, "vipgan", furniture, **SMALL_VIPGAN))
    path_of(run, "../run.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        find_run(store, run.id)


def test_new_scoring_code_scores_again_without_training(store, furniture, monkeypatch):
    first = load_run(store, run_in_process(store, "vipgan", furniture, **SMALL_VIPGAN))
    for module in (jobs, attempt):
        monkeypatch.setattr(module, "scoring_code", lambda: "new")
    monkeypatch.setattr(loop, "train", None)
    second = load_run(store, run_in_process(store, "vipgan", furniture, **SMALL_VIPGAN))
    assert second.scores()["code"] == "new" and [a.folder for a in second.attempts] == [first.latest.folder]


def test_other_codes_work_is_never_used_silently_and_outlives_a_failed_rerun(store, furniture, monkeypatch):
    old = load_run(store, run_in_process(store, "vipgan", furniture, **SMALL_VIPGAN))
    plan = Plan("p")
    plan.add("vipgan", SMALL_VIPGAN, 0, {"main": open_dataset(str(furniture))}, Options({}))
    for module in (jobs, attempt):
        monkeypatch.setattr(module, "training_code", lambda trainer: "new")
    with pytest.raises(InputError, match=r"other code[\s\S]*--reuse.*--rerun"):
        Runner(store, None).pending(plan)
    assert Runner(store, None, reuse=True).pending(plan) == []
    [job] = Runner(store, None, rerun=True).pending(plan)
    attempt.carry_out(store, job, lambda *_: 1 / 0)
    kept = load_run(store, old.id)
    assert (kept.status, kept.latest.folder, kept.attempts[0].result["status"]) == (
        "finished",
        old.latest.folder,
        "failed",
    )
    attempt.carry_out(store, job, attempt.train_here)
    assert load_run(store, old.id).latest.provenance["code"] == ["new"] and Runner(store, None).pending(plan) == []
