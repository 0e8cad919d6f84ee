"""One column of text cells on its way to becoming numbers, truth values or levels."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from gdreg.data.reading.cells import shown
from gdreg.data.reading.options import Options
from gdreg.data.trouble import Trouble


class Context(NamedTuple):
    """What the rest of the file, and the user's options, say about any one column."""

    sep: str
    options: Options
    marks: set[str]  # the decimal marks that some column surely uses
    notes: list[str]


class Column:
    """Each different cell is judged once: row i holds `texts[codes[i]]`."""

    def __init__(self, name: str, cells: pd.Series, line: Callable[[int], int]) -> None:
        self.name, self._rows, self._line = name, cells.index, line
        self.trouble: list[Trouble] = []
        self.unit = ""  # a currency sign or "%", once `as_numbers` has found one
        self.codes, raw = pd.factorize(cells.to_numpy())
        self.texts: list[str] = list(map(str.strip, raw))
        if not all(map(str.isascii, self.texts)):
            self.texts = list(map(tidy, self.texts))

    def sample(self) -> dict[str, int]:
        """How often each text comes up in at most a thousand rows, spread over the column."""
        codes = self.codes[:: len(self.codes) // 1000 + 1].tolist()
        return Counter(self.texts[code] for code in codes)

    def line(self, text: str) -> int:
        """The first line on which the column holds this text."""
        return self._line(int(self._rows[np.argmax(self.codes == self.texts.index(text))]))

    def note(self, cells: list[str], fault: str) -> None:
        """Note trouble that lasts while the column holds these cells. The first is named."""
        place = f"Line {self.line(cells[0])}, column {self.name!r}"
        self.trouble.append((cells, f"{place}: {shown(cells[0])} {fault}"))


def tidy(text: str) -> str:
    """One spelling for text that looks the same: macOS stores accents as separate characters."""
    return unicodedata.normalize("NFC", text.replace("\u00a0", " ")).strip(" \u200b\ufeff")
