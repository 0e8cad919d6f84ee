"""Why a run is not at the exact answer."""

import math
from typing import Any, NamedTuple

import numpy as np

from gdreg.comparison.remedies import (
    better_run,
    enough_steps,
    good_rate,
    length_of,
    planned_run,
    recipe,
    round_up,
    run_with,
    scaled_bowl,
    scaled_run,
    spelled,
)
from gdreg.comparison.valley import valley_causes
from gdreg.descent import Descent
from gdreg.descent.plan import stochastic_limit
from gdreg.objective import make_forecast
from gdreg.support.display import counted


class Finding(NamedTuple):
    verdict: str
    reason: str
    remedy: str
    options: dict[str, Any]


def diagnose(run: Descent, gap: float, excess: float, least: float) -> Finding:
    if run.status == "diverged":
        finding = _diverged(run)
    else:
        stochastic = run.settings.batch_size is not None
        finding = _stochastic(run, excess, least) if stochastic else _batch(run)
        what = "standardised coefficients" if run.bowl.unique else "predictions"
        share = f" ({_percent(excess / least)})" if 1e-5 * least < excess < 100 * least else ""
        finding = finding._replace(
            reason=f"Descent has not arrived: the {what} are off by {_percent(gap)}, and the cost "
            f"is {excess:.3g}{share} above the least.\n{finding.reason}"
        )
    if run.bowl.unique:
        return finding
    note = f" Also, theta is not unique: {run.bowl.factor.dependencies(run.problem.names)}."
    return finding._replace(reason=finding.reason + note)


def _diverged(run: Descent) -> Finding:
    if run.settings.batch_size is not None:
        return Finding("diverged", run.message, *planned_run(run))
    return Finding("diverged", run.message, *better_run(run))


def _batch(run: Descent) -> Finding:
    settings, bowl, taken = run.settings, run.bowl, int(run.steps[-1])
    if run.status == "converged" and settings.until_converged:
        reason = f"It met tolerance={settings.tolerance:g}, which is too loose for agreement."
        return Finding("loose tolerance", reason, *run_with({"tolerance": 1e-10}))
    if settings.alpha is None:
        return _own_path(run)
    forecast, beta = make_forecast(bowl, run.thetas[0]), settings.momentum
    alpha = float(run.rates[-1]) if taken else settings.first_rate
    needed = forecast.steps_needed(alpha, beta) if settings.constant_batch else math.inf
    more = (
        f" At this rate it needs {_about(needed - taken, 'more step')}." * settings.constant_batch
    )
    at_best = forecast.steps_needed(good_rate(bowl), 0.0)
    limit, small = bowl.limit_in_words(beta), alpha < bowl.alpha_limit() * (1 - beta) / 20

    if not settings.constant_batch and alpha > bowl.alpha_limit(beta):
        reason = (
            f"The schedule's last rate, {alpha:.3g}, is too large: it is past the limit {limit}."
        )
        return Finding("alpha too large", reason, *better_run(run))
    narrow = bowl.condition_number > (1000 if small or at_best < 10 * taken else 100)
    if narrow and (at_best > taken or needed <= taken):
        return _valley(run, more if needed > taken else "", at_best)
    if not settings.constant_batch:
        reason = f"The schedule had reached alpha = {alpha:.3g}, and the limit is {limit}."
        if small and taken and alpha < run.rates[0] / 2:
            reason += " It decayed too soon: batch descent has no noise that needs a decay."
            return Finding("alpha too small", reason, *better_run(run))
        return Finding("too few steps", f"There were too few steps. {reason}", *better_run(run))
    if small:
        reason = f"alpha = {alpha:g} is too small: the limit is {limit}.{more}"
        return Finding("alpha too small", reason, *better_run(run))
    if alpha > 0.9 * bowl.alpha_limit(beta) and needed > 2 * at_best:
        reason = (
            f"alpha = {alpha:g} is so near the limit {limit} that theta swings from side to side "
            f"of the bowl and barely settles.{more}"
        )
        return Finding("oscillating", reason, *better_run(run))
    shrink = alpha * bowl.flat**2
    slow = f", but a step closes only {_percent(shrink)} of the distance along the bowl's floor"
    reason = f"There were too few steps: the rate is stable{slow * (shrink < 0.1 and not beta)}."
    remedy, options = run_with(length_of(run, enough_steps(forecast, alpha, beta, taken)))
    if not run.scaled and needed > 10 * (fast := recipe(run, scaled_bowl(run)))["steps"]:
        remedy += f" Faster, with standardised features: {spelled(fast)}."
    return Finding("too few steps", reason + more, remedy, options)


def _own_path(run: Descent) -> Finding:
    if len(run.thetas) > 1 and (run.thetas == run.thetas[0]).all():
        reason = "Every theta in the path is the same."
        remedy = "if your loop changes theta in place, append theta.copy() to the path."
        return Finding("not moving", reason, remedy, {})
    trend = "ended above where it began" if run.costs[-1] > run.costs[0] else "has not risen"
    reason = (
        f"The cost {trend}. The path is not that of batch descent at one rate, so its cause "
        f"cannot be told from it. The limit for batch descent is {run.bowl.limit_in_words()}."
    )
    return Finding("not arrived", reason, *better_run(run))


def _valley(run: Descent, more: str, at_best: float) -> Finding:
    bowl, scaled = run.bowl, scaled_bowl(run)
    reason = (
        f"The cost is a narrow valley, {_times(bowl.condition_number)} times as curved across as "
        "along, so it can look flat far from the bottom. "
        f"{valley_causes(run.problem, bowl, scaled)}{more}"
    )
    if not run.scaled:
        with_scaling = make_forecast(scaled, run.thetas[0]).steps_needed(good_rate(scaled))
        reason += (
            f" Even at alpha={good_rate(bowl):g}, near the limit, batch descent needs "
            f"{_about(at_best, 'step')} without scaling, against {_about(with_scaling, 'step')} "
            "with it."
        )
    return Finding("narrow valley", reason, *scaled_run(run, scaled))


def _stochastic(run: Descent, excess: float, least: float) -> Finding:
    """Noise is to blame unless steps of the same total length, free of noise, fall as short."""
    settings, bowl, taken = run.settings, run.bowl, int(run.steps[-1])
    forecast, beta = make_forecast(bowl, run.thetas[0]), settings.momentum
    distance = float(run.rates @ np.diff(run.steps)) / (1 - beta)
    left = forecast.start * np.exp(-distance * forecast.roots**2)
    if left @ left / 2 < excess / 3:
        reason = (
            "This is the noise floor of stochastic descent: each update follows the gradient of "
            f"only {counted(settings.batch_size or 1, 'row')}, so theta jitters about the optimum "
            f"by an amount that grows with the rate, last {run.rates[-1]:.3g}."
        )
        safe = stochastic_limit(settings, run.problem, bowl)
        if run.rates[-1] > safe:
            reason += f" Above {safe:.3g}, such steps can overshoot, and may diverge."
        if settings.chose_alpha:
            remedy, options = run_with({"batch_size": None, "scale": True} | length_of(run, None))
            lead = "for less noise, run more epochs, so that the rate decays more slowly, or "
            return Finding(
                "noise floor", reason, f"{lead}enlarge the batch. For none, {remedy}", options
            )
        remedy, options = planned_run(run)
        return Finding(
            "noise floor", reason, f"decay the rate or enlarge the batch; {remedy}", options
        )
    if bowl.condition_number > 1000:
        return _valley(run, "", forecast.steps_needed(good_rate(bowl)))
    reason = "There were too few steps for this rate: the gap is distance still to go, not noise."
    if taken and not callable(settings.alpha):
        goal = max(1e-3 * least, 1e-12 * run.costs[0])
        more = math.log(max(excess / goal, 2)) / 2 / bowl.flat**2 * taken / distance
        reason += f" It needs up to {_about(more, 'more step')} to reach its noise floor."
    return Finding("too few steps", reason, *planned_run(run))


def _about(steps: float, noun: str) -> str:
    """Rounded up to three digits, so that it is enough."""
    if steps == math.inf:
        return f"endless {noun}s"
    whole = round_up(max(steps, 1), 3)
    return "about " * (whole > 9) + counted(whole, noun)


def _times(ratio: float) -> str:
    if ratio == math.inf:
        return "over 1e308"
    return f"{float(f'{ratio:.3g}'):,.0f}" if ratio < 1e9 else f"{ratio:.2g}"


def _percent(share: float) -> str:
    return f"{100 * share:,.0f}%" if 0.1 <= share < 1e4 else f"{100 * share:.2g}%"
