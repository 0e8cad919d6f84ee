"""Where the table starts and what its columns are called, judged from its first rows."""

import re
from collections import Counter
from itertools import islice, pairwise
from typing import NamedTuple

from gdreg.data.reading.cells import is_number, is_words, option, shown
from gdreg.data.reading.lines import (
    COLUMN_LIMIT,
    SPACES,
    Row,
    is_comment,
    ragged,
    rows_of,
    sample_size,
)
from gdreg.display import counted
from gdreg.errors import InputError

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|.*[%$€£°²³/].*|[kcmµn]?[mgls]|in|ft|lbs?|oz|usd|eur|gbp|mp[gh]|k?w|hp"
    r"|(unit|year|yr|month|day|hour|hr|min|sec|dollar|point|meter|metre|gram|pound|mile)s?"
)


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
    top = 0 if declared else _titles(rows, width, numeric, sep, header is not False)
    titles, rows = rows[:top], rows[top:]
    if header is None:
        header = _is_header(rows, width, numeric)
        if not header:
            names = _names_in_comment(comments, rows[0], width, sep)
            if names:
                rows, header = [names, *rows], True
            elif titles and sep != SPACES:
                _refuse_misfit_names(titles[-1], rows[0], width, sep)
    skipped = sum(row.line < rows[0].line for row in comments + titles)
    if skipped:
        notes.append(f"{counted(skipped, 'line')} above the table skipped")
    if not header:
        width = _filled_width(rows, width)
        return Layout(None, width, rows, [j for j in numeric if j < width])
    names, *rows = rows
    rows = rows[1:] if rows and _is_rule(rows[0]) else rows
    if not rows:
        raise InputError(f"It has no rows of data under line {names.line}: {shown(names.text)}.")
    _refuse_units(rows[0], numeric)
    if len(names.cells) == width - 1 == _filled_width(rows, width) - 1:
        if not _starts_with_labels(rows, sep):
            raise ragged(next(row for row in rows if len(row.cells) == width), width - 1, sep)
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


def _kinds(row: Row, numeric: list[int]) -> tuple[list[str], list[str]]:
    """The words and the numbers that this row has in the columns of numbers."""
    cells = [row.cells[j] for j in numeric if j < len(row.cells)]
    return list(filter(is_words, cells)), list(filter(is_number, cells))


def _titles(rows: list[Row], width: int, numeric: list[int], sep: str, named: bool) -> int:
    """How many rows come before the header or, if there is none, before the data."""
    fills = [sum(map(bool, row.cells)) for row in rows]
    usual = sorted(fills)[len(fills) * 3 // 4]

    def could_be_names(i: int) -> bool:
        cells, (words, numbers) = rows[i].cells, _kinds(rows[i], numeric)
        if len(cells) == 1 < width:  # a title, unless it is over one column of decimal commas
            one_column = all(is_number(row.text) for row in rows[i + 1 :]) and sep == ","
            return one_column and rows[min(i + 1, end)].line == rows[i].line + 1
        labelled = not cells[0] or len(cells) == width - 1
        fits = len(cells) >= width - 1 and not any(cells[width:])
        return fits and fills[i] + labelled >= usual and bool(words) and not numbers

    def could_be_in_table(i: int) -> bool:
        cells, (words, numbers) = rows[i].cells, _kinds(rows[i], numeric)
        if len(cells) < width or any(cells[width:]):
            return bool(numbers) and not any(map(is_words, cells))  # a ragged row of data
        if fills[i] > 1 and fills[i] * 2 > usual:
            return True
        adjoins = rows[i + 1].line == rows[i].line + 1
        return not words and adjoins and (bool(numbers) or fills[i] + 1 >= usual)

    # The data begin at the latest where three full rows in a row have their numbers.
    solid = [
        len(row.cells) >= width and fill >= usual and bool(_kinds(row, numeric)[1] or not numeric)
        for row, fill in zip(rows, fills, strict=True)
    ]
    end = next((i for i in range(len(rows)) if all(solid[i : i + 3])), len(rows) - 1)
    candidates = list(filter(could_be_names, range(end + 1))) if named else []
    if not candidates:
        return next(filter(could_be_in_table, range(end)), end)
    top = candidates[0]
    for i in candidates[1:]:
        if _is_title(rows[top : i + 1], width, numeric, sep):
            top = i
    return top


def _is_title(rows: list[Row], width: int, numeric: list[int], sep: str) -> bool:
    """Of two rows of words: is the first a title over the names, or the last a row of units?"""
    first, last = rows[0], rows[-1]
    names = [cell for cell in last.cells if cell]
    units = sum(bool(_UNIT.fullmatch(name)) for name in names)
    if last.cells == first.cells or len(set(names)) < len(names) or _is_rule(last):
        return False
    if any(len(row.cells) >= width and all(map(is_number, row.cells)) for row in rows):
        return False
    if last.line > rows[-2].line + 1 or len(set(first.cells)) < len(set(last.cells)):
        return units < len(names)
    prose = sep == SPACES or any(" " in cell or cell.endswith(":") for cell in first.cells)
    return prose and not units and not any(re.match(r"[-.]?\d", name) for name in names)


def _is_header(rows: list[Row], width: int, numeric: list[int]) -> bool:
    first, *rest = rows
    if not numeric or (len(first.cells) < width and all(map(is_words, first.cells))):
        return True
    words, numbers = _kinds(first, numeric)
    below = [{row.cells[j] for row in rest if j < len(row.cells)} for j in range(width)]
    labels = [(cell, seen) for cell, seen in zip(first.cells, below, strict=False) if cell]
    recurs = sum(is_words(cell) and cell in seen for cell, seen in labels)
    mistyped = all(re.fullmatch(r"[-\d.,]+\D?[\d.,]*|#.*[!?]", word) for word in words)
    counting = _counts_up(numbers, [below[j] for j in numeric if first.cells[j:][:1] != [""]])
    if words and not mistyped and not numbers and (len(words) > 1 or not recurs):
        return True
    if words and not mistyped and (counting or len(words) > len(numbers)):
        return True
    if not words and (not counting or recurs):
        return False
    if not words and any(map(is_words, first.cells)):  # country,2019,2020
        return True
    raise InputError(
        f"Line {first.line} could be names or data: {shown(first.text)}. Set "
        f"{option('header', True)} if it names the columns, or {option('header', False)}."
    )


def _counts_up(numbers: list[str], below: list[set[str]]) -> bool:
    """Whether numbers in the first row look like names: years, or the 0, 1, 2 of pandas."""
    if len(numbers) < 2 or not all(re.fullmatch(r"[0-9]{1,4}", text) for text in numbers):
        return False
    values = [int(text) for text in numbers]
    steps = {b - a for a, b in pairwise(values)}
    if min(values) >= 1800 and max(values) <= 2100 and steps <= {-1, *range(1, 11)}:
        years = [all(re.fullmatch(r"(18|19|20)\d\d", cell) for cell in cells) for cells in below]
        return not any(years)
    whole = [all(re.fullmatch(r"-?\d*", cell) for cell in cells) for cells in below]
    return values[0] == 0 and steps == {1} and not any(whole)


def _names_in_comment(comments: list[Row], first: Row, width: int, sep: str) -> Row | None:
    """NumPy's savetxt writes its header as a comment, and "# of rooms" may start a header."""
    above = [row for row in comments if row.line == first.line - 1]
    if not above:
        return None
    text = re.sub(r"^\s*[#%]+\s*(?!\s|of )", "", above[0].text, count=1)
    text = above[0].text if above[0].text.startswith("% ") and sep != SPACES else text
    cells = next(rows_of(text.encode() + b"\n", sep)).cells
    fits = len(cells) == width and all(map(is_words, cells))
    return above[0]._replace(cells=cells) if fits else None


def _refuse_misfit_names(title: Row, first: Row, width: int, sep: str) -> None:
    """A header with the wrong number of names must not pass for a title."""
    names = list(filter(is_words, title.cells))
    if len(names) > 1 and title.line == first.line - 1 and f"{sep} " not in title.text:
        raise InputError(
            f"Line {title.line} has {counted(len(names), 'name')}, but line {first.line} has "
            f"{counted(width, 'cell')}: {shown(first.text)}. Give each column one name and put "
            f"quotes around any cell that holds the separator. If line {title.line} is a title, "
            f"set {option('header', False)}."
        )


def _is_rule(row: Row) -> bool:
    return all(re.fullmatch(r"([-=:+_]{3,})?", cell) for cell in row.cells)


def _refuse_units(row: Row, numeric: list[int]) -> None:
    words, numbers = _kinds(row, numeric)
    if len(words) > 1 and not numbers:
        raise InputError(
            f"Line {row.line} has {shown(words[0])} where numbers belong: {shown(row.text)}. If it "
            "is a row of units, delete it. If it names the columns, set "
            f"{option('header', row.line)}."
        )


def _starts_with_labels(rows: list[Row], sep: str) -> bool:
    """R's write.table puts no name over the row labels. A stray comma looks much the same."""
    labels = [row.cells[0] for row in rows]
    if len(set(labels)) < len(labels):
        return False
    if rows[0].text.startswith('"') or all(map(is_words, labels)):
        return True
    if sep == ",":
        return len(rows[0].cells) > 2 and labels == [str(i + 1) for i in range(len(labels))]
    return all(label.isdigit() for label in labels)
