"""Runs `shapes` commands against two Ray nodes and a bucket. Only for use in a network and PID namespace."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

from orchestrator.engine.settings import apply_settings

folder, commands = Path(sys.argv[1]), json.loads(sys.argv[2])
assert os.getpid() == 1, "everything that this starts must end with it"
apply_settings(embedded=True)
os.environ |= {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_DEFAULT_REGION": "us-east-1"}
os.environ |= {"AWS_ENDPOINT_URL": "http://127.0.0.1:9000", "GLOO_SOCKET_IFNAME": "lo", "SHAPES_STORE": "s3://lab/runs"}

import boto3  # noqa: E402
from moto.server import ThreadedMotoServer  # noqa: E402
from ray._private.node import Node  # noqa: E402
from ray.cluster_utils import Cluster  # noqa: E402

ThreadedMotoServer("127.0.0.1", 9000, verbose=False).start()
boto3.client("s3").create_bucket(Bucket="lab")
with mock.patch.object(Node, "start_api_server"):  # as in the embedded engine
    cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False})
cluster.add_node(num_cpus=1)
printed = []
for command in commands:
    words = [printed[-1]["id"] if word == "RUN" else word for word in command]
    shapes = [Path(sys.executable).with_name("shapes"), *words, "--address", cluster.address, "--json"]
    printed.append(json.loads(subprocess.run(shapes, stdout=subprocess.PIPE, check=True).stdout))
(folder / "printed.json").write_text(json.dumps(printed))
os._exit(0)
