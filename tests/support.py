"""What many tests need: small collections, inputs made without a store, and the command as a user runs it."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from orchestrator.attempt import carry_out, train_here
from orchestrator.cli.app import app
from orchestrator.cli.running import Runner
from orchestrator.cli.running import needs as needs_of
from orchestrator.methods import find_method
from orchestrator.plan import Options, Plan
from orchestrator.request import read_requests
from orchestrator.store.plans import save_plan
from orchestrator.store.prepared import places, write_shard
from trainers import loop
from trainers.data.demo import demo_archive
from trainers.data.geometry import read_geometry
from trainers.data.inputs import Inputs
from trainers.data.prepare import prepare
from trainers.data.sources import file_reader, open_dataset
from trainers.distributed import Worker

ROOT = Path(__file__).parent.parent
SHAPES = str(Path(sys.executable).with_name("shapes"))
SMALL_VIPGAN = {"backbone": "pixels", "components": 16, "width": 32, "memory_size": 16, "epochs": 2, "batch_size": 7}


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def demo_files(classes=("chair", "lamp", "table"), train=11, test=4, seed=0):
    with zipfile.ZipFile(demo_archive(seed)) as archive:
        return {
            name: archive.read(name)
            for name in archive.namelist()
            if name.split("/")[0] in classes and int(name[-6:-4]) < (train if "/train/" in name else test)
        }


@cache
def _prepared(location, products):
    dataset = open_dataset(location)
    read, made = file_reader(dataset), {}
    for shape in dataset.shapes:
        made[shape.key] = prepare(
            read_geometry([(n, read(n)) for n in shape.files], shape.up), [p for _, p in products]
        )
    return {name: np.stack([made[key][at] for key in dataset.keys]) for at, (name, _) in enumerate(products)}


def inputs_for(config, location):
    arrays = _prepared(str(location), tuple(config.products().items()))
    return Inputs.of(open_dataset(str(location)), None, arrays, config.uses_labels)


def make_trainer(name, location, worker=None, preset="quick", **overrides):
    method = find_method(name)
    config = method.config(method.resolve(preset, overrides))
    return loop.build(method.trainer(), config, inputs_for(config, location), worker or Worker())


def sets(values):
    return [word for key, value in values.items() for word in ("--set", f"{key}={value}")]


def shapes(*arguments, status=0, **options):
    done = subprocess.run([SHAPES, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stderr + done.stdout
    assert "Traceback" not in done.stderr
    return done


def shapes_json(*arguments, **options):
    return json.loads(shapes(*arguments, "--json", **options).stdout)


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return found


def needs(*programs):
    """Skips a test where a program is missing, except in CI, which installs them."""
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing) and not os.environ.get("CI"), reason=f"needs {', '.join(missing)}")


def run_in_process(store, trainer, data, seed=0, **overrides):
    """A real run in a real store, without the seconds that starting Ray takes."""
    dataset, plan = open_dataset(str(data)), Plan(trainer)
    spec = plan.add(trainer, overrides, seed, {"main": dataset}, Options({}))
    carry_out_plan(store, plan)
    return spec.id


def carry_out_plan(store, plan):
    runner = Runner(store, None)
    jobs = runner.pending(plan)
    runner.register(plan)
    for need in needs_of(plan, jobs):
        products = {str(product): product for product in sorted(need.products, key=str)}
        arrays, keys = _prepared(need.dataset.location, tuple(products.items())), plan.datasets[need.origin].keys
        for name, product in products.items():
            if not places(store, product).keys() >= set(keys):
                write_shard(store, product, dict(zip(keys, arrays[name], strict=True)))
    for job in jobs:
        carry_out(store, job, train_here)


def call(*arguments):
    """The command in this process, for those that start no Ray. Returns its stdout; errors are raised."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def sweep_in_process(store, name, data, seeds=1, **overrides):
    [request] = read_requests(str(name), [str(data)], None, None, seeds, overrides)
    carry_out_plan(store, plan := request.plan(store))
    save_plan(store, request.record(plan, f"shapes sweep {name}"))
    return plan
