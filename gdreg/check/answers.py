"""Reading what a function returned, holding it against the right answer, and writing it down."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gdreg.check.exercises import Arguments
from gdreg.check.reference import Array

TOLERANCE = 1e-6  # relative; admits any order of summation, and a guard such as std + 1e-8
SINGLE_TOLERANCE = 2e-3  # where an argument is in float32
MOST_ENTRIES = 1_000_000
_DEEPEST = 6


def is_bounded(value: Any) -> bool:
    """False for a huge value, and for a list that holds itself, which NumPy would try to expand."""
    level, count = [value], 0
    for _ in range(_DEEPEST):
        nested = [item for item in level if isinstance(item, list | tuple | range)]
        count += sum(map(len, nested))
        count += sum(item.size for item in level if isinstance(item, np.ndarray))
        if count > MOST_ENTRIES or not nested:
            return count <= MOST_ENTRIES
        level = [inner for item in nested for inner in item]
    return False


def numbers(value: Any) -> Array | None:
    """`value` as floats, or None if it is anything but real numbers in a regular shape."""
    try:
        if not is_bounded(value):
            return None
        array = np.asarray(value)
        if array.dtype.kind == "O":
            return np.array([float(item + 0) for item in array.flat]).reshape(array.shape)
        return array.astype(float) if array.dtype.kind in "iuf" else None
    except (TypeError, ValueError, OverflowError, FloatingPointError):
        return None


def dimensions(value: Any) -> int:
    """Those of an array of numbers, and 0 for anything else."""
    values = numbers(value)
    return 0 if values is None else values.ndim


def close(got: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    if got is None or np.shape(got) != np.shape(expected) or not np.size(got):
        return False
    size = np.abs(expected).max()
    return bool(np.isfinite(size) and np.abs(got - expected).max() <= tolerance * size + 1e-12)


def same(got: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether two values agree. A list, a tuple and an array of the same things are alike.

    >>> same(([1, 2], "a"), (np.array([1.0, 2.0]), "a")), same([[1], [2]], [1, 2])
    (True, False)
    """
    if isinstance(expected, Mapping):
        keyed = isinstance(got, Mapping) and got.keys() == expected.keys()
        return keyed and all(same(got[key], expected[key], tolerance) for key in expected)
    if expected is None or isinstance(expected, str | bool | np.bool_):
        kind = bool | np.bool_ if isinstance(expected, bool | np.bool_) else type(expected)
        return isinstance(got, kind) and bool(got == expected)
    right = None if isinstance(expected, tuple) else numbers(expected)
    if right is not None:
        return _same_numbers(numbers(got), right, tolerance)
    yours, theirs = _items(got), _items(expected)
    if theirs is None:
        return type(got) is type(expected) and bool(got == expected)
    if yours is None or len(yours) != len(theirs):
        return False
    return all(same(a, b, tolerance) for a, b in zip(yours, theirs, strict=True))


def _same_numbers(got: Array | None, expected: Array, tolerance: float) -> bool:
    if got is None or got.shape != expected.shape:
        return False
    finite = np.isfinite(expected)
    if finite.all():
        return not finite.size or _each_close(got, expected, tolerance)
    gaps_agree = np.array_equal(got[~finite], expected[~finite], equal_nan=True)
    return gaps_agree and _same_numbers(got[finite], expected[finite], tolerance)


def _each_close(got: Array, expected: Array, tolerance: float) -> bool:
    """Beside large entries a small one may have lost digits to rounding, but not all of them."""
    noise = min(1e-3 * tolerance * np.abs(expected).max(), 1e3 * tolerance) + 1e-12
    return close(got, expected, tolerance) and np.allclose(got, expected, 1e3 * tolerance, noise)


def _items(value: Any) -> list[Any] | None:
    if isinstance(value, list | tuple):
        return list(value)
    return list(np.asarray(value)) if getattr(value, "ndim", 0) else None


def is_right(problem: Arguments, answer: Any, value: Any) -> bool:
    single = any(getattr(argument, "dtype", None) == np.float32 for argument in problem.values())
    return same(value, answer, SINGLE_TOLERANCE if single else TOLERANCE)


def shown(value: Any, digits: int = 7) -> str:
    """
    >>> shown((np.array([[1, 2.5]]), 1 / 3, "a"))
    "([[1, 2.5]], 0.3333333, 'a')"
    """
    if isinstance(value, tuple) and is_bounded(value):
        return f"({', '.join(shown(item, digits) for item in value[:8])})"
    if value is None or isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, str):
        return ascii(value[:60])
    array = numbers(value)
    if array is None:
        return f"a {type(value).__name__}"
    if array.ndim == 0:
        return f"{round(float(array), 12) + 0.0:.{digits}g}"
    items = [shown(item, digits) for item in array[:8]]
    if len(array) > 8:
        items.append("...")
    return f"[{', '.join(items)}]"
