"""How a run ended: converged, stopped or diverged, and the sentence that says why."""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent.settings import Settings
from gdreg.objective import Anchor, Objective
from gdreg.objective.dependence import EPS
from gdreg.objective.limits import limit_in_words
from gdreg.objective.noise import safe_rate
from gdreg.objective.quadratic import length
from gdreg.support.display import counted, digits_apart

Status = Literal["converged", "stopped", "diverged"]

LARGEST = 1e130  # of a prediction: its square must be finite, with room left to plot it
FAR_ABOVE = 100  # a run that ends at this many times its first cost has diverged


def past_limit(settings: Settings, objective: Objective) -> bool:
    """Whether the rate alone shows that the run diverges."""
    if not settings.predictable:
        return False
    return settings.first_rate > objective.over_L(settings.response.limit) * (1 + 1e-12)


def within_range(objective: Objective, thetas: Array) -> int:
    """How many rows of `thetas` come before the first that nears overflow."""
    largest, spread = np.abs(thetas).max(initial=0), objective.factor.scaling.spread
    most = LARGEST * math.sqrt(objective.multiple)
    if largest * objective.root_L < most and largest < 1e280 * spread.min(initial=1):
        return len(thetas)
    fine = np.abs(thetas @ objective.R.T).max(axis=1) < most
    fine &= np.isfinite(objective.to_raw(thetas)).all(axis=1)
    return len(thetas) if fine.all() else int(fine.argmin())


def has_converged(
    objective: Objective, theta: Array, tolerance: float, errors: Array | None = None
) -> NDArray[np.bool_]:
    """Whether ‖∇J‖ / μ ≤ tolerance × ‖θ‖, or ∇J is down to rounding, for θ or each of a stack.

    ‖∇J‖ / μ bounds the distance still to go. Neither test is enough alone: a huge intercept can
    hide a wrong slope in ‖θ‖, and in a very narrow valley a gradient as small as rounding can be
    far from the bottom. So the gradient, weighed by the curvature, must also be a small gap.

    `errors` is Rθ − z as found from the data's rows. That has rounding of its own, so it is given
    four times the room, and confirms what the few rows of R found.
    """
    slack = 1 if errors is None else 4
    errors = objective.errors(theta) if errors is None else errors
    gradient = length(errors @ objective.R) / objective.root_L
    size = length(theta) * objective.root_L
    rounding = 8 * EPS * (size + math.sqrt(objective.multiple) * objective.factor.y_size)
    small = gradient <= tolerance * size / objective.condition_number + (slack - 1) * rounding
    floored = gradient <= slack * rounding
    if not np.count_nonzero(small | floored):
        return small
    gap = objective.gap(errors, theta @ objective.R.T) / slack
    return (small & (gap <= 10 * tolerance)) | (floored & (gap <= 1e-7))


def outcome(
    problem: Problem,
    objective: Objective,
    settings: Settings,
    taken: int,
    costs: Array,
    end: Anchor,
    overflowed: bool,
) -> tuple[Status, str]:
    """The status and the message of a finished run."""
    steps, used = counted(taken, "step"), _options_used(settings, objective)
    negligible = 1e-20 * objective.multiple * objective.factor.y_size**2
    climbed = costs[-1] > FAR_ABOVE * max(costs[0], negligible) and not settings.predictable
    if overflowed or climbed or past_limit(settings, objective):
        cut = ", and the run was cut short before it overflowed" if overflowed else ""
        if overflowed and settings.method.family == "unknown":
            cut = ", and the run was cut short where theta became huge or not a number"
        return "diverged", (
            f"Diverged{used}{_why_diverged(problem, objective, settings)}. The cost went from "
            f"{costs[0]:.4g} to {costs[-1]:.4g} in {steps}{cut}."
        )
    status: Status = "stopped"
    if has_converged(objective, end.theta, settings.tolerance, end.errors):
        status, message = "converged", f"Converged after {steps}{used}."
    elif not settings.until_converged:
        message = f"Stopped after {steps}{used}."
    else:
        capped = taken == settings.steps
        cause = f"at the cap of {steps}" if capped else f"after {steps}, at the limit of float64,"
        message = f"Stopped {cause} without converging{used}. gdreg.compare(run) says why."
    if settings.chose_alpha:
        features = " for standardised features" if settings.scaled else ""
        message += f" gdreg chose the rate{features}."
    if remark := objective.scaling_remark(problem.names):
        message += f" {remark}"
    if not objective.unique:
        message += f" Theta is not unique: {objective.factor.why_not_unique(problem)}."
    return status, message


def _options_used(settings: Settings, objective: Objective) -> str:
    if settings.from_path and not settings.linear:
        return ""
    digits = 6
    if settings.predictable:  # enough of them to show which side of the limit alpha is on
        digits = digits_apart(settings.first_rate, objective.over_L(settings.response.limit), 6)
    return f" ({settings.describe(digits)})"


def _why_diverged(problem: Problem, objective: Objective, settings: Settings) -> str:
    """A colon and the cause; or nothing, if gdreg does not know the rule."""
    if settings.method.family == "adaptive":
        return (
            f": alpha is too large. {settings.method.title} moves each coefficient by about alpha "
            "in a step, however small its gradient is"
        )
    if not settings.linear:
        return ""
    alpha = settings.first_rate
    limit = limit_in_words(objective, settings.response, alpha)
    if past_limit(settings, objective):
        return f": alpha is past the limit {limit}, so each step overshoots by more than the last"
    if settings.batch_size is None:
        return f": batch steps on these data are stable only while alpha is below {limit}"
    rows = "single rows" if settings.batch_size == 1 else f"batches of {settings.batch_size} rows"
    safe = safe_rate(problem, objective, settings.batch_size, settings.momentum)
    return (
        f": the steps are too long. Steps on {rows} are safe only for alpha below "
        f"{safe:.{digits_apart(safe, alpha)}g}, although the limit for batch descent is {limit}"
    )
