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
# Rounding to float32 leaves 3e-8 of a column's size. This allows for a few operations in it.
SINGLE = 4e-7
# That is looked for only where the earlier columns give all but this share of a column's variation,
# so that a feature far from the origin is never taken for a constant.
REPEATS = 1e-3


class Independent(NamedTuple):
    rows: Array  # [R z], with one row for each independent column
    kept: NDArray[np.intp]  # those columns; as in R, the earlier of two is kept
    inverse: Array  # of R[:, kept]
    rounding: Array  # for a column set aside as single-precision rounding, its size; else 0


def drop_dependent(rows: Array, sizes: Array, features: Array | None = None) -> Independent:
    """Gram-Schmidt on the columns of [R z] in order, passing over each with no new direction.

    `sizes` has each column's root mean square, in R's units. `features` are the data as the
    caller gave them; without them, single precision is not looked for.
    """
    height, p = len(rows), len(sizes)
    if height >= p and (plainly := _plainly_independent(rows[:p], sizes)):
        return plainly

    @cache
    def is_single(j: int) -> bool | None:
        if features is None:
            return False
        first = p - features.shape[1]  # 1 if there is a column of ones
        return None if j < first else _is_single(features[:, j - first])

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
        if pivot < min(REPEATS, SINGLE * amounts.sum()) and is_single(j) is not False:
            noise = SINGLE * np.linalg.norm(amounts[[bool(is_single(k)) for k in [*kept, j]]])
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


def _is_single(values: Array) -> bool | None:
    """Whether a column passed through float32, as Stata's do. It may since have been printed.

    The answer is False if it has more digits than float32 holds, and None if it cannot be told, as
    with whole numbers and short decimals.
    """
    values = values[values != 0]
    answer = None
    for value in values[:: len(values) // 256 + 1].tolist():
        if not 1e-37 < abs(value) < 1e38:
            return False
        _, digits, exponent = Decimal(repr(value)).normalize().as_tuple()
        is_whole = value.is_integer()
        printing = 0.0 if is_whole else max(0.51 * 10.0 ** int(exponent), 1e-11 * abs(value))
        if abs(value - float(np.float32(value))) > printing:
            return False
        if len(digits) >= 7 and (not is_whole or abs(value) > 2**24):
            answer = True
    return answer
