import re
import warnings

import numpy as np
import pandas as pd
import pytest
from independent import costs_of, ones, sample

import gdreg

X, Y = sample(m=80)
PLAIN = pd.DataFrame(X, columns=["a", "b", "c"]), Y
TWINS = PLAIN[0].assign(c=X[:, 0] + X[:, 2] / 100), Y
MTCARS = "mpg ~ wt + hp", gdreg.load("mtcars")
WINE = "quality ~ alcohol", gdreg.load("wine_red")
LIMIT = 2 / np.linalg.eigvalsh(ones(X).T @ ones(X) / 80)[-1]


def compared(data, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gdreg.DescentWarning)
        return gdreg.compare(gdreg.gradient_descent(*data, **options))


def test_agreement_is_stated_in_digits():
    result = compared(WINE)
    assert result.agrees is True and result.verdict == "agrees"
    assert re.search(r"alcohol +0.36084 +0.36084", str(result))
    assert re.search(r"agrees .* to (9|10|11) digits", result.reason)


def test_the_gap_in_cost_is_measured_from_the_least_cost():
    result = compared(MTCARS, alpha=1e-5, steps=1500)
    design, y = result.run.problem.X, result.run.problem.y
    least = costs_of(np.linalg.lstsq(design, y, rcond=None)[0], design, y)[0]
    assert result.least_cost == pytest.approx(least) == pytest.approx(3.05, abs=0.005)
    assert result.excess_cost == pytest.approx(costs_of(result.theta, design, y)[0] - least)


@pytest.mark.parametrize(
    ("data", "options", "verdict", "words"),
    [
        (PLAIN, {"alpha": 1.0, "steps": 5}, "diverged", f"2/L = {LIMIT:.3g}"),
        (PLAIN, {"alpha": 1.0, "momentum": 0.5}, "diverged", f"momentum)/L = {1.5 * LIMIT:.3g}"),
        (MTCARS, {"alpha": 0.01, "steps": 100}, "diverged", "past the limit"),
        (PLAIN, {"alpha": 1e-4, "steps": 1000}, "alpha too small", "more steps"),
        (
            PLAIN,
            {"alpha": lambda t: 0.1 / (1 + t) ** 2, "steps": 999},
            "alpha too small",
            "decayed",
        ),
        (PLAIN, {"alpha": 0.2, "steps": 30}, "too few steps", "more steps"),
        (PLAIN, {"alpha": 0.2, "steps": 30, "momentum": 0.95}, "too few steps", "more steps"),
        (PLAIN, {"alpha": 0.1, "epochs": 5}, "too few steps", "more steps"),
        (PLAIN, {"alpha": lambda t: 1.01 * LIMIT, "steps": 8}, "alpha too large", "past the limit"),
        (PLAIN, {"batch_size": 1, "epochs": 50}, "noise floor", "noise floor"),
        (PLAIN, {"steps": 3}, "too few steps", "more steps"),
        (PLAIN, {"steps": 0}, "too few steps", "more steps"),
        (PLAIN, {"alpha": 0.9995 * LIMIT, "steps": 500}, "oscillating", "near the limit"),
        (PLAIN, {"tolerance": 1e-2}, "loose tolerance", "tolerance=0.01"),
        (MTCARS, {"alpha": 1e-5, "steps": 1500}, "narrow valley", "hp varies by about 67.5"),
        (WINE, {"alpha": 0.01, "steps": 1500}, "narrow valley", "alcohol has a large offset"),
        (TWINS, {"steps": 500}, "narrow valley", "a and c are highly correlated"),
        ((X * 1e200, Y), {"alpha": 0.1}, "diverged", "e-401"),
        ((X * 1e-200, Y), {"alpha": 0.1, "steps": 100}, "narrow valley", "scales differ"),
        ((X + 1.7e9, Y), {"alpha": 1e-19, "steps": 100}, "narrow valley", "large offset"),
        (PLAIN, {"batch_size": 1}, "noise floor", "noise floor"),
    ],
)
def test_each_cause_is_named_and_its_printed_remedy_works(data, options, verdict, words):
    result = compared(data, **options)
    assert (result.agrees, result.verdict) == (False, verdict) and words in result.reason
    printed = eval("dict({})".format(re.search(r"run it with (.*?)\.( |$)", result.remedy)[1]))
    assert printed == result.options
    assert compared(data, **options | printed).agrees
    assert str(result).isascii()


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"alpha": 0.05, "steps": 8000}, "noise floor"),
        ({"alpha": 1e-5, "steps": 800}, "too few steps"),
        ({"alpha": 0.9 * LIMIT, "steps": 8000}, "diverged"),
    ],
)
def test_stochastic_runs_get_stochastic_verdicts(options, verdict):
    result = compared(PLAIN, batch_size=1, **options)
    assert result.verdict == verdict and "past the limit" not in result.reason
    followed = compared(PLAIN, batch_size=1, **options | result.options)
    assert followed.excess_cost < min(result.excess_cost, 0.01 * result.least_cost)


def test_the_safe_rate_for_single_rows_is_stated_and_is_safe():
    safe = 2 / (ones(X) ** 2).sum(axis=1).max()
    assert f"below {safe:.3g}" in compared(PLAIN, batch_size=1, alpha=0.4, epochs=99).reason
    assert compared(PLAIN, batch_size=1, alpha=0.99 * safe, epochs=99).verdict == "noise floor"


def test_the_number_of_further_steps_is_enough_and_not_far_more():
    reason = compared(PLAIN, alpha=0.05, steps=100).reason
    more = int(re.search(r"about ([\d,]+) more steps", reason)[1].replace(",", ""))
    assert compared(PLAIN, alpha=0.05, steps=100 + more).agrees
    assert not compared(PLAIN, alpha=0.05, steps=100 + int(0.97 * more)).agrees


def test_swinging_through_the_answer_does_not_count_as_arriving():
    options = {"alpha": 1.0, "scale": True, "momentum": 0.9}  # step 1 lands on it, and overshoots
    more = int(re.search(r"(\d+) more step", compared(WINE, steps=20, **options).reason)[1])
    assert all(compared(WINE, steps=20 + more + extra, **options).agrees for extra in range(9))


def test_without_a_unique_theta_predictions_are_compared():
    result = compared((PLAIN[0].assign(d=2 * X[:, 1]), Y))
    assert result.agrees and result.verdict == "not unique"
    assert "d can be computed from b" in result.reason and "predictions" in result.reason


def test_a_large_mean_does_not_hide_a_wrong_slope():
    theta = gdreg.normal_equation(X - X.mean(axis=0), Y + 1e7) * [1, 1.01, 1, 1]
    assert not gdreg.compare(gdreg.Descent.from_path([theta], X - X.mean(axis=0), Y + 1e7)).agrees


def test_no_descent_is_promised_where_float64_cannot_do_it():
    result = compared((np.c_[X[:, 0], X[:, 0] + 1e-8 * X[:, 1]], Y), steps=100)
    assert "normal_equation" in result.remedy and not result.options
