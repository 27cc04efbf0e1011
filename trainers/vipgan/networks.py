"""The networks of the paper's Figure 1: encoder E, decoder R, deconvolutional net U and discriminator D."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from trainers.layers import Linear
from trainers.vipgan.config import Config
from trainers.vipgan.sections import Sections

LEAK = 0.2


class GRU(nn.Module):
    """torch's GRU cell, with the input's projection apart so that overlapping sections can share it."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.project = Linear(inputs, 3 * width, bias=False)
        self.bias = nn.Parameter(torch.zeros(3 * width))
        self.recur = Linear(width, 3 * width)

    def forward(self, projected: Tensor, state: Tensor | None) -> Tensor:
        """One step. `projected` includes `bias`; no state means a state of zeros."""
        width = self.recur.in_features
        new_gates, new = projected.split([2 * width, width], -1)
        old_gates, old = (self.recur.bias if state is None else self.recur(state)).split([2 * width, width], -1)
        reset, keep = (new_gates + old_gates).sigmoid().chunk(2, -1)
        candidate = torch.addcmul(new, reset, old).tanh()
        return candidate - keep * candidate if state is None else torch.addcmul(candidate, keep, state - candidate)


class Encoder(nn.Module):
    """E: reads the memory, then the neighbours' features in turn. Its last state is h."""

    def __init__(self, config: Config, features: int) -> None:
        super().__init__()
        self.gru = GRU(features, config.width)
        self.every_step = config.memory_at == "every"
        self.positions = nn.Embedding(config.views, 3 * config.width) if config.positions else None

    def forward(self, memory: Tensor, features: Tensor, sections: Sections) -> Tensor:
        """h of shape (B, R, width), from memories (B, D) and view features (B, V, D)."""
        shapes, passes = sections.passes.shape
        base = self.gru.bias
        if self.positions is not None:
            base = base + self.positions(sections.centres[sections.passes])
        recalled = base + self.gru.project(memory)[:, None]
        state = self.gru(recalled, None)
        seen = self.gru.project(features) if sections.shown else None
        rows = torch.arange(shapes, device=memory.device)[:, None]
        for views in sections.neighbours[sections.passes[:, : sections.shown]].unbind(2):
            projected = recalled if self.every_step else base
            if seen is not None:
                projected = projected + nn.functional.pad(seen[rows, views], (0, 0, 0, passes - sections.shown))
            state = self.gru(projected, state)
        return state


class Decoder(nn.Module):
    """R: starts from h, reads the memory, and predicts each neighbour's features from its previous prediction."""

    def __init__(self, config: Config, features: int) -> None:
        super().__init__()
        self.gru = GRU(features, config.width)
        self.read_out = Linear(config.width, features)
        self.steps, self.every_step = config.neighbours, config.memory_at == "every"

    def forward(self, memory: Tensor, state: Tensor) -> Tensor:
        """Predictions of shape (B, R, N, D)."""
        recalled = self.gru.bias + self.gru.project(memory)[:, None]
        state = self.gru(recalled, state)
        predictions = [self.read_out(state)]
        for _ in range(self.steps - 1):
            state = self.gru(
                (recalled if self.every_step else self.gru.bias) + self.gru.project(predictions[-1]), state
            )
            predictions.append(self.read_out(state))
        return torch.stack(predictions, 2)


def deconvolutional_net(config: Config) -> nn.Sequential:
    """U: h as 4×4 maps, doubled by each deconvolution. The deep one adds dense layers and convolutions between."""
    layers: list[nn.Module] = []
    for _ in range(3 * config.deep_u):
        layers += [Linear(config.width, config.width), nn.LeakyReLU(LEAK)]
    layers.append(nn.Unflatten(1, (config.width // 16, 4, 4)))
    sizes = (config.width // 16, *config.drawing_channels)
    for level, (before, after) in enumerate(pairwise(sizes)):
        layers += [nn.ConvTranspose2d(before, after, 3, stride=2, padding=1, output_padding=1), nn.LeakyReLU(LEAK)]
        if config.deep_u and level < (len(sizes) - 1) // 2 + (len(sizes) - 1) % 2:
            layers += [nn.Conv2d(after, after, 3, padding=1), nn.LeakyReLU(LEAK)]
    return nn.Sequential(*layers)


class Discriminator(nn.Module):
    """D: the logit that a centre is real. `look` depends on the picture alone, so passes can share it."""

    def __init__(self, config: Config, features: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        side = config.picture_size
        for before, after in pairwise((config.drawing_channels[-1], *config.d_channels)):
            layers += [nn.Conv2d(before, after, 5, stride=2, padding=2), nn.LeakyReLU(LEAK)]
            side = (side + 1) // 2
        self.look = nn.Sequential(*layers)
        self.decide = nn.Linear(after * side * side, 1)
        # The cGAN's extra layer is a 1×1 convolution over the maps and the tiled features, taken in its two parts.
        self.mix = nn.Linear(after, after) if config.conditional else None
        self.condition = Linear(config.neighbours * features, after, bias=False) if config.conditional else None

    def forward(self, maps: Tensor, neighbours: Tensor) -> Tensor:
        """Logits (B, S) from `look`'s maps (B, S, C, side, side) and the neighbours' features (B, S, N, D)."""
        places = maps.flatten(3).transpose(2, 3)
        if self.mix is not None and self.condition is not None:
            places = nn.functional.leaky_relu(
                self.mix(places) + self.condition(neighbours.flatten(2))[:, :, None], LEAK
            )
        return self.decide(places.flatten(2))[..., 0]
