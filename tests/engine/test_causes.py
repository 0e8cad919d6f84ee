"""Each cause that `compare` names is true, for every method, and its remedy works."""

import re
import warnings

import numpy as np
import pytest
from independent import ones, sample, textbook
from numpy.testing import assert_allclose

import gdreg

CARS = "dist ~ speed", gdreg.load("cars")
MTCARS = "mpg ~ wt + hp", gdreg.load("mtcars")
WINE = "quality ~ alcohol + pH", gdreg.load("wine_red")
SCALED = {"scale": True}


def compared(data, **options):
    with warnings.catch_warnings(action="ignore", category=gdreg.DescentWarning):
        return gdreg.compare(gdreg.gradient_descent(*data, **options))


def assert_remedy_works(result, data, options):
    followed = compared(data, **options | result.options)
    if followed.run.settings.batch_size is None:
        assert followed.agrees
    else:
        assert followed.excess_cost < min(result.excess_cost, 0.01 * result.least_cost)


@pytest.mark.parametrize(
    ("data", "options", "verdict", "words"),
    [
        (CARS, {"batch_size": 16, "shuffle": False}, "row order", "last batch has only 2 rows"),
        (CARS, {"batch_size": 16, "shuffle": False, "epochs": 10**5}, "row order", "a bias"),
        (CARS, {"batch_size": 1, "shuffle": False, "alpha": 0.05, "epochs": 40, **SCALED},
         "row order", "same rows"),
        (CARS, {"batch_size": 1, "shuffle": False, "alpha": 0.3, "steps": 20, **SCALED},
         "row order", "first 20 of the 50"),
        (CARS, {"batch_size": 12, "alpha": 1.0, "momentum": 0.9, "steps": 500, **SCALED},
         "unstable", "37 times its first cost"),
        (CARS, {"batch_size": 12, "alpha": 0.05, "momentum": 0.99, "steps": 14, **SCALED},
         "oscillating", "overshoots"),
        (CARS, {"alpha": 0.005, "momentum": 0.99, "steps": 30}, "oscillating", "overshoots"),
        (CARS, {"alpha": 0.00753, "steps": 300}, "oscillating", "near the limit"),
        (CARS, {"batch_size": 49, "alpha": 0.2, "steps": 400, **SCALED},
         "noise floor", "last batch of each epoch has only 1 row"),
        (CARS, {"alpha": lambda t: 1.999, "steps": 200, **SCALED}, "oscillating", "so near"),
        (CARS, {"alpha": lambda t: 2.5 if t < 3 else 0.01, "steps": 20, **SCALED},
         "alpha too large", "2.5 is past the limit"),
        (("quality ~ pH + density", WINE[1]), {"ridge": 10, "steps": 500},
         "narrow valley", "density varies so little"),
        (CARS, {"method": "nesterov", "alpha": 1.5, "steps": 9, **SCALED}, "diverged", "1.357/L"),
        (MTCARS, {"method": "nesterov", "alpha": 1e-5, "steps": 999}, "narrow valley", "hp varies"),
        (CARS, {"method": "adam", "alpha": 0.001, "steps": 500, **SCALED},
         "alpha too small", "by about alpha"),
        (CARS, {"method": "adam", "alpha": 1e4, "steps": 5, **SCALED}, "diverged", "too large"),
        (CARS, {"method": "adam", "alpha": 5.0, "steps": 150, **SCALED}, "too few steps", "swings"),
        (MTCARS, {"method": "adam", "alpha": 0.1, "steps": 300}, "narrow valley", "at an angle"),
        (WINE, {"method": "adam", "alpha": 0.05, "batch_size": 50, "steps": 2000, **SCALED},
         "noise floor", "jitters"),
        (CARS, {"method": "adam", "batch_size": 16, "shuffle": False}, "row order", "a bias"),
        (CARS, {"method": "rmsprop", "alpha": 0.1, "steps": 3000, **SCALED},
         "oscillating", "stay about alpha long"),
        (CARS, {"method": "rmsprop", "alpha": 200.0, "steps": 501, **SCALED},
         "alpha too large", "above where it began"),
        (CARS, {"method": "adagrad", "alpha": 0.1, "steps": 3000, **SCALED},
         "alpha too small", "only shrink"),
        (CARS, {"method": "adam", "tolerance": 0.01}, "loose tolerance", "0.01"),
        (MTCARS, {"method": "line_search", "steps": 3}, "too few steps", "zigzags"),
        (MTCARS, {"method": "line_search", "steps": 9, "scale": False}, "narrow valley", "zigzags"),
        (MTCARS, {"method": "conjugate_gradient", "steps": 2}, "too few steps", "this cost has 3"),
    ],
)  # fmt: skip
def test_the_cause_fits_the_method_and_the_remedy_works(data, options, verdict, words):
    result = compared(data, **options)
    assert result.verdict == verdict and words in result.reason, result.reason
    assert str(result).isascii()
    if options.get("method", "gd") not in ("gd", "nesterov"):
        assert "/L" not in str(result)
    if verdict in ("oscillating", "unstable"):
        assert "flat" not in result.reason
    if verdict == "row order":
        assert result.options["shuffle"] is True
    assert_remedy_works(result, data, options)


@pytest.mark.parametrize("seed", range(60))
def test_on_random_settings_noise_is_blamed_only_if_it_is_the_cause(seed):
    random = np.random.default_rng(seed)
    data = [CARS, MTCARS][seed % 2]
    options = {
        "scale": True, "alpha": 10 ** random.uniform(-3, 0), "steps": [40, 2000][seed // 2 % 2],
        "batch_size": int(random.choice([1, 4, 12])), "momentum": random.choice([0, 0, 0.5, 0.95]),
        "shuffle": bool(random.integers(4)), "ridge": random.choice([0, 3]),
        "method": str(random.choice(["gd", "nesterov"])),
    }  # fmt: skip
    result = compared(data, **options)
    if result.verdict == "noise floor":
        assert result.run.costs[-1] < result.run.costs[0]
        without_noise = compared(data, **options | {"batch_size": None})
        assert without_noise.excess_cost < result.excess_cost / 2
    if result.verdict == "row order":
        assert compared(data, **options | {"shuffle": True}).excess_cost < result.excess_cost / 1.5
    assert_remedy_works(result, data, options)


def test_rows_that_are_already_in_random_order_are_not_blamed():
    data = "quality ~ alcohol", WINE[1].sample(frac=1, random_state=0)
    for alpha in (0.05, lambda step: 0.05):
        result = compared(data, scale=True, batch_size=1, alpha=alpha, epochs=20, shuffle=False)
        assert result.verdict == "noise floor" and "does not help much" in result.reason


def test_a_perfect_fit_has_no_noise_floor():
    X, y = sample(noise=0, n=8)
    result = compared((X, y), alpha=0.05, scale=True, batch_size=1, steps=300)
    assert result.verdict == "too few steps"


@pytest.mark.parametrize(
    "options",
    [
        {"alpha": 0.02, "batch_size": 1},
        {"alpha": 0.05, "batch_size": 8, "loss": "mse", "ridge": 300},
        {"alpha": 0.1, "batch_size": 20, "weights": "alcohol"},
    ],
)
def test_the_predicted_noise_floor_is_where_runs_settle(options):
    results = [compared(WINE, steps=10_000, seed=seed, **SCALED, **options) for seed in range(3)]
    seen = np.mean([result.run.costs[1000:].mean() - result.least_cost for result in results])
    assert results[0].noise_floor == pytest.approx(seen, rel=0.15)
    assert f"{results[0].noise_floor:.2g}" in results[0].reason


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (CARS, {"batch_size": 1}),
        (WINE, {"batch_size": 17}),  # the last batch has one row
        (WINE, {"batch_size": 1, "momentum": 0.5}),
        (WINE, {"batch_size": 1, "shuffle": False}),
        (WINE, {"batch_size": 1, "method": "adam"}),
        (WINE, {}),
    ],
)
def test_no_floor_is_claimed_where_the_formula_fails(data, options):
    assert compared(data, alpha=0.01, steps=500, **SCALED, **options).noise_floor is None


def test_a_valley_that_momentum_can_cross_is_not_called_hopeless():
    random = np.random.default_rng(0)
    a, b = random.uniform(5e4, 9e4, (2, 40))
    data = np.c_[a, b, a + b].round(), random.normal(size=40)
    result = compared(data, steps=1000)
    assert result.options["momentum"] > 0.999
    assert compared(data, **result.options).agrees


@pytest.mark.parametrize("y", [[0, 0, 0, 0], [1, -1, -1, 1], [6, 4, 4, 6]])
def test_an_answer_of_zero_is_not_missed_by_a_percentage(y):
    reason = compared(([0, 1, 2, 3], y), alpha=0.1, steps=20, start=[1, 1]).reason
    assert re.search(r"off by [\d.]+, in the units of y,", reason)


@pytest.mark.parametrize("excess", [1e-3, 1e-5, 1e-9, -1e-5])
@pytest.mark.parametrize("seed", range(5))
def test_alpha_and_the_limit_are_printed_on_their_true_sides(seed, excess):
    data = sample(seed)
    result = compared(data, alpha=gdreg.curvature(*data).alpha_limit * (1 + excess), steps=99)
    alpha, limit = (float(re.search(f"{name} ?= ?([\\d.]*\\d)", result.reason)[1])
                    for name in ("alpha", "2/L"))  # fmt: skip
    assert (alpha - limit) * excess > 0


def test_for_a_callers_rule_only_what_was_seen_is_reported():
    def signs(gradient, state, alpha):
        return -alpha * np.sign(gradient), state

    for alpha, seen in [(0.001, "still falling"), (1.0, "moved about the optimum")]:
        result = compared(CARS, method=signs, alpha=alpha, steps=400, **SCALED)
        assert (result.verdict, result.remedy, result.options) == ("not arrived", "", {})
        assert seen in result.reason and "/L" not in result.reason
    uphill = compared(CARS, method=lambda g, s, alpha: (alpha * g, s), alpha=0.001, steps=99)
    assert uphill.verdict == "diverged" and "limit" not in uphill.reason


X, Y = sample(n=2)


def test_a_path_is_read_in_the_students_loss_and_the_remedy_suits_their_loop():
    def their_loop(alpha, steps):
        return textbook(ones(X), Y, 2 * alpha, steps)  # the gradient has 2/m

    run = gdreg.Descent.from_path(their_loop(0.0005, 50), X, Y, loss="mse")
    remedy = gdreg.compare(run).options
    assert run.alpha == 0.0005 and "1/m" not in run.message
    followed = their_loop(remedy["alpha"], remedy["steps"])
    assert gdreg.compare(gdreg.Descent.from_path(followed, X, Y, loss="mse")).agrees

    untold = gdreg.compare(gdreg.Descent.from_path(their_loop(0.0005, 50), X, Y))
    assert "2/m, your alpha is 0.0005" in untold.run.message
    assert f"2/m, use alpha={untold.options['alpha'] / 2:g}" in untold.remedy


@pytest.mark.parametrize("order", [[1, 2, 0], [2, 1, 0]])
def test_a_path_in_another_order_is_read_in_that_order(order):
    path = textbook(ones(X), Y, 0.1, 400)
    run = gdreg.Descent.from_path(path[:, order], X, Y)
    assert_allclose(run.thetas, path)
    assert run.alpha == 0.1 and "and (Intercept), so it was read that way" in run.message

    noisy = textbook(ones(X), Y, 0.01, 6000, batch_size=5, seed=0)
    result = gdreg.compare(gdreg.Descent.from_path(noisy[:, order], X, Y))
    assert result.verdict == "another order"
    assert_allclose(noisy[:, order][:, eval(re.search(r"\[[\d, ]+\]", result.remedy)[0])], noisy)


def test_a_path_in_float32_is_recognised():
    A, y, path = ones(X).astype("f4"), Y.astype("f4"), [np.zeros(3, "f4")]
    for _ in range(900):
        path.append(path[-1] - np.float32(0.05 / 60) * (A.T @ (A @ path[-1] - y)))
    assert gdreg.Descent.from_path(path, X, Y).alpha == 0.05


def test_a_noisy_path_on_standardised_features_is_told_so():
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    path = textbook(ones(Z), Y, 0.01, 3000, batch_size=5, seed=0)
    assert gdreg.compare(gdreg.Descent.from_path(path, X + 5, Y)).verdict == "another scale"


@pytest.mark.parametrize("ddof", [0, 1])
def test_a_path_on_standardised_features_or_with_momentum_is_recognised(ddof):
    Z = ones((X - X.mean(axis=0)) / X.std(axis=0, ddof=ddof))
    assert gdreg.Descent.from_path(textbook(Z, Y, 0.3, 1), X, Y).scaled
    run = gdreg.Descent.from_path(textbook(Z, Y, 0.3, 200, momentum=0.5), X, Y)
    assert (run.alpha, run.settings.momentum, run.scaled) == (0.3, 0.5, True)
    assert gdreg.compare(run).agrees and "standardised features" in run.message


def test_a_ridge_loop_is_told_its_penalty_and_agrees_once_that_is_given():
    def ridge_loop(penalised):
        path = [np.zeros(3)]
        for _ in range(900):
            gradient = ones(X).T @ (ones(X) @ path[-1] - Y) + 4 * penalised * path[-1]
            path.append(path[-1] - 0.2 * gradient / len(Y))
        return path

    right = ridge_loop(np.array([0, 1, 1]))
    result = gdreg.compare(gdreg.Descent.from_path(right, X, Y))
    assert (result.verdict, result.options) == ("another cost", {"ridge": 4})
    assert gdreg.compare(gdreg.Descent.from_path(right, X, Y, **result.options)).agrees
    assert gdreg.compare(gdreg.Descent.from_path(right, X, Y, ridge=240)).options == {"ridge": 4}
    wrong = gdreg.compare(gdreg.Descent.from_path(ridge_loop(np.ones(3)), X, Y))
    assert "on the intercept as well" in wrong.reason
