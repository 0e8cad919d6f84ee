"""Columns that are not what the formula takes them for, each refused with its remedy."""

import re

import numpy as np

from gdreg.data.formula.scope import Scope
from gdreg.data.formula.values import CATEGORIES, Value, per_level, text_numbers
from gdreg.support.errors import InputError

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}|(19|20)\d\d[-/](0\d|1[0-2])"
    rf"|(\d\d?[- ])?{_MONTH}[- ](\d\d?,? )?\d{{2,4}})([ T]\d.*)?",
    re.IGNORECASE,
)
_DRESSED_NUMBER = re.compile(r"[-+(]?[$£€¥]? ?-?\d[\d,. ]*[%$£€)]?")


def numbers(scope: Scope, value: Value, user: str) -> np.ndarray:
    """The value's numbers, with TRUE as 1. `user` is what needs them, for the message."""
    if value.kind in ("number", "logical"):
        return value.data
    refuse_unusable(value)
    if value.kind == "text" and value.data.ndim:
        _refuse_disguised(scope, value, "")
    holds = "text" if value.kind == "text" else "categories"
    example = "" if value.missing.all() else f" ({scope.cell(value, ~value.missing)})"
    advice = "" if value.data.ndim else " A column's name goes in backticks, not quotes."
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


def refuse_false_factor(scope: Scope, value: Value, from_dot: bool) -> None:
    """Refuse a text column that would get a coefficient per value by accident."""
    name = value.label
    leave_out = f" To leave it out, write . - {name} in the formula." if from_dot else ""
    keep = f". - {name} + factor({name})" if from_dot else f"factor({name})"
    remedies = f"{leave_out} If its values really are categories, write {keep}."
    _refuse_disguised(scope, value, remedies)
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


def _refuse_disguised(scope: Scope, value: Value, remedies: str) -> None:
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
    elif (dates := matching(_DATE)).sum() > half:
        problem = (
            f"{name} holds dates as text ({scope.cell(value, dates)}). "
            f"Write as.numeric(as.Date({name})) for a trend per day."
        )
    elif numeric.sum() > half:
        others = f" (one of {stray.sum():,} such cells)" if stray.sum() > 1 else ""
        problem = (
            f"{name} is mostly numbers, but has {scope.cell(value, stray)}{others}. "
            "Correct the cell, or make it a missing value."
        )
    elif (dressed := matching(_DRESSED_NUMBER) & stray).sum() + numeric.sum() > half:
        problem = (
            f"{name} holds numbers stored as text ({scope.cell(value, dressed)}). "
            "Remove the symbols and separators, and convert the column with pandas.to_numeric."
        )
    else:
        return
    raise InputError(problem + remedies)
