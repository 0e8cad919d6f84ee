"""Each rule takes the steps that it says, and the code that students read is the code that runs."""

import json
from pathlib import Path

import numpy as np
import pytest
from independent import ones, sample
from numpy.testing import assert_allclose

import gdreg
from gdreg import model
from gdreg.descent import loop
from gdreg.descent.method import Method
from gdreg.rules import adam

TORCH = json.loads((Path(__file__).parent / "pytorch_iterates.json").read_text(encoding="utf-8"))
X, Y = sample()
ALL = [*gdreg.rules.METHODS, *gdreg.rules.SEARCHES]


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize("case", TORCH["runs"], ids=lambda c: f"{c['rule']} {c['batch_size']}")
def test_the_iterates_are_pytorchs(case, shortcuts):
    run = gdreg.gradient_descent(
        TORCH["X"], TORCH["y"], method=eval(f"gdreg.rules.{case['rule']}"), alpha=0.02, steps=40,
        batch_size=case["batch_size"], shuffle=False, loss="mse", shortcuts=shortcuts,
    )  # fmt: skip
    assert_allclose(run.thetas[[1, 7, 40]], case["thetas"], rtol=1e-10)


@pytest.mark.parametrize("n", [1, 3, 8])
@pytest.mark.parametrize("options", [{}, {"ridge": 5, "loss": "sse"}, {"shortcuts": False}])
def test_conjugate_gradient_takes_p_steps_and_no_fewer(n, options):
    data = sample(n=n)
    for steps, agrees in [(n, False), (n + 1, True), (200, True)]:
        run = gdreg.gradient_descent(
            *data, method="conjugate_gradient", steps=steps, scale=False, **options
        )
        assert gdreg.compare(run).agrees is agrees


def test_a_line_search_leaves_each_gradient_at_right_angles_to_the_last():
    run = gdreg.gradient_descent(X, Y, method="line_search", steps=6, scale=False)
    gradients = (run.thetas @ ones(X).T - Y) @ ones(X)
    moves = np.diff(run.thetas, axis=0)
    assert_allclose((gradients[1:] * gradients[:-1]).sum(axis=1), 0, atol=1e-7)
    assert_allclose(np.ptp(moves / gradients[:-1], axis=1), 0, atol=1e-12)


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize(
    ("name", "formula", "options"),
    [
        ("mtcars", "mpg ~ wt + hp + qsec", {}),
        ("mtcars", "mpg ~ wt + I(2 * wt)", {}),
        ("wine_red", "quality ~ .", {"ridge": 10}),
        ("cars", "I(dist + 1e5) ~ speed", {"loss": "sse", "weights": "speed"}),
        ("cars", "I(dist * 1e-12) ~ speed", {"loss": "mse"}),
        ("cars", "I(0 * dist) ~ speed", {}),
    ],
)
def test_every_method_arrives_with_no_other_option(method, name, formula, options):
    run = gdreg.gradient_descent(formula, gdreg.load(name), method=method, **options)
    assert run.status == "converged" and gdreg.compare(run).agrees


@pytest.mark.parametrize("method", gdreg.rules.METHODS)
@pytest.mark.parametrize("formula", ["mpg ~ wt + hp", "I(mpg * 1e-12) ~ wt + hp"])
def test_every_method_has_a_plan_for_mini_batches(method, formula):
    run = gdreg.gradient_descent(formula, gdreg.load("mtcars"), method=method, batch_size=8)
    result = gdreg.compare(run)
    assert result.excess_cost < 0.01 * result.least_cost


@pytest.mark.parametrize("method", [*ALL, adam(betas=(0.5, 0.9))], ids=str)
def test_the_printed_options_give_the_same_run(method):
    run = gdreg.gradient_descent(X, Y, method=method, steps=30)
    again = gdreg.gradient_descent(X, Y, steps=30, **eval(f"dict({run.settings.describe(15)})"))
    assert_allclose(again.thetas, run.thetas, rtol=1e-9)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "sgd"}, "batch_size=1"),
        ({"method": "line_search", "alpha": 0.1}, "Leave out alpha"),
        ({"method": "conjugate_gradient", "batch_size": 5}, "Leave out batch_size"),
        ({"method": "adam", "momentum": 0.9}, r"takes no momentum.*betas=\(0.9"),
        ({"method": lambda g, state, alpha: -alpha * g}, "not a pair"),
        ({"method": lambda g, state, alpha: (g[:1], state)}, r"shape \(1,\)"),
    ],
)
def test_a_method_that_cannot_run_is_refused(options, words):
    with pytest.raises(gdreg.InputError, match=words):
        gdreg.gradient_descent(X, Y, **options)


def test_a_rule_of_ones_own_gets_its_state_back():
    def mean_so_far(gradient, state, alpha):
        seen = [*(state or []), gradient]
        return -alpha * np.mean(seen, axis=0), seen

    run = gdreg.gradient_descent(X, Y, method=mean_so_far, alpha=0.1, steps=3)
    gradients = (run.thetas @ ones(X).T - Y) @ ones(X) / len(Y)
    assert_allclose(run.thetas[3] - run.thetas[2], -0.1 * gradients[:3].mean(axis=0))
    assert "the rule mean_so_far" in " ".join(str(run.explain(2)).split())


@pytest.mark.parametrize("method", ["gd", "nesterov", "adagrad", "adam"])
def test_explain_shows_a_state_from_which_the_change_follows(method):
    momentum = 0.5 if method in ("gd", "nesterov") else None
    run = gdreg.gradient_descent(
        X, Y, method=method, momentum=momentum, alpha=0.1, batch_size=7, steps=20
    )
    header, rows, _ = run.explain(12).parts[3]
    shown = dict(zip(header[1:], np.array(rows)[:, 1:].astype(float).T, strict=True))
    g, v, s = shown["gradient"], shown.get("v", 0), shown.get("s", 1)
    direction = {
        "gd": v,
        "nesterov": g + 0.5 * v,
        "adagrad": g / np.sqrt(s),
        "adam": v / (1 - 0.9**12) / np.sqrt(s / (1 - 0.999**12)),
    }
    assert_allclose(shown["change"], -0.1 * direction[method], rtol=1e-4)


# Every way that a run can take its steps.
ROUTES = {
    "default": (3, {}),
    "momentum": (3, {"momentum": 0.5}),
    "ridge": (3, {"ridge": 5}),
    "schedule": (3, {"alpha": lambda t: 0.1 / (1 + t), "steps": 50}),
    "stochastic": (3, {"batch_size": 1}),
    "stochastic, ridge": (3, {"batch_size": 1, "ridge": 5}),
    "stochastic, wide": (20, {"batch_size": 1, "epochs": 3}),
    "stochastic, wide, momentum": (20, {"batch_size": 1, "epochs": 3, "momentum": 0.5}),
    "mini-batch": (3, {"batch_size": 20}),
}


def slightly_wrong_gradient(monkeypatch):
    right = model.gradient
    monkeypatch.setattr(model, "gradient", lambda *arguments: 1.001 * right(*arguments))


def slightly_wrong_hypothesis(monkeypatch):
    monkeypatch.setattr(model, "hypothesis", lambda theta, X: 1.001 * (X @ theta))


def slightly_wrong_loop(monkeypatch):
    right = loop.descend

    def descend(theta, batches, rule, alpha, state=None):
        return right(theta, batches, rule, lambda step: 1.001 * alpha(step), state)

    monkeypatch.setattr(loop, "descend", descend)


def slightly_wrong_rule(monkeypatch):
    right = gdreg.rules.gd

    def gd(momentum=0.0):
        made = right(momentum)
        rule = lambda g, state, alpha: made.rule(g, state, 1.001 * alpha)  # noqa: E731
        return Method("gd", rule, made.settings, made.equation, made.family)

    monkeypatch.setattr(gdreg.rules, "gd", gd)


@pytest.mark.filterwarnings("ignore::gdreg.DescentWarning")
@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    "fault", [slightly_wrong_gradient, slightly_wrong_loop, slightly_wrong_rule]
)
def test_a_fault_in_the_files_that_students_read_changes_the_run(route, fault, monkeypatch):
    n, options = ROUTES[route]
    before = gdreg.gradient_descent(*sample(n=n), **options).thetas[:9]
    fault(monkeypatch)
    after = gdreg.gradient_descent(*sample(n=n), **options).thetas[:9]
    plain = gdreg.gradient_descent(*sample(n=n), **options, shortcuts=False).thetas[:9]
    assert np.abs(after - before).max() > 1e-5
    assert_allclose(after, plain, atol=1e-10)


@pytest.mark.parametrize("options", [{}, {"method": "adam", "steps": 2000}])
def test_a_wrong_gradient_does_not_reach_the_answer(options, monkeypatch):
    slightly_wrong_hypothesis(monkeypatch)
    run = gdreg.gradient_descent(X, Y, **{"steps": 5000} | options)
    assert run.status == "stopped" and not gdreg.compare(run).agrees


def test_a_gradient_that_drops_the_penalty_does_not_reach_the_ridge_answer(monkeypatch):
    right = model.gradient
    monkeypatch.setattr(model, "gradient", lambda theta, X, y, c, w, _: right(theta, X, y, c, w))
    assert not gdreg.compare(gdreg.gradient_descent(X, Y, ridge=5, steps=5000)).agrees


def test_every_cost_comes_from_model_py(monkeypatch):
    def costs():
        run = gdreg.gradient_descent(X, Y, steps=3)
        others = gdreg.compare(run).least_cost, gdreg.cost(run.theta, X, Y)
        return np.array([*run.costs, *run.costs_on(X, Y), *others])

    before, right = costs(), model.cost
    monkeypatch.setattr(model, "cost", lambda *arguments: 1.5 * right(*arguments))
    assert_allclose(costs(), 1.5 * before)


def dampened(momentum=0.6):
    def rule(g, v, alpha):
        v = (1 - momentum) * g if v is None else momentum * v + (1 - momentum) * g
        return -alpha * v, v

    return Method("dampened", rule, {"momentum": momentum}, "change = -alpha * v", "linear", ("v",))


def adamax(eps=1e-8):
    def rule(g, state, alpha):
        v, u = (0.0, 0.0) if state is None else state
        v, u = 0.9 * v + 0.1 * g, np.maximum(0.999 * u, np.abs(g))
        return -alpha * v / (u + eps), (v, u)

    return Method("adamax", rule, {"eps": eps}, "change = -alpha * v / u", "adaptive", memory=1000)


@pytest.mark.parametrize("maker", [dampened, adamax])
def test_a_rule_added_to_rules_py_runs_draws_and_compares(maker, monkeypatch):
    monkeypatch.setattr(gdreg.rules, maker.__name__, maker, raising=False)
    monkeypatch.setattr(gdreg.rules, "METHODS", (*gdreg.rules.METHODS, maker.__name__))
    options = {"method": maker.__name__, "alpha": 0.001, "steps": 50}
    for n, size in [(3, None), (3, 1), (20, 1)]:
        fast, plain = (
            gdreg.gradient_descent(*sample(n=n), batch_size=size, shortcuts=s, **options)
            for s in (True, False)
        )
        assert_allclose(fast.thetas, plain.thetas, atol=1e-12)
    run = gdreg.gradient_descent(X, Y, **options)
    remedy = gdreg.compare(run).options
    assert gdreg.compare(gdreg.gradient_descent(X, Y, **options | remedy)).agrees
    assert maker.__name__ in str(run) and "change = -alpha" in " ".join(str(run.explain(2)).split())

    from matplotlib.figure import Figure

    axes = gdreg.plot.convergence(run, log=True, ax=Figure().subplots())
    assert maker.__name__ in axes.lines[0].get_label()


@pytest.mark.parametrize("maker", [gdreg.rules.nesterov, gdreg.rules.gd])
@pytest.mark.parametrize("momentum", [0.3, 0.9])
def test_the_limit_of_each_linear_rule_is_sharp(maker, momentum):
    L = np.linalg.eigvalsh(ones(X).T @ ones(X) / len(Y))[-1]
    limit = 2 * (1 + momentum) / L / (1 + 2 * momentum if maker is gdreg.rules.nesterov else 1)
    options = {"method": maker(momentum), "steps": 20_000}
    assert gdreg.gradient_descent(X, Y, alpha=0.998 * limit, **options).status == "converged"
    with pytest.warns(gdreg.DescentWarning, match="past the limit"):
        assert gdreg.gradient_descent(X, Y, alpha=1.002 * limit, **options).costs[-1] > 1e6


@pytest.mark.parametrize("alpha", [0.1, 0.3, 1.0])
def test_rmsprop_does_not_settle_on_the_few_rows_where_it_would_not_on_the_data(alpha):
    options = {"method": "rmsprop", "alpha": alpha, "steps": 3000, "scale": True}
    fast, plain = (
        gdreg.gradient_descent("dist ~ speed", gdreg.load("cars"), shortcuts=s, **options)
        for s in (True, False)
    )
    assert_allclose(*(np.ptp(run.thetas[-9:], axis=0) for run in (fast, plain)), rtol=0.2)
