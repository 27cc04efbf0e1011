"""A control that uses labels: view features adapted to the classes, as fine-tuning the backbone would."""

import numpy as np
import torch
from torch import Tensor, nn

from trainers.layers import Linear

STEPS, VIEWS_AT_ONCE = 1500, 256


class Adapter(nn.Module):
    """Two hidden layers of a classifier of single views. The last takes the place of f, as VGG's does in the paper."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(Linear(features, features), nn.ReLU(), Linear(features, features), nn.ReLU())
        self.standardise = nn.BatchNorm1d(features, affine=False).eval()

    def forward(self, features: Tensor) -> Tensor:
        return self.standardise(self.hidden(features).flatten(0, 1)).view_as(features)

    def fit(self, features: Tensor, labels: Tensor, stream: np.random.Generator) -> None:
        """From features (B, V, D) and the labels (B,) of training shapes. Every worker does the same."""
        views, labels = features.flatten(0, 1), labels.repeat_interleave(features.shape[1])
        classifier = nn.Sequential(self.hidden, nn.Linear(views.shape[1], int(labels.max()) + 1)).to(views.device)
        adam = torch.optim.AdamW(classifier.parameters(), 1e-3, weight_decay=0.1, fused=True)
        for _ in range(min(STEPS, len(views) // 16)):
            batch = stream.integers(len(views), size=VIEWS_AT_ONCE)
            adam.zero_grad()
            nn.functional.cross_entropy(classifier(views[batch]), labels[batch]).backward()
            adam.step()
        self.requires_grad_(False)
        hidden = self.hidden(views[stream.integers(len(views), size=16 * VIEWS_AT_ONCE)])
        self.standardise.load_state_dict(
            {"running_mean": hidden.mean(0), "running_var": hidden.var(0).mean().expand(views.shape[1])}, strict=False
        )
