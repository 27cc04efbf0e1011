"""A sweep of 20 short trials from the shell, against the same trials in Ray written by hand. The data is ready."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Ratio, in_turns, seconds

SHAPES = Path(sys.executable).with_name("shapes")
BASE = {"epochs": 1, "epoch_size": 128, "components": 32, "width": 32, "memory_size": 32}
RATES = [round(1e-4 * (1 + at), 4) for at in range(20)]
# Ray Train's rendezvous listens on every interface, so all sides run where there is only loopback.
ALONE = ["unshare", "-rn", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh"]


def run(*words: object) -> None:
    subprocess.run([*ALONE, *map(str, words)], check=True, capture_output=True)


def measure(meshes: str) -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as name:
        sweep, store = Path(name, "short.yaml"), Path(name, "store")
        sweep.write_text(json.dumps({"trainer": "vipgan", "base": BASE, "grid": {"learning_rate": RATES}}))
        run(SHAPES, "data", "prepare", "demo", "--for", sweep, "--store", store)

        def ours() -> None:
            shutil.rmtree(store / "runs", ignore_errors=True)
            run(SHAPES, "sweep", sweep, "--store", store)

        by_hand = partial(run, sys.executable, "-m", "benchmarks.by_hand", sweep, store)
        bare, mine = in_turns(partial(by_hand, "tune"), ours)
        work = f"A sweep of {len(RATES)} short trials"
        yield Ratio("sweep:bare", work, "bare Tune, reused actors", bare, mine, "ours with its store and report")
        yield Ratio(
            "sweep", work, "Train inside Tune", [seconds(partial(by_hand, "train"))], mine, "the baseline ran once"
        )
