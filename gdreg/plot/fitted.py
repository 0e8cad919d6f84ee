"""`fit`: the data, alone or with lines or curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdreg.data.inputs import Array, flag, number_in
from gdreg.data.problem import Problem
from gdreg.descent import Descent
from gdreg.objective import make_objective
from gdreg.plot import captions, run_curves, scatter
from gdreg.plot.arguments import checked_labels, given_problem, unpacked
from gdreg.plot.bands import draw_bands
from gdreg.plot.canvas import panel
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.models import data_alone, models_of
from gdreg.plot.names import distinct, short, unquoted
from gdreg.plot.scatter import Predictions
from gdreg.plot.theme import RED, colours, line_style
from gdreg.plot.ticks import number
from gdreg.support.display import counted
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
        models = models_of([each.problem for each in results], list(map(_shown_theta, results)))
        with panel(ax, style) as axes:
            draw_results(axes, results, models, names, residuals, prediction, level)
        return axes
    if prediction:
        raise InputError("A prediction band needs a fit from lm: plot.fit(gdreg.lm(X, y), ...).")
    if theta is None:
        if residuals or labels is not None:
            raise InputError("residuals and labels need a line: give theta=, or a run or a fit.")
        with panel(ax, style) as axes:
            _draw_data_alone(axes, problem)
        return axes
    theta = problem.coefficients(theta, "theta")
    name = _equation(problem, theta) if labels is None else checked_labels(labels, 1, "θ")[0]
    cost = _cost(problem, theta)
    with panel(ax, style) as axes:
        _draw_given(axes, problem, theta, f"{name},  J = {number(cost)}", residuals)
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


def _shown_theta(result: Any) -> Array:
    if isinstance(result, Descent):
        return result.thetas[run_curves.shown_entry(result)]
    return np.nan_to_num(result.theta)  # a fit has NaN for a column that it set aside


def draw_results(
    ax: Axes,
    results: Sequence[Any],
    models: Sequence[Any],
    labels: Sequence[str] | None = None,
    residuals: bool = False,
    prediction: bool = False,
    level: float = 0.95,
) -> None:
    """Runs and fits on their data, with the legend and the heading."""
    earlier = scatter.earlier_fits(ax)
    alone = len(results) == 1 and not earlier
    names = labels or _names(results, in_full=bool(earlier))
    dots = scatter.draw_data(ax, models, by_group=alone)
    keys: list[Key] = [(artist, artist.get_label()) for artist in earlier]
    extras, reached = list[Key](), []
    for i, (result, model, name) in enumerate(zip(results, models, names, strict=True)):
        index, theta = len(earlier) + i, _shown_theta(result)
        drawn = Predictions(ax, model, theta, name, None if alone else index)
        keys += drawn.keys(dots)
        is_run = isinstance(result, Descent)
        diverged = is_run and result.status == "diverged"
        reached.append(run_curves.thetas_so_far(result) if diverged and alone else theta[None])
        if is_run and alone:
            extras += run_curves.draw_earlier(ax, model, result)
        elif not is_run and (alone or prediction):
            extras += draw_bands(ax, result, drawn, prediction, level)
        if residuals:
            colour = line_style(index)["color"]
            if alone:
                colour = colours().grey if len(drawn.artists) > 1 else RED
            extras.append(scatter.draw_residuals(ax, model, theta, colour))
    keys += scatter.frame_predictions(ax, models, reached)
    if all(isinstance(result, Descent) for result in results) and not earlier:
        extras += run_curves.draw_optimum(ax, models, results)
    first_of_each_name = {name: artist for artist, name in reversed(extras)}
    keys += [(first_of_each_name[name], name) for name in dict.fromkeys(n for _, n in extras)]
    legend(ax, keys)
    notes = _notes(results[0], names[0], len(drawn.artists) > 1) if alone else []
    heading(ax, scatter.panel_title(models[0]), *notes, *scatter.rows_notes(models[0]))


def _notes(result: Any, name: str, by_group: bool) -> list[str]:
    """The groups take the legend, so there the note says what the lines are."""
    notes = [f"{name[:1].upper()}{name[1:]}."] if by_group else []
    if not isinstance(result, Descent):
        if np.isfinite(result.r_squared):
            notes.append(f"R² = {number(result.r_squared, 3)}.")
    elif result.problem.ridge:
        notes.append(f"With {captions.penalty_words(result.problem)}.")
    return notes


def _names(results: Sequence[Any], in_full: bool) -> list[str]:
    """What tells each result from the others. `in_full`: name the model even if they share it."""
    problems = [result.problem for result in results]
    runs = [result for result in results if isinstance(result, Descent)]
    models = [captions.model_name(problem) for problem in problems]
    settings = {tuple(captions.settings_words(run, runs)) for run in runs}
    # How a run got to its optimum matters only if nothing else tells it from the others.
    kinds = {
        (model, problem.describe_cost()) for model, problem in zip(models, problems, strict=True)
    }
    brief = len(kinds) == len(results) > 1 and all(run.status == "converged" for run in runs)
    names = []
    for result, model in zip(results, distinct(models, 60), strict=True):
        words = [model] if in_full or len(set(models)) > 1 else []
        if isinstance(result, Descent):
            if len(settings) > 1 and not brief:
                words += captions.settings_words(result, runs)
            words += captions.cost_words(result.problem, problems)
            if not (brief and words):
                words.append(run_curves.step_name(result))
        else:
            if runs or not words:
                words.append("least squares")
            words += captions.weighting_words(result.problem, problems)
        if len({len(problem.y) for problem in problems}) > 1 and result.problem.formula:
            words.append(counted(len(result.problem.y), "row"))
        names.append(", ".join(words))
    return captions.numbered_if_alike(names, "no.")


def _draw_data_alone(ax: Axes, problem: Problem) -> None:
    model = data_alone(problem)
    assert model.view is not None
    dots, notes = scatter.draw_data(ax, [model], by_group=True), scatter.rows_notes(model)
    if model.view.groups:
        legend(ax, list(zip(dots, model.view.groups.names, strict=True)))
    if not len(model.view.features):
        notes.insert(0, f"The first of {problem.features.shape[1]:,} features.")
    heading(ax, "Data", *notes)


def _draw_given(ax: Axes, problem: Problem, theta: Array, name: str, residuals: bool) -> None:
    earlier, (model,) = scatter.earlier_fits(ax), models_of([problem], [theta])
    dots = scatter.draw_data(ax, [model], by_group=not earlier)
    drawn = Predictions(ax, model, theta, name, len(earlier) or None)
    keys: list[Key] = [(artist, artist.get_label()) for artist in earlier]
    keys += drawn.keys(dots) + scatter.frame_predictions(ax, [model], [theta[None]])
    by_group = len(drawn.artists) > 1
    if residuals:
        colour = colours().grey if by_group or earlier else RED
        keys.append(scatter.draw_residuals(ax, model, theta, colour))
    legend(ax, keys)
    title = "Data and hypothesis" if model.view else scatter.panel_title(model)
    notes = [f"{name}." if by_group else "", problem.describe_cost(), *scatter.rows_notes(model)]
    heading(ax, title, *notes)


def _cost(problem: Problem, theta: Array) -> float:
    objective = make_objective(problem, scaled=False)
    with np.errstate(all="ignore"):
        cost = float(objective.costs(theta[None], objective.anchor(problem, theta))[0])
    if not np.isfinite(cost):
        raise InputError("theta is so large that its cost does not fit in float64.")
    return cost


def _equation(problem: Problem, theta: Array) -> str:
    """h(x) written out, or θ as a list if that would be long."""
    if len(theta) > 3:
        values = [number(value) for value in theta[:6]]
        return f"θ = ({', '.join(values)}{', …' if len(theta) > 6 else ''})"
    terms = []
    for j, (value, name) in enumerate(zip(theta, problem.names, strict=True)):
        size = number(abs(value) if j else value)
        if j >= problem.intercept:
            size += f" × {short(unquoted(name), 20)}"
        if j:
            terms.append("−" if value < 0 else "+")
        terms.append(size)
    return "h = " + " ".join(terms)
