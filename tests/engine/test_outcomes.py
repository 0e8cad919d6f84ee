"""Defaults arrive, and the status tells the truth."""

import warnings

import numpy as np
import pytest
from independent import costs_of, exact_least_squares, ones, sample
from numpy.testing import assert_allclose

import gdreg

REAL = [
    ("mtcars", "mpg ~ ."),
    ("mtcars", "mpg ~ hp + I(hp^2) + I(hp^3)"),
    ("mtcars", "mpg ~ 0 + wt + qsec"),
    ("wine_white", "quality ~ ."),
    ("penguins", "bill_depth_mm ~ bill_length_mm * species"),
    ("anscombe", "y4 ~ x4"),
    ("cars", "dist ~ speed"),
]


@pytest.mark.parametrize(("name", "formula"), REAL)
def test_defaults_are_right_on_raw_data(name, formula):
    run = gdreg.gradient_descent(formula, gdreg.load(name))
    X, y = run.problem.X, run.problem.y
    best = np.linalg.lstsq(X, y, rcond=None)[0]
    assert run.status == "converged" and run.scaled and "scale=True" in run.message
    assert_allclose(run.theta, best, rtol=1e-7)
    for options in ({"batch_size": 1}, {"batch_size": 10, "momentum": 0.9}):
        run = gdreg.gradient_descent(formula, gdreg.load(name), **options)
        assert costs_of(run.theta, X, y) <= 1.01 * costs_of(best, X, y)


def test_defaults_cross_a_valley_of_a_hundred_million_steps():
    year = np.arange(1970.0, 2021)
    X, y = np.c_[year, year**2], np.random.default_rng(0).normal(size=51) + (year - 1990) ** 2 / 50
    run = gdreg.gradient_descent(X, y)
    assert run.status == "converged" and run.steps[-1] > 10**6
    assert_allclose(run.theta, exact_least_squares(ones(X), y), rtol=1e-7)


@pytest.mark.parametrize("options", [{}, {"batch_size": 1}])
def test_a_chosen_rate_can_be_passed_again(options):
    X, y = sample()
    run = gdreg.gradient_descent(X, y, **options)
    spelled = eval(f"dict({run.settings.describe()})")
    again = gdreg.gradient_descent(X, y, steps=run.steps[-1], **spelled)
    assert_allclose(again.theta, run.theta, rtol=1e-9)


@pytest.mark.parametrize("seed", range(150))
def test_converged_is_never_said_of_a_wrong_theta(seed):
    random = np.random.default_rng(seed)
    X, y = sample(seed, m=15, n=2)
    X[:, 1] = X[:, 0] + X[:, 1] * 10.0 ** -random.choice([0, 0, 2, 4, 7])
    X = X * 10.0 ** random.integers(-3, 4, 2) + random.choice([0, 0, 1e3, 1e6])
    y = y + random.choice([0, 1e4, 1e7])
    try:
        exact = gdreg.normal_equation(X, y)
    except gdreg.InputError:
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gdreg.DescentWarning)
        run = gdreg.gradient_descent(X, y, scale=seed % 3 > 0, steps=[None, 10**7][seed % 2])
    if run.status == "converged":
        sd = X.std(axis=0)
        assert np.linalg.norm((run.theta - exact)[1:] * sd) < 1e-6 * np.linalg.norm(exact[1:] * sd)
        assert gdreg.compare(run).agrees


@pytest.mark.parametrize("momentum", [0, 0.7])
@pytest.mark.parametrize("seed", range(6))
def test_the_limit_is_sharp(seed, momentum):
    X, y = sample(seed)
    limit = 2 * (1 + momentum) / np.linalg.eigvalsh(ones(X).T @ ones(X) / len(y))[-1]
    assert (
        gdreg.gradient_descent(X, y, alpha=0.999 * limit, momentum=momentum).status == "converged"
    )
    for steps in (1, None):
        with pytest.warns(gdreg.DescentWarning, match=f"{limit:.3g}") as caught:
            run = gdreg.gradient_descent(X, y, alpha=1.001 * limit, momentum=momentum, steps=steps)
        assert run.status == "diverged" and [str(w.message) for w in caught] == [run.message]
        assert caught[0].filename == __file__
    assert run.costs[-1] > 1e100 and np.isfinite(run.costs).all()


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize("size", [None, 1, 8])
@pytest.mark.parametrize("alpha", [3.0, 1e300, lambda step: 3.0])
def test_a_diverged_run_keeps_a_true_finite_history(alpha, size, shortcuts):
    X, y = sample()
    with pytest.warns(gdreg.DescentWarning) as caught:
        run = gdreg.gradient_descent(
            X, y, alpha=alpha, batch_size=size, steps=5000, shortcuts=shortcuts
        )
    assert len(caught) == 1 and run.status == "diverged"
    assert_allclose(run.costs, costs_of(run.thetas, ones(X), y), rtol=1e-9)


def test_a_schedule_may_climb_and_recover():
    X, y = sample()
    run = gdreg.gradient_descent(X, y, alpha=lambda step: 3 / (1 + step) ** 0.6, steps=40_000)
    assert run.costs.max() > 1e9 * run.costs[0] and run.status == "converged"
    assert_allclose(run.costs, costs_of(run.thetas, ones(X), y), rtol=1e-9)


def test_only_the_cap_warns():
    X, y = sample()
    assert gdreg.gradient_descent(X, y, alpha=1e-9, steps=10).status == "stopped"
    assert gdreg.gradient_descent(X, y, alpha=0.01, batch_size=1).status == "stopped"
    with pytest.warns(gdreg.DescentWarning, match="cap of 1,000,000 steps"):
        assert gdreg.gradient_descent(X, y, alpha=1e-9).status == "stopped"


@pytest.mark.parametrize("y", [[0, 0, 0, 0], [5, 5, 5, 5], [1, -1, -1, 1], [1, 3, 5, 7]])
@pytest.mark.parametrize("options", [{}, {"alpha": 0.1}, {"start": [3, 3]}])
def test_constant_unrelated_and_perfect_y_converge(y, options):
    run = gdreg.gradient_descent([0, 1, 2, 3], y, **options)
    assert run.status == "converged" and gdreg.compare(run).agrees
    assert_allclose(run.theta, np.polyfit([0, 1, 2, 3], y, 1)[::-1], atol=1e-8)


@pytest.mark.parametrize("options", [{}, {"alpha": 0.01}])
def test_descent_runs_where_theta_is_not_unique(options):
    X, y = sample()
    for features, response in [(np.c_[X, X[:, 0]], y), (np.c_[X, [2] * 60], y), (X[:2], y[:2])]:
        run = gdreg.gradient_descent(features, response, **options)
        assert run.status == "converged" and "not unique" in run.message
        best = np.linalg.lstsq(ones(features), response, rcond=None)[0]
        assert_allclose(run.predict(features), ones(features) @ best, atol=1e-7)


def test_progress_shows_only_when_asked_in_a_pipe(capsys):
    X, y = sample()
    gdreg.gradient_descent(X, y)
    assert capsys.readouterr() == ("", "")
    gdreg.gradient_descent(X, y, progress=True)
    assert "steps" in capsys.readouterr().err


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_a_diverging_scaled_run_stays_finite_in_the_datas_own_units(size):
    X, y = sample(n=1)
    with pytest.warns(gdreg.DescentWarning):
        run = gdreg.gradient_descent(X * size, y, alpha=9, scale=True, batch_size=1, steps=500)
    assert np.isfinite(run.thetas).all() and np.isfinite(run.costs).all()
    assert gdreg.compare(run).verdict == "diverged"
