"""From parsed rows to the finished table: names, row labels, and each column's type."""

import re
from typing import Any

import pandas as pd

from gdreg.data.reading.amounts import as_numbers, groups_with_commas, holds_numbers, whole
from gdreg.data.reading.body import NO_MARK, Body, is_empty, is_text
from gdreg.data.reading.cells import decimal_mark, is_number, shown
from gdreg.data.reading.column import Column, Context, tidy
from gdreg.data.reading.totals import refuse_totals
from gdreg.data.reading.words import as_words
from gdreg.data.trouble import KEY, Trouble
from gdreg.support.display import counted
from gdreg.support.errors import InputError

LABELS = ""  # the name of a column of row labels


def build_table(
    body: Body, decimal: str | None, missing: list[str] | None, notes: list[str]
) -> pd.DataFrame:
    layout, given = body.layout, missing or []
    marks, bulk_mark = _sampled_marks(body)
    bulk_mark = decimal or bulk_mark
    while True:
        remarks: list[str] = []
        parsed = body.parse(bulk_mark, given)
        frame = body.rows_of_data(parsed, remarks)
        names = _names(body, frame, remarks)
        texts = [j for j in names if is_text(frame[j])]
        columns = {j: Column(names[j], frame[j], body.line) for j in texts}
        numeric = {j for j in texts if holds_numbers(columns[j], given)}
        marks |= {mark for j in numeric if (mark := decimal_mark(columns[j].texts[:2000]))}
        if decimal or bulk_mark == NO_MARK or marks <= {bulk_mark}:
            break
        bulk_mark = NO_MARK  # The other mark turned up further down.
    notes += remarks + ["decimal commas"] * (bulk_mark == "," and not decimal)
    if not marks and any(groups_with_commas(columns[j].texts[:2000]) for j in numeric):
        marks = {"."}

    context = Context(body.data, body.sep, decimal, marks, given, missing == [], notes)
    values: dict[int, Any] = {}
    for j, name in names.items():
        if j not in columns:
            cells = frame[j].to_numpy()
            values[j] = whole(cells) if len(frame) < len(parsed) else cells
        elif name == LABELS:
            values[j] = _labels(columns[j])
        else:
            values[j] = (as_numbers if j in numeric else as_words)(columns[j], context)
    table = pd.DataFrame(values, index=frame.index, copy=False)
    measured = [j for j in names if names[j] != LABELS]
    refuse_totals(table[measured], {j: frame[j] for j in texts}, numeric, body.line)
    trouble = {j: column.trouble for j, column in columns.items()}
    return _named(table, names, trouble, layout.header.line if layout.header else 0, notes)


def _sampled_marks(body: Body) -> tuple[set[str], str]:
    """The decimal marks in the sample, and the one with which pandas may convert fractions."""
    rows = [row.cells for row in body.layout.sample]
    columns = [[cells[j] for cells in rows if j < len(cells)] for j in body.layout.numeric]
    marks = {mark for cells in columns if (mark := decimal_mark(cells))}
    if body.sep == "," and not marks:
        return marks, "."
    # Beside semicolons, 1,000,000 in one column is too little to make 1.234 a fraction in another.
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
        if not header or not names:
            names[j] = LABELS
        elif len(filled) * 2 >= len(frame) or j < body.layout.width:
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
    plain = [f"x{i}" for i in range(1, len(names))]
    called = ", ".join(plain if len(plain) < 4 else ["x1", "...", plain[-1]])
    notes.append(f"no header, so the columns are {called} and y" if plain else "no header")
    return dict(zip(names, [*plain, "y"], strict=True))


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
    labelled = names[first] == LABELS
    table.index = pd.Index(table.pop(first)).rename(None) if labelled else pd.RangeIndex(len(table))
    if labelled:
        notes.append("the first column is row labels")
    taken, places, final = set(names.values()), dict[str, int](), {}
    for j in table:
        name = final[j] = names[j]
        if places.setdefault(name, j) != j:
            while final[j] in taken:
                final[j] += f".{j + 1}"
            taken.add(final[j])
            message = (
                f"Line {header_line} gives the name {name!r} to columns {places[name] + 1} and "
                f"{j + 1}. Rename one of them."
            )
            trouble[j] = trouble[places[name]] = [([], message)]
    table.columns = list(final.values())
    noted = {name: trouble[j] for j, name in final.items() if trouble.get(j)}
    if noted:
        table.attrs[KEY] = noted
    return table
