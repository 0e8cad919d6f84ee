"""A run on its data: the step that is shown, the earlier curves behind it, and the optimum."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from gdreg.comparison.measure import optimum_of
from gdreg.data.inputs import Array
from gdreg.descent import Descent
from gdreg.plot.geometry import worth_framing
from gdreg.plot.legends import Key
from gdreg.plot.models import Model
from gdreg.plot.scatter import hold
from gdreg.plot.theme import colours, line_width, reference_style
from gdreg.plot.thinning import Indices, spaced
from gdreg.support.display import counted


def shown_entry(run: Descent) -> int:
    """The last entry; of a run that diverged, the last whose curve is still near the data."""
    if run.status != "diverged":
        return len(run.steps) - 1
    beyond = int(worth_framing(run).sum())
    if beyond < len(run.steps) and run.costs[beyond] < 1e4 * run.costs[0]:
        return beyond
    return beyond - 1


def step_name(run: Descent) -> str:
    step = int(run.steps[shown_entry(run)])
    if run.status == "diverged":
        return f"step {step:,}, diverging"
    if step:
        return f"after {counted(step, 'step')}"
    return "given θ" if run.settings.from_path else "starting θ"


def thetas_so_far(run: Descent) -> Array:
    """Some of the θ up to the one that is shown, for a frame that is to hold them all."""
    return run.thetas[spaced(range(shown_entry(run) + 1), 30)]


def draw_earlier(ax: Axes, model: Model, run: Descent) -> list[Key]:
    """Earlier curves, ever fainter. There are none among groups, where they would be a tangle."""
    if model.view is None or model.view.groups or not len(entries := _earlier_entries(run)):
        return []
    curves = [model.curve(theta) for theta in run.thetas[entries]]
    shades = [to_rgba(colours().main, alpha) for alpha in np.linspace(0.16, 0.5, len(curves))]
    lines = LineCollection(curves, colors=shades, linewidths=line_width(0.6), zorder=2.5)
    ax.add_collection(lines, autolim=False)
    if run.status != "diverged":
        for heights in (curve[:, 1] for curve in curves):
            if np.nanmax(np.abs(heights - model.y.mean())) < 2 * np.ptp(model.y):
                hold(ax, model, heights, 2.0)
    return [(lines, "earlier steps")]


def draw_optimum(ax: Axes, models: Sequence[Model], runs: Sequence[Descent]) -> list[Key]:
    """The curve of least cost, if it is the same for all the runs."""
    if models[0].view is None:
        return []
    first, *others = (
        model.curve(optimum_of(run).theta) for model, run in zip(models, runs, strict=True)
    )
    close = {"rtol": 1e-9, "atol": 1e-6 * np.ptp(models[0].y)}
    for other in others:
        if other.shape != first.shape or not np.allclose(other, first, equal_nan=True, **close):
            return []
    (line,) = ax.plot(*first.T, zorder=3.5, label="optimum", **reference_style())
    return [(line, "optimum")]


def _earlier_entries(run: Descent, count: int = 9) -> Indices:
    """Entries before the one shown, whose curves are spread out, not bunched at the end."""
    last = shown_entry(run)
    if run.status == "diverged":
        return spaced(run.steps[:last], count)
    entries, factor = spaced(run.steps, 300), run.objective.factor
    # The distance between two curves, with the slopes counted more, since the eye does too.
    places = factor.scaling.to_scaled(run.thetas[entries] - run.theta) @ factor.R.T
    places[:, 0] *= min(1.0, 2 * factor.y_spread / factor.y_size) or 1.0
    left = np.minimum.accumulate(np.hypot.reduce(places, axis=1, initial=0))
    chosen = entries[np.unique((-left).searchsorted(-np.linspace(left[0], 0, count + 1)[:-1]))]
    return chosen[chosen < last]
