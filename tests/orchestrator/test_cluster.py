"""Two Ray nodes and an S3 server on loopback, in namespaces of their own."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from orchestrator.store.files import Store
from orchestrator.store.runs import load_run
from tests.support import ROOT, SMALL_VIPGAN, needs, run_in_process, sets


@needs("unshare", "ip")
def test_a_run_over_two_nodes_into_a_bucket_equals_one_on_a_laptop(tmp_path, furniture):
    inside = ["unshare", "-rnpf", "--mount-proc", "--kill-child", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh"]
    if subprocess.run([*inside, "true"]).returncode:
        pytest.skip("this system does not allow namespaces")
    train = ["train", "vipgan", "--workers", "2", "--data", furniture, *sets(SMALL_VIPGAN)]
    commands = [["doctor"], train, ["embed", "RUN", furniture, "--out", tmp_path / "features.npz"]]
    script = [sys.executable, ROOT / "tests" / "two_nodes.py", tmp_path, json.dumps(commands, default=str)]
    done = subprocess.run([*inside, *script], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-3000:]
    doctor, run, embedded = json.loads((tmp_path / "printed.json").read_text())
    assert len(doctor["machines"]) == 3 and not doctor["problems"]
    alone = load_run(
        Store(tmp_path / "runs"), run_in_process(Store(tmp_path / "runs"), "vipgan", furniture, **SMALL_VIPGAN)
    )
    assert (run["id"], run["provenance"]["workers"], embedded["shapes"]) == (alone.id, 2, 45)
    np.testing.assert_allclose([e["loss"] for e in run["history"]], [e["loss"] for e in alone.history], rtol=1e-4)


@pytest.mark.slow
def test_from_ray_up_to_ray_down():
    missing = [name for name in ("unshare", "ip", "ssh", "/usr/sbin/sshd", "rsync", "weed") if not shutil.which(name)]
    assert not missing and os.geteuid() == 0, f"this test needs root, and these programs: {missing}"
    inside = ["unshare", "-npmf", "--mount-proc", "--kill-child"]
    subprocess.run([*inside, sys.executable, "-m", "tests.cluster_week"], cwd=ROOT, check=True, timeout=1500)
