"""What an expression evaluates to, and how R spells and sorts levels."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

CATEGORIES = ("text", "factor", "ordered")
_NUMBER = re.compile(r" *[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)? *")

# The Unicode collation order, which R follows in an English locale; digits and letters come after.
_PUNCTUATION = "\t\n\r _-\u2013\u2014,;:!?.'\u2018\u2019\"()[]{}@*/\\&#%`^\u00b0+\u00b1<=>|~$£¥€"
_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i"})


class Value(NamedTuple):
    """One number per row, or a single one (0-d), or a matrix from poly(). NaN means missing.

    kind                        data
    "number"                    the numbers
    "logical"                   0 and 1
    "text", "factor", "ordered" positions in `levels`, whose order means nothing for "text"
    "date"                      days since 1970-01-01, in UTC if there is a `zone`
    any other, like "complex"   zeros: all that can be asked is which rows are missing
    """

    kind: str
    data: np.ndarray
    levels: tuple[str, ...] = ()
    label: str = ""
    integers: bool = False  # R names the level of an integer 100000, and that of a float 1e+05
    zone: str | None = None  # the time zone in which dates are shown

    @property
    def missing(self) -> np.ndarray:
        cells = np.isnan(self.data)
        return cells.any(axis=1) if cells.ndim == 2 else cells


def number(data: np.ndarray | float) -> Value:
    return Value("number", np.asarray(data, dtype=float))


def logical(truth: np.ndarray | bool, missing: np.ndarray | bool = False) -> Value:
    return Value("logical", np.where(missing, np.nan, truth))


def coded(kind: str, codes: np.ndarray, labels: Sequence[str]) -> Value:
    """Categories from positions in `labels` (-1 for missing). Equal labels are one level."""
    return recode(Value(kind, np.where(codes < 0, np.nan, codes), tuple(labels)), labels)


def per_level(value: Value, entries: Sequence[float] | np.ndarray) -> np.ndarray:
    """Give each row the entry of its level, or NaN if it has none."""
    table = np.append(np.asarray(entries, dtype=float), np.nan)
    return np.asarray(table[np.where(value.missing, -1, value.data).astype(np.intp)])


def text_numbers(value: Value) -> np.ndarray:
    """The number that each row's text spells, or NaN."""
    return per_level(value, [spelled_number(level) for level in value.levels])


def spelled_number(text: str) -> float:
    return float(text) if _NUMBER.fullmatch(text) else np.nan


def recode(value: Value, levels: Iterable[str]) -> Value:
    """The same categories under another list of levels. Any not in the list become missing."""
    place = {level: i for i, level in enumerate(dict.fromkeys(levels))}
    data = per_level(value, [place.get(level, np.nan) for level in value.levels])
    return value._replace(data=data, levels=tuple(place))


def categories(value: Value) -> Value:
    """Any value as categories: 6.0 becomes the level "6", and true the level "TRUE"."""
    if value.kind in CATEGORIES:
        return value
    if value.kind == "logical":
        return value._replace(kind="factor", levels=("FALSE", "TRUE"))
    if value.zone:
        value = value._replace(data=local_days(value))
    distinct = np.unique(value.data[~value.missing])
    spell = _date_text if value.kind == "date" else number_text
    codes = np.where(value.missing, -1, np.searchsorted(distinct, value.data))
    factor = coded("factor", codes, [spell(x) for x in distinct])
    return factor._replace(label=value.label, integers=value.integers)


def levels_used(value: Value) -> tuple[str, ...]:
    """The levels that occur, in R's order. The first is the baseline."""
    counts = np.bincount(value.data[~value.missing].astype(np.intp))
    used = [value.levels[i] for i in np.flatnonzero(counts)]
    return tuple(sorted(used, key=alphabetical) if value.kind == "text" else used)


def alphabetical(text: str) -> tuple:
    """A sort key for dictionary order, the same in every locale: letters, accents, then case.

    >>> sorted(["B", "C", "a", "b", "_z", "10", "2"], key=alphabetical)
    ['_z', '10', '2', 'a', 'b', 'B', 'C']
    """
    accented = unicodedata.normalize("NFKD", text.casefold())
    plain = [c for c in accented.translate(_LETTERS) if not unicodedata.combining(c)]
    letters = [(c.isalnum(), _PUNCTUATION.find(c) % 100, c) for c in plain]
    return letters, accented, [c.isupper() for c in text], text


def number_text(x: float) -> str:
    """A number as R writes it: 15 digits at most, with an exponent only if that is shorter.

    >>> [number_text(x) for x in (1.0, 0.5, 0.1 + 0.2, 100000.0, 123456.0, 0.0001)]
    ['1', '0.5', '0.3', '1e+05', '123456', '1e-04']
    """
    if math.isinf(x):
        return "Inf" if x > 0 else "-Inf"
    mantissa, exponent = f"{x + 0.0:.14e}".split("e")
    mantissa = mantissa.rstrip("0")
    decimals = max(0, len(mantissa.partition(".")[2]) - int(exponent))
    return min(f"{x + 0.0:.{decimals}f}", f"{mantissa.rstrip('.')}e{exponent}", key=len)


def text_days(text: str, layout: str | None) -> float:
    """Days since 1970-01-01 as the text writes them, by default in the ISO layout; else NaN."""
    try:
        moment = datetime.strptime(text, layout) if layout else datetime.fromisoformat(text)
    except (ValueError, re.error):
        return np.nan
    return (moment.replace(tzinfo=None) - datetime(1970, 1, 1)) / timedelta(days=1)


def days(moments: pd.DatetimeIndex) -> np.ndarray:
    """Days since 1970-01-01 on the moments' own clock, whatever their time zone."""
    return (moments.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def local_days(dates: Value) -> np.ndarray:
    """The days by the clock of the dates' time zone, which decides on which day an instant is."""
    if dates.zone is None:
        return dates.data
    ticks = np.round(dates.data.ravel() * 86_400e6).astype("datetime64[us]")
    return days(pd.DatetimeIndex(ticks, tz="UTC").tz_convert(dates.zone)).reshape(dates.data.shape)


def _date_text(day: float) -> str:
    moment = np.datetime64(round(day * 86400), "s")
    return str(moment).replace("T", " ").removesuffix(" 00:00:00")
