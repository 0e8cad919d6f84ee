"""Weights, from a column or an array, checked and matched to the rows."""

from typing import Any

import numpy as np
import pandas as pd

from gdreg.data.inputs import Array, as_vector, frozen, has_index, is_pandas
from gdreg.support.errors import InputError


def row_weights(weights: Any, labels: Any, used: Any) -> Array:
    """The weights of the rows at the positions `used`, given one for each row of the data.

    `labels` is the data's index, or a range if it has none.
    """
    cells = _one_for_each_row(weights, len(labels))
    if has_index(weights):
        if not isinstance(labels, range) and not weights.index.equals(labels):
            raise InputError(
                "weights and the data have different indexes, so their rows may not belong "
                "together. Align them by label, or pair them by position with weights.to_numpy()."
            )
    else:
        cells.index = pd.Index(labels)
    values = _checked(cells.iloc[used])
    if not values.any():
        raise InputError("All the weights are 0, so there is no row to fit.")
    return frozen(np.array(values))


def new_weights(cells: pd.Series) -> Array:
    """The weights of rows to predict, with NaN where one is missing."""
    values, present = np.full(len(cells), np.nan), cells.notna().to_numpy()
    if present.any():
        values[present] = _checked(cells[present])
    return values


def _one_for_each_row(weights: Any, rows: int) -> Any:
    try:
        shape = np.shape(weights)
    except ValueError:
        shape = ()
    if not shape or shape[1:] not in ((), (1,)):
        got = f"an array of shape {shape}" if shape else repr(weights)[:40]
        raise InputError(f"weights must be a column's name or one number for each row; got {got}.")
    if shape[0] != rows:
        raise InputError(
            f"weights has length {shape[0]} but the data has {rows} rows. Give one weight for each "
            "row, including any row with missing values."
        )
    if is_pandas(weights, "Series"):
        return weights
    return pd.DataFrame(weights).iloc[:, 0].rename(None)


def _checked(cells: pd.Series) -> Array:
    if len(missing := cells.index[cells.isna()]):
        raise InputError(
            f"weights has a missing value (NaN) in row {missing[0]}. Give that row a weight; "
            "a weight of 0 leaves it out of the fit."
        )
    values = as_vector(cells, "weights").values[:, 0]
    if len(negative := np.flatnonzero(values < 0)):
        raise InputError(
            f"weights has {values[negative[0]]:g} in row {cells.index[negative[0]]}. "
            "A weight cannot be negative."
        )
    return values
