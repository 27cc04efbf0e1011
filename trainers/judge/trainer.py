"""Training the judge with cross-entropy, on shapes that are shifted and turned so that it judges form and not pose."""

import numpy as np
import torch
from torch import Tensor, nn

from trainers import loop
from trainers.data.inputs import Inputs, unpack
from trainers.distributed import Objective, Worker
from trainers.judge.config import Config
from trainers.judge.model import Model


class CrossEntropy(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model

    def forward(self, grids: Tensor, labels: Tensor, total: int) -> tuple[Tensor, dict[str, Tensor]]:
        loss = nn.functional.cross_entropy(self.model(grids).float(), labels, reduction="sum") / total
        return loss, {"loss": loss}


class Trainer(loop.Trainer):
    config_class = Config
    model: Model
    empty_model = Model.sized_for

    def __init__(self, config: Config, inputs: Inputs, worker: Worker) -> None:
        super().__init__(config, inputs, worker)
        assert inputs.labels is not None
        self.labels = torch.as_tensor(inputs.labels, device=worker.device)
        self.packed = inputs.arrays["voxels"][np.arange(len(inputs))]
        self.model = Model(config, int(self.labels.max()) + 1).to(worker.device)
        adam = torch.optim.AdamW(self.model.parameters(), config.learning_rate, weight_decay=0.1, fused=True)
        self.objective = Objective(worker, CrossEntropy(self.model), adam, config.precision == "bf16")

    def step(self, step: loop.Step) -> dict[str, Tensor]:
        rows = self.worker.shard(step.batch)
        moves = self.worker.shard(self.worker.stream("moves", step.number).integers(0, 12, (len(step.batch), 5)))
        grids = unpack(self.packed[rows])
        for grid, (mirror, turns, *shift) in zip(grids, moves, strict=True):
            grid[:] = np.roll(np.rot90(grid[:: 1 - 2 * (mirror % 2)], turns), np.array(shift) % 3 - 1, (0, 1, 2))
        rate = min(20 * step.progress + 0.01, 1 - step.progress)
        return self.objective.step(
            torch.as_tensor(grids, device=self.worker.device).float(), self.labels[rows], len(step.batch), rate=rate
        )

    def outputs(self) -> loop.Outputs:
        def probabilities(rows: np.ndarray) -> Tensor:
            return torch.as_tensor(self.model.assess(unpack(self.packed[rows]))[0], device=self.worker.device)

        return {"probabilities": self.worker.map(probabilities, self.inputs.held_out).cpu().numpy()}
