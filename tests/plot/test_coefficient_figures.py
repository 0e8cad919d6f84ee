import numpy as np
import pytest

import gdreg
from gdreg import plot

FEATURES = ["wt", "hp", "qsec"]
FORMULA = "mpg ~ wt + hp + qsec"


def named(ax):
    return {line.get_label(): line for line in ax.lines}


def ridge_slopes(table, ridge):
    """For standardised features."""
    Z = ((table[FEATURES] - table[FEATURES].mean()) / table[FEATURES].std(ddof=0)).to_numpy()
    return np.linalg.solve(Z.T @ Z + ridge * np.eye(3), Z.T @ table.mpg.to_numpy())


def test_a_runs_slopes_are_drawn_against_its_own_optimum(mtcars):
    run = gdreg.gradient_descent(
        FORMULA, mtcars, method="adam", ridge=5, ridge_scaled=True, steps=40
    )
    lines, raw = named(plot.coefficients(run)), named(plot.coefficients(run, scaled=False))
    for j, name in enumerate(FEATURES):
        slopes = run.thetas[:, j + 1]
        np.testing.assert_allclose(raw[name].get_ydata(), slopes)
        np.testing.assert_allclose(lines[name].get_ydata(), slopes * mtcars[name].std(ddof=0))
        assert lines[f"exact {name}"].get_ydata()[0] == pytest.approx(ridge_slopes(mtcars, 5)[j])
    assert "(Intercept)" in raw and "(Intercept)" not in lines


def test_a_validations_slopes_are_drawn_by_falling_penalty(mtcars):
    result = gdreg.cross_validate(FORMULA, mtcars, ridge=[100, 1, 10], ridge_scaled=True)
    ax = plot.coefficients(result)
    lines, by_step = named(ax), named(plot.coefficients(gdreg.gradient_descent(FORMULA, mtcars)))
    for j, name in enumerate(FEATURES):
        expected = [(ridge, ridge_slopes(mtcars, ridge)[j]) for ridge in (1, 10, 100)]
        np.testing.assert_allclose(lines[name].get_xydata(), expected)
        assert lines[f"exact {name}"].get_ydata()[0] == pytest.approx(ridge_slopes(mtcars, 0)[j])
        assert lines[name].get_color() == by_step[name].get_color()
    assert ax.xaxis_inverted()


def test_no_exact_value_is_claimed_where_least_squares_has_many(mtcars):
    ax = plot.coefficients(gdreg.cross_validate("mpg ~ .", mtcars[:8], folds=2, ridge=[1, 10]))
    assert not any(name.startswith("exact") for name in named(ax))


@pytest.mark.parametrize("loss, multiple", [("half_mse", 1), ("sse", 64)])
def test_each_direction_dies_at_its_own_rate(mtcars, loss, multiple):
    alpha = 0.2 / multiple
    run = gdreg.gradient_descent(FORMULA, mtcars, alpha=alpha, scale=True, steps=10, loss=loss)
    Z = np.c_[
        np.ones(32), (mtcars[FEATURES] - mtcars[FEATURES].mean()) / mtcars[FEATURES].std(ddof=0)
    ]
    curvatures, vectors = np.linalg.eigh(multiple * Z.T @ Z / 32)
    starts = np.abs(np.linalg.lstsq(Z, mtcars.mpg, rcond=None)[0] @ vectors)
    lines = plot.directions(run).lines[::-1]
    for line, curvature, start in zip(lines, curvatures, starts, strict=True):
        np.testing.assert_allclose(
            line.get_ydata(), start * (1 - alpha * curvature) ** np.arange(11)
        )
        assert line.get_label().startswith(f"curvature {curvature:.3g}")
    assert lines[-1].get_label().endswith(f"(steepest): × {1 - alpha * curvatures[-1]:.2g} a step")


def test_no_rate_is_predicted_for_adam(mtcars):
    ax = plot.directions(gdreg.gradient_descent(FORMULA, mtcars, method="adam"))
    assert not any("step" in name for name in named(ax))


def test_only_the_direction_past_its_limit_is_said_to_diverge(cars, descend):
    ax = plot.directions(descend(*cars, alpha=0.1, steps=200))
    steep, flat = ax.lines
    (word,) = [text for text in ax.texts if text.get_text() == "diverged"]
    assert word.get_color() == steep.get_color()
    assert (np.diff(flat.get_ydata()) < 0).all()
