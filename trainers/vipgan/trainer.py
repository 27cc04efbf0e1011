"""Training VIP-GAN: one step for G and the batch's memories, then one for D."""

import numpy as np
import torch
from torch import Tensor, nn

from trainers import loop
from trainers.data.inputs import Inputs, chunks
from trainers.distributed import Objective, Worker
from trainers.vipgan.config import Config
from trainers.vipgan.losses import Batch, DiscriminatorLoss, GeneratorLoss
from trainers.vipgan.model import BANKED, Model, every_nth_view, rate_at, raw_features
from trainers.vipgan.sections import draw_sections

EXAMPLES = 6  # test shapes whose predicted centres are kept for the report


class Trainer(loop.Trainer):
    config_class = Config
    model: Model
    empty_model = Model.sized_for

    def __init__(self, config: Config, inputs: Inputs, worker: Worker) -> None:
        super().__init__(config, inputs, worker)
        everything = np.arange(len(inputs))
        if config.mode == "known":
            self.rows = everything
        elif len(inputs.extra):
            self.rows = inputs.extra
        self.banked = np.sort(self.rows)[:BANKED]
        self.model = Model(config, raw_features(config, inputs, everything[:1]).shape[-1], len(self.banked))
        self.model.to(worker.device).fit(worker, inputs, self.rows)
        self.features = torch.cat([self.model.features(inputs, rows) for rows in chunks(everything)])
        self.pictures = torch.from_numpy(every_nth_view(config, inputs.arrays["pictures"][everything]))
        self.memory = nn.Embedding.from_pretrained(self.model.start_memories(worker, inputs.keys, self.features))
        if config.kin_pull:
            self.model.bank.copy_(self.memory.weight[self.banked])
        self.generator_loss = GeneratorLoss(self.model.generator)
        self.generator = self._objective(self.generator_loss)
        discriminator = self.model.discriminator
        self.discriminator = self._objective(DiscriminatorLoss(discriminator)) if discriminator else None

    def _objective(self, loss: nn.Module) -> Objective:
        adam = torch.optim.Adam(loss.parameters(), self.config.learning_rate, fused=True)
        return Objective(self.worker, loss, adam, self.config.precision == "bf16")

    def step(self, step: loop.Step) -> dict[str, Tensor]:
        config, worker, total = self.config, self.worker, len(step.batch)
        rows, rate = worker.shard(step.batch), rate_at(config, step.progress)
        streams = [worker.stream("hiding", step.epoch, self.inputs.keys[row]) for row in rows]
        sections = draw_sections(config, worker.device, streams, config.hidden_share)
        batch = Batch(self.features[rows], self.model.as_targets(self.pictures[rows]), sections)
        memory = self.memory.weight[rows].requires_grad_()
        figures = self.generator.step(memory, batch, self.model.discriminator, total, also=[memory], rate=rate)
        if not config.zero_memory:  # Only the batch's rows pass between workers.
            assert memory.grad is not None
            updated = self.model.updated(memory.detach(), total * memory.grad, step.progress)
            self.memory.weight[step.batch] = worker.gather(updated, total)
            if config.kin_pull:
                banked = step.batch[step.batch <= self.banked[-1]]
                self.model.bank[np.searchsorted(self.banked, banked)] = self.memory.weight[banked]
        if self.discriminator:
            figures |= self.discriminator.step(self.generator_loss.centres, batch, total, rate=rate)
        return figures

    def diagnose(self, history: list[loop.Figures]) -> str | None:
        return super().diagnose(history) and "the losses are no longer finite. Lower memory_rate or learning_rate."

    def outputs(self) -> loop.Outputs:
        model, worker, everything = self.model, self.worker, np.arange(len(self.inputs))
        memory: Tensor = self.memory.weight
        if self.config.mode == "unknown":
            memory = worker.map(lambda rows: model.embed(worker, self.inputs, rows), everything)

        def pooled_states(rows: np.ndarray) -> Tensor:
            states = model.states(worker, memory[rows], self.features[rows])
            return torch.stack([states.amax(1), states.mean(1)], 1)

        pooled = worker.map(pooled_states, everything)
        outputs = {"features": memory, "features/max_h": pooled[:, 0], "features/mean_h": pooled[:, 1]}
        if self.config.epochs == 0:  # the controls: what the inputs give with no learning
            outputs["features/view_mean"], outputs["features/view_max"] = self.features.mean(1), self.features.amax(1)
            outputs["features/view_concatenation"] = self.features.flatten(1)
        elif model.generator.draw is not None:
            rows = self.inputs.test[:EXAMPLES]
            outputs["centres"] = model.generator.draw(model.states(worker, memory[rows], self.features[rows])[:, 1])
            outputs["centres/true"] = model.as_targets(self.pictures[rows])[:, 1]
        return {name: values.detach().cpu().numpy().copy() for name, values in outputs.items()}
