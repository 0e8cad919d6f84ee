"""Reading a table from the file as it was saved, or saying what stands in the way.

`source` and `sheets` give text; `lines` finds the separator; `layout` finds the first row of data
in a sample, with `titles` and `header`; `body` has pandas parse the rows; `table` finishes
each column with `amounts` or `words`.
"""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from gdreg.data.reading.body import Body
from gdreg.data.reading.layout import find_layout
from gdreg.data.reading.lines import SEPARATORS, SPACES, find_separator, lines_of
from gdreg.data.reading.sheets import is_spreadsheet, sheet_as_csv
from gdreg.data.reading.source import Source, as_utf8, read_bytes
from gdreg.data.reading.table import build_table
from gdreg.data.trouble import KEY
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError

__all__ = ["Reading", "read", "read_table"]

Missing = str | float | Iterable[str | float] | None

_SEPARATOR_NAMES = {name[:-1]: sep for sep, name in SEPARATORS.items()} | {
    "\\t": "\t",
    "\\s+": SPACES,
    "spaces": SPACES,
}


class Reading(NamedTuple):
    table: pd.DataFrame
    notes: list[str]  # what was found out or assumed
    has_header: bool

    def for_model(self, columns: Sequence[str], variables: Sequence[str]) -> pd.DataFrame:
        """New rows for a model that uses `variables` out of a table's `columns`.

        With no header they are matched by position, but only where there is one way to do it.
        """
        if self.has_header:
            return self.table
        width = self.table.shape[1]
        in_order = list(variables) == [name for name in columns if name in variables]
        names = variables if width == len(variables) and in_order else columns
        if width != len(names):
            raise InputError(
                f"It has no header, so its {counted(width, 'column')} cannot be matched with "
                f"{listed(variables)}. Put the names on its first line."
            )
        renamed = dict(zip(self.table.columns, names, strict=True))
        table = self.table.rename(columns=renamed)
        table.attrs[KEY] = {renamed[old]: notes for old, notes in table.attrs.get(KEY, {}).items()}
        return table


def read_table(
    path: Source,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Missing = None,
) -> pd.DataFrame:
    """Read a text table or a spreadsheet (xlsx, xls, ods), from a path or an open file.

    Whatever is left out is worked out from the file. Where the file could be read in two ways,
    an InputError names the option that settles it.

    sep       one character, or "comma", "semicolon", "tab", "bar" or "space" (any run of them)
    decimal   "." or ","
    header    True, False (the columns are x1, x2, ..., y), or its line number, counted from 1
    encoding  needed for anything but UTF-8, UTF-16 and cp1252
    sheet     the name of a spreadsheet's sheet
    missing   more marks for a missing value, such as -999; [] keeps NA and ? as words among words

    >>> import io
    >>> read_table(io.StringIO("Flats sold\\n\\narea;price\\n54,5;1.200,50 €\\n71;980 €"))
       area   price
    0  54.5  1200.5
    1  71.0   980.0
    """
    return read(
        path, sep=sep, decimal=decimal, header=header, encoding=encoding, sheet=sheet,
        missing=missing,
    ).table  # fmt: skip


def read(
    source: Source,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Missing = None,
) -> Reading:
    """`read_table`, with an account of how the file was read."""
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and not hasattr(source, "read"):
        raise InputError(f"read_table needs a path or an open file, not {type(source).__name__}.")
    sep, marks = _checked_separator(sep), _checked_marks(missing)
    _check_options(decimal, header, encoding)
    notes: list[str] = []
    try:
        raw = read_bytes(source)
        start = 1 if header is None or isinstance(header, bool) else int(header)
        if isinstance(raw, bytes) and is_spreadsheet(raw):
            name = None if sheet is None else str(sheet)
            data, sep = sheet_as_csv(raw, name, decimal or ".", notes), ","
        elif sheet is not None:
            raise InputError(f"It is not a spreadsheet, so it has no sheet {sheet!r}.")
        else:
            data = as_utf8(raw, encoding, notes)
            sep, start = _separator_and_start(data, sep, start, notes)
        layout = find_layout(data, sep, start, header, notes)
        path = Path(str(source)).expanduser().absolute() if is_path and data is raw else None
        del raw
        body = Body(data, sep, layout, path if path and path.is_file() else None)
        table = build_table(body, decimal, marks, notes)
    except InputError as error:
        raise InputError(f"{source}: {error}" if is_path else str(error)) from None
    return Reading(table, list(dict.fromkeys(notes)), layout.header is not None)


def _separator_and_start(
    data: bytes, sep: str | None, start: int, notes: list[str]
) -> tuple[str, int]:
    first = next(lines_of(data), "").rstrip("\n").strip('"')
    if first.lower().startswith("sep=") and len(set(first[4:])) == 1:  # Excel's hint
        return sep or _checked_separator(first[4]) or ",", max(start, 2)
    if sep is None:
        sep = find_separator(data, start)
        notes += [f"separated by {SEPARATORS[sep]}"] * (sep != ",")
    return sep, start


def _checked_separator(sep: str | None) -> str | None:
    if sep is None:
        return None
    found = _SEPARATOR_NAMES.get(sep, sep) if isinstance(sep, str) else ""
    if len(found) != 1 or not found.isascii() or found.isalnum() or found in '"\r\n\0':
        raise InputError(
            "sep must be one punctuation character, or comma, semicolon, tab, bar or space, "
            f"not {sep!r}."
        )
    return found


def _checked_marks(missing: Missing) -> list[str] | None:
    if missing is None:
        return None
    marks = (
        list(missing)
        if isinstance(missing, Iterable) and not isinstance(missing, str)
        else [missing]
    )
    if isinstance(missing, dict | bytes) or not all(isinstance(mark, str | Real) for mark in marks):
        raise InputError(f"missing must be a word, a number or a list of them, not {missing!r}.")
    return [text for mark in marks if (text := str(mark).strip())]


def _check_options(decimal: object, header: object, encoding: object) -> None:
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    numbered = isinstance(header, Integral) and 1 <= int(header) < 10**9
    if not (header is None or isinstance(header, bool) or numbered):
        raise InputError(
            f"header must be True, False or a line number, where the first is 1, not {header!r}."
        )
    if not isinstance(encoding, str | None):
        raise InputError(f"encoding must be a name such as 'cp1251', not {encoding!r}.")
