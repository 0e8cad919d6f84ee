"""`learning_rates`: batch descent at several rates, each labelled by what happened."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gdreg.comparison.measure import excess_costs, optimum_of
from gdreg.data.inputs import flag, number_in, whole_number
from gdreg.descent import Descent, gradient_descent
from gdreg.objective import Objective, curvature, make_forecast
from gdreg.plot.canvas import panel
from gdreg.plot.costs import draw_costs
from gdreg.plot.headings import heading
from gdreg.plot.legends import legend
from gdreg.plot.theme import colours
from gdreg.plot.ticks import number
from gdreg.support.errors import DescentWarning, InputError

_FOUR_STYLES = (0, 2, 3, 1)  # so that the good rate is green, and the diverging one red


def learning_rates(
    X: Any,
    y: Any,
    alphas: Sequence[float] | None = None,
    *,
    scale: bool | None = None,
    steps: int = 40,
    loss: str = "half_mse",
    ridge: float = 0.0,
    ridge_scaled: bool = False,
    weights: Any = None,
    intercept: bool = True,
    ax: Axes | None = None,
    style: str = "print",
) -> Axes:
    """The cost at a too-small, a good, an oscillating and a diverging rate, or at `alphas`.

    Takes (X, y) or (formula, table).
    scale: standardise the features. By default, only if no float64 rate suits them as they are.
    loss, ridge, ridge_scaled, weights: these define J, as for `gdreg.cost`.
    """
    steps = whole_number(steps, "steps", 1)
    options: dict[str, Any] = {
        "loss": loss,
        "ridge": ridge,
        "ridge_scaled": ridge_scaled,
        "weights": weights,
        "intercept": intercept,
    }
    scaled = scale is not None and flag(scale, "scale")
    objective = curvature(X, y, scale=scaled, **options).objective
    if alphas is None and not 1e-290 < objective.over_L(2) < 1e290:
        if scale is not None:
            raise InputError("No float64 rate suits features of this size. Use scale=True.")
        objective = objective.rescaled(True)
    options |= {"scale": objective.scaled, "steps": steps}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DescentWarning)
        rates = _four_rates(objective, steps) if alphas is None else _checked(alphas)
        runs = [gradient_descent(X, y, alpha=rate, progress=False, **options) for rate in rates]

    optimum, limit = optimum_of(runs[0]).theta, objective.over_L(2)
    names = [f"α = {number(run.rates[0])}: {_outcome(run, optimum)}" for run in runs]
    styles = _FOUR_STYLES if alphas is None else None
    with panel(ax, style) as axes:
        traces, keys, notes = draw_costs(axes, runs, names, styles=styles)
        features = "Scaled" if objective.scaled else "Unscaled"
        notes.append(f"{features} features: descent diverges above α = {number(limit, 3)}.")
        jumping = [
            trace.line
            for rate, (trace,) in zip(rates, traces, strict=True)
            if rate > limit / 2 and trace.line.get_marker()
        ]
        for line in jumping:
            _mark_jumps(axes, line)
        if jumping:
            notes.append("At a hollow mark, θ has jumped to the far side of the valley.")
        legend(axes, keys)
        heading(axes, "What the learning rate does", *notes)
    return axes


def _mark_jumps(ax: Axes, line: Line2D) -> None:
    """J falls smoothly even while θ jumps from side to side, so every other mark is hollow."""
    x, y = np.asarray(line.get_xydata())[1::2].T
    ax.scatter(
        x,
        y,
        s=line.get_markersize() ** 2,
        marker=line.get_marker(),
        color=line.get_color(),
        facecolor=colours().page,
        linewidth=line.get_markeredgewidth(),
        zorder=4,
    )


def _checked(alphas: Any) -> list[float]:
    rates = list(alphas) if np.iterable(alphas) and not isinstance(alphas, str) else [alphas]
    if not rates:
        raise InputError("alphas is empty. Give some rates, or leave it out to have them chosen.")
    return [number_in(rate, "Each of alphas", 0, math.inf) for rate in rates]


def _four_rates(objective: Objective, steps: int) -> list[float]:
    """Along the steepest axis, each step multiplies the distance left by 1 − αL."""
    roots, start = objective.axes.roots, make_forecast(objective).start
    steepest = start[roots > 0.999 * roots.max()]
    share = max(steepest @ steepest / (start @ start), 1e-30) if start.any() else 1.0  # of J − J*
    factors = (
        max(0.6 ** (1 / steps), 0.9),
        0.5 if share > 0.95 else 0.0,  # the flatter axes, if they matter, need the full 1/L
        -np.clip(0.12 ** (1 / steps), 0.7, 0.98),
        -np.clip((2 / share) ** (1.5 / steps), 1.02, 4),  # it is out of the frame by halfway
    )
    return [float(f"{(1 - factor) * objective.over_L(2) / 2:.3g}") for factor in factors]


def _outcome(run: Descent, optimum: Any) -> str:
    if run.status == "diverged":
        return "diverges"
    excess = excess_costs(run, run.thetas, optimum)
    left = excess[-1] / excess[0] if excess[0] else 0.0
    alpha_L = 2 * run.rates[0] / run.objective.over_L(2)
    if alpha_L > 1.5:
        return "oscillates"
    if left < 1e-4:
        return "good"
    if alpha_L < 0.3:
        return "too small" if left > 0.01 else "a little slow"
    return "good, though slow along the valley"
