"""A researcher's use of a cluster, from `ray up` to `ray down`. Run by test_cluster.py, in namespaces of its own."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import torch

from orchestrator.store.files import Store
from orchestrator.store.runs import load_run, load_runs
from tests import cluster_lab as lab
from tests.support import ROOT, SMALL_VIPGAN, demo_files, run_in_process, sets, shapes, shapes_json, wait_for, write

RAY = Path(sys.executable).with_name("ray")
SERVER = ["--address", "http://127.0.0.1:8265"]
STORE = ["--store", "s3://lab/runs"]


def step(text):
    print(time.strftime("%X"), text, flush=True)


def ray(*words):
    subprocess.run([RAY, *words], cwd=ROOT, check=True, stdin=subprocess.DEVNULL)


def same_as_alone(run_id, trainer, **settings):
    alone = Store(folder / "alone")
    assert run_in_process(alone, trainer, folder / "shapes", **settings) == run_id
    ours, theirs = (load_run(store, run_id).outputs()["features"] for store in (bucket, alone))
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def in_training(known):
    runs = [run for run in load_runs(bucket).values() if run.id not in known and run.status == "running"]
    return next((run for run in runs if run.attempts[0].checkpoints), None)


def ray_processes(address):
    family = psutil.Process(machines[address].pid).children(recursive=True)
    return [one for one in family if one.status() != "zombie" and one.name().startswith(("ray", "gcs", "python"))]


torch.set_num_threads(1)  # as on the nodes: training magnifies a difference in the order of sums
config, machines = lab.build()
folder, bucket = write(Path("/tmp/work"), {f"shapes/{n}": c for n, c in demo_files().items()}), Store("s3://lab/runs")
shutil.copy(ROOT / "examples" / "autoencoder.py", folder)
sys.path.append(str(folder))
write(folder, {"mine.yaml": "trainer: autoencoder:Autoencoder\ndata: shapes\ngrid:\n  code_size: [4, 8, 16]\n"})

step("ray up")
ray("up", "-y", config)
subprocess.Popen([RAY, "dashboard", config], cwd=ROOT, stdin=subprocess.PIPE)
wait_for(lambda: lab.answers("127.0.0.1", 8265))
assert not lab.answers(lab.HEAD, 8265)
assert "auth_token" in shapes("jobs", status=2, env=os.environ | {"RAY_AUTH_TOKEN": "wrong"}).stderr

step("a sweep of the user's own trainer and data, which outlives its command")
job = shapes_json("sweep", "mine.yaml", "--detach", *SERVER, cwd=folder)
followed = shapes("follow", job["id"][:6])
assert len(json.loads(followed.stdout)) == 3 and "Training" in followed.stderr, followed
runs = shapes_json("runs", *STORE)
assert len(runs) == 3
for run in runs:
    same_as_alone(run["id"], "autoencoder:Autoencoder", code_size=run["config"]["code_size"])

step("refusals")
train = ["train", "vipgan", "--data", folder / "shapes", *SERVER]
assert "vanish with the job" in shapes(*train, "--store", "runs", status=2).stderr
said = shapes(*train, "--workers", 3, status=2).stderr
assert "needs 3 CPUs; the cluster has 2" in said, said

step("DDP over two nodes, while the bucket goes away for 20 s")
settings = SMALL_VIPGAN | {"epochs": 20}
job = shapes_json(*train, *sets(settings), "--workers", 2, "--detach")
run = wait_for(lambda: in_training([]), 300)
lab.sh(f"ip address del {lab.BUCKET}/32 dev lab; sleep 20; ip address add {lab.BUCKET}/32 dev lab")
shapes("follow", job["id"])
assert load_run(bucket, run.id).latest.provenance["workers"] == 2
same_as_alone(run.id, "vipgan", **settings)

step("a job is stopped, repeated, and loses its node")
settings = SMALL_VIPGAN | {"epochs": 80}
write(folder, {"long.yaml": json.dumps({"trainer": "vipgan", "base": settings})})
long = ["sweep", folder / "long.yaml", "--data", folder / "shapes", "--detach", *SERVER]
job = shapes_json(*long)
run = wait_for(lambda: in_training([]), 300)
assert shapes_json("stop", job["id"])["status"] == "stopped"
job = shapes_json(*long)
wait_for(lambda: len((now := load_run(bucket, run.id)).attempts) == 2 and now.attempts[0].provenance, 300)
table = load_run(bucket, run.id).attempts[0].record("heartbeat.json")["table"].split()[1]
[lost] = [a for a in lab.WORKERS if Path(f"/proc/{ray_processes(a)[0].pid}/ns/pid").readlink().name == table]
machines[lost].kill()
shapes("follow", job["id"])
assert len(load_run(bucket, run.id).attempts) == 3 and load_run(bucket, run.id).latest.provenance["resumed_at_epoch"]
same_as_alone(run.id, "vipgan", **settings)
assert [job["status"] for job in shapes_json("jobs")][-2:] == ["stopped", "succeeded"]

step("ray down, then the report and a search from outside")
ray("down", "-y", config)
wait_for(lambda: not any(ray_processes(address) for address in machines if address != lost), 300)
shapes("report", *STORE, "--out", folder / "report.html")
assert run.id in (folder / "report.html").read_text()
assert "chair" in shapes("search", run.id, next(folder.glob("shapes/chair/test/*")), *STORE).stdout
step("done")
