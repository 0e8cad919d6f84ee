"""The page's own steps and verdicts, held to Python's in Chromium."""

import re

import numpy as np
import pytest
from explorer_page import BUNDLED, PHONE, as_options, descend, random_setting

import gdreg
from gdreg.descent import rules

CARS, WINE = BUNDLED["cars"], BUNDLED["wine_red"]
METHODS = ["gd", *rules.METHODS, *rules.SEARCHES]
X, NOISE = np.random.default_rng(0).normal(size=(2, 40))
AWKWARD = {
    "tiny features": (X * 1e-200, X + NOISE),
    "huge features": (X * 1e200, X + NOISE),
    "timestamps": (1.7e9 + 60 * np.arange(40), np.arange(40) / 10 + NOISE),
    "dependent columns": (np.column_stack([X, 2 * X]), X + NOISE),
    "a constant column": (np.full(40, 3.0), NOISE),
    "more coefficients than rows": (np.random.default_rng(1).normal(size=(10, 20)), X[:10]),
    "a factor": ("mpg ~ factor(cyl)", gdreg.load("mtcars")),
    "one coefficient": ("dist ~ 0 + speed", CARS[1]),
    "no feature": ("dist ~ 1", CARS[1]),
    "a perfect fit": ([0, 1, 2], [1, 3, 5]),
    "all zeros": ([0, 1, 2], [0, 0, 0]),
    "nothing to explain": ([-1, 0, 1], [0.6, -1.2, 0.6]),
    "one row": ([2], [3]),
}


def distance(run, theta):
    """From the run's last θ, relative, in the standardised coefficients."""
    factor = run.objective.factor
    ours, theirs = factor.scaling.to_scaled(np.array([run.theta, theta]))
    return np.abs(ours - theirs).max() / max(np.abs(ours).max(), 1e-3 * factor.y_size)


def assert_same(shown, run):
    result = gdreg.compare(run)
    assert distance(run, shown.now[1:]) < 1e-7, shown.call
    assert shown.verdict == result.verdict, shown.call
    floor = 1e-12 * max(run.costs[0], 1e-12)
    assert shown.now[0] == pytest.approx(run.costs[-1], rel=1e-6, abs=floor)
    assert shown.exact[0] == pytest.approx(result.least_cost, rel=1e-9, abs=floor)
    if run.objective.unique:
        assert shown.exact[1:] == pytest.approx(result.exact, rel=1e-7, abs=1e-9)


def depends_on_rounding(data, run, options):
    """Whether Python's own θ moves when its start does by a rounding error.

    That is never an excuse for a linear rule at one rate.
    """
    if run.settings.linear and not callable(run.alpha):
        return False
    nudge = 1e-15 * np.abs(run.thetas).max(axis=0)
    again = descend(data, **options | {"start": run.thetas[0] + nudge})
    return distance(run, again.theta) > 1e-9


def hold_to_python(page, data, random, rounds, **cost):
    """Returns the verdicts that were matched."""
    page.open(data, **cost)
    verdicts = []
    for method in METHODS * rounds:
        setting = random_setting(random, data, method, **cost)
        shown, options = page.visit(setting), as_options(setting) | cost
        run = descend(data, **options)
        if distance(run, shown.now[1:]) > 1e-7 and depends_on_rounding(data, run, options):
            setting["steps"] = options["steps"] = 3
            shown, run = page.visit(setting), descend(data, **options)
        assert_same(shown, run)
        assert distance(run, page.rerun(shown).theta) < 1e-7 or depends_on_rounding(
            data, run, options
        )
        verdicts.append(shown.verdict)
    return verdicts


def test_typed_settings_of_every_method_on_every_bundled_set(page):
    assert set(BUNDLED) == set(gdreg.data.bundled.NAMES)
    random = np.random.default_rng(0)
    verdicts = {
        verdict for data in BUNDLED.values() for verdict in hold_to_python(page, data, random, 4)
    }
    assert verdicts >= {
        "agrees", "diverged", "too few steps", "alpha too small", "narrow valley", "oscillating",
        "noise floor", "unstable", "row order",
    }  # fmt: skip


@pytest.mark.parametrize(
    "cost",
    [
        {"loss": "sse", "ridge_scaled": True},
        {"loss": "mse", "weights": "cyl"},
        {
            "loss": "half_sse",
            "weights": np.arange(32) % 4,
            "ridge_scaled": True,
            "intercept": False,
        },
    ],
    ids=["sse", "a column of weights", "weights and no intercept"],
)
def test_every_cost(page, cost):
    hold_to_python(
        page, ("mpg ~ wt + qsec", gdreg.load("mtcars")), np.random.default_rng(1), 2, **cost
    )


def test_long_runs_and_many_epochs_have_pythons_row_orders(page):
    page.open(WINE, seed=2**70 + 1)
    for size, steps, method in [(800, 300, "gd"), (1, 12_000, "gd"), (7, 10_001, "adagrad")]:
        setting = {"alpha": 0.01, "batch_size": size, "steps": steps, "method": method}
        shown = page.visit(setting)
        assert_same(shown, descend(WINE, scale=True, seed=2**70 + 1, **setting))
        assert f"seed={2**70 + 1}" in shown.call


def test_awkward_data_on_a_phone(page):
    page.tab.set_viewport_size(PHONE)
    for name, data in AWKWARD.items():
        assert page.open(data).verdict in ("agrees", "not unique"), name
        scale = not page.tab.is_enabled("input[value=raw]")
        assert scale == (name in ("tiny features", "huge features"))
        alpha = descend(data, scale=scale, steps=0).alpha
        changes = [{"alpha": 9}, {"alpha": 0.01, "ridge": 2}, {"alpha": 0.01, "batch_size": 1}]
        for change, panel in zip(
            [*changes, {"alpha": alpha, "scale": scale}],
            ["data", "contours", "costs", "contours"],
            strict=True,
        ):
            page.choose(panel)
            shown = page.visit(change | {"steps": 50})
            assert_same(shown, page.rerun(shown))
            assert page.tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
            assert not re.search("NaN|undefined|Infinity", page.tab.inner_html("main")), name


def test_large_data_take_batch_steps_on_all_the_rows(page):
    random = np.random.default_rng(2)
    features = random.normal(size=(120_000, 2)) + 1
    data = features, features @ [2, -1] + 3 + random.normal(size=120_000)
    page.open(data)
    assert page.path.stat().st_size < 200_000
    assert page.tab.is_disabled("input[value=stochastic]")
    assert "only batch steps" in page.tab.inner_text("#notes")
    shown = page.visit({"method": "adam", "alpha": 0.1, "steps": 40, "ridge": 5000})
    assert_same(shown, page.rerun(shown))
    count = len(page.points("data", "moving"))
    assert f"A sample of {count:,} rows" in page.tab.inner_text("#data")
    with pytest.raises(gdreg.InputError, match="only batch steps"):
        gdreg.plot.explore(*data, batch_size=10)
