"""A strided convolution with large filters as matrix products: exact, in a tenth of the paper's net's operations.

Each of the stride's phases is a channel of a convolution of stride 1, which a discrete Fourier transform turns into
one small matrix product for each frequency. The transforms are matrix products too, since their lengths are short and
odd. Arrays are (x, y, z, all the rest), so that no step needs a transposed copy, and autograd supplies the adjoints.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import torch
from torch import Tensor
from torch.nn import functional

from trainers import onednn

SLOWER = 5  # an operation here costs about as much as this many in oneDNN's direct convolution
WORTH_A_CALL = 4e6  # multiplications for one frequency, from which a call to oneDNN for each beats one batch
MOST_BYTES = 2**30  # of one layer's filter spectra


def same_margin(side: int, kernel: int, stride: int) -> int:
    """The zeros that TensorFlow's SAME padding adds along an axis. The smaller half goes before."""
    return max((-(-side // stride) - 1) * stride + kernel - side, 0)


@cache
def plan_for(side: int, kernel: int, stride: int, before: int, after: int) -> "Plan | None":
    """None where the direct sums are faster, for a layer with these numbers of channels."""
    plan = Plan(side, kernel, stride)
    return plan if plan.pays(before, after) else None


@dataclass(frozen=True)
class Plan:
    """For cubic grids of one side, with TensorFlow's SAME padding."""

    side: int
    kernel: int
    stride: int

    @cached_property
    def outputs(self) -> int:
        return -(-self.side // self.stride)

    @cached_property
    def reach(self) -> range:
        """The offsets of a filter's taps from `stride` times its output's place."""
        before = same_margin(self.side, self.kernel, self.stride) // 2
        return range(-before, self.kernel - before)

    @cached_property
    def length(self) -> int:
        """The shortest cycle on which every tap that falls outside the grid still meets a zero."""
        steps = [divmod(offset, self.stride) for offset in self.reach]
        ahead = max(self.outputs + step for step, _ in steps)
        return max(ahead, *(len(range(phase, self.side, self.stride)) - step for step, phase in steps))

    def pays(self, before: int, after: int) -> bool:
        frequencies, phases = self.length**2 * (self.length // 2 + 1), before * self.stride**3
        ours = frequencies * (4 * phases * after + 10 * self.length * (phases + after))
        direct = (self.outputs * self.kernel) ** 3 * before * after
        return SLOWER * ours < direct and 8 * frequencies * phases * after <= MOST_BYTES

    def filter_spectra(self, weight: Tensor) -> Tensor:
        """(frequencies, 2, m, n), where m is the fewer of the filters and the channels' phases, and n the other.

        They are conjugate, since a layer correlates.
        """
        first, spare = divmod(self.reach[0], self.stride)
        phases = _phases(weight.permute(2, 3, 4, 0, 1), self.stride, spare).flatten(4)
        phases = phases.mT if phases.shape[4] < len(weight) else phases
        spectra = _transform(phases.flatten(3), _matrices(self.length, range(-first, -first - len(phases), -1)))
        return spectra.unflatten(2, phases.shape[3:])

    def convolve(self, x: Tensor, filters: Tensor, bias: Tensor) -> Tensor:
        """(n, channels, side, side, side) to (n, filters, outputs, outputs, outputs)."""
        count, side, matrices = len(x), self.outputs, _matrices(self.length, range(self.outputs))
        spectra = _transform(_phases(x.permute(2, 3, 4, 0, 1), self.stride, 0).flatten(3), matrices)
        spectra, both = spectra.view(len(filters), 2 * count, -1), filters.flatten(1, 2)
        # x (a + ib) = xa + i xb in one product, with the multiplication by i on whichever side is smaller.
        if spectra.shape[2] < len(bias):
            product = torch.cat([spectra, _times_i(spectra)], 2) @ both
        else:
            by_real, by_imaginary = _each_times_transposed(spectra, both).chunk(2, 2)
            product = by_real + _times_i(by_imaginary)
        y = _transform_back(product, matrices, self.length).view(side, side, side, count, -1)
        return (y + bias).permute(3, 4, 0, 1, 2)


def _each_times_transposed(first: Tensor, second: Tensor) -> Tensor:
    if onednn.AVAILABLE and first[0].numel() * second.shape[1] > WORTH_A_CALL:
        return torch.stack([onednn.linear(a, b) for a, b in zip(first.unbind(), second.unbind(), strict=True)])
    return first @ second.mT


def _phases(x: Tensor, stride: int, spare: int) -> Tensor:
    """(x, y, z, a, b), after `spare` zeros along each axis, to (x / s, y / s, z / s, a, s³, b)."""
    side = -(-(len(x) + spare) // stride)
    x = functional.pad(x, [0] * 4 + [spare, side * stride - len(x) - spare] * 3)
    blocks = x.reshape(side, stride, side, stride, side, stride, *x.shape[3:])
    return blocks.permute(0, 2, 4, 6, 1, 3, 5, 7).flatten(4, 6)


def _times_i(spectra: Tensor) -> Tensor:
    real, imaginary = spectra.chunk(2, 1)
    return torch.cat([-imaginary, real], 1)


@cache
def _matrices(length: int, places: range) -> tuple[Tensor, Tensor]:
    """The transform of real values to half a spectrum, and of complex ones to a whole one, in real arithmetic."""
    with torch.inference_mode(False):
        angles = torch.outer(torch.arange(length), torch.tensor(places)).double() * (-2 * math.pi / length)
        cos, sin = angles.cos().float(), angles.sin().float()
        half = torch.stack([cos, sin], 1)[: length // 2 + 1].flatten(0, 1)
        return half, torch.stack([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)], 1).flatten(0, 1)


def _times(matrix: Tensor, x: Tensor, batches: int) -> Tensor:
    return torch.bmm(matrix.expand(batches, -1, -1), x.reshape(batches, matrix.shape[1], -1))


def _transform(x: Tensor, matrices: tuple[Tensor, Tensor]) -> Tensor:
    """(x, y, z, m) to (frequencies, 2, m), where 2 is for the real and the imaginary part."""
    half, whole = matrices
    rows, length = len(half) // 2, len(whole) // 2
    return _times(whole, _times(whole, _times(half, x, 1), rows), rows * length).view(rows * length**2, 2, -1)


def _transform_back(spectra: Tensor, matrices: tuple[Tensor, Tensor], length: int) -> Tensor:
    half, whole = matrices
    rows = len(half) // 2
    mirrored = (2 * torch.arange(rows) % length != 0).repeat_interleave(2)  # these stand for two frequencies each
    scaled = half.T * (1 + mirrored) / length**3
    return _times(scaled, _times(whole.T, _times(whole.T, spectra, rows * length), rows), 1)
