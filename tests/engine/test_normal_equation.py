import numpy as np
import pandas as pd
import pytest
from independent import exact_least_squares, ones, sample
from numpy.testing import assert_allclose

import gdreg


@pytest.mark.parametrize("seed", range(25))
def test_matches_exact_fractions_at_any_scale_and_offset(seed):
    random = np.random.default_rng(seed)
    n, intercept = random.integers(1, 5), seed % 4 > 0
    X, y = sample(seed, m=random.integers(6, 40), n=n, noise=10.0 ** random.integers(-6, 4))
    X = (X + 10.0 ** random.integers(0, 9 if intercept else 4, n)) * 10.0 ** random.integers(
        -9, 9, n
    )
    expected = exact_least_squares(ones(X) if intercept else X, y)
    assert_allclose(gdreg.normal_equation(X, y, intercept=intercept), expected, rtol=1e-13)


@pytest.mark.parametrize(("degree", "noise"), [(5, 0), (5, 1e7), (10, 0.01)])
def test_ill_conditioned_polynomials_keep_their_digits(degree, noise):
    x = np.arange(21.0) if degree == 5 else np.linspace(-8.8, -3.1, 82)
    X = x[:, None] ** np.arange(1, degree + 1)
    y = 1 + X.sum(axis=1) * (degree == 5) + noise * np.random.default_rng(0).normal(size=len(x))
    assert_allclose(gdreg.normal_equation(X, y), exact_least_squares(ones(X), y), rtol=1e-11)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("offset", "mix"), [(0, 1), (1.7e9, 1), (0, 1e-5)])
def test_data_of_many_blocks(order, offset, mix):
    X, y = sample(m=9000, n=3)
    X = np.asarray(np.c_[X[:, 0] + offset, X[:, 1], X[:, 1] + mix * X[:, 2]], order=order)
    assert_allclose(gdreg.normal_equation(X, y), exact_least_squares(ones(X), y), rtol=1e-12)


@pytest.mark.parametrize("intercept", [True, False])
def test_large_data_keeps_its_digits_without_a_correction(intercept):
    random = np.random.default_rng(0)
    X = random.integers(-99, 99, (60_000, 20)) + 1e6 * intercept
    theta = np.arange(1.0, 21 + intercept)
    y = (ones(X) if intercept else X) @ theta  # whole numbers, so the fit is exact
    assert_allclose(gdreg.normal_equation(X, y, intercept=intercept)[-20:], theta[-20:], rtol=1e-13)


@pytest.mark.parametrize("size", [1e200, 1e-200])
@pytest.mark.parametrize("m", [30, 3000])
def test_extreme_features(size, m):
    X, y = sample(m=m)
    expected = np.linalg.lstsq(ones(X), y, rcond=None)[0] / [1, size, 1, size]
    X = X * [size, 1, size]
    assert_allclose(gdreg.normal_equation(X, y), expected, rtol=1e-11)
    assert_allclose(gdreg.gradient_descent(X, y).theta, expected, rtol=1e-7)


def test_timestamps_seconds_apart():
    t = 1.7e9 + np.arange(18.0)
    y = 0.5 * np.arange(18) + np.random.default_rng(0).normal(size=18)
    expected = exact_least_squares(ones(t), y)
    assert_allclose(gdreg.normal_equation(t, y), expected, rtol=1e-14)
    run = gdreg.gradient_descent(t, y)
    assert_allclose(run.theta, expected, rtol=1e-8)
    assert gdreg.compare(run).agrees


def test_dependent_columns_are_named():
    X, y = sample()
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    for extra, words in [
        (table.a - 2 * table.c, "d can be computed from a and c"),
        (0.1, "d is constant"),
        (1, "d is constant"),
        (0, "d is constant"),
    ]:
        with pytest.raises(gdreg.InputError, match=words):
            gdreg.normal_equation(table.assign(d=extra), y)
    with pytest.raises(gdreg.InputError, match=r"2 rows for 4 coefficients.*b can be.*c can be"):
        gdreg.normal_equation(table[:2], y[:2])


def test_a_small_difference_of_large_columns_is_dependent():
    random = np.random.default_rng(0)
    start, length = random.uniform(1.6e9, 1.7e9, 50), random.uniform(1, 100, 50)
    with pytest.raises(gdreg.InputError, match="x3 can be computed from x1 and x2"):
        gdreg.normal_equation(np.c_[start, start + length, length], length)


@pytest.mark.parametrize("seed", range(10))
def test_predictions_ignore_row_order_and_units(seed):
    X, y = sample(seed)
    random = np.random.default_rng(seed)
    order, units = random.permutation(len(y)), 10.0 ** random.integers(-30, 30, 3)
    expected = ones(X) @ np.linalg.lstsq(ones(X), y, rcond=None)[0]
    other = X[order] * units, y[order]
    assert_allclose(
        gdreg.hypothesis(gdreg.normal_equation(*other), X * units), expected, atol=1e-12
    )
    assert_allclose(gdreg.gradient_descent(*other).predict(X * units), expected, atol=1e-8)
