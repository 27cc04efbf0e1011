"""Errors of recovered and upscaled grids, each beside the repairs that need no learning."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from trainers.data import corrupt

ByReadout = dict[str, dict[str, np.ndarray]]


def score_recovery(
    recovered: Mapping[str, np.ndarray], grids: np.ndarray, keys: Sequence[str], occlusion: str, share: float
) -> ByReadout:
    """Mean absolute difference over each shape's hidden voxels. `recovered` holds occupancies from 0 to 255."""
    true, hidden = torch.from_numpy(grids).float(), corrupt.scored_hidden(grids, keys, occlusion, share)
    guesses = {readout: torch.from_numpy(values) / 255 for readout, values in recovered.items()}
    guesses |= {"empty": torch.zeros_like(true), "vote": corrupt.neighbour_vote(true, hidden)}

    def error(guess: Tensor) -> np.ndarray:
        return (((guess - true).abs() * hidden).sum((1, 2, 3)) / hidden.sum((1, 2, 3))).numpy()

    return {
        readout: {"recovery_error": error((guess > 0.5).float()), "recovery_soft_error": error(guess)}
        for readout, guess in guesses.items()
    }


def score_superres(upscaled: Mapping[str, np.ndarray], grids: np.ndarray, factor: int, coarsening: str) -> ByReadout:
    """The share of all voxels that are wrong."""
    coarse = corrupt.coarsen(torch.from_numpy(grids).float(), factor, coarsening)
    smooth = corrupt.trilinear(coarse, factor)
    guesses = {"nearest": corrupt.nearest(coarse, factor) > 0.5, "trilinear": smooth > 0.5}
    if coarsening == "means":  # a block's mean tells how many voxels it has
        guesses["informed"] = corrupt.in_mixed_blocks(smooth, coarse, factor, corrupt.fullest_voxels) > 0.5
    else:  # a shape fills only part of the blocks on its surface
        guesses["informed"] = smooth > 0.75
    every = {**upscaled, **{readout: guess.numpy() for readout, guess in guesses.items()}}
    voxels = grids[0].size
    return {
        readout: {"superres_error": np.array([np.count_nonzero(wrong) / voxels for wrong in guess != grids])}
        for readout, guess in every.items()
    }
