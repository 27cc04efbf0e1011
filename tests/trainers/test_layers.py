"""Each fast layer against torch's plain one."""

from unittest import mock

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from trainers import spectral
from trainers.layers import Conv3d, Linear, frozen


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


@given(st.sampled_from([1, 2, 7]), st.integers(1, 9), st.integers(1, 4), st.integers(3, 12), st.booleans())
def test_spectral_convolution(channels, kernel, stride, side, batched):
    torch.manual_seed(0)
    layer, x = Conv3d(channels, 5, kernel, stride), torch.randn(3, channels, side, side, side, requires_grad=True)
    total = max(kernel - (side % stride or stride), 0)
    same = [total // 2, total - total // 2] * 3
    with mock.patch.multiple(spectral, SLOWER=0, WORTH_A_CALL=1e9 * batched):
        assert_same_values_and_gradients(
            layer, x, lambda x: functional.conv3d(functional.pad(x, same), layer.weight, layer.bias, stride)
        )


def test_the_papers_layers_take_the_shortest_cycles():
    first, second = spectral.Plan(32, 16, 3), spectral.Plan(11, 6, 2)
    assert (first.length, second.length) == (13, 7) and first.pays(1, 200) and second.pays(200, 100)


@pytest.mark.parametrize(("layer", "shape"), [(Linear(30, 20), (16, 30)), (Conv3d(1, 200, 16, 3), (2, 1, 32, 32, 32))])
def test_what_a_frozen_layer_keeps_is_right_and_ends_with_it(layer, shape):
    x = torch.randn(shape, requires_grad=True)

    def value_and_slope():
        return (y := layer(x)), torch.autograd.grad(y.square().mean(), x)

    for _ in range(2):
        with frozen(layer):
            kept = [value_and_slope(), value_and_slope()]
        torch.testing.assert_close(kept, [value_and_slope()] * 2, atol=1e-4, rtol=1e-4)
        layer.weight.data *= -2
