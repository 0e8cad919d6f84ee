"""Which columns add nothing new to the columns before them, but for rounding."""

from decimal import Decimal
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array

EPS = float(np.finfo(np.float64).eps)
# A column is dependent if less than this share of it is new. The last column of NIST's Filip
# polynomial has 5e-8, and a column of timestamps can have 3e-9; both can be fitted.
COLLINEAR = 1e-12
# Single precision is looked for only if less than this share of a column's variation is new,
# and less than SINGLE of the size of the columns that it repeats.
REPEATS = 1e-3
SINGLE = 1e-6


class Independent(NamedTuple):
    rows: Array  # [R z], with one row for each independent column
    kept: NDArray[np.intp]  # those columns; as in R, the earlier of two is kept
    inverse: Array  # of R[:, kept]
    rounding: Array  # for a column set aside as single-precision rounding, its size; else 0


def drop_dependent(rows: Array, sizes: Array, sample: Array | None = None) -> Independent:
    """Gram-Schmidt on the columns of [R z] in order, passing over each with no new direction.

    `sizes` has each column's root mean square, in R's units. `sample` has some rows of the design
    matrix as the caller gave it; without them, single precision is not looked for.
    """
    height, p = len(rows), len(sizes)
    if height >= p and (plainly := _plainly_independent(rows[:p], sizes)):
        return plainly

    @cache
    def precision(j: int) -> float | None:
        return None if sample is None else _single_precision(sample[:, j])

    basis, inverse = np.zeros((height, height)), np.zeros((height, height))
    R, rounding = np.zeros(rows.shape), np.zeros(p)
    kept: list[int] = []
    for j, column in enumerate(rows.T):
        rank = len(kept)
        if j == p or rank == height:  # only y is left, or no direction is
            R[:rank, j:] = basis[:rank] @ rows[:, j:]
            break
        for _ in range(2):  # once is not enough to leave the rest orthogonal
            along = basis[:rank] @ column
            column = column - along @ basis[:rank]
            R[:rank, j] += along
        pivot = np.linalg.norm(column)
        parts = inverse[:rank, :rank] @ R[:rank, j]
        # A small difference of large columns (end − start) carries their rounding errors.
        amounts = np.append(np.abs(parts) * sizes[kept], sizes[j])
        if pivot <= max(COLLINEAR * sizes[j], 4 * EPS * amounts[:-1].sum()):
            continue
        if pivot < min(REPEATS, SINGLE * amounts.sum()) and precision(j) is not None:
            noise = np.linalg.norm(amounts * [precision(k) or 0.0 for k in [*kept, j]])
            if pivot <= noise:
                rounding[j] = noise
                continue
        basis[rank], R[rank, j] = column / pivot, pivot
        inverse[:rank, rank], inverse[rank, rank] = -parts / pivot, 1 / pivot
        kept.append(j)
    rank = len(kept)
    return Independent(R[:rank], np.array(kept, dtype=np.intp), inverse[:rank, :rank], rounding)


def _plainly_independent(rows: Array, sizes: Array) -> Independent | None:
    """The usual case, found without a loop over the columns."""
    pivots = rows.diagonal()
    if not (np.abs(pivots) > np.maximum(COLLINEAR * sizes, 1e-6)).all():
        return None
    rows = rows * np.sign(pivots)[:, None]
    inverse = np.asarray(np.linalg.inv(rows[:, :-1]), dtype=np.float64)
    # Column j of the inverse, times pivot j, holds the `parts` of the loop.
    amounts = sizes @ np.abs(inverse)
    if not (amounts < np.where(np.abs(pivots) < REPEATS, 1 / SINGLE, 1 / (4 * EPS))).all():
        return None
    return Independent(rows, np.arange(len(sizes)), inverse, np.zeros(len(sizes)))


def _single_precision(values: Array) -> float | None:
    """The relative rounding error of a column that passed through float32, as Stata's columns do.

    It may since have been widened, or printed. The answer is 0 for whole numbers and short
    decimals, which are taken as exact, and None if a value has more digits than float32 holds.
    """
    errors, rounded = [], 0
    for value in values.tolist():
        if not 1e-37 < abs(value) < 1e38:
            if value:
                return None
            continue
        _, digits, exponent = Decimal(repr(value)).normalize().as_tuple()
        last_digit, single = 10.0 ** int(exponent), np.float32(value)
        is_whole = value.is_integer()
        allowed = 0.0 if is_whole else max(0.51 * last_digit, 1e-14 * abs(value))
        if abs(value - float(single)) > allowed:
            return None
        if len(digits) >= 7 and (not is_whole or abs(value) > 2**24):
            rounded += 1
            errors.append(max(abs(float(np.spacing(single))), allowed))
        else:
            errors.append(0.0)
    if 3 * rounded <= len(errors):
        return 0.0
    # Rounding once leaves a third of this at most. The rest is room for a few operations.
    return float(np.linalg.norm(errors) / np.linalg.norm(values))
