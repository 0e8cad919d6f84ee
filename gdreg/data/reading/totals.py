"""A row of totals is not an observation, and would pull any fit far off."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from gdreg.data.reading.cells import shown
from gdreg.support.errors import InputError

_TOTAL = re.compile(r"(?i)((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|somme|gesamt)\W*")
_SUMMARY = re.compile(
    r"(?i).*\b(totals?|sum|means?|average|avg|overall|all|median|sd|stdev|min|max|count)\b.*"
)


def refuse_totals(
    table: pd.DataFrame, texts: dict[int, pd.Series], numeric: set[int], line: Callable[[int], int]
) -> None:
    """`texts` are the columns that a label could be in, of which some are `numeric` otherwise."""
    rows = len(table)
    for i in sorted({0, *range(max(rows - 5, 0), rows)}) if rows > 2 else []:
        for j, column in texts.items():
            label = column.iloc[i].strip()
            sure = i > 0 and (_SUMMARY if j in numeric else _TOTAL).fullmatch(label)
            if (sure and _occurs_once(column, i) and (j in numeric or _stands_out(table, i))) or (
                _SUMMARY.fullmatch(label) and _matches(table, i, least_rows=2, means=True)
            ):
                raise _refusal(line(table.index[i]), f"it says {shown(label)}")
    # With no known word to go by, one column that adds up could be chance.
    totals = _matches(table, rows - 1, least_rows=4, means=False)
    if len(totals) == 1:
        labelled = any(_occurs_once(column, -1) for column in texts.values())
        totals = totals if labelled or table.iloc[-1].isna().any() else []
    if totals:
        why = f"its numbers, such as {totals[-1]:.10g}, are the sums of the rows above"
        raise _refusal(line(table.index[-1]), why)


def _occurs_once(column: pd.Series, i: int) -> bool:
    return bool((column == column.iloc[i]).sum() == 1)


def _stands_out(table: pd.DataFrame, i: int) -> bool:
    """Whether row i is unlike the rows above, as a total is and the cereal called Total is not."""
    numbers = table.select_dtypes("number").abs()
    return numbers.empty or not (numbers.iloc[i] <= numbers.iloc[:i].max()).all()


def _matches(table: pd.DataFrame, i: int, least_rows: int, means: bool) -> list[float]:
    """The numbers of row i that are the sum (or mean) of the rest, if most of its numbers are."""
    matches, misses = [], 0
    columns = [cells.to_numpy() for _, cells in table.items() if cells.dtype.kind in "if"]
    for values in columns:
        value, rest = values[i], values[:i] if i else values[1:]
        if np.isnan(value):
            continue
        with np.errstate(all="ignore"):
            total = rest.sum(dtype=float)
            if np.isnan(total):
                rest = rest[~np.isnan(rest)]
                total = rest.sum()
            targets = [total, total / len(rest)] if means else [total]
            close = np.isclose(value, targets, rtol=2e-3 if means else 1e-5, atol=0).any()
        if close and np.count_nonzero(rest) >= least_rows:
            matches.append(float(value))
        misses += not close
        if misses * 2 >= len(columns):
            return []
    return matches if len(matches) > misses else []


def _refusal(line: int, why: str) -> InputError:
    return InputError(
        f"Line {line} is a row of totals: {why}. Delete it or, if it is an observation after all, "
        "move it to the middle of the table."
    )
