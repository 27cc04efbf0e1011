"""A VIP-GAN epoch with all losses, against `nn.GRU` over batched sections of cached features."""

import copy
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.inputs import make_trainer
from benchmarks.timing import Ratio, in_turns
from trainers import loop
from trainers.vipgan.networks import GRU
from trainers.vipgan.trainer import Trainer

SHAPES = 1024


def copy_gru(ours: GRU, theirs: nn.Module) -> None:
    for target, source in zip(
        theirs.parameters(), [ours.project.weight, ours.recur.weight, ours.bias, ours.recur.bias], strict=True
    ):
        target.data.copy_(source)


class Plain:
    """The same model from the same weights, so its accuracy is ours."""

    def __init__(self, ours: Trainer, autocast: bool) -> None:
        config, generator = ours.config, ours.model.generator
        self.ours, self.autocast, features = ours, autocast, ours.features.shape[-1]
        self.encoder, self.decoder = (
            nn.GRU(features, config.width, batch_first=True),
            nn.GRUCell(features, config.width),
        )
        copy_gru(generator.encoder.gru, self.encoder)
        copy_gru(generator.decoder.gru, self.decoder)
        self.read_out = nn.Linear(config.width, features)
        self.read_out.load_state_dict(generator.decoder.read_out.state_dict())
        self.draw, self.judge = copy.deepcopy(generator.draw), copy.deepcopy(ours.model.discriminator)
        self.weights = list(nn.ModuleList([self.encoder, self.decoder, self.read_out, self.draw]).parameters())
        self.adams = [
            torch.optim.Adam(w, config.learning_rate, fused=True) for w in (self.weights, self.judge.parameters())
        ]
        self.memory, self.pictures = ours.memory.weight.clone(), ours.model.as_targets(ours.pictures)

    def realness(self, centres: Tensor) -> Tensor:
        return self.judge.decide(self.judge.look(centres).movedim(1, -1).flatten(1)).float()

    def step(self, step: loop.Step) -> dict[str, Tensor]:
        config, generator, rows = self.ours.config, self.ours.model.generator, step.batch
        half, views = config.neighbours // 2, config.views
        around = (np.arange(views)[:, None] + np.r_[-half:0, 1 : half + 1]) % views
        neighbours, real = self.ours.features[rows][:, around].flatten(0, 1), self.pictures[rows].flatten(0, 1)
        streams = [self.ours.worker.stream("hiding", step.epoch, self.ours.inputs.keys[row]) for row in rows]
        shown = np.concatenate(
            [s.permutation(views).argsort() < round(views * (1 - config.hidden_share)) for s in streams]
        )
        memory = self.memory[rows].requires_grad_()
        with torch.autocast("cpu", torch.bfloat16, enabled=self.autocast):
            each = memory.repeat_interleave(views, 0)
            seen = each[:, None] + neighbours * torch.from_numpy(shown)[:, None, None]
            state = self.encoder(torch.cat([each[:, None], seen], 1))[1][0]
            centres, predictions = self.draw(state), []
            for _ in range(config.neighbours):
                state = self.decoder(each + predictions[-1] if predictions else each, state)
                predictions.append(self.read_out(state))
            drawing = (centres.float() - real).square().sum() / len(real) / generator.centre_scale
            recall = (torch.stack(predictions, 1).float() - neighbours).square().sum(
                -1
            ).mean() / generator.feature_scale
            loss = drawing + config.alpha * recall + config.beta * functional.logsigmoid(-self.realness(centres)).mean()
            value = functional.logsigmoid(self.realness(real)) + functional.logsigmoid(-self.realness(centres.detach()))
        for adam in self.adams:
            adam.zero_grad()
        loss.backward(inputs=[*self.weights, memory])
        (-value.mean()).backward()
        for adam in self.adams:
            adam.step()
        self.memory[rows] -= config.memory_rate * len(rows) * memory.grad
        return {"loss": loss.detach()}


def epoch(trainer: Trainer | Plain) -> float:
    batches = np.arange(SHAPES).reshape(-1, 32)
    return [float(trainer.step(loop.Step(at, 0, 0, batch))["loss"]) for at, batch in enumerate(batches)][-1]


def measure(meshes: str) -> Iterator[Ratio]:
    ours = make_trainer("vipgan", "quick", SHAPES)
    plain, halved = Plain(ours, autocast=False), Plain(ours, autocast=True)
    with FlopCounterMode(display=False) as counter:
        theirs = epoch(plain)
    mine = epoch(ours)
    epoch(halved)
    assert abs(theirs / mine - 1) < 1e-3, (theirs, mine)
    work = f"A VIP-GAN epoch: `quick`, {SHAPES:,} shapes"
    times = in_turns(partial(epoch, plain), partial(epoch, ours))
    remark = f"losses {theirs:.4f} and {mine:.4f}; the baseline does {counter.get_total_flops() / 1e9:.0f} GFLOP"
    yield Ratio("vipgan_epoch", work, "`nn.GRU`, fp32", *times, remark)
    times = in_turns(partial(epoch, halved), partial(epoch, ours))
    yield Ratio("vipgan_epoch:autocast", "The same, ours in fp32", "`nn.GRU`, bf16 autocast", *times)
