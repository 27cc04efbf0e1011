"""Analysis by synthesis, as the descriptor and the cooperative trainer both do it."""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from trainers import loop
from trainers.data.inputs import Inputs, chunks, unpack
from trainers.descriptor.config import EnergySettings
from trainers.descriptor.langevin import Constraint, unconstrained, white_noise
from trainers.descriptor.model import Levels
from trainers.descriptor.networks import LikelihoodLoss
from trainers.distributed import Objective, Worker
from trainers.errors import DivergedError

BLOWN_UP = 1e3  # a voxel this far outside [0, 1]
RUNAWAY_GAP = 20.0  # for each voxel; healthy runs stay below 1
PATIENCE = 0.2  # share of the epochs, and at least 3, for which a collapse must last
REFINER_NOISE = 0.08  # the most that is added to the coarse grids that the refiner learns from


class EnergyTrainer(loop.Trainer):
    config: EnergySettings
    model: Levels

    def __init__(self, config: EnergySettings, inputs: Inputs, worker: Worker) -> None:
        super().__init__(config, inputs, worker)
        self.packed = inputs.arrays["voxels"][np.arange(len(inputs))]
        totals = np.stack([unpack(self.packed[rows]).sum(0, dtype=np.int32) for rows in chunks(self.rows, 512)])
        self.mean_grid = totals.sum(0) / len(self.rows)

    def occupied_side(self) -> int:
        """The side of the smallest centred cube of whole blocks that holds every training shape, for a coarse level."""
        if self.config.coarse_factor == 1:
            return self.config.resolution
        places, resolution = np.argwhere(self.mean_grid), self.config.resolution
        margin = int(min(places.min(), resolution - 1 - places.max()))
        return resolution - 2 * (margin - margin % self.config.coarse_factor)

    def adopt(self, model: Levels, loss: type[LikelihoodLoss] = LikelihoodLoss) -> None:
        """Centre the model's nets on the training shapes, and give each its optimiser."""
        self.model, config = model.to(self.worker.device), self.config
        self.occupancy = float(self.mean_grid.sum()) / model.side**3
        for descriptor in filter(None, (model.descriptor, model.refiner)):
            descriptor.centre.fill_(0.5 if config.signed else self.occupancy)
        if model.refiner:  # small, and asked for at every step
            everything = chunks(np.arange(len(self.inputs)))
            self.coarse = torch.cat([model.coarse(model.middle(self.grids(rows))) for rows in everything])
        if config.centred:
            mean = self.coarse[self.rows].mean(0) if model.refiner else torch.from_numpy(self.mean_grid)
            model.descriptor.centre.copy_(mean)
        self.likelihood = self._likelihood(
            loss(model.descriptor), config.learning_rate, config.filter_rate, config.weight_decay
        )
        self.refiner_likelihood = (
            self._likelihood(LikelihoodLoss(model.refiner), config.refiner_rate) if model.refiner else None
        )

    def _likelihood(self, loss: LikelihoodLoss, rate: float, filter_rate: float = 1, decay: float = 0) -> Objective:
        descriptor = loss.descriptor
        first = list(descriptor.convolutions[:1].parameters())
        groups = [{"params": list(descriptor.parameters())[len(first) :]}, {"params": first, "lr": rate * filter_rate}]
        adam = torch.optim.AdamW(
            cast(list[dict[str, Any]], groups), rate, (self.config.beta1, 0.999), weight_decay=decay, fused=True
        )
        return Objective(self.worker, loss, adam, self.config.precision == "bf16")

    def rate(self, step: loop.Step) -> float:
        return 1 - step.progress if self.config.decay else 1

    def grids(self, rows: np.ndarray) -> Tensor:
        return torch.from_numpy(unpack(self.packed[rows])).to(self.worker.device).float()

    def observed(self, step: loop.Step, places: np.ndarray) -> Tensor:
        """The shapes at these places in the step's batch, as the main energy sees them."""
        return self.coarse[step.batch[places]] if self.model.refiner else self.grids(step.batch[places])

    def my_places(self, count: int) -> np.ndarray:
        return self.worker.shard(np.arange(count))

    def langevin_streams(self, step: loop.Step, chains: np.ndarray) -> list[torch.Generator] | None:
        noisy = step.epoch < self.config.noise_epochs
        return self.worker.generators(chains, "langevin", step.number) if noisy else None

    def learn(
        self,
        step: loop.Step,
        observed: Tensor,
        synthesised: Tensor,
        chains: int,
        update: bool = True,
        constraint: Constraint = unconstrained,
    ) -> dict[str, Tensor]:
        """Move f towards the observed grids and away from the synthesised, of which there are `chains` in all."""
        if self.worker.any(not bool((synthesised.abs() < BLOWN_UP).all())):
            raise DivergedError(
                "the chains blew up: the Langevin steps are too long for the energy's slopes. "
                f"Lower step_size (now {self.config.step_size:g}) or learning_rate."
            )
        figures = self.likelihood.step(
            observed, synthesised, (len(step.batch), chains), constraint, rate=self.rate(step), update=update
        )
        if update:
            figures["gradient_size"] = self.likelihood.gradient_size() / self.worker.count
        voxels = math.prod(observed.shape[1:])
        figures["occupancy"] = (synthesised > 0.5).sum() / (chains * voxels)
        figures["observed_occupancy"] = (observed > 0.5).sum() / (len(step.batch) * voxels)
        return figures

    def teach_refiner(self, step: loop.Step, draft: Callable[[Tensor], Tensor]) -> tuple[Tensor, Tensor, int] | None:
        """Now and then, teach the refiner to get from the `draft` of a flawed coarse grid to the shape itself.

        Returns this worker's coarse grids, their revised drafts, and the number of them on all workers.
        """
        model, config, worker = self.model, self.config, self.worker
        if not (model.refiner and self.refiner_likelihood) or step.number % config.refiner_every:
            return None
        count = min(config.refiner_batch, len(step.batch))
        places = self.my_places(count)
        observed = model.middle(self.grids(step.batch[places]))
        amounts = worker.stream("flaws", step.number).random((2, count, 1, 1, 1), np.float32)[:, places]
        blur, noise = torch.from_numpy(amounts).to(worker.device)
        coarse = self.observed(step, places).lerp(
            self.observed(step, len(step.batch) - 1 - places), config.refiner_blur * blur
        )
        coarse += (
            REFINER_NOISE
            * noise
            * white_noise(model.coarse_shape, worker.generators(places, "flaws", step.number), worker.device)
        )
        with torch.no_grad():
            revised = model.refiner.revise(draft(coarse))
        self.refiner_likelihood.step(observed, revised, (count, count), rate=self.rate(step))
        return coarse, revised, count

    def diagnose(self, history: list[loop.Figures]) -> str | None:
        remedy = f"Lower learning_rate (now {self.config.learning_rate:g}) or step_size (now {self.config.step_size:g})"
        if super().diagnose(history):
            return f"the energies are no longer finite. {remedy}."
        voxels = math.prod(self.model.coarse_shape)
        patience = max(3, round(PATIENCE * self.config.epochs))
        recent = history[-patience:] if len(history) >= patience else []
        if recent and all(figures["occupancy"] < 0.02 * figures["observed_occupancy"] for figures in recent):
            return "the chains stay empty: they move too little from their start. Raise step_size or steps."
        if recent and all(figures["energy_gap"] > RUNAWAY_GAP * voxels for figures in recent):
            return f"the energy gap ran away: f grows, and the chains overshoot instead of following it. {remedy}."
        if recent and all(1 - f["occupancy"] < 0.6 * (1 - f["observed_occupancy"]) for f in recent):
            return f"the chains filled the grids: the steps overshoot. {remedy}."
        return None
