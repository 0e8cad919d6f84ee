"""The normal equation, XᵀXθ = Xᵀy, solved without inverting XᵀX.

With XᵀX / m = RᵀR (see objective/factor.py), a first θ comes from the triangle R. Rounding leaves a
small gradient at that θ, so it is then corrected: θ ← θ − (RᵀR)⁻¹∇J, with ∇J taken from the rows.
Ridge adds its penalty Λ to the diagonal of XᵀX, and R already holds it.
"""

from typing import Any, NamedTuple

import numpy as np

from gdreg.closed_form.double_double import precise_residuals
from gdreg.closed_form.wide import narrowed
from gdreg.data.inputs import Array, flag
from gdreg.data.problem import Problem, as_problem, with_cost
from gdreg.objective.dependence import EPS
from gdreg.objective.factor import Factor, factorise
from gdreg.objective.least_norm import nearest_minimiser
from gdreg.objective.quadratic import objective_of
from gdreg.objective.residuals import residuals_and_gradient
from gdreg.support.errors import InputError

SMALL = 4096  # up to this many numbers, extra precision costs too little to leave out
LARGE = 10**6  # from this many, a second pass over the rows is made only if it is needed


class Solution(NamedTuple):
    theta: Array  # 0 for each column that is not in `factor.kept`
    residuals: Array  # y − Xθ, unweighted
    factor: Factor


def normal_equation(
    X: Any,
    y: Any,
    *,
    loss: str = "half_mse",
    ridge: float = 0.0,
    ridge_scaled: bool = False,
    weights: Any = None,
    min_norm: bool = False,
    intercept: bool = True,
) -> Array:
    """The θ of least cost:  θ = (XᵀX + Λ)⁻¹Xᵀy.  Takes (X, y) or (formula, table).

    `loss`, `ridge`, `ridge_scaled` and `weights` define the cost, as for `gdreg.cost`.
    min_norm: where many θ share the least cost, give the shortest, as the pseudoinverse does.

    >>> normal_equation([0, 1, 2], [1, 3, 5])
    array([1., 2.])
    >>> normal_equation([0, 1, 2], [1, 3, 5], ridge=2)
    array([2., 1.])
    """
    problem = with_cost(as_problem(X, y, intercept, weights), loss, ridge, ridge_scaled)
    min_norm = flag(min_norm, "min_norm")
    if smaller := narrowed(problem):
        reduced, widen = smaller
        return widen(solve(reduced).theta)
    factor = factorise(problem)
    if problem.features.size > LARGE and _loses_no_digit(factor):
        return _first_theta(factor)[1]
    theta = solve(problem, factor).theta
    if len(factor.kept) == len(theta):
        return theta
    if not min_norm:
        raise InputError(
            f"The columns are dependent, so theta is not unique: {factor.why_not_unique(problem)}. "
            "Drop what is redundant, or pass min_norm=True for the shortest theta. lm sets such "
            f"columns aside{'' if ridge else ', and a ridge penalty makes theta unique'}."
        )
    if not len(factor.kept):
        return theta
    return nearest_minimiser(objective_of(factor, False, 1.0), theta, np.zeros(len(theta)))


def solve(problem: Problem, factor: Factor | None = None) -> Solution:
    """Least squares on the independent columns, with any weights and penalty."""
    factor = factor or factorise(problem)
    scaled, theta = _first_theta(factor)

    def correction(gradient: Array) -> Array:
        return -factor.back_solve(gradient[factor.kept] @ factor.inverse)

    if factor.well_conditioned and problem.features.size > SMALL:
        residuals, gradient = residuals_and_gradient(problem, factor, scaled)
        step = correction(gradient)
        if problem.intercept:
            residuals -= step[0]  # the rest of the step is lost in their rounding
        return Solution(factor.scaling.to_raw(scaled + step), residuals, factor)

    for _ in range(4):
        residuals, gradient = precise_residuals(problem, factor, theta)
        step = correction(gradient)
        change = factor.scaling.to_raw(step)
        theta = theta + change
        if (np.abs(change) <= (1e-9 if factor.well_conditioned else 4 * EPS) * np.abs(theta)).all():
            break
    return Solution(theta, residuals - factor.scaling.predict(problem.features, step), factor)


def _first_theta(factor: Factor) -> tuple[Array, Array]:
    """The θ that R gives: standardised, and in the data's own units."""
    scaled = factor.back_solve(factor.effects)
    with np.errstate(all="ignore"):
        theta = factor.scaling.to_raw(scaled)
    if not np.isfinite(theta).all():
        raise InputError("The coefficients are too large for float64. Change the units of X or y.")
    return scaled, theta


def _loses_no_digit(factor: Factor) -> bool:
    """Whether the features are so little correlated that a correction would change nothing."""
    return factor.well_conditioned and bool((factor.inverse**2).sum(axis=1).max() < 10)
