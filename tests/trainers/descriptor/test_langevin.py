import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from trainers.data import corrupt
from trainers.descriptor import langevin
from trainers.distributed import Worker


def wander(start, constraint):
    streams = Worker().generators(range(len(start)), "test")
    return langevin.langevin(start, lambda y: torch.sin(7 * y), 0.4, 5, streams, constraint)


def random_grids(seed):
    return (torch.rand(2, 8, 8, 8, generator=torch.Generator().manual_seed(seed)).cumsum(1) > 2).float()


@pytest.mark.parametrize("step_size", [0.1, 0.6])
def test_a_quadratic_energy_gives_its_known_stationary_mean_and_variance(step_size):
    mean, variance, streams = 1.5, 0.25, Worker().generators(range(20), "test")
    chains = langevin.langevin(torch.zeros(20, 2000), lambda y: (y - mean) / variance, step_size, 400, streams)
    assert chains.mean() == pytest.approx(mean, abs=0.01)
    # Steps of finite size widen the target by exactly this factor.
    assert chains.var() == pytest.approx(variance / (1 - step_size**2 / (4 * variance)), rel=0.02)


def test_a_chain_has_its_own_stream():
    def run(chains):
        return langevin.langevin(torch.zeros(len(chains), 9), lambda y: y, 0.3, 4, Worker().generators(chains, "test"))

    assert torch.equal(run([0, 1, 2])[2:], run([2])) and not torch.equal(run([1]), run([2]))


@given(st.integers(0, 99))
def test_visible_voxels_never_move(seed):
    grids, hidden = random_grids(seed), random_grids(seed + 1).flip(1).bool()
    chains = wander(grids, langevin.visible_fixed(grids, hidden, langevin.unconstrained))
    assert torch.equal(chains[~hidden], grids[~hidden]) and (chains != grids)[hidden].all()


@given(st.integers(0, 99), st.sampled_from([2, 4]), st.booleans())
def test_block_means_are_kept(seed, factor, clamp):
    means = corrupt.block_means(random_grids(seed), factor)
    start = corrupt.nearest(means, factor)
    chains = wander(start, langevin.block_means_fixed(means, factor, clamp))
    torch.testing.assert_close(corrupt.block_means(chains, factor), means, atol=1e-6, rtol=0)
    assert not torch.allclose(chains, start) and (chains.min() >= 0 and chains.max() <= 1) == clamp


@given(st.integers(0, 99))
def test_empty_blocks_stay_empty(seed):
    occupied = corrupt.coarsen(random_grids(seed), 2, "binary")
    allowed = corrupt.nearest(occupied, 2)
    chains = wander(allowed, langevin.empty_blocks_fixed(occupied, 2, langevin.unconstrained))
    assert torch.equal(chains != 0, allowed.bool())
