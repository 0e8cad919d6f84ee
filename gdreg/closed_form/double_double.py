"""Residuals and their products with X, to about 32 digits.

Near the optimum, y − Xθ and Xᵀ(y − Xθ) are small differences of large numbers, and float64 leaves
few correct digits in them. Here each rounding error is recovered exactly and carried in a second
float (Dekker's product and Knuth's sum). NumPy's `longdouble` would not do: on many machines it
is only float64.
"""

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.objective.factor import Factor
from gdreg.objective.scaling import row_blocks
from gdreg.objective.triangle import power_of_two

Pair = tuple[Array, Array]  # a rounded value and what the rounding lost


def precise_residuals(problem: Problem, factor: Factor, theta: Array) -> tuple[Array, Array]:
    """y − Xθ, and the gradient as `residuals_and_gradient` has it."""
    centre, spread, first = factor.scaling
    # Powers of two bring every column near 1 without changing a digit.
    unit = power_of_two(np.concatenate([np.ones(int(first)), np.hypot(centre, spread)]))
    y_unit = power_of_two(factor.y_size)
    coefficients = np.append(-theta * unit / y_unit, 1.0)[:, None]
    residuals = np.empty(len(problem.y))
    total, lost = np.zeros(len(theta)), np.zeros(len(theta))
    for rows in row_blocks(len(residuals), 4 * len(theta)):
        block = np.ones((len(theta) + 1, len(residuals[rows])))
        block[first:-1], block[-1] = problem.features[rows].T, problem.y[rows] / y_unit
        block[:-1] /= unit[:, None]
        high, low = _sum(*_product(block, coefficients), axis=0)
        residuals[rows] = high * y_unit
        if problem.weights is not None:
            weights = problem.weights[rows]
            (high, error), low = _product(high, weights), low * weights
            low += error
        terms, errors = _product(block[:-1], high)
        part, part_lost = _sum(terms, errors + block[:-1] * low, axis=1)
        total, error = _add(total, part)
        lost += part_lost + error
    if first:  # centre the products while they still have all their digits
        offsets = np.append(0.0, centre) / unit
        shift, error = _product(offsets, total[:1])
        total, lost = total - shift, lost - error - offsets * lost[0]
    spreads = factor.scaling.spreads
    gradient = -(total + lost) * (unit / spreads) * y_unit / problem.total_weight
    if factor.ridge is not None:
        gradient += factor.ridge.roots**2 * (theta * spreads)
    return residuals, gradient


def _add(a: Array, b: Array) -> Pair:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _halves(a: Array) -> Pair:
    """Two numbers of 26 bits each, so that products of halves are exact."""
    stretched = a * (2.0**27 + 1)
    high = stretched - (stretched - a)
    return high, a - high


def _product(a: Array, b: Array) -> Pair:
    (a1, a2), (b1, b2), product = _halves(a), _halves(b), a * b
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def _sum(terms: Array, errors: Array, axis: int) -> Pair:
    """Round the terms to a grid so coarse that they add exactly; add what is left apart."""
    grid = power_of_two(8 * np.abs(terms).sum(axis=axis, keepdims=True))
    coarse = (terms + grid) - grid
    return _add(coarse.sum(axis=axis), ((terms - coarse) + errors).sum(axis=axis))
