"""The paper's equations 1 to 5, each as a mean over a shape's sections."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from trainers.layers import Linear
from trainers.vipgan.config import Config
from trainers.vipgan.networks import Decoder, Discriminator, Encoder, deconvolutional_net
from trainers.vipgan.sections import Sections


@dataclass(frozen=True)
class Batch:
    features: Tensor  # f: (B, V, D)
    pictures: Tensor  # (B, V, colours, side, side), 0 for the background
    sections: Sections

    @property
    def neighbours(self) -> Tensor:
        return self.features[:, self.sections.neighbours]


class Generator(nn.Module):
    """G, holding only the nets that its loss uses."""

    centre_scale: Tensor
    feature_scale: Tensor

    def __init__(self, config: Config, features: int) -> None:
        super().__init__()
        self.config = config
        self.lift = nn.Identity() if config.memory_size == features else Linear(config.memory_size, features)
        self.encoder = Encoder(config, features)
        self.decoder = Decoder(config, features) if config.alpha else None
        self.draw = deconvolutional_net(config) if config.centre_weight or config.beta else None
        self.register_buffer("centre_scale", torch.ones(()))
        self.register_buffer("feature_scale", torch.ones(()))

    def forward(
        self, memory: Tensor, batch: Batch, discriminator: Discriminator | None
    ) -> tuple[dict[str, Tensor], Tensor | None]:
        """Each shape's losses by name, with L as `loss`; and the centre that each pass predicts."""
        sections, memory = batch.sections, self.lift(memory)
        state = self.encoder(memory, batch.features, sections)
        losses, centres = {}, None
        if self.draw is not None:
            centres = self.draw(state.flatten(0, 1))
            if self.config.centre_weight:  # equation 1
                error = _squared_error(sections.spread(centres), batch.pictures[:, sections.centres])
                losses["L_U"] = error / self.centre_scale
            if discriminator is not None:  # equation 4
                logits = discriminator(sections.spread(discriminator.look(centres)), batch.neighbours)
                losses["L_D2U"] = logsigmoid(-logits.float()).mean(1)
        if self.decoder is not None:  # equation 2
            error = _squared_error(sections.spread(self.decoder(memory, state).flatten(0, 1)), batch.neighbours)
            losses["L_R"] = error / (self.config.neighbours * self.feature_scale)
        weights = {"L_U": self.config.centre_weight, "L_R": self.config.alpha, "L_D2U": self.config.beta}
        total = torch.stack([weights[name] * loss for name, loss in losses.items()]).sum(0)  # equation 5
        return {"loss": total, **losses}, centres


class GeneratorLoss(nn.Module):
    """L over a batch of `total` shapes. The centres that it drew are kept for the discriminator's turn."""

    def __init__(self, generator: Generator) -> None:
        super().__init__()
        self.generator = generator

    def forward(
        self, memory: Tensor, batch: Batch, discriminator: Discriminator | None, total: int
    ) -> tuple[Tensor, dict[str, Tensor]]:
        losses, centres = self.generator(memory, batch, discriminator)
        self.centres = None if centres is None else centres.detach()
        if {"L_U", "L_R"} <= losses.keys():
            losses["L_U/L_R"] = losses["L_U"].detach() / losses["L_R"].detach().clamp(min=1e-12)
        figures = {name: loss.sum() / total for name, loss in losses.items()}
        return figures["loss"], figures


class DiscriminatorLoss(nn.Module):
    """Minus L_D of equation 3, which D maximises."""

    def __init__(self, discriminator: Discriminator) -> None:
        super().__init__()
        self.discriminator = discriminator

    def forward(self, centres: Tensor, batch: Batch, total: int) -> tuple[Tensor, dict[str, Tensor]]:
        d, neighbours = self.discriminator, batch.neighbours
        maps = d.look(batch.pictures.flatten(0, 1)).unflatten(0, batch.pictures.shape[:2])
        real = d(maps[:, batch.sections.centres], neighbours).float()
        drawn = d(batch.sections.spread(d.look(centres)), neighbours).float()
        value = (logsigmoid(real) + logsigmoid(-drawn)).mean(1).sum() / total
        return -value, {"L_D": value}


def _squared_error(predicted: Tensor, true: Tensor) -> Tensor:
    """Summed within a section and averaged over a shape's sections."""
    return nn.functional.mse_loss(predicted.float(), true, reduction="none").flatten(1).sum(1) / true.shape[1]
