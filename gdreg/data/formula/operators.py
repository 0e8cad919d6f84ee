"""R's operators on values. A missing operand gives a missing result, as in R."""

import numpy as np

from gdreg.data.formula.calls import Call
from gdreg.data.formula.conversions import moments
from gdreg.data.formula.mistakes import refuse_unusable
from gdreg.data.formula.values import (
    CATEGORIES,
    Value,
    alphabetical,
    categories,
    logical,
    number,
    recode,
)
from gdreg.support.errors import InputError

_ARITHMETIC: dict[str, np.ufunc] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power,
    "%%": np.mod, "%/%": np.floor_divide,
}  # fmt: skip
_COMPARISONS: dict[str, np.ufunc] = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater,
    ">=": np.greater_equal,
}  # fmt: skip


def prefix(call: Call, symbol: str, value: Value) -> Value:
    x = call.numbers(value)
    return logical(x == 0, value.missing) if symbol == "!" else number(-x if symbol == "-" else x)


def binary(call: Call, symbol: str, left: Value, right: Value) -> Value:
    if symbol in _COMPARISONS:
        a, b = _comparable(call, left, right, symbol not in ("==", "!="))
        return logical(_COMPARISONS[symbol](a, b), left.missing | right.missing)
    if symbol == "-" and left.kind == right.kind == "date":
        return number(left.data - right.data)
    if symbol not in (*_ARITHMETIC, "&", "|"):
        raise InputError(f"{symbol} cannot be used in {call.label}.")
    a, b = call.numbers(left), call.numbers(right)
    if symbol in _ARITHMETIC:
        return number(_ARITHMETIC[symbol](a, b))
    # One side can settle the answer: FALSE & NA is FALSE, and TRUE | NA is TRUE.
    settled = (a == 0) | (b == 0) if symbol == "&" else (abs(a) > 0) | (abs(b) > 0)
    return logical(settled == (symbol == "|"), (left.missing | right.missing) & ~settled)


def among(call: Call, value: Value, choices: list[Value]) -> Value:
    """x %in% c(...), which is never missing: NA is only among a list that has NA."""
    found = np.zeros(value.data.shape, dtype=bool)
    for choice in choices:
        equal = value.missing if choice.missing else binary(call, "==", value, choice).data == 1
        found |= equal
    return logical(found)


def _comparable(call: Call, a: Value, b: Value, ranked: bool) -> tuple[np.ndarray, np.ndarray]:
    """Numbers that compare as the two values do. `ranked` is for <, which needs an order."""
    if "date" in (a.kind, b.kind):
        return moments(call, a), moments(call, b)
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
