"""Spreadsheets go through the same rules as text."""

import datetime
import struct
import sys
import zipfile

import openpyxl
import pytest

from gdreg import InputError, lm, read_table

NOTES = [["About these data"], ["version", 2], ["author", "unknown"], ["rows", 3]]
TABLE = [["x", "y"], [1.234, 10], [2.345, 20.5], [3.456, 30]]
EXPECTED = {"x": [1.234, 2.345, 3.456], "y": [10, 20.5, 30]}


def write_xlsx(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def write_ods(path, sheets):
    def cell(value):
        if isinstance(value, int | float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        inside = f' office:value-type="string"><text:p>{value}</text:p>' if value else ">"
        return f"<table:table-cell{inside}</table:table-cell>"

    def row(cells):
        return f"<table:table-row>{''.join(map(cell, cells or [None]))}</table:table-row>"

    tables = "".join(
        f'<table:table table:name="{name}">{"".join(map(row, rows))}</table:table>'
        for name, rows in sheets.items()
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{tables}</office:spreadsheet>")


def write_xls(path, sheets):
    """The fewest BIFF8 records that make a workbook, as the one stream of a compound file."""

    def record(kind, layout="", *values, text=""):
        body = struct.pack("<" + layout, *values) + text.encode("latin-1")
        return struct.pack("<HH", kind, len(body)) + body

    def cell(i, j, value):
        if isinstance(value, str):
            return record(0x204, "HHHHB", i, j, 0, len(value), 0, text=value)
        return b"" if value is None else record(0x203, "HHHd", i, j, 0, value)

    stream, pages = record(0x809, "HH12x", 0x600, 5), b""
    for name, rows in sheets.items():
        stream += record(0x85, "IBBBB", 512 + len(pages), 0, 0, len(name), 0, text=name)
        cells = (cell(i, j, v) for i, row in enumerate(rows) for j, v in enumerate(row))
        pages += record(0x809, "HH12x", 0x600, 16) + b"".join(cells) + record(0xA)
    stream = ((stream + record(0xA)).ljust(512, b"\0") + pages).ljust(4096, b"\0")

    def entry(name, kind, child, start, size):
        name = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", name, len(name), kind, 1, -1, -1, child, start, size)

    header = struct.pack(
        "<8s16x5H6x10i", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6,
        0, 1, 1, 0, 4096, -2, 0, -2, 0, 0,
    )  # fmt: skip
    chain = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    sectors = header.ljust(512, b"\xff") + chain.ljust(512, b"\xff") + folder.ljust(512, b"\0")
    path.write_bytes(sectors + stream)


@pytest.mark.parametrize("write", [write_xlsx, write_ods, write_xls])
def test_table_anywhere_after_a_notes_sheet(tmp_path, write):
    shifted = [["A title"], [], *([None, None, *row] for row in TABLE), [], ["Source: a survey"]]
    write(tmp_path / "book", {"Notes": NOTES, "Data": shifted})
    assert read_table(tmp_path / "book").to_dict("list") == EXPECTED


@pytest.fixture
def book(tmp_path):
    def book(**sheets):
        write_xlsx(tmp_path / "book.xlsx", sheets)
        return tmp_path / "book.xlsx"

    return book


def test_two_tables_need_a_choice(book):
    path = book(Old=[["a", "b"], *TABLE[1:]], Empty=[], New=TABLE)
    with pytest.raises(InputError, match=r"'Old' and 'New' each hold a table.*sheet="):
        read_table(path)
    with pytest.raises(InputError, match=r"No sheet is called 'Newer'.*'Old', 'Empty' and 'New'"):
        read_table(path, sheet="Newer")
    with pytest.raises(InputError, match="empty"):
        read_table(path, sheet="Empty")
    assert read_table(path, sheet="new").to_dict("list") == EXPECTED


def test_kinds_of_cell(book):
    day = datetime.date(2020, 1, 5)
    rows = [["x", "typed", "paid", "day"], [1.234, "1,5", True, day], [2.345, "2,5", False, day]]
    for options in {}, {"decimal": ","}:
        assert read_table(book(Data=rows), **options).to_dict("list") == {
            "x": [1.234, 2.345], "typed": [1.5, 2.5], "paid": [True, False],
            "day": ["2020-01-05"] * 2,
        }  # fmt: skip


def test_a_remark_beside_the_table_is_not_a_column(book):
    rows = [*TABLE, [4.5, 41, None, "check this"]]
    assert list(read_table(book(Data=rows))) == ["x", "y"]


def test_messages_count_the_rows_of_the_sheet(book):
    with pytest.raises(InputError, match="Line 7, column 'y': '4o'"):
        lm("y ~ x", read_table(book(Data=[[], [], *TABLE, [4.5, "4o"]])))
    with pytest.raises(InputError, match="Line 5 is a row of totals"):
        lm("y ~ x", read_table(book(Data=[*TABLE, ["Total", 60.5]])))


@pytest.mark.parametrize("cell", ["AU1048576", "A1048576", "XFD2", "XFD1048576"])
@pytest.mark.parametrize("stray", ["a value", "only formatting", "on another sheet"])
def test_a_stray_far_cell_changes_nothing(book, cell, stray):
    path = book(Data=TABLE, Other=[])
    workbook = openpyxl.load_workbook(path)
    far = workbook["Other" if stray == "on another sheet" else "Data"][cell]
    far.number_format = "0.00"
    if stray != "only formatting":
        far.value = 7
    workbook.save(path)
    assert read_table(path).to_dict("list") == EXPECTED


def test_a_vast_sheet_is_refused_before_it_is_built(tmp_path):
    book = openpyxl.Workbook()
    for i in range(1, 40):
        book.active.cell(i * 20_000, i * 400, 1)
    book.save(tmp_path / "vast.xlsx")
    with pytest.raises(InputError, match="nearly empty"):
        read_table(tmp_path / "vast.xlsx")


def with_far_ods_cell(folder, rows, columns):
    write_ods(folder / "near.ods", {"Data": [*TABLE, [], [None, 7]]})
    with zipfile.ZipFile(folder / "near.ods") as near:
        parts = {name: near.read(name).decode() for name in near.namelist()}
    empty = "<table:table-row><table:table-cell></table:table-cell>"
    cells = f'<table:table-cell table:number-columns-repeated="{columns}"/>'
    many = f'<table:table-row table:number-rows-repeated="{rows}">{cells}'
    with zipfile.ZipFile(folder / "far.ods", "w") as far:
        for name, part in parts.items():
            far.writestr(
                name, part.replace(empty, many, 1).replace(empty, "<table:table-row>" + cells)
            )
    return folder / "far.ods"


def test_a_stray_far_cell_in_ods_or_xls_changes_no_fit(tmp_path):
    write_xls(tmp_path / "far.xls", {"Data": [*TABLE, *[[]] * 20, [None] * 255 + [7]]})
    for path in tmp_path / "far.xls", with_far_ods_cell(tmp_path, 1_000_000, 200):
        assert read_table(path).dropna().to_dict("list") == EXPECTED


def test_an_ods_cell_past_a_thousand_empty_columns_is_refused(tmp_path):
    with pytest.raises(InputError, match="nearly empty"):
        read_table(with_far_ods_cell(tmp_path, 1, 16_000))


def test_only_a_spreadsheet_needs_calamine(book, save, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    assert read_table(save("x,y\n1,2\n")).shape == (1, 2)
    with pytest.raises(InputError, match="needs python-calamine"):
        read_table(book(Data=TABLE))
