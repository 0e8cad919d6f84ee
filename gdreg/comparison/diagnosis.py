"""Why a run is not at the exact answer, and a change that gets it there.

Every step count in a remedy is a forecast for the very options that the remedy names.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gdreg.comparison.valley import valley_causes
from gdreg.descent import Descent
from gdreg.descent.plan import round_down
from gdreg.display import counted
from gdreg.quadratic import Bowl, Forecast, make_bowl, make_forecast

HOPELESS = 1e9  # at this condition number, rounding in ∇J is as large as the gap that agrees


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
        share = f" ({_percent(excess / least)})" if excess < 100 * least else ""
        finding = finding._replace(
            reason=f"Descent has not arrived: the {what} are off by {_percent(gap)}, and the cost "
            f"is {excess:.3g}{share} above the least. {finding.reason}"
        )
    if run.bowl.unique:
        return finding
    note = f" Also, theta is not unique: {run.bowl.factor.dependencies(run.problem.names)}."
    return finding._replace(reason=finding.reason + note)


def _diverged(run: Descent) -> Finding:
    if run.settings.batch_size is not None:
        return Finding("diverged", run.message, *_planned_run())
    return Finding("diverged", run.message, *_better_run(run))


def _batch(run: Descent) -> Finding:
    settings, bowl, taken = run.settings, run.bowl, int(run.steps[-1])
    if run.status == "converged":
        reason = f"It met tolerance={settings.tolerance:g}, which is too loose for agreement."
        return Finding("loose tolerance", reason, *_try({"tolerance": 1e-10, "steps": None}))
    if settings.alpha is None:
        return _own_path(run)
    forecast, beta = make_forecast(bowl, run.thetas[0]), settings.momentum
    alpha = float(run.rates[-1]) if taken else float(settings.rates(range(1))[0])
    needed = forecast.steps_needed(alpha, beta) if settings.constant_batch else math.inf
    more = (
        f" At this rate it needs {_about(needed - taken, 'more step')}." * settings.constant_batch
    )
    at_best = forecast.steps_needed(_good_rate(bowl), 0.0)
    limit, small = bowl.limit_in_words(beta), alpha < bowl.alpha_limit() * (1 - beta) / 20

    narrow = bowl.condition_number > (1000 if small or at_best < 10 * taken else 100)
    if narrow and (at_best > taken or needed <= taken):
        return _valley(run, more if needed > taken else "", at_best)
    if not settings.constant_batch:
        reason = f"The schedule had reached alpha = {alpha:.3g}, and the limit is {limit}."
        if small and taken and alpha < run.rates[0] / 2:
            reason += " It decayed too soon: batch descent has no noise that needs a decay."
            return Finding("alpha too small", reason, *_better_run(run))
        return Finding("too few steps", f"There were too few steps. {reason}", *_better_run(run))
    if small:
        reason = f"alpha = {alpha:g} is too small: the limit is {limit}.{more}"
        return Finding("alpha too small", reason, *_better_run(run))
    if alpha > 0.9 * bowl.alpha_limit(beta) and needed > 2 * at_best:
        reason = (
            f"alpha = {alpha:g} is so near the limit {limit} that theta swings from side to side "
            f"of the bowl and barely settles.{more}"
        )
        return Finding("oscillating", reason, *_better_run(run))
    shrink = alpha * bowl.flat**2
    slow = f", but a step closes only {_percent(shrink)} of the distance along the bowl's floor"
    reason = f"There were too few steps: the rate is stable{slow * (shrink < 0.1 and not beta)}."
    remedy, options = _try({"steps": _enough(forecast, alpha, beta, taken)})
    if not run.scaled and needed > 10 * (fast := _recipe(run, _scaled(run)))["steps"]:
        remedy += f" Faster, with standardised features: {_spelled(fast)}."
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
    return Finding("not arrived", reason, *_better_run(run))


def _valley(run: Descent, more: str, at_best: float) -> Finding:
    bowl, scaled = run.bowl, _scaled(run)
    reason = (
        f"The cost is a narrow valley, {bowl.condition_number:.3g} times as curved across as "
        f"along, so it can look flat far from the bottom. {valley_causes(run.problem, bowl, scaled)}"
        f"{more}"
    )
    if not run.scaled:
        with_scaling = make_forecast(scaled, run.thetas[0]).steps_needed(_good_rate(scaled))
        reason += (
            f" At a good rate, batch descent needs {_about(at_best, 'step')} without scaling, and "
            f"{_about(with_scaling, 'step')} with it."
        )
    return Finding("narrow valley", reason, *_better_run(run, scaled))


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
        if settings.chose_alpha:
            remedy, options = _try({"batch_size": None, "steps": None})
            lead = "for less noise, run more epochs, so that the rate decays more slowly, or "
            return Finding(
                "noise floor", reason, f"{lead}enlarge the batch. For none, {remedy}", options
            )
        remedy, options = _planned_run()
        return Finding(
            "noise floor", reason, f"decay the rate or enlarge the batch; {remedy}", options
        )
    if bowl.condition_number > 1000:
        return _valley(run, "", forecast.steps_needed(_good_rate(bowl)))
    reason = "There were too few steps for this rate: the gap is distance still to go, not noise."
    if taken and not callable(settings.alpha):
        goal = max(1e-3 * least, 1e-12 * run.costs[0])
        more = math.log(max(excess / goal, 2)) / 2 / bowl.flat**2 * taken / distance
        reason += f" It needs up to {_about(more, 'more step')} to reach its noise floor."
    return Finding("too few steps", reason, *_planned_run())


def _planned_run() -> tuple[str, dict[str, Any]]:
    remedy = (
        "leave out alpha, scale, steps and epochs, and gdreg will scale the features and plan a "
        "safe rate that decays."
    )
    return remedy, {"alpha": None, "scale": None, "steps": None}


def _better_run(run: Descent, bowl: Bowl | None = None) -> tuple[str, dict[str, Any]]:
    """Batch options that arrive: in the run's own coordinates, unless those are far worse."""
    scaled = bowl or _scaled(run)
    if scaled.condition_number > HOPELESS:
        return (
            "no descent in float64 can resolve so narrow a valley. Drop or centre the columns that nearly repeat others, or use normal_equation.",
            {},
        )
    if bowl is None and run.bowl.condition_number <= max(1000, scaled.condition_number):
        if 1e-300 < run.bowl.alpha_limit() < 1e300:
            return _try(_recipe(run, run.bowl))
    remedy, options = _try(_recipe(run, scaled))
    if bowl is None and not run.scaled and run.bowl.alpha_limit() > 0:
        safe = round_down(run.bowl.alpha_limit() / 2)
        remedy += f" Unscaled, alpha={safe:g} is stable, but slow."
    return remedy, options


def _recipe(run: Descent, bowl: Bowl) -> dict[str, Any]:
    """A good rate and enough steps; with momentum, if the valley is narrow even when scaled."""
    alpha, beta = _good_rate(bowl), 0.0
    if bowl.scaled and bowl.condition_number > 100:
        beta = round(1 - round_down(3 / math.sqrt(bowl.condition_number)), 12)
    steps = _enough(make_forecast(bowl, run.thetas[0]), alpha, beta, 0)
    options = {"alpha": alpha, "scale": bowl.scaled, "steps": steps}
    options |= {"momentum": beta} if beta or run.settings.momentum else {}
    return options | ({"batch_size": None} if run.settings.batch_size else {})


def _scaled(run: Descent) -> Bowl:
    return run.bowl if run.scaled else make_bowl(run.problem, True, run.bowl.factor)


def _good_rate(bowl: Bowl) -> float:
    """Near the best rate, 2 / (L + μ), but clear of the limit."""
    return round_down(
        min(bowl.alpha_limit() * min(0.9, 1 / (1 + 1 / bowl.condition_number)), 1e300)
    )


def _enough(forecast: Forecast, alpha: float, momentum: float, taken: int) -> float:
    """A round number of steps after which the run agrees, also if momentum makes it swing."""
    steps = max(forecast.steps_needed(alpha, momentum), taken + 1)
    while steps < math.inf:
        unit = 10 ** max(len(str(steps)) - 2, 0)
        steps = -(-steps // unit) * unit
        if forecast.agrees(alpha, momentum, steps) or steps > 1e15:
            break
        steps += unit
    return steps


def _try(options: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    return f"run it with {_spelled(options)}.", options


def _spelled(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


def _about(steps: float, noun: str) -> str:
    """Rounded up to three digits, so that it is enough."""
    if steps == math.inf:
        return f"endless {noun}s"
    whole = max(math.ceil(steps), 1)
    unit = 10 ** max(len(str(whole)) - 3, 0)
    return f"about {counted(-(-whole // unit) * unit, noun)}"


def _percent(share: float) -> str:
    return f"{100 * share:,.0f}%" if 0.1 <= share < 1e4 else f"{100 * share:.2g}%"
