"""Titles, axis names, legends and numbers. A name from the user's data stays plain text."""

import math
import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import offset_copy

from gdreg.plot.canvas import GREY, Sheet
from gdreg.plot.ticks import make_room

Key = tuple[Artist, str]  # a line of a legend
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LETTER = 0.54  # the width of an average letter, as a share of the font's size


def short(name: Any, most: int = 32) -> str:
    """
    >>> short("total sulfur dioxide", most=12)
    'total …oxide'
    """
    text = " ".join(str(name).split())
    text = text[1:-1] if re.fullmatch("`[^`]+`", text) else text  # a formula's quotes
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


def number(value: float, digits: int = 4) -> str:
    """
    >>> number(-1234.56), number(0.0123456), number(2.5e-7), number(1e12)
    ('−1,235', '0.01235', '2.5×10⁻⁷', '10¹²')
    """
    if value and math.isfinite(value) and not 1e-4 <= abs(value) < 1e7:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        factor = f"{float(mantissa):.{digits}g}×" if float(mantissa) != 1 else ""
        return f"{factor}10{str(int(exponent)).translate(_RAISED)}".replace("-", "−")
    return f"{float(f'{value + 0:.{digits}g}'):,.15g}".replace("-", "−")


def plain(text: Text) -> Text:
    """Keep a `$` from starting mathematics, and find a font for each letter."""
    words, families = text.get_text(), list(text.get_fontfamily())
    if "$" in words:
        text.set_parse_math(False)
    font = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
    for letter in sorted(set(words) - {"\n"}):
        if not font.get_char_index(ord(letter)):
            if family := _family_with(letter):
                families += [family] * (family not in families)
            else:  # its code tells names apart, which an empty box would not
                words = words.replace(letter, letter.encode("unicode_escape").decode())
    text.set(text=words, fontfamily=families)
    return text


@cache
def _family_with(letter: str) -> str | None:
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda e: e.name != "DejaVu Sans"):
        usual = (entry.weight, entry.style, entry.stretch) == (400, "normal", "normal")
        if usual and not entry.name.startswith("Last Resort"):
            with suppress(OSError, RuntimeError):  # it has gone since matplotlib listed it
                if font_manager.get_font(entry.fname).get_char_index(ord(letter)):
                    return entry.name
    return None


def letters_across(ax: Axes, size: float = 1.0) -> int:
    """About how many letters, of this share of the usual size, fit in the width of the panel."""
    return max(int(_width(ax) / (_LETTER * size * mpl.rcParams["font.size"])), 12)


def _width(ax: Axes) -> float:
    """In points, once the figure is laid out."""
    font, cell, figure = mpl.rcParams["font.size"], ax.get_subplotspec(), ax.figure
    whole = figure.bbox.width * 72 / figure.dpi
    width = ax.get_position(original=True).width * whole
    if cell and _makes_room(ax):  # the panel is yet to grow into its cell
        ticks = max((len(tick(value)) for value in ax.get_yticks()), default=0)
        width = whole * len(cell.colspan) / cell.get_gridspec().ncols - (4 + 0.55 * ticks) * font
    return float(width)


def _makes_room(ax: Any) -> bool:
    return ax.figure.figure.get_layout_engine() is not None


def tick(value: float, _: Any = None) -> str:
    """
    >>> [tick(value) for value in (1999, 25000, 1e9, 1e9 + 5)]
    ['1999', '25,000', '10⁹', '1,000,000,005']
    """
    words = number(value, 12)
    if abs(value) >= 1e7:
        return min(words, f"{value:,.0f}".replace("-", "−"), key=len)
    return words.replace(",", "") if abs(value) < 1e4 else words  # it may be a year


def name_axes(ax: Any, *names: str) -> None:
    """Upright ticks are written in full: a multiplier above them would run into the heading."""
    getattr(ax, "zaxis", ax.yaxis).set_major_formatter(tick)
    if ax.name != "3d":
        make_room(ax.xaxis, 0.9 * mpl.rcParams["font.size"])
    for axis, name in zip("xyz", names, strict=False):
        plain(getattr(ax, f"set_{axis}label")(name, fontsize=mpl.rcParams["font.size"]))


def heading(ax: Axes, title: str, note: str = "") -> None:
    """A title, with a smaller note under it."""
    font = mpl.rcParams["font.size"]
    lines = textwrap.wrap(note, letters_across(ax, 0.85), break_on_hyphens=False)
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    text = ax.annotate("\n".join(lines), (0, 1), (0, 0), va="top", gid="note", **place)
    plain(text).set(fontsize=0.85 * font, color=GREY, linespacing=1.25)
    ax.set_title(textwrap.fill(title, letters_across(ax, 1.1)), loc="left")
    level_headings([ax])


def level_headings(axes: Sequence[Axes]) -> None:
    """Lift each title above the longest of the notes."""
    font = mpl.rcParams["font.size"]
    notes: list[Any] = [[text for text in ax.texts if text.get_gid() == "note"][-1] for ax in axes]
    height = font * (0.4 + 1.08 * max(len(note.get_text().splitlines()) for note in notes))
    for ax, note in zip(axes, notes, strict=True):
        note.set_position((0, height))
        title = ax.get_title("left")
        plain(ax.set_title(title, loc="left", y=1, pad=height + 0.45 * font, fontsize=1.15 * font))


def legend(ax: Axes, keys: Sequence[Key], drop: float = 3.1) -> None:
    """Under the panel, where it hides nothing; inside it if the figure would not make room."""
    font = mpl.rcParams["font.size"]
    labels = [textwrap.fill(label, max(letters_across(ax, 0.9) - 9, 20)) for _, label in keys]
    figure: Any = ax.figure

    def make(**place: Any) -> Legend:
        made = ax.legend(
            [artist for artist, _ in keys], ["-"] * len(keys), fontsize=0.9 * font,
            handlelength=2.6, columnspacing=1.4, labelspacing=0.35, handletextpad=0.6, **place,
        )  # fmt: skip
        for text, label in zip(made.get_texts(), labels, strict=True):
            text.set_text(label)  # only now, since a legend drops a label that starts with "_"
            plain(text)
        return made

    if not _makes_room(ax):
        make(loc="best", framealpha=0.85, edgecolor="none")
        return
    below = offset_copy(ax.transAxes, figure, y=-drop * font, units="points")
    place = {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": below}
    room = (_width(ax) - 2 * font) / 72
    for columns in range(min(len(keys), 4), 0, -1):
        box = make(ncols=columns, frameon=False, borderpad=0.2, **place).get_window_extent()
        if box.width / figure.dpi <= room:
            break
    if isinstance(figure, Sheet) and len(figure.axes) == 1:  # the panel keeps its size
        figure.set_figheight(figure.get_figheight() + box.height / figure.dpi)
