"""Weights, from a column or an array, checked and matched to the rows."""

from typing import Any

import numpy as np

from gdreg.data.inputs import Array, as_vector, frozen, has_index
from gdreg.support.errors import InputError


def row_weights(weights: Any, labels: Any, used: Any) -> Array:
    """The weights of the rows at the positions `used`, given one for each row of the data.

    `labels` is the data's index, or a range if it has none.
    """
    _refuse_wrong_shape(weights, len(labels))
    if has_index(weights):
        if not isinstance(labels, range) and not weights.index.equals(labels):
            raise InputError(
                "weights and the data have different indexes, so their rows may not belong "
                "together. Align them by label, or pair them by position with weights.to_numpy()."
            )
        labels = weights.index
    values = _plain_numbers(weights)
    if values is None or not (np.isfinite(values[used]) & (values[used] >= 0)).all():
        values = _checked(_as_series(weights, labels).iloc[used])
    else:
        values = values[used]
    if not values.any():
        raise InputError(
            "All the weights are 0, so there is no row to fit. Some weight must be above zero."
        )
    return frozen(np.array(values, dtype=np.float64))


def new_weights(cells: Any) -> Array:
    """The weights in a column of rows to predict, with NaN where one is missing."""
    values, present = np.full(len(cells), np.nan), cells.notna().to_numpy()
    if present.any():
        values[present] = _checked(cells[present])
    return values


def _refuse_wrong_shape(weights: Any, rows: int) -> None:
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


def _plain_numbers(weights: Any) -> Any:
    """A flat array, if the weights are ordinary numbers. Then there is no need to load pandas."""
    values = np.asarray(weights)
    if values.dtype.kind not in "fiub" or np.ma.is_masked(weights):
        return None
    return values.reshape(-1)


def _as_series(weights: Any, labels: Any) -> Any:
    import pandas as pd

    if isinstance(weights, pd.Series):
        return weights
    return pd.DataFrame(weights).iloc[:, 0].rename(None).set_axis(pd.Index(labels))


def _checked(cells: Any) -> Array:
    """The values of a series, or a refusal that gives the label of the row at fault."""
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
