"""Faults in one column of a file, kept with the table until a model uses that column.

A mistyped number in a column that nobody asked for should not stop a fit. So `read_table` leaves
the doubtful cells as text and notes them in `table.attrs`, which pandas carries through copies
and filters. Each note is a list of cells and a message: the fault is still there while the column
holds every one of those cells.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from gdreg.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

KEY = "gdreg.trouble"

Trouble = tuple[list[str], str]


def refuse_trouble(table: pd.DataFrame, columns: Iterable[Hashable]) -> None:
    """Raise the reader's message if one of these columns still holds the fault that it found."""
    noted = table.attrs.get(KEY, {})
    for name in columns:
        if name in noted and name in table.columns:
            values = table[[name]].to_numpy(dtype=object).ravel()
            texts = {value for value in values if isinstance(value, str)}
            for cells, message in noted[name]:
                if texts.issuperset(cells):
                    raise InputError(message)
