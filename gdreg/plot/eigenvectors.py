"""`directions`: the error along each eigenvector of the Hessian, step by step."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from gdreg.comparison.measure import errors_at, optimum_of
from gdreg.data.inputs import Array
from gdreg.descent import Descent
from gdreg.plot import forecasts, scales
from gdreg.plot.arguments import one_run
from gdreg.plot.axis_names import name_axes
from gdreg.plot.canvas import panel, style_axes
from gdreg.plot.captions import run_note
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.lines import background_style, running_mean
from gdreg.plot.placement import Labels
from gdreg.plot.theme import line_style
from gdreg.plot.thinning import Indices, outline
from gdreg.plot.ticks import number

NAMED, DRAWN = 6, 40  # directions, at most


class Curve(NamedTuple):
    axis: int  # its place among the principal axes
    steps: Any
    distances: Array
    moves: bool  # False if θ is at its optimum in this direction all along


def directions(run: Descent, *, ax: Axes | None = None, style: str = "print") -> Axes:
    """The distance from the optimum along each eigenvector, by step, on a log scale.

    Plain descent multiplies it at each step by 1 − α × the curvature along that eigenvector.
    """
    curves, smoothed = _curves(one_run(run, "directions"))
    named = _spread_over(len(curves), NAMED)
    bottom, top = _limits([curve.distances for curve in curves if curve.moves])
    with panel(ax, style) as axes:
        style_axes(axes)
        keys, others, labels = list[Key](), list[Key](), Labels(axes)
        for i, curve in enumerate(curves):
            xy = np.column_stack([curve.steps, np.maximum(curve.distances, bottom / 10)])
            if i not in named:
                (line,) = axes.plot(*xy.T, **background_style())
                others = [(line, f"{len(curves) - len(named)} between these")]
                continue
            name, look = _name(run, curve.axis, curve.moves), line_style(len(keys))
            if len(xy) > 31:
                look["marker"] = ""
            (line,) = axes.plot(*xy.T, label=name, zorder=3, **look)
            keys.append((line, name))
            if run.status == "diverged" and curve.moves and xy[-1, 1] > 2 * xy[0, 1]:
                labels.diverging(xy, line.get_color())
        end = max(curve.steps[-1] for curve in curves) or 1
        # If errors leave the frame early, they would be lost against the left edge.
        lasts = [c.steps[c.distances >= bottom].max(initial=0) + 1 for c in curves if c.moves]
        log_steps = bool(lasts) and bool(np.median(lasts) < end / 25 or min(lasts) < end / 60)
        scales.scale_steps(axes, [run.steps], end, log_steps)
        scales.log_heights(axes, bottom, top)
        up = "distance from the optimum" + (" (scaled)" if run.scaled else "")
        name_axes(axes, scales.scale_name("step", log_steps), up)
        legend(axes, keys + others)
        heading(axes, "Error along each eigenvector", *_notes(run, len(curves), smoothed))
    return axes


def _curves(run: Descent) -> tuple[list[Curve], bool]:
    """The curves, steepest first, and whether they swing so often that they were smoothed."""
    count = len(run.steps)
    if run.status == "diverged":  # later, the rounding of the largest error would swamp the others
        count = max(int(np.logical_and.accumulate(run.costs <= 1e6 * run.costs[0]).sum()), 2)
    steps, (bases, roots, _) = run.steps[:count], run.objective.axes
    drawn = _spread_over(len(roots), DRAWN)
    with np.errstate(all="ignore"):
        parts = np.abs(errors_at(run, run.thetas[:count], optimum_of(run).theta) @ bases[:, drawn])
        distances = np.minimum(parts / roots[drawn], 1e290)
    significant = parts > 1e-11 * parts.max()  # the rest is rounding
    rises = (np.diff(parts, axis=0) > 0) & (parts[1:] > 1e-5 * parts[0]) & significant[1:]
    turns = (rises[1:] & ~rises[:-1]).sum(axis=0)
    smoothed = bool(turns.max() > 25)
    curves = []
    for axis, heights, moves in zip(drawn, distances.T, significant.any(axis=0), strict=True):
        if smoothed:
            entries, heights = running_mean(steps, heights)
        else:
            entries = outline(heights)
            heights = heights[entries]
        curves.append(Curve(axis, steps[entries], heights, moves))
    return curves, smoothed


def _spread_over(count: int, most: int) -> Indices:
    """At most `most` of the numbers below `count`, evenly spaced, with the first and the last."""
    return np.unique(np.linspace(0, count - 1, min(most, count)).round().astype(np.intp))


def _limits(curves: list[Array]) -> tuple[float, float]:
    """Every curve gets room to fall by five powers of ten."""
    if not curves:
        return 0.1, 10.0
    highest = [curve.max() for curve in curves]
    starts = [curve[0] if curve[0] > 1e-9 * curve.max() else curve.max() for curve in curves]
    bottom = max(min(curve.min() for curve in curves), 1e-5 * min(starts))
    return float(bottom / 2), float(max(highest) * 2)


def _name(run: Descent, j: int, moves: bool) -> str:
    roots = run.objective.axes.roots
    with np.errstate(over="ignore"):
        name = f"curvature {number(roots[j] ** 2, 3)}"
    if roots[0] > 1.001 * roots[-1] and j in (0, len(roots) - 1):
        name += " (flattest)" if j else " (steepest)"
    if not moves:
        return f"{name}: no error to remove"
    if run.settings.predictable:
        return f"{name}: {forecasts.rate_in_words(forecasts.log_factors(run)[j])}"
    return name


def _notes(run: Descent, drawn: int, smoothed: bool) -> list[str]:
    settings, count = run.settings, len(run.objective.axes.roots)
    notes = [run_note(run)]
    if settings.predictable and settings.momentum:
        notes.append("The rates are those of the long run.")
    elif settings.predictable:
        notes.append("Each step multiplies an error by |1 − α × curvature|.")
    if smoothed:
        notes.append("The lines are running means.")
    if drawn < count:
        notes.append(f"{drawn} of {count:,} directions are drawn.")
    if not run.objective.unique:
        notes.append("Directions in which J is flat are left out.")
    return notes
