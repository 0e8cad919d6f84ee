"""The titles and export details that stand above a table."""

import re

from gdreg.data.reading.cells import is_number, is_words
from gdreg.data.reading.lines import SPACES, Row

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|.*[%$€£°²³/].*|[kcmµn]?[mgls]|in|ft|lbs?|oz|usd|eur|gbp|mp[gh]|k?w|hp"
    r"|(unit|year|yr|month|day|hour|hr|min|sec|dollar|point|meter|metre|gram|pound|mile)s?"
)


def count_titles(rows: list[Row], width: int, numeric: list[int], sep: str, named: bool) -> int:
    """How many rows come before the header or, if there is none, before the data."""
    fills = [sum(map(bool, row.cells)) for row in rows]
    usual = sorted(fills)[len(fills) * 3 // 4]

    def could_be_names(i: int) -> bool:
        cells, (words, numbers) = rows[i].cells, kinds(rows[i], numeric)
        if len(cells) == 1 < width:  # a title, unless it is over one column of decimal commas
            one_column = all(is_number(row.text) for row in rows[i + 1 :]) and sep == "," and not i
            return one_column and rows[min(i + 1, end)].line == rows[i].line + 1
        labelled = not cells[0] or len(cells) == width - 1
        fits = len(cells) >= width - 1 and not any(cells[width:])
        return fits and fills[i] + labelled >= usual and bool(words) and not numbers

    def could_be_in_table(i: int) -> bool:
        cells, (words, numbers) = rows[i].cells, kinds(rows[i], numeric)
        if len(cells) < width or any(cells[width:]):
            return bool(numbers) and not any(map(is_words, cells))  # a ragged row of data
        if fills[i] > 1 and fills[i] * 2 > usual:
            return True
        adjoins = rows[i + 1].line == rows[i].line + 1
        return not words and adjoins and (bool(numbers) or fills[i] + 1 >= usual)

    # The data begin at the latest where three full rows in a row have their numbers.
    solid = [
        len(row.cells) >= width and fill >= usual and not words and bool(numbers or not numeric)
        for row, fill in zip(rows, fills, strict=True)
        for words, numbers in [kinds(row, numeric)]
    ]
    end = next((i for i in range(len(rows)) if all(solid[i : i + 3])), len(rows) - 1)
    candidates = list(filter(could_be_names, range(end + 1))) if named else []
    if not candidates:
        return next(filter(could_be_in_table, range(end)), end)
    top = candidates[0]
    for i in candidates[1:]:
        if _is_title(rows[top : i + 1], width, sep):
            top = i
    return top


def _is_title(rows: list[Row], width: int, sep: str) -> bool:
    """Of two rows of words: is the first a title over the names, or the last a row of units?"""
    first, last = rows[0], rows[-1]
    names = [cell for cell in last.cells if cell]
    units = sum(bool(_UNIT.fullmatch(name)) for name in names)
    if last.cells == first.cells or len(set(names)) < len(names) or is_rule(last):
        return False
    if any(len(row.cells) >= width and all(map(is_number, row.cells)) for row in rows):
        return False
    if last.line > rows[-2].line + 1 or len(set(first.cells)) < len(set(last.cells)):
        return units < len(names)
    prose = sep == SPACES or any(" " in cell or cell.endswith(":") for cell in first.cells)
    return prose and not units and not any(re.match(r"[-.]?\d", name) for name in names)


def kinds(row: Row, numeric: list[int]) -> tuple[list[str], list[str]]:
    """The words and the numbers that this row has in the columns of numbers."""
    cells = [row.cells[j] for j in numeric if j < len(row.cells)]
    words = [cell for cell in cells if is_words(cell) or cell.lower() == "inf"]  # inflation
    return words, [cell for cell in cells if is_number(cell) and cell.lower() != "inf"]


def is_rule(row: Row) -> bool:
    return all(re.fullmatch(r"([-=:+_]{3,})?", cell) for cell in row.cells)
