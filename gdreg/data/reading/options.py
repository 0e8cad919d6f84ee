"""The reading options: checking them, and spelling one for a message."""

import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, NamedTuple

from gdreg.support.errors import InputError

SPACES = " "  # stands for any run of spaces and tabs
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
_SEPARATOR_NAMES = {name[:-1]: sep for sep, name in SEPARATORS.items()}
_SEPARATOR_NAMES |= {"\\t": "\t", "\\s+": SPACES, "spaces": SPACES}


class Options(NamedTuple):
    """As `read_table` describes them. `checked` makes lists of `missing` and `text`."""

    sep: str | None = None
    decimal: str | None = None
    header: bool | int | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: Any = None
    text: Any = None
    all_rows: bool = False

    def checked(self) -> "Options":
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        numbered = isinstance(self.header, Integral) and 1 <= int(self.header) < 10**9
        if not (numbered or isinstance(self.header, bool | None)):
            raise InputError(
                f"header must be True, False or a line number, counted from 1, not {self.header!r}."
            )
        if not isinstance(self.encoding, str | None):
            raise InputError(f"encoding must be a name such as 'cp1251', not {self.encoding!r}.")
        return self._replace(
            sep=None if self.sep is None else separator(self.sep),
            missing=None if self.missing is None else _words("missing", self.missing),
            text=[] if self.text is None else _words("text", self.text),
        )


def separator(sep: str) -> str:
    found = _SEPARATOR_NAMES.get(sep, sep) if isinstance(sep, str) else ""
    if len(found) != 1 or not found.isascii() or found.isalnum() or found in '"\r\n\0':
        raise InputError(
            "sep must be one punctuation character, or comma, semicolon, tab, bar or space, "
            f"not {sep!r}."
        )
    return found


def _words(name: str, given: Any) -> list[str]:
    words = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if isinstance(given, dict | bytes) or not all(isinstance(word, str | Real) for word in words):
        raise InputError(f"{name} must be a word, a number or a list of them, not {given!r}.")
    return [text for word in words if (text := str(word).strip())]


def option(name: str, value: object) -> str:
    """An option as Python spells it, and as it can be pasted into a Unix shell or PowerShell.

    >>> print(option("decimal", ","), "or", option("header", False))
    decimal=',' (--decimal ",") or header=False (--header no)
    """
    word = {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)
    joint = "=" if word.startswith("-") else " "
    if not re.fullmatch(r"[\w.-]+", word):
        word = f"'{word}'" if re.search(r'[$`!"\\]', word) else f'"{word}"'
    return f"{name}={value!r} (--{name}{joint}{word})"


ALL_ROWS = "all_rows=True (--all-rows)"
