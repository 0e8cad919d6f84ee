"""All that an expression can see: a table's columns, and what was learned from the fitted rows."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeVar

import numpy as np

from gdreg.data.formula.columns import Header, listing, read
from gdreg.data.formula.syntax import Node, label
from gdreg.data.formula.values import CATEGORIES, Value, categories, recode, text_numbers
from gdreg.data.inputs import as_frame
from gdreg.data.trouble import refuse_trouble
from gdreg.support.errors import InputError

T = TypeVar("T")


class Scope:
    """A table being evaluated. Give `learned` for new rows, which must be treated as the old."""

    def __init__(self, table: Any, learned: dict[str, Any] | None = None) -> None:
        self.frame = as_frame(table)
        self.header = Header(self.frame)
        self.fitting = learned is None
        self.learned = dict(learned or {})
        self.undefined: list[tuple[Value, str, np.ndarray]] = []  # argument, call, rows
        self._values: dict[str, Value] = {}

    def require(self, names: Iterable[str]) -> None:
        """Refuse these columns if one is absent, or was noted as faulty when its file was read."""
        taken: dict[int, str] = {}
        for name in names:
            other = taken.setdefault(self.header.find(name), name)
            if other != name:
                raise InputError(f"The table needs two columns {other!r} and {name!r}; it has one.")
        refuse_trouble(self.frame, self.frame.columns[list(taken)].tolist())

    def column(self, name: str) -> Value:
        if name not in self._values:
            cells = self.frame.iloc[:, self.header.find(name)]
            value = self._read(cells, label(Node("column", name)))
            levels = () if value.kind == "text" else value.levels
            fitted = self.learn(value.label, lambda: (value.kind, levels))
            self._values[name] = value if self.fitting else self._conform(value, *fitted)
        return self._values[name]

    def _read(self, cells: Any, name: str) -> Value:
        """New times are shown in the zone of the fit. A fit that stored none ignored zones."""
        key = f"time zone of {name}"
        value = read(cells, not self.fitting and key not in self.learned)._replace(label=name)
        if value.kind != "date" or value.missing.all():
            return value
        zone = self.learn(key, lambda: value.zone) if self.fitting else self.learned.get(key)
        if zone is None and value.zone is not None:
            raise InputError(
                f"{name} had no time zone in the fit, but the new rows have one. Convert them to "
                "the clock of the fit with .dt.tz_convert(zone).dt.tz_localize(None)."
            )
        if zone is not None and value.zone is None:
            raise InputError(
                f"{name} had the time zone {zone} in the fit, but the new rows have none. Give "
                f"them theirs, as with .dt.tz_localize({zone!r})."
            )
        return value._replace(zone=zone)

    def learn(self, key: str, compute: Callable[[], T]) -> T:
        """What `compute` gave on the fitted rows: a mean, say, which new rows must not change."""
        if key not in self.learned:
            self.learned[key] = compute()
        return self.learned[key]

    def row(self, rows: np.ndarray) -> str:
        """The first of the marked rows, by the table's own label."""
        first = int(np.argmax(rows))
        return f"row {self.frame.index[first : first + 1].tolist()[0]!r}"

    def cell(self, value: Value, rows: np.ndarray) -> str:
        """What the first of the marked rows holds, and where."""
        held = value.data.flat[np.argmax(rows)]
        shown = repr(value.levels[int(held)]) if value.kind in CATEGORIES else f"{held:g}"
        return f"{shown} in {self.row(rows)}" if value.data.ndim else shown

    def refuse_infinite(self, value: Value) -> None:
        if (infinite := np.isinf(value.data)).any():
            raise InputError(
                f"{value.label} is {self.cell(value, infinite)}. Every value must be finite: "
                "correct that row, or leave it out."
            )

    def known_levels(self, value: Value, levels: tuple[str, ...]) -> Value:
        """Recode to the levels of the fit, refusing any other."""
        value = categories(value)
        known = recode(value, levels)
        if (unseen := known.missing & ~value.missing).any():
            raise InputError(
                f"{value.label} is {self.cell(value, unseen)}, a level that the fit has not seen. "
                f"Its levels are {listing(levels)}."
            )
        return known

    def _conform(self, value: Value, kind: str, levels: tuple[str, ...]) -> Value:
        """A new column, as the kind that it was in the fit."""
        if value.missing.all():
            return value._replace(kind=kind, levels=levels)
        if kind in CATEGORIES and value.kind in (*CATEGORIES, "number", "logical", "date"):
            value = categories(value) if kind == "text" else self.known_levels(value, levels)
            return value._replace(kind=kind)
        if value.kind != kind and (value.kind, kind) != ("logical", "number"):
            self._refuse_kind(value, kind)
        return value._replace(kind=kind)

    def _refuse_kind(self, value: Value, kind: str) -> NoReturn:
        was = {"number": "numbers", "logical": "True and False", "date": "dates"}.get(kind, kind)
        now = f"{value.kind} values"
        if value.kind in CATEGORIES:
            words = ~value.missing & np.isnan(text_numbers(value))
            now = f"text ({self.cell(value, words if words.any() else ~value.missing)})"
        raise InputError(f"{value.label} held {was} in the fit, but the new rows hold {now}.")
