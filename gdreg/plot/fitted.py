"""`fit`: the data, alone or with lines or curves."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from gdreg.data.inputs import flag, number_in
from gdreg.descent import Descent
from gdreg.plot.arguments import checked_labels, given_problem, unpacked
from gdreg.plot.canvas import panel
from gdreg.plot.hypothesis import cost_at, draw_data_alone, draw_hypothesis, equation
from gdreg.plot.models import models_of
from gdreg.plot.results import draw_results, shown_theta
from gdreg.plot.ticks import number
from gdreg.support.errors import InputError


def fit(
    *given: Any,
    theta: Any = None,
    residuals: bool | None = None,
    prediction: bool = False,
    level: float = 0.95,
    labels: Sequence[str] | None = None,
    loss: str = "half_mse",
    ridge: float = 0.0,
    ridge_scaled: bool = False,
    weights: Any = None,
    intercept: bool = True,
    ax: Axes | None = None,
    style: str = "print",
) -> Axes:
    """The data with the line or curve of each run or fit; or (X, y) or (formula, table) alone.

    One predictor and a factor give a line for each group. More give observed against predicted.
    A lone run has its earlier lines behind its last, and a lone fit has its confidence band.
    theta: with data, draw this θ with its residuals and its cost, and nothing of the best θ.
    residuals: join each point to its prediction. By default, only for `theta`.
    prediction: add the band that holds a new observation. It needs a fit from `lm`.
    labels: a name for each run or fit.
    loss, ridge, ridge_scaled, weights: with data, these define J, as for `gdreg.cost`.
    """
    residuals = theta is not None if residuals is None else flag(residuals, "residuals")
    prediction, level = flag(prediction, "prediction"), number_in(level, "level", 0, 1)
    problem = given_problem(given, loss, ridge, ridge_scaled, weights, intercept)
    if problem is None:
        results = _checked_results(given, theta, prediction)
        names = None if labels is None else checked_labels(labels, len(results), "run or fit")
        models = models_of([each.problem for each in results], list(map(shown_theta, results)))
        with panel(ax, style) as axes:
            draw_results(axes, results, models, names, residuals, prediction, level)
        return axes
    if prediction:
        raise InputError("A prediction band needs a fit from lm: plot.fit(gdreg.lm(X, y), ...).")
    if theta is None:
        if residuals or labels is not None:
            raise InputError("residuals and labels need a line: give theta=, or a run or a fit.")
        with panel(ax, style) as axes:
            draw_data_alone(axes, problem)
        return axes
    theta = problem.coefficients(theta, "theta")
    name = equation(problem, theta) if labels is None else checked_labels(labels, 1, "θ")[0]
    cost = cost_at(problem, theta)
    with panel(ax, style) as axes:
        draw_hypothesis(axes, problem, theta, f"{name},  J = {number(cost)}", residuals)
    return axes


def _checked_results(given: Sequence[Any], theta: Any, prediction: bool) -> list[Any]:
    results = unpacked(given)
    wrong = [each for each in results if not isinstance(each, Descent)]
    if wrong:
        from gdreg.inference import Fit  # only now, since it loads pandas and SciPy

        wrong = [each for each in wrong if not isinstance(each, Fit)]
    if wrong or not results:
        raise InputError(
            "fit takes results of gradient_descent or of lm, or (X, y), or (formula, table); "
            f"got {type(wrong[0]).__name__ if wrong else 'none'}."
        )
    if theta is not None:
        raise InputError(
            "theta= goes with data, as in plot.fit(X, y, theta=...), not with a result."
        )
    if prediction and all(isinstance(each, Descent) for each in results):
        raise InputError("A prediction band needs a fit from lm. A run has no standard errors.")
    return results
