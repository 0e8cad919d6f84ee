"""The functions that a formula can call. FUNCTIONS is the whole list.

Each takes the Call, then R's arguments under R's names (na_rm for na.rm).
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from gdreg.data.formula.calls import Call
from gdreg.data.formula.columns import listing
from gdreg.data.formula.conversions import as_date, as_numeric
from gdreg.data.formula.polynomials import Polynomials, orthonormal
from gdreg.data.formula.values import (
    CATEGORIES,
    Value,
    coded,
    levels_used,
    logical,
    number,
    recode,
)
from gdreg.support.errors import InputError, refuse_oversize

_TRUE, _FALSE, _ZERO, _ONE = logical(True), logical(False), number(0), number(1)
_HIGHEST_DEGREE = 100


def _elementwise(function: Callable[[np.ndarray], np.ndarray], call: Call, x: Value) -> Value:
    result = number(function(call.numbers(x)))
    call.scope.undefined.append((x, call.label, result.missing & ~x.missing))
    return result


def _log(call: Call, x: Value, base: Value | None = None) -> Value:
    if base is None:
        return _elementwise(np.log, call, x)
    size = call.setting(base)
    exact = {2.0: np.log2, 10.0: np.log10}.get(size)
    return _elementwise(exact or (lambda data: np.log(data) / np.log(size)), call, x)


def _round(call: Call, x: Value, digits: Value = _ZERO) -> Value:
    """The nearer neighbour as floats, and the even one in a tie: R rounds 0.15 to 0.1."""
    data, units = call.numbers(x), np.power(10.0, np.rint(call.setting(digits)))
    steps = np.floor(data * units)
    down, up = steps / units, np.ceil(data * units) / units
    lower = np.where(data - down == up - data, steps % 2 == 0, data - down < up - data)
    return number(np.where(np.isfinite(down), np.where(lower, down, up), data))


def _pairwise(function: np.ufunc, call: Call, x: Value, y: Value) -> Value:
    return number(function(call.numbers(x), call.numbers(y)))


def _ifelse(call: Call, test: Value, yes: Value, no: Value) -> Value:
    call.scope.undefined.clear()  # ifelse(x > 0, log(x), NA) is how one steps around log(-1)
    if yes.kind in CATEGORIES or no.kind in CATEGORIES:
        yes, no = call.categories(yes), call.categories(no)
        yes, no = (recode(branch, yes.levels + no.levels) for branch in (yes, no))
        kind, a, b = "text", yes.data, no.data
    else:
        kind = yes.kind if yes.kind == no.kind else "number"
        a, b = call.numbers(yes), call.numbers(no)
    chosen = np.where(call.numbers(test) != 0, a, b)
    return Value(kind, np.where(test.missing, np.nan, chosen), yes.levels)


def _summary(function: Callable, call: Call, x: Value, *, na_rm: Value = _FALSE) -> Value:
    def compute() -> float:
        if not call.setting(na_rm) and call.column(x).missing.any():
            raise InputError(
                f"{call.label} is undefined, because {x.label} is missing in "
                f"{call.scope.row(x.missing)}. Write {call.label[:-1]}, na.rm = TRUE)."
            )
        return float(function(call.sample(x)))

    return number(call.scope.learn(call.label, compute))


def _spread(deviations: np.ndarray) -> float:
    """√(Σd² / (m − 1)), without squaring numbers as large as 1e200."""
    unit = abs(deviations).max() or 1.0
    return unit * np.sqrt(np.sum((deviations / unit) ** 2) / (len(deviations) - 1))


def _scale(call: Call, x: Value, center: Value = _TRUE, scale: Value = _TRUE) -> Value:
    def compute() -> tuple[float, float]:
        sample, shift, divisor = call.sample(x), call.setting(center), call.setting(scale)
        if center.kind == "logical" and shift:
            shift = np.clip(sample.mean(), sample.min(), sample.max())  # exact for a constant
        if scale.kind == "logical":
            divisor = _spread(sample - shift) if divisor else 1.0
        if not abs(divisor) > 0:
            raise InputError(f"{call.label} divides by zero: {x.label} has no spread.")
        return shift, divisor

    shift, divisor = call.scope.learn(call.label, compute)
    return number((call.numbers(x) - shift) / divisor)


def _poly(call: Call, x: Value, degree: Value = _ONE, *, raw: Value = _FALSE) -> Value:
    if degree.data.ndim or call.setting(degree) not in range(1, _HIGHEST_DEGREE + 1):
        raise InputError(
            f"{call.label} takes one column and a whole degree from 1 to {_HIGHEST_DEGREE}."
        )
    data, highest = call.numbers(call.column(x)), int(degree.data)
    refuse_oversize(len(data), highest, call.label)
    if call.setting(raw):
        return number(data[:, None] ** np.arange(1.0, highest + 1))

    def compute() -> Polynomials:
        sample = call.sample(x)
        if (distinct := len(np.unique(sample))) <= highest:
            raise InputError(
                f"{call.label} needs {highest + 1} different values, and {x.label} has "
                f"{distinct}. Lower the degree."
            )
        return orthonormal(sample, highest)

    return number(call.scope.learn(call.label, compute).at(data))


def _factor(
    call: Call,
    x: Value,
    levels: list[Value] | None = None,
    labels: list[Value] | None = None,
    *,
    ordered: Value | None = None,
) -> Value:
    is_ordered = x.kind == "ordered" if ordered is None else call.setting(ordered)
    x = call.categories(call.column(x))
    seen = call.scope.learn(call.label, lambda: levels_used(x))
    order = seen if levels is None else tuple(map(call.level, levels))
    names = order if labels is None else tuple(map(call.level, labels))
    if len(set(order)) != len(order):
        raise InputError(f"{call.label} lists a level twice.")
    if len(names) != len(order):
        raise InputError(f"{call.label} needs one label for each of {listing(order)}.")
    x = recode(call.scope.known_levels(x, tuple(dict.fromkeys(order + seen))), order)
    factor = coded("ordered" if is_ordered else "factor", x.data, names)
    return factor._replace(integers=x.integers and levels is None and labels is None)


def _relevel(call: Call, x: Value, ref: Value) -> Value:
    is_position = ref.kind == "number" and (x.kind in CATEGORIES)
    x = _factor(call, x, ordered=_FALSE)
    if is_position and call.setting(ref) in range(1, len(x.levels) + 1):
        return recode(x, (x.levels[int(ref.data) - 1], *x.levels))
    if is_position or call.level(ref) not in x.levels:
        raise InputError(f"In {call.label}, ref must be one of {listing(x.levels)}, in quotes.")
    return recode(x, (call.level(ref), *x.levels))


_ELEMENTWISE: dict[str, np.ufunc] = {
    "sqrt": np.sqrt, "exp": np.exp, "log2": np.log2, "log10": np.log10, "log1p": np.log1p,
    "abs": np.abs, "sign": np.sign, "floor": np.floor, "ceiling": np.ceil, "sin": np.sin,
    "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
}  # fmt: skip
SUMMARIES: dict[str, Callable] = {
    "mean": np.mean, "median": np.median, "min": np.min, "max": np.max,
    "sd": lambda x: _spread(x - x.mean()),
}  # fmt: skip
FACTORS = ("factor", "as.factor", "ordered", "relevel")
FUNCTIONS: dict[str, Callable[..., Value]] = {
    "I": lambda call, x: x,
    "log": _log,
    **{name: partial(_elementwise, function) for name, function in _ELEMENTWISE.items()},
    "round": _round,
    "pmin": partial(_pairwise, np.minimum),
    "pmax": partial(_pairwise, np.maximum),
    "ifelse": _ifelse,
    "is.na": lambda call, x: logical(x.missing),
    **{name: partial(_summary, function) for name, function in SUMMARIES.items()},
    "scale": _scale,
    "poly": _poly,
    "factor": _factor,
    "as.factor": lambda call, x: _factor(call, x),
    "ordered": partial(_factor, ordered=_TRUE),
    "relevel": _relevel,
    "as.numeric": as_numeric,
    "as.Date": as_date,
}
