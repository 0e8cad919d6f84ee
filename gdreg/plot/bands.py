"""The confidence and prediction bands of a fit from `lm`."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from gdreg.plot.legends import Key
from gdreg.plot.models import Model
from gdreg.plot.scatter import Predictions, hold
from gdreg.plot.theme import colours, line_width

if TYPE_CHECKING:
    from gdreg.inference import Fit


def draw_bands(
    ax: Axes, fit: "Fit", drawn: Predictions, prediction: bool, level: float
) -> list[Key]:
    """The confidence band of a curve, and if `prediction`, the range of a new observation."""
    model, keys = drawn.model, list[Key]()
    if not fit.df_residual:
        return keys
    if model.view:
        keys.append(_draw_band(ax, fit, drawn, "confidence", level))
    if prediction and model.view and fit.problem.weights is None:
        keys.append(_draw_band(ax, fit, drawn, "prediction", level))
    elif prediction:
        keys.append(_draw_intervals(ax, fit, model, level))
    return keys


def _draw_band(ax: Axes, fit: "Fit", drawn: Predictions, kind: str, level: float) -> Key:
    view, bands = drawn.model.view, []
    assert view is not None
    _, low, high = fit._interval_at(view.features, kind, level).to_numpy().T
    alpha = 0.25 if kind == "confidence" else 0.1
    for line, part in zip(drawn.artists, drawn.parts, strict=True):
        edges = view.grid[part], low[part], high[part]
        bands.append(ax.fill_between(*edges, color=line.get_color(), alpha=alpha, linewidth=0))
    hold(ax, drawn.model, np.concatenate([low, high]), 3.0)
    return bands[0], f"{100 * level:g}% {kind} band"


def _draw_intervals(ax: Axes, fit: "Fit", model: Model, level: float) -> Key:
    """A bar for each row, where the width of the interval differs from row to row."""
    weights, features = fit.problem.weights, fit.problem.features[model.rows]
    own = 1.0 if weights is None else weights[model.rows]
    centre, low, high = fit._interval_at(features, "prediction", level, own).to_numpy().T
    x = model.view.x[model.rows] if model.view else centre
    pale = colours().tint(colours().main, 0.2)
    bars = ax.vlines(x, low, high, color=pale, linewidth=line_width(), zorder=1)
    bars.set_rasterized(len(x) > 2000)
    hold(ax, model, np.concatenate([low, high]), 3.0)
    return bars, f"{100 * level:g}% prediction intervals"
