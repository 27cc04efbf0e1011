"""Kills parts of running sweeps at random, and checks the results: python -m tests.soak [KILLS [SEED]]"""

import contextlib
import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil

from orchestrator.store.files import Store
from orchestrator.store.runs import load_runs
from tests.support import SHAPES, SMALL_VIPGAN, demo_files, sweep_in_process, wait_for, write

SWEEP = {"trainer": "vipgan", "base": SMALL_VIPGAN | {"epochs": 25}, "grid": {"alpha": [1, 2, 3, 4]}}
TARGETS = {"worker": 5, "node": 1, "engine": 1, "command": 1, "Ctrl-C": 1}  # and their odds


def is_alive(process):
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def victims(command, family, target):
    """Only ever among the processes that the command started."""
    if target in ("command", "Ctrl-C"):
        return [command]
    marks = {"worker": ("ray::RayTrainWorker", "ray::ImplicitFunc", "ray::_prepare"), "node": ("raylet",)}
    found = []
    for process in family:
        with contextlib.suppress(psutil.Error):
            program = " ".join(process.cmdline()[:1]).rpartition("/")[2]
            if process.ppid() == command.pid if target == "engine" else program.startswith(marks[target]):
                found.append(process)
    return found


def one_command(arguments, store, chance, counts, kills, finished):
    """Until it ends, by itself or by a kill. Returns its exit status."""
    command, family = (
        psutil.Popen([SHAPES, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
        set(),
    )
    strike_at, ending, deadline = None, False, time.monotonic() + 600
    while command.poll() is None:
        assert time.monotonic() < deadline, "the command hangs"
        with contextlib.suppress(psutil.Error):
            family |= set(command.children(recursive=True))
        if strike_at is None and victims(command, family, "worker"):
            strike_at = time.monotonic() + chance.uniform(0, 7)
        if strike_at and time.monotonic() > strike_at and counts.total() < kills and not ending:
            [target] = chance.choices(list(TARGETS), list(TARGETS.values()))
            finished |= {run.id: run.done.folder for run in load_runs(store).values() if run.done}
            if found := victims(command, family, target):
                with contextlib.suppress(psutil.Error):
                    chance.choice(found).send_signal(signal.SIGINT if target == "Ctrl-C" else signal.SIGKILL)
                    counts[target] += 1
                    strike_at, ending = None, target != "worker"
        time.sleep(0.2)
    wait_for(lambda: not any(map(is_alive, family)), 30)
    return command.wait()


def soak(folder, kills, seed):
    data, sweep = write(folder / "data", demo_files()), write(folder, {"s.yaml": json.dumps(SWEEP)}) / "s.yaml"
    sweep_in_process(Store(folder / "calm"), sweep, data)
    calm, chance, counts = load_runs(Store(folder / "calm")), random.Random(seed), Counter()
    sweeps = commands = resumed = worst = 0
    while counts.total() < kills:
        store, finished, sweeps = Store(folder / f"store-{sweeps}"), {}, sweeps + 1
        arguments = ["sweep", sweep, "--data", data, "--store", store.location, "--workers", 1 + (sweeps % 3 == 2)]
        limit, status = min(kills, counts.total() + 17), None
        while status != 0:
            before, commands = counts.total(), commands + 1
            status = one_command(arguments, store, chance, counts, limit, finished)
            assert status == 0 or counts.total() > before, f"an undisturbed command ended with {status}"
        runs = load_runs(store)
        assert runs.keys() == calm.keys() and all(runs[key].done.folder == kept for key, kept in finished.items())
        assert not any(attempt.checkpoints for run in runs.values() for attempt in run.attempts)
        resumed += sum(bool(a.provenance.get("resumed_at_epoch")) for run in runs.values() for a in run.attempts)
        for key, run in runs.items():
            worst = max(worst, float(np.abs(run.outputs()["features"] - calm[key].outputs()["features"]).max()))
        print(f"sweep {sweeps}: {dict(counts)}", file=sys.stderr, flush=True)
    assert worst < 2e-2, worst  # features are about 2; other numbers of workers and threads round otherwise
    return {"kills": counts, "sweeps": sweeps, "commands": commands, "resumed": resumed, "largest difference": worst}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(json.dumps(soak(Path(name), *map(int, (sys.argv[1:] + ["50", "0"][len(sys.argv) - 1 :])))))
