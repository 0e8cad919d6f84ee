"""Leave-one-out from a single fit.

If row i has the residual e and the leverage h in the fit of all the rows, then the fit without it
misses that row by r = e / (1 − h), and changes the residual of each row j by H[j, i]·r.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from gdreg.closed_form.double_double import precise_residuals
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.objective.factor import Factor
from gdreg.objective.scaling import row_blocks
from gdreg.validation.refit import factors, is_unique, row_weights
from gdreg.validation.shortcuts.ridge_path import keeps_digits, shrinkage, within_reach

# A row with 1 − h below this is refitted. The leverages add up to p at most, so few are.
LEAST_FREEDOM = 1e-4


def by_row(problem: Problem, ridges: Array) -> Array:
    """The errors with each row held out in turn. The penalty must not depend on the rows."""
    errors = np.empty((2, len(ridges), len(problem.y)))
    done = np.full(len(ridges), False)
    for least in np.sort(ridges).tolist():
        if done[ridges == least].all():
            continue
        (factor,) = factors(problem, np.array([least]))
        served = within_reach(ridges, least) if is_unique(factor) else ridges == least
        _fill(errors, np.flatnonzero(served), problem, factor, ridges[served])
        done |= served
    return errors


def _fill(errors: Array, places: Any, problem: Problem, factor: Factor, ridges: Array) -> None:
    weights, total = row_weights(problem), problem.total_weight
    roots = np.sqrt(weights / total)
    y_unit = factor.y_spread or 1.0
    y = (problem.y - factor.y_mean) / y_unit * roots
    columns = _whitened(problem, factor)
    columns *= roots
    penalty_rows = np.zeros((len(columns), len(columns)))
    if factor.ridge is not None:
        penalty_rows = factor.ridge.roots[factor.kept, None] * factor.inverse
    # The columns, with the penalty's rows, are orthonormal but for the rounding in R. Remove that.
    gram = columns @ columns.T + penalty_rows.T @ penalty_rows
    correction = np.linalg.inv(np.linalg.cholesky(gram)).T
    path = shrinkage(penalty_rows @ correction, ridges)
    rotation = (correction @ path.axes).T

    # With U = rotation @ columns, and k the factors of one λ, the hat matrix is H = Uᵀ·diag(k)·U.
    k = path.factors
    thetas = k * (rotation @ (columns @ y))
    k_squared = k * k * (1 - path.shares)  # gives H², as UUᵀ = diag(1 − s²)
    pull = 2 * k * path.growth * path.shares * thetas  # gives 2He: Ue is the penalty's gradient
    sse = np.zeros((len(ridges), 1))
    for rows in row_blocks(len(y), 4 * (len(ridges) + len(columns))):
        U = rotation @ columns[:, rows]
        squares = U * U
        residuals, free = y[rows] - thetas @ U, 1 - k @ squares
        sse[:, 0] += np.einsum("ij,ij->i", residuals, residuals)
        free[free < LEAST_FREEDOM] = np.nan
        missed = residuals / free
        # The other rows' SSE rises by 2r(He)ᵢ + r²(H²)ᵢᵢ, and row i's own r² is not part of it.
        errors[0, places, rows] = missed * (pull @ U + missed * (k_squared @ squares - 1))
        errors[1, places, rows] = missed * missed
    to_means = total / np.stack([_sums_of_others(weights), weights]) * y_unit * y_unit
    for place, whole in zip(places, sse, strict=True):
        train, test = errors[:, place]
        train += whole
        test[train < LEAST_FREEDOM * test] = np.nan  # taking r² away has left too few digits
        errors[:, place] *= to_means


def _sums_of_others(weights: Array) -> Array:
    """The total weight of the rows before and after each one, added without subtracting."""
    before = np.concatenate([[0.0], weights[:-1].cumsum()])
    after = np.concatenate([[0.0], weights[:0:-1].cumsum()])[::-1]
    return before + after


def _whitened(problem: Problem, factor: Factor) -> Array:
    """(ZR⁻¹)ᵀ. Its rows span what the kept columns of Z do, to the last digit."""
    m, p = len(problem.y), len(problem.names)
    inverse = np.zeros((len(factor.kept), p))
    inverse[:, factor.kept] = factor.inverse.T
    columns = np.empty((len(inverse), m))
    if keeps_digits(factor, np.ones(p)):
        for rows in row_blocks(m, p):
            columns[:, rows] = inverse @ factor.scaling.design(problem.features[rows]).T
        return columns
    # Each is Xθ for some θ, so it is the residual of −θ where y = 0.
    zero = replace(problem, y=np.zeros(m))
    plain = factor._replace(y_mean=0.0, y_spread=1.0, ridge=None)
    for j, theta in enumerate(factor.scaling.to_raw(inverse)):
        columns[j] = precise_residuals(zero, plain, -theta)[0]
    return columns
