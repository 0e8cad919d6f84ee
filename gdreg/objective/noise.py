"""What steps on a few rows add to descent: a lower limit on the rate, and a floor under the cost.

A row x of weight w gives the gradient a·(h − y)·x, where a = 2cmw. It is 1 for half the mean
squared error. A batch takes the mean of b such gradients.
"""

import math
from collections.abc import Iterator

import numpy as np

from gdreg.data.inputs import Array, with_ones
from gdreg.data.problem import Problem
from gdreg.objective.quadratic import Objective
from gdreg.objective.scaling import row_blocks


def safe_rate(problem: Problem, objective: Objective, size: int, momentum: float) -> float:
    """The rate below which steps on `size` rows are stable, whichever rows they are.

    One row x has curvature ‖x‖², often far above L, so its limit is 2 / ‖x‖². A batch of b rows
    has about L + (max‖x‖² − L) / b. Momentum lengthens every step by 1 / (1 − β).
    """
    steepest, penalty = 0.0, objective.penalty(objective.multiple)
    with np.errstate(all="ignore"):
        for _, x, a in _rows(problem, objective):
            squares = np.einsum("ij,ij->i", x, x) + problem.intercept
            steepest = max(steepest, float((a * squares).max()))
    if penalty is not None:
        steepest += float(penalty.max())
    share = mean_inverse_size(len(problem.y), size)
    curvature = (1 - share) * objective.root_L * objective.root_L + share * steepest
    return 2 * (1 - momentum) / curvature if curvature else math.inf


def mean_inverse_size(m: int, size: int) -> float:
    """The mean of 1/b over the batches of an epoch, the last of which may be short."""
    full, left = divmod(m, size)
    if not left:
        return 1 / size
    return (full / size + 1 / left) / (full + 1)


def gradient_noise(problem: Problem, objective: Objective, residuals: Array) -> float:
    """The mean squared length of one row's gradient at the optimum, whose residuals these are."""
    total = 0.0
    for rows, x, a in _rows(problem, objective):
        squares = np.einsum("ij,ij->i", x, x) + problem.intercept
        total += float(squares @ (a * residuals[rows]) ** 2)
    return total / len(residuals)


def noise_floor(
    problem: Problem, objective: Objective, residuals: Array, alpha: float, size: int
) -> float | None:
    """The mean of J − J* once plain descent on reshuffled rows has settled, at a constant rate.

    Along each principal axis, of curvature h, the error has a variance v at which what a step
    removes equals what its noise adds:  h(2 − αh)v = kα(s + Cv).  s is the noise at the optimum,
    and Cv the noise that the error itself causes. k is the share that reshuffling leaves: within
    an epoch each row comes once, so slow axes see the noise cancel.

    The answer is None where this is not known to hold: on few rows or few batches, with too
    short a last batch, or so near instability that rare bursts make up the mean.
    """
    m, (_, roots, directions) = len(residuals), objective.axes
    if m < 200 or m < 8 * size:
        return None
    h = roots * roots
    mean, s, C = np.zeros(len(h)), np.zeros(len(h)), np.zeros((len(h), len(h)))
    for rows, features, a in _rows(problem, objective):
        u = (with_ones(features) if problem.intercept else features) @ directions
        mean += (a * residuals[rows]) @ u / m  # not zero if there is a penalty
        squares = u * u
        s += (a * residuals[rows]) ** 2 @ squares / m
        C += (a * a * squares.T) @ squares / m
    penalty = objective.penalty(objective.multiple)
    from_rows = h if penalty is None else h - penalty @ directions**2
    s, C = (s - mean**2) / size, (C - np.diag(from_rows**2)) / size
    x = alpha * h * m / size
    k = np.where(x < 1e-3, x / 3, 1 - 2 / x * (1 + np.expm1(-x) / x))
    gain = k * alpha / (h * (2 - alpha * h))
    feedback = gain[:, None] * C
    if not (np.isfinite(feedback).all() and alpha * h[0] < 1):
        return None
    if np.abs(np.linalg.eigvals(feedback)).max() > 0.4:
        return None
    v = np.linalg.solve(np.eye(len(h)) - feedback, gain * s)
    # A short last batch gives its rows extra weight, and that share of the noise never cancels.
    short = m % size or size
    uncancelled = (size - short) ** 2 / (short * m)
    if h @ (v * uncancelled / k) > 0.1 * (h @ v):
        return None
    return float(h @ v) / 2


def _rows(problem: Problem, objective: Objective) -> Iterator[tuple[slice, Array, Array | float]]:
    """Blocks of rows: which they are, their features in the objective's coordinates, and a."""
    each = objective.multiple * len(problem.y) / problem.total_weight
    for rows in row_blocks(*problem.features.shape):
        a = each if problem.weights is None else each * problem.weights[rows]
        yield rows, objective.features(problem.features[rows]), a
