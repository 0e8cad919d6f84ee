"""Runs and fits on their data: one with all its detail, or several with a name each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdreg.data.inputs import Array
from gdreg.descent import Descent
from gdreg.plot import captions, run_curves, scatter
from gdreg.plot.bands import draw_bands
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.models import Model
from gdreg.plot.names import distinct
from gdreg.plot.scatter import Predictions
from gdreg.plot.theme import RED, colours, line_style
from gdreg.plot.ticks import number
from gdreg.support.display import counted


def shown_theta(result: Any) -> Array:
    if isinstance(result, Descent):
        return result.thetas[run_curves.shown_entry(result)]
    return np.nan_to_num(result.theta)  # a fit has NaN for a column that it set aside


def draw_results(
    ax: Axes,
    results: Sequence[Any],
    models: Sequence[Model],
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
        index, theta = len(earlier) + i, shown_theta(result)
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
    for artist, name in extras:  # one key will do for the residuals, say, of them all
        if name not in [named for _, named in keys]:
            keys.append((artist, name))
    legend(ax, keys)
    notes = _notes(results[0], names[0], len(drawn.artists) > 1) if alone else []
    heading(ax, scatter.panel_title(models[0]), *notes, *scatter.rows_notes(models[0]))


def _notes(result: Any, name: str, by_group: bool) -> list[str]:
    """The groups take the legend, so there the note says what the lines are."""
    notes = [captions.sentence(name)] if by_group else []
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
