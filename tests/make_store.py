"""Makes a release's fixture for test_release.py: python -m tests.make_store tests/stores/VERSION.zip"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from orchestrator.store.files import Store
from tests.support import SMALL_VIPGAN, call, demo_files, sweep_in_process, write

BRIEF = {"epochs": 1, "epoch_size": 16, "resolution": 8}
DRAWING = BRIEF | {"samples": 6, "refiner_channels": "2,2", "hidden": "4"}
SWEEPS = {  # trainer, settings, metric and figure
    "views": ("vipgan", SMALL_VIPGAN | {"width": 16}, "map", "feature-arithmetic"),
    "features": ("descriptor", BRIEF | {"task": "features", "channels": "4", "crop": 8}, "map", "confusion"),
    "recovery": ("descriptor", BRIEF | {"task": "recovery", "channels": "2,2"}, "recovery_error", "repairs"),
    "synthesis": ("descriptor", DRAWING, "coverage", "samples"),
    "cooperative": ("cooperative", DRAWING | {"generator_hidden": "4", "detail_channels": 2}, "coverage", "latents"),
}

archive = Path(sys.argv[1]).absolute().with_suffix("")
with tempfile.TemporaryDirectory() as name:
    os.chdir(name)
    files = demo_files(["chair", "sofa"], 7, 3)
    write(Path("labelled"), files)
    write(Path("sofas"), {name.split("/")[2]: text for name, text in files.items() if "sofa" in name})  # need no judge
    kept = write(Path("kept"), {"shape.off": demo_files(seed=1)["chair/test/chair_test_00.off"]})
    store = ["--store", kept / "runs"]
    for sweep, (trainer, base, metric, figure) in SWEEPS.items():
        table = {"name": sweep, "rows": [{"label": "a"}], "columns": [{"label": "b", "metric": metric}]}
        Path(f"{sweep}.yaml").write_text(
            json.dumps({"trainer": trainer, "base": base, "tables": [table | {"figures": [figure]}]})
        )
        sweep_in_process(Store(kept / "runs"), f"{sweep}.yaml", "labelled" if metric == "map" else "sofas")
    write(kept, {"runs.json": call("runs", "--json", *store), "report.csv": call("report", "--format", "csv", *store)})
    for run in json.loads(call("runs", "--json", *store)):
        if "map" in run["metrics"]:
            call("embed", run["id"], kept / "shape.off", "--out", kept / f"{run['id']}.npz", *store)
    shutil.make_archive(str(archive), "zip", kept)
