"""`directions`: the error along each eigenvector of the Hessian, step by step."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdreg.comparison.measure import errors_at, optimum_of
from gdreg.data.inputs import Array
from gdreg.descent import Descent
from gdreg.plot import forecasts, scales
from gdreg.plot.arguments import one_run
from gdreg.plot.axis_names import name_axes
from gdreg.plot.canvas import panel, style_axes
from gdreg.plot.captions import run_names, with_outcome
from gdreg.plot.geometry import worth_framing
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.lines import background_style, noisy, running_mean
from gdreg.plot.placement import Labels
from gdreg.plot.theme import line_style
from gdreg.plot.thinning import Indices, outline
from gdreg.plot.ticks import number

NAMED, DRAWN = 6, 40  # directions, at most


def directions(run: Descent, *, ax: Axes | None = None, style: str = "print") -> Axes:
    """The distance from the optimum along each eigenvector, by step, on a log scale.

    Plain descent multiplies it at each step by 1 − α × the curvature along that eigenvector.
    """
    objective = one_run(run, "directions").objective
    roots = objective.axes.roots
    drawn = _spread_over(len(roots), DRAWN)
    named = drawn[_spread_over(len(drawn), NAMED)]
    with np.errstate(all="ignore"):
        parts = errors_at(run, run.thetas, optimum_of(run).theta) @ objective.axes.errors[:, drawn]
        distances = np.minimum(np.abs(parts) / roots[drawn], 1e290)
    framed = worth_framing(run).copy()
    framed[:6] = True
    # A direction that holds only rounding is at its optimum all along.
    moves = np.abs(parts[framed]).max(axis=0) > 1e-11 * np.abs(parts[0]).max()
    bottom, top = _limits(distances[framed][:, moves], run.status == "diverged")
    count = min(int(framed.sum()) + 20, len(framed)) if run.status == "diverged" else len(framed)
    steps, smoothed = run.steps[:count], noisy(run) and run.status != "diverged"

    with panel(ax, style) as axes:
        style_axes(axes)
        keys, others, ends, labels = list[Key](), list[Key](), [steps[-1] or 1], Labels(axes)
        for j, heights, moving in zip(drawn, distances[:count].T, moves, strict=True):
            heights = np.clip(heights, bottom / 10, 1e6 * top)
            entries = outline(heights)
            entries, y = running_mean(steps, heights) if smoothed else (entries, heights[entries])
            look: dict[str, Any] = background_style()
            if j in named:
                look = line_style(len(keys)) | {"zorder": 3, "label": _name(run, j, moving)}
                look["marker"] = look["marker"] if count <= 31 else ""
            (line,) = axes.plot(steps[entries], y, **look)
            if j in named:
                keys.append((line, look["label"]))
            else:
                others = [(line, f"{len(drawn) - len(named)} between these")]
            if moving:  # the step at which it leaves the frame for good
                ends.append(steps[entries[y >= bottom].max(initial=0)] + 1)
            if run.status == "diverged" and y[-1] > y[0] and moving:
                labels.diverging(np.column_stack([steps[entries], y]), line.get_color())
        log_steps = bool(np.median(ends[1:] or ends) < ends[0] / 25 or min(ends) < ends[0] / 100)
        scales.scale_steps(axes, [steps], ends[0], log_steps)
        scales.log_heights(axes, bottom, top)
        up = "distance from the optimum" + (" (scaled)" if run.scaled else "")
        name_axes(axes, scales.scale_name("step", log_steps), up)
        legend(axes, keys + others)
        heading(axes, "The error along each eigenvector", *_notes(run, len(drawn), smoothed))
    return axes


def _spread_over(count: int, most: int) -> Indices:
    """At most `most` of the numbers below `count`, evenly spaced, with the first and the last."""
    return np.unique(np.linspace(0, count - 1, min(most, count)).round().astype(np.intp))


def _limits(distances: Array, diverged: bool) -> tuple[float, float]:
    """Every direction gets room to fall by five powers of ten."""
    if not distances.size:
        return 0.1, 10.0
    highest = distances.max(axis=0)
    bottom = max(distances.min(), 1e-5 * min(np.where(distances[0] > 0, distances[0], highest)))
    bottom = max(bottom, 1e-12 * highest.min())
    return float(bottom / 2), float(highest.max() * (5 if diverged else 2))


def _name(run: Descent, j: int, moving: bool) -> str:
    roots = run.objective.axes.roots
    with np.errstate(over="ignore"):
        name = f"curvature {number(roots[j] ** 2, 3)}"
    if roots[0] > 1.001 * roots[-1] and j in (0, len(roots) - 1):
        name += " (flattest)" if j else " (steepest)"
    if not moving:
        return f"{name}: no error to remove"
    if run.settings.predictable:
        return f"{name}: {forecasts.rate_in_words(forecasts.log_factors(run)[j])}"
    return name


def _notes(run: Descent, drawn: int, smoothed: bool) -> list[str]:
    settings, count = run.settings, len(run.objective.axes.roots)
    notes = [f"{with_outcome(run, run_names([run])[0])}.", run.problem.describe_cost()]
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
