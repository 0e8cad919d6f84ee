"""What the text of one cell is: a number, a mark for a missing value, or words."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_MONEY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫₱฿¢]|USD|EUR|GBP|CHF|kr\.?|zł|Kč)"
_DIGITS = {
    ".": r"(?:\d+|[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:[ ']\d{3})+))(?:\.\d*)?|\.\d+",
    ",": r"(?:\d+|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?:[ ']\d{3})+))(?:,\d+)?|,\d+",
}
_NUMBER = {
    mark: re.compile(
        rf"([-+]?)(?:({_MONEY}) *([-+]?))?({digits}|(?i:inf(?:inity)?))"
        rf"([eE][-+]?\d+|D[-+]\d+)? *(%|{_MONEY})?"
    )
    for mark, digits in _DIGITS.items()
}
_FRACTION = re.compile(r"-?\d+\.(?:\d{1,2}|\d{4,})")  # the commonest cell, told quickly
_IN_BRACKETS = re.compile(rf"\( *({_MONEY}.*|.*{_MONEY}) *\)|({_MONEY}) *\((.*)\)")  # ($5) or $(5)
_PLAIN = str.maketrans("\u00a0\u2009\u202f\u2212\u2013\u2019", "   --'")
_BARE = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}

MISSING_MARKS = {"NA", "N/A", "n/a", "N/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?", "."}
_MISSING = re.compile(r"(?i)|n\.?a\.?|#?n/a|<na>|nan|null|\?+|\.+|\*+|[-\u2013\u2014]+")


class Number(NamedTuple):
    value: float
    unit: str  # a currency sign, "%" or ""


def number(text: str, mark: str) -> Number | None:
    """The number that `text` spells when `mark` is the decimal mark, if it spells one.

    >>> number("-$1,234.5", "."), number("1.234,5 %", ","), number("1,5", ".")
    (Number(value=-1234.5, unit='$'), Number(value=1234.5, unit='%'), None)
    """
    if not text.isascii():
        text = text.translate(_PLAIN)
    if text.endswith(")") and (negative := _IN_BRACKETS.fullmatch(text)):
        text = "-" + "".join(filter(None, negative.groups()))
    found = _NUMBER[mark].fullmatch(text.strip("'"))
    if not found:
        return None
    sign, before, inner_sign, digits, power, after = found.groups("")
    try:
        value = float(sign + inner_sign + digits.translate(_BARE[mark]) + power.replace("D", "e"))
    except ValueError:  # two signs
        return None
    return Number(value, before + after)


@lru_cache(maxsize=4096)  # The sample is looked over many times.
def is_number(text: str) -> bool:
    return bool(number(text, ".") or number(text, ","))


def has_number(cells: list[str]) -> bool:
    return any(is_number(cell.strip()) for cell in cells)


def is_missing(text: str) -> bool:
    """Whether this would stand for a missing value in a column of numbers."""
    return bool(_MISSING.fullmatch(text))


def is_words(text: str) -> bool:
    return not is_number(text) and not is_missing(text)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the telling cells need. Neither 12 nor 1,234 tells.

    >>> decimal_mark(["1,5", "2"]), decimal_mark(["1,234,567"]), decimal_mark(["12", "1,234"])
    (',', '.', None)
    """
    lead = sum(
        1 if _FRACTION.fullmatch(cell) else bool(number(cell, ".")) - bool(number(cell, ","))
        for cell in cells
        if "." in cell or "," in cell
    )
    return "." if lead > 0 else "," if lead < 0 else None


def shown(text: str) -> str:
    """A cell or a line, short enough to quote in a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
