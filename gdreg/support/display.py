"""Results as paragraphs and tables: plain text in a terminal, HTML in a notebook.

gdreg's own words are ASCII ("theta", "alpha"), so they print in any terminal.
"""

import math
import textwrap
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

WIDTH = 88


class Table(NamedTuple):
    """Cells that are already text. The first `left` columns are labels, aligned to the left."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1


Block = str | Table


class Report:
    """A result that says what it shows, in `_blocks`, and gets both renderings from here."""

    def _blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(map(as_text, self._blocks()))

    def _repr_html_(self) -> str:
        # The classes keep MathJax from reading a "$" in a column name as mathematics.
        body = "".join(map(as_html, self._blocks()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def as_text(block: Block) -> str:
    if isinstance(block, str):
        return "\n".join(
            textwrap.fill(line, WIDTH, break_long_words=False, break_on_hyphens=False)
            for line in block.split("\n")
        )
    lines = [block.header, *block.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if j < block.left else cell.rjust(width)
            for j, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )


def as_html(block: Block) -> str:
    if isinstance(block, str):
        return f"<p>{_inert(block)}</p>"

    def row(cells: Sequence[str], tag: str) -> str:
        sides = ["left" if j < block.left else "right" for j in range(len(cells))]
        return "<tr>{}</tr>".format(
            "".join(
                f'<{tag} style="text-align:{side}">{_inert(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )
        )

    body = "".join(row(cells, "td") for cells in block.rows)
    return f"<table><thead>{row(block.header, 'th')}</thead><tbody>{body}</tbody></table>"


def _inert(text: str) -> str:
    return escape(text).replace("$", "<span>$</span>").replace("\n", "<br>")


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "step"), counted(1500, "step")
    ('1 step', '1,500 steps')
    """
    digits = f"{number:,}" if number < 10**12 else f"{number:.2g}"
    return f"{digits} {noun}{'' if number == 1 else 's'}"


def digits_apart(value: float, other: float, least: int = 3) -> int:
    """The significant digits that `value` needs, to print on its true side of `other`.

    >>> digits_apart(0.23951, 0.2396), digits_apart(0.23951, 1.0)
    (4, 3)
    """
    if abs(value - other) > 10.0 ** (2 - least) * abs(value):
        return least
    for digits in range(least, 17):
        shown, beside = (float(f"{number:.{digits}g}") for number in (value, other))
        if value == other or (shown != beside and (shown < other) == (value < other)):
            return digits
    return 17


def listed(words: Sequence[str], most: int = 8) -> str:
    """
    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def round_down(value: float, digits: int = 2) -> float:
    """
    >>> round_down(0.02468), round_down(0.5)
    (0.024, 0.5)
    """
    mantissa, exponent = f"{value:.12e}".split("e")
    return float(f"{mantissa[: digits + 1]}e{exponent}")


def round_up(count: float, digits: int) -> int:
    """
    >>> round_up(7061, 2), round_up(34, 3)
    (7100, 34)
    """
    whole = math.ceil(count)
    unit = 10 ** max(len(str(whole)) - digits, 0)
    return (whole + unit - 1) // unit * unit
