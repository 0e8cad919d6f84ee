"""What the shape of J predicts for a run: its whole cost curve, its rates, and its noise floor."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from gdreg.data.inputs import Array
from gdreg.descent import Descent
from gdreg.objective import make_forecast
from gdreg.plot.legends import Key
from gdreg.plot.theme import colours, line_width
from gdreg.plot.ticks import number


def predicted_excess(run: Descent, steps: Array) -> Array:
    """J − J* at these steps, for a run whose settings are `predictable`."""
    forecast, settings = make_forecast(run.objective, run.thetas[0]), run.settings
    errors, _ = forecast.errors(settings.first_rate, settings.response, steps[:, None])
    return np.square(errors).sum(axis=1) / 2


def log_factors(run: Descent) -> Array:
    """For each principal axis, the log of what a step multiplies its error by in the long run."""
    forecast, settings = make_forecast(run.objective), run.settings
    with np.errstate(all="ignore"):
        removed = np.array(forecast.factors(settings.first_rate, settings.response))
        logs = np.where(np.abs(removed) < 1e-9, -removed.real, np.log(np.abs(1 - removed)))
    return np.clip(np.nan_to_num(logs, nan=230.0).max(axis=0), -37, 230)


def rate_in_words(log_factor: float) -> str:
    """
    >>> rate_in_words(math.log(0.5)), rate_in_words(math.log(0.99))
    ('× 0.5 a step', 'halves in 69 steps')
    """
    if log_factor < -25:
        return "gone in one step"
    if abs(log_factor) > 0.1:
        return f"× {number(math.exp(log_factor), 2)} a step"
    if abs(log_factor) < 1e-300:
        return "no progress"
    verb = "doubles" if log_factor > 0 else "halves"
    return f"{verb} in {number(math.log(2) / abs(log_factor), 2)} steps"


def draw_prediction(ax: Axes, run: Descent, steps: Array, lowest: float, colour: str) -> Key:
    """A pale band along the predicted J − J*. It goes no lower than `lowest`."""
    heights = np.clip(predicted_excess(run, steps), lowest, 1e290)
    look: dict[str, Any] = {
        "color": colour,
        "linewidth": line_width(4.2),
        "alpha": 0.25,
        "label": "predicted",
    }
    (band,) = ax.plot(steps, heights, **look)
    parts = make_forecast(run.objective, run.thetas[0]).start ** 2
    slowest = 2 * log_factors(run)[parts >= 1e-24 * parts.sum()].max()  # J − J* is a square
    return band, f"predicted; in the long run, {rate_in_words(slowest)}"


def draw_noise_floor(ax: Axes, floor: float, base: float, colour: str) -> Key:
    """`base` is the height at which the panel has J*."""
    halo = withStroke(linewidth=line_width(1.5), foreground=colours().page)
    line = ax.axhline(base + floor, color=colour, linewidth=line_width(0.5))
    line.set(path_effects=[halo], zorder=2.6, label="predicted floor")
    return line, f"predicted floor: J* + {number(floor, 2)}"
