"""Splitting lines into cells, and finding the separator that does it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from gdreg.data.reading.cells import is_number, is_words, option, shown
from gdreg.support.errors import InputError

SPACES = " "  # stands for any run of spaces and tabs
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
COLUMN_LIMIT = 10_000
LINE_LIMIT = 1_000_000  # characters


class Row(NamedTuple):
    line: int  # where it starts, counting from 1
    cells: list[str]
    text: str


def lines_of(data: bytes, start: int = 1) -> Iterator[str]:
    """The lines from number `start` on, decoded only as they are asked for."""
    stream = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline=None)
    for line in islice(iter(lambda: stream.readline(LINE_LIMIT), ""), start - 1, None):
        if len(line) == LINE_LIMIT:
            raise InputError(f"A line is past the limit of {LINE_LIMIT:,} characters.")
        yield line


def rows_of(data: bytes, sep: str, start: int = 1) -> Iterator[Row]:
    """Every row from line `start` on, empty ones too. A quoted cell may span lines."""
    taken: list[str] = []

    def take() -> Iterator[str]:
        for line in lines_of(data, start):
            taken.append(line)
            yield line

    try:
        for cells in _reader(take(), sep):
            if len(taken) > 1:  # A stray quote would swallow rows: insist on proper quoting.
                list(_reader(taken, sep, strict=True))
            yield Row(start, [cell.strip() for cell in cells], taken[0].rstrip("\n"))
            start += len(taken)
            taken.clear()
    except csv.Error:
        fault = "a quotation mark that is not closed" if '"' in taken[0] else "too long a cell"
        raise InputError(f"Line {start} has {fault}: {shown(taken[0].strip())}.") from None


def _reader(lines: Iterable[str], sep: str, strict: bool = False) -> Iterator[list[str]]:
    if sep == SPACES:
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)


def is_comment(text: str) -> bool:
    """A first cell such as "#", "#1" or "#N/A" is data."""
    return bool(re.match(r'"?\s*(#+( |$|[A-Za-z]+[ :]|#)|% |//|/\*|```)', text))


def sample_size(data: bytes) -> int:
    """How many lines to judge by: fewer, when they are long."""
    return min(200, 20 + data.count(b"\n", 0, 100_000))


def find_separator(data: bytes, start: int) -> str:
    """The separator that gives the most rows of one width with a number in them.

    The rarer characters are asked first, since in `1,5;2,5` the commas split evenly too.
    """
    wanted = (line for line in lines_of(data, start) if line.strip() and not is_comment(line))
    lines = [line[:50_000] for line in islice(wanted, sample_size(data))]
    splits = {
        sep: [next(_reader([line], sep)) for line in lines]
        for sep in SEPARATORS
        if any(sep in line for line in lines)
    }
    votes = {
        sep: _even(row for row in rows if any(is_number(cell.strip()) for cell in row))
        for sep, rows in splits.items()
    }
    if (
        max(votes.values(), default=0) * 4 <= min(len(lines) - 1, 7) or not votes
    ):  # a table of words, or one column
        votes = {sep: _even(rows) for sep, rows in splits.items() if sep != SPACES}
        _refuse_quoted_lines(lines)
        return next((sep for sep in votes if votes[sep] * 2 > len(lines)), ",")
    fair = [sep for sep in votes if votes[sep] * 2 > max(votes.values())]
    if fair[0] == "\t":
        if "," in fair and all(",\t" in line for line in lines[-3:]):
            return ","
        by_spaces = [next(_reader([line], SPACES)) for line in lines]
        if _even(splits["\t"]) < _even(by_spaces) == len(lines):  # lined up with several tabs
            return SPACES
    if fair[:2] == [",", SPACES] and _commas_are_in_numbers(splits[","], splits[SPACES]):
        return SPACES
    return fair[0]


def _refuse_quoted_lines(lines: list[str]) -> None:
    """A spreadsheet that opened a file with the wrong separator saves each line as one cell."""
    if len(lines) > 1 and all(re.fullmatch(r'"[^"]*[,;\t][^"]*"\s*', line) for line in lines):
        raise InputError(
            f"Each line is one quoted cell, such as {shown(lines[0].strip())}. Remove the quotes, "
            "or split the cells with the spreadsheet's Text to Columns and save it again."
        )


def _even(rows: Iterable[list[str]]) -> int:
    """How many of the rows share the commonest width of two cells or more."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _commas_are_in_numbers(by_commas: list[list[str]], by_spaces: list[list[str]]) -> bool:
    """True of `1,5 2,5`. But `Week 1,5` under `week,sales` has a comma between its cells."""
    rows = by_spaces[len(by_spaces) // 2 :]
    with_commas = [cell for row in rows for cell in row if "," in cell and " " not in cell]
    if not all(map(is_number, with_commas)):
        return False
    several = len(with_commas) > len(rows) or not any(map(is_words, rows[-1]))
    return several or _even(by_spaces) > _even(by_commas)


def ragged(row: Row, width: int, sep: str) -> InputError:
    """The refusal of a row that has too few cells or too many."""
    extra = [cell for cell in row.cells[width:] if cell]
    if extra:
        fault = f"a cell too many, {shown(extra[0])}"
        remedy = "Put quotes around any cell that holds the separator"
    else:
        fault = f"only {len(row.cells)} of the {width} cells"
        remedy = "Write NA for a missing value, and delete any line that is not data"
    return InputError(
        f"Line {row.line} has {fault}: {shown(row.text)}. {remedy}. If the cells are not "
        f"separated by {SEPARATORS.get(sep, repr(sep))}, set the separator, such as "
        f"{option('sep', ',' if sep == ';' else ';')}."
    )
