"""Where the table starts and what its columns are called, judged from its first rows."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from gdreg.data.reading.cells import is_number, is_words, option, shown
from gdreg.data.reading.header import is_header, overlooked_names, refuse_units, starts_with_labels
from gdreg.data.reading.lines import (
    COLUMN_LIMIT,
    Row,
    is_comment,
    ragged,
    rows_of,
    sample_size,
)
from gdreg.data.reading.titles import count_titles, is_rule
from gdreg.support.display import counted
from gdreg.support.errors import InputError


class Layout(NamedTuple):
    header: Row | None  # with an empty name over a column of row labels
    width: int  # the cells that a row must have; it may have empty ones after them
    sample: list[Row]  # the first rows of data
    numeric: list[int]  # the columns in which the sample is mostly numbers

    @property
    def reach(self) -> int:
        """The cells that a row may fill: a sheet can have notes in columns with no name."""
        return len(self.header.cells) if self.header else self.width


def find_layout(
    data: bytes, sep: str, start: int, header: bool | int | None, notes: list[str]
) -> Layout:
    """`header` is True, False, the number of the header's line, or None to work it out."""
    comments, rows = _first_rows(data, sep, start)
    declared = not (header is None or isinstance(header, bool))
    if declared:
        rows = comments[:1] + rows
    if not rows:
        raise InputError(f"It has nothing from line {start} on." if declared else "It is empty.")
    width = _usual_width(rows)
    numeric = _numeric_columns(rows, width)
    top = 0 if declared else count_titles(rows, width, numeric, sep, header is not False)
    titles, rows = rows[:top], rows[top:]
    if header is None:
        header = is_header(rows, width, numeric)
        above = [row for row in comments + titles if row.line == rows[0].line - 1]
        if not header and above and (names := overlooked_names(above[0], rows, width, sep)):
            rows, header = [names, *rows], True
    skipped = sum(row.line < rows[0].line for row in comments + titles)
    if skipped:
        notes.append(f"{counted(skipped, 'line')} above the table skipped")
    if not header:
        width = _filled_width(rows, width)
        return Layout(None, width, rows, [j for j in numeric if j < width])
    names, *rows = rows
    rows = rows[1:] if rows and is_rule(rows[0]) else rows
    if not rows:
        raise InputError(f"It has no rows of data under line {names.line}: {shown(names.text)}.")
    refuse_units(rows[0], numeric)
    if len(names.cells) == width - 1 == _filled_width(rows, width) - 1:
        if not starts_with_labels(rows, sep):
            raise ragged(next(row for row in rows if len(row.cells) >= width), width - 1, sep)
        names = names._replace(cells=["", *names.cells])
    width = _filled_width([names], len(names.cells))
    return Layout(names, width, rows, [j for j in numeric if j < width])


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
    with_numbers = [row for row in rows if any(map(is_number, row.cells))]
    widths = Counter(len(row.cells) for row in reversed(with_numbers or rows))
    width, count = widths.most_common(1)[0]
    wordy = width == 1 and sum(row.text.count(" ") for row in rows) > 3 * len(rows)
    if wordy or (len(rows) > 5 and count * 2 < widths.total()):
        raise InputError(
            f"It does not look like a table: its lines do not split into equal numbers of cells. "
            f"Line {rows[-1].line} is {shown(rows[-1].text)}. If it is one, put quotes around "
            f"cells that hold spaces, or set the separator, such as {option('sep', ':')}."
        )
    return len(rows[0].cells) if count == 1 and len(rows) > 2 and rows[0].cells[1:] else width


def _filled_width(rows: list[Row], width: int) -> int:
    """The width without the empty cells that a separator at the end of each line makes."""
    return max(j + 1 for row in rows for j, cell in enumerate(row.cells[:width]) if cell or not j)


def _numeric_columns(rows: list[Row], width: int) -> list[int]:
    full = [row.cells for row in rows if len(row.cells) >= width]
    full = full[next((i for i, cells in enumerate(full) if any(map(is_number, cells))), 0) :]
    columns = list(zip(*full[-40:], strict=False))[:width]
    counts = [(sum(map(is_number, cells)), sum(map(is_words, cells))) for cells in columns]
    return [j for j, (numbers, words) in enumerate(counts) if numbers and numbers >= words]
