"""Reading a table from the file as it was saved, or saying what stands in the way.

`source` and `sheets` give text; `lines` finds the separator; `layout` finds the first row of data
in a sample, with `header`; `body` has pandas parse the rows; `table` finishes each column with
`amounts` or `words`.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from gdreg.data.reading.body import Body
from gdreg.data.reading.layout import find_layout
from gdreg.data.reading.lines import separator_and_start
from gdreg.data.reading.options import Options
from gdreg.data.reading.sheets import is_spreadsheet, sheet_as_csv
from gdreg.data.reading.source import Source, as_utf8, read_bytes, refuse_other_formats
from gdreg.data.reading.table import Reading, build_table
from gdreg.support.errors import InputError

__all__ = ["Options", "Reading", "read", "read_table"]


def read_table(
    path: Source,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: str | float | Iterable[str | float] | None = None,
    text: str | Iterable[str] | None = None,
    all_rows: bool = False,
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
    text      the columns to keep as they are typed, such as codes that look like numbers
    all_rows  True if rows that look like totals, units or comments are data

    >>> import io
    >>> read_table(io.StringIO("Flats sold\\n\\narea;price\\n54,5;1.200,50 €\\n71;980 €"))
       area   price
    0  54.5  1200.5
    1  71.0   980.0
    """
    return read(path, Options(sep, decimal, header, encoding, sheet, missing, text, all_rows)).table


def read(source: Source, options: Options, expected: Sequence[str] = ()) -> Reading:
    """`read_table`, with an account of how the file was read.

    For new rows, give the `expected` names. Every cell then stays text, and empty rows are kept.
    """
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and not hasattr(source, "read"):
        raise InputError(f"read_table needs a path or an open file, not {type(source).__name__}.")
    options = options.checked()
    notes: list[str] = []
    try:
        raw = read_bytes(source)
        if isinstance(raw, str):
            raw, options = raw.encode(errors="replace"), options._replace(encoding="utf-8")
        refuse_other_formats(raw)
        if is_spreadsheet(raw):
            data = sheet_as_csv(raw, options, notes)
            options = options._replace(sep=",")
        elif options.sheet is not None:
            raise InputError(f"It is not a spreadsheet, so it has no sheet {options.sheet!r}.")
        else:
            data = as_utf8(raw, options.encoding, notes)
        sep, start = separator_and_start(data, options, expected, notes)
        layout = find_layout(data, sep, start, options, expected, notes)
        path = Path(str(source)).expanduser().absolute() if is_path and data is raw else None
        del raw
        body = Body(data, sep, layout, options, path if path and path.is_file() else None)
        return build_table(body, options, notes)
    except InputError as error:
        raise InputError(f"{source}: {error}" if is_path else str(error)) from None
