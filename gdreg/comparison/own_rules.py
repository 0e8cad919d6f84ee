"""A caller's own rule or loop. gdreg does not know what it does, and reports only what it saw."""

import numpy as np

from gdreg.comparison import remedies
from gdreg.comparison.measure import Finding, Measured, excess_costs, stage
from gdreg.descent import Descent
from gdreg.descent.own_path import exact_multiples, gradients_along, orders
from gdreg.objective.limits import limit_in_words


def cause(measured: Measured) -> Finding:
    run = measured.run
    if run.settings.from_path:
        return _own_loop(measured)
    if run.status == "diverged":
        return Finding("diverged", run.message, "", {})
    reason = f"{_seen(measured)} gdreg does not know the rule {run.method}, so it cannot say why."
    return Finding("not arrived", reason, "", {})


def _seen(measured: Measured) -> str:
    run = measured.run
    if (run.thetas == run.thetas[0]).all():
        return "Theta never changed."
    if run.costs[-1] > run.costs[0]:
        return "The cost ended above where it began."
    earlier, later = stage(measured, 0.25, 0.5), stage(measured, 0.5, 1)
    if later.jitters:
        return "Over the second half of the run, theta moved about the optimum."
    if (np.diff(run.costs[-max(len(run.costs) // 4, 2) :]) < 0).all():
        return "The cost was still falling at the end."
    if later.mean < 0.9 * earlier.mean:
        return "The cost was lower in the second half of the run than just before it."
    return "The cost fell, and then levelled off."


def _own_loop(measured: Measured) -> Finding:
    run = measured.run
    if len(run.thetas) > 1 and (run.thetas == run.thetas[0]).all():
        reason = "Every theta in the path is the same."
        remedy = "if your loop changes theta in place, append theta.copy() to the path."
        return Finding("not moving", reason, remedy, {})
    if finding := _other_penalty(run) or _other_convention(measured):
        return finding
    if run.status == "diverged":
        return Finding("diverged", run.message, *remedies.better_run(measured))
    reason = (
        f"{_seen(measured)} The path is not that of batch descent at one rate, so its cause cannot "
        f"be told from it. The limit for batch descent is {limit_in_words(run.objective)}."
    )
    return Finding("not arrived", reason, *remedies.better_run(measured))


def _other_penalty(run: Descent) -> Finding | None:
    """Whether the path is exactly batch descent, on a cost with another ridge penalty."""
    problem, objective, thetas = run.problem, run.objective, run.thetas
    downhill = -gradients_along(thetas[:-1], objective)
    deviations = np.ones(len(problem.names) - problem.intercept)
    if problem.ridge_scaled:
        deviations = problem.features.std(axis=0)
    slopes = np.concatenate([np.zeros(int(problem.intercept)), deviations**2])
    for penalised in (slopes, np.ones(len(slopes))):
        multiples = exact_multiples(thetas, [downhill, -penalised * thetas[:-1]])
        if multiples is None or not multiples[0] > 0:
            continue
        alpha, extra = multiples[0], multiples[1] / multiples[0]
        ridge = problem.ridge + extra * problem.total_weight / objective.multiple
        ridge = float(f"{ridge:.6g}") if abs(ridge) > 1e-6 * problem.ridge else 0.0
        fits = f"The path is exactly batch descent at alpha={alpha:.6g}"
        if penalised is not slopes and not problem.ridge and ridge > 0:
            reason = (
                f"{fits}, with a ridge penalty of {ridge:g} on the intercept as well as the slopes."
            )
            remedy = f"leave theta[0] out of your penalty, and pass ridge={ridge:g} to from_path."
            return Finding("another cost", reason, remedy, {})
        if penalised is slopes and ridge >= 0:
            reason = f"{fits}, on the cost with ridge={ridge:g}, and not ridge={problem.ridge:g}."
            remedy = f"if that is the penalty that you meant, pass ridge={ridge:g} to from_path."
            return Finding("another cost", reason, remedy, {"ridge": ridge})
    return None


def _other_convention(measured: Measured) -> Finding | None:
    """Whether the path ends far nearer to the answer in another order, or on another scale."""
    run, optimum = measured.run, measured.optimum
    readings = [
        (run.theta[order], "another order", f"is in the order {names}",
         f"pass np.array(thetas)[:, {order}] to from_path.")
        for order, names in orders(run.problem)
    ]  # fmt: skip
    remedy = "pass those standardised features to from_path as X."
    unscaled = run.objective.factor.scaling.to_raw(run.theta)
    readings.append((unscaled, "another scale", "is for standardised features", remedy))
    for theta, verdict, condition, remedy in readings:
        excess = excess_costs(run, theta[None], optimum.theta)[0]
        if excess < min(measured.excess / 100, optimum.cost):
            reason = (
                f"If each theta of the path {condition}, its cost ends only {excess:.3g} above the "
                "least."
            )
            return Finding(verdict, reason, f"if so, {remedy}", {})
    return None
