"""Numbers and tables as R prints them, so that a summary can be held against one in a textbook."""

import math
import sys
from collections.abc import Iterable, Sequence

from gdreg.support.display import Table

LINE = 80
SMALLEST_P = sys.float_info.epsilon


def together(values: Iterable[float], digits: int = 4) -> list[str]:
    """One notation for all: the narrower, with decimals enough for each to show its digits.

    >>> together([1.5, 100, -0.12345]), together([1e-10, 2.5])
    (['  1.5000', '100.0000', ' -0.1235'], ['1.0e-10', '2.5e+00'])
    """
    values = [value + 0.0 for value in values]  # no negative zero
    finite = [value for value in values if math.isfinite(value)]
    needs = [_needs(value, digits) for value in finite] or [(1, 0, 1)]
    shown, decimals, whole = map(max, zip(*needs, strict=True))
    fixed, scientific = f".{decimals}f", f".{shown - 1}e"
    widest = max((len(format(abs(value), scientific)) for value in finite), default=0)
    if any(value < 0 for value in finite):
        widest += 1
    width, style = whole + 1 + decimals if decimals else whole, fixed
    if widest < width:
        width, style = widest, scientific
    return [format(v, style).rjust(width) if math.isfinite(v) else _word(v) for v in values]


def alone(value: float, digits: int = 4) -> str:
    """One number, rounded to its significant digits even where they end before the point."""
    return together([float(f"{value:.{digits}g}")], digits)[0]


def general(value: float) -> str:
    """Four digits in at least five places, as R shows R-squared and F."""
    return (f"{value:.4g}" if math.isfinite(value) else _word(value)).rjust(5)


def p_values(values: Sequence[float], digits: int) -> list[str]:
    """Small and large ones each share a notation; those lost in rounding become a bound.

    >>> p_values([0.25, 3.617e-5, 0.0], digits=3)
    ['0.25', '3.62e-05', '< 2e-16']
    """
    texts: dict[float, str] = {}
    for low, high in ((SMALLEST_P, 1e-4), (1e-4, math.inf)):
        group = [p for p in values if low <= p < high]
        texts.update(zip(group, together(group, digits), strict=True))
    room = max(map(len, texts.values()), default=0)
    if digits > 3:
        bound = "< 2.2e-16"
    elif room > 6:
        bound = "< 2e-16"
    else:
        bound = "<2e-16"
    return [bound if p < SMALLEST_P else texts.get(p, "NaN") for p in values]


def named_values(names: Sequence[str], cells: Sequence[str]) -> list[str]:
    """Lines of names over lines of values, all in columns of one width."""
    width = max(map(len, [*names, *cells]))
    per_line = max(1, LINE // (width + 1))
    return [
        "".join(f"{text:>{width}} " for text in row[first : first + per_line])
        for first in range(0, len(names), per_line)
        for row in (names, cells)
    ]


def matrix(table: Table) -> list[str]:
    """Lines of a table. Columns that do not fit continue below, with the row labels again."""
    labels, *columns = zip(table.header, *table.rows, strict=True)
    margin = [label.ljust(max(map(len, labels))) for label in labels]
    done: list[str] = []
    lines = margin
    for column in columns:
        width = max(map(len, column)) + 1
        if lines is not margin and len(lines[0]) + width >= LINE:
            done, lines = done + lines, margin
        lines = [line + cell.rjust(width) for line, cell in zip(lines, column, strict=True)]
    return done + lines


def _needs(value: float, digits: int) -> tuple[int, int, int]:
    """Significant digits less trailing zeros, and the places after and before the point."""
    mantissa, _, power = f"{abs(value):.{digits - 1}e}".partition("e")
    shown, exponent = max(1, len(mantissa.replace(".", "").rstrip("0"))), int(power)
    whole = f"{value:.{max(0, digits - exponent)}f}".partition(".")[0]
    return shown, max(0, shown - 1 - exponent), len(whole)


def _word(value: float) -> str:
    if math.isnan(value):
        return "NaN"
    return "Inf" if value > 0 else "-Inf"
