"""Where many θ share the least cost: which of them descent found."""

import numpy as np

from gdreg.comparison.measure import Finding, Measured
from gdreg.objective.least_norm import nearest_minimiser


def which_answer(measured: Measured, digits: int) -> Finding:
    run, exact = measured.run, measured.optimum.theta
    problem, objective = run.problem, run.objective
    reason = (
        f"Theta is not unique: {objective.factor.why_not_unique(problem)}. Many thetas share the "
        f"least cost, and descent agrees with their predictions to {digits} digits. "
        f"{_which(measured)}"
    )
    if len(problem.y) < len(exact):
        remedy = "for a unique theta, add rows, drop columns, or add a penalty with ridge=."
    else:
        remedy = (
            "for a unique theta, drop each column named as constant or as computed from others."
        )
    return Finding("not unique", reason, remedy, {})


def _which(measured: Measured) -> str:
    """It is measured, and not assumed from the method."""
    run, objective = measured.run, measured.run.objective
    start = objective.from_raw(run.thetas[0])
    found = objective.from_raw(measured.optimum.theta) - start
    nearest = nearest_minimiser(objective, measured.optimum.theta, run.thetas[0])
    shortest = objective.from_raw(nearest) - start
    on_scale = " for the standardised features" if run.scaled else ""
    special = f"nearest to its start{on_scale}" if start.any() else f"of least norm{on_scale}"
    if np.linalg.norm(found - shortest) > 1e-5 * np.linalg.norm(shortest):
        longer = np.linalg.norm(found) / np.linalg.norm(shortest)
        return (
            f"It did not find the one {special}, as plain descent would: it went {longer:.6g} "
            "times as far."
        )
    if run.settings.method.family not in ("linear", "search"):
        return f"It found the one {special}, although this rule need not."
    words = f"It found the one {special}, because each of its steps is a combination of the rows."
    if start.any():
        return words
    if run.scaled:
        return f"{words} With scale=False, it would be normal_equation's with min_norm=True."
    return f"{words} That is the answer of normal_equation with min_norm=True."
