"""A method of your own: a voxel autoencoder whose code is the shape's feature. See docs/extending.md."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from trainers import loop
from trainers.data.inputs import Inputs
from trainers.data.products import Product, Voxels
from trainers.distributed import Objective, Worker
from trainers.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    code_size: int = setting(64, "size of the code", ge=1)
    learning_rate: float = setting(1e-3, "Adam's rate", gt=0)

    def products(self) -> dict[str, Product]:
        return {"voxels": Voxels(16)}


class Reconstruction(nn.Module):
    def __init__(self, code_size: int) -> None:
        super().__init__()
        self.encode = nn.Sequential(nn.Flatten(), nn.Linear(16**3, 256), nn.ReLU(), nn.Linear(256, code_size))
        self.decode = nn.Linear(code_size, 16**3)

    def forward(self, grids: Tensor, total: int) -> tuple[Tensor, dict[str, Tensor]]:
        logits = self.decode(self.encode(grids))
        loss = nn.functional.binary_cross_entropy_with_logits(logits, grids.flatten(1), reduction="sum") / total
        return loss, {"loss": loss}


class Autoencoder(loop.Trainer):
    config_class = Config
    model: Reconstruction

    def __init__(self, config: Config, inputs: Inputs, worker: Worker) -> None:
        super().__init__(config, inputs, worker)
        self.model = Reconstruction(config.code_size).to(worker.device)
        self.objective = Objective(worker, self.model, torch.optim.Adam(self.model.parameters(), config.learning_rate))

    def grids(self, rows: np.ndarray) -> Tensor:
        return torch.as_tensor(self.inputs.grids(rows), device=self.worker.device).float()

    def step(self, step: loop.Step) -> dict[str, Tensor]:
        return self.objective.step(self.grids(self.worker.shard(step.batch)), len(step.batch))

    @torch.no_grad()
    def outputs(self) -> loop.Outputs:
        codes = self.worker.map(lambda rows: self.model.encode(self.grids(rows)), np.arange(len(self.inputs)))
        return {"features": codes.cpu().numpy()}
