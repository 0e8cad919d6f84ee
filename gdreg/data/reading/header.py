"""Whether a table's first row is its header, and the rows that only look like one."""

import re
from itertools import pairwise, product

from gdreg.data.reading.cells import is_number, is_words, number, shown
from gdreg.data.reading.lines import Row, is_comment, ragged, rows_of
from gdreg.data.reading.options import ALL_ROWS, SPACES, option
from gdreg.support.display import counted
from gdreg.support.errors import InputError


def kinds(row: Row, numeric: list[int]) -> tuple[list[str], list[str]]:
    """The words and the numbers that this row has in the columns of numbers."""
    cells = [row.cells[j] for j in numeric if j < len(row.cells)]
    words = [cell for cell in cells if is_words(cell) or cell.lower() == "inf"]  # inflation
    return words, [cell for cell in cells if is_number(cell) and cell.lower() != "inf"]


def is_header(rows: list[Row], width: int, numeric: list[int]) -> bool:
    first, *rest = rows
    if not numeric or (len(first.cells) < width and all(map(is_words, first.cells))):
        return True
    words, numbers = kinds(first, numeric)
    below = [{row.cells[j] for row in rest if j < len(row.cells)} for j in range(width)]
    recurs = any(is_words(c) and c in seen for c, seen in zip(first.cells, below, strict=False))
    if numeric == [0] and not first.cells[0] and not recurs:  # names beside numbered row labels
        return True
    under_numbers = [below[j] for j in numeric if j < len(first.cells) and first.cells[j]]
    numbered = _are_numbered_names(numbers, under_numbers)
    if not words and (not numbered or recurs):
        return False
    names = [word for word in words if not re.fullmatch(r"[-\d.,]+\D?[\d.,]*|#.*[!?]", word)]
    if names and (numbered or len(words) > len(numbers)):  # A mistyped number is not a name.
        return True
    raise _names_or_data(first)


def _names_or_data(row: Row) -> InputError:
    return InputError(
        f"Line {row.line} could be names or data, or a title: {shown(row.text)}. Set "
        f"{option('header', row.line)} if it names the columns, or {option('header', False)}."
    )


def _are_numbered_names(numbers: list[str], below: list[set[str]]) -> bool:
    """Whether numbers in the first row look like names: years, or the 0, 1, 2 of pandas."""
    if not numbers or not all(re.fullmatch(r"[0-9]{1,4}", text) for text in numbers):
        return False
    values = [int(text) for text in numbers]
    steps = {b - a for a, b in pairwise(values)}
    if min(values) >= 1800 and max(values) <= 2100 and steps <= {-1, *range(1, 21)}:
        year = re.compile(r"(1[5-9]|20)\d\d")
        return any(below) and not any(all(map(year.fullmatch, cells)) for cells in below)
    whole = [all(re.fullmatch(r"-?\d*", cell) for cell in cells) for cells in below]
    return (values[0] == 0 or values[:3] == [1, 2, 3]) and steps == {1} and not any(whole)


def names_above(above: list[Row], rows: list[Row], named: bool, width: int, sep: str) -> Row | None:
    """The line just above the data, as a header, if it only looked like a comment or a title.

    NumPy's savetxt writes its header as a comment, and R's write.table leaves it one name short.
    Columns that are lined up with spaces can have single spaces inside their names.
    """
    titles = {row.line for row in above if not is_comment(row.text)}
    in_a_list = sep == SPACES and all(rows[0].line - k in titles for k in range(1, max(width, 3)))
    if named and in_a_list:  # of names, one to a line, whose last is no header
        raise _names_or_data(rows[0])
    if named or not above or above[-1].line != rows[0].line - 1:
        return None
    row = above[-1]
    if len(row.cells) == width - 1 and row.line in titles:
        if row.text.startswith('"') and rows[0].text.startswith('"'):
            return row
        one_number = sep == "," and all(is_number(below.text) for below in rows)  # such as 1,5
        if len(above) == 1 and (_are_counted(rows) or one_number):
            if width == 2 and not one_number:
                raise _names_or_data(row)
            return row
    text = re.sub(r"^\s*[#%]+\s*" if sep == SPACES else r"^#\s*(?!\s|of )", "", row.text)
    cells = next(rows_of(text.encode() + b"\n", sep)).cells
    if sep == SPACES and len(cells) != width:
        cells = re.split(r"\s\s+|\t", text.strip())
    names = list(filter(is_words, cells))
    if len(names) == len(cells) == width:
        return row._replace(cells=cells)
    if len(names) > 1 and sep != SPACES and f"{sep} " not in text and row.line in titles:
        raise InputError(
            f"Line {row.line} has {counted(len(names), 'name')}, but line {row.line + 1} has "
            f"{counted(width, 'cell')}: {shown(row.text)}. Give each column one name, and put "
            "quotes around numbers with thousands separators. If the line is a title, set "
            f"{option('header', False)}."
        )
    return None


def refuse_units(row: Row, numeric: list[int]) -> None:
    words, numbers = kinds(row, numeric)
    if len(words) > 1 and not numbers and not is_comment(row.text):
        raise InputError(
            f"Line {row.line} has {shown(words[0])} where numbers belong: {shown(row.text)}. If it "
            "is a row of units, delete it. If it names the columns, set "
            f"{option('header', row.line)}. If it is data, set {ALL_ROWS}."
        )


def with_labels(names: Row, rows: list[Row], sep: str, declared: bool) -> Row:
    """A header that is one name short, with an empty name put over the row labels.

    R's write.table writes that, but so does a comma inside a number, which would shift the columns.
    """
    full = [row for row in rows if len(row.cells) > len(names.cells)]
    labels = [row.cells[0] for row in full]
    quoted = full[0].text.startswith('"')
    if sep == ",":
        numbered = _are_counted(full) and len(names.cells) > 1
    else:
        numbered = all(label.isdigit() for label in labels)
    if not declared:
        if len(set(labels)) < len(labels) or not (quoted or numbered or all(map(is_words, labels))):
            raise ragged(full[0], len(names.cells), sep)
        if sep == "," and not (quoted and numbered):
            _refuse_split_numbers(names, full, numbered)
    return names._replace(cells=["", *names.cells])


def _refuse_split_numbers(names: Row, rows: list[Row], numbered: bool) -> None:
    """Refuse two columns that are one number in every row, as 250,000 is."""
    marks = "." if numbered or any("." in row.text for row in rows) else ".,"
    for mark, j in product(marks, range(len(names.cells) - 1, 0, -1)):
        joined = [",".join(row.cells[j : j + 2]) for row in rows]
        if all(number(text, mark) for text in joined):
            raise InputError(
                f"Line {rows[0].line} has a cell too many: {shown(rows[0].text)}. If {joined[0]} "
                "is one number, with a thousands separator or a decimal comma, put quotes around "
                f"each such number. If the rows start with labels, set {option('header', True)}."
            )


def _are_counted(rows: list[Row]) -> bool:
    """Whether the first cells count the rows, from 0 as in pandas or from 1 as in R."""
    return any(all(row.cells[0] == str(i) for i, row in enumerate(rows, first)) for first in (0, 1))
