"""Times the commands that start no Ray, on a store of finished runs: python -m benchmarks.commands STORE FILE DATA"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import seconds

SHAPES = Path(sys.executable).with_name("shapes")


def commands(store: str, shape: str, data: str) -> list[list[str]]:
    listed = json.loads(subprocess.check_output([SHAPES, "runs", "--json", "--store", store]))
    finished = [run for run in listed if run["status"] == "finished" and run["config"]["epochs"]]
    usual = sorted(finished, key=lambda run: run["metrics"].get("coverage", 0))  # not one whose samples are empty
    runs = {run["config"].get("task", run["trainer"]): run["id"] for run in usual}
    uses = {
        "vipgan": [["embed", shape, "--out", "f.npz"], ["search", shape], ["rank", "--out", "lists"]],
        "synthesis": [["sample", "--out", "samples"]],
        "recovery": [["recover", shape, "--out", "recovered"]],
        "superres": [["upscale", shape, "--out", "upscaled"]],
        "cooperative": [["interpolate", "0", shape, "--out", "path"], ["arithmetic", "0", "1", "2", "--out", "sum"]],
    }
    found = [["runs"], ["show", listed[0]["id"]], ["settings", "descriptor"], ["doctor"], ["data", "check", data]]
    found += [["sweep", "vipgan-ablation", "--dry-run", "--data", data], ["report", "--format", "csv"], ["report"]]
    return found + [[name, runs[kind], *rest] for kind in uses.keys() & runs.keys() for name, *rest in uses[kind]]


def main(store: str, shape: str, data: str) -> None:
    store, shape, data = (str(Path(one).absolute()) if Path(one).exists() else one for one in (store, shape, data))
    with tempfile.TemporaryDirectory() as folder:
        for words in [["--help"], *([*words, "--store", store] for words in commands(store, shape, data))]:
            taken = seconds(partial(subprocess.run, [SHAPES, *words], cwd=folder, check=True, capture_output=True))
            print(f"{taken:6.2f} s  shapes {' '.join(words[:3])}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
