"""A label-free start for f's first filters: whitened patches of the training shapes."""

import numpy as np
import torch
from torch import Tensor, nn

PATCHES = 8192
SOFTENING = 10.0  # added to each variance before whitening, in mean variances
THRESHOLD = 1.0  # a filter responds only to patches this many standard deviations more like it than the mean patch


@torch.no_grad()
def start_from_patches(convolution: nn.Conv3d, inputs: Tensor, stream: np.random.Generator) -> None:
    """`inputs` are grids as the convolution sees them. Each patch is cut around a point on a shape's surface."""
    side, filters = convolution.kernel_size[0], convolution.out_channels
    solid = inputs > inputs.min()
    edges = torch.stack([solid ^ solid.roll(1, axis) for axis in (1, 2, 3)]).any(0).nonzero().cpu().numpy()
    places = edges[stream.integers(len(edges), size=max(PATCHES, filters))]
    places[:, 1:] += stream.integers(1, side + 1, (len(places), 3))  # its corner, in the padded grid
    padded = nn.functional.pad(inputs, [side] * 6, value=float(inputs.min()))
    patches = torch.stack(
        [padded[n, x : x + side, y : y + side, z : z + side].flatten() for n, x, y, z in places]
    ).double()
    mean = patches.mean(0)
    variances, axes = torch.linalg.eigh(patches.T.cov())
    whiten = axes * (variances.clamp(min=0) + SOFTENING * variances.mean()).rsqrt() @ axes.T
    weights = nn.functional.normalize((patches[:filters] - mean) @ whiten) @ whiten
    weights /= ((patches - mean) @ weights.T).std()
    convolution.weight.copy_(weights.view_as(convolution.weight))
    assert convolution.bias is not None
    convolution.bias.copy_(-(weights @ mean) - THRESHOLD)
