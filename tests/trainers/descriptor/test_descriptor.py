import copy
import re

import numpy as np
import pytest
import torch

from tests.support import make_trainer
from trainers import loop
from trainers.data import corrupt
from trainers.data.sources import open_dataset
from trainers.descriptor.networks import LikelihoodLoss
from trainers.evaluation.score import score

SHORT = {"epochs": 4, "epoch_size": 64, "samples": 4}


def one_step(trainer):
    before = copy.deepcopy(trainer.model.state_dict())
    figures = trainer.step(loop.Step(0, 0, 0.0, trainer.rows[:2]))
    assert all(value.isfinite() for value in figures.values())
    assert all(
        not torch.equal(before[name], p) for name, p in trainer.model.named_parameters() if name.endswith("weight")
    )


def test_the_papers_net_has_its_size_and_takes_a_step(furniture):
    trainer = make_trainer("descriptor", furniture, preset="paper", chains=2, steps=2, epoch_size=2)
    assert sum(p.numel() for p in trainer.model.parameters()) == 5_161_101
    assert [x.shape[1:] for x in trainer.model.descriptor.responses(torch.zeros(1, 32, 32, 32))[1:]] == [
        (200, 11, 11, 11),
        (100, 6, 6, 6),
    ]
    one_step(trainer)


@pytest.mark.parametrize("task", ["recovery", "superres", "features"])
def test_the_papers_other_tasks_take_a_step(furniture, task):
    trainer = make_trainer("descriptor", furniture, preset="paper", task=task, chains=2, steps=1, epoch_size=2)
    one_step(trainer)
    if task == "features":
        assert trainer.model.embed(trainer.worker, trainer.inputs, trainer.rows[:1]).shape == (1, 8100)


def test_the_gradients_are_those_of_the_slides(furniture):
    descriptor = make_trainer("descriptor", furniture).model.descriptor
    side = round(descriptor.dense[0].in_features ** (1 / 3))
    observed, synthesised = torch.rand(3, side, side, side), torch.rand(5, side, side, side, requires_grad=True)

    def energy(y):
        return (y - descriptor.centre).square().sum((1, 2, 3)) / (2 * 0.5**2) - descriptor(y)

    torch.testing.assert_close(
        descriptor.energy_gradient(synthesised), torch.autograd.grad(energy(synthesised).sum(), synthesised)[0]
    )
    loss, figures = LikelihoodLoss(descriptor)(observed, synthesised, (3, 5))
    value, weights = (
        energy(synthesised).mean() - energy(observed).mean(),
        [p for p in descriptor.parameters() if p.requires_grad],
    )
    torch.testing.assert_close(torch.autograd.grad(-loss, weights), torch.autograd.grad(value, weights))
    torch.testing.assert_close(figures["energy_gap"], value, atol=1e-2, rtol=1e-3)


def test_recovery_learns_to_beat_the_neighbour_vote_without_seeing_what_is_hidden(furniture):
    trainer = make_trainer("descriptor", furniture, task="recovery", epochs=3, epoch_size=200)
    outputs = loop.train(trainer).outputs
    metrics = score(outputs, open_dataset(str(furniture)), trainer.inputs, trainer.config).metrics
    assert metrics["recovery_error"] < 0.8 * metrics["recovery_error/vote"] < metrics["recovery_error/empty"]
    grids = trainer.grids(trainer.rows[:1])
    hidden = corrupt.scored_hidden(grids.bool().numpy(), ["ab"], "scattered", 0.7)
    assert torch.equal(
        trainer.model.recover(grids, hidden), trainer.model.recover(torch.where(hidden, 1 - grids, grids), hidden)
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"step_size": 3, "clamp": False}, "blew up.*Lower step_size"),
        ({"step_size": 1e-4, "start_std": 0.01, "centred": False}, "stay empty.*Raise step_size"),
        ({"step_size": 1e-4, "start_std": 100}, "filled the grids.*Lower"),
    ],
)
def test_divergence_ends_a_run_early_with_its_cause_and_a_good_checkpoint(furniture, settings, cause):
    class Keeper(loop.Session):
        def save(self, checkpoint):
            kept.append(copy.deepcopy(checkpoint))

    kept = []
    outcome = loop.train(make_trainer("descriptor", furniture, **SHORT | {"epochs": 9} | settings), Keeper())
    assert outcome.status == "diverged" and len(outcome.history) < 9 and not outcome.outputs
    assert re.search(cause, outcome.cause)
    assert all(value.isfinite().all() for checkpoint in kept for value in checkpoint["state"]["model"].values())
    assert len(kept) >= (len(outcome.history) > 1)


@pytest.mark.parametrize(("occlusion", "share"), [("scattered", 0.7), ("block", 0.375**3), ("half", 0.5)])
def test_an_occlusion_hides_its_share_and_follows_from_the_shape(occlusion, share):
    grids = np.ones((3, 32, 32, 32), bool)
    hidden = corrupt.scored_hidden(grids, ["a", "b7", "a"], occlusion, 0.7)
    assert hidden.float().mean() == pytest.approx(share, abs=0.01) and torch.equal(hidden[0], hidden[2])
