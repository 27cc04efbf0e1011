"""Layers that compute what torch's own do, faster on a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


@contextmanager
def frozen(module: nn.Module) -> Iterator[None]:
    """For gradients with respect to the input alone, which then skip the work for the weights."""
    learned = [weights for weights in module.parameters() if weights.requires_grad]
    module.requires_grad_(False)
    try:
        yield
    finally:
        for weights in learned:
            weights.requires_grad_(True)


class Linear(nn.Linear):
    """`nn.Linear` through oneDNN. Torch sends fp32 products to MKL, which runs at half the rate on AMD processors."""

    def forward(self, x: Tensor) -> Tensor:
        plain = not x.is_cpu or x.dtype != torch.float32 or torch.is_autocast_enabled("cpu")
        if plain or not ONEDNN or x.numel() < 64 * self.in_features:  # few rows do not repay oneDNN's set-up
            return super().forward(x)
        return _Product.apply(x.flatten(0, -2), self.weight, self.bias).view(*x.shape[:-1], -1)


def _times_transposed(a: Tensor, b: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(a.contiguous(), b, bias, "none", [], "")


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(x, weight)
        return _times_transposed(x, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = context.saved_tensors
        for_x, for_weight, for_bias = context.needs_input_grad
        return (
            _times_transposed(gradient, weight.T) if for_x else None,
            _times_transposed(gradient.T, x.T) if for_weight else None,
            gradient.sum(0) if for_bias else None,
        )


class Conv3d(nn.Conv3d):
    """A strided convolution with TensorFlow's SAME padding, which gives ceil(side / stride) outputs.

    A grid has one channel, which leaves the vector units idle, above all for df/dY. So the stride's phases become
    channels, and the same sums are taken as a convolution of stride 1.
    """

    def __init__(self, before: int, after: int, kernel: int, stride: int) -> None:
        super().__init__(before, after, kernel, stride)

    def forward(self, x: Tensor) -> Tensor:
        kernel, stride = self.kernel_size[0], self.stride[0]
        margins = [max((-(-side // stride) - 1) * stride + kernel - side, 0) for side in x.shape[2:]]
        if self.in_channels == 1 and stride > 1:
            spare = -kernel % stride  # the kernel is padded with zeros to whole strides
            grid = _pad(x, [(m // 2, m - m // 2 + spare) for m in margins])
            return functional.conv3d(
                _phases(grid, stride), _phases(_pad(self.weight, [(0, spare)] * 3), stride), self.bias
            )
        if any(margin % 2 for margin in margins):
            x = _pad(x, [(0, margin % 2) for margin in margins])
        return functional.conv3d(x, self.weight, self.bias, stride, [margin // 2 for margin in margins])


def _pad(x: Tensor, margins: list[tuple[int, int]]) -> Tensor:
    return functional.pad(x, [size for margin in reversed(margins) for size in margin])


def _phases(x: Tensor, stride: int) -> Tensor:
    """(n, 1, a × s, b × s, c × s) to (n, s³, a, b, c), with the channels last in memory."""
    a, b, c = (side // stride for side in x.shape[2:])
    blocks = x[..., : a * stride, : b * stride, : c * stride].reshape(len(x), a, stride, b, stride, c, stride)
    return blocks.permute(0, 1, 3, 5, 2, 4, 6).reshape(len(x), a, b, c, stride**3).permute(0, 4, 1, 2, 3)
