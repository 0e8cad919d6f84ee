"""Ridge with far more columns than rows, as a problem with only as many columns as rows.

With u = √λ·θ, the penalty is ‖u‖². Any part of u outside the span of the rows adds to it and does
nothing for the fit, so the best u lies in that span, which has m dimensions.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.objective.factor import penalty_roots
from gdreg.support.errors import InputError

WIDE = 1000  # features, from which a matrix of their number squared takes too long


def narrowed(problem: Problem) -> tuple[Problem, Callable[[Array], Array]] | None:
    """The smaller problem, and the map from its θ to this one's; or None if there is no gain."""
    m, n = problem.features.shape
    if not problem.ridge or n <= max(WIDE, 2 * m):
        return None
    roots = penalty_roots(problem)
    if not roots.all():
        name = problem.names[problem.intercept + int(roots.argmin())]
        raise InputError(f"{name} is constant, so ridge_scaled gives it no penalty. Drop it.")
    centre = problem.features.mean(axis=0) if problem.intercept else np.zeros(n)
    columns = ((problem.features - centre) / roots).T
    # QR keeps its accuracy on rows of very different sizes if the largest come first.
    order = np.argsort(-np.abs(columns).max(axis=1))
    Q, T = np.linalg.qr(columns[order])

    def widen(theta: Array) -> Array:
        slopes = np.empty(n)
        slopes[order] = Q @ theta[int(problem.intercept) :]
        slopes /= roots
        return np.append(theta[0] - centre @ slopes, slopes) if problem.intercept else slopes

    return replace(problem, features=T.T, ridge=1.0, ridge_scaled=False), widen
