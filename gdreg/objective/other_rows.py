"""J on rows that the coefficients were not fitted to."""

import numpy as np

from gdreg import model
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem, with_cost
from gdreg.objective.quadratic import make_objective


def costs_without_penalty(problem: Problem, thetas: Array) -> Array:
    """J on the problem's rows, less any penalty, for each row of `thetas` in the data's units."""
    problem = with_cost(problem, problem.loss, ridge=0.0, ridge_scaled=False)
    m, p = len(problem.y), len(problem.names)
    with np.errstate(all="ignore"):
        if min(m, len(thetas)) > 4 * p + 100 and problem.features.any():
            # It is cheaper to sum up the rows first. Raw coordinates suit any rows at all.
            objective = make_objective(problem, scaled=False)
            if objective.unique:
                return objective.path_costs(problem, thetas, objective.anchor(problem, thetas[-1]))
        X, y = problem.X, problem.y[:, None]
        c = 1 / model.divisor(problem.loss, problem.total_weight)
        w = 1.0 if problem.weights is None else problem.weights[:, None]
        size = max(2**18 // m, 1)
        parts = [
            model.cost(thetas[k : k + size].T, X, y, c, w) for k in range(0, len(thetas), size)
        ]
    return np.concatenate(parts)
