"""The numbers that some variables hold at one moment, whatever they are wrapped in."""

import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import is_dataclass
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from types import SimpleNamespace
from typing import Any

import numpy as np

from gdreg.check.answers import numbers
from gdreg.check.reference import Array
from gdreg.check.student import is_students

Snapshot = dict[str, Array]
_FEWEST_POINTS = 4  # in a dictionary of data. One with fewer numbers may hold coefficients
_MOST_PARTS = 40  # of a dictionary or an object


def snapshot(
    values: Mapping[str, Any], labels: Collection[str] = (), largest: int = sys.maxsize
) -> Snapshot:
    """A copy of the numbers in some variables. `labels` may name columns of a data frame.

    >>> snapshot({"fit": {"w": [1, 2]}, "title": "a line"})
    {'fit.w': array([1., 2.])}
    """
    found = {}
    for variable, value in values.items():
        for name, part in _parts(variable, value, labels, 2):
            if isinstance(part, float):
                array: Any = np.array(part, float)
            elif type(part).__name__ == "MaskedArray":  # NumPy loads its module only on demand
                array = part.astype(float).filled(np.nan)
            elif isinstance(part, np.ndarray) and part.dtype.kind in "iuf":
                array = np.array(part, float) if part.size <= largest else None
            else:
                array = numbers(part)
            if array is not None:
                found[name] = array
    return found


def _parts(name: str, value: Any, labels: Collection[str], depth: int) -> Iterator[tuple[str, Any]]:
    """A value, or the values inside a dictionary, an object, a data frame or a list of records."""
    if isinstance(value, float | int | np.ndarray | np.generic):
        yield name, value
    elif hasattr(value, "select_dtypes") and not isinstance(value, type):
        columns = [label for label in value.columns if label in labels]
        yield from ((f"{name}.{label}", value[label].to_numpy()) for label in columns)
        yield name, value.select_dtypes(["number", "bool"]).to_numpy(float)
    elif isinstance(value, list | tuple) and value and isinstance(value[0], float | int):
        yield name, value
    elif isinstance(value, list | tuple) and value and (first := _fields(value[0])):
        for key in first:
            yield f"{name}.{key}", [_fields(each).get(key) for each in value]
    elif isinstance(value, dict) and len(value) >= _FEWEST_POINTS and all(map(_is_number, value)):
        yield name, list(value.items())  # a target for each x
    elif fields := _fields(value):
        for key, part in fields.items() if depth else ():
            yield from _parts(f"{name}.{key}", part, labels, depth - 1)
    elif isinstance(value, list | tuple) and 0 < len(value) < 4 and numbers(value) is None:
        for i, part in enumerate(value) if depth else ():
            yield from _parts(f"{name}.{i}", part, labels, depth - 1)
    elif isinstance(value, list | tuple | range | Real | Decimal) or hasattr(
        type(value), "__array__"
    ):
        yield name, value


def _fields(value: Any) -> Mapping[Any, Any]:
    if not isinstance(value, dict):
        if not _is_record(value.__class__):
            return {}
        shared = {name: each for name, each in vars(type(value)).items() if _is_number(each)}
        value = shared | getattr(value, "__dict__", {})
    return value if len(value) <= _MOST_PARTS else {}


@lru_cache(maxsize=64)
def _is_record(kind: Any) -> bool:
    return kind is SimpleNamespace or is_dataclass(kind) or is_students(kind)


def scalars(values: Mapping[str, Any]) -> dict[str, float]:
    """The single numbers among some variables, and both of any pair, such as Adam's betas."""
    parts = dict(pair for name in values for pair in _parts(name, values[name], (), 2))
    for name, value in list(parts.items()):
        if type(value) is tuple and len(value) == 2:
            parts |= {f"{name}.0": value[0], f"{name}.1": value[1]}
    return {name: float(value) for name, value in parts.items() if _is_number(value)}


def has_float32(values: Mapping[str, Any]) -> bool:
    parts = (part for name in values for _, part in _parts(name, values[name], (), 2))
    return any(getattr(part, "dtype", None) == np.float32 for part in parts)


def _is_number(value: Any) -> bool:
    is_number = isinstance(value, Real | Decimal) and not isinstance(value, bool)
    return is_number and bool(abs(value) < 1e300)


def columns_in(variables: Snapshot) -> Iterator[Array]:
    """Every vector, and every column of a table. A wide table gives its rows as well."""
    for values in (each.squeeze() for each in variables.values()):
        if values.ndim == 1:
            yield values
        elif values.ndim == 2:
            yield from values.T
            if len(values) < values.shape[1]:
                yield from values
