"""The normal equation, XᵀXθ = Xᵀy, solved without inverting XᵀX.

With XᵀX / m = RᵀR (see factor.py), a first θ comes from the triangle R. Rounding leaves a small
gradient at that θ, so it is then corrected: θ ← θ − (RᵀR)⁻¹∇J, with ∇J taken from the rows.
"""

from typing import Any, NamedTuple

import numpy as np

from gdreg.closed_form.double_double import precise_residuals
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem, as_problem
from gdreg.objective.factor import EPS, Factor, factorise, total_weight
from gdreg.objective.residuals import residuals_and_gradient
from gdreg.support.display import counted
from gdreg.support.errors import InputError

SMALL = 4096  # up to this many numbers, extra precision costs too little to leave out


class Solution(NamedTuple):
    theta: Array  # 0 for each column that is not in `factor.kept`
    residuals: Array  # y − Xθ, unweighted
    factor: Factor


def normal_equation(X: Any, y: Any, *, intercept: bool = True) -> Array:
    """The θ of least cost:  θ = (XᵀX)⁻¹Xᵀy.  Takes (X, y) or (formula, table).

    >>> normal_equation([0, 1, 2], [1, 3, 5])
    array([1., 2.])
    """
    problem = as_problem(X, y, intercept)
    theta, _, factor = solve(problem)
    m, p = len(problem.y), len(theta)
    if len(factor.kept) < p:
        few = f"With {counted(m, 'row')} for {p} coefficients, there are too few rows: " * (m < p)
        raise InputError(
            f"The columns are dependent, so theta is not unique. {few}"
            f"{factor.dependencies(problem.names)}. Drop what is redundant, or use lm, which "
            "sets such columns aside."
        )
    return theta


def solve(problem: Problem, factor: Factor | None = None) -> Solution:
    """Least squares on the independent columns, weighted if the problem has weights."""
    factor = factor or factorise(problem)
    scaled = factor.back_solve(factor.effects)
    with np.errstate(all="ignore"):
        theta = factor.scaling.to_raw(scaled)
    if not np.isfinite(theta).all():
        raise InputError("The coefficients are too large for float64. Change the units of X or y.")

    def correction(gradient: Array) -> Array:
        return -factor.back_solve(gradient[factor.kept] @ factor.inverse)

    if factor.well_conditioned and problem.features.size > SMALL:
        residuals, gradient = residuals_and_gradient(problem, factor, scaled)
        step = correction(gradient)
        residuals -= step[0] * problem.intercept  # the rest of the step is lost in their rounding
        return Solution(factor.scaling.to_raw(scaled + step), residuals, factor)

    for _ in range(4):
        residuals, gradient = precise_residuals(problem, factor, theta)
        step = correction(gradient / total_weight(problem))
        change = factor.scaling.to_raw(step)
        theta = theta + change
        if (np.abs(change) <= (1e-9 if factor.well_conditioned else 4 * EPS) * np.abs(theta)).all():
            break
    return Solution(theta, residuals - factor.scaling.predict(problem.features, step), factor)
