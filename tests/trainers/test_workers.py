"""Every trainer gives the same result on any number of workers, and after resuming on another number."""

import copy
import datetime

import pytest
import torch
import torch.distributed as dist
import torch.multiprocessing

from orchestrator.engine.settings import LOOPBACK
from tests.support import SMALL_VIPGAN, make_trainer
from trainers import loop
from trainers.distributed import Worker

# Odd numbers of chains and shapes make uneven shards, and a batch of one leaves a worker with none.
ENERGY = {"epochs": 2, "epoch_size": 9, "batch_size": 3, "steps": 3, "samples": 3, "noise_epochs": 1, "resolution": 16}
SYNTHESIS = ENERGY | {"chains": 5, "hidden": "16,16", "refiner_channels": "4,4", "refiner_every": 2, "refiner_batch": 1}
CONDITIONAL = ENERGY | {"channels": "4,4", "kernels": "4,3", "strides": "2,2", "crop": 8}
CASES = {
    "vipgan": ("vipgan", SMALL_VIPGAN | {"memory_std": 0.02, "conditional": True}),
    "vipgan, empty shard": ("vipgan", SMALL_VIPGAN | {"batch_size": 1, "epoch_size": 4, "mode": "unknown"}),
    "persistent chains": ("descriptor", SYNTHESIS | {"persistent": True, "restart_share": 0.3}),
    "one update an epoch": ("descriptor", SYNTHESIS | {"updates": "epoch", "chains": 1}),
    "recovery": ("descriptor", CONDITIONAL | {"task": "recovery"}),
    "denoising": ("descriptor", CONDITIONAL | {"task": "recovery", "objective": "denoising", "hidden": "4"}),
    "kin": (
        "vipgan",
        SMALL_VIPGAN
        | {"view_start": 1, "kin_metric": True, "kin_pull": 0.3, "kin": 3, "positions": True, "mode": "unknown"},
    ),
    "superres, empty shard": ("descriptor", CONDITIONAL | {"task": "superres", "batch_size": 1, "epoch_size": 3}),
    "features": ("descriptor", CONDITIONAL | {"task": "features", "pooling": "2,2", "hidden": ""}),
    "cooperative": ("cooperative", SYNTHESIS | {"generator_hidden": "8", "draft_noise": 0.1}),
    "judge": ("judge", {"epochs": 2, "epoch_size": 9, "batch_size": 3, "channels": "4,4,4", "features": 8}),
}


class FirstCheckpoint(loop.Session):
    checkpoint = None

    def save(self, checkpoint):
        self.checkpoint = self.checkpoint or copy.deepcopy(checkpoint)


def run(case, data, worker, checkpoint=None):
    name, settings = CASES[case]
    trainer, session = make_trainer(name, data, worker, **settings), FirstCheckpoint()
    outcome = loop.train(trainer, session, copy.deepcopy(checkpoint))
    assert outcome.status == "finished"
    state = {name: part.state_dict() for name, part in vars(trainer).items() if name in ("model", "memory", "chains")}
    floats = {name: torch.from_numpy(values) for name, values in outcome.outputs.items() if "features" in name}
    return {"state": state, "outputs": floats, "history": outcome.history}, session.checkpoint


def on_one_of_two(rank, folder, data, checkpoints):
    torch.set_num_threads(1)
    dist.init_process_group("gloo", f"file://{folder}/meet", datetime.timedelta(seconds=120), 2, rank)
    worker = Worker(0, rank, 2)
    results = {case: [run(case, data, worker, start)[0] for start in (None, checkpoints[case])] for case in CASES}
    torch.save(results, folder / f"{rank}.pt")
    dist.destroy_process_group()


@pytest.fixture(scope="module")
def alone(furniture):
    return {case: run(case, furniture, Worker()) for case in CASES}


@pytest.fixture(scope="module")
def together(alone, furniture, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLOO_SOCKET_IFNAME", LOOPBACK)
        torch.multiprocessing.spawn(on_one_of_two, (folder, furniture, {case: alone[case][1] for case in CASES}), 2)
    return [torch.load(folder / f"{rank}.pt") for rank in range(2)]


def assert_close(result, expected):
    torch.testing.assert_close(result, expected, atol=2e-4, rtol=2e-3)


@pytest.mark.parametrize("case", CASES)
def test_two_workers_equal_one(alone, together, case):
    assert_close(together[0][case][0], alone[case][0])
    torch.testing.assert_close(together[0][case][0], together[1][case][0], atol=0, rtol=0)


@pytest.mark.parametrize("case", CASES)
def test_a_checkpoint_of_one_worker_resumes_on_two(alone, together, case):
    assert len(alone[case][1]["history"]) == 1
    assert_close(together[0][case][1], alone[case][0])


@pytest.mark.parametrize("case", CASES)
def test_resuming_is_exact(alone, furniture, case):
    torch.testing.assert_close(run(case, furniture, Worker(), alone[case][1])[0], alone[case][0], atol=0, rtol=0)


@pytest.mark.parametrize("case", ["vipgan", "cooperative"])
def test_another_seed_gives_another_result(alone, furniture, case):
    with pytest.raises(AssertionError):
        assert_close(run(case, furniture, Worker(seed=1))[0], alone[case][0])
