"""`coefficients`: each coefficient by step, or by λ, against its exact value."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from gdreg.closed_form import solve
from gdreg.comparison.measure import optimum_of
from gdreg.data.inputs import Array, flag
from gdreg.data.problem import Problem
from gdreg.descent import Descent
from gdreg.objective.standardised import standardise
from gdreg.plot import scales
from gdreg.plot.axis_names import name_axes
from gdreg.plot.canvas import panel, style_axes
from gdreg.plot.captions import run_note
from gdreg.plot.geometry import worth_framing
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.lines import background_style, noisy
from gdreg.plot.names import coefficient_name, distinct, short
from gdreg.plot.theme import colours, line_style, line_width, reference_style
from gdreg.plot.thinning import spaced
from gdreg.plot.ticks import number, space_ticks
from gdreg.support.errors import InputError
from gdreg.validation.result import Validation

NAMED, DRAWN = 12, 100  # coefficients, at most


class Profiles(NamedTuple):
    """The coefficients at each x, which is a step or a λ."""

    names: tuple[str, ...]
    x: Array
    values: Array  # a row for each x
    exact: Array | None  # None if least squares has no one answer
    framed: int  # how many rows the frame should hold


def coefficients(
    result: Descent | Validation,
    *,
    scaled: bool | None = None,
    ax: Axes | None = None,
    style: str = "print",
) -> Axes:
    """Each coefficient of a run by step, or of a validation's best model by λ.

    λ falls from left to right, so that the two can be compared: stopping early acts like ridge.
    scaled: show each slope times its feature's standard deviation, and no intercept. By default,
        if there are two slopes or more.
    """
    if isinstance(result, Descent):
        scaled = _is_scaled(result.problem, scaled)
        with panel(ax, style) as axes:
            _draw_run(axes, result, scaled)
        return axes
    if not isinstance(result, Validation):
        raise InputError(
            "coefficients takes the result of gradient_descent or of cross_validate; "
            f"got {type(result).__name__}."
        )
    if len(set(result.ridges)) < 2:
        raise InputError(
            "This validation has one value of ridge, so there is no path to draw. Give "
            "cross_validate a list, such as ridge=[0.01, 0.1, 1, 10, 100]."
        )
    problem = result.problems[result.models.index(result.best["model"])]
    scaled = _is_scaled(problem, scaled)
    with panel(ax, style) as axes:
        _draw_validation(axes, result, problem, scaled)
    return axes


def _is_scaled(problem: Problem, scaled: Any) -> bool:
    slopes = problem.features.shape[1]
    if scaled is None:
        return slopes > 1
    if flag(scaled, "scaled") and not slopes:
        raise InputError("scaled=True shows the slopes, and this model has none.")
    return bool(scaled)


def _draw_run(ax: Axes, run: Descent, scaled: bool) -> None:
    count = framed = len(run.steps)
    if run.status == "diverged":  # one step past the frame
        framed = max(int(worth_framing(run).sum()), min(2, count))
        count = min(framed + 1, count)
    entries = spaced(run.steps[:count], 300 if noisy(run) else 1000)
    names, values, exact = run.problem.names, run.thetas[entries], optimum_of(run).theta
    if scaled:
        first, deviations = int(run.problem.intercept), run.standardised.deviations
        names, values = names[first:], values[:, first:] * deviations
        exact = exact[first:] * deviations
    steps = run.steps[entries].astype(np.float64)
    profiles = Profiles(names, steps, values, exact, int((entries < framed).sum()))
    keys, note = _draw_profiles(ax, profiles, "optimum")
    log_steps = bool(steps[-1] >= 50) and run.status != "diverged"
    scales.scale_steps(ax, [steps], steps[-1] or 1, log_steps)
    name_axes(ax, scales.scale_name("step", log_steps), _units(scaled))
    legend(ax, keys)
    notes = [run_note(run), note]
    if not run.objective.unique:
        notes.append("Of the many optima, this is the nearest to the run.")
    heading(ax, "Coefficients during descent", *notes)


def _draw_validation(ax: Axes, result: Validation, problem: Problem, scaled: bool) -> None:
    table = result.coefficients(standardised=scaled).sort_index()
    theta, _, factor = solve(replace(problem, ridge=0.0))
    if scaled:
        theta = standardise(problem, factor, theta).theta[problem.intercept :]
    exact = theta if len(factor.kept) == len(problem.names) else None
    ridges, best = table.index.to_numpy(), result.best["ridge"]
    profiles = Profiles(tuple(table.columns), ridges, table.to_numpy(), exact, len(ridges))
    keys, note = _draw_profiles(ax, profiles, "least squares")
    line = ax.axvline(best, color=colours().ink, linewidth=line_width(0.6), zorder=2.5)
    across = scales.scale_ridges(ax, ridges, result.ridge_scaled)
    ax.invert_xaxis()
    name_axes(ax, across, _units(scaled))
    legend(ax, [*keys, (line, f"best λ = {number(best, 3)}")])
    notes = ["The penalty falls from left to right.", note]
    if len(result.models) > 1:
        notes.insert(0, f"The best model: {short(result.best['model'], 60)}.")
    if exact is None:
        notes.append("With no penalty, θ is not unique.")
    heading(ax, "Coefficients under ridge", *notes)


def _units(scaled: bool) -> str:
    return "slope × the feature's deviation" if scaled else "coefficient"


def _draw_profiles(ax: Axes, profiles: Profiles, exact_name: str) -> tuple[list[Key], str]:
    """The largest coefficients get colours and names. Gives the legend's keys, and a note."""
    names, x, values, exact, framed = profiles
    sizes = np.abs(values[:framed]).max(axis=0) if exact is None else np.abs(exact)
    ranked = np.argsort(-sizes, kind="stable")[:DRAWN]
    named, others = np.sort(ranked[:NAMED]), ranked[NAMED:]
    # An exact value far beyond all that was reached would flatten the lines.
    held = values[:framed, ranked].ravel()
    reach = 4 * np.abs(held).max() or np.inf
    in_view = np.zeros(len(names), bool) if exact is None else np.abs(exact) <= reach
    bottom, top = scales.padded(
        np.concatenate([held, [0], [] if exact is None else exact[in_view]])
    )
    values = np.clip(values, bottom - 1e3 * (top - bottom), top + 1e3 * (top - bottom))

    style_axes(ax)
    space_ticks(ax, "y", nbins=6)
    keys: list[Key] = []
    labels = distinct([coefficient_name(names[j]) for j in named], 22)
    for index, (j, label) in enumerate(zip(named, labels, strict=True)):
        look: dict[str, Any] = line_style(index) | {"zorder": 3, "label": label}
        if len(x) > 15:
            look["marker"] = ""
        keys.append((ax.plot(x, values[:, j], **look)[0], label))
    if len(others):
        lines = ax.plot(x, values[:, others], **background_style())
        keys.append((lines[0], f"{len(others)} smaller"))
    notes = [f"The largest {DRAWN} of {len(names):,} are drawn."] if len(names) > DRAWN else []
    if exact is not None:
        for index, j in enumerate(named):
            look = reference_style(line_style(index)["color"])
            ax.axhline(exact[j], xmin=0.6, zorder=2.2, label=f"exact {labels[index]}", **look)
        keys.append((ax.plot([], [], **reference_style())[0], exact_name))
        if beyond := int((~in_view[named]).sum()):
            notes.append(f"Exact values out of the frame: {beyond}.")
    ax.set_ylim(bottom, top)
    return keys, " ".join(notes)
