"""python -m benchmarks [PART]... [--meshes FOLDER]: prints a table, and keeps the medians in build/bench.json."""

import argparse
import importlib
import json
import os
import sys
from pathlib import Path

from orchestrator.engine.settings import EVERYWHERE

PARTS = ("energy", "vipgan", "meshes", "scaling", "sweep")
FILE = Path("build/bench.json")


def main() -> None:
    if not EVERYWHERE.items() <= os.environ.items():  # both sides get the allocator's settings, read at start-up
        os.execve(sys.executable, sys.orig_argv, os.environ | EVERYWHERE)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--meshes", default="demo", help="the collection to render and voxelise")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'")
    medians = json.loads(FILE.read_text()) if FILE.exists() else {}
    FILE.parent.mkdir(exist_ok=True)
    print("| Work | Baseline | Its time | Ours | Ratio (range) | |\n| --- | --- | ---: | ---: | ---: | --- |")
    for part in asked.parts or PARTS:
        for ratio in importlib.import_module(f"benchmarks.{part}").measure(asked.meshes):
            print(ratio, flush=True)
            medians[ratio.key] = round(ratio.median, 3)
            FILE.write_text(json.dumps(medians, indent=2) + "\n")


if __name__ == "__main__":
    main()
