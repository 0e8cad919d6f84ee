"""Held-out evaluation: fit on some rows, and judge the predictions on the others."""

import math
from collections.abc import Mapping, Sized
from typing import Any

import numpy as np

from gdreg.data.inputs import (
    Array,
    as_frame,
    as_vector,
    has_index,
    number_in,
    refuse_unpaired,
    whole_number,
)
from gdreg.support.display import counted
from gdreg.support.errors import InputError


def train_test_split(table: Any, test: float = 0.3, seed: int = 0) -> tuple[Any, Any]:
    """Split the rows at random into (train, test), where `test` is the share to hold out.

    Rows keep their labels and their order. The same seed and number of rows give the same split,
    so X and y can be split by two calls.

    >>> train, test = train_test_split(range(10))
    >>> len(train), len(test)
    (7, 3)
    """
    if isinstance(test, Sized) and not isinstance(test, str):
        raise InputError(
            "train_test_split takes one table. Split X and y by two calls with the same seed."
        )
    share, seed = number_in(test, "test", 0, 1), whole_number(seed, "seed", 0)
    table = _rows(table)
    m = len(table)
    if m < 2:
        raise InputError(f"The table has {counted(m, 'row')}. A split needs at least 2.")
    size = min(max(math.ceil(round(share * m, 6)), 1), m - 1)
    # NumPy promises that RandomState's stream never changes, so a class gets one split.
    held = np.random.RandomState(np.random.MT19937(seed)).permutation(m) < size
    return table.take(np.flatnonzero(~held), axis=0), table.take(np.flatnonzero(held), axis=0)


def r_squared(y: Any, predicted: Any) -> float:
    """1 − Σ(y − predicted)² / Σ(y − ȳ)². It is negative if ȳ does better, NaN if y is constant.

    >>> round(r_squared([1, 2, 3], [1, 2, 4]), 6)
    0.5
    """
    y, predicted = _paired(y, predicted)
    shifted = y - y[0]  # exactly 0 if y is constant
    spread = length(shifted - shifted.mean())
    share = length(y - predicted) / spread if spread else math.nan
    return 1 - share * share


def rmse(y: Any, predicted: Any) -> float:
    """The root mean squared error:  √(Σ(y − predicted)² / m), in the units of y.

    >>> rmse([1, 2, 3, 4], [1, 2, 3, 8])
    2.0
    """
    y, predicted = _paired(y, predicted)
    return length(y - predicted) / math.sqrt(len(y))


def length(vector: Array) -> float:
    """√Σv², even where the squares would overflow or vanish."""
    unit = float(np.abs(vector).max(initial=0))
    return unit * math.sqrt(np.square(vector / unit).sum()) if unit else 0.0


def _paired(y: Any, predicted: Any) -> tuple[Array, Array]:
    actual, guessed = as_vector(y, "y"), as_vector(predicted, "predicted")
    refuse_unpaired(actual, guessed, "y", "predicted")
    return actual.values[:, 0], guessed.values[:, 0]


def _rows(table: Any) -> Any:
    """A data frame, a series or an array."""
    if isinstance(table, Mapping):
        return as_frame(table)
    if has_index(table):
        return table
    try:
        rows = np.asanyarray(table)
    except ValueError as error:
        raise InputError("The rows of the table are not all of the same length.") from error
    if not rows.ndim:
        raise InputError(f"The table must be a data frame or an array, not {type(table).__name__}.")
    return rows
