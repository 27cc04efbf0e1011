"""The cluster files, and what a command makes of them, with no cluster."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ray.autoscaler._private.util import prepare_config, validate_config
from ruamel.yaml import YAML

from orchestrator import bundle
from orchestrator.cluster import durable_store, refuse_rented_disk, workers_to_rent
from orchestrator.resources import Node, Share, check_workers, divide
from orchestrator.store.files import Store
from orchestrator.yamlfile import read_yaml
from tests.support import ROOT, shapes, write
from trainers.errors import InputError


def load(name):
    return YAML(typ="safe").load(ROOT / name)


def merged(name):
    validate_config(config := prepare_config(load(name)))
    return config


def as_on_the_head(name):
    return read_yaml(json.dumps(merged(name)), name)


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_the_aws_file_is_safe_once_merged_with_rays_defaults():
    config = merged("cluster.yaml")
    kinds = config["available_node_types"]
    assert config["auth_mode"] == "token" and 0 < config["max_workers"] <= 8 and kinds.keys() == {"head", "gpu"}
    assert (kinds["gpu"]["min_workers"], kinds["gpu"]["node_config"]["InstanceMarketOptions"]["MarketType"]) == (
        0,
        "spot",
    )
    for kind in kinds.values():  # with these given, Ray creates neither its open group nor its broad role
        assert kind["node_config"]["SecurityGroupIds"] and kind["node_config"]["IamInstanceProfile"]
    commands = [one for key, some in config.items() if key.endswith(("setup_commands", "ray_commands")) for one in some]
    assert len(commands) >= 3 and all("cluster/node.sh" in command for command in commands)
    script = (ROOT / "cluster" / "node.sh").read_text()
    assert "--dashboard-host=127.0.0.1" in script and "0.0.0.0" not in script + json.dumps(config)
    assert "ray==" in (ROOT / "constraints.txt").read_text()
    assert all(Path(source).exists() for source in config["file_mounts"].values())


def test_a_lab_is_set_up_and_started_as_aws_is():
    aws, lab = merged("cluster.yaml"), merged("cluster/lab.yaml")
    for key in ("auth_mode", "file_mounts", *(k for k in aws if k.endswith(("setup_commands", "ray_commands")))):
        assert aws[key] == lab[key], key


def test_the_stack_is_valid_and_opens_nothing_to_the_world():
    subprocess.run([Path(sys.executable).with_name("cfn-lint"), "cluster/aws-stack.yaml"], check=True)
    parts = {name: part["Properties"] for name, part in load("cluster/aws-stack.yaml")["Resources"].items()}
    assert [(r["FromPort"], r["CidrIp"]) for r in parts["Nodes"]["SecurityGroupIngress"]] == [
        (22, {"Ref": "YourAddress"})
    ]
    assert "Policies" not in parts["WorkerRole"]
    for policy in (parts["UseStore"], *parts["HeadRole"]["Policies"]):
        for rule in policy["PolicyDocument"]["Statement"]:
            actions = [rule["Action"]] if isinstance(rule["Action"], str) else rule["Action"]
            assert not any("*" in action for action in actions)
            assert rule.get("Resource") != "*" or "Condition" in rule or all(":Describe" in one for one in actions)


def test_workers_that_the_autoscaler_can_add_are_counted():
    nodes = workers_to_rent(as_on_the_head("cluster.yaml"))
    assert divide(nodes, 100, 1) == Share(8, 1, 8) and divide(nodes, 100, 4) == Share(8, 1, 2)
    assert divide(nodes, 100, 1, per_gpu=3) == Share(2, 0.3333, 24)
    with pytest.raises(InputError, match="--workers 9 needs 9 GPUs; the cluster has 8"):
        check_workers(9, nodes, "the cluster")
    assert not workers_to_rent(as_on_the_head("cluster/lab.yaml")) and not workers_to_rent({})


@given(st.integers(1, 128), st.integers(1, 500), st.integers(1, 64), st.integers(1, 200))
def test_no_more_runs_fit_on_a_node_than_its_memory_holds(cpus, memory, needed, runs):
    share = divide([Node(cpus, 0, memory)], runs, 1, memory=needed)
    assert cpus // share.cpus <= max(1, memory // needed) and 1 <= share.runs_at_once <= cpus // share.cpus
    assert divide([Node(cpus)], runs, 1).runs_at_once == min(runs, cpus)


def test_a_job_refuses_a_store_that_would_vanish(tmp_path):
    aws = as_on_the_head("cluster.yaml")
    for store, cause in {None: "names no store", "runs": "with the job", str(tmp_path): "temporary"}.items():
        with pytest.raises(InputError, match=cause):
            durable_store(store, aws)
    with pytest.raises(InputError, match="ray down"):
        refuse_rented_disk(Store("/dev/shm/runs"), aws)
    assert durable_store(None, aws | {"metadata": {"store": "s3://lab/runs"}}) == "s3://lab/runs"
    assert durable_store("/shared/runs", as_on_the_head("cluster/lab.yaml")) == "/shared/runs"


def test_a_job_carries_the_users_code_and_small_data_and_nothing_else(tmp_path, monkeypatch):
    files = {"carried.py": "from carried_help import Autoencoder", "secret.env": "key", "big/a.off": "x" * 2000}
    files |= {"carried_help.py": (ROOT / "examples" / "autoencoder.py").read_text(), "small/a b.off": "x"}
    monkeypatch.chdir(write(tmp_path, files | {"s.yaml": "trainer: carried:Autoencoder\ndata: small"}))
    monkeypatch.setattr(bundle, "MOST_BYTES", 1000)
    words = [
        ("", "s.yaml", "sweep"),
        ("--data", "judge=big", "data"),
        ("--set", "name=$(x); y", ""),
        ("--json", "", ""),
    ]
    bundle.Bundle().write(bundle.Order(["sweep"], words, None, ""), tmp_path / "job.zip")
    with zipfile.ZipFile(tmp_path / "job.zip") as archive:
        order = bundle.Order(**json.loads(archive.read(bundle.ORDER)))
        assert {Path(name).name for name in archive.namelist()} == {
            bundle.ORDER,
            "carried.py",
            "carried_help.py",
            "s.yaml",
            "a b.off",
        }
        assert order.arguments[:-1] == [f"--data=judge={tmp_path}/big", "--set=name=$(x); y", "--json", "--"]
        assert archive.read(order.arguments[-1].replace("s.yaml", "small/a b.off")) == b"x"


def test_a_job_refuses_a_cluster_with_other_code(tmp_path):
    bundle.Bundle().write(bundle.Order(["doctor"], [], "/shared/runs", "other"), tmp_path / "job.zip")
    shutil.unpack_archive(tmp_path / "job.zip", tmp_path)
    done = subprocess.run(
        [sys.executable, "-m", "orchestrator.engine.job"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 2 and "`ray up` again" in done.stderr
    assert "--detach is for a job" in shapes("train", "vipgan", "--detach", status=2, cwd=tmp_path).stderr
