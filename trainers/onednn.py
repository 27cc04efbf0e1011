"""fp32 matrix products through oneDNN. Torch sends them to MKL, which runs at half the rate on AMD processors."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

AVAILABLE = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
LayOut = Callable[[Tensor, bool], Tensor]  # the weight, or its transpose, in the form in which to multiply by it


def as_it_is(weight: Tensor, transposed: bool) -> Tensor:
    return weight.T if transposed else weight


def packed(weight: Tensor, transposed: bool, rows: int) -> Tensor:
    """In oneDNN's own layout, which repays its cost from the second product on."""
    return torch.ops.mkldnn._reorder_linear_weight(as_it_is(weight, transposed).contiguous(), rows)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, lay_out: LayOut = as_it_is) -> Tensor:
    """`functional.linear` of a matrix."""
    return _Linear.apply(x, weight, bias, lay_out)


def _times_transposed(a: Tensor, b: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(a.contiguous(), b, bias, "none", [], "")


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor | None, lay_out: LayOut) -> Tensor:
        context.save_for_backward(x, weight)
        context.lay_out = lay_out
        return _times_transposed(x, lay_out(weight, False), bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = context.saved_tensors
        for_x, for_weight, for_bias, _ = context.needs_input_grad
        if torch.is_grad_enabled():  # these gradients are to be differentiated in their turn
            return gradient @ weight, gradient.T @ x, gradient.sum(0) if for_bias else None, None
        return (
            _times_transposed(gradient, context.lay_out(weight, True)) if for_x else None,
            _times_transposed(gradient.T, x.T) if for_weight else None,
            gradient.sum(0) if for_bias else None,
            None,
        )
