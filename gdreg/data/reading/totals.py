"""A row of totals is not an observation, and would pull any fit far off."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from gdreg.data.reading.cells import shown
from gdreg.errors import InputError

_TOTAL = re.compile(r"(?i)((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|somme|gesamt)\W*")
_SUMMARY = re.compile(r"(?i).*\b(totals?|sum|means?|average|avg|overall|all|mittelwert)\b.*")


def refuse_totals(table: pd.DataFrame, labels: list[pd.Series], line: Callable[[int], int]) -> None:
    """`labels` are the columns, as text, in which a word such as "Total" could stand."""
    rows = len(table)
    for i in sorted({0, *range(max(rows - 5, 0), rows)}) if rows > 2 else []:
        cells = [(column, column.iloc[i].strip()) for column in labels]
        for column, cell in cells:
            plain = i > 0 and _TOTAL.fullmatch(cell) and (column == column.iloc[i]).sum() == 1
            if plain or (_SUMMARY.fullmatch(cell) and _sums_up(table, i, named=True)):
                raise _refusal(line(table.index[i]), f"it says {shown(cell)}")
    if rows > 4 and _sums_up(table, rows - 1, named=False):
        total = table.select_dtypes("number").iloc[-1].dropna().iloc[-1]
        why = f"its numbers, such as {total:.10g}, are the sums of the rows above"
        raise _refusal(line(table.index[-1]), why)


def _sums_up(table: pd.DataFrame, i: int, named: bool) -> bool:
    """Whether the numbers of row i are the sums (or, if it is named so, the means) of the rest."""
    matches = 0
    for _, column in table.items():
        if column.dtype.kind not in "if" or pd.isna(value := column.iloc[i]):
            continue
        rest = column.to_numpy()[:i] if i else column.to_numpy()[1:]
        with np.errstate(all="ignore"):
            total, count = np.nansum(rest, dtype=float), np.count_nonzero(~np.isnan(rest))
            targets = [total, total / max(count, 1)] if named else [total]
            close = np.isclose(value, targets, rtol=2e-3 if named else 1e-6, atol=0).any()
        if not close:
            return False
        matches += int(np.count_nonzero(np.nan_to_num(rest))) > (1 if named else 3)
    unlabelled = table.iloc[i].isna().any()
    return matches >= (1 if named or unlabelled else 2)


def _refusal(line: int, why: str) -> InputError:
    return InputError(f"Line {line} is a row of totals, not an observation: {why}. Delete it.")
