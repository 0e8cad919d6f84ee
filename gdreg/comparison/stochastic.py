"""Why stochastic or mini-batch descent by a linear rule has not arrived.

Noise is the last cause to be named. It is blamed only if the steps are stable, the same steps on
all the rows would have arrived, shuffling would not have helped, and the gap is no more than noise
can cause.
"""

import math
from bisect import bisect_right

import numpy as np

from gdreg.comparison import batch, remedies
from gdreg.comparison.measure import Finding, Measured, excess_costs, stage
from gdreg.comparison.wording import about, percent, times
from gdreg.descent.schedules import Decay
from gdreg.descent.stepping import take_steps
from gdreg.objective import make_forecast
from gdreg.objective.forecast import PLAIN
from gdreg.objective.noise import gradient_noise, mean_inverse_size, noise_floor, safe_rate
from gdreg.support.display import counted, digits_apart


def predicted_floor(measured: Measured) -> float | None:
    """The mean of J − J* at which the run should settle, where a formula is known to give it."""
    run, settings = measured.run, measured.run.settings
    plain = settings.linear and settings.response == PLAIN
    if not (plain and settings.batch_size and settings.shuffle and isinstance(run.alpha, float)):
        return None
    if run.status == "diverged":
        return None
    residuals = measured.optimum.residuals
    return noise_floor(run.problem, run.objective, residuals, run.alpha, settings.batch_size)


def cause(measured: Measured, floor: float | None) -> Finding:
    run, optimum, _, excess = measured
    settings, objective, taken = run.settings, run.objective, int(run.steps[-1])
    if run.status == "diverged":
        return Finding("diverged", run.message, *remedies.planned_run(run))
    if not taken:
        return _too_few_steps(measured, 0.0)
    size, response = settings.batch_size or 1, settings.response
    safe = safe_rate(run.problem, objective, size, response.momentum)
    earlier, later = stage(measured, 0.25, 0.5), stage(measured, 0.5, 1)
    falling = max(later.mean, excess) < earlier.mean / 4
    mean_rate = float(run.rates @ np.diff(run.steps)) / taken
    # The same number of steps at the same mean rate, on all the rows.
    _, swing = make_forecast(objective, run.thetas[0]).errors(mean_rate, response, float(taken))
    without_noise = float(swing @ swing) / 2
    if mean_rate >= objective.over_L(response.limit):
        without_noise = 0.0  # it would blow up, so slowness is not the cause

    height = max(later.mean, excess)
    if run.rates[-1] > safe and height > max(optimum.cost, 3 * without_noise) and not falling:
        return _unstable(measured, safe, later.mean)
    if without_noise > excess / 3:
        if batch.is_swinging(run, mean_rate):
            reason = batch.swinging_in_words(run, mean_rate)
            return Finding("oscillating", reason, *remedies.planned_run(run))
        if objective.condition_number > 1000:
            return batch.narrow_valley(measured)
        return _too_few_steps(measured, mean_rate)
    if order_matters(measured):
        return row_order(measured)
    # Noise of this size, at the largest rate and in the smallest batch, is the most to expect.
    noise = gradient_noise(run.problem, objective, optimum.residuals)
    smallest = len(run.problem.y) % size or size
    explicable = 10 * run.rates.max() / (1 - response.momentum) * noise / smallest
    if excess > explicable and (falling or excess < run.costs[0] - optimum.cost):
        reason = (
            "There were too few steps. Steps on all the rows would be nearer by now, but a step on "
            f"{counted(size, 'row')} corrects theta only along those rows."
        )
        return Finding("too few steps", reason, *remedies.less_noise(measured))
    if excess > explicable:
        reason = (
            "The gap is more than the noise of these steps explains, and its cause is not known."
        )
        return Finding("not arrived", reason, *remedies.planned_run(run))
    return _noise_floor(measured, safe, floor, later.mean)


def _unstable(measured: Measured, safe: float, mean_excess: float) -> Finding:
    run, optimum, _, _ = measured
    alpha, first = float(run.rates[-1]), run.costs[0]
    if run.costs[-1] > 1.5 * first > 0:
        seen = f"it ended at {times(run.costs[-1] / first)} times its first cost"
    else:
        seen = f"its cost over the second half averaged {optimum.cost + mean_excess:.3g}"
        seen += f", where the least is {optimum.cost:.3g}"
    momentum = run.settings.momentum
    with_momentum = f" with momentum {momentum:.12g}" if momentum else ""
    reason = (
        f"The run is unstable: {seen}. alpha = {alpha:.6g} is too large. Steps on "
        f"{counted(run.settings.batch_size or 1, 'row')}{with_momentum} are safe only below "
        f"{safe:.{digits_apart(safe, alpha)}g}; above it, some overshoot by more than they correct."
    )
    return Finding("unstable", reason, *remedies.planned_run(run))


def _too_few_steps(measured: Measured, mean_rate: float) -> Finding:
    run, optimum, _, excess = measured
    reason = "There were too few steps for this rate: the gap is distance still to go, not noise."
    if mean_rate and not callable(run.alpha):
        goal = max(1e-3 * optimum.cost, 1e-12 * run.costs[0])
        rate = mean_rate / (1 - run.settings.momentum) * run.objective.root_mu**2
        more = math.log(max(excess / goal, 2)) / 2 / rate
        reason += f" It needs up to {about(more, 'more step')} to reach its noise floor."
    return Finding("too few steps", reason, *remedies.less_noise(measured))


def order_matters(measured: Measured) -> bool:
    """Whether the rows were not shuffled, and the same run on shuffled rows ends clearly nearer."""
    run, objective = measured.run, measured.run.objective
    if run.settings.shuffle:
        return False
    settings = run.settings._replace(shuffle=True)
    if callable(run.alpha) and not isinstance(run.alpha, Decay):
        # The caller's function is not called again: the rates that it gave stand in for it.
        ends, rates = run.steps[1:].tolist(), run.rates.tolist()
        settings = settings._replace(alpha=lambda step: rates[bisect_right(ends, step)])
    start = objective.from_raw(run.thetas[0])
    steps, thetas, overflowed = take_steps(run.problem, objective, settings, start, progress=False)
    last = objective.to_raw(thetas[steps >= 0.9 * steps[-1]])
    excess = excess_costs(run, last, measured.optimum.theta)
    return not overflowed and bool(measured.excess > 1.5 * max(excess.mean(), excess[-1]))


def row_order(measured: Measured) -> Finding:
    run = measured.run
    m, size = len(run.problem.y), run.settings.batch_size or 1
    if run.passes[-1] < 1:
        reason = (
            "The order of the rows is the cause. With shuffle=False, the run has seen only the "
            f"first {int(run.steps[-1]) * size:,} of the {m:,} rows."
        )
    else:
        reason = (
            "The order of the rows is the cause. With shuffle=False, every epoch ends on the same "
            "rows, which pull theta the same way each time. That is a bias, and not noise."
        )
        if m % size:
            reason += (
                f" The last batch has only {counted(m % size, 'row')}, so each of them counts "
                f"{size / (m % size):.3g} times as much as any other, however small the rate."
            )
    if remedies.plan_would_help(measured):
        return Finding("row order", reason, *remedies.planned_run(run))
    return Finding("row order", reason, *remedies.run_with({"shuffle": True}))


def _noise_floor(measured: Measured, safe: float, floor: float | None, seen: float) -> Finding:
    run = measured.run
    reason = jitter_in_words(measured)
    if floor is not None:
        reason += f" At this rate, the cost should settle on average {floor:.2g}"
        if 1e-5 * measured.optimum.cost < floor < 100 * measured.optimum.cost:
            reason += f" ({percent(floor / measured.optimum.cost)})"
        reason += f" above the least; over the second half of the run it averaged {seen:.2g}."
    if run.rates[-1] > safe:
        digits = digits_apart(safe, float(run.rates[-1]))
        reason += f" Above {safe:.{digits}g}, such steps can overshoot, and may diverge."
    return Finding("noise floor", reason, *remedies.less_noise(measured))


def jitter_in_words(measured: Measured) -> str:
    run = measured.run
    m, size = len(run.problem.y), run.settings.batch_size or 1
    words = (
        "This is the noise floor of stochastic descent: each update follows the gradient of only "
        f"{counted(size, 'row')}, so theta jitters about the optimum by an amount that grows with "
        f"the rate, last {run.rates[-1]:.3g}."
    )
    if not run.settings.shuffle:
        words += " The rows are in a fixed order, but shuffling them does not help much."
    if mean_inverse_size(m, size) > 1.5 / size:
        words += (
            f" The last batch of each epoch has only {counted(m % size, 'row')}, which adds much "
            "of the noise."
        )
    return words
