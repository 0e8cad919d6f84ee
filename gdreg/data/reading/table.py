"""From parsed rows to the finished table: names, row labels, and each column's type."""

import re
from typing import Any, NamedTuple

import pandas as pd

from gdreg.data.reading.amounts import as_numbers, groups_with_commas, holds_numbers, whole
from gdreg.data.reading.body import NO_MARK, Body, is_empty, is_text
from gdreg.data.reading.cells import decimal_mark, is_number, shown
from gdreg.data.reading.column import Column, Context, tidy
from gdreg.data.reading.options import Options
from gdreg.data.reading.totals import note_totals
from gdreg.data.reading.words import as_words
from gdreg.data.trouble import KEY, Trouble
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError

LABELS = ""  # the name of a column of row labels


class Reading(NamedTuple):
    """A table, and how its file was written."""

    table: pd.DataFrame
    notes: list[str]  # what was found out or assumed
    has_header: bool
    sep: str
    marks: set[str]  # the decimal marks that some column surely uses
    units: dict[str, str]  # the currency sign or "%" that was dropped from a column


def build_table(body: Body, options: Options, notes: list[str]) -> Reading:
    layout, missing = body.layout, options.missing or []
    marks, bulk_mark = _sampled_marks(body)
    bulk_mark = options.decimal or bulk_mark
    as_typed = set(range(body.width)) if layout.new_rows else set()
    while True:
        remarks: list[str] = []
        parsed = body.parse(bulk_mark, missing, as_typed)
        frame = body.rows_of_data(parsed, remarks)
        names = _names(body, frame, remarks)
        as_typed = {j for j in names if layout.new_rows or names[j] in options.text}
        columns = {j: Column(names[j], frame[j], body.line) for j in names if is_text(frame[j])}
        numeric = {j for j in columns if j not in as_typed and holds_numbers(columns[j], missing)}
        marks |= {mark for j in numeric if (mark := decimal_mark(columns[j].texts[:2000]))}
        if not options.decimal and bulk_mark != NO_MARK and marks - {bulk_mark}:
            bulk_mark = NO_MARK  # The other mark turned up further down.
        elif as_typed <= columns.keys():
            break
    if unknown := set(options.text) - set(names.values()):
        known = listed([repr(name) for name in names.values() if name], most=20)
        raise InputError(f"text names {min(unknown)!r}, but the columns are {known}.")
    notes += remarks
    if bulk_mark == "," and not options.decimal:
        notes.append("decimal commas")
    if not marks and any(groups_with_commas(columns[j].texts[:2000]) for j in numeric):
        marks = {"."}

    context = Context(body.sep, options, marks, notes)
    values: dict[int, Any] = {}
    for j, name in names.items():
        if j not in columns:
            cells = frame[j].to_numpy()
            values[j] = whole(cells) if len(frame) < len(parsed) else cells
        elif name == LABELS:
            values[j] = _labels(columns[j])
        elif j in numeric:
            values[j] = as_numbers(columns[j], context)
        else:
            values[j] = as_words(columns[j], context, j in as_typed)
    table = pd.DataFrame(values, index=frame.index, copy=False)
    trouble = {j: columns[j].trouble if j in columns else [] for j in names}
    if not layout.new_rows and not options.all_rows:
        amounts = [j for j in names if names[j] != LABELS and (j in numeric or j not in columns)]
        note_totals(table, amounts, {j: frame[j] for j in columns}, trouble, body.line)
    table = _named(table, names, trouble, layout.header.line if layout.header else 0, notes)
    units = {column.name: column.unit for column in columns.values() if column.unit}
    return Reading(table, list(dict.fromkeys(notes)), bool(layout.header), body.sep, marks, units)


def _sampled_marks(body: Body) -> tuple[set[str], str]:
    """The decimal marks in the sample, and the one with which pandas may convert fractions."""
    rows = [row.cells for row in body.layout.sample]
    columns = [[cells[j] for cells in rows if j < len(cells)] for j in body.layout.numeric]
    marks = {mark for cells in columns if (mark := decimal_mark(cells))}
    if body.sep == "," and not marks:
        return marks, "."
    # In a semicolon file, 1,000,000 in one column does not prove 1.234 a fraction in another.
    odd = body.sep == ";" and marks == {"."} and any("," in "".join(cells) for cells in columns)
    return marks, min(marks) if len(marks) == 1 and not odd else NO_MARK


def _names(body: Body, frame: pd.DataFrame, notes: list[str]) -> dict[int, str]:
    """The name for each column that is kept, by position."""
    header = body.layout.header
    given = [" ".join(tidy(cell).split()) for cell in header.cells] if header else []
    given = [re.sub(r"^Unnamed: \d+$", "", name) for name in given]
    names: dict[int, str] = {}
    for j in frame:
        if j < len(given) and given[j]:
            names[j] = given[j]
            continue
        filled = frame[j][~is_empty(frame[j])]
        if filled.empty:
            continue
        dense = len(filled) * 2 >= len(frame)
        if not names or (not header and (dense or j - 1 in names)):
            names[j] = LABELS
        elif header and (dense or j < body.layout.width):
            names[j] = f"column{j + 1}"
            notes.append(f"a column with no name is called column{j + 1}")
        elif j == body.layout.width and is_number(cell := str(filled.iloc[0]).removesuffix(".0")):
            raise InputError(
                f"Line {body.line(filled.index[0])} has a cell too many, {shown(cell)}, in a "
                "column with no name. Name the column, or correct the line."
            )
        else:
            notes.append(f"{counted(len(filled), 'cell')} beside the table skipped")
    if frame.empty or not names or (header and list(names.values()) == [LABELS]):
        raise InputError("It has no data.")
    if header:
        return names
    notes.append("no header, so the columns are x1, x2, ... and the last is y")
    return dict(zip(names, [*(f"x{i}" for i in range(1, len(names))), "y"], strict=True))


def _labels(column: Column) -> pd.Index:
    counting = all(re.fullmatch(r"[0-9]{1,15}", text) for text in column.texts)
    return pd.Index(list(map(int, column.texts)) if counting else column.texts)[column.codes]


def _named(
    table: pd.DataFrame,
    names: dict[int, str],
    trouble: dict[int, list[Trouble]],
    header_line: int,
    notes: list[str],
) -> pd.DataFrame:
    """Put the names and the row labels in place. A repeated name is trouble for its columns."""
    first = min(names)
    if names[first] == LABELS:
        table.index = pd.Index(table.pop(first)).rename(None)
        notes.append("the first column is row labels")
    else:
        table.index = pd.RangeIndex(len(table))
    places: dict[str, int] = {}
    for j in table:
        while (other := places.setdefault(names[j], j)) != j:
            message = f"Line {header_line} gives the name {names[j]!r} to columns {other + 1} and"
            trouble[j] = trouble[other] = [([], f"{message} {j + 1}. Rename one of them.")]
            names[j] += f".{j + 1}"
    table.columns = list(places)
    noted = {name: trouble[j] for name, j in places.items() if trouble[j]}
    if noted:
        table.attrs[KEY] = noted
    return table
