"""R's operators on values. A missing operand gives a missing result, as in R."""

import numpy as np

from gdreg.data.formula.calls import Call
from gdreg.data.formula.comparisons import COMPARISONS, compare
from gdreg.data.formula.conversions import on_one_clock
from gdreg.data.formula.values import Value, logical, number
from gdreg.support.errors import InputError

_ARITHMETIC: dict[str, np.ufunc] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power,
    "%%": np.mod, "%/%": np.floor_divide,
}  # fmt: skip


def prefix(call: Call, symbol: str, value: Value) -> Value:
    x = call.numbers(value)
    if symbol == "!":
        return logical(x == 0, value.missing)
    return number(-x if symbol == "-" else x)


def binary(call: Call, symbol: str, left: Value, right: Value) -> Value:
    if symbol in COMPARISONS:
        return compare(call, symbol, left, right)
    if symbol == "-" and left.kind == right.kind == "date":
        return number(np.subtract(*on_one_clock(call, left, right)))
    if symbol not in (*_ARITHMETIC, "&", "|"):
        raise InputError(f"{symbol} cannot be used in {call.label}.")
    a, b = call.numbers(left), call.numbers(right)
    if symbol in _ARITHMETIC:
        return number(_ARITHMETIC[symbol](a, b))
    # One side can settle the answer: FALSE & NA is FALSE, and TRUE | NA is TRUE.
    missing = left.missing | right.missing
    if symbol == "&":
        false = (a == 0) | (b == 0)
        return logical(~false, missing & ~false)
    true = (abs(a) > 0) | (abs(b) > 0)
    return logical(true, missing & ~true)
