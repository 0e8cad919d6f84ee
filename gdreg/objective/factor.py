"""The rows, summed up in one small triangular matrix R, with RᵀR = ZᵀZ / m.

Z is the design matrix with standardised features. R holds all that the curvature of J and the
normal equation need to know about X: its scale, its shape, and which columns add nothing new.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.objective.scaling import Scaling, row_blocks
from gdreg.support.display import listed

EPS = float(np.finfo(np.float64).eps)
# A column is collinear if less than this share of it is new. The last column of NIST's Filip
# polynomial has 5e-8, and a column of timestamps can have 3e-9; both can be fitted.
COLLINEAR = 1e-12
# The Gram matrix loses as many digits as the largest variance inflation factor has.
GRAM_INFLATION = 1e4


class Factor(NamedTuple):
    scaling: Scaling
    R: Array  # one row for each independent column, one column for each coefficient
    kept: NDArray[np.intp]  # the independent columns; as in R, the earlier of two is kept
    inverse: Array  # of R[:, kept]
    effects: Array  # y in the orthonormal basis that R refers to, over √m
    y_mean: float  # 0 without an intercept
    y_spread: float  # about y_mean
    well_conditioned: bool

    @property
    def y_size(self) -> float:
        """The root mean square of y; 1 if y is all zeros."""
        return math.hypot(self.y_mean, self.y_spread) or 1.0

    def back_solve(self, right: Array) -> Array:
        """The standardised θ with Rθ = right, and 0 for each dependent column."""
        theta = np.zeros(self.R.shape[1])
        theta[self.kept] = self.inverse @ right
        return theta

    def dependencies(self, names: tuple[str, ...]) -> str:
        """Each dependent column in words, with the columns that it repeats."""
        sentences = []
        dependent = np.setdiff1d(np.arange(len(names)), self.kept)
        for j in dependent[:8]:
            parts = np.abs(self.back_solve(self.R[:, j]))
            sources = [names[k] for k in np.flatnonzero(parts > 1e-6 * parts.max())]
            if not sources or (self.scaling.intercept and sources == [names[0]]):
                sentences.append(f"{names[j]} is constant")
            else:
                sentences.append(f"{names[j]} can be computed from {listed(sources)}")
        more = f"; and {len(dependent) - 8:,} more are dependent" if len(dependent) > 8 else ""
        return "; ".join(sentences) + more


def factorise(problem: Problem) -> Factor:
    """One pass over the rows; a second, by QR, only where the Gram matrix would lose digits."""
    first, n = int(problem.intercept), problem.features.shape[1]
    centre, spread, gram = _moments(problem)
    scaling = Scaling(centre[:n], np.where(spread[:n] > 0, spread[:n], 1.0), problem.intercept)
    # The size of each column as the user gave it, in units of its spread.
    sizes = np.concatenate([[1.0] * first, np.hypot(centre, spread)[:n] / scaling.spread])
    y_mean, y_spread = float(centre[n]), float(spread[n])

    if gram is not None and (cholesky := _cholesky(gram[:-1, :-1], sizes)):
        R, inverse = cholesky
        kept, effects, easy = np.arange(len(R)), gram[:-1, -1] @ inverse, True
    else:
        triangle = np.empty((0, first + n + 1))
        for block in _blocks(problem, centre, np.append(scaling.spread, y_spread or 1.0)):
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block.T]), mode="r"))
        R, kept, inverse = _drop_dependent(triangle / np.sqrt(total_weight(problem)), sizes)
        R, effects, easy = R[:, :-1], R[:, -1], False
    effects = effects * y_spread + y_mean * R[:, 0]
    return Factor(scaling, R, kept, inverse, effects, y_mean, y_spread, easy)


def total_weight(problem: Problem) -> float:
    return float(len(problem.y) if problem.weights is None else problem.weights.sum())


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


def _moments(problem: Problem) -> tuple[Array, Array, Array | None]:
    """Centre and spread of each feature and of y, and the Gram matrix once standardised.

    There is no Gram matrix for data wider than it is tall: it would be larger than the data.
    """
    m, n = problem.features.shape
    first, total = int(problem.intercept), total_weight(problem)

    def sums_about(centre: Array, unit: Array | None) -> tuple[Array, Array, Array | None]:
        blocks = _blocks(problem, centre, unit)
        if m > n:
            gram = sum((b @ b.T for b in blocks), np.zeros(1)) / total
            return gram[0, first:] * first, gram.diagonal()[first:], gram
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
    if (mean * mean > 0.9 * squares).any():  # the guess was far off
        guess = guess + mean * unit
        mean, squares, gram = sums_about(guess, unit)

    centre = guess + mean * unit
    left = mean - (centre - guess) / unit  # what rounding the centre leaves of the mean
    root = np.sqrt(np.maximum(squares - mean * mean + left * left, 0))
    if gram is not None:
        if first:
            gram[1:, 1:] += left * left[:, None] - mean * mean[:, None]
            gram[0, 1:] = gram[1:, 0] = left
        divisor = np.concatenate([[1.0] * first, root + (root == 0)])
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
    easy = inflation < GRAM_INFLATION and (R.diagonal() > 1e3 * COLLINEAR * sizes).all()
    return (R, inverse) if easy else None


def _drop_dependent(triangle: Array, sizes: Array) -> tuple[Array, NDArray[np.intp], Array]:
    """Gram-Schmidt on the columns in order, passing over each that adds no new direction."""
    height = len(triangle)
    basis, inverse = np.zeros((height, height)), np.zeros((height, height))
    R = np.zeros(triangle.shape)
    kept: list[int] = []
    for j, column in enumerate(triangle.T):
        rank = len(kept)
        if j == len(sizes) or rank == height:  # only y is left, or no direction is
            R[:rank, j:] = basis[:rank] @ triangle[:, j:]
            break
        for _ in range(2):  # once is not enough to leave the rest orthogonal
            along = basis[:rank] @ column
            column = column - along @ basis[:rank]
            R[:rank, j] += along
        pivot = np.linalg.norm(column)
        parts = inverse[:rank, :rank] @ R[:rank, j]
        # A small difference of large columns (end − start) carries their rounding errors.
        if pivot > max(COLLINEAR * sizes[j], 4 * EPS * np.abs(parts) @ sizes[kept]):
            basis[rank], R[rank, j] = column / pivot, pivot
            inverse[:rank, rank], inverse[rank, rank] = -parts / pivot, 1 / pivot
            kept.append(j)
    rank = len(kept)
    return R[:rank], np.array(kept, dtype=np.intp), inverse[:rank, :rank]
