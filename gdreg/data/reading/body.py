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

from gdreg.data.reading.cells import MISSING_MARKS, is_number, shown
from gdreg.data.reading.layout import Layout
from gdreg.data.reading.lines import RULE, is_comment, ragged, rows_of
from gdreg.data.reading.options import ALL_ROWS, SPACES, Options
from gdreg.support.display import counted
from gdreg.support.errors import InputError

NO_MARK = "\x01"  # As pandas' decimal mark, this leaves every fraction as text.

# Before 3.1, pandas rounds long numbers wrongly unless asked not to, which is slower.
_ROUNDS_LONG_NUMBERS = tuple(map(int, re.findall(r"\d+", pd.__version__)[:2])) < (3, 1)
# The start of a row that is commented out, but not a spreadsheet's #N/A, #DIV/0! or ####.
_COMMENT = r"[ \t]*(?:#(?!N/A|[A-Z/0]+[!?]|#+(?![ #]))|% |// )"


class Survey(NamedTuple):
    """What a walk through every row finds. Rows are counted from the first row of data."""

    lines: list[int]  # the line on which each row starts
    empty: list[int]
    comments: set[int]  # comments, and notes set off below the table by an empty row
    widest: int


class Body:
    """The text of the rows. Row i of a frame from `parse` is row i here, even if it is empty."""

    def __init__(
        self, data: bytes, sep: str, layout: Layout, options: Options, path: Path | None
    ) -> None:
        """`path` is a file that holds exactly `data`. pandas parses a file on several cores."""
        self.data, self.sep, self.layout, self.path = data, sep, layout, path
        self.all_rows = options.all_rows
        # The cells that a row may fill: a sheet can have notes in columns with no name.
        self.reach = len(layout.header.cells) if layout.header else layout.width
        self.start = layout.sample[0].line
        self.offset = 0
        for _, end in zip(range(self.start - 1), re.finditer(rb"\r\n?|\n", data), strict=False):
            self.offset = end.end()
        widths = {layout.width, *(len(row.cells) for row in layout.sample)}
        # Where even the sample is uneven, look for a ragged row before parsing all the rest.
        self.width = max(widths | {self._survey.widest} if min(widths) < layout.width else widths)
        self.quoted = data.find(b'"', self.offset) >= 0

    def parse(self, mark: str, missing: Sequence[str], text: set[int]) -> pd.DataFrame:
        """Columns of plain numbers come back as numbers, and all others as their exact text."""
        numeric = [j for j in self.layout.numeric if j not in text]
        if any(map(is_number, missing)):  # -999 must match -999.0 too, which `amounts` sees to.
            numeric = []
        absent = ["", *MISSING_MARKS, *missing, "-", "--", "---", "*", "**", "***"]
        frame = self._read(numeric, mark, absent)
        plain = [j for j in numeric if frame[j].dtype.kind in "if"]
        return frame if plain == numeric else self._read(plain, mark, absent)

    def _read(self, numeric: list[int], mark: str, absent: list[str]) -> pd.DataFrame:
        options: dict[str, Any] = {
            "sep": r"\s+" if self.sep == SPACES else self.sep,
            "header": None,
            "names": range(self.width),
            "dtype": dict.fromkeys(set(range(self.width)) - set(numeric), object) or None,
            "na_values": dict.fromkeys(numeric, absent),
            "decimal": mark,
            "skipinitialspace": self.data.find(b" ", self.offset) >= 0,  # it slows the parser
        }
        if _ROUNDS_LONG_NUMBERS:
            options["float_precision"] = "round_trip"
        source: Any = io.BytesIO(self.data)
        source.seek(self.offset)
        if self.path and self.start <= 2 and self.sep != SPACES:
            source = self.path
            options |= {"skiprows": self.start - 1, "compression": None}
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # `parse` sees to these.
                return pd.read_csv(source, keep_default_na=False, skip_blank_lines=False, **options)
        except OverflowError:  # a whole number of hundreds of digits
            return self._read([], mark, absent)
        except pd.errors.ParserError as error:
            if self._survey.widest <= self.width:
                raise InputError(
                    f"A quotation mark is not closed, on line {self._survey.lines[-1]} or before."
                ) from error
            self.width = self._survey.widest
            return self._read(numeric, mark, absent)

    def rows_of_data(self, frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
        """Leave out empty rows, comments and footnotes, and refuse a ragged row."""
        if self._is_regular(frame):
            return frame
        if self._survey.comments:
            notes.append(f"{counted(len(self._survey.comments), 'line')} of notes skipped")
        return frame.drop(index=[*self._survey.empty, *self._survey.comments], errors="ignore")

    def line(self, i: int) -> int:
        """The number of the line on which row i starts."""
        return self._survey.lines[i] if self.quoted else self.start + i

    def _is_regular(self, frame: pd.DataFrame) -> bool:
        """A quick proof that every row is full, which saves a walk through them in Python."""
        signs = any(sign in self.data for sign in b"#%/")  # far quicker than the search
        if signs and is_text(frame[0]) and re.search(rb"\n" + _COMMENT.encode(), b"\n" + self.data):
            return False
        texts = [frame[j].tolist() for j in frame if self.quoted and is_text(frame[j])]
        inside_quotes = "".join(map("".join, texts))
        if "\n" in inside_quotes or "\r" in inside_quotes:
            return False
        if not all(is_empty(frame[j]).all() for j in range(self.reach, self.width)):
            return False
        # pandas pads a short row with empty cells, so only a row that ends in one can be short.
        doubtful = frame[is_empty(frame[self.layout.width - 1])]
        if doubtful.empty:
            return True
        filled = sum(~is_empty(doubtful[j]) for j in doubtful)
        if self.sep == SPACES or np.min(filled) < min(2, self.layout.width - 1) or self.width == 1:
            return False
        separators = self.data.count(self.sep.encode(), self.offset)
        return bool(separators - inside_quotes.count(self.sep) == len(frame) * (self.width - 1))

    @cached_property
    def _survey(self) -> Survey:
        """Walk through every row, and refuse the first that is ragged."""
        lines, empty, comments, marked, widest = [], [], set(), {}, 0
        footnotes: set[int] | None = None
        first_ragged = None
        width = self.layout.width
        for i, row in enumerate(rows_of(self.data, self.sep, self.start)):
            lines.append(row.line)
            widest = max(widest, len(row.cells))
            fits = len(row.cells) >= width and not any(row.cells[self.reach :])
            unlike_data = not fits or (width > 1 and not any(row.cells[1:]))
            if not any(row.cells):
                if not (self.layout.new_rows and (fits or width == 1)):
                    empty.append(i)
                    footnotes = footnotes or set()
            elif unlike_data and (is_comment(row.text) or RULE.fullmatch(row.text)):
                comments.add(i)
            else:
                first_ragged = first_ragged or (None if fits else row)
                if footnotes is not None and unlike_data and _is_mostly_words(row.cells):
                    footnotes.add(i)
                elif first_ragged:  # Data follow it, so it was no footnote.
                    raise ragged(first_ragged, width, self.sep)
                else:
                    footnotes = None
                    if not self.all_rows and re.match(_COMMENT, row.text):
                        marked[i] = row
        if len(marked) + len(empty) + len(comments) < len(lines):  # Else they are codes: #1, #2.
            for row in marked.values():
                if not re.match(r"\s*[#%/]+\s", row.text):
                    raise InputError(
                        f"Line {row.line} could be a comment or data: {shown(row.text)}. If it is "
                        f"a comment, put a space after the #. If it is data, set {ALL_ROWS}."
                    )
            comments.update(marked)
        return Survey(lines, empty, comments | (footnotes or set()), widest)


def _is_mostly_words(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) * 2 < sum(map(bool, cells))


def is_text(column: pd.Series) -> bool:
    return bool(column.dtype == object)


def is_empty(column: pd.Series) -> np.ndarray:
    values = column.to_numpy()
    return np.asarray(values == "" if is_text(column) else pd.isna(values))
