"""The learning rate and the length of a run, where the caller left them to gdreg."""

import math

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent.settings import Decay, Settings
from gdreg.descent.shortcuts import can_leap
from gdreg.objective import Bowl
from gdreg.objective.scaling import row_blocks
from gdreg.support.errors import InputError

CAP = 10**6  # steps of batch descent without a length
LEAPING_CAP = 10**10  # where gdreg answers for the rate and the steps cost next to nothing
STOCHASTIC_CAP = 5 * 10**7  # rows visited by a planned stochastic run


def plan(settings: Settings, problem: Problem, bowl: Bowl, start: Array) -> Settings:
    """`start` is in the bowl's coordinates."""
    if settings.batch_size is not None:
        return _plan_stochastic(settings, problem, bowl, start)
    if settings.alpha is None:
        # 1/(2L). At 1/L, one scaled feature is solved in one step, leaving nothing to watch.
        alpha = _usable(bowl.alpha_limit() / 4)
        settings = settings._replace(alpha=float(f"{alpha:.14g}"), chose_alpha=True)
    if settings.steps is None:
        cap = LEAPING_CAP if settings.chose_alpha and can_leap(settings, bowl) else CAP
        settings = settings._replace(steps=cap, until_converged=True)
    return settings


def stochastic_limit(settings: Settings, problem: Problem, bowl: Bowl) -> float:
    """The rate below which steps on a few rows are stable, whichever rows they are.

    One row x has curvature ‖x‖², often far above L, so its limit is 2 / ‖x‖². A batch of b rows
    has about L + (max‖x‖² − L) / b. Momentum lengthens every step by 1 / (1 − β).
    """
    m, size = len(problem.y), settings.batch_size or len(problem.y)
    longest = 0.0
    with np.errstate(all="ignore"):
        for rows in row_blocks(*problem.features.shape):
            x = bowl.features(problem.features[rows])
            longest = max(longest, float(np.einsum("ij,ij->i", x, x).max()) + problem.intercept)
    share = (m // size / size + (1 / (m % size) if m % size else 0)) / settings.per_epoch(m)
    curvature = (1 - share) * bowl.steep * bowl.steep + share * longest
    return 2 * (1 - settings.momentum) / curvature if curvature else math.inf


def _plan_stochastic(settings: Settings, problem: Problem, bowl: Bowl, start: Array) -> Settings:
    """Hold the rate until the flattest direction is done, then let it decay to still the noise."""
    if settings.alpha is not None and settings.steps is not None:
        return settings
    per_epoch, size = settings.per_epoch(len(problem.y)), settings.batch_size or 1
    if settings.alpha is None:
        first = round_down(_usable(stochastic_limit(settings, problem, bowl) / 2))
    else:
        first = settings.first_rate
    pull = first / (1 - settings.momentum)
    cap = (STOCHASTIC_CAP if settings.alpha is None else CAP) // size
    hold = min(cap, _depth(problem, bowl, start) / max(pull * bowl.flat * bowl.flat, 1e-300))
    # The noise that is left is about (coefficients / rows visited in the decay) of the cost.
    decay = max(6000 * len(bowl.R) / size, 500 / (1 - settings.momentum), per_epoch)
    steps = settings.steps
    if steps is None:
        steps = math.ceil(min(hold + decay, cap) / per_epoch) * per_epoch
    if settings.alpha is not None:
        return settings._replace(steps=steps)
    hold = int(min(hold, max(steps - decay, 0.7 * steps)))
    halvings = math.log2(max(pull * bowl.steep * bowl.steep * (steps - hold), 2))
    schedule = Decay(first, hold, math.ceil((steps - hold) / halvings) or 1)
    return settings._replace(alpha=schedule, steps=steps, chose_alpha=True)


def _depth(problem: Problem, bowl: Bowl, start: Array) -> float:
    """How many times the offset must shrink by e to leave 0.05% of the cost removable."""
    factor = bowl.factor
    explained = float(np.sum(factor.effects[problem.intercept :] ** 2))
    noise = max(factor.y_spread**2 - explained, 1e-14 * factor.y_spread**2)
    removable = float(np.sum(bowl.offset(start) ** 2))
    return math.log(max(removable / (5e-4 * noise), 1e2)) / 2 if noise else 30.0


def _usable(alpha: float) -> float:
    if not 1e-300 < alpha < 1e300:
        raise InputError(
            "With scale=False, no float64 learning rate suits features of this size. "
            "Use scale=True."
        )
    return alpha


def round_down(value: float, digits: int = 2) -> float:
    """
    >>> round_down(0.02468), round_down(0.5)
    (0.024, 0.5)
    """
    mantissa, exponent = f"{value:.12e}".split("e")
    return float(f"{mantissa[: digits + 1]}e{exponent}")
