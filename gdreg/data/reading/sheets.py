"""A spreadsheet (xlsx, xls or ods) as comma-separated text, so that the same rules read it."""

import csv
import fnmatch
import io
import re
import warnings
import zipfile
import zlib
from itertools import pairwise
from typing import Any

from gdreg.data.reading.cells import is_number
from gdreg.data.reading.options import Options, option
from gdreg.data.reading.source import refuse_size
from gdreg.support.display import listed
from gdreg.support.errors import InputError

EMPTY_CELL_LIMIT = 5_000_000  # in the rectangle from A1 to a sheet's last value

_FILLED_CELL = re.compile(rb'<c [^>]*?\br="([A-Z]+)(\d+)"[^>]*><[vif]')
_EMPTY_ODS_ROWS = re.compile(
    rb'rows-repeated="\d{4,}"([^>]*>(\s*<(?![^>]*value)[^>]*/>)*\s*</table:table-row>)'
)
_FAR_ODS_CELL = re.compile(rb'columns-repeated="\d{4,}"[^>]*/>\s*<[^>]*value-type')
_VAST = "A sheet is vast and nearly empty. Delete its far cells, or copy the table to a new file."

Rows = list[list[Any]]


def is_spreadsheet(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_as_csv(data: bytes, options: Options, notes: list[str]) -> bytes:
    """Text whose line n is row n of the sheet."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError:
        raise InputError(
            "Reading a spreadsheet needs python-calamine. Install that, or save the sheet as CSV."
        ) from None
    try:
        if data.startswith(b"PK"):
            data = _without_far_cells(data, notes)
        with warnings.catch_warnings():
            # Newer versions announce a change about merged cells, which are not used here.
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            pages = {name: book.get_sheet_by_name(name) for name in _names(book, options.sheet)}
        sheets = {name: page.to_python(skip_empty_area=False) for name, page in pages.items()}
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, RuntimeError) as error:
        raise InputError(
            f"It is not a spreadsheet that can be opened ({error}). If it is a zip archive, "
            "unpack it; otherwise save the data as CSV or xlsx, with no password."
        ) from error
    name = _sheet_with_the_table(sheets)
    if len(book.sheet_names) > 1:
        notes.append(f"sheet {name!r}")
    text = io.StringIO()
    writer, mark = csv.writer(text, lineterminator="\n"), options.decimal or "."
    for row in sheets[name]:
        writer.writerow([_spelled(cell, mark) for cell in row] if row.count("") < len(row) else [])
    return text.getvalue().encode()


def _without_far_cells(data: bytes, notes: list[str]) -> bytes:
    """calamine holds the whole rectangle up to the last value, which one stray cell makes vast.

    In ods, long runs of empty rows are shortened. In xlsx, the stray cells are left out.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        refuse_size(sum(member.file_size for member in archive.infolist()))
        parts = {name: archive.read(name) for name in archive.namelist()}
    changed = {}
    if ods := parts.get("content.xml"):
        if _FAR_ODS_CELL.search(ods):
            raise InputError(_VAST)
        changed["content.xml"] = _EMPTY_ODS_ROWS.sub(rb'rows-repeated="999"\1', ods)
    for name in fnmatch.filter(parts, "xl/worksheets/*.xml"):
        if far := _far_cells(parts[name]):
            cells = rb'(?s)<c [^>]*?\br="(%s)".*?</c>' % "|".join(far).encode()
            changed[name] = re.sub(cells, b"", parts[name])
            notes.append(f"{listed(far, most=3)} skipped, far from the other cells")
    if not changed:
        return data
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, part in (parts | changed).items():
            archive.writestr(name, part)
    return packed.getvalue()


def _far_cells(sheet: bytes) -> list[str]:
    """The few cells that lie past 1,000 empty rows or 100 empty columns."""
    cells = _FILLED_CELL.findall(sheet)
    rows = {int(row) for _, row in cells}
    columns = {letters: _column_number(letters) for letters in {letters for letters, _ in cells}}
    bottom, right = _last_before_gap(rows, 1000), _last_before_gap(set(columns.values()), 100)
    far = [letters + row for letters, row in cells if int(row) > bottom or columns[letters] > right]
    if len(far) > 20 or bottom * right > EMPTY_CELL_LIMIT:
        if max(rows) * max(columns.values()) > EMPTY_CELL_LIMIT + 10 * len(cells):
            raise InputError(_VAST)
        return []
    return [cell.decode() for cell in far]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(letters[::-1]))


def _last_before_gap(used: set[int], gap: int) -> int:
    places = pairwise([0, *sorted(used)])
    return next((a for a, b in places if b - a > gap), max(used, default=0))


def _names(book: Any, sheet: str | None) -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if sheet is None:
        names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    else:
        names = [e.name for e in sheets if e.name.strip().lower() == str(sheet).strip().lower()][:1]
    if not names:
        wanted = "is visible" if sheet is None else f"is called {sheet!r}"
        raise InputError(f"No sheet {wanted}. It has {listed([repr(e.name) for e in sheets])}.")
    return names


def _sheet_with_the_table(sheets: dict[str, Rows]) -> str:
    """A page of notes has few numbers; two sheets that are full of them need the user's word."""
    names = [name for name, rows in sheets.items() if _holds_table(rows[:1000])]
    if len(names) > 1:
        raise InputError(
            f"The sheets {listed([repr(name) for name in names])} each hold a table. "
            f"Choose one, such as {option('sheet', names[0])}."
        )
    return names[0] if names else max(sheets, key=lambda name: len(sheets[name]))


def _holds_table(rows: Rows) -> bool:
    table = [[str(cell) for cell in row] for row in rows if len(row) - row.count("") > 1]
    counts = [sum(map(is_number, column)) for column in zip(*table, strict=True)]
    return any(count >= 3 and count > 0.6 * len(table) for count in counts)


def _spelled(cell: Any, mark: str) -> str:
    if not isinstance(cell, float):
        return " ".join(str(cell).replace("\0", "").split())
    text = repr(cell).removesuffix(".0")
    # A true number 1.234 is written 1.2340, which nobody could take for a thousand and more.
    return (text + "0" if text[-4:-3] == "." and "e" not in text else text).replace(".", mark)
