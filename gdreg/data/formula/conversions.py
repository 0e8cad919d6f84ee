"""as.numeric and as.Date. A cell that will not convert is an error, where R makes it missing."""

import re
from datetime import datetime, timedelta

import numpy as np

from gdreg.data.formula.calls import Call
from gdreg.data.formula.values import CATEGORIES, Value, number, per_level, text_numbers
from gdreg.support.errors import InputError


def as_numeric(call: Call, x: Value) -> Value:
    if x.kind == "text":
        return number(_converted(call, x, text_numbers(x), "a number"))
    if x.kind in CATEGORIES:
        return number(x.data + 1)  # the level's position, as in R
    return number(x.data if x.kind == "date" else call.numbers(x))


def as_date(call: Call, x: Value, format: Value | None = None) -> Value:
    return Value("date", np.floor(moments(call, x, format and call.level(format))))


def moments(call: Call, x: Value, layout: str | None = None) -> np.ndarray:
    """Days since 1970-01-01, with the time of day as a fraction."""
    if x.kind == "date":
        return x.data
    x = call.categories(x)
    data = per_level(x, [_days(level.strip(), layout) for level in x.levels])
    usual = 'a date like "2024-01-31". For another layout, write as.Date(x, "%d/%m/%Y")'
    return _converted(call, x, data, f"a date in the layout {layout!r}" if layout else usual)


def _days(text: str, layout: str | None) -> float:
    try:
        moment = datetime.strptime(text, layout) if layout else datetime.fromisoformat(text)
    except (ValueError, re.error):
        return np.nan
    return (moment.replace(tzinfo=None) - datetime(1970, 1, 1)) / timedelta(days=1)


def _converted(call: Call, text: Value, data: np.ndarray, wanted: str) -> np.ndarray:
    if (failed := np.isnan(data) & ~text.missing).any():
        raise InputError(f"In {call.label}, {call.scope.cell(text, failed)} is not {wanted}.")
    return data
