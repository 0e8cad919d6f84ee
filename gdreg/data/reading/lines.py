"""Splitting lines into cells, and finding the separator that does it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gdreg.data.reading.cells import has_number, is_number, shown
from gdreg.data.reading.options import SEPARATORS, SPACES, Options, option, separator
from gdreg.support.errors import InputError

COLUMN_LIMIT = 10_000
LINE_LIMIT = 1_000_000  # characters
RULE = re.compile(r"(?=.*[-=]{3})[-=+|:,;\s]*")  # as is drawn under a header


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


def separator_and_start(
    data: bytes, options: Options, expected: Sequence[str], notes: list[str]
) -> tuple[str, int]:
    """The separator, and the first line to look at. `expected` are names that a column may have."""
    start = 1 if isinstance(options.header, bool | None) else int(options.header)
    first = next(lines_of(data), "").rstrip("\n").strip('"')
    if first.lower().startswith("sep=") and len(set(first[4:])) == 1:  # Excel's hint
        return options.sep or separator(first[4]), max(start, 2)
    if options.sep:
        return options.sep, start
    if first.strip() in expected:  # There is one column, so a comma in it is part of a number.
        return "\t", start
    sep = _find_separator(data, start)
    if sep != ",":
        notes.append(f"separated by {SEPARATORS[sep]}")
    return sep, start


def _find_separator(data: bytes, start: int) -> str:
    """The separator that gives the most rows of one width with a number in them.

    The rarer characters are asked first, since in `1,5;2,5` the commas split evenly too.
    """
    wanted = (line for line in lines_of(data, start) if line.strip() and not is_comment(line))
    lines = [line[:50_000] for line in islice(wanted, sample_size(data))]
    used = [sep for sep in SEPARATORS if any(sep in line for line in lines)]
    splits = {sep: [next(_reader([line], sep)) for line in lines] for sep in {*used, SPACES}}
    votes = {sep: _even(filter(has_number, rows)) for sep, rows in splits.items()}
    likely = [sep for sep in used if votes[sep] * 2 > max(votes.values())]
    enough = 1 if len(lines) <= 4 else 2
    if likely in ([], [SPACES]) or max(votes.values()) < enough:
        # A table of words, or one column. Numbers between spaces may be inside its cells.
        _refuse_quoted_lines(lines)
        spaced = votes[SPACES] >= enough or '" "' in "".join(lines[-1:])
        for sep in used:
            even = _even(splits[sep])
            if even * 2 > len(lines) and sep != SPACES and (not spaced or even > votes[SPACES]):
                return sep
        return SPACES if spaced else ","
    if likely[0] == "\t" and "," in likely and all(",\t" in line for line in lines[-3:]):
        return ","
    if likely[0] == "\t" and _spaces_stand_for_tabs(splits["\t"], splits[SPACES]):
        return SPACES
    if likely[:2] == [",", SPACES]:  # The commas may be in numbers: `1,5 2,5`, but not `Week 1,5`.
        last = [cell for cell in splits[SPACES][-1] if "," in cell and " " not in cell]
        telling = len(last) > 1 or is_number(splits[SPACES][-1][0])
        if all(map(is_number, last)) and (telling or _even(splits[SPACES]) > _even(splits[","])):
            return SPACES
    return likely[0]


def _spaces_stand_for_tabs(by_tabs: list[list[str]], by_spaces: list[list[str]]) -> bool:
    """Whether the rows of numbers, and the header over them, are even only if split at both."""
    body = [i for i, row in enumerate(by_spaces) if has_number(row)]
    if len({len(by_spaces[i]) for i in body}) != 1:
        return False
    above = max(body[0] - 1, 0)
    if by_spaces[body[0]] == by_tabs[body[0]] and len(by_spaces[above]) != len(by_spaces[body[0]]):
        above = body[0]  # It is a title.
    return len({len(by_tabs[i]) for i in [above, *body]}) > 1


def _refuse_quoted_lines(lines: list[str]) -> None:
    """A spreadsheet that opened a file with the wrong separator saves each line as one cell."""
    if len(lines) > 1 and all(re.fullmatch(r'"(?=.*[,;\t])([^"]|"")*"\s*', line) for line in lines):
        raise InputError(
            f"Each line is one quoted cell, such as {shown(lines[0].strip())}. Remove the quotes, "
            "or split the cells with the spreadsheet's Text to Columns and save it again. If it "
            f"is one column of text, set {option('sep', 'comma')}."
        )


def _even(rows: Iterable[list[str]]) -> int:
    """How many of the rows share the commonest width of two cells or more."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def ragged(row: Row, width: int, sep: str) -> InputError:
    """The refusal of a row that has too few cells or too many."""
    extra = [cell for cell in row.cells[width:] if cell]
    if extra:
        fault = f"a cell too many, {shown(extra[0])}"
        remedy = "Put quotes around any cell that holds the separator, as thousands in 1,200 do"
    else:
        fault = f"only {len(row.cells)} of the {width} cells"
        remedy = "Write NA for a missing value, and delete any line that is not data"
    return InputError(
        f"Line {row.line} has {fault}: {shown(row.text)}. {remedy}. If the cells are not "
        f"separated by {SEPARATORS.get(sep, repr(sep))}, set the separator, such as "
        f"{option('sep', ',' if sep == ';' else ';')}."
    )
