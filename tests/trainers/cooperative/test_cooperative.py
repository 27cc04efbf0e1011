import copy

import pytest
import torch

from tests.support import make_trainer
from trainers import loop
from trainers.cooperative.generator import BatchNorm


def generators_change(trainer, steps=3):
    nets = [net for net in (trainer.model.generator, trainer.model.detail) if net]
    before = copy.deepcopy(nets)
    for number in range(steps):
        trainer.step(loop.Step(number, 0, 0.0, trainer.rows[:4]))
    return [
        not all(map(torch.equal, old.parameters(), new.parameters())) for old, new in zip(before, nets, strict=True)
    ]


@pytest.mark.parametrize("steps", [0, 2])
def test_the_generators_only_teacher_is_the_revision(furniture, steps):
    trainer = make_trainer("cooperative", furniture, steps=steps, refiner_steps=steps, refiner_every=1, draft_noise=0)
    descriptor = copy.deepcopy(trainer.model.descriptor)
    assert generators_change(trainer) == [steps > 0] * 2
    assert not torch.equal(descriptor.read_out.weight, trainer.model.descriptor.read_out.weight)


def test_the_paper_preset_has_the_authors_layers_and_takes_a_step(furniture):
    trainer = make_trainer("cooperative", furniture, preset="paper", chains=2, steps=1)
    sizes = [tuple(p.shape[:3]) for p in trainer.model.parameters() if p.ndim == 5]
    assert sizes == [(64, 1, 9), (128, 64, 7), (256, 128, 4), (100, 256, 4), (256, 128, 4), (128, 64, 4), (64, 1, 4)]
    assert generators_change(trainer, steps=1) == [True]


def test_batch_norm_is_torchs():
    x = torch.randn(5, 3, 4, 4, 4, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(BatchNorm(3)(x), torch.nn.BatchNorm3d(3, affine=False)(x))
