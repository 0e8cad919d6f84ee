"""The rows under the header, parsed in bulk by pandas and checked for raggedness."""

import io
import re
import warnings
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gdreg.data.reading.cells import GAPS, is_number
from gdreg.data.reading.layout import Layout
from gdreg.data.reading.lines import SPACES, Row, is_comment, ragged, rows_of
from gdreg.support.display import counted
from gdreg.support.errors import InputError

NO_MARK = "\x01"  # As pandas' decimal mark, this leaves every fraction as text.

# Before 3.1, pandas rounds long numbers carelessly unless asked not to, which is slower.
_CARELESS = tuple(map(int, re.findall(r"\d+", pd.__version__)[:2])) < (3, 1)
_LONG = re.compile(r"[\d.,]{17}|\d[eE][-+]?\d\d")


class Survey(NamedTuple):
    """What a walk through every row finds. Rows are counted from the first row of data."""

    lines: list[int]  # the line on which each row starts
    empty: list[int]
    asides: set[int]  # comments, and notes set off below the table by an empty row
    widest: int


class Body:
    """The text of the rows. Row i of a frame from `parse` is row i here, even if it is empty."""

    def __init__(self, data: bytes, sep: str, layout: Layout, path: Path | None) -> None:
        """`path` is a file that holds exactly `data`; pandas reads files faster than memory."""
        self.data, self.sep, self.layout, self.path = data, sep, layout, path
        self.start = layout.sample[0].line
        self.offset = 0
        for _, end in zip(range(self.start - 1), re.finditer(rb"\r\n?|\n", data), strict=False):
            self.offset = end.end()
        widths = {layout.width, *(len(row.cells) for row in layout.sample)}
        # Where even the sample is uneven, look for a ragged row before parsing all the rest.
        self.width = max(widths | {self._survey.widest} if min(widths) < layout.width else widths)
        self.quoted = data.find(b'"', self.offset) >= 0

    def parse(self, mark: str, missing: Sequence[str]) -> pd.DataFrame:
        """Columns of plain numbers come back as numbers, and all others as their exact text."""
        numeric = [] if any(map(is_number, missing)) else self.layout.numeric
        gaps = [*GAPS, *missing, "-", "--", "---", "*", "**", "***"]
        frame = self._read(numeric, mark, gaps)
        plain = [j for j in numeric if frame[j].dtype.kind in "if"]
        return frame if plain == numeric else self._read(plain, mark, gaps)

    def _read(self, numeric: list[int], mark: str, gaps: list[str]) -> pd.DataFrame:
        options: dict[str, Any] = {
            "sep": r"\s+" if self.sep == SPACES else self.sep,
            "names": range(self.width),
            "dtype": dict.fromkeys(set(range(self.width)) - set(numeric), object),
            "na_values": dict.fromkeys(numeric, gaps),
            "decimal": mark,
            "skipinitialspace": self.data.find(b" ", self.offset) >= 0,  # it slows the parser
        }
        if _CARELESS and self._has_long_numbers(mark):
            options["float_precision"] = "round_trip"
        memory = io.BytesIO(self.data)
        memory.seek(self.offset)
        path = self.path if self.start <= 2 and self.sep != SPACES else None
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # `parse` sees to these.
                return pd.read_csv(
                    path or memory, skiprows=self.start - 1 if path else 0, header=None,
                    keep_default_na=False, skip_blank_lines=False,
                    compression=None, encoding="utf-8", **options,
                )  # fmt: skip
        except OverflowError:  # a whole number of hundreds of digits
            return self._read([], mark, gaps)
        except pd.errors.ParserError as error:
            if self._survey.widest <= self.width:
                raise InputError(
                    f"A quotation mark is not closed, on line {self._survey.lines[-1]} or before."
                ) from error
            self.width = self._survey.widest
            return self._read(numeric, mark, gaps)

    def _has_long_numbers(self, mark: str) -> bool:
        """The fast parser counts leading zeros among its 17 digits, so it can read a tiny number
        as 0. Those are looked for in every row, and other long numbers only in the sample."""
        if any(_LONG.search(" ".join(row.cells)) for row in self.layout.sample):
            return True
        zeros = f"{mark}0000".encode()
        first = self.data.find(zeros, self.offset)
        tiny = re.compile(re.escape(zeros) + rb"\d{12}")
        return first >= 0 and bool(tiny.search(self.data, first))

    def rows_of_data(self, frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
        """Leave out empty rows, comments and footnotes, and refuse a ragged row."""
        if self._is_regular(frame):
            return frame
        if self._survey.asides:
            notes.append(f"{counted(len(self._survey.asides), 'line')} of notes skipped")
        return frame.drop(index=[*self._survey.empty, *self._survey.asides], errors="ignore")

    def line(self, i: int) -> int:
        """The number of the line on which row i starts."""
        return self._survey.lines[i] if self.quoted else self.start + i

    def _is_regular(self, frame: pd.DataFrame) -> bool:
        """A quick proof that every row is full, which saves a walk through them in Python."""
        texts = [frame[j].tolist() for j in frame if self.quoted and is_text(frame[j])]
        inside_quotes = "".join(map("".join, texts))
        if "\n" in inside_quotes or "\r" in inside_quotes:
            return False
        if not all(is_empty(frame[j]).all() for j in range(self.layout.reach, self.width)):
            return False
        # pandas pads a short row with empty cells, so only a row that ends in one can be short.
        doubtful = frame[is_empty(frame[self.layout.width - 1])]
        if doubtful.empty:
            return True
        filled = sum(~is_empty(doubtful[j]) for j in doubtful)
        if self.sep == SPACES or np.min(filled) < min(2, self.layout.width - 1) or self.width == 1:
            return False
        separators = np.count_nonzero(
            np.frombuffer(self.data, "u1")[self.offset :] == ord(self.sep)
        )
        return bool(separators - inside_quotes.count(self.sep) == len(frame) * (self.width - 1))

    @cached_property
    def _survey(self) -> Survey:
        """Walk through every row, and refuse the first that is ragged."""
        lines, empty, comments, widest = [], [], set(), 0
        footnotes: set[int] | None = None
        misfit = None
        width, reach = self.layout.width, self.layout.reach
        for i, row in enumerate(rows_of(self.data, self.sep, self.start)):
            lines.append(row.line)
            widest = max(widest, len(row.cells))
            fits = len(row.cells) >= width and not any(row.cells[reach:])
            loose = not fits or (width > 1 and not any(row.cells[1:]))
            if not any(row.cells):
                empty.append(i)
                footnotes = footnotes or set()
            elif loose and is_comment(row.text):
                comments.add(i)
            else:
                misfit = misfit or (None if fits else row)
                if footnotes is not None and loose and self._is_prose(row):
                    footnotes.add(i)
                elif misfit:  # Data follow it, so it was no footnote.
                    raise ragged(misfit, width, self.sep)
                else:
                    footnotes = None
        return Survey(lines, empty, comments | (footnotes or set()), widest)

    def _is_prose(self, row: Row) -> bool:
        numbers = sum(map(is_number, row.cells))
        return not numbers or (self.sep == SPACES and numbers * 3 < len(row.cells))


def is_text(column: pd.Series) -> bool:
    return bool(column.dtype == object)


def is_empty(column: pd.Series) -> np.ndarray:
    values = column.to_numpy()
    return np.asarray(values == "" if is_text(column) else pd.isna(values))
