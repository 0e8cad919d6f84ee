"""Whether a table's first row is its header, and the rows that only look like one."""

import re
from itertools import pairwise

from gdreg.data.reading.cells import is_number, is_words, number, shown
from gdreg.data.reading.lines import Row, is_comment, ragged, rows_of
from gdreg.data.reading.options import ALL_ROWS, SPACES, option
from gdreg.support.display import counted
from gdreg.support.errors import InputError

_YEAR = re.compile(r"(1[5-9]|20)\d\d")
_DECIMAL_COMMA = re.compile(r"-?(0|[1-9]\d*),\d\d?")


def kinds(row: Row, numeric: list[int]) -> tuple[list[str], list[str]]:
    """The words and the numbers that this row has in the columns of numbers."""
    cells = [row.cells[j] for j in numeric if j < len(row.cells)]
    words = [cell for cell in cells if is_words(cell) or cell.lower() == "inf"]  # inflation
    return words, [cell for cell in cells if is_number(cell) and cell.lower() != "inf"]


def find_header(
    above: list[Row], rows: list[Row], width: int, numeric: list[int], sep: str
) -> Row | None:
    """The table's first row, or the last of the titles and comments `above` it, or neither."""
    header = rows[0] if _is_header(rows, width, numeric) else None
    if not above or above[-1].line != rows[0].line - 1:
        return header
    titles = [row for row in above if not is_comment(row.text)]
    if header and sep == SPACES and _ends_a_list(header, titles, width):
        raise _names_or_data(header)
    if header and numeric:
        return header
    if titles == above[-1:] and _is_short_header(above[-1], rows, width, sep):
        return above[-1]
    return header or _names_in_title(above[-1], width, sep)


def _is_header(rows: list[Row], width: int, numeric: list[int]) -> bool:
    first, *rest = rows
    below = [{row.cells[j] for row in rest if j < len(row.cells)} for j in range(width)]
    recurring = sum(is_words(c) and c in seen for c, seen in zip(first.cells, below, strict=False))
    if not numeric and recurring * 2 > width:
        raise _names_or_data(first)
    if not numeric or (len(first.cells) < width and all(map(is_words, first.cells))):
        return True
    if numeric == [0] and not first.cells[0] and not recurring:  # names beside numbered row labels
        return True
    words, numbers = kinds(first, numeric)
    under_numbers = [below[j] for j in numeric if j < len(first.cells) and first.cells[j]]
    numbered = _are_numbered_names(numbers, under_numbers)
    if not words and (not numbered or recurring):
        return False
    names = [word for word in words if not re.fullmatch(r"[-\d.,]+\D?[\d.,]*|#.*[!?]", word)]
    if names and (numbered or len(words) > len(numbers)):  # A mistyped number is not a name.
        return True
    by_chance = len(numbers) < 3 and any(map(_YEAR.fullmatch, set().union(*under_numbers)))
    if numbered and len(numbers) > 1 and any(map(is_words, first.cells)) and not by_chance:
        return True  # town,2019,2020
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
        return any(below) and not any(all(map(_YEAR.fullmatch, cells)) for cells in below)
    whole = [all(re.fullmatch(r"-?\d*", cell) for cell in cells) for cells in below]
    return (values[0] == 0 or values[:3] == [1, 2, 3]) and steps == {1} and not any(whole)


def _ends_a_list(last: Row, titles: list[Row], width: int) -> bool:
    """Whether a row could be the last in a list of the columns' names, one to a line."""
    names = {row.line for row in titles if ": " not in row.text}
    listed = all(last.line - k in names for k in range(1, max(width, 3)))
    return listed and not re.search(r"\s\s|\t", last.text.strip())


def _names_in_title(title: Row, width: int, sep: str) -> Row | None:
    """The line just above the data, as a header, if it only looked like a comment or a title.

    NumPy's savetxt writes its header as a comment. Columns that are lined up with spaces can have
    single spaces inside their names.
    """
    text = re.sub(r"^\s*[#%]+\s*" if sep == SPACES else r"^#\s*(?!\s|of )", "", title.text)
    cells = next(rows_of(text.encode() + b"\n", sep)).cells
    if sep == SPACES and len(cells) != width:
        cells = re.split(r"\s\s+|\t", text.strip())
    names = list(filter(is_words, cells))
    if len(names) == len(cells) == width:
        return title._replace(cells=cells)
    if len(names) > 1 and sep != SPACES and f"{sep} " not in text and not is_comment(title.text):
        raise InputError(
            f"Line {title.line} has {counted(len(names), 'name')}, but line {title.line + 1} has "
            f"{counted(width, 'cell')}: {shown(title.text)}. Give each column one name, and put "
            "quotes around numbers with thousands separators. If the line is a title, set "
            f"{option('header', False)}."
        )
    return None


def _is_short_header(title: Row, rows: list[Row], width: int, sep: str) -> bool:
    """Whether the only line above the data is a header with no name over the row labels."""
    if len(title.cells) == 1 and sep == "," and all(is_number(row.text) for row in rows):
        raise ragged(rows[0], 1, sep)  # It may be one column of numbers such as 1,5.
    if len(title.cells) == width - 1 and _start_with_labels(title, rows):
        if width > 2 or _are_quoted(title, rows[0]):
            return True
        raise _names_or_data(title)
    wordy = sum(map(is_words, rows[0].cells)) * 2 >= width
    if len(title.cells) == 1 and sep == SPACES and wordy and is_words(title.cells[0]):
        raise InputError(
            f"{_names_or_data(title)} If each line is one cell, set {option('sep', 'tab')}."
        )
    return False


def refuse_units(row: Row, numeric: list[int]) -> None:
    words, numbers = kinds(row, numeric)
    if len(words) > 1 and not numbers and not is_comment(row.text):
        raise InputError(
            f"Line {row.line} has {shown(words[0])} where numbers belong: {shown(row.text)}. If it "
            "is a row of units, delete it. If it names the columns, set "
            f"{option('header', row.line)}. If it is data, set {ALL_ROWS}."
        )


def refuse_extra_cell(names: Row, rows: list[Row], sep: str) -> None:
    """Refuse rows that are a cell longer than the header, unless the first cell is their label.

    R's write.table writes that, but so does a comma inside a number, which would shift the columns.
    """
    full = [row for row in rows if len(row.cells) > len(names.cells)]
    numbers = {row.cells[0] for row in full if sep != "," and row.cells[0].isdigit()}
    if len(numbers) < len(full) and not _start_with_labels(names, full):
        raise ragged(full[0], len(names.cells), sep)
    if sep != "," or _are_quoted(names, full[0]):  # A number with a comma would be quoted too.
        return
    may_have_commas = is_words(full[0].cells[0]) and not any("." in row.text for row in full)
    for j in range(len(names.cells) - 1, 0, -1):
        joined = [",".join(row.cells[j : j + 2]) for row in full]
        fractions = may_have_commas and all(map(_DECIMAL_COMMA.fullmatch, joined))
        # Among many real amounts, some end near a thousand, as 250,000 and 399,900 do.
        near = len(full) < 20 or any(re.search(",[09]", text) for text in joined)
        if fractions or (near and all(number(text, ".") for text in joined)):
            raise InputError(
                f"Line {full[0].line} has a cell too many: {shown(full[0].text)}. If {joined[0]} "
                "is one number, with a thousands separator or a decimal comma, put quotes around "
                f"each such number. If the rows start with labels, set {option('header', True)}."
            )


def _start_with_labels(names: Row, rows: list[Row]) -> bool:
    """Labels all differ. They are quoted, or words, or count the rows as R and pandas do."""
    labels = [row.cells[0] for row in rows]
    if len(set(labels)) < len(labels):
        return False
    if _are_quoted(names, rows[0]) or all(map(is_words, labels)):
        return True
    return any(labels == [str(first + i) for i in range(len(rows))] for first in (0, 1))


def _are_quoted(names: Row, row: Row) -> bool:
    return names.text.startswith('"') and row.text.startswith('"')
