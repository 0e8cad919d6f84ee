"""Finding a table's column by name, and reading it as a Value whatever its dtype."""

import contextlib
import difflib
import numbers
import unicodedata
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_list_like

from gdreg.data.formula.values import Value, coded, number_text
from gdreg.display import listed
from gdreg.errors import InputError

_NUMBERS = ("floating", "integer", "mixed-integer-float", "integer-na", "decimal", "empty")


def as_frame(table: Any) -> pd.DataFrame:
    """A data frame as it is, or one made from a dict of columns or of single values."""
    if isinstance(table, pd.DataFrame):
        return table
    if not isinstance(table, Mapping):
        advice = " Read a file with gdreg.read_table(path)." if isinstance(table, str) else ""
        raise InputError(
            "The table must be a pandas data frame or a dict of columns, "
            f"not {type(table).__name__}.{advice}"
        )
    indexes = [cells.index for cells in table.values() if isinstance(cells, pd.Series)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError("The columns are pandas Series whose indexes differ: align them first.")
    try:
        sizes = {name: len(cells) for name, cells in table.items() if is_list_like(cells)}
        if len(set(sizes.values())) <= 1:
            return pd.DataFrame(dict(table), index=None if sizes else [0], copy=False)
    except (ValueError, TypeError, OverflowError, NotImplementedError) as error:
        raise InputError(f"Each column must be a flat list of values ({error}).") from None
    lengths = ", ".join(f"{name!r} has {size}" for name, size in sizes.items())
    raise InputError(f"The columns differ in length: {lengths}.")


class Header:
    """A table's column labels as text, which is how a formula names them."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.names = [str(label) for label in frame.columns.tolist()]
        self.places: dict[str, list[int]] = {}
        for place, name in enumerate(self.names):
            self.places.setdefault(name, []).append(place)

    def find(self, name: str) -> int:
        """The position of the one column of this name, give or take case and outer spaces."""
        places = self.places.get(name) or [
            place for place, real in enumerate(self.names) if _loose(real) == _loose(name)
        ]
        if len(places) == 1:
            return places[0]
        if name in self.places:
            raise InputError(f"The table has {len(places)} columns named {name!r}: rename them.")
        raise InputError(f"The table has no column {name!r}. {self._suggestions(name)}")

    def _suggestions(self, name: str) -> str:
        close = difflib.get_close_matches(_loose(name), set(map(_loose, self.names)), n=3)
        nearest = [real for match in close for real in self.places if _loose(real) == match]
        if nearest:
            return f"Did you mean {' or '.join(map(repr, nearest))}?"
        return f"Its columns are {listing(self.names)}." if self.names else "It has no columns."


def column(table: Any, name: Hashable) -> Any:
    """The table's own label for the column that `name` means.

    >>> column({"Height ": [1.7], "weight": [60]}, "height")
    'Height '
    """
    frame = as_frame(table)
    return frame.columns[Header(frame).find(str(name))]


def listing(names: Iterable[str]) -> str:
    return listed([repr(name) for name in names], most=20)


def read(cells: pd.Series) -> Value:
    """Integers become float64 here, before any arithmetic can overflow."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        labels = [_cell_text(level) for level in cells.cat.categories]
        value = coded("ordered" if cells.cat.ordered else "factor", cells.array.codes, labels)
        return value._replace(integers=cells.cat.categories.dtype.kind in "iu")
    if cells.dtype.kind in "fiu":
        data = cells.to_numpy(dtype=float, na_value=np.nan)
        return Value("number", data, integers=cells.dtype.kind != "f")
    holds = infer_dtype(cells, skipna=True)
    if holds == "string":
        codes, labels = cells.factorize()
        return coded("text", codes, [str(label) for label in labels.tolist()])
    missing = cells.isna().to_numpy()
    present, data = cells[~missing], np.where(missing, np.nan, 0.0)
    if cells.dtype == object:
        holds = infer_dtype(present.to_numpy())  # a NaT or pd.NA among numbers reads as "mixed"
    try:
        if holds in _NUMBERS or holds == "boolean":
            data[~missing] = present.to_numpy(dtype=float)
            return Value("logical" if holds == "boolean" else "number", data)
        if holds in ("datetime64", "datetime", "date"):
            data[~missing] = _days(pd.DatetimeIndex(present))
            return Value("date", data)
        if holds in ("string", "mixed", "mixed-integer") and not any(map(is_list_like, present)):
            return read(cells.map(_cell_text, na_action="ignore").astype("string"))
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"Column {cells.name!r} cannot be read: {error}.") from None
    return Value(holds, data)


def _days(moments: pd.DatetimeIndex) -> np.ndarray:
    """Days since 1970-01-01, by the clock of the moments' own time zone."""
    return (moments.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def _cell_text(cell: Any) -> str:
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    if isinstance(cell, numbers.Real):
        with contextlib.suppress(OverflowError):
            return number_text(float(cell))
    return str(cell)


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()
