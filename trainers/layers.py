"""Layers that compute what torch's own do, faster on a CPU."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from trainers import onednn
from trainers.spectral import plan_for, same_margin


@contextmanager
def frozen(module: nn.Module) -> Iterator[None]:
    """For gradients with respect to the input alone. Layers skip the work for their weights, and lay them out once."""
    learned = [weights for weights in module.parameters() if weights.requires_grad]
    layers = [layer for layer in module.modules() if isinstance(layer, _Keeping)]
    module.requires_grad_(False)
    for layer in layers:
        layer.kept = {}
    try:
        yield
    finally:
        for weights in learned:
            weights.requires_grad_(True)
        for layer in layers:
            layer.kept = None


class _Keeping:
    """A layer that can keep what it works out from its weights, for as long as they are `frozen`."""

    kept: dict[object, Any] | None = None

    def keep(self, key: object, make: Callable[[], Any]) -> Any:
        if self.kept is None:
            return make()
        return self.kept[key] if key in self.kept else self.kept.setdefault(key, make())


def _is_plain_fp32(x: Tensor) -> bool:
    return x.is_cpu and x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")


class Linear(_Keeping, nn.Linear):
    """`nn.Linear` through oneDNN."""

    def forward(self, x: Tensor) -> Tensor:
        rows, is_frozen = x.numel() // self.in_features, self.kept is not None
        if not (onednn.AVAILABLE and _is_plain_fp32(x)) or rows < (8 if is_frozen else 64):  # too few for the set-up
            return super().forward(x)

        def packed(weight: Tensor, transposed: bool) -> Tensor:
            return self.keep((rows, transposed), lambda: onednn.packed(weight, transposed, rows))

        y = onednn.linear(x.flatten(0, -2), self.weight, self.bias, packed if is_frozen else onednn.as_it_is)
        return y.view(*x.shape[:-1], -1)


class Conv3d(_Keeping, nn.Conv3d):
    """A strided convolution with TensorFlow's SAME padding, which gives ceil(side / stride) outputs.

    A grid has one channel, which leaves the vector units idle, above all for df/dY. So the stride's phases become
    channels, and the same sums are taken as a convolution of stride 1. Large filters go through `spectral`.
    """

    def __init__(self, before: int, after: int, kernel: int, stride: int) -> None:
        super().__init__(before, after, kernel, stride)

    def forward(self, x: Tensor) -> Tensor:
        kernel, stride = self.kernel_size[0], self.stride[0]
        plan = plan_for(x.shape[2], kernel, stride, x.shape[1], self.out_channels)
        if plan and len(x) and len(set(x.shape[2:])) == 1 and _is_plain_fp32(x):
            assert self.bias is not None
            spectra = self.keep(plan, lambda: plan.filter_spectra(self.weight))
            return plan.convolve(x, spectra, self.bias)
        margins = [same_margin(side, kernel, stride) for side in x.shape[2:]]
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
