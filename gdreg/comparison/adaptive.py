"""Why AdaGrad, RMSProp or Adam has not arrived. 2/L says nothing here, so the path is the evidence.

Such a rule divides the gradient by its own recent size, so alpha is the length of a step in each
coefficient. Too large, it keeps θ from settling. Too small, it cannot cover the distance.
"""

import math

import numpy as np

from gdreg.comparison import remedies, stochastic
from gdreg.comparison.measure import Finding, Measured, Stage, excess_costs, stage
from gdreg.comparison.valley import valley_in_words
from gdreg.comparison.wording import about, percent

WHY_IT_HOVERS = {
    "rmsprop": (
        "RMSProp divides each gradient by its recent size, so the steps stay about alpha long "
        "however near the optimum is."
    ),
    "adam": (
        "Adam divides by the recent size of the gradients. As they fade, its steps grow until they "
        "overshoot, and the cost comes back in bursts."
    ),
}


def cause(measured: Measured) -> Finding:
    run, _, _, excess = measured
    cure, noisy = remedy(measured), run.settings.batch_size is not None
    if run.status == "diverged":
        return Finding("diverged", run.message, *cure)
    if not run.steps[-1]:
        return Finding("too few steps", "The run took no steps.", *cure)
    alpha, title = float(run.rates[-1]), run.settings.method.title
    earlier, later = stage(measured, 0.5, 0.75), stage(measured, 0.75, 1)
    first = run.costs[0] - measured.optimum.cost
    narrow = run.objective.condition_number > 100
    too_high = max(first, measured.optimum.cost)
    if excess > too_high and (later.mean > too_high / 3 or later.jitters):
        reason = (
            f"alpha = {alpha:.3g} is too large: the cost ended above where it began. "
            f"{title} moves each coefficient by about alpha in a step, whatever its gradient."
        )
        return Finding("alpha too large", reason, *cure)
    if noisy and stochastic.order_matters(measured):
        return stochastic.row_order(measured)
    if noisy and (finding := _noise(measured, earlier, later)):
        return finding
    if not noisy and _hovers(measured, earlier, later):
        why = WHY_IT_HOVERS.get(run.method, "Its steps do not shrink as the optimum nears.")
        reason = f"At alpha = {alpha:.3g}, theta jumps about the optimum and does not settle. {why}"
        return Finding("oscillating", reason, *cure)
    if later.jitters:
        reason = "There were too few steps: theta swings about the optimum, and is still settling."
        return Finding("too few steps", reason, *cure)
    # Once it is down in a narrow valley, longer steps would only throw it against the walls.
    hits_walls = 4 * alpha * run.objective.root_L > math.sqrt(2 * excess)
    in_valley = narrow and (excess < first / 20 or hits_walls)
    if not in_valley and not run.settings.chose_alpha and (slow := _too_slow(measured)):
        return Finding("alpha too small", slow, *cure)
    if narrow:
        reason = (
            f"{valley_in_words(run)} {title} gives each coefficient its own rate, which "
            "cannot straighten a valley that lies at an angle to their axes."
        )
        return Finding("narrow valley", reason, *cure)
    if later.mean < earlier.mean or run.steps[-1] < 40:
        return Finding("too few steps", "There were too few steps: it is still on its way.", *cure)
    reason = "The cost has stopped falling, and the path does not show why."
    return Finding("not arrived", reason, *cure)


def remedy(measured: Measured) -> remedies.Remedy:
    if measured.run.settings.batch_size is None:
        return remedies.same_method(measured)
    return remedies.less_noise(measured)


def _hovers(measured: Measured, earlier: Stage, later: Stage) -> bool:
    """Whether a batch run is about the optimum, and gets no nearer to it."""
    run, exact = measured.run, measured.optimum.theta
    if run.steps[-1] < 20 or run.settings.method.memory == math.inf:
        return False
    alpha = run.rates[-1]
    last_move, left = np.abs(run.objective.from_raw(run.theta - [run.thetas[-2], exact]))
    shrinking = later.highest < 0.7 * earlier.highest and last_move.max() < alpha / 2
    has_forgotten = run.steps[-1] > 2 * run.settings.method.memory and not callable(run.alpha)
    if later.jitters and (has_forgotten or not shrinking):
        return True
    # A thinned history can hold only one side of the swing.
    if left.max() < 2 * alpha and later.mean > 0.9 * earlier.mean:
        return True
    # It was far nearer once, and a burst has thrown it out again.
    lowest = float(excess_costs(run, run.thetas, exact).min())
    return lowest < measured.excess / 100 and later.highest > earlier.highest


def _noise(measured: Measured, earlier: Stage, later: Stage) -> Finding | None:
    """Sampling is to blame if θ was seen to jitter about the optimum, and has gone no further."""
    run = measured.run
    if run.steps[-1] < 40:
        return None
    stages = [later, stage(measured, 0.5, 1)]
    if callable(run.alpha):  # a falling rate freezes the noise of earlier steps
        stages += [stage(measured, until / 2, until) for until in (1 / 8, 1 / 4, 1 / 2)]
    elif later.mean < earlier.mean / 4:
        return None
    jittered = any(part.jitters and measured.excess < 10 * part.mean for part in stages)
    if not jittered:
        return None
    reason = stochastic.jitter_in_words(measured)
    return Finding("noise floor", reason, *remedies.less_noise(measured))


def _too_slow(measured: Measured) -> str:
    """The words for it, if the rate is what holds back the coefficient that has furthest to go."""
    run, objective = measured.run, measured.run.objective
    left = objective.from_raw(measured.optimum.theta - run.theta)
    j, alpha, taken = int(np.abs(left).argmax()), float(run.rates[-1]), int(run.steps[-1])
    half = min(int(run.steps.searchsorted(taken / 2)), len(run.steps) - 2)
    moved = objective.from_raw(run.theta - run.thetas[half])[j] * np.sign(left[j])
    speed, distance = moved / (taken - run.steps[half]), abs(left[j])
    name, title = run.problem.names[j], run.settings.method.title
    if run.method == "adagrad" and 0 < speed < alpha / 10 and distance > 3 * alpha:
        return (
            f"alpha = {alpha:.3g} is too small. AdaGrad divides by the sum of all its squared "
            f"gradients, so its steps only shrink. Those of {name} are down to "
            f"{percent(speed / alpha)} of alpha, and it has {distance:.3g} to go."
        )
    if distance > alpha * max(taken / 2, 20) and (
        speed > alpha / 10 or distance > 3 * alpha * taken
    ):
        return (
            f"alpha = {alpha:.3g} is too small. {title} moves each coefficient by about alpha "
            f"in a step, however large its gradient is, and {name} has {distance:.3g} to go: "
            f"{about(distance / alpha, 'more step')} even at that pace."
        )
    if callable(run.alpha) and alpha < run.rates[0] / 2 and distance > alpha * taken:
        return (
            f"The rate decayed too soon: it is down to {alpha:.3g}, and {name} has "
            f"{distance:.3g} to go."
        )
    return ""
