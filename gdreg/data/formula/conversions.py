"""as.numeric and as.Date. A cell that will not convert is an error, where R makes it missing."""

from datetime import UTC, datetime, timedelta

import numpy as np

from gdreg.data.formula.calls import Call
from gdreg.data.formula.values import (
    CATEGORIES,
    Value,
    local_days,
    number,
    per_level,
    text_days,
    text_numbers,
)
from gdreg.support.errors import InputError


def as_numeric(call: Call, x: Value) -> Value:
    if x.kind == "text":
        return number(_converted(call, x, text_numbers(x), "a number"))
    if x.kind in CATEGORIES:
        return number(x.data + 1)  # the level's position, as in R
    return number(x.data if x.kind == "date" else call.numbers(x))


def as_date(call: Call, x: Value, format: Value | None = None) -> Value:
    layout = None if format is None else call.level(format)
    return Value("date", np.floor(_clock_days(call, x, layout)))


def on_one_clock(call: Call, a: Value, b: Value) -> tuple[np.ndarray, np.ndarray]:
    """Two sets of times, of which one may be text, as days that can be compared or subtracted.

    A time with no zone is taken to be in the zone of the other.
    """
    a, b = _as_instant(a), _as_instant(b)
    if a.zone and b.zone:
        return a.data, b.data
    return _clock_days(call, a), _clock_days(call, b)


def _as_instant(x: Value) -> Value:
    """One text that gives its offset from UTC, like "2024-01-31 09:00+01:00", as a time."""
    if x.kind == "text" and not x.data.ndim and not np.isnan(text_days(x.levels[0], None)):
        moment = datetime.fromisoformat(x.levels[0])
        if moment.tzinfo:
            since = (moment - datetime(1970, 1, 1, tzinfo=UTC)) / timedelta(days=1)
            return Value("date", np.array(since), zone=str(moment.tzinfo))
    return x


def _clock_days(call: Call, x: Value, layout: str | None = None) -> np.ndarray:
    """Days since 1970-01-01 as a clock and a calendar show them, with the time as a fraction."""
    if x.kind == "date":
        return local_days(x)
    x = call.categories(x)
    data = per_level(x, [text_days(level.strip(), layout) for level in x.levels])
    usual = "a date like 2024-01-31. For another layout, write as.Date(x, '%d/%m/%Y')"
    return _converted(call, x, data, f"a date in the layout {layout!r}" if layout else usual)


def _converted(call: Call, text: Value, data: np.ndarray, wanted: str) -> np.ndarray:
    if (failed := np.isnan(data) & ~text.missing).any():
        raise InputError(f"In {call.label}, {call.scope.cell(text, failed)} is not {wanted}.")
    return data
