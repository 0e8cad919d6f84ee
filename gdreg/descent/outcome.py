"""How a run ended: converged, stopped or diverged, and the sentence that says why."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent.history import Steps
from gdreg.descent.plan import stochastic_limit
from gdreg.descent.settings import Settings
from gdreg.objective import Bowl, Point
from gdreg.objective.bowl import length
from gdreg.objective.factor import EPS
from gdreg.support.display import counted

Status = Literal["converged", "stopped", "diverged"]

LARGEST = 1e130  # of a prediction: its square must be finite, with room left to plot it
FAR_ABOVE = 100  # a run that ends at this many times its first cost has diverged


def past_limit(settings: Settings, bowl: Bowl) -> bool:
    alpha = settings.alpha if settings.batch_size is None else None
    return isinstance(alpha, float) and alpha > bowl.alpha_limit(settings.momentum) * (1 + 1e-12)


def within_range(bowl: Bowl, thetas: Array) -> int:
    """How many rows of `thetas` come before the first that nears overflow."""
    largest, spread = np.abs(thetas).max(initial=0), bowl.factor.scaling.spread
    if largest * bowl.steep < LARGEST and largest < 1e280 * spread.min(initial=1):
        return len(thetas)
    fine = np.abs(thetas @ bowl.R.T).max(axis=1) < LARGEST
    fine &= np.isfinite(bowl.to_raw(thetas)).all(axis=1)
    return len(thetas) if fine.all() else int(fine.argmin())


def has_converged(
    bowl: Bowl, theta: Array, tolerance: float, offset: Array | None = None
) -> NDArray[np.bool_]:
    """Whether ‖∇J‖ / μ ≤ tolerance × ‖θ‖, or ∇J is down to rounding, for θ or each of a stack.

    ‖∇J‖ / μ bounds the distance still to go. Neither test is enough alone: a huge intercept can
    hide a wrong slope in ‖θ‖, and in a very narrow valley a gradient as small as rounding can be
    far from the bottom. So the gradient, weighed by the curvature, must also be a small gap.

    An `offset` from the rows gets a wider floor, so that it confirms what the bowl found.
    """
    slack = 1 if offset is None else 4
    offset = bowl.offset(theta) if offset is None else offset
    gradient, size = length(offset @ bowl.R) / bowl.steep, length(theta) * bowl.steep
    rounding = 8 * EPS * (size + bowl.factor.y_size)
    small = gradient <= tolerance * size / bowl.condition_number + (slack - 1) * rounding
    floored = gradient <= slack * rounding
    if not (small | floored).any():
        return small
    gap = bowl.gap(offset, theta @ bowl.R.T) / slack
    return (small & (gap <= 10 * tolerance)) | (floored & (gap <= 1e-7))


def judge(
    problem: Problem,
    bowl: Bowl,
    settings: Settings,
    steps: Steps,
    costs: Array,
    end: Point,
    overflowed: bool,
) -> tuple[Status, str]:
    """The status and the message of a finished run."""
    taken = counted(int(steps[-1]), "step")
    used = "" if settings.alpha is None else f" ({settings.describe()})"
    climbed = costs[-1] > FAR_ABOVE * max(costs[0], 1e-20 * bowl.factor.y_size**2)
    if overflowed or past_limit(settings, bowl) or (climbed and not settings.constant_batch):
        cut = ", and the run was cut short before it overflowed" * overflowed
        return "diverged", (
            f"Diverged{used}: {_why_diverged(problem, bowl, settings)} The cost went from "
            f"{costs[0]:.4g} to {costs[-1]:.4g} in {taken}{cut}."
        )
    status: Status = "stopped"
    if has_converged(bowl, end.theta, settings.tolerance, end.offset):
        status, message = "converged", f"Converged after {taken}{used}."
    elif not settings.until_converged:
        message = f"Stopped after {taken}{used}."
    else:
        capped = steps[-1] == settings.steps
        cause = f"at the cap of {taken}" if capped else f"after {taken}, at the limit of float64,"
        message = f"Stopped {cause} without converging{used}. gdreg.compare(run) says why."
    if settings.chose_alpha:
        message += f" gdreg chose the rate{' for standardised features' * settings.scaled}."
    if not bowl.unique:
        message += f" Theta is not unique: {bowl.factor.dependencies(problem.names)}."
    return status, message


def _why_diverged(problem: Problem, bowl: Bowl, settings: Settings) -> str:
    limit = bowl.limit_in_words(settings.momentum)
    if past_limit(settings, bowl):
        return f"alpha is past the limit {limit}, so each step overshoots by more than the last."
    if settings.batch_size is None:
        return f"batch steps on these data are stable only while alpha is below {limit}."
    rows = "single rows" if settings.batch_size == 1 else f"batches of {settings.batch_size} rows"
    return (
        f"the steps are too long. Steps on {rows} are safe only for alpha below "
        f"{stochastic_limit(settings, problem, bowl):.3g}, although the limit for batch descent "
        f"is {limit}."
    )
