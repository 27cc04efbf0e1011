"""The baselines for a sweep: by_hand SWEEP STORE tune|train. Trials train and score as ours, and keep nothing."""

import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from orchestrator.engine.settings import EMBEDDED, EVERYWHERE

for name in EVERYWHERE.keys() & os.environ.keys():  # Ray's own defaults, but for those that reach outside
    if not name.startswith("MALLOC"):
        del os.environ[name]
os.environ |= EMBEDDED | {"RAY_USAGE_STATS_ENABLED": "0", "GLOO_SOCKET_IFNAME": "lo"}

import ray  # noqa: E402
from ray import tune  # noqa: E402
from ray._private.node import Node  # noqa: E402

from orchestrator.request import read_requests  # noqa: E402
from orchestrator.store.files import Store  # noqa: E402


def train_and_score(config: dict) -> dict[str, float]:
    from orchestrator.store.prepared import open_inputs
    from trainers import loop
    from trainers.distributed import Worker
    from trainers.evaluation.score import score
    from trainers.vipgan.trainer import Trainer

    settings, dataset = config["settings"], ray.get(config["data"][0])
    inputs = open_inputs(Store(config["store"]), settings.products(), {"main": dataset}, labelled=False)
    outcome = loop.train(loop.build(Trainer, settings, inputs, Worker()))
    return {"map": score(outcome.outputs, dataset, inputs, settings).metrics["map"]}


def drive_train(config: dict) -> None:
    from ray.train import RunConfig, ScalingConfig, report
    from ray.train.torch import TorchTrainer
    from ray.tune.integration.ray_train import TuneReportCallback

    place = RunConfig(tune.get_context().get_trial_id(), config["scratch"], callbacks=[TuneReportCallback()])
    TorchTrainer(
        lambda config: report(train_and_score(config)),
        train_loop_config=config,
        scaling_config=ScalingConfig(num_workers=1),
        run_config=place,
    ).fit()


def main(sweep: str, store: str, way: str) -> None:
    [request] = read_requests(sweep, [], None, None, 1, {})
    plan = request.plan(Store(Path(store, "none")))
    with tempfile.TemporaryDirectory() as scratch, mock.patch.object(Node, "start_api_server"):
        ray.init("local", include_dashboard=False, object_store_memory=2**29, _temp_dir=scratch)
        space = {"store": store, "scratch": scratch, "data": [ray.put(*plan.datasets.values())]}
        results = tune.Tuner(
            train_and_score if way == "tune" else tune.with_resources(drive_train, {"memory": 1}),
            param_space=space | {"settings": tune.grid_search([spec.settings for spec in plan.runs.values()])},
            tune_config=tune.TuneConfig(
                reuse_actors=way == "tune", max_concurrent_trials=int(ray.cluster_resources()["CPU"])
            ),
            run_config=tune.RunConfig(storage_path=scratch, verbose=0),
        ).fit()
        assert not results.errors, results.errors
        ray.shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
