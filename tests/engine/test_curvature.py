import math
from fractions import Fraction

import numpy as np
import pytest
from independent import ones, sample

import gdreg


@pytest.mark.parametrize("scale", [False, True])
def test_matches_the_eigenvalues(scale):
    X, y = sample()
    Z = ones((X - X.mean(axis=0)) / X.std(axis=0) if scale else X)
    mu, *_, L = np.linalg.eigvalsh(Z.T @ Z / len(y))
    shape = gdreg.curvature(X, y, scale=scale)
    assert (shape.alpha_limit, shape.alpha_best, shape.condition_number) == pytest.approx(
        (2 / L, 2 / (L + mu), L / mu)
    )
    assert f"{2 / L:.3g}" in str(shape)


def test_raw_timestamps_keep_the_flattest_curvature():
    t = [1_700_000_000 + 7 * i for i in range(20)]
    mean, square = Fraction(sum(t), 20), Fraction(sum(v * v for v in t), 20)
    trace, determinant = 1 + square, square - mean**2  # L + mu, and L times mu
    shape = gdreg.curvature(t, range(20))
    assert shape.condition_number == pytest.approx(float(trace**2 / determinant), rel=1e-9)


def test_zero_eigenvalues_are_passed_over():
    X, y = sample()
    X = np.c_[X, 3 * X[:, 0]]
    _, mu, *_, L = np.linalg.eigvalsh(ones(X).T @ ones(X))
    assert gdreg.curvature(X, y).condition_number == pytest.approx(L / mu)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.99])
@pytest.mark.parametrize("scale", [False, True])
def test_steps_needed_is_where_compare_first_agrees(share, scale):
    data = "dist ~ speed", gdreg.load("cars")
    shape = gdreg.curvature(*data, scale=scale)
    alpha = share * shape.alpha_limit
    needed = shape.steps_needed(alpha)
    for steps, agrees in [(needed, True), (int(needed * 0.999), False)]:
        run = gdreg.gradient_descent(*data, alpha=alpha, scale=scale, steps=steps)
        assert gdreg.compare(run).agrees is agrees
    assert shape.steps_needed(1.01 * shape.alpha_limit) == math.inf
