"""The cyclic sections of a batch of shapes, and which of them have their neighbours hidden."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from trainers.vipgan.config import Config


@dataclass(frozen=True)
class Sections:
    """S sections for each of B shapes, computed in R passes through the nets.

    Hidden sections give the nets nothing but the memory, so one pass serves all of a shape's hidden sections.
    """

    centres: Tensor  # (S,) the view at the centre of each section
    neighbours: Tensor  # (S, N) the views around it, in the order in which the GRUs take them
    passes: Tensor  # (B, R) the section that each pass computes; the first `shown` passes see its neighbours
    shown: int
    pass_of: Tensor  # (B, S) the pass that serves each section

    def spread(self, values: Tensor) -> Tensor:
        """From (B × R, ...), one row for each pass, to (B, S, ...), one for each section."""
        shapes, passes = self.passes.shape
        rows = self.pass_of + passes * torch.arange(shapes, device=values.device)[:, None]
        return values.index_select(0, rows.flatten()).view(*rows.shape, *values.shape[1:])


def draw_sections(
    config: Config, device: torch.device, streams: Sequence[np.random.Generator], hidden_share: float
) -> Sections:
    """Each shape's stream chooses which of its sections are hidden."""
    half = config.neighbours // 2
    centres = np.arange(config.views)
    neighbours = (centres[:, None] + np.r_[-half:0, 1 : half + 1]) % config.views
    if config.bidirectional:
        centres, neighbours = np.tile(centres, 2), np.concatenate([neighbours, neighbours[:, ::-1]])
    count, (shown, passes) = len(centres), config.shown_and_passes(hidden_share)
    order = np.array([stream.permutation(count) for stream in streams], int).reshape(-1, count)
    arrays = centres, neighbours, order[:, :passes], np.minimum(order.argsort(1), passes - 1)
    centre, around, chosen, pass_of = (torch.as_tensor(array, device=device) for array in arrays)
    return Sections(centre, around, chosen, shown, pass_of)
