"""How a result is pickled: as a version number and plain values, with no name of a module in it.

A record becomes the dict {"record": its name, "fields": {...}}. The other values are Python's own,
and NumPy's and pandas'. So files can move without harm. To rename or change a field, raise VERSION
and convert the older fields in `_restore`.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Any

from gdreg.support.errors import InputError

VERSION = 2  # 0.1.0 pickled the objects themselves: see old_pickles.py

# Every record that a result can hold, and the module that defines it.
HOMES = {
    "Table": "support.display",
    "Problem": "data.problem",
    "ColumnRecipe": "data.column_recipe",
    "Recipe": "data.formula.matrix",
    "Node": "data.formula.syntax",
    "Part": "data.formula.coding",
    "Polynomials": "data.formula.polynomials",
    "Scaling": "objective.scaling",
    "Factor": "objective.factor",
    "Ridge": "objective.factor",
    "Objective": "objective.quadratic",
    "Curvature": "objective.curvature",
    "Standardised": "objective.standardised",
    "Method": "descent.method",
    "Decay": "descent.schedules",
    "StoredRates": "descent.schedules",
    "Descent": "descent.record",
    "Explanation": "descent.explain",
    "Comparison": "comparison.compare",
    "Fit": "inference.fit",
    "Summary": "inference.summary",
    "Validation": "validation.result",
    "Verdict": "check.judge",
    "Results": "check.results",
    "Explorer": "plot.explorer.page",
}


class Stored:
    """An immutable dataclass that pickles in this form. Its name must be in HOMES."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (VERSION, as_plain(self))

    def __copy__(self, _: Any = None) -> Any:
        return self  # it cannot change

    __deepcopy__ = __copy__

    def _to_store(self) -> dict[str, Any]:
        return _fields_of(self)

    @classmethod
    def _from_store(cls, fields: dict[str, Any]) -> Any:
        return cls(**fields)


def _restore(version: int, plain: Any) -> Any:
    if version > VERSION:
        raise InputError(
            f"This result was pickled by a later gdreg, in format {version}. This one reads "
            f"formats up to {VERSION}: upgrade it."
        )
    return _from_plain(plain)


# Pickles call it as gdreg._restore, which is the one name that must never move.
_restore.__module__ = "gdreg"


def as_plain(value: Any) -> Any:
    if type(value).__module__.startswith("gdreg."):
        name = type(value).__name__
        if name not in HOMES:
            raise TypeError(f"{name} cannot be stored: it is not in {__name__}.HOMES.")
        stored = value._to_store() if isinstance(value, Stored) else _fields_of(value)
        return {"record": name, "fields": {key: as_plain(item) for key, item in stored.items()}}
    if type(value) in (tuple, list):
        return type(value)(map(as_plain, value))
    if isinstance(value, Mapping):
        return {"record": "dict", "fields": {key: as_plain(item) for key, item in value.items()}}
    return value


def make_record(name: str, fields: dict[str, Any]) -> Any:
    """The record of this name. Its arrays are read-only, as they were before they were stored."""
    for value in fields.values():
        if hasattr(value, "setflags") and value.ndim:
            value.setflags(write=False)
    kind = getattr(import_module(f"gdreg.{HOMES[name]}"), name)
    return kind._from_store(fields) if issubclass(kind, Stored) else kind(**fields)


def _from_plain(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(_from_plain, value))
    if isinstance(value, dict):
        stored = {key: _from_plain(item) for key, item in value["fields"].items()}
        return stored if value["record"] == "dict" else make_record(value["record"], stored)
    return value


def _fields_of(record: Any) -> dict[str, Any]:
    """Of a dataclass or a named tuple."""
    if is_dataclass(record):
        return {field.name: getattr(record, field.name) for field in fields(record)}
    return dict(record._asdict())
