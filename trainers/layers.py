"""Layers that compute what torch's own do, faster on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn

ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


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
