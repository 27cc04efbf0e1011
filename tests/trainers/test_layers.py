"""Each fast layer against torch's plain one."""

import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from trainers.layers import Conv3d, Linear


def assert_same_values_and_gradients(layer, x, plain):
    results = []
    for y in (layer(x), plain(x)):
        weights = torch.linspace(-1, 1, y.numel()).view(y.shape)
        results.append([y, *torch.autograd.grad((y * weights).sum(), [x, *layer.parameters()])])
    torch.testing.assert_close(*results, atol=2e-4, rtol=1e-4)


@given(st.sampled_from([0, 3, 64, 130]), st.integers(1, 40), st.integers(1, 40), st.booleans())
def test_linear(rows, before, after, bias):
    torch.manual_seed(0)
    layer, x = Linear(before, after, bias), torch.randn(2, rows, before, requires_grad=True)
    assert_same_values_and_gradients(layer, x, lambda x: functional.linear(x, layer.weight, layer.bias))


@given(st.sampled_from([1, 3]), st.integers(1, 7), st.integers(1, 4), st.tuples(*[st.integers(4, 11)] * 3))
def test_convolution(channels, kernel, stride, sides):
    torch.manual_seed(0)
    layer, x = Conv3d(channels, 5, kernel, stride), torch.randn(2, channels, *sides, requires_grad=True)
    totals = [max(kernel - (side % stride or stride), 0) for side in reversed(sides)]
    same = [size for total in totals for size in (total // 2, total - total // 2)]
    assert_same_values_and_gradients(
        layer, x, lambda x: functional.conv3d(functional.pad(x, same), layer.weight, layer.bias, stride)
    )
