"""A spreadsheet (xlsx, xls or ods) as comma-separated text, so that the same rules read it."""

import csv
import io
import re
import warnings
import zipfile
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gdreg.data.reading.cells import is_number, option
from gdreg.data.reading.source import refuse_size
from gdreg.support.display import listed
from gdreg.support.errors import InputError

CELL_LIMIT = 50_000_000  # in the rectangle from A1 to a sheet's last cell

Rows = list[list[Any]]


def is_spreadsheet(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_as_csv(data: bytes, sheet: str | None, mark: str, notes: list[str]) -> bytes:
    """Line n of the result is row n of the sheet."""
    try:
        _refuse_oversize(data)
        with warnings.catch_warnings():
            # Newer versions announce a change about merged cells, which are not used here.
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            pages = {name: book.get_sheet_by_name(name) for name in _names(book, sheet)}
        sheets = {name: page.to_python(skip_empty_area=False) for name, page in pages.items()}
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(
            f"It is not a spreadsheet that can be opened ({error}). If it is a zip archive, "
            "unpack it; otherwise save the data as CSV or xlsx, with no password."
        ) from error
    name = _sheet_with_the_table(sheets)
    if len(book.sheet_names) > 1:
        notes.append(f"sheet {name!r}")
    text = io.StringIO()
    rows = ([_spelled(cell, mark) for cell in row] for row in sheets[name])
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _refuse_oversize(data: bytes) -> None:
    """A small workbook can unpack to a huge one, and one stray cell can make a sheet vast."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        refuse_size(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]*\.xml", member.filename):
                with archive.open(member) as part:
                    corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4000))
                if corner:
                    columns = sum((c - 64) * 26**i for i, c in enumerate(corner[1][::-1]))
                    if columns * int(corner[2]) > CELL_LIMIT:
                        raise InputError(
                            f"A sheet reaches to cell {(corner[1] + corner[2]).decode()}, past "
                            f"the limit of {CELL_LIMIT:,} cells. Copy the table to a new workbook."
                        )


def _names(book: CalamineWorkbook, sheet: str | None) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if sheet is None:
        names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    else:
        names = [e.name for e in sheets if e.name.strip().lower() == sheet.strip().lower()][:1]
    if not names:
        wanted = "is visible" if sheet is None else f"is called {sheet!r}"
        raise InputError(f"No sheet {wanted}. It has {listed([repr(e.name) for e in sheets])}.")
    return names


def _sheet_with_the_table(sheets: dict[str, Rows]) -> str:
    """A page of notes has few numbers; two sheets that are full of them need the user's word."""
    sizes = {name: _columns_of_numbers(rows[:1000]) for name, rows in sheets.items()}
    names = [name for name, size in sizes.items() if size]
    if len(names) > 1:
        raise InputError(
            f"The sheets {listed([repr(name) for name in names])} each hold a table. "
            f"Choose one, such as {option('sheet', names[0])}."
        )
    return names[0] if names else max(sheets, key=lambda name: len(sheets[name]))


def _columns_of_numbers(rows: Rows) -> int:
    """How many columns are mostly numbers, among the rows that have several cells."""
    table = [[_spelled(cell, ".") for cell in row] for row in rows]
    table = [row for row in table if sum(map(bool, row)) > 1]
    counts = [sum(map(is_number, column)) for column in zip(*table, strict=True)]
    return sum(count >= 3 and count > 0.6 * len(table) for count in counts)


def _spelled(cell: Any, mark: str) -> str:
    if not isinstance(cell, float):
        return " ".join(str(cell).replace("\0", "").split())
    text = repr(cell).removesuffix(".0")
    # A true number 1.234 is written 1.2340, which nobody could take for a thousand and more.
    return (text + "0" if text[-4:-3] == "." and "e" not in text else text).replace(".", mark)
