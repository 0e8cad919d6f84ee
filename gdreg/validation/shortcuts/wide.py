"""Ridge with more features than rows, from the m × m matrix XXᵀ.

With G = (XXᵀ + λI)⁻¹, the fit of all the rows has the residuals λGy. The fit without the rows f
misses them by r, where G[f, f]·r = (Gy)[f], and has the residuals λ(Gy − G[:, f]·r) on the others.
"""

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.validation.folds import rows_of_each
from gdreg.validation.refit import row_weights

WORST_CONDITION = 1e6  # of XXᵀ + λI, which then leaves ten digits


def by_fold(problem: Problem, of_row: NDArray[np.intp], ridges: Array) -> Array:
    """The errors with each fold held out in turn. The penalty must not depend on the rows."""
    weights, groups = row_weights(problem), rows_of_each(of_row)
    roots, m = np.sqrt(weights), len(weights)
    data, basis = np.column_stack([problem.features, problem.y]), np.eye(m)
    if problem.intercept:  # it fits the mean, and leaves the directions at right angles to that
        data -= np.average(data, axis=0, weights=weights)
        basis = np.linalg.qr(roots[:, None], mode="complete")[0][:, 1:]
    data *= roots[:, None]
    X, y = data[:, :-1], data[:, -1]
    errors = np.full((2, len(ridges), len(groups)), np.nan)
    gram = basis.T @ (X @ X.T) @ basis
    if not np.isfinite(gram).all():
        return errors
    values, vectors = np.linalg.eigh(gram)
    vectors = basis @ vectors
    held = of_row[:, None] == np.arange(len(groups))
    for place, ridge in enumerate(ridges.tolist()):
        if not ridge or values[-1] + ridge > WORST_CONDITION * (values[0] + ridge):
            continue
        G = (vectors / (values + ridge)) @ vectors.T
        Gy = G @ y
        missed = Gy / G.diagonal()  # right for a fold of one row
        for rows in groups:
            if len(rows) > 1:
                missed[rows] = np.linalg.solve(G[np.ix_(rows, rows)], Gy[rows])
        residuals = ridge * (Gy[:, None] - G @ (held * missed[:, None]))
        errors[0, place] = (residuals**2).sum(axis=0) / (weights @ ~held)
        errors[1, place] = (missed**2 @ held) / (weights @ held)
    return errors
