"""The learning rate and the length of a run, where the caller left them to gdreg."""

import math

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent.schedules import Decay
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts import can_square, has_stochastic_shortcut
from gdreg.objective import Objective
from gdreg.objective.noise import safe_rate
from gdreg.support.display import round_down
from gdreg.support.errors import InputError

# The most steps of a run that was given no length.
CAP = 10**6
SQUARING_CAP = 10**13  # where gdreg chose the rate, and the steps cost next to nothing
LOOP_CAP = 10**5  # for a rule that may never settle, and whose every step is a pass of the loop
# The most rows that a planned stochastic run visits.
ROWS_CAP = 5 * 10**7


def plan(settings: Settings, problem: Problem, objective: Objective, start: Array) -> Settings:
    """`start` is in the objective's coordinates."""
    family = settings.method.family
    if family == "search":
        _refuse_for_search(settings, objective)
    if settings.batch_size is not None:
        if settings.alpha is not None and settings.steps is not None:
            return settings
        if settings.alpha is None and settings.steps is None and settings.scaled:
            settings = settings._replace(planned=True)
        if family == "adaptive":
            return _plan_adaptive_stochastic(settings, problem, objective, start)
        return _plan_stochastic(settings, problem, objective, start)
    if settings.alpha is None and family == "adaptive":
        settings = settings._replace(
            alpha=_adaptive_rate(settings, objective, start), chose_alpha=True
        )
    elif settings.alpha is None and family != "search":
        # 1/(2L). At 1/L, one scaled feature is solved in one step, leaving nothing to watch.
        alpha = _usable(objective.over_L(0.5))
        settings = settings._replace(alpha=float(f"{alpha:.14g}"), chose_alpha=True)
    if settings.steps is None:
        settings = settings._replace(steps=_batch_cap(settings, objective), until_converged=True)
    return settings


def _refuse_for_search(settings: Settings, objective: Objective) -> None:
    name = settings.method.name
    if settings.alpha is not None:
        raise InputError(f"method={name!r} finds its own step from the cost. Leave out alpha.")
    if settings.batch_size is not None:
        raise InputError(
            f"method={name!r} needs the gradient of all the rows. Leave out batch_size."
        )
    if not 1e-40 < objective.root_L < 1e40:  # its fourth power must fit, beside y's square
        raise InputError(f"With scale=False, {name} overflows on these features. Use scale=True.")


def _batch_cap(settings: Settings, objective: Objective) -> int:
    if settings.chose_alpha and can_square(settings, objective):
        return SQUARING_CAP
    family = settings.method.family
    if family == "unknown" or (family == "adaptive" and not settings.chose_alpha):
        return LOOP_CAP
    return CAP


def _adaptive_rate(settings: Settings, objective: Objective, start: Array) -> float | Decay:
    """An adaptive rule moves each coefficient by about alpha, so alpha must suit the distance.

    A rule that forgets old gradients keeps taking such steps however small the gradient gets, so
    its rate has to decay. One halving must outlast both the rule's memory and the time that the
    flattest direction needs. At eps / L the steps are those of plain descent at a stable rate, and
    the decay can stop.
    """
    method = settings.method
    last = round_down(_usable(objective.over_L(method.settings.get("eps", 1e-8))))
    first = max(_first_adaptive_rate(settings, objective, start), last)
    if method.memory == math.inf or first == last:
        return first
    # Where one coefficient is far steeper than the rest, such steps would send the cost soaring.
    # So they are up to ten times shorter, and the decay leaves time to cover the distance.
    columns = _column_lengths(objective)
    shortening = min(max(float(np.hypot.reduce(columns) / columns.min()) / 5, 1), 10)
    travel = 3 * shortening / method.rate_share
    half_life = max(3 * method.memory, 2 * _balanced(objective).condition_number, travel)
    first = max(round_down(first / shortening), last)
    return Decay(first, 0, int(round_down(min(half_life, CAP / 40))), last)


def _first_adaptive_rate(settings: Settings, objective: Objective, start: Array) -> float:
    """A share of how far the least sensitive coefficient would move to remove the errors."""
    errors = float(np.linalg.norm(objective.errors(start)))
    errors = errors or objective.factor.y_size * math.sqrt(objective.multiple)
    distance = errors / float(_column_lengths(objective).min())
    return round_down(_usable(settings.method.rate_share * distance))


def _column_lengths(objective: Objective) -> Array:
    """How much the errors change when one coefficient changes by 1."""
    return np.hypot.reduce(objective.R[:, objective.factor.kept], axis=0, initial=0)


def _balanced(objective: Objective) -> Objective:
    """J as an adaptive rule meets it: a rate for each coefficient evens out a steep penalty."""
    factor = objective.factor
    if factor.ridge is None or not objective.scaled:
        return objective
    return objective.with_divisors(np.hypot(1, factor.ridge.roots[factor.scaling.intercept :]))


def _plan_stochastic(
    settings: Settings, problem: Problem, objective: Objective, start: Array
) -> Settings:
    """Hold the rate until the flattest direction is done, then let it decay to still the noise."""
    size, momentum = settings.batch_size or 1, settings.momentum
    if settings.alpha is None:
        first = round_down(_usable(safe_rate(problem, objective, size, momentum) / 2))
    else:
        first = settings.first_rate
    effective = first / (1 - momentum)
    cap = (ROWS_CAP if settings.alpha is None else CAP) // size
    if not has_stochastic_shortcut(settings, problem):
        cap = min(cap, CAP if settings.linear else LOOP_CAP)
    slowest = max(effective * objective.root_mu * objective.root_mu, 1e-300)
    hold = min(cap, _time_constants(problem, objective, start) / slowest)
    # The noise that is left is about (coefficients / rows visited in the decay) of the cost.
    decay = max(6000 * len(objective.R) / size, 500 / (1 - momentum))
    steps, hold = _length_and_hold(settings, problem, hold, decay, cap)
    if settings.alpha is not None:
        return settings._replace(steps=steps)
    halvings = math.log2(max(effective / objective.over_L(1) * (steps - hold), 2))
    schedule = Decay(first, hold, math.ceil((steps - hold) / halvings) or 1)
    return settings._replace(alpha=schedule, steps=steps, chose_alpha=True)


def _plan_adaptive_stochastic(
    settings: Settings, problem: Problem, objective: Objective, start: Array
) -> Settings:
    """A rate that decays from the start, for a rule that divides by the size of the gradient.

    Near the optimum, that size is the noise of a batch, so alpha acts as alpha / noise would in
    plain descent. So the run gets the length that plain descent would, and ends at a like rate.
    """
    size, method, p = settings.batch_size or 1, settings.method, len(objective.R)
    balanced = _balanced(objective)
    safe = safe_rate(problem, balanced, size, 0.0)
    slowest = max(safe * balanced.root_mu * balanced.root_mu, 1e-300)
    wanted = max(6000 * p / size, 3000, 4 * _time_constants(problem, objective, start) / slowest)
    cap = min(5 * LOOP_CAP if settings.alpha is None else LOOP_CAP, ROWS_CAP // size)
    steps, _ = _length_and_hold(settings, problem, 0, wanted, cap)
    if settings.alpha is not None:
        return settings._replace(steps=steps)
    first, eps = _first_adaptive_rate(settings, objective, start), method.settings.get("eps", 1e-8)
    if method.memory < math.inf:
        first /= math.sqrt(1 + p / size)
    first = round_down(_usable(max(first, eps * safe / 2)))
    noise = objective.root_L * math.sqrt(_least_square(problem, objective) / size) + eps
    # A rule that never forgets does half of the decaying by itself.
    fading = steps if method.memory < math.inf else math.sqrt(steps)
    alpha_L = min(first / noise / objective.over_L(1), 1e9)
    halvings = math.log2(max(alpha_L * fading / 4, 2))
    schedule = Decay(first, 0, math.ceil(steps / halvings) or 1)
    return settings._replace(alpha=schedule, steps=steps, chose_alpha=True)


def _length_and_hold(
    settings: Settings, problem: Problem, hold: float, decay: float, cap: int
) -> tuple[int, int]:
    """The steps of the run, in whole epochs unless they were given, and those before the decay."""
    per_epoch, steps = settings.per_epoch(len(problem.y)), settings.steps
    decay = max(decay, per_epoch)
    if steps is None:
        steps = max(math.ceil(min(hold + decay, cap) / per_epoch), 1) * per_epoch
    return steps, int(min(hold, max(steps - decay, 0.7 * steps)))


def _time_constants(problem: Problem, objective: Objective, start: Array) -> float:
    """How long the run must be, in units of the time that shrinks the error by a factor of e.

    It is long enough when the cost is within 0.05% of the least.
    """
    least, excess = _least_square(problem, objective), float(np.sum(objective.errors(start) ** 2))
    return math.log(max(excess / (5e-4 * least), 1e2)) / 2 if least else 30.0


def _least_square(problem: Problem, objective: Objective) -> float:
    """Twice the least cost, roughly: the variation in y that the features do not explain."""
    total = objective.multiple * objective.factor.y_spread**2
    explained = float(np.sum(objective.z[problem.intercept :] ** 2))
    return max(total - explained, 1e-14 * total)


def _usable(alpha: float) -> float:
    if not 1e-300 < alpha < 1e300:
        raise InputError(
            "With scale=False, no float64 learning rate suits features of this size. "
            "Use scale=True."
        )
    return alpha
