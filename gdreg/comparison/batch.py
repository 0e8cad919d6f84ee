"""Why batch descent has not arrived, for a linear rule or a search."""

import math

import numpy as np

from gdreg.comparison import remedies
from gdreg.comparison.measure import Finding, Measured
from gdreg.comparison.valley import valley_in_words
from gdreg.comparison.wording import about, percent
from gdreg.descent import Descent
from gdreg.objective import make_forecast
from gdreg.objective.limits import limit_in_words
from gdreg.support.display import digits_apart


def cause(measured: Measured) -> Finding:
    """For a linear rule, whose course the curvature predicts."""
    run = measured.run
    settings, objective, taken = run.settings, run.objective, int(run.steps[-1])
    if run.status == "diverged":
        return Finding("diverged", run.message, *remedies.better_run(measured))
    forecast, response = make_forecast(objective, run.thetas[0]), settings.response
    alpha = float(run.rates[-1]) if taken else settings.first_rate
    limit = limit_in_words(objective, response, alpha)
    needed, more = math.inf, ""
    if settings.predictable:
        needed = forecast.steps_needed(alpha, response)
        if needed > taken:
            more = f" At this rate it needs {about(needed - taken, 'more step')}."
    at_best = forecast.steps_needed(remedies.good_rate(objective))
    small = alpha < objective.over_L(2) * (1 - response.momentum) / 20
    narrow = objective.condition_number > (1000 if small or at_best < 10 * taken else 100)
    narrow = narrow and (at_best > taken or needed <= taken)
    swings = settings.predictable and is_swinging(run, alpha)

    if not settings.predictable and alpha > objective.over_L(response.limit):
        reason = (
            f"The schedule's last rate, {alpha:.10g}, is too large: it is past the limit {limit}."
        )
        return Finding("alpha too large", reason, *remedies.better_run(measured))
    if (
        taken
        and run.rates.max() > objective.over_L(response.limit)
        and run.costs[-1] > run.costs[0]
    ):
        highest = float(run.rates.max())
        reason = (
            f"The schedule's rate was too large for a time: {highest:.10g} is past the limit "
            f"{limit_in_words(objective, response, highest)}, and the cost has not come back down."
        )
        return Finding("alpha too large", reason, *remedies.better_run(measured))
    if swings and narrow:
        reason = f"{swinging_in_words(run, alpha)}{more} {valley_in_words(run)}"
        return Finding("oscillating", reason, *remedies.better_run(measured))
    if narrow:
        return narrow_valley(measured, more)
    if not settings.predictable:
        if _near_limit(run, alpha) and is_swinging(run, alpha):
            reason = swinging_in_words(run, alpha)
            return Finding("oscillating", reason, *remedies.better_run(measured))
        digits = digits_apart(alpha, objective.over_L(response.limit))
        reason = f"The schedule had reached alpha = {alpha:.{digits}g}, and the limit is {limit}."
        if small and taken and alpha < run.rates[0] / 2:
            reason += " It decayed too soon: batch descent has no noise that needs a decay."
            return Finding("alpha too small", reason, *remedies.better_run(measured))
        reason = f"There were too few steps. {reason}"
        return Finding("too few steps", reason, *remedies.better_run(measured))
    if small and not swings:
        reason = f"alpha = {alpha:g} is too small: the limit is {limit}.{more}"
        return Finding("alpha too small", reason, *remedies.better_run(measured))
    if _near_limit(run, alpha) and needed > 2 * at_best:
        reason = f"{swinging_in_words(run, alpha)}{more}"
        return Finding("oscillating", reason, *remedies.better_run(measured))
    reason = "There were too few steps: the rate is stable"
    closes = alpha * objective.root_mu**2
    if swings and response.momentum:
        reason += ", but momentum carries theta past the optimum, and the swings have not died down"
    elif closes < 0.1 and not response.momentum:
        reason += (
            f", but a step closes only {percent(closes)} of the distance along the bowl's floor"
        )
    return Finding("too few steps", f"{reason}.{more}", *remedies.more_steps(measured, needed))


def is_swinging(run: Descent, alpha: float) -> bool:
    """Whether most of the cost that is left comes from overshooting, and not from going slowly."""
    forecast, response = make_forecast(run.objective, run.thetas[0]), run.settings.response
    _, swing = forecast.errors(alpha, response, float(run.steps[-1]))
    slow, fast = forecast.factors(alpha, response)
    # An axis overshoots if the factor that lasts longer is negative, or complex.
    lasting = np.where(np.abs(1 - slow) >= np.abs(1 - fast), slow, fast)
    overshoots = (lasting.real > 1) | (np.abs(lasting.imag) > 0.5 * np.abs(lasting.real))
    return bool(run.steps[-1] and swing[overshoots] @ swing[overshoots] > swing @ swing / 2)


def swinging_in_words(run: Descent, alpha: float) -> str:
    response = run.settings.response
    if _near_limit(run, alpha) or not response.momentum:
        limit = limit_in_words(run.objective, response, alpha)
        return (
            f"alpha = {alpha:.10g} is so near the limit {limit} that theta swings from side to "
            "side of the bowl and barely settles."
        )
    return (
        f"With momentum {response.momentum:.12g}, theta overshoots the bottom and swings back, "
        "and the swings have not died down."
    )


def _near_limit(run: Descent, alpha: float) -> bool:
    return alpha > 0.9 * run.objective.over_L(run.settings.response.limit)


def narrow_valley(measured: Measured, more: str = "") -> Finding:
    run = measured.run
    reason = valley_in_words(run, ", so it can look flat far from the bottom") + more
    if not run.scaled:
        raw, scaled = run.objective, run.objective.rescaled(True)
        without, with_it = (
            make_forecast(objective, run.thetas[0]).steps_needed(remedies.good_rate(objective))
            for objective in (raw, scaled)
        )
        reason += (
            f" Even at alpha={remedies.good_rate(raw):g}, near the limit, batch descent needs "
            f"{about(without, 'step')} without scaling, against {about(with_it, 'step')} with it."
        )
    return Finding("narrow valley", reason, *remedies.scaled_run(measured))


def cause_for_search(measured: Measured) -> Finding:
    """A search cannot overshoot, so it has no limit and no rate to blame."""
    run, remedy = measured.run, remedies.same_method(measured)
    directions, narrow = len(run.objective.R), run.objective.condition_number > 100
    if run.status == "diverged":
        return Finding("diverged", run.message, *remedy)
    if run.method == "conjugate_gradient":
        if run.steps[-1] < directions:
            reason = (
                "There were too few steps. Conjugate gradient settles one direction in each step, "
                f"and this cost has {directions:,}."
            )
            return Finding("too few steps", reason, *remedy)
        reason = (
            f"In exact arithmetic, conjugate gradient would have arrived after {directions:,} "
            "steps. Rounding has spoilt its directions, so it needs more."
        )
    else:
        reason = (
            "Each step goes to the lowest point along the gradient, where the next gradient is at "
            "right angles to it, so the path zigzags."
        )
    if narrow:
        return Finding("narrow valley", f"{reason} {valley_in_words(run)}", *remedy)
    return Finding("too few steps", f"There were too few steps. {reason}", *remedy)
