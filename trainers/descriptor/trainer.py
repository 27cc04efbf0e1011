"""Training the DescriptorNet for each task, and making the outputs that are scored."""

import math
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from trainers import loop
from trainers.data import corrupt
from trainers.data.inputs import Inputs
from trainers.descriptor.config import Config
from trainers.descriptor.learning import EnergyTrainer
from trainers.descriptor.model import Model
from trainers.descriptor.networks import DenoisingLoss, LikelihoodLoss
from trainers.descriptor.patches import start_from_patches
from trainers.descriptor.sampling import draw_samples, packed
from trainers.distributed import Worker

AT_ONCE = 2**18  # voxels revised together when scoring, which keeps the responses in the processor's cache
FEWEST = 2  # for a single grid, torch passes over oneDNN for a convolution that is three times slower


class Trainer(EnergyTrainer):
    config_class = Config
    config: Config
    model: Model
    empty_model = Model.sized_for

    def __init__(self, config: Config, inputs: Inputs, worker: Worker) -> None:
        super().__init__(config, inputs, worker)
        self.adopt(
            Model(config, self.occupied_side()), DenoisingLoss if config.objective == "denoising" else LikelihoodLoss
        )
        self.steps_per_epoch = math.ceil((config.epoch_size or len(self.rows)) / config.batch_size)
        if config.patch_filters:
            descriptor, grids = self.model.descriptor, self.model.coarse(self.model.middle(self.grids(self.rows[:512])))
            first = cast(nn.Conv3d, descriptor.convolutions[0])
            start_from_patches(first, descriptor.level.gain * (grids - descriptor.centre), worker.stream("patches"))
        if config.persistent:
            noise = self.model.noise(
                worker.generators(range(config.chains * (config.chain_sets or self.steps_per_epoch)), "chains")
            )
            self.chains = nn.Embedding.from_pretrained(noise.flatten(1))

    def step(self, step: loop.Step) -> dict[str, Tensor]:
        config, places = self.config, self.my_places(len(step.batch))
        observed = self.observed(step, places)
        update = config.updates == "step" or (step.number + 1) % self.steps_per_epoch == 0
        if config.start == "noise":
            figures = self.learn(step, observed, self._synthesise(step), config.chains, update)
            self.teach_refiner(step, self.model.enlarge)
            return figures
        streams = [self.worker.stream("damage", step.number, place) for place in places]
        if config.crop:
            observed = self._crops(observed, streams)
        if config.task == "superres":
            start, constraint = self.model.super_resolution(corrupt.coarsen(observed, config.factor, config.coarsening))
        else:
            grids = observed.bool().cpu().numpy()
            masks = [
                corrupt.draw_hidden(g, config.occlusion, config.hidden_share, s)
                for g, s in zip(grids, streams, strict=True)
            ]
            hidden = torch.as_tensor(np.array(masks, bool).reshape(grids.shape), device=observed.device)
            start, constraint = self.model.recovery(observed, hidden)
        denoising = config.objective == "denoising"
        steps = step.number % max(1, config.steps) if denoising else None  # each step of a revision is taught in turn
        revised = self.model.descriptor.revise(start, constraint, self.langevin_streams(step, places), steps)
        errors = {"error": revised, "start_error": start}
        figures = {
            name: ((y > 0.5) != observed).float().mean((1, 2, 3)).sum() / len(step.batch) for name, y in errors.items()
        }
        return figures | self.learn(step, observed, revised, len(step.batch), update, constraint)

    def _synthesise(self, step: loop.Step) -> Tensor:
        """This worker's chains, revised. Persistent ones are shared afterwards, so that any worker can checkpoint."""
        config, worker, mine = self.config, self.worker, self.my_places(self.config.chains)
        streams = self.langevin_streams(step, mine)
        if not config.persistent:
            noise = self.model.noise(worker.generators(mine, "start", step.number))
            return self.model.descriptor.revise(noise, streams=streams)
        sets = self.chains.weight.view(-1, config.chains, *self.model.coarse_shape)
        kept = sets[step.number % len(sets)]
        restarted = mine[worker.stream("restart", step.number).random(config.chains)[mine] < config.restart_share]
        kept[restarted] = self.model.noise(worker.generators(restarted, "start", step.number))
        chains = self.model.descriptor.revise(worker.shard(kept), streams=streams)
        kept.copy_(worker.gather(chains, config.chains))
        return chains

    def _crops(self, grids: Tensor, streams: list[np.random.Generator]) -> Tensor:
        """A cube of whole blocks around a random voxel of each grid."""
        side, block = self.config.crop, self.config.factor if self.config.task == "superres" else 1
        crops = grids.new_empty(len(grids), side, side, side)
        for crop, grid, stream in zip(crops, grids, streams, strict=True):
            filled = np.flatnonzero(grid.cpu().numpy() > 0)
            centre = np.array(np.unravel_index(stream.choice(filled), grid.shape))
            x, y, z = np.clip(centre - side // 2, 0, len(grid) - side) // block * block
            crop.copy_(grid[x : x + side, y : y + side, z : z + side])
        return crops

    def diagnose(self, history: list[loop.Figures]) -> str | None:
        last = history[-3:] if "error" in history[-1] and len(history) >= 3 else []
        if last and all(figures["error"] > 3 * figures["start_error"] + 0.01 for figures in last):
            return (
                "the revisions are far worse than their starts: the steps overshoot. Lower step_size or learning_rate."
            )
        return super().diagnose(history)

    def outputs(self) -> loop.Outputs:
        config, model, inputs = self.config, self.model, self.inputs
        if config.task == "synthesis":
            return draw_samples(self.worker, config.samples, model.sample)

        def recovered(rows: np.ndarray) -> Tensor:
            grids, keys = inputs.grids(rows), [inputs.keys[row] for row in rows]
            hidden = corrupt.scored_hidden(grids, keys, config.occlusion, config.hidden_share).to(model.device)
            return (model.recover(self.grids(rows), hidden) * 255).round().byte()

        def upscaled(rows: np.ndarray) -> Tensor:
            return packed(model.upscale(corrupt.coarsen(self.grids(rows), config.factor, config.coarsening)))

        name, compute, rows = {
            "recovery": ("recovered", recovered, inputs.held_out),
            "superres": ("upscaled", upscaled, inputs.held_out),
            "features": (
                "features",
                lambda rows: model.embed(self.worker, inputs, rows).half(),
                np.arange(len(inputs)),
            ),
        }[config.task]
        outputs = {name: self.worker.map(compute, rows, max(FEWEST, AT_ONCE // config.resolution**3)).cpu().numpy()}
        if config.task == "features" and config.epochs == 0:  # the control that has no net at all
            pooled = self.worker.map(lambda rows: corrupt.block_means(self.grids(rows), 2).flatten(1), rows)
            outputs["features/voxels"] = pooled.cpu().numpy()
        return outputs
