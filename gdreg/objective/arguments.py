"""Fitting X to θ for the functions in model.py: the length of θ tells whether X has its ones."""

from typing import Any

from gdreg.data.inputs import (
    Array,
    as_columns,
    as_vector,
    refuse_unpaired,
    starts_with_ones,
    with_ones,
)
from gdreg.data.problem import as_problem
from gdreg.support.errors import InputError


def checked(theta: Any, X: Any, y: Any) -> tuple[Array, Array, Array]:
    """Flat θ, X with one column for each entry of θ, and flat y."""
    theta = as_vector(theta, "theta").values[:, 0]
    if isinstance(X, str):
        problem = as_problem(X, y)
        return problem.coefficients(theta, "theta"), problem.X, problem.y
    columns, response = as_columns(X, "X"), as_vector(y, "y")
    refuse_unpaired(columns, response)
    return theta, _matched(theta, columns.values), response.values[:, 0]


def checked_rows(theta: Any, X: Any) -> tuple[Array, Array]:
    """The same without y, so nothing but X can tell how many rows were meant."""
    theta = as_vector(theta, "theta").values[:, 0]
    values, _, _, flat = as_columns(X, "X")
    if flat and 1 < len(values) == len(theta) and values[0, 0] == 1:
        cells = [f"{value:g}" for value in values[:, 0]]
        raise InputError(
            f"X = [{', '.join(cells)}] could be one row or one column. For one row with its "
            f"leading 1, write [[{', '.join(cells)}]]. For {len(cells)} rows of one feature, "
            f"write [[{'], ['.join(cells)}]]."
        )
    return theta, _matched(theta, values)


def _matched(theta: Array, X: Array) -> Array:
    rows, columns = X.shape
    if len(theta) == columns:
        return X
    sizes = f"theta has length {len(theta)} and X has shape {X.shape}"
    if rows > 1 and starts_with_ones(X):
        raise InputError(
            f"{sizes}. X already starts with a column of ones, so theta needs length {columns}."
        )
    if len(theta) != columns + 1:
        raise InputError(
            f"{sizes}. theta needs length {columns + 1} (the intercept first), or {columns} for "
            "no intercept. A flat X is one feature's column; write one row as [[...]]."
        )
    return with_ones(X)
