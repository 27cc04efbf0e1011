"""The linear maps that are fitted once, without labels: of a view's features, and from a shape's views to its start."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn.functional import normalize

KIN_SOFTENING = 0.1  # added to each variance among kin before whitening, in mean variances
EMPHASIS = 0.125  # power of the remaining variance along which the start is then stretched


def whitening(parts: Iterable[Tensor], size: int, kept: int, strength: float) -> tuple[Tensor, Tensor]:
    """The mean and the map that standardise, keep the first principal components, and even them out around 1."""
    count, total, products = 0, torch.zeros(size).double(), torch.zeros(size, size).double()
    for part in map(Tensor.double, parts):
        count, total, products = count + len(part), total + part.sum(0), products.addmm_(part.T, part)
    mean = total / count
    covariance = products / count - mean[:, None] * mean
    spread = (covariance.diag() + 0.01 * covariance.diag().mean()).sqrt() + 1e-9  # dead features stay small
    variances, axes = torch.linalg.eigh(covariance / spread / spread[:, None])
    variances, axes = variances.flip(0)[:kept].clamp(min=1e-6), axes.flip(1)[:, :kept]
    axes = axes * (axes * torch.linspace(1, 2, size)[:, None]).sum(0).sign()  # the solver's signs are arbitrary
    gains = variances ** (-strength / 2)
    return mean, axes / spread[:, None] * gains / (variances * gains**2).mean().sqrt()


def principal_axes(centred: Tensor, most: int) -> Tensor:
    return torch.svd_lowrank(normalize(centred), min(most, max(1, len(centred) - 1), centred.shape[1]))[2]


def kin_metric(codes: Tensor, kin: int) -> Tensor:
    """A map that shrinks the directions in which shapes differ from the `kin` most like them.

    It is linear discriminant analysis, with each shape's kin in place of its class.
    """
    codes = normalize(codes).double()
    nearest = (codes @ codes.T).topk(min(kin + 1, len(codes))).indices  # the shape itself is among them
    within = torch.stack([(gap := codes - codes[column]).T @ gap for column in nearest.T]).mean(0)
    whiten = _power(within, -0.5, KIN_SOFTENING)
    return (whiten @ _power(whiten @ codes.T @ codes @ whiten, EMPHASIS, 1e-6)).float()


def _power(covariance: Tensor, exponent: float, softening: float) -> Tensor:
    variances, axes = torch.linalg.eigh(covariance)
    return axes * (variances.clamp(min=0) + softening * variances.mean() + 1e-9) ** exponent @ axes.T
