"""A row of totals is not an observation, and would pull any fit far off."""

import re
from collections.abc import Callable
from itertools import product
from math import isclose

import numpy as np
import pandas as pd

from gdreg.data.reading.cells import shown
from gdreg.data.reading.options import ALL_ROWS
from gdreg.data.trouble import Trouble

_TOTAL = re.compile(r"(?i)\b((sub)?total[es]?|totaal|sum|summe|somme|gesamt)\b")
_SUMMARY = re.compile(_TOTAL.pattern + r"|\b(overall|all|means?|average|avg|median|sd|stdev)\b")


@np.errstate(all="ignore")
def note_totals(
    table: pd.DataFrame,
    amounts: list[int],
    texts: dict[int, pd.Series],
    trouble: dict[int, list[Trouble]],
    line: Callable[[int], int],
) -> None:
    """Turn totals in the `amounts` to text, which stops any model that uses their columns."""
    found, rows = {}, len(table)
    numbers = [table[j].to_numpy() for j in amounts if table[j].dtype.kind in "if"]
    for i in {0, *range(max(rows - 5, 0), rows)} if rows > 2 else []:
        filled = [values for values in numbers if np.isfinite(values[i])]
        if i == rows - 1 > 3 and sum(_is_sum(v, i, 1e-4) for v in filled) * 2 > len(filled):
            found[i] = "its numbers are the sums of those above"
        for j, column in texts.items():
            if _SUMMARY.search(label := column.iloc[i].strip()) and (
                (i > 0 and j in amounts)
                or (_TOTAL.search(label) and any(_is_sum(v, i, 0.55) for v in filled))
                or sum(_is_mean(v, i) or _is_sum(v, i, 0.01) for v in filled) * 2 > len(filled)
            ):
                found[i] = f"it says {shown(label)}"
    for (i, why), j in product(found.items(), amounts):
        if pd.notna(cell := table[j].iloc[i]):
            table[j] = table[j].astype(object).mask(np.arange(rows) == i, str(cell))
            fault = f"Line {line(table.index[i])} is a row of totals: {why}. Delete it"
            trouble[j].insert(0, ([str(cell)], f"{fault} or, if it is data, set {ALL_ROWS}."))


def _is_sum(values: np.ndarray, i: int, tolerance: float) -> bool:
    """A total is the largest in its column, which the 0 among a design's -1 and 1 is not."""
    largest = np.count_nonzero(np.abs(values) >= abs(values[i])) == 1
    return bool(largest) and isclose(values[i], np.nansum(values) - values[i], rel_tol=tolerance)


def _is_mean(values: np.ndarray, i: int) -> bool:
    return isclose(values[i], np.nanmean(values[: i + 1] if i else values), rel_tol=2e-3)
