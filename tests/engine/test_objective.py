"""loss, ridge and weights mean the same thing in every call."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from independent import exact_least_squares, ones, sample
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

import gdreg
from gdreg.descent.shortcuts import chunks
from gdreg.sklearn import GradientDescentRegressor


class ByHand(NamedTuple):
    """J as its definition reads. A holds the ones."""

    A: np.ndarray
    y: np.ndarray
    c: float
    w: np.ndarray
    penalty: np.ndarray

    def cost(self, theta):
        return self.c * (self.w @ (self.A @ theta - self.y) ** 2 + self.penalty @ theta**2)

    def gradient(self, theta, rows=slice(None)):
        A, share = self.A[rows], len(self.y) / len(self.y[rows])
        errors = self.w[rows] * (A @ theta - self.y[rows])
        return 2 * self.c * (share * errors @ A + self.penalty * theta)

    @property
    def hessian(self):
        return 2 * self.c * (self.A.T * self.w @ self.A + np.diag(self.penalty))


def random_case(seed, m=23, n=3):
    random = np.random.default_rng(seed)
    X, y = sample(seed, m, n)
    X = X * random.uniform(0.5, 2, n)
    options = {
        "loss": str(random.choice(["half_mse", "mse", "half_sse", "sse"])),
        "ridge": float(random.choice([0, 0.5, 20])),
        "ridge_scaled": bool(random.integers(2)),
        "weights": random.uniform(0.1, 3, m) if random.integers(2) else None,
    }
    w = np.ones(m) if options["weights"] is None else options["weights"]
    c = {"half_mse": 0.5 / w.sum(), "mse": 1 / w.sum(), "half_sse": 0.5, "sse": 1}[options["loss"]]
    penalty = options["ridge"] * np.append(0, X.var(axis=0) if options["ridge_scaled"] else [1] * n)
    return X, y, options, ByHand(ones(X), y, c, w, penalty)


@pytest.mark.parametrize("seed", range(24))
def test_every_call_has_the_same_objective(seed):
    X, y, options, J = random_case(seed)
    theta, best = np.array([1, -2, 0.5, 3]), exact_least_squares(J.A, y, J.w, J.penalty)
    for features in (X, ones(X)):
        assert gdreg.cost(theta, features, y, **options) == pytest.approx(J.cost(theta))
        assert_allclose(gdreg.gradient(theta, features, y, **options), J.gradient(theta))
    assert_allclose(gdreg.normal_equation(X, y, **options), best, rtol=1e-13)
    shape = gdreg.curvature(X, y, **options)
    assert_allclose(shape.eigenvalues, np.linalg.eigvalsh(J.hessian)[::-1])
    assert_allclose(J.hessian @ shape.directions, shape.directions * shape.eigenvalues, atol=1e-9)
    run = gdreg.gradient_descent(X, y, **options)
    assert_allclose(run.costs, list(map(J.cost, run.thetas)))
    result = gdreg.compare(run)
    assert result.agrees and result.least_cost == pytest.approx(J.cost(best))
    short = gdreg.compare(gdreg.gradient_descent(X, y, steps=2, **options))
    assert short.excess_cost == pytest.approx(J.cost(short.theta) - J.cost(best))
    noisy = gdreg.gradient_descent(X, y, batch_size=[1, 5][seed % 2], **options)
    assert J.cost(noisy.theta) < 1.01 * J.cost(best)
    weights = options.pop("weights") if seed % 2 else None
    model = GradientDescentRegressor(**options).fit(X, y, sample_weight=weights)
    assert_allclose([model.intercept_, *model.coef_], best, rtol=1e-7)


@pytest.mark.parametrize("seed", range(120))
def test_the_steps_are_those_of_a_plain_loop(seed):
    random = np.random.default_rng(seed)
    m, n = random.choice([5, 23, 64]), random.choice([1, 2, 5, 9, 30, 70])
    X, y, options, J = random_case(seed, m, n)
    size, steps = int(random.choice([m, 1, 1, 3, 20])), int(random.choice([1, 50, 333]))
    method, beta = random.choice(["gd", "nesterov"]), random.choice([0, 0.6])
    scale = bool(seed % 2)
    mean, sd = np.zeros(n), np.ones(n)
    if scale:
        mean = np.average(X, axis=0, weights=J.w)
        sd = np.sqrt(np.average((X - mean) ** 2, axis=0, weights=J.w))
        J = J._replace(A=ones((X - mean) / sd), penalty=J.penalty / np.append(1, sd) ** 2)
    rate = 0.2 / (2 * J.c * (m * (J.w * (J.A**2).sum(axis=1)).max() + J.penalty.max()))
    alpha = (lambda step: rate / (1 + step / 30)) if seed % 3 else rate

    path, v, queue, orders = [np.zeros(n + 1)], 0, [], np.random.default_rng(0)
    for step in range(steps):
        if not len(queue):
            queue = orders.permutation(m)
        g, queue = J.gradient(path[-1], queue[:size]), queue[size:]
        v = beta * v + g
        move = g + beta * v if method == "nesterov" else v
        path.append(path[-1] - (alpha(step) if callable(alpha) else alpha) * move)
    slopes = np.array(path)[:, 1:] / sd
    expected = np.column_stack([np.array(path)[:, 0] - slopes @ mean, slopes])
    for shortcuts in (True, False):
        run = gdreg.gradient_descent(
            X, y, alpha=alpha, steps=steps, batch_size=size, method=method, momentum=beta,
            scale=scale, shortcuts=shortcuts, **options,
        )  # fmt: skip
        assert_allclose(run.thetas, expected, rtol=1e-8, atol=1e-11)
        assert_allclose(run.costs, list(map(J.cost, path)), rtol=1e-8)


def test_many_segments_on_a_thread_give_the_plain_loops_steps(monkeypatch):
    X, y, options, _ = random_case(3, m=101)
    options |= {"ridge": 2, "alpha": 1e-5, "batch_size": 2, "momentum": 0.5, "steps": 10_501}
    monkeypatch.setattr(chunks, "THREADED", 0)
    monkeypatch.setattr(chunks, "NUMBERS", 1)
    fast, plain = (gdreg.gradient_descent(X, y, shortcuts=s, **options) for s in (True, False))
    assert_allclose(fast.thetas, plain.thetas, atol=1e-11)


@pytest.mark.parametrize("seed", range(24))
def test_ridge_matches_exact_fractions_at_any_scale_and_shape(seed):
    random = np.random.default_rng(seed)
    m, n, intercept = random.choice([3, 20]), random.choice([2, 7]), seed % 4 > 0
    X, y = sample(seed, m, n)
    X = (X + 10.0 ** random.integers(0, 5, n)) * 10.0 ** random.integers(-6, 3, n)
    ridge = 10.0 ** random.integers(-3, 6)
    A, penalty = (ones(X), [0, *[ridge] * n]) if intercept else (X, [ridge] * n)
    theta = gdreg.normal_equation(X, y, ridge=ridge, intercept=intercept)
    assert_allclose(theta, exact_least_squares(A, y, penalty=penalty), rtol=1e-10)


@pytest.mark.parametrize("ridge", [1e-8, 1.0])
def test_ridge_keeps_its_digits_on_high_powers(ridge):
    x = np.linspace(-8.8, -3.1, 40)
    X, y = x[:, None] ** np.arange(1, 11), np.sin(x)
    expected = exact_least_squares(ones(X), y, penalty=[0, *[ridge] * 10])
    assert_allclose(gdreg.normal_equation(X, y, ridge=ridge), expected, rtol=1e-10)


@pytest.mark.parametrize(("m", "n"), [(9000, 4), (12, 40), (30, 30_000)])
def test_ridge_is_scikit_learns(m, n):
    X, y = sample(m=m, n=n)
    weights = 1.0 + np.arange(m) % 3
    theirs = Ridge(alpha=7).fit(X, y, sample_weight=weights)
    theta = gdreg.normal_equation(X, y, ridge=7, weights=weights)
    assert_allclose(theta, [theirs.intercept_, *theirs.coef_], rtol=1e-7, atol=1e-11)
    if n < 100:
        run = gdreg.gradient_descent(X, y, ridge=7, weights=weights)
        assert_allclose(run.theta, theta, atol=1e-8)


@pytest.mark.parametrize("size", [1e-200, 1e-6, 1e100])
def test_a_penalty_on_a_tiny_feature_does_not_stall_descent(size):
    X, y = sample()
    X[:, 1] *= size
    run = gdreg.gradient_descent(X, y, ridge=10)
    assert run.status == "converged" and gdreg.compare(run).agrees
    assert ("x2 would have too steep a penalty" in run.message) is (size < 1)
    assert_allclose(run.standardised.deviations, (X / [1, size, 1]).std(axis=0) * [1, size, 1])


def test_weights_are_as_in_lm():
    table = gdreg.load("mtcars")
    table["w"] = np.arange(32.0) % 4
    table.loc[table.index[1], "w"] = np.nan
    run = gdreg.gradient_descent("mpg ~ wt", table, weights="w")
    assert_allclose(run.theta, gdreg.lm("mpg ~ wt", table, weights="w").theta, rtol=1e-8)
    repeated = table.dropna().loc[lambda t: t.index.repeat(t.w.astype(int))]
    assert run.costs[-1] == pytest.approx(gdreg.cost(run.theta, "mpg ~ wt", repeated))
    assert run.costs_on(table)[-1] == pytest.approx(run.costs[-1])
    text = " ".join(str(run).split())
    assert "23 rows" in text and "8 rows of weight 0" in text and "weighted by w" in text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"loss": "mae"}, "loss must be one of"),
        ({"ridge": -1}, "ridge must be"),
        ({"ridge": [1, 2]}, "ridge must be"),
        ({"ridge_scaled": 1}, "ridge_scaled"),
        ({"weights": [1, -1, 1]}, "negative"),
        ({"weights": [1, np.nan, 1]}, "missing"),
        ({"weights": [1, 1]}, "length 2"),
        ({"weights": "w"}, "needs a formula"),
    ],
)
def test_a_bad_definition_of_the_cost_is_refused(options, words):
    for call in (gdreg.normal_equation, gdreg.gradient_descent, gdreg.curvature):
        with pytest.raises(gdreg.InputError, match=words):
            call([2, 5, 3], [1, 2, 4], **options)
    with pytest.raises(gdreg.InputError, match=words):
        gdreg.cost([0, 0], [2, 5, 3], [1, 2, 4], **options)


def test_a_rate_that_converges_with_the_half_diverges_without_it():
    X, y = sample()
    alpha = 0.8 * gdreg.curvature(X, y).alpha_limit
    assert gdreg.gradient_descent(X, y, alpha=alpha).status == "converged"
    with pytest.warns(gdreg.DescentWarning, match=f"2/L = {alpha / 1.6:.3g}"):
        gdreg.gradient_descent(X, y, alpha=alpha, loss="mse")


def test_the_best_momentum_and_its_rate_shrink_the_error_as_theory_says():
    data = "dist ~ speed", gdreg.load("cars")
    shape = gdreg.curvature(*data)

    def steps(alpha, momentum):
        return gdreg.gradient_descent(*data, alpha=alpha, momentum=momentum).steps[-1]

    best = steps(shape.alpha_with_momentum, shape.momentum_best)
    assert best < 20 * shape.condition_number**0.5 < steps(shape.alpha_best, 0) / 20
    assert best < steps(shape.alpha_with_momentum, 0.98)
    assert best < steps(0.9 * shape.alpha_with_momentum, 0.85)


def test_standardised_coefficients_are_those_of_a_fit_to_standardised_features():
    X, y = sample()
    standardised = gdreg.gradient_descent(X, y).standardised
    assert_allclose([standardised.means, standardised.deviations], [X.mean(axis=0), X.std(axis=0)])
    Z = ones((X - X.mean(axis=0)) / X.std(axis=0))
    assert_allclose(standardised.theta, np.linalg.lstsq(Z, y, rcond=None)[0], rtol=1e-8)


@pytest.mark.parametrize(("rows", "steps"), [(1, 5), (30, 5), (400, 400)])
def test_costs_on_other_rows_leave_out_the_penalty(rows, steps):
    (X, y), (other_X, other_y) = sample(), sample(1, m=rows)
    run = gdreg.gradient_descent(X, y, ridge=9, loss="mse", steps=steps)
    expected = ((run.thetas @ ones(other_X).T - other_y) ** 2).mean(axis=1)
    assert_allclose(run.costs_on(other_X, other_y), expected)
    with pytest.raises(gdreg.InputError, match="as X and y"):
        run.costs_on(other_X)


PENGUINS = gdreg.load("penguins").dropna()


@pytest.mark.parametrize(
    "right",
    ["poly(flipper_length_mm, 2)", "scale(bill_depth_mm)", "I(bill_depth_mm - mean(bill_depth_mm))",
     "species"],
)  # fmt: skip
def test_a_bare_theta_is_not_used_with_a_basis_learned_from_other_rows(right):
    formula = f"body_mass_g ~ {right}"
    train, test = PENGUINS[PENGUINS.species != "Gentoo"], PENGUINS[PENGUINS.species != "Adelie"]
    run = gdreg.gradient_descent(formula, train)
    for call in (gdreg.cost, gdreg.gradient, gdreg.hypothesis):
        with pytest.raises(gdreg.InputError, match=r"worked out from the rows.*run\.design"):
            call(run.theta, formula, test)
    table = test[test.species == "Chinstrap"]
    errors = run.predict(table) - table.body_mass_g.to_numpy()
    assert run.costs_on(table)[-1] == pytest.approx(np.mean(errors**2) / 2)
    assert gdreg.cost(run.theta, *run.design(table)) == pytest.approx(np.mean(errors**2) / 2)
    assert gdreg.gradient(run.theta, *run.design(table))[0] == pytest.approx(errors.mean())


def test_a_bare_theta_is_used_where_the_formula_fixes_the_basis():
    table = pd.DataFrame({"x": [1, 2, 4], "g": list("aba"), "y": [3, 1, np.nan]})
    formula = "y ~ poly(x, 2, raw=TRUE) + factor(g, levels=c('a', 'b'))"
    assert_allclose(gdreg.hypothesis([1, 1, 1, 10], formula, table), [3, 17, 21])
    assert gdreg.cost([1, 1, 1, 10], formula, table) == 16**2 / 4


def test_with_ridge_the_scaled_features_are_z_scores():
    wine = gdreg.load("wine_red")
    X = wine.drop(columns="quality").to_numpy()
    Z = ones((X - X.mean(axis=0)) / X.std(axis=0))
    hessian = (Z.T @ Z + np.diag([0, *(100 / X.var(axis=0))])) / len(X)
    shape = gdreg.curvature("quality ~ .", wine, ridge=100, scale=True)
    assert_allclose(shape.eigenvalues[::-1], np.linalg.eigvalsh(hessian))


def test_without_an_intercept_a_column_of_ones_is_penalised():
    X, y = sample()
    options = {"ridge": 10, "intercept": False}
    theta = gdreg.normal_equation(ones(X), y, **options)
    assert_allclose(gdreg.gradient(theta, ones(X), y, **options), 0, atol=1e-12)
