"""Where many θ share the least cost: the one that is nearest to a given point."""

import numpy as np

from gdreg.data.inputs import Array
from gdreg.objective.quadratic import Objective


def nearest_minimiser(objective: Objective, exact: Array, point: Array) -> Array:
    """The best θ that is nearest to `point`, as distance is in the objective's coordinates.

    `exact` is any one best θ. It, `point` and the answer are in the data's own units. The way
    there is a combination of the rows of R: any other direction would leave the cost as it is.
    """
    if objective.unique:
        return exact
    # QR keeps its accuracy on rows of very different sizes if the largest come first.
    order = np.argsort(-np.abs(objective.R).max(axis=0))
    Q, T = np.linalg.qr(objective.R.T[order])
    across = np.empty(objective.R.shape[::-1])
    across[order] = Q @ np.linalg.inv(T).T  # the pseudoinverse of R
    factor, theta = objective.factor, point
    for _ in range(3):  # the later rounds remove what rounding left
        errors = np.sqrt(objective.multiple) * factor.R @ factor.scaling.to_scaled(theta - exact)
        theta = theta - objective.to_raw(across @ errors)
    return theta
