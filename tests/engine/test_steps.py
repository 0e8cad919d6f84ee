"""The steps are the textbook's, by the plain loop and by every shortcut."""

import tracemalloc

import numpy as np
import pytest
from independent import costs_of, ones, sample, textbook
from numpy.testing import assert_allclose, assert_array_equal

import gdreg
from gdreg.descent.shortcuts import blocks


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize("seed", range(80))
def test_any_shape_batch_size_momentum_and_schedule(seed, shortcuts):
    random = np.random.default_rng(seed)
    m, n = random.choice([2, 7, 33, 64, 150]), random.choice([1, 3, 9, 30, 70, 210])
    X, y = sample(seed, m, n)
    scale, shuffle, scheduled = random.random(3) < 0.5
    size = [None, None, 1, 1, 2, 5, 16, 40][random.integers(8)]
    momentum, steps = random.choice([0, 0, 0.5, 0.9]), random.choice([0, 1, 31, 64, 700])
    mean, sd = (X.mean(axis=0), X.std(axis=0)) if scale else (np.zeros(n), np.ones(n))
    Z, start = ones((X - mean) / sd), random.normal(size=n + 1)
    rate = (1 - momentum) / (Z**2).sum(axis=1).max()
    alpha = (lambda step: rate / (1 + step / 40)) if scheduled else rate

    def raw(thetas):
        slopes = thetas[..., 1:] / sd
        return np.concatenate([thetas[..., :1] - (slopes @ mean)[..., None], slopes], axis=-1)

    run = gdreg.gradient_descent(
        X, y, alpha=alpha, steps=steps, batch_size=size, momentum=momentum, scale=scale,
        start=raw(start), shuffle=shuffle, seed=seed, shortcuts=shortcuts,
    )  # fmt: skip
    path = textbook(Z, y, alpha, steps, size, momentum, start, seed if shuffle else None)
    assert_allclose(run.thetas, raw(path), rtol=1e-8, atol=1e-10 * np.abs(raw(path)).max())
    assert_allclose(run.costs, costs_of(path, Z, y), rtol=1e-8, atol=1e-18)
    assert_array_equal(run.steps, np.arange(steps + 1))


@pytest.mark.parametrize(
    ("size", "momentum", "steps"),
    [(None, 0, 100_003), (None, 0.5, 100_001), (1, 0, 20_011), (1, 0.5, 10_001), (7, 0.5, 12_345)],
)
def test_long_runs_are_thinned_but_keep_true_iterates(size, momentum, steps):
    X, y = sample(m=40)
    options = {"alpha": 1e-4, "steps": steps, "batch_size": size, "momentum": momentum}
    run = gdreg.gradient_descent(X, y, **options)
    assert len(run.steps) < steps / 3 and run.steps[-1] == steps
    assert_array_equal(run.steps[:500], np.arange(500))
    path = textbook(ones(X), y, 1e-4, steps, size, momentum, seed=0)
    assert_allclose(run.thetas, path[run.steps], atol=1e-10)


def test_every_update_is_recorded_up_to_the_stated_limits():
    X, y = sample()
    assert len(gdreg.gradient_descent(X, y, alpha=0.01, steps=100_000).costs) == 100_001
    assert len(gdreg.gradient_descent(X, y, steps=10_000, batch_size=1).costs) == 10_001


def test_threads_do_not_change_a_run(monkeypatch):
    X, y = sample(m=5000, n=12)
    alone = gdreg.gradient_descent(X, y, batch_size=1, epochs=6)
    monkeypatch.setattr(blocks, "THREADED", 0)
    assert_array_equal(gdreg.gradient_descent(X, y, batch_size=1, epochs=6).thetas, alone.thetas)


def test_both_ways_converge_at_the_same_step():
    X, y = sample()
    fast, plain = (gdreg.gradient_descent(X, y, alpha=0.1, shortcuts=s) for s in (True, False))
    assert fast.status == plain.status == "converged"
    assert fast.steps[-1] == plain.steps[-1]


def test_costs_keep_their_digits_near_a_perfect_fit():
    X, y = sample(noise=1e-9)
    run = gdreg.gradient_descent(X, y, alpha=0.2, steps=3000)
    assert run.costs[-1] < 1e-17
    assert_allclose(run.costs, costs_of(run.thetas, ones(X), y), rtol=1e-5)


def test_passes_count_the_rows_visited():
    X, y = sample(m=10)
    run = gdreg.gradient_descent(X, y, alpha=0.01, batch_size=4, epochs=2)
    assert_allclose(run.passes, [0, 0.4, 0.8, 1, 1.4, 1.8, 2])


def test_the_seed_alone_decides_the_run():
    X, y = sample()
    np.random.seed(1)
    first, again, other = (gdreg.gradient_descent(X, y, batch_size=1, seed=s) for s in (3, 3, 4))
    assert np.random.random() == np.random.RandomState(1).random()
    assert_array_equal(first.thetas, again.thetas)
    assert not np.array_equal(first.thetas, other.thetas)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((100_000, 10), {"alpha": 1e-3, "steps": 10**9}),
        ((100_000, 10), {"batch_size": 1, "epochs": 6}),
        ((100_000, 10), {"steps": 20, "shortcuts": False}),
        ((400_000, 1), {"batch_size": 32, "epochs": 3}),
    ],
)
def test_memory_stays_under_three_times_the_data_plus_the_history(shape, options):
    X, y = sample(0, *shape)
    tracemalloc.start()
    run = gdreg.gradient_descent(X, y, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * (X.nbytes + y.nbytes) + run.thetas.nbytes + 3 * run.costs.nbytes
