"""Columns that are not what the formula takes them for, each refused with its remedy."""

import itertools
import re

import numpy as np

from gdreg.data.formula.scope import Scope
from gdreg.data.formula.values import (
    CATEGORIES,
    Value,
    levels_used,
    per_level,
    text_days,
    text_numbers,
)
from gdreg.support.errors import InputError

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}|(19|20)\d\d[-/](0\d|1[0-2])"
    rf"|(\d\d?[- ])?{_MONTH}[- ](\d\d?,? )?\d{{2,4}})([ T]\d.*)?",
    re.IGNORECASE,
)
_NUMBER_WITH_SYMBOLS = re.compile(r"[-+(]?[$£€¥]? ?-?\d[\d,. ]*[%$£€)]?")
_NUMBER_WITH_UNIT = re.compile(r"[-+]?[\d.,]*\d ?([^\W\d_]{1,8}[/²³\w]{0,3}|°[CF]?)")
_DATE_LAYOUTS = [
    "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%Y/%m/%d", "%Y/%m",
    "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%Y-%m-%d", "%Y-%m",
    "%d.%m.%Y", "%m.%d.%Y", "%d.%m.%y", "%m.%d.%y", "%Y.%m.%d",
    "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y", "%b %Y", "%b-%Y", "%b-%y",
    "%d %B %Y", "%B %d, %Y", "%B %d %Y", "%B %Y",
]  # fmt: skip
_TIME_LAYOUTS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


def numbers(scope: Scope, value: Value, user: str) -> np.ndarray:
    """The value's numbers, with TRUE as 1. `user` is what needs them, for the message."""
    if value.kind in ("number", "logical"):
        return value.data
    refuse_unusable(value)
    if value.kind == "text" and value.data.ndim:
        _refuse_numbers_or_dates(scope, value, "")
    holds = "text" if value.kind == "text" else "categories"
    example = "" if value.missing.all() else f" ({scope.cell(value, ~value.missing)})"
    advice = (
        "" if value.data.ndim else " A column's name goes in backticks, not quotes, or in Q('...')."
    )
    raise InputError(f"{user} needs numbers, but {value.label} holds {holds}{example}.{advice}")


def refuse_unusable(value: Value) -> None:
    """Only numbers, logicals and categories can go into a model."""
    if value.kind == "date":
        raise InputError(
            f"{value.label} holds dates. Write as.numeric({value.label}) for a trend per day, "
            f"or leave it out."
        )
    if value.kind not in ("number", "logical", *CATEGORIES):
        raise InputError(
            f"{value.label} holds {value.kind} values, which are neither real numbers nor "
            "categories. Convert the column, or leave it out."
        )


def refuse_accidental_factor(scope: Scope, value: Value, from_dot: bool) -> None:
    """Refuse a text column that would get a coefficient per value by accident."""
    name = value.label
    leave_out = f" To leave it out, write . - {name} in the formula." if from_dot else ""
    keep = f". - {name} + factor({name})" if from_dot else f"factor({name})"
    remedies = f"{leave_out} If its values really are categories, write {keep}."
    _refuse_numbers_or_dates(scope, value, remedies)
    distinct, rows = len(value.levels), int((~value.missing).sum())
    if from_dot:  # nobody asked for this column by name, so less evidence is enough
        identifies = distinct == rows > 2 or distinct > min(100, max(10, rows / 2))
    else:
        identifies = distinct > max(20, 0.9 * rows)
    if identifies:
        raise InputError(
            f"{name} is text with {distinct:,} different values in {rows:,} rows, like a name or "
            f"an ID, and each would get its own coefficient.{remedies}"
        )


def _refuse_numbers_or_dates(scope: Scope, value: Value, remedies: str) -> None:
    """Refuse text that is mostly numbers or dates."""
    name, present = value.label, ~value.missing
    half = present.sum() / 2

    def matching(pattern: re.Pattern[str]) -> np.ndarray:
        return per_level(value, [bool(pattern.fullmatch(x.strip())) for x in value.levels]) == 1

    numeric = ~np.isnan(text_numbers(value))
    stray = present & ~numeric
    if numeric.any() and not stray.any():
        problem = (
            f"{name} holds numbers stored as text ({scope.cell(value, present)}). "
            f"Write as.numeric({name}), or convert the column with pandas.to_numeric."
        )
    elif (dates := matching(DATE)).sum() > half:
        problem = f"{name} holds dates as text ({scope.cell(value, dates)}). {_date_advice(value)}"
    elif numeric.sum() > half:
        others = f" (one of {stray.sum():,} such cells)" if stray.sum() > 1 else ""
        problem = (
            f"{name} is mostly numbers, but has {scope.cell(value, stray)}{others}. "
            "Correct the cell, or make it a missing value."
        )
    elif (marked := matching(_NUMBER_WITH_SYMBOLS) & stray).sum() + numeric.sum() > half:
        problem = (
            f"{name} holds numbers stored as text ({scope.cell(value, marked)}). "
            "Remove the symbols and separators, and convert the column with pandas.to_numeric."
        )
    elif len(value.levels) > max(3, half) and (units := matching(_NUMBER_WITH_UNIT)).sum() > half:
        problem = (
            f"{name} holds numbers with a unit ({scope.cell(value, units)}). Keep only the digits, "
            "and put the unit in the column's name."
        )
    else:
        return
    raise InputError(problem + remedies)


def _date_advice(value: Value) -> str:
    """The call that converts these very dates, or one for each order of day and month."""
    texts = [level.strip() for level in levels_used(value)]
    if _all_parse(texts, None):
        return f"Write as.numeric(as.Date({value.label})) for a trend per day."
    layouts = map("".join, itertools.product(_DATE_LAYOUTS, _TIME_LAYOUTS))
    calls = [
        f"as.numeric(as.Date({value.label}, '{layout}'))"
        for layout in layouts
        if _all_parse(texts, layout)
    ]
    if not calls:
        return "They are not all in one known layout. Write them all like 2024-01-31."
    if len(calls) > 1 and "'%m" in calls[1]:
        return f"For a trend per day, write {calls[0]} if the day comes first, or {calls[1]}."
    return f"Write {calls[0]} for a trend per day."


def _all_parse(texts: list[str], layout: str | None) -> bool:
    return not any(np.isnan(text_days(text, layout)) for text in texts)
