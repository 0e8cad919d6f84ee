"""Axes for steps and for λ, which start at 0 and may span many powers of ten."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from gdreg.data.inputs import Array
from gdreg.descent import Descent


def by_passes(runs: Sequence[Descent]) -> bool:
    """Whether a step means more work in some of the runs than in others."""
    return len({run.settings.per_epoch(len(run.problem.y)) for run in runs}) > 1


def progress_of(runs: Sequence[Descent]) -> tuple[list[Array], str]:
    """Where each run's entries lie along the x axis, and the name of that axis."""
    if by_passes(runs):
        return [run.passes for run in runs], "passes over the data"
    return [run.steps.astype(np.float64) for run in runs], "step"


def scale_steps(ax: Axes, xs: Sequence[Any], end: float, log: bool) -> None:
    """Let the x axis run from 0 to `end`. `xs` holds the places of each line's points."""
    if log:
        log_from_zero(ax, min(x[1] for x in xs if len(x) > 1), end)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        ax.set_xlim(-0.025 * end, 1.025 * end)


def log_from_zero(ax: Axes, smallest: float, end: float) -> None:
    """A log scale along the x axis, with a place for 0 just before the smallest value."""
    first = math.floor(math.log10(smallest) + 1e-9)
    unit, powers = 10.0**first, np.arange(first, math.floor(math.log10(end) + 1e-9) + 1)
    # The gap after 0, in powers of ten, must hold half the label of the first tick.
    gap = max(0.4, len(powers) / (12 if 0 <= first <= 1 else 5))
    ax.set_xscale("symlog", linthresh=unit, linscale=gap)
    every = math.ceil(len(powers) / 5)
    ax.set_xticks([0, *10.0 ** powers[powers % every == 0]])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_xlim(-0.15 * unit, end * (end / unit) ** 0.02)


def log_heights(ax: Axes, bottom: float, top: float) -> None:
    """A log scale on the y axis. If it spans few powers of ten, it has ticks between them too."""
    ax.set_yscale("log")
    ax.yaxis.set_minor_locator(NullLocator())
    if top / bottom < 300:
        powers = 10.0 ** np.arange(math.floor(math.log10(bottom)), math.log10(top) + 1)
        ticks = np.outer(powers, [1, 2, 5]).ravel()
        if top / bottom < 8:
            ticks = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(bottom, top))
        ax.set_yticks(ticks[(bottom <= ticks) & (ticks <= top)])
    ax.set_ylim(bottom, top)


def scale_name(name: str, log: bool) -> str:
    return f"{name} (log scale)" if log else name


def padded(values: Array) -> tuple[float, float]:
    """Limits that hold the values with a margin, even if they are all equal."""
    low, high = float(values.min()), float(values.max())
    span = high - low
    if span <= 1e-12 * abs(high):
        span = abs(high) or 1.0
    return low - 0.06 * span, high + 0.06 * span


def scale_ridges(ax: Axes, ridges: Array, standardised: bool) -> str:
    """Let the x axis hold these values of λ, which are in order. Gives the name of the axis."""
    positive = ridges[ridges > 0]
    gaps = np.diff(ridges)
    log = len(positive) > 1 and positive[-1] >= 20 * positive[0] and gaps.max() > 2 * gaps.min()
    if not log:
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        ax.set_xlim(padded(ridges))
    elif ridges[0] == 0:
        log_from_zero(ax, positive[0], positive[-1])
    else:
        log_across(ax, positive[0], positive[-1])
    return scale_name("ridge λ on the standardised slopes" if standardised else "ridge λ", log)


def log_across(ax: Axes, low: float, high: float) -> None:
    """A log scale along the x axis, for values above 0."""
    ax.set_xscale("log")
    ax.xaxis.set_minor_locator(NullLocator())
    margin = (high / low) ** 0.03
    powers = np.arange(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = 10.0 ** powers[powers % math.ceil(len(powers) / 7) == 0]
    if high / low < 300:
        ticks = np.outer(ticks, [1, 3]).ravel()
    ax.set_xticks(ticks[(low / margin <= ticks) & (ticks <= high * margin)])
    ax.set_xlim(low / margin, high * margin)
