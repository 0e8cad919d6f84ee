"""Finding a table's column by name, and reading it as a Value whatever its dtype."""

import contextlib
import datetime
import difflib
import numbers
import unicodedata
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_list_like

from gdreg.data.formula.values import Value, coded, days, number_text
from gdreg.data.inputs import as_frame
from gdreg.support.display import listed
from gdreg.support.errors import InputError

_NUMBERS = ("floating", "integer", "mixed-integer-float", "integer-na", "decimal", "empty")


def new_table(new: Any, variables: tuple[str, ...]) -> pd.DataFrame:
    """New rows as a table. Values without names are taken in the order of `variables`."""
    if isinstance(new, pd.Series):
        several = len(variables) > 1 and any(isinstance(label, str) for label in new.index)
        if several or all(name in new.index for name in variables):
            return new.to_frame().T.infer_objects()
        if len(variables) == 1:
            return new.to_frame(new.name if isinstance(new.name, str) else variables[0])
    if not isinstance(new, pd.Series | np.ndarray | list | tuple | range | numbers.Real):
        return as_frame(new)
    cells = np.array(new, dtype=object, ndmin=1)
    if cells.ndim == 1:
        cells = cells[:, None] if len(variables) == 1 else cells[None]
    if cells.shape[1:] != (len(variables),):
        raise InputError(
            f"New rows without names need a value for each column ({listing(variables)}), in that "
            f"order; got shape {cells.shape}. Or pass a data frame or a dict."
        )
    return pd.DataFrame(cells, columns=list(variables)).infer_objects()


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


def read(cells: pd.Series, ignore_zone: bool = False) -> Value:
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
            data[~missing], zone = _days_and_zone(present, ignore_zone)
            return Value("date", data, zone=zone)
        if holds in ("string", "mixed", "mixed-integer") and not any(map(is_list_like, present)):
            return read(cells.map(_cell_text, na_action="ignore").astype("string"))
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"Column {cells.name!r} cannot be read: {error}.") from None
    return Value(holds, data)


def _days_and_zone(cells: pd.Series, ignore_zone: bool) -> tuple[np.ndarray, str | None]:
    """Days since 1970-01-01. If the cells have time zones: in UTC, with the name of the first."""
    zoned = [getattr(cell, "tzinfo", None) is not None for cell in cells.iloc[:1]]
    if ignore_zone or not any(zoned):
        return days(pd.DatetimeIndex(cells)), None
    if cells.dtype == object and any(getattr(cell, "tzinfo", None) is None for cell in cells):
        raise ValueError("only some of its times have a time zone")
    first = pd.Timestamp(cells.iloc[0])
    try:
        first.tz_convert(zone := str(first.tzinfo))
    except (KeyError, ValueError):  # It has no name that pandas knows, so its offset must do.
        zone = str(datetime.timezone(first.utcoffset()))
    return days(pd.DatetimeIndex(pd.to_datetime(cells, utc=True))), zone


def _cell_text(cell: Any) -> str:
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    if isinstance(cell, numbers.Real):
        with contextlib.suppress(OverflowError):
            return number_text(float(cell))
    return str(cell)


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()
