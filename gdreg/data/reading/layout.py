"""Where the table starts and what its columns are called, judged from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from gdreg.data.reading.cells import has_number, is_number, is_words, shown
from gdreg.data.reading.header import find_header, kinds, refuse_extra_cell, refuse_units
from gdreg.data.reading.lines import COLUMN_LIMIT, RULE, Row, is_comment, rows_of, sample_size
from gdreg.data.reading.options import SPACES, Options
from gdreg.support.display import counted
from gdreg.support.errors import InputError

# Among spaces, punctuation or the capitals of a sentence tell a title from a header.
_PROSE = re.compile(r'[,:;] |^\s*[^\w\s"]|^[A-Z][a-z]+( [a-z]+)+$')


class Layout(NamedTuple):
    header: Row | None  # with an empty name over a column of row labels
    width: int  # the cells that a row must have; it may have empty ones after them
    sample: list[Row]  # the first rows of data that are not empty
    numeric: list[int]  # the columns in which the sample is mostly numbers
    new_rows: bool  # whether they are rows to predict, of which even an empty one counts


def find_layout(
    data: bytes, sep: str, start: int, options: Options, expected: Sequence[str], notes: list[str]
) -> Layout:
    """For new rows, `expected` has the names of the data's columns."""
    comments, rows = _first_rows(data, sep, start)
    declared = not isinstance(options.header, bool | None)
    if declared:
        rows = comments[:1] + rows
    if not rows:
        raise InputError(f"It has nothing from line {start} on." if declared else "It is empty.")
    width = _usual_width(rows)
    numeric = _numeric_columns(rows, width)
    top = 0 if declared else _count_titles(rows, width, numeric, sep, options.header is not False)
    above, rows = comments + rows[:top], rows[top:]
    names = None if options.header is False else rows[0]
    if options.header is None and set(expected).isdisjoint(rows[0].cells):
        names = find_header(above, rows, width, numeric, sep)
    if skipped := sum(row.line < (names or rows[0]).line for row in above):
        notes.append(f"{counted(skipped, 'line')} above the table skipped")
    if names:
        rows = [row for row in rows if row.line > names.line]
        if rows and not expected and RULE.fullmatch(rows[0].text):
            del rows[0]
        if not rows:
            raise InputError(f"It has no rows of data under {shown(names.text)}.")
        if not options.all_rows:
            refuse_units(rows[0], numeric)
        if len(names.cells) == width - 1 == _filled_width(rows, width) - 1:
            if options.header is None:
                refuse_extra_cell(names, rows, sep)
            names = names._replace(cells=["", *names.cells])
        width = _filled_width([names], len(names.cells))
    else:
        width = _filled_width(rows, width)
    if expected:  # The first new rows may be empty.
        earlier = list(takewhile(lambda row: row.line < rows[0].line, rows_of(data, sep)))
        while earlier and not any(earlier[-1].cells):
            rows[0] = rows[0]._replace(line=earlier.pop().line)
    return Layout(names, width, rows, [j for j in numeric if j < width], bool(expected))


def _first_rows(data: bytes, sep: str, start: int) -> tuple[list[Row], list[Row]]:
    """The comments at the top, and a sample of the rows after them. Empty rows are left out."""
    comments: list[Row] = []
    filled = (row for row in rows_of(data, sep, start) if any(row.cells))
    for row in filled:
        if not is_comment(row.text):
            rows = [row, *islice(filled, sample_size(data))]
            if max(len(row.cells) for row in rows) > COLUMN_LIMIT:
                raise InputError(f"It has more than the limit of {COLUMN_LIMIT:,} columns.")
            return comments, rows
        comments.append(row)
    return comments, []


def _usual_width(rows: list[Row]) -> int:
    with_numbers = [row for row in rows if has_number(row.cells)]
    widths = Counter(len(row.cells) for row in reversed(with_numbers or rows))
    width, count = widths.most_common(1)[0]
    return len(rows[0].cells) if count == 1 and len(rows) > 2 and rows[0].cells[1:] else width


def _filled_width(rows: list[Row], width: int) -> int:
    """The width without the empty cells that a separator at the end of each line makes."""
    return max(j + 1 for row in rows for j, cell in enumerate(row.cells[:width]) if cell or not j)


def _numeric_columns(rows: list[Row], width: int) -> list[int]:
    full = [row.cells for row in rows if len(row.cells) >= width]
    full = full[next((i for i, cells in enumerate(full) if has_number(cells)), 0) :]
    columns = list(zip(*full[-40:], strict=False))[:width]
    counts = [(sum(map(is_number, cells)), sum(map(is_words, cells))) for cells in columns]
    return [j for j, (numbers, words) in enumerate(counts) if numbers and numbers >= words]


def _count_titles(rows: list[Row], width: int, numeric: list[int], sep: str, named: bool) -> int:
    """How many rows come before the header or, if there is none, before the data."""
    filled = [sum(map(bool, row.cells)) for row in rows]
    usual = sorted(filled)[len(filled) * 3 // 4]

    def could_be_names(i: int) -> bool:
        cells, (words, numbers) = rows[i].cells, kinds(rows[i], numeric)
        needed = usual - 1 if not cells[0] or len(cells) == width - 1 else usual  # over row labels
        fits = len(cells) >= max(width - 1, min(width, 2)) and not any(cells[width:])
        return fits and filled[i] >= needed and bool(words) and not numbers

    def could_be_data(i: int) -> bool:
        cells, (words, numbers) = rows[i].cells, kinds(rows[i], numeric)
        if len(cells) < width or any(cells[width:]):
            return bool(numbers) and not any(map(is_words, cells))  # a ragged row
        return bool(numbers) or (not words and filled[i] + 1 >= usual)

    # The data begin at the latest where three rows with no word among their numbers follow.
    clean = [could_be_data(i) and not kinds(row, numeric)[0] for i, row in enumerate(rows)]
    end = next((i for i in range(len(rows)) if all(clean[i : i + 3])), len(rows) - 1)
    candidates = list(filter(could_be_names, range(end + 1))) if named else []
    if not candidates:
        return next(filter(could_be_data, range(end)), end)
    top = candidates[0]
    for i in candidates[1:]:
        if any(clean[top:i]):
            break
        after_gap = rows[i].line > rows[i - 1].line + 1
        after_title = i - 1 not in candidates and not could_be_data(i - 1)
        if after_gap or after_title or _is_title(rows[top], rows[i], sep):
            top = i
    return top


def _is_title(first: Row, last: Row, sep: str) -> bool:
    """Of two rows of words: whether the first is plainly a title, and the last the names."""
    prose = _PROSE if sep == SPACES else re.compile(re.escape(sep) + " ")
    if prose.search(first.text) and not prose.search(last.text):
        return True
    return len(set(first.cells) - {""}) < len(set(last.cells) - {""})
