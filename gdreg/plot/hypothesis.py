"""The data alone, or with a θ of the lecturer's choice. Nothing here tells of the best θ."""

import numpy as np
from matplotlib.axes import Axes

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.objective import make_objective
from gdreg.plot import scatter
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.models import data_alone, models_of
from gdreg.plot.names import coefficient_name, short
from gdreg.plot.scatter import Predictions
from gdreg.plot.theme import RED, colours
from gdreg.plot.ticks import number
from gdreg.support.errors import InputError


def draw_data_alone(ax: Axes, problem: Problem) -> None:
    model = data_alone(problem)
    assert model.view is not None
    dots, notes = scatter.draw_data(ax, [model], by_group=True), scatter.rows_notes(model)
    if model.view.groups:
        legend(ax, list(zip(dots, model.view.groups.names, strict=True)))
    if not len(model.view.features):
        notes.insert(0, f"The first of {problem.features.shape[1]:,} features.")
    heading(ax, "Data", *notes)


def draw_hypothesis(ax: Axes, problem: Problem, theta: Array, name: str, residuals: bool) -> None:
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


def cost_at(problem: Problem, theta: Array) -> float:
    objective = make_objective(problem, scaled=False)
    with np.errstate(all="ignore"):
        cost = float(objective.costs(theta[None], objective.anchor(problem, theta))[0])
    if not np.isfinite(cost):
        raise InputError("theta is so large that its cost does not fit in float64.")
    return cost


def equation(problem: Problem, theta: Array) -> str:
    """h(x) written out, or θ as a list if that would be long."""
    if len(theta) > 3:
        values = [number(value) for value in theta[:6]]
        return f"θ = ({', '.join(values)}{', …' if len(theta) > 6 else ''})"
    terms = []
    for j, (value, name) in enumerate(zip(theta, problem.names, strict=True)):
        size = number(abs(value) if j else value)
        if j >= problem.intercept:
            size += f" × {short(coefficient_name(name), 20)}"
        if j:
            terms.append("−" if value < 0 else "+")
        terms.append(size)
    return "h = " + " ".join(terms)
