"""One pass over the rows at a given θ, on the standardised scale, where few digits cancel.

The solver and the test of convergence use this, and not `model.gradient`, which takes the steps.
A fault in the steps therefore cannot vouch for itself.
"""

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.objective.factor import Factor
from gdreg.objective.scaling import row_blocks


def residuals_and_gradient(problem: Problem, factor: Factor, scaled: Array) -> tuple[Array, Array]:
    """y − Zθ, and the gradient of half the mean squared error with any penalty, standardised."""
    centre, spread, first = factor.scaling
    residuals = problem.y - (scaled[0] if first else 0.0)
    slopes = scaled[first:] / spread
    # Residuals are brought near 1 before they meet the features, which may be near 1e200.
    size = factor.y_size + np.abs(scaled).max()
    total, gradient = problem.total_weight * size, np.zeros(len(scaled))
    # Centring a block costs more than the products do. Near the origin it can be done afterwards.
    near = not np.count_nonzero(np.abs(centre) > 4 * spread)
    if near:
        residuals += centre @ slopes
    for rows in row_blocks(*problem.features.shape):
        block = problem.features[rows] if near else problem.features[rows] - centre
        part = residuals[rows]
        part -= block @ slopes
        part = part / total if problem.weights is None else part * (problem.weights[rows] / total)
        gradient[:first] -= part.sum()
        gradient[first:] -= part @ block
    if near:
        gradient[first:] -= centre * gradient[0]
    gradient[first:] /= spread
    gradient *= size
    if factor.ridge is not None:
        gradient += factor.ridge.roots**2 * scaled
    return residuals, gradient
