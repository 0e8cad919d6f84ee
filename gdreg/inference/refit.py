"""Leaving rows out: finding them by label, and showing what they changed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like

from gdreg.data.problem import Problem
from gdreg.inference.estimates import Estimates
from gdreg.support.display import Table, listed
from gdreg.support.errors import InputError


def rows_to_keep(problem: Problem, rows: Any) -> NDArray[np.bool_]:
    """False for each row that `rows` names: one label, or several."""
    index = pd.Index(problem.labels)
    one = not is_list_like(rows) or (isinstance(rows, tuple) and isinstance(index[0], tuple))
    if isinstance(rows, pd.DataFrame):
        raise InputError("without takes row labels, not a table. Pass the table's .index.")
    keep = np.full(len(index), True)
    for label in [rows] if one else rows:
        position = _position(index, label, problem.dropped)
        if not keep[position]:
            raise InputError(f"Row {_shown(label)} is given twice.")
        keep[position] = False
    if not (keep if problem.weights is None else problem.weights[keep]).any():
        raise InputError("Without those rows, no row is left to fit.")
    return keep


def _position(index: pd.Index, label: Any, dropped: int) -> int:
    if isinstance(label, bool | np.bool_) and index.dtype != bool:
        raise InputError("without takes row labels, not True and False. Pass table.index[mask].")
    try:
        if isinstance(label, slice):
            raise TypeError
        found = index.get_loc(label)
    except (KeyError, TypeError, ValueError, OverflowError, pd.errors.InvalidIndexError):
        found = []
    positions = [found] if isinstance(found, int | np.integer) else np.arange(len(index))[found]
    if len(positions) > 1:
        raise InputError(
            f"{len(positions)} rows have the label {_shown(label)}, so it does not name one row. "
            "Give each row a label of its own, as table.reset_index() does, and fit again."
        )
    if not len(positions):
        examples = ", ".join(map(_shown, index[:3])) + (", ..." if len(index) > 3 else ".")
        missing = " A row dropped for missing values is not in the fit." if dropped else ""
        raise InputError(
            f"The fit has no row labelled {_shown(label)}. Rows are named by label, not by "
            f"position; this fit's are {examples}{missing}"
        )
    return int(positions[0])


def _shown(label: Any) -> str:
    return repr(str(label)) if isinstance(label, str) else str(label)


def left_out(labels: Sequence[str]) -> str:
    if not labels:
        return "no rows"
    noun = "row" if len(labels) == 1 else "rows"
    return f"{noun} {listed(labels)}"


def side_by_side(before: Estimates, after: Estimates) -> list[Table]:
    """The coefficients with their standard errors, then the fit as a whole."""
    columns = (before.theta, after.theta, before.standard_errors, after.standard_errors)
    terms = [
        [name, *map(number, values)]
        for name, *values in zip(before.problem.names, *columns, strict=True)
    ]
    overall = [
        ["R-squared", number(before.r_squared), number(after.r_squared)],
        ["residual standard error", number(before.sigma), number(after.sigma)],
        ["rows", f"{before.nobs:,}", f"{after.nobs:,}"],
    ]
    header = ["term", "estimate before", "estimate after", "std.error before", "std.error after"]
    return [Table(header, terms), Table(["", "before", "after"], overall)]


def number(value: float) -> str:
    return "NaN" if np.isnan(value) else f"{value + 0.0:.5g}"
