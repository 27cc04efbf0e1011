"""A whole VIP-GAN apart from its memories: the feature whitening, G and D, and what can be read out of them."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from trainers.data.inputs import Inputs, chunks
from trainers.distributed import Worker
from trainers.layers import frozen
from trainers.vipgan import projections
from trainers.vipgan.adapter import Adapter
from trainers.vipgan.config import Config
from trainers.vipgan.losses import Batch, Generator
from trainers.vipgan.networks import Discriminator
from trainers.vipgan.sections import draw_sections

FITTED_ON = 2048  # shapes that are enough for the whitening; in hash order, the first are a random sample
BANKED = 8192  # at most, so that an epoch's time stays linear in the number of shapes
KIN_FROM = 0.25  # of the steps; before that, memories say too little about which shapes are alike


class Model(nn.Module):
    mean: Tensor
    projection: Tensor
    bank: Tensor
    start_mean: Tensor
    start_axes: Tensor

    def __init__(self, config: Config, raw_features: int, banked: int = 0) -> None:
        super().__init__()
        self.config = config
        features = min(config.components, raw_features) or raw_features
        self.register_buffer("mean", torch.zeros(raw_features))
        self.register_buffer("projection", torch.zeros(raw_features, features if config.components else 0))
        self.generator = Generator(config, features)
        self.discriminator = Discriminator(config, features) if config.beta else None
        self.adapter = Adapter(features) if config.adapted else None
        if config.kin_pull:  # where kin are looked for: the first memories that are trained, as a random sample of all
            self.register_buffer("bank", torch.zeros(banked, config.memory_size))
        if config.view_start:
            size = features * (config.views if config.positions else 1)
            self.register_buffer("start_mean", torch.zeros(size))
            self.register_buffer("start_axes", torch.zeros(size, config.memory_size))
        if config.weight_std:
            for weights in self.parameters():
                nn.init.normal_(weights, std=config.weight_std)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @classmethod
    def sized_for(cls, config: Config, weights: Mapping[str, Tensor]) -> "Model":
        return cls(config, len(weights["mean"]), len(weights.get("bank", ())))

    def fit(self, worker: Worker, inputs: Inputs, rows: np.ndarray) -> None:
        """Set the whitening, the start and the losses' scales from the shapes that are trained on."""
        parts = chunks(rows[:FITTED_ON])
        if self.config.components:
            views = (raw_features(self.config, inputs, part).flatten(0, 1) for part in parts)
            size, kept = self.projection.shape
            mean, projection = projections.whitening(views, size, kept, self.config.whitening)
            self.mean.copy_(mean)
            self.projection.copy_(projection)
        if self.adapter:
            assert inputs.labels is not None
            labelled = inputs.train[:BANKED]
            features = torch.cat([self._whitened(inputs, part) for part in chunks(labelled)])
            self.adapter.fit(
                features, torch.as_tensor(inputs.labels[labelled]).to(worker.device), worker.stream("adapt")
            )
        if self.config.view_start:
            self._fit_start(torch.cat([self._joined(self.features(inputs, part)) for part in parts]))
        if self.config.balanced:
            features, pictures = self.features(inputs, rows[:1024]), self.pictures(inputs, rows[:128])
            self.generator.feature_scale.copy_(features.square().sum(-1).mean().clamp(min=1e-12))
            self.generator.centre_scale.copy_(pictures.square().sum((2, 3, 4)).mean().clamp(min=1e-12))

    def _joined(self, features: Tensor) -> Tensor:
        return features.flatten(1) if self.config.positions else features.mean(1)

    def _fit_start(self, joined: Tensor) -> None:
        self.start_mean.copy_(joined.mean(0))
        axes = projections.principal_axes(centred := joined - self.start_mean, self.config.memory_size)
        if self.config.kin_metric:
            axes = axes @ projections.kin_metric(centred @ axes, self.config.kin)
        self.start_axes[:, : axes.shape[1]] = axes

    def features(self, inputs: Inputs, rows: np.ndarray) -> Tensor:
        """f of each view: (B, V, D)."""
        return self.adapter(self._whitened(inputs, rows)) if self.adapter else self._whitened(inputs, rows)

    def _whitened(self, inputs: Inputs, rows: np.ndarray) -> Tensor:
        raw = raw_features(self.config, inputs, rows).to(self.mean.device)
        return (raw - self.mean) @ self.projection if self.config.components else raw

    def pictures(self, inputs: Inputs, rows: np.ndarray) -> Tensor:
        return self.as_targets(torch.from_numpy(every_nth_view(self.config, inputs.arrays["pictures"][rows])))

    def as_targets(self, pictures: Tensor) -> Tensor:
        """Bytes on white, to darkness in [0, 1] at the size and in the colours that U draws."""
        margin = (self.config.picture_size - pictures.shape[-1]) // 2
        darkness = nn.functional.pad((255 - pictures.to(self.mean.device)) / 255, [margin] * 4)
        return darkness[:, :, None].expand(-1, -1, self.config.drawing_channels[-1], -1, -1)

    def start_memories(self, worker: Worker, keys: Sequence[str], features: Tensor) -> Tensor:
        memories = torch.zeros(len(keys), self.config.memory_size)
        if self.config.zero_memory:
            return memories.to(worker.device)
        if spread := self.config.memory_std:
            for memory, key in zip(memories, keys, strict=True):
                memory += torch.from_numpy(worker.stream("memory", key).normal(0, spread, len(memory)))
        memories = memories.to(worker.device)
        if self.config.view_start:
            components = nn.functional.normalize((self._joined(features) - self.start_mean) @ self.start_axes)
            memories += self.config.view_start * self.config.memory_size**0.5 * components
        return memories

    def embed(self, worker: Worker, inputs: Inputs, rows: np.ndarray) -> Tensor:
        """Unknown-test mode: descend on L with the nets frozen. A shape's result depends on no other shape."""
        config, keys = self.config, [inputs.keys[row] for row in rows]
        features, pictures = self.features(inputs, rows), self.pictures(inputs, rows)
        streams = [worker.stream("inference", key) for key in keys]
        memory = self.start_memories(worker, keys, features).requires_grad_()
        with frozen(self):
            for step in range(0 if config.zero_memory else config.inference_steps):
                batch = Batch(features, pictures, draw_sections(config, worker.device, streams, config.hidden_share))
                losses, _ = self.generator(memory, batch, self.discriminator)
                (gradient,) = torch.autograd.grad(losses["loss"].sum(), memory)
                memory.data = self.updated(memory.data, gradient, step / config.inference_steps)
        return memory.detach()

    def updated(self, memory: Tensor, gradient: Tensor, progress: float) -> Tensor:
        """F <- F - epsilon dL/dF. With `kin_pull`, L has a further term: the squared distance to the kin's mean."""
        config = self.config
        step = -config.memory_rate * gradient
        if config.kin_pull and progress >= KIN_FROM:
            centre = self.bank.mean(0)
            likeness = (memory - centre) @ nn.functional.normalize(self.bank - centre).T
            step += config.kin_pull * (
                self.bank[likeness.topk(min(config.kin, len(self.bank))).indices].mean(1) - memory
            )
        return memory + rate_at(config, progress) * step

    @torch.no_grad()
    def states(self, worker: Worker, memory: Tensor, features: Tensor) -> Tensor:
        """h of every section with its neighbours shown: (B, S, width)."""
        sections = draw_sections(self.config, worker.device, [worker.stream("states")] * len(memory), hidden_share=0)
        generator = self.generator
        return sections.spread(generator.encoder(generator.lift(memory), features, sections).flatten(0, 1))


def rate_at(config: Config, progress: float) -> float:
    return min(1, 2 * (1 - progress)) if config.decay else 1


def every_nth_view(config: Config, views: np.ndarray) -> np.ndarray:
    return views[:, :: views.shape[1] // config.views]


def raw_features(config: Config, inputs: Inputs, rows: np.ndarray) -> Tensor:
    parts = [every_nth_view(config, inputs.arrays[channel][rows]) for channel in config.channels]
    return torch.from_numpy(np.concatenate(parts, -1)).float()
