import dataclasses

import numpy as np
import pytest
import torch
from torch import nn

from tests.support import SMALL_VIPGAN, demo_files, make_trainer, write
from trainers import loop
from trainers.data.inputs import Inputs
from trainers.distributed import Worker
from trainers.vipgan.losses import Batch, DiscriminatorLoss
from trainers.vipgan.projections import kin_metric
from trainers.vipgan.sections import draw_sections

VARIANTS = [
    {},
    {"memory_at": "first", "hidden_share": 0, "balanced": False},
    {"views": 3, "neighbours": 2, "hidden_share": 0.3},
    {"neighbours": 6, "bidirectional": True, "memory_size": 8},
    {"conditional": True, "deep_u": True},
    {"positions": True},
    {"hidden_share": 1},
]


def trainer_and_batch(furniture, **settings):
    trainer = make_trainer("vipgan", furniture, **SMALL_VIPGAN | settings)
    config, rows = trainer.config, np.arange(3)
    sections = draw_sections(
        config, trainer.worker.device, [np.random.default_rng(row) for row in rows], config.hidden_share
    )
    batch = Batch(trainer.features[rows], trainer.model.pictures(trainer.inputs, rows), sections)
    return trainer, batch, torch.randn(3, config.memory_size, requires_grad=True)


def cell(gru):
    """torch's own GRU cell with the same weights."""
    plain = nn.GRUCell(gru.project.in_features, gru.recur.in_features)
    plain.load_state_dict(
        {"weight_ih": gru.project.weight, "bias_ih": gru.bias, "weight_hh": gru.recur.weight, "bias_hh": gru.recur.bias}
    )
    return plain


def naive_losses(model, memory, features, pictures, hidden):
    """Equations 1 to 5 for one shape, section by section."""
    config, g, d = model.config, model.generator, model.discriminator
    memory, half, found = g.lift(memory), config.neighbours // 2, []
    again = memory * (config.memory_at == "every")
    for section in range(config.views * (1 + config.bidirectional)):
        centre, direction = section % config.views, 1 if section < config.views else -1
        f = [features[(centre + direction * j) % config.views] for j in range(-half, half + 1) if j]
        encoder, decoder = cell(g.encoder.gru), cell(g.decoder.gru)
        if config.positions:
            encoder.bias_ih.data += g.encoder.positions.weight[centre].detach()
        h = encoder(memory)
        for f_j in f:
            h = encoder(again + f_j * (section not in hidden), h)
        drawn, state, given, l_r = g.draw(h[None]), h, memory, 0
        for f_j in f:
            state = decoder(given, state)
            predicted = g.decoder.read_out(state)
            l_r, given = l_r + (predicted - f_j).square().sum() / len(f) / g.feature_scale, again + predicted
        real, fake = (
            d(d.look(c)[None], torch.stack(f)[None, None]).sigmoid()[0, 0] for c in (pictures[[centre]], drawn)
        )
        l_u, l_d2u = (drawn - pictures[centre]).square().sum() / g.centre_scale, (1 - fake).log()
        found.append(torch.stack([l_u + config.alpha * l_r + config.beta * l_d2u, l_u, l_r, l_d2u, real.log() + l_d2u]))
    return torch.stack(found).mean(0)


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_the_losses_are_the_papers_equations(furniture, settings):
    trainer, batch, memory = trainer_and_batch(furniture, **settings)
    model, sections = trainer.model, batch.sections
    hidden = [set(torch.nonzero(row >= sections.shown)[:, 0].tolist()) for row in sections.pass_of]
    assert len(hidden[0]) == round(len(sections.centres) * trainer.config.hidden_share)
    expected = torch.stack(
        [naive_losses(model, *each) for each in zip(memory, batch.features, batch.pictures, hidden, strict=True)]
    )
    losses, centres = model.generator(memory, batch, model.discriminator)
    torch.testing.assert_close(
        torch.stack([losses[name] for name in ("loss", "L_U", "L_R", "L_D2U")], 1), expected[:, :4]
    )
    torch.testing.assert_close(
        DiscriminatorLoss(model.discriminator)(centres, batch, 3)[1]["L_D"], expected[:, 4].mean()
    )
    gradients = (torch.autograd.grad(total.sum(), memory)[0] for total in (losses["loss"], expected[:, 0]))
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(
    ("settings", "invariant"), [({}, True), ({"conditional": True}, True), ({"positions": True}, False)]
)
def test_which_view_is_first_does_not_change_a_shapes_loss(furniture, settings, invariant):
    trainer, batch, memory = trainer_and_batch(furniture, hidden_share=0, **settings)
    turned = dataclasses.replace(batch, features=batch.features.roll(5, 1), pictures=batch.pictures.roll(5, 1))
    first, second = (
        trainer.model.generator(memory, b, trainer.model.discriminator)[0]["loss"] for b in (batch, turned)
    )
    assert torch.allclose(first, second, rtol=1e-5) == invariant


def test_labels_and_names_cannot_reach_training(tmp_path, furniture):
    random = np.random.default_rng(0)
    shuffled = {
        f"{random.choice(['x', 'y'])}/{name.split('/')[1]}/{random.integers(1e9)}.off": content
        for name, content in demo_files().items()
    }
    first, second = (make_trainer("vipgan", data, **SMALL_VIPGAN) for data in (furniture, write(tmp_path, shuffled)))
    assert first.inputs.labels is None and first.inputs.keys == second.inputs.keys
    memories = [loop.train(trainer).outputs["features"] for trainer in (first, second)]
    assert memories[0].std(0).min() > 0
    np.testing.assert_array_equal(*memories)


def test_the_balanced_losses_start_alike_and_fall(furniture):
    history = loop.train(
        make_trainer("vipgan", furniture, **SMALL_VIPGAN | {"epochs": 12, "learning_rate": 3e-3})
    ).history
    assert 0.5 < history[0]["L_U/L_R"] < 2
    assert all(history[-1][name] < 0.8 * history[0][name] for name in ("L_U", "L_R"))


@pytest.mark.parametrize(
    ("settings", "logged"),
    [
        ({"centre_weight": 0, "beta": 0}, {"L_R"}),
        ({"centre_weight": 0, "alpha": 0}, {"L_D2U", "L_D"}),
        ({"alpha": 0, "beta": 0}, {"L_U"}),
    ],
)
def test_a_loss_can_train_alone(furniture, settings, logged):
    outcome = loop.train(make_trainer("vipgan", furniture, **SMALL_VIPGAN | settings))
    assert outcome.history[-1].keys() == {"loss", *logged} and outcome.outputs["features"].any(1).all()


def test_a_zero_memory_stays_zero(furniture):
    outputs = loop.train(make_trainer("vipgan", furniture, **SMALL_VIPGAN, zero_memory=True, memory_std=0.02)).outputs
    assert not outputs["features"].any() and outputs["features/mean_h"].std(0).min() > 0


def test_unknown_test_mode_fits_nothing_on_unseen_shapes(tmp_path, furniture):
    others = {n: c for n, c in demo_files().items() if "/train/" in n} | {
        n: c for n, c in demo_files(seed=1).items() if "/test/" in n
    }
    first, second = (
        make_trainer("vipgan", data, **SMALL_VIPGAN, mode="unknown") for data in (furniture, write(tmp_path, others))
    )
    features = loop.train(first).outputs["features"]
    loop.train(second)
    torch.testing.assert_close(first.model.state_dict(), second.model.state_dict(), rtol=0, atol=0)
    alone = first.model.embed(first.worker, first.inputs, first.inputs.test[:1])
    np.testing.assert_allclose(alone, features[first.inputs.test[:1]], atol=1e-5)


def test_the_paper_preset_has_the_published_sizes_and_takes_a_step():
    from orchestrator.methods import find_method

    method, random, rows = find_method("vipgan"), np.random.default_rng(0), np.arange(1)
    config = method.config(method.resolve("paper", {}))
    arrays = {"shaded": random.random((1, 12, 4096)), "pictures": random.integers(0, 256, (1, 12, 64, 64), np.uint8)}
    trainer = loop.build(method.trainer(), config, Inputs(["a"], arrays, rows, rows[:0], rows[:0], rows[:0]), Worker())
    g, d = trainer.model.generator, trainer.model.discriminator
    assert (config.products()["shaded"].backbone, config.products()["shaded"].size) == ("vgg19", 224)
    assert g.encoder.gru.recur.weight.shape == g.decoder.gru.project.weight.shape == (3 * 4096, 4096)
    assert [tuple(p.shape) for p in g.draw.parameters() if p.ndim == 4] == [
        (256, 256, 3, 3),
        (256, 128, 3, 3),
        (128, 64, 3, 3),
        (64, 3, 3, 3),
    ]
    assert [tuple(p.shape) for p in d.look.parameters() if p.ndim == 4] == [
        (64, 3, 5, 5),
        (128, 64, 5, 5),
        (256, 128, 5, 5),
        (512, 256, 5, 5),
    ]
    watched = [trainer.memory.weight, g.encoder.gru.bias, g.decoder.gru.bias, g.draw[1].weight, d.decide.weight]
    before = [tensor.clone() for tensor in watched]
    figures = trainer.step(loop.Step(0, 0, 0.0, rows))
    assert trainer.generator_loss.centres.shape == (12, 3, 64, 64) and trainer.memory.weight.shape == (1, 4096)
    assert all(value.isfinite() for value in figures.values())
    assert not any(map(torch.equal, before, watched))


def test_the_start_and_the_kin_of_an_unseen_shape_come_from_the_training_shapes_alone(furniture):
    settings = SMALL_VIPGAN | {
        "view_start": 1,
        "kin_metric": True,
        "kin_pull": 0.3,
        "positions": True,
        "mode": "unknown",
    }
    trainer = make_trainer("vipgan", furniture, **settings)
    features, inputs = loop.train(trainer).outputs["features"], trainer.inputs
    torch.testing.assert_close(trainer.model.bank, trainer.memory.weight[inputs.train])
    stored = trainer.empty_model(trainer.config, trainer.model.state_dict())
    stored.load_state_dict(trainer.model.state_dict())
    np.testing.assert_allclose(
        stored.embed(trainer.worker, inputs, inputs.test[:1]), features[inputs.test[:1]], atol=1e-4
    )


def test_a_memory_moves_towards_the_mean_of_its_kin(furniture):
    model = make_trainer("vipgan", furniture, **SMALL_VIPGAN | {"memory_size": 2, "kin": 2, "kin_pull": 0.5}).model
    model.bank = torch.tensor([[4.0, 1], [2, -1], [-3, 1], [-3, -1]])
    memory = torch.tensor([[1.0, 0]])
    assert model.updated(memory, torch.zeros(1, 2), 0.5).tolist() == [[2, 0]]


def test_only_the_adapted_control_sees_labels_and_only_those_of_the_training_split(furniture):
    plain, adapted = (make_trainer("vipgan", furniture, **SMALL_VIPGAN, adapted=flag) for flag in (False, True))
    labels, train = adapted.inputs.labels, adapted.inputs.train
    assert plain.inputs.labels is None and (labels[adapted.inputs.held_out] == -1).all()

    def spread_within_classes(trainer):
        features = trainer.features[train]
        return (
            sum(features[labels[train] == label].var((0, 1)).sum() for label in range(3)) / features.var((0, 1)).sum()
        )

    assert spread_within_classes(adapted) < 0.9 * spread_within_classes(plain)


def test_the_kin_metric_plays_down_what_varies_within_groups_and_keeps_what_parts_them():
    random = torch.Generator().manual_seed(0)
    groups, spread = torch.arange(600) % 6, torch.tensor([0.1] * 6 + [0.5] * 20)
    codes = torch.eye(26)[groups] + spread * torch.randn(600, 26, generator=random)

    def share_between_groups(x):
        return (
            torch.stack([x[groups == group].mean(0) for group in range(6)]).var(0, correction=0).sum() / x.var(0).sum()
        )

    assert share_between_groups(codes @ kin_metric(codes, 10)) > 1.3 * share_between_groups(codes)


@pytest.mark.parametrize("codes", [torch.zeros(5, 3), torch.ones(1, 1), torch.eye(2)], ids=["alike", "one", "two"])
def test_the_kin_metric_of_too_few_shapes_is_finite(codes):
    assert kin_metric(codes, 10).isfinite().all()
