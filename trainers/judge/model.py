"""The judge's network."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from trainers.data.inputs import chunks
from trainers.judge.config import RESOLUTION, Config
from trainers.layers import Conv3d


class Model(nn.Module):
    def __init__(self, config: Config, classes: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before, after in pairwise((1, *config.channels)):
            layers += [Conv3d(before, after, 4, 2), nn.GroupNorm(1, after), nn.ReLU()]
        side = -(-RESOLUTION // 2 ** len(config.channels))
        self.body = nn.Sequential(*layers, nn.Flatten(), nn.Linear(after * side**3, config.features))
        self.head = nn.Sequential(nn.LayerNorm(config.features), nn.ReLU(), nn.Linear(config.features, classes))

    @classmethod
    def sized_for(cls, config: Config, weights: Mapping[str, Tensor]) -> "Model":
        return cls(config, len(weights["head.2.bias"]))

    def forward(self, grids: Tensor) -> Tensor:
        return self.head(self.body(grids[:, None]))

    @torch.no_grad()
    def assess(self, grids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Class probabilities and features of boolean grids, which are first brought to the judge's resolution."""
        parts = (
            torch.as_tensor(part, device=next(self.parameters()).device).float()[:, None] for part in chunks(grids)
        )
        features = torch.cat(
            [self.head[:2](self.body(nn.functional.adaptive_max_pool3d(x, RESOLUTION))) for x in parts]
        )
        return self.head[2](features).softmax(1).cpu().numpy(), features.cpu().numpy()
