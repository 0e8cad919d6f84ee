"""What must hold for any data: seeded random problems of many shapes."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gdreg import lm

INFLUENCE = [".hat", ".cooksd", ".std.resid"]


def random_problem(seed):
    rng = np.random.default_rng(seed)
    m, n = rng.choice([12, 60, 3000]), rng.integers(1, 7)
    X = rng.normal(size=(m, n)) + rng.normal(size=n) + rng.normal(size=(m, 1))
    y = X @ rng.normal(size=n) + rng.normal(size=m)
    options = {"intercept": bool(seed % 3), "weights": rng.uniform(0.1, 3, m) if seed % 2 else None}
    return rng, X, y, options


@pytest.mark.parametrize("seed", range(20))
def test_leverages_sum_to_the_rank(seed):
    rng, X, y, options = random_problem(seed)
    if options["weights"] is not None:
        options["weights"][:2] = 0
    fit = lm(np.column_stack([X, X @ rng.normal(size=X.shape[1])]), y, **options)
    hat = fit.augment()[".hat"].to_numpy()
    assert hat.sum() == pytest.approx(X.shape[1] + options["intercept"], rel=1e-10)
    assert ((hat >= 0) & (hat <= 1)).all()


@pytest.mark.parametrize("seed", range(12))
def test_row_order_does_not_matter(seed):
    rng, X, y, options = random_problem(seed)
    fit, order = lm(X, y, **options), rng.permutation(len(y))
    if options["weights"] is not None:
        options["weights"] = options["weights"][order]
    other = lm(X[order], y[order], **options)
    assert_allclose(other.tidy().iloc[:, 1:], fit.tidy().iloc[:, 1:], rtol=1e-7, atol=1e-300)
    assert_allclose(other.augment(), fit.augment().iloc[order], atol=1e-10)


@pytest.mark.parametrize("seed", range(20))
def test_units_do_not_matter(seed):
    rng, X, y, options = random_problem(seed)
    units = 10.0 ** rng.choice([-200, -9, 0, 3, 200], X.shape[1])
    y_unit = 10.0 ** rng.choice([-90, 0, 90])
    fit = lm(X, y, **options)
    if options["weights"] is not None:
        options["weights"] = options["weights"] * 10.0 ** rng.choice([-300, 300])
    other = lm(X * units, y * y_unit, **options)
    assert_allclose(other.tidy().statistic, fit.tidy().statistic, rtol=1e-8)
    assert_allclose(other.anova().statistic, fit.anova().statistic, rtol=1e-7)
    assert other.r_squared == pytest.approx(fit.r_squared, rel=1e-10)
    assert_allclose(other.augment()[INFLUENCE], fit.augment()[INFLUENCE], atol=1e-10)
    bands = other.predict(X[:3] * units, "confidence") / y_unit
    assert_allclose(bands, fit.predict(X[:3], "confidence"), rtol=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_cooks_distance_is_how_far_the_fit_moves_without_the_row(seed):
    _, X, y, options = random_problem(seed)
    fit, weights = lm(X, y, **options), options["weights"]
    moved = (fit.without(3).predict(X) - fit.fitted) ** 2 * (1 if weights is None else weights)
    expected = moved.sum() / (len(fit.theta) * fit.sigma**2)
    assert fit.augment()[".cooksd"][3] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("noise", [1.0, 1e-7])
def test_timestamps_against_exact_fractions(noise):
    x = 1.7e9 + np.arange(30.0)
    y = np.arange(30.0) + noise * np.random.default_rng(0).normal(size=30)
    dx, dy = (v - v.sum() / 30 for v in (np.array([*map(Fraction, v)]) for v in (x, y)))
    slope = (dx @ dy) / (dx @ dx)
    variance = ((dy - slope * dx) ** 2).sum() / 28
    fit = lm(x, y)
    assert fit.theta[1] == pytest.approx(float(slope), rel=1e-14)
    assert fit.tidy()["std.error"][1] == pytest.approx(float(variance / (dx @ dx)) ** 0.5, rel=1e-7)


def test_standard_errors_of_an_ill_conditioned_polynomial():
    """NIST's Wampler problems in kind: residuals orthogonal to a quintic, so SSE is known."""
    x = np.arange(21)
    X = x[:, None] ** np.arange(6)
    residuals = np.array([1, -6, 15, -20, 15, -6, 1] * 3)  # a sixth difference
    inverse = np.array(
        [[Fraction(int(v)) for v in row] for row in np.c_[X.T @ X, np.eye(6, dtype=int)]]
    )
    for j in range(6):
        inverse[j] /= inverse[j, j]
        others = np.arange(6) != j
        inverse[others] -= np.outer(inverse[others, j], inverse[j])
    expected = np.sqrt(inverse[:, 6:].diagonal().astype(float) * (residuals @ residuals) / 15)
    assert_allclose(lm(X, X.sum(axis=1) + residuals).tidy()["std.error"], expected, rtol=1e-11)


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_intervals_have_full_precision(level):
    """With two degrees of freedom, the quantile of t has a closed form."""
    row = lm([1, 2, 3, 4], [2, 1, 4, 5]).tidy(level).iloc[1]
    reach = (row["conf.high"] - row["estimate"]) / row["std.error"]
    assert reach == pytest.approx(level * (2 / (1 - level**2)) ** 0.5, rel=1e-12)
