"""A run's history as a line, and the running mean that makes a noisy one readable."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gdreg.data.inputs import Array
from gdreg.descent import Descent
from gdreg.plot.theme import colours, line_style, line_width
from gdreg.plot.thinning import Indices, spaced

MEAN_NOTE = "A noisy cost is faint, under its running mean."


class Trace(NamedTuple):
    """A run as drawn: the line, and the entry of the history at each of its points."""

    line: Line2D
    entries: Indices


def noisy(run: Descent) -> bool:
    """A long stochastic run. A student's own path is taken for one if its cost keeps rising."""
    if len(run.steps) <= 60:
        return False
    if run.settings.batch_size:
        return True
    if not run.settings.from_path or run.settings.linear or run.status == "diverged":
        return False
    return bool(np.mean(np.diff(run.costs) > 1e-9 * run.costs[1:]) > 0.2)


def running_mean(steps: Any, values: Array) -> tuple[Indices, Array]:
    """Some entries, and at each the mean of `values` over the steps on both sides of it.

    The window reaches a fifth of the way back to the start, which keeps the first fast fall, and at
    most a twentieth of the run. Where it would pass the last step there is no mean: a one-sided
    mean of a falling cost would look like a floor.
    """
    evenly = steps.searchsorted(np.linspace(0, 0.945 * steps[-1], 120))
    entries = np.union1d(spaced(steps, 120), evenly)
    entries = entries[steps[entries] <= 0.95 * steps[-1]]
    reach = np.minimum(steps[entries] / 5, steps[-1] / 20)
    firsts = steps.searchsorted(steps[entries] - reach)
    ends = steps.searchsorted(steps[entries] + reach, side="right")
    weights = np.diff(steps, prepend=-1)  # in a thinned history, an entry stands for many steps
    # Each window is summed by itself: differences of one running sum would lose the small values.
    bounds = np.column_stack([firsts, ends]).ravel()
    sums = np.add.reduceat(np.append(weights * values, 0), bounds)[::2]
    return entries, sums / (steps[ends - 1] - steps[firsts] + weights[firsts])


def draw_history(
    ax: Axes, run: Descent, x: Array, y: Array, entries: Indices, **look: Any
) -> list[Trace]:
    """y against x at these entries. A noisy run's line is faint, and its running mean follows."""
    look = {"zorder": 3} | look
    if not noisy(run) or run.status == "diverged":
        return [Trace(ax.plot(x[entries], y[entries], **look)[0], entries)]
    faint: dict[str, Any] = {
        "linewidth": line_width(0.45),
        "alpha": 0.25,
        "linestyle": "-",
        "marker": "",
        "zorder": 2.2,
    }
    (line,) = ax.plot(x[entries], y[entries], **look | faint)
    places, means = running_mean(run.steps, y)
    smooth: dict[str, Any] = {
        "marker": "",
        "drawstyle": "default",
        "label": f"running mean: {look['label']}",
    }
    (mean,) = ax.plot(x[places], means, **look | smooth)
    return [Trace(line, entries), Trace(mean, places)]


def background_style() -> dict[str, Any]:
    """For lines that are too many to be named."""
    return {"color": colours().grey, "linewidth": line_width(0.4), "alpha": 0.5, "zorder": 2}


def split_styles(index: int, count: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The looks of a training line and its held-out line, among `count` such pairs."""
    look = line_style(index)
    training = look | {"linestyle": (0, (4, 1.5)), "linewidth": line_width(0.75), "zorder": 3.1}
    held_out = look | {"linestyle": "-", "linewidth": line_width(1.15)}
    if count == 1:
        held_out |= {"color": colours().series[1], "marker": "s"}
    return training, held_out
