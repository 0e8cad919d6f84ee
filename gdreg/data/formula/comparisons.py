"""==, < and %in%. A value that the user typed is matched with a column's cells, or refused.

A file's True becomes a truth value and its 01 the number 1, so that a comparison of their text, as
R makes it, would match nothing and give no sign of that.
"""

import re
import unicodedata

import numpy as np

from gdreg.data.formula.calls import Call
from gdreg.data.formula.columns import listing
from gdreg.data.formula.conversions import on_one_clock
from gdreg.data.formula.mistakes import DATE, refuse_unusable
from gdreg.data.formula.values import (
    CATEGORIES,
    Value,
    alphabetical,
    categories,
    logical,
    number,
    number_text,
    recode,
    spelled_number,
)
from gdreg.support.errors import InputError

COMPARISONS: dict[str, np.ufunc] = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater,
    ">=": np.greater_equal,
}  # fmt: skip

_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")


def compare(call: Call, symbol: str, left: Value, right: Value) -> Value:
    ranked = symbol not in ("==", "!=")
    if not ranked and left.data.ndim > right.data.ndim:
        (right,) = _like_cells_of(call, left, [right])
    if not ranked and right.data.ndim > left.data.ndim:
        (left,) = _like_cells_of(call, right, [left])
    a, b = _comparable(call, left, right, ranked)
    return logical(COMPARISONS[symbol](a, b), left.missing | right.missing)


def among(call: Call, value: Value, choices: list[Value]) -> Value:
    """x %in% c(...), which is never missing: NA is only among a list that has NA."""
    present = _like_cells_of(call, value, [choice for choice in choices if not choice.missing])
    if value.kind == "date":
        found = np.zeros(value.data.shape, dtype=bool)
        for choice in present:
            found |= np.equal(*on_one_clock(call, value, choice))
    elif any(each.kind in CATEGORIES for each in (value, *present)):
        levels = {call.level(choice) for choice in present}
        value = call.categories(value)
        found = np.isin(value.data, [i for i, level in enumerate(value.levels) if level in levels])
    else:
        found = np.isin(call.numbers(value), [call.numbers(choice) for choice in present])
    return logical(found | value.missing if len(present) < len(choices) else found)


def _like_cells_of(call: Call, column: Value, typed: list[Value]) -> list[Value]:
    """Single values, as the kind that the column holds."""
    if column.kind in ("number", "logical"):
        return [_from_text(call, column, one) if one.kind == "text" else one for one in typed]
    if column.kind in CATEGORIES and column.data.ndim and call.scope.fitting:
        _refuse_near_misses(call, column, typed)
    return typed


def _from_text(call: Call, column: Value, typed: Value) -> Value:
    text = call.level(typed).strip()
    if column.kind == "logical" and text.upper() in ("TRUE", "FALSE"):
        return logical(text.upper() == "TRUE")
    plain = not np.isnan(spelled_number(text)) and not _MAYBE_THOUSANDS.fullmatch(text)
    if column.kind == "number" and plain:
        return number(spelled_number(text))
    if not call.scope.fitting or column.missing.all():
        return typed
    if column.kind == "logical":
        held, advice = "truth values", "Write TRUE or FALSE"
    else:
        held = f"numbers, such as {call.scope.cell(column, ~column.missing)}"
        advice = "Write the number as it is held, with no quotes, signs or thousands separators"
    raise InputError(
        f"{column.label} holds {held}, so it cannot be matched with the text {text!r}. {advice}. "
        f"For a missing value, write is.na({column.label})."
    )


def _refuse_near_misses(call: Call, column: Value, typed: list[Value]) -> None:
    """Refuse a value that is no level, if it is another spelling of one or of another kind."""
    levels = set(column.levels)
    absent = [one for one in typed if not one.missing and call.level(one) not in levels]
    if not absent or not levels:
        return
    by_key = {_spelling_key(level): level for level in column.levels}
    kinds = {_kind_of(level) for level in levels}
    for one in absent:
        text = call.level(one)
        if meant := by_key.get(_spelling_key(text)):
            raise InputError(f"{column.label} is never {text!r}. Did you mean {meant!r}?")
        if (one.kind != "text" or DATE.fullmatch(text)) and _kind_of(text) not in kinds:
            raise InputError(
                f"{column.label} can never be {one.label or text}: it holds text, such as "
                f"{listing(column.levels[:3])}. Write the value like those, in single quotes."
            )


def _spelling_key(text: str) -> str:
    """The same for texts that differ only in case, in spaces, or in how a number is written."""
    if not np.isnan(value := spelled_number(text)):
        return number_text(value)
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _kind_of(text: str) -> str:
    if not np.isnan(spelled_number(text)):
        return "number"
    if DATE.fullmatch(text):
        return "date, year first" if re.match(r"\d{4}-", text) else "date"
    return "truth value" if text.upper() in ("TRUE", "FALSE") else "word"


def _comparable(call: Call, a: Value, b: Value, ranked: bool) -> tuple[np.ndarray, np.ndarray]:
    """Numbers that compare as the two values do. `ranked` is for <, which needs an order."""
    if "date" in (a.kind, b.kind):
        return on_one_clock(call, a, b)
    refuse_unusable(a)
    refuse_unusable(b)
    texts = [value.kind in CATEGORIES for value in (a, b)]
    if not any(texts):
        return a.data, b.data
    scale = next((value for value in (a, b) if value.kind == "ordered"), None)
    if ranked and scale:
        a, b = (call.scope.known_levels(value, scale.levels) for value in (a, b))
        return a.data, b.data
    if ranked and (a.kind, b.kind) != ("text", "text"):
        call.numbers(a if texts[0] else b)  # refuses: R would rank "10" below 9
    a, b = categories(a), categories(b)
    levels = sorted({*a.levels, *b.levels}, key=alphabetical if ranked else None)
    return recode(a, levels).data, recode(b, levels).data
