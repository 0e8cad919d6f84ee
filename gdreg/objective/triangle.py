"""The rows of a problem, summed up in one small triangular matrix.

Z is the design matrix with standardised features. If [Z y] = Q[R z] is a QR factorisation, then
‖Zθ − y‖² = ‖Rθ − z‖² + a constant, for every θ. So the few rows of [R z] can stand in for the data.
They are divided by √m here (√W with weights), so that RᵀR = ZᵀZ / m.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.objective.scaling import Scaling, row_blocks

# The Gram matrix loses as many digits as the largest variance inflation factor has.
GRAM_INFLATION = 1e4
# Nor is it used if a column is so nearly constant that it might count as dependent.
GRAM_PIVOT = 1e-9


class Triangle(NamedTuple):
    scaling: Scaling
    deviations: Array  # of each feature; unlike its spread in `scaling`, 0 for a constant one
    rows: Array  # [R z], where y has been centred and divided by its spread
    y_mean: float  # 0 without an intercept
    y_spread: float  # about y_mean
    total_weight: float  # m, without weights
    inverse: Array | None = None  # of R, if it is well conditioned

    @property
    def sizes(self) -> Array:
        """The root mean square of each column as the caller gave it, in units of its spread."""
        centre, spread, intercept = self.scaling
        sizes = np.hypot(centre, self.deviations) / spread
        return np.concatenate([[1.0], sizes]) if intercept else sizes

    def in_units_of_y(self, rows: Array) -> Array:
        """z from the last column of [R z], with y's centring and scaling undone."""
        return rows[:, -1] * self.y_spread + self.y_mean * rows[:, 0]


def make_triangle(problem: Problem) -> Triangle:
    """One pass over the rows; a second, by QR, only where the Gram matrix would lose digits."""
    n = problem.features.shape[1]
    centre, spread, gram = moments(problem)
    scaling = Scaling(centre[:n], np.where(spread[:n] > 0, spread[:n], 1.0), problem.intercept)
    rows = np.empty((0, problem.intercept + n + 1))
    y_mean, y_spread = float(centre[n]), float(spread[n])
    triangle = Triangle(scaling, spread[:n], rows, y_mean, y_spread, problem.total_weight)
    if gram is not None and (cholesky := _cholesky(gram[:-1, :-1], triangle.sizes)):
        R, inverse = cholesky
        return triangle._replace(
            rows=np.concatenate([R, (gram[:-1, -1] @ inverse)[:, None]], axis=1), inverse=inverse
        )
    for block in _blocks(problem, centre, np.append(scaling.spread, y_spread or 1.0)):
        rows = np.asarray(np.linalg.qr(np.vstack([rows, block.T]), mode="r"))
    return triangle._replace(rows=rows / np.sqrt(problem.total_weight))


def _blocks(problem: Problem, centre: Array, unit: Array | None) -> Iterator[Array]:
    """[1, x − centre, y − centre] / unit, weighted and transposed, a block of rows at a time."""
    first = int(problem.intercept)
    for rows in row_blocks(*problem.features.shape):
        y = problem.y[rows]
        block = np.empty((first + len(centre), len(y)))
        block[:first], block[first:-1], block[-1] = 1, problem.features[rows].T, y
        block[first:] -= centre[:, None]
        if unit is not None:
            block[first:] /= unit[:, None]
        if problem.weights is not None:
            block *= np.sqrt(problem.weights[rows])
        yield block


def _gram(problem: Problem, centre: Array, unit: Array | None) -> Array:
    """The sum of block @ block.T over `_blocks`."""
    features, (m, n) = problem.features, problem.features.shape
    if not (unit is None and features.flags.c_contiguous and n > 1 and m > 5000):
        return sum((b @ b.T for b in _blocks(problem, centre, unit)), np.zeros(1))
    # Transposing many rows would take as long as their products do. So the ones and y stay apart.
    size = next(row_blocks(m, n)).stop
    centres, others = np.tile(centre[:n], size), np.ones((2, size))
    gram = np.zeros((n + 2, n + 2))
    for rows in row_blocks(m, n):
        cells = features[rows].reshape(-1)
        x = (cells - centres[: len(cells)]).reshape(-1, n)
        ones, y = others[:, : len(x)]
        np.subtract(problem.y[rows], centre[n], out=y)
        if problem.weights is not None:
            np.sqrt(problem.weights[rows], out=ones)
            x, y = np.einsum("ij,i->ij", x, ones), y * ones
        gram[1:-1, 1:-1] += _products(x)
        gram[0, 1:-1] += ones @ x
        gram[-1, 1:-1] += y @ x
        gram[-1, -1] += y @ y
        gram[0, -1] += y @ ones
    gram[0, 0] = problem.total_weight
    gram[1:, 0], gram[1:-1, -1] = gram[0, 1:], gram[-1, 1:-1]
    return gram if problem.intercept else gram[1:, 1:]


def _products(x: Array) -> Array:
    """xᵀx. On few columns, BLAS's threads make one large product slower than many small ones."""
    if x.shape[1] > 64:
        return x.T @ x
    whole = len(x) // 128 * 128
    pieces, rest = x[:whole].reshape(-1, 128, x.shape[1]), x[whole:]
    return (pieces.transpose(0, 2, 1) @ pieces).sum(axis=0) + rest.T @ rest


def moments(problem: Problem) -> tuple[Array, Array, Array | None]:
    """Centre and spread of each feature and of y, and the Gram matrix once standardised.

    There is no Gram matrix for data wider than it is tall: it would be larger than the data.
    """
    m, n = problem.features.shape
    first, total = int(problem.intercept), problem.total_weight

    def sums_about(centre: Array, unit: Array | None) -> tuple[Array, Array, Array | None]:
        if m > n:
            gram = _gram(problem, centre, unit) / total
            return gram[0, first:] * first, gram.diagonal()[first:], gram
        blocks = _blocks(problem, centre, unit)
        sums = sum((np.stack([b @ b[0] * first, (b * b).sum(axis=1)]) for b in blocks), np.zeros(1))
        return sums[0, first:] / total, sums[1, first:] / total, None

    # Sums of squares keep their digits if taken about any point near the mean. A median of a few
    # rows is one, and it makes a constant column exactly zero.
    guess, unit = np.zeros(n + 1), np.ones(n + 1)
    if first:
        few = slice(None, None, m // 16 + 1)
        sample = np.concatenate([problem.features[few], problem.y[few, None]], axis=1)
        guess = np.sort(sample, axis=0)[len(sample) // 2]
    with np.errstate(all="ignore"):
        mean, squares, gram = sums_about(guess, None)
    if not (squares.min() > 1e-200 and squares.max() < 1e200):  # they may have left the range
        unit = power_of_two([np.abs(column).max() for column in [*problem.features.T, problem.y]])
        mean, squares, gram = sums_about(guess, unit)
    if np.count_nonzero(mean * mean > 0.9 * squares):  # the guess was far off
        guess = guess + mean * unit
        mean, squares, gram = sums_about(guess, unit)

    centre = guess + mean * unit
    left = mean - (centre - guess) / unit  # what rounding the centre leaves of the mean
    root = np.sqrt(np.maximum(squares - mean * mean + left * left, 0))
    if gram is not None:
        if first:
            gram[1:, 1:] += left * left[:, None] - mean * mean[:, None]
            gram[0, 1:] = gram[1:, 0] = left
        divisor = np.concatenate([np.ones(first), root + (root == 0)])
        gram = gram / divisor / divisor[:, None]
    return centre, root * unit, gram


def power_of_two(sizes: ArrayLike) -> Array:
    """The largest power of two in each size. Dividing by it changes no digit."""
    return np.ldexp(0.5, np.frexp(sizes)[1])


def _cholesky(gram: Array, sizes: Array) -> tuple[Array, Array] | None:
    """R and its inverse, if the problem is easy enough for them to be accurate."""
    try:
        R = np.asarray(np.linalg.cholesky(gram).T, dtype=np.float64)
        inverse = np.asarray(np.linalg.inv(R), dtype=np.float64)
    except np.linalg.LinAlgError:
        return None
    inflation = np.einsum("ij,ij->i", inverse, inverse).max()
    easy = inflation < GRAM_INFLATION and (R.diagonal() > GRAM_PIVOT * sizes).all()
    return (R, inverse) if easy else None
