"""MCMC teaching: the generator drafts, the descriptor revises, and each learns from the revision."""

import torch
from torch import Tensor, nn

from trainers import loop
from trainers.cooperative.config import Config
from trainers.cooperative.generator import Teaching
from trainers.cooperative.model import Model
from trainers.data.inputs import Inputs
from trainers.descriptor.langevin import white_noise
from trainers.descriptor.learning import EnergyTrainer
from trainers.descriptor.sampling import draw_samples
from trainers.distributed import Objective, Worker


class Trainer(EnergyTrainer):
    config_class = Config
    config: Config
    model: Model
    empty_model = Model.sized_for

    def __init__(self, config: Config, inputs: Inputs, worker: Worker) -> None:
        super().__init__(config, inputs, worker)
        self.adopt(Model(config, self.occupied_side()))
        self.teaching = self._teaching(self.model.generator, config.generator_rate)
        self.detail_teaching = self._teaching(self.model.detail, config.detail_rate) if self.model.detail else None

    def _teaching(self, net: nn.Module, rate: float) -> Objective:
        adam = torch.optim.Adam(net.parameters(), rate, (self.config.generator_beta1, 0.999), fused=True)
        return Objective(self.worker, Teaching(net), adam)

    def step(self, step: loop.Step) -> dict[str, Tensor]:
        config, model, mine = self.config, self.model, self.my_places(self.config.chains)
        streams = self.worker.generators(mine, "draft", step.number)
        latents = model.latents(streams)
        with torch.no_grad():  # (1)
            drafts = model.generator(latents)
        if config.draft_noise:
            drafts += config.draft_noise / config.level.gain * white_noise(model.coarse_shape, streams, model.device)
        revised = model.descriptor.revise(drafts, streams=self.langevin_streams(step, mine))  # (2)
        observed = self.observed(step, self.my_places(len(step.batch)))
        figures = self.learn(step, observed, revised, config.chains)  # (3)
        figures |= self.teaching.step(latents, revised, config.chains, rate=self.rate(step))  # (4)
        if model.detail and self.detail_teaching and (lesson := self.teach_refiner(step, model.detail)):
            self.detail_teaching.step(*lesson, rate=self.rate(step))
        return figures

    def outputs(self) -> loop.Outputs:
        model = self.model.eval()
        outputs = draw_samples(self.worker, self.config.samples, model.sample)
        outputs |= draw_samples(self.worker, self.config.samples, model.sample_revised, "revised")
        self.model.train()
        return outputs
