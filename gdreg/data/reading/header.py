"""Whether a table's first row is its header, and the rows that only look like one."""

import re
from itertools import pairwise

from gdreg.data.reading.cells import is_words, option, shown
from gdreg.data.reading.lines import SPACES, Row, is_comment, rows_of
from gdreg.data.reading.titles import kinds
from gdreg.support.display import counted
from gdreg.support.errors import InputError


def is_header(rows: list[Row], width: int, numeric: list[int]) -> bool:
    first, *rest = rows
    if not numeric or (len(first.cells) < width and all(map(is_words, first.cells))):
        return True
    words, numbers = kinds(first, numeric)
    below = [{row.cells[j] for row in rest if j < len(row.cells)} for j in range(width)]
    labels = [(cell, seen) for cell, seen in zip(first.cells, below, strict=False) if cell]
    recurs = sum(is_words(cell) and cell in seen for cell, seen in labels)
    mistyped = all(re.fullmatch(r"[-\d.,]+\D?[\d.,]*|#.*[!?]", word) for word in words)
    counting = _counts_up(
        numbers, [below[j] for j in numeric if j < len(first.cells) and first.cells[j]]
    )
    if words and not mistyped and not numbers and (len(words) > 1 or not recurs):
        return True
    if words and not mistyped and (counting or len(words) > len(numbers)):
        return True
    if not words and (not counting or recurs):
        return False
    if not words and len(numbers) > 1 and any(map(is_words, first.cells)):  # country,2019,2020
        return True
    raise InputError(
        f"Line {first.line} could be names or data: {shown(first.text)}. Set "
        f"{option('header', True)} if it names the columns, or {option('header', False)}."
    )


def _counts_up(numbers: list[str], below: list[set[str]]) -> bool:
    """Whether numbers in the first row look like names: years, or the 0, 1, 2 of pandas."""
    if not numbers or not all(re.fullmatch(r"[0-9]{1,4}", text) for text in numbers):
        return False
    values = [int(text) for text in numbers]
    steps = {b - a for a, b in pairwise(values)}
    earliest, widest = (1500, 50) if len(values) > 2 else (1900, 10)
    if min(values) >= earliest and max(values) <= 2100 and steps <= {-1, *range(1, widest + 1)}:
        alike = r"(1[5-9]|20)\d\d" if steps else r"\d{3,4}"
        return any(below) and not any(
            (all if steps else any)(re.fullmatch(alike, cell) for cell in cells) for cells in below
        )
    whole = [all(re.fullmatch(r"-?\d*", cell) for cell in cells) for cells in below]
    return (values[0] == 0 or values[:3] == [1, 2, 3]) and steps == {1} and not any(whole)


def overlooked_names(row: Row, below: list[Row], width: int, sep: str) -> Row | None:
    """The line just above the data, as a header, if it only looked like a comment or a title.

    NumPy's savetxt writes its header as a comment, "# of rooms" and "% fat" are names, and
    columns that are lined up with spaces can have single spaces inside their names. Under
    R's write.table the header is one name short, and a name can be a year.
    """
    quoted = row.text.startswith('"') and below[0].text.startswith('"')
    numbered = all(line.cells[0] == str(i + 1) for i, line in enumerate(below))
    if 1 < len(row.cells) == width - 1 and (quoted or numbered) and not is_comment(row.text):
        return row
    text = re.sub(r"^\s*[#%]+\s*" if sep == SPACES else r"^#\s*(?!\s|of )", "", row.text)
    cells = next(rows_of(text.encode() + b"\n", sep)).cells
    if sep == SPACES and len(cells) != width:
        cells = re.split(r"\s\s+|\t", text.strip())
    names = list(filter(is_words, cells))
    if len(names) == len(cells) == width:
        return row._replace(cells=cells)
    if len(names) > 1 and sep != SPACES and f"{sep} " not in text and not is_comment(row.text):
        raise InputError(
            f"Line {row.line} has {counted(len(names), 'name')}, but line {row.line + 1} has "
            f"{counted(width, 'cell')}: {shown(row.text)}. Give each column one name. If the "
            f"line is a title, set {option('header', False)}."
        )
    return None


def refuse_units(row: Row, numeric: list[int]) -> None:
    words, numbers = kinds(row, numeric)
    if len(words) > 1 and not numbers:
        raise InputError(
            f"Line {row.line} has {shown(words[0])} where numbers belong: {shown(row.text)}. If it "
            "is a row of units, delete it. If it names the columns, set "
            f"{option('header', row.line)}."
        )


def starts_with_labels(rows: list[Row], sep: str) -> bool:
    """R's write.table puts no name over the row labels. A stray comma looks much the same."""
    labels = [row.cells[0] for row in rows]
    if len(set(labels)) < len(labels):
        return False
    if rows[0].text.startswith('"') or all(map(is_words, labels)):
        return True
    if sep == ",":
        return len(rows[0].cells) > 2 and labels == [str(i + 1) for i in range(len(labels))]
    return all(label.isdigit() for label in labels)
