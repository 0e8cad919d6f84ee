"""The checker's own answers, against statsmodels and exact fractions, and its problems."""

from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.stats import zscore

from gdreg.check import reference
from gdreg.check.exercises import NAMES, as_floats, built_in


def problems(name):
    return built_in(name).problems


@pytest.mark.parametrize("problem", list(map(as_floats, problems("normal_equation"))))
def test_statistics_match_statsmodels(problem):
    X, y = problem["X"], problem["y"]
    fit, line = sm.OLS(y, X).fit(), sm.OLS(y, X[:, :2]).fit()
    influence, fitted = fit.get_influence(), fit.fittedvalues
    assert_allclose(reference.normal_equation(X, y), fit.params)
    assert_allclose(reference.r_squared(y, fitted), fit.rsquared)
    assert_allclose(reference.residual_standard_error(y, fitted, X.shape[1]) ** 2, fit.scale)
    assert_allclose(reference.leverage(X), influence.hat_matrix_diag)
    assert_allclose(reference.cooks_distance(X, y), influence.cooks_distance[0])
    assert_allclose(reference.simple_regression(X[:, 1], y), line.params)
    assert_allclose(reference.slope_t_statistic(X[:, 1], y), line.tvalues[1])
    expected = np.column_stack([X[:, 0], zscore(X[:, 1:])])
    assert_allclose(reference.standardize(X), expected, atol=1e-12)


def test_descent_matches_exact_fractions():
    points, alpha = [(0, 2), (1, 1), (2, 5), (5, 8)], Fraction(1, 10)
    X, y = [[1, x] for x, _ in points], [target for _, target in points]
    a, b, costs = Fraction(1), Fraction(2), []
    for _ in range(4):
        last, errors = (a, b), [(a + b * x - target, x) for x, target in points]
        costs.append(sum(e * e for e, _ in errors) / 8)
        a -= alpha * sum(e for e, _ in errors) / 4
        b -= alpha * sum(e * x for e, x in errors) / 4
    theta, history = reference.gradient_descent(X, y, [1, 2], 0.1, 3)
    assert_allclose([*theta, *history], [float(value) for value in [*last, *costs]])

    a, b = Fraction(1), Fraction(2)
    for x, target in points:
        error = a + b * x - target
        a, b = a - alpha * error, b - alpha * error * x
    assert_allclose(reference.sgd_epoch(X, y, [1, 2], 0.1), [float(a), float(b)])


def test_problems_reach_the_cases_that_expose_mistakes():
    histories = [reference.gradient_descent(**a)[1] for a in problems("gradient_descent")]
    assert any(costs[-1] > costs[-2] for costs in histories)
    assert any(0 <= costs[-2] - costs[-1] < 1e-12 for costs in histories)
    gradients = [reference.gradient(**a) for a in problems("gradient")]
    assert any(min(each) > 0 for each in gradients) and any(max(each) < 0 for each in gradients)
    assert min(reference.r_squared(**a) for a in problems("r_squared")) < 0
    assert min(reference.slope_t_statistic(**a) for a in problems("slope_t_statistic")) < 0
    assert all((a["X"].T @ a["X"]).all() for a in problems("leverage"))


@pytest.mark.parametrize("name", NAMES)
def test_every_function_meets_several_shapes_and_dtypes(name):
    data = [next(a[key] for key in ("X", "y") if key in a) for a in problems(name)]
    assert len({each.shape for each in data}) >= 8
    assert {each.dtype.name for each in data} == {"float64", "float32", "int64"}
