"""Dependent columns: which they are, and which of the many answers each call gives."""

import numpy as np
import pandas as pd
import pytest
from independent import exact_least_squares, ones, sample
from numpy.testing import assert_allclose

import gdreg


def logs(through, mean_b=6):
    """Two logarithms and their difference, each stored with the precision of `through`."""
    random = np.random.default_rng(0)
    a, b = random.normal(14, 0.5, 300), random.normal(mean_b, 0.4, 300)
    table = pd.DataFrame({"a": a, "b": b, "c": a - b}).map(through)
    return table.assign(d=random.normal(size=300), y=a + random.normal(size=300))


@pytest.mark.parametrize("mean_b", [6, 13.5])
@pytest.mark.parametrize(
    "through",
    [
        lambda v: float(np.float32(v)),
        lambda v: float(f"{float(np.float32(v)):.15g}"),
        lambda v: float(f"{float(np.float32(v)):.7g}"),
        lambda v: float(str(np.float32(v))),
    ],
    ids=["widened", "15 digits", "7 digits", "shortest"],
)
def test_a_column_that_repeats_others_but_for_float32_is_dependent(through, mean_b):
    table = logs(through, mean_b)
    without = exact_least_squares(ones(table[["a", "b", "d"]]), table.y)
    fit = gdreg.lm("y ~ .", table)
    assert_allclose(fit.theta, np.insert(without, 3, np.nan))
    assert_allclose(fit.predict(table), fit.fitted)
    with pytest.raises(gdreg.InputError, match="c can be computed from a and b, but for single"):
        gdreg.normal_equation("y ~ .", table)
    for shortcuts in (True, False):
        run = gdreg.gradient_descent("y ~ .", table, shortcuts=shortcuts)
        assert run.status == "converged" and gdreg.compare(run).verdict == "not unique"
        assert_allclose(run.predict(table), fit.fitted, atol=1e-4)


def test_one_long_value_shows_float32():
    cigarettes = np.array([0, 0, 10, 20, 5, 0, 40, 2, 30, 15, 0, 10.0])
    fit = gdreg.lm(np.c_[cigarettes, (cigarettes / 20).astype("f4")], np.arange(12))
    assert np.isnan(fit.theta).tolist() == [False, False, True]


YEAR, STEP = np.arange(1970.0, 2021), np.arange(51.0)


@pytest.mark.parametrize(
    "X",
    [
        np.c_[YEAR, YEAR**2, YEAR**3],
        np.c_[YEAR + 0.5, (YEAR + 0.5) ** 2, (YEAR + 0.5) ** 3],
        np.c_[86400 * (19000 + STEP)],
        np.c_[1.7e9 + 1e5 * STEP, 1.7e9 + 1e5 * STEP + STEP % 7],
        np.c_[2459000.01 + 3.07 * STEP, 2459000.01 + 3.07 * STEP + 0.01 * (STEP % 5)].round(2),
        np.c_[(40.7 + 1e-5 * STEP).astype("f4")],
        np.c_[1e5 * STEP, 1e5 * STEP + STEP % 2],
        np.c_[np.sin(STEP), np.sin(STEP) + 1e-8 * np.cos(STEP)],
    ],
    ids=["years", "mid-years", "days", "start, end", "Julian", "latitude", "counts", "float64"],
)
def test_a_small_difference_that_is_really_there_is_fitted(X):
    X, y = X.astype(float), np.cos(3 * STEP)
    assert_allclose(gdreg.normal_equation(X, y), exact_least_squares(ones(X), y), rtol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_min_norm_is_the_pseudoinverse(seed):
    X, y = sample(seed, m=[4, 30][seed % 2], n=8)
    X = np.c_[X, X[:, 0] - X[:, 1], [3] * len(y)] * 10.0 ** (np.arange(10) % 3)
    intercept, root = seed % 3 > 0, np.sqrt(1.0 + np.arange(len(y)))
    A = ones(X) if intercept else X
    theta = gdreg.normal_equation(X, y, min_norm=True, intercept=intercept, weights=root**2)
    expected = np.linalg.pinv(A * root[:, None], rcond=1e-12) @ (y * root)
    assert_allclose(theta, expected, atol=1e-10)


def test_min_norm_still_fits_columns_of_very_different_sizes():
    X = np.c_[1.7e9 + STEP, 2 * (1.7e9 + STEP), 1e-6 * np.sin(STEP)]
    theta = gdreg.normal_equation(X, np.cos(STEP), min_norm=True)
    assert_allclose(ones(X) @ theta, gdreg.lm(X, np.cos(STEP)).fitted, atol=1e-6)


def test_the_report_says_which_answer_descent_found():
    X, y = sample(m=10, n=30)
    pseudoinverse, start = np.linalg.pinv(ones(X)), np.ones(31)
    plain = gdreg.compare(gdreg.gradient_descent(X, y, alpha=0.01))
    assert_allclose([plain.theta, plain.exact], [pseudoinverse @ y] * 2, atol=1e-8)
    assert "It found the one of least norm," in plain.reason and "computed from" not in str(plain)
    assert len(plain.reason) < 350

    moved = gdreg.compare(gdreg.gradient_descent(X, y, alpha=0.01, start=start))
    assert_allclose(moved.exact, start + pseudoinverse @ (y - ones(X) @ start), atol=1e-8)
    assert "It found the one nearest to its start" in moved.reason

    scaled = gdreg.gradient_descent(X, y)
    Z = ones((X - X.mean(axis=0)) / X.std(axis=0))
    assert_allclose(scaled.standardised.theta, np.linalg.pinv(Z) @ y, atol=1e-8)
    assert "least norm for the standardised features" in gdreg.compare(scaled).reason

    adam = gdreg.compare(gdreg.gradient_descent(X, y, method="adam", scale=False))
    assert adam.agrees and "did not find the one of least norm" in adam.reason
    assert_allclose(adam.exact, adam.theta, atol=1e-8)
    assert np.linalg.norm(adam.theta) > 1.001 * np.linalg.norm(plain.theta)


@pytest.mark.parametrize("method", gdreg.rules.SEARCHES)
@pytest.mark.parametrize("seed", range(10))
def test_a_search_stays_at_the_answer_of_a_wide_problem(seed, method):
    X, y = sample(seed, m=4, n=7)
    run = gdreg.gradient_descent(X, y, method=method, steps=3000, scale=False)
    assert_allclose(run.theta, np.linalg.pinv(ones(X)) @ y, atol=1e-6)


def test_adam_is_not_credited_with_the_reason_that_plain_descent_has():
    run = gdreg.gradient_descent("mpg ~ wt + I(2 * wt)", gdreg.load("mtcars"), method="adam")
    assert "min_norm" not in gdreg.compare(run).reason
