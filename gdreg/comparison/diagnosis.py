"""Why a run is not at the exact answer: how far off it is, and the cause that fits its method."""

import math

from gdreg.comparison import adaptive, batch, own_rules, stochastic
from gdreg.comparison.measure import Finding, Measured, errors_at
from gdreg.comparison.remedies import run_with
from gdreg.comparison.wording import percent
from gdreg.objective.quadratic import length


def diagnose(measured: Measured, floor: float | None) -> Finding:
    """`floor` is the predicted noise floor, if there is one."""
    run = measured.run
    finding = _cause(measured, floor)
    reason = finding.reason
    if run.status != "diverged":
        reason = f"Descent has not arrived: {_how_far(measured)}.\n{reason}"
    if not run.objective.unique:
        reason += f" Also, theta is not unique: {run.objective.factor.why_not_unique(run.problem)}."
    remedy, alpha = finding.remedy, finding.options.get("alpha")
    if run.settings.assumed_loss and alpha:
        remedy += f" That is for a gradient with 1/m. If yours has 2/m, use alpha={alpha / 2:g}."
    return finding._replace(reason=reason, remedy=remedy)


def _cause(measured: Measured, floor: float | None) -> Finding:
    run = measured.run
    settings, family = run.settings, run.settings.method.family
    if run.status == "converged" and settings.until_converged:
        reason = f"It met tolerance={settings.tolerance:g}, which is too loose for agreement."
        if family == "unknown":
            return Finding("loose tolerance", reason, "", {})
        if settings.linear:
            return Finding("loose tolerance", reason, *run_with({"tolerance": 1e-10}))
        return Finding("loose tolerance", reason, *adaptive.remedy(measured))
    if family == "unknown":
        return own_rules.cause(measured)
    if family == "search":
        return batch.cause_for_search(measured)
    if family == "adaptive":
        return adaptive.cause(measured)
    if settings.batch_size is None:
        return batch.cause(measured)
    return stochastic.cause(measured, floor)


def _how_far(measured: Measured) -> str:
    """A share of the answer says nothing where the answer is about 0, or the run is far away."""
    run, optimum, gap, excess = measured
    objective, factor = run.objective, run.objective.factor
    errors, answer = errors_at(run, run.theta, optimum.theta), objective.z
    what = "predictions"
    if objective.unique:
        what = "standardised coefficients"
        errors, answer = errors @ factor.inverse.T, answer @ factor.inverse.T
    root = math.sqrt(objective.multiple)
    slopes = answer[1:] if run.problem.intercept and len(answer) > 1 else answer
    if gap < 10 and length(slopes) > max(1e-4 * factor.y_spread, 1e-6 * factor.y_size) * root:
        distance = percent(gap)
    else:
        distance = f"{length(errors) / root:.3g}, in the units of {run.problem.response}"
    cost = f"{excess:.3g}"
    if 1e-5 * optimum.cost < excess < 100 * optimum.cost:
        cost += f" ({percent(excess / optimum.cost)})"
    return f"the {what} are off by {distance}, and the cost is {cost} above the least"
