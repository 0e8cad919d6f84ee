"""The cells of a --predict file, read in the way that the data's own were.

A few new rows cannot show whether 1.200 is more than a thousand, or whether 01 is a code. The
data's file did, so the new cells are kept as text until each can follow its column in the data.
"""

import contextlib
import fnmatch
import os
import re
import zipfile
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from gdreg.data.formula import column
from gdreg.data.reading import Options, Reading
from gdreg.data.reading.cells import Number, decimal_mark, is_missing, number, shown
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError


class NewRows(NamedTuple):
    reading: Reading
    options: Options  # as they were given for both files
    data_file: str

    def like(self, data: Reading, variables: Sequence[str]) -> pd.DataFrame:
        """The table, with each of the model's `variables` converted as in the data."""
        table = self._named(data, variables)
        rows = table.copy()
        for name in variables:
            label = column(table, name)
            if infer_dtype(table[label]) != "string":  # a bundled table, or no values at all
                continue
            texts = table[label].dropna().unique().tolist()
            values = self._values(data, name, texts)
            rows[label] = table[label].astype(object).map(values)
        return rows

    def _named(self, data: Reading, variables: Sequence[str]) -> pd.DataFrame:
        """With no header, columns are matched by position, if there is only one way to do it."""
        table = self.reading.table
        if self.reading.has_header:
            return table
        columns, width = list(data.table.columns), table.shape[1]
        in_order = list(variables) == [name for name in columns if name in variables]
        names = variables if width == len(variables) and in_order else columns
        if width != len(names):
            raise InputError(
                f"It has no header, so its {counted(width, 'column')} cannot be matched with "
                f"{listed(variables)}. Put the names on its first line."
            )
        if len(variables) == 1 < width and self.reading.sep == ",":
            lines = [",".join(map(str, row)) for row in table.to_numpy()]
            if any(all(number(line, mark) for line in lines) for mark in data.marks | {"."}):
                raise InputError(
                    f"It has no header, so {lines[0]} could be one number or several. Put the "
                    "names on its first line."
                )
        return table.set_axis(list(names), axis=1)

    def _values(self, data: Reading, name: str, texts: list[str]) -> dict[str, Any]:
        """The value of each text that is not a mark for a missing one."""
        marks = self.options.missing or []
        kind = infer_dtype(data.table[name].dropna())
        holds_text = kind in ("string", "categorical")
        levels = set(data.table[name].dropna()) if holds_text else set()
        texts = [t for t in texts if t in levels or not (is_missing(t) or t in marks)]
        if holds_text:
            return {text: text for text in texts}
        if kind == "boolean":
            return {text: {"true": True, "false": False}.get(text.lower(), text) for text in texts}
        mark = self.options.decimal or decimal_mark(texts) or self._decimal_mark_of(data, texts)
        found = {text: _as_number(text, mark, name) for text in texts}
        codes = {code.value for text in marks if (code := number(text, "."))}
        found = {text: cell for text, cell in found.items() if cell.value not in codes}
        unit = data.units.get(name, "")
        signs = {cell.unit for cell in found.values()}
        if "%" in signs and not unit and _shown_as_percent(self.data_file, data.table[name]):
            return {t: c.value / 100 if c.unit == "%" else c.value for t, c in found.items()}
        for text, cell in found.items():
            _refuse_other_unit(text, cell, unit, name)
        return {text: cell.value for text, cell in found.items()}

    def _decimal_mark_of(self, data: Reading, texts: list[str]) -> str | None:
        """The data's decimal mark, unless the new file shows signs of having the other."""
        table = self.reading.table
        sep = self.reading.sep if table.shape[1] > 1 else data.sep
        marks = data.marks | {decimal_mark(table[name].dropna().astype(str)) for name in table}
        if sep != data.sep or not data.marks:
            marks.add("," if sep == ";" else ".")
        sure = [mark for mark in marks if mark]
        if len(sure) != 1:
            return None
        # If the data had no fraction, the separator alone does not make 1.200 thousands.
        groups_digits = any(("." if sure == [","] else ",") in text for text in texts)
        return None if groups_digits and not data.marks else sure[0]


def _as_number(text: str, mark: str | None, name: str) -> Number:
    readings = {m: found for m in ".," if (found := number(text, m))}
    if not readings:
        raise InputError(f"{shown(text)} in column {name!r} is not a number.")
    if len(set(readings.values())) == 1:
        return min(readings.values())
    if mark is None:
        low, high = sorted(found.value for found in readings.values())
        raise InputError(
            f"{shown(text)} in column {name!r} could mean {low:g} or {high:g}, since the decimal "
            f"mark is in doubt. Write it as {low:.4f} or as {high:.0f}."
        )
    return readings[mark]


def _refuse_other_unit(text: str, cell: Number, unit: str, name: str) -> None:
    """$5 may follow 5, and 12 may follow 12%. But 0.12 could be 12% as well as 0.12%."""
    if cell.unit == "%" and unit != "%":
        remedy = f"Write {cell.value / 100:g} if the data holds fractions, or {cell.value:g}"
    elif unit == "%" and not cell.unit and 0 < abs(cell.value) <= 1:
        remedy = f"Write {cell.value * 100:g}% or {cell.value:g}%, as text"
    elif unit and cell.unit and cell.unit != unit:
        remedy = "Convert it"
    else:
        return
    held = f"is in {unit}" if unit else "has no % sign"
    raise InputError(f"{shown(text)} is in column {name!r}, which {held} in the data. {remedy}.")


def _shown_as_percent(file: str, cells: pd.Series) -> bool:
    """Whether the file is an xlsx workbook that formats these numbers as per cent: 0.12 as 12%."""
    values: set[float] = set()
    path = os.path.expanduser(file)
    if not os.path.isfile(path):
        return False
    with contextlib.suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as archive:
        styles = archive.read("xl/styles.xml")
        formats = [b"9", b"10", *re.findall(rb'numFmtId="(\d+)" formatCode="[^"&\\]*%', styles)]
        used = re.findall(rb'<xf [^>]*?numFmtId="(\d+)"', styles.partition(b"<cellXfs")[2])
        wanted = b"|".join(b"%d" % i for i, code in enumerate(used) if code in formats)
        cell = rb'<c [^>]*?\bs="(?:%s)"[^>]*>(?:<f[^<]*(?:</f>)?)?<v>(-?[\d.]+(?:[eE]-\d+)?)<'
        for sheet in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            values.update(map(float, re.findall(cell % wanted, archive.read(sheet))))
    numbers = pd.to_numeric(cells, errors="coerce").dropna()
    return bool(np.isin(numbers, list(values)).all())
