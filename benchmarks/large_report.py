"""Times commands on a store of 1,000 runs, made of copies of one real run: python -m benchmarks.large_report"""

import json
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import seconds
from orchestrator.request import read_requests
from orchestrator.store.files import Store
from orchestrator.store.plans import save_plan

SHAPES = Path(sys.executable).with_name("shapes")
SMALL = {"components": 16, "width": 16, "memory_size": 16}  # only so that the copies take little disk


def fill(folder: Path) -> None:
    sweep = folder / "large.yaml"
    sweep.write_text(json.dumps({"trainer": "vipgan", "base": SMALL}))
    made = subprocess.run([SHAPES, "sweep", sweep, "--store", folder, "--json"], check=True, stdout=subprocess.PIPE)
    [attempt] = (folder / "runs" / json.loads(made.stdout)[0]["id"]).glob("0001-*")
    grid = {"alpha": list(range(11, 36)), "beta": list(range(1, 11))}
    sweep.write_text(json.dumps({"trainer": "vipgan", "base": SMALL, "grid": grid}))
    store, [request] = Store(folder), read_requests(str(sweep), [], None, None, 4, {})
    plan = request.plan(store)
    for spec in plan.runs.values():
        store.write_json(f"runs/{spec.id}/run.json", vars(spec))
        shutil.copytree(attempt, folder / "runs" / spec.id / attempt.name)
    save_plan(store, request.record(plan, "shapes sweep large.yaml --seeds 4"))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        fill(folder := Path(name))
        first = min((folder / "runs").iterdir()).name
        commands = [["runs"], ["runs", "--sort", "val_map"], ["show", first], ["report", "--format", "csv"], ["report"]]
        for words in [*commands, *(["sweep", "large.yaml", "--seeds", "4", *more] for more in (["--dry-run"], []))]:
            run = partial(subprocess.run, [SHAPES, *words, "--store", "."], cwd=folder, check=True, capture_output=True)
            print(f"{seconds(run):6.2f} s  shapes {' '.join(words)}", flush=True)


if __name__ == "__main__":
    main()
