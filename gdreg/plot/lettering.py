"""Titles, axis names and legends. A name from the user's data stays plain text."""

import textwrap
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import offset_copy

from gdreg.plot.canvas import GREY, Sheet
from gdreg.plot.names import distinct
from gdreg.plot.ticks import Named, Written, make_room, tick

Key = tuple[Artist, str]  # a line of a legend
_LETTER = 0.54  # the width of an average letter, as a share of the font's size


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


def name_axes(ax: Any, *names: str) -> None:
    """Ticks are written in full: a multiplier would run into the heading or the axis's name."""
    if ax.name != "3d":
        make_room(ax.xaxis, 0.9 * mpl.rcParams["font.size"])
    for axis, name in zip("xyz", names, strict=False):
        getattr(ax, f"{axis}axis").set_major_formatter(Written())
        plain(getattr(ax, f"set_{axis}label")(name, fontsize=mpl.rcParams["font.size"]))


def name_levels(ax: Axes, levels: Sequence[str]) -> None:
    """Names at 0, 1, 2, … along the foot: level if they have room, and otherwise slanting."""
    slot = _width(ax) / (len(levels) + 0.4)
    letters = max(int(slot / (_LETTER * mpl.rcParams["font.size"])), 1)
    names = distinct(levels, 18)
    ax.set_xticks(range(len(levels)), ["-"] * len(levels))
    texts = ax.get_xticklabels()

    def write(names: Sequence[str]) -> float:
        for text, name in zip(texts, names, strict=True):
            text.set_text(name)
        return max(plain(text).get_window_extent().width for text in texts) * 72 / ax.figure.dpi

    for choice in (distinct(levels, 40), names):
        wrapped = [textwrap.fill(name, letters, break_long_words=False) for name in choice]
        if write(wrapped) < 0.92 * slot and all(name.count("\n") < 3 for name in wrapped):
            break
    else:
        write(names)
        slanting = slot > 1.5 * mpl.rcParams["font.size"]
        for text in texts:
            text.set(rotation=45 if slanting else 90, ha="right", rotation_mode="anchor")
            text.set(va="top" if slanting else "center", size=min(float(text.get_fontsize()), slot))
    ax.xaxis.set_major_formatter(Named([text.get_text() for text in texts]))


def heading(ax: Any, title: str, note: str = "") -> None:
    """A title, with a smaller note under it. The caller's own title takes the place of this one."""
    font = mpl.rcParams["font.size"]
    lines = textwrap.wrap(note, letters_across(ax, 0.85), break_on_hyphens=False)
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    text = ax.annotate("\n".join(lines), (0, 1), (0, 0), va="top", gid="note", **place)
    plain(text).set(fontsize=0.85 * font, color=GREY, linespacing=1.25)
    ax.set_title = partial(_set_title, ax)
    if ax.title.get_gid() == "heading" or not any(map(ax.get_title, ("left", "center", "right"))):
        plain(ax.set_title(_evenly(title, letters_across(ax, 1.1)))).set_gid("heading")
    level_headings([ax])


def _evenly(words: str, most: int) -> str:
    """Lines of about one length, so that no word is left alone on the last."""
    count = len(textwrap.wrap(words, most))
    fills = (textwrap.fill(words, n, break_long_words=False) for n in range(1, most + 1))
    return next(text for text in fills if text.count("\n") < count)


def _notes(ax: Axes) -> list[Any]:
    return [text for text in ax.texts if text.get_gid() == "note"]


def _set_title(
    ax: Axes, label: str, fontdict: Any = None, loc: Any = None, pad: Any = None, **look: Any
) -> Text:
    """`Axes.set_title` alone would keep the heading beside the new title, and land on the note."""
    if ax.title.get_gid() == "heading":
        ax.title.set(text="", gid=None)
    if notes := _notes(ax):
        font = notes[-1].get_fontsize() / 0.85
        pad = notes[-1].get_position()[1] + 0.45 * font if pad is None else pad
        usual = {"fontsize": 1.15 * font}
        if loc in (None, "center"):
            usual |= {"x": 0.5} if loc else {"x": 0, "horizontalalignment": "left"}
        fontdict, loc, look = usual | (fontdict or {}), loc or "center", {"y": 1} | look
    return Axes.set_title(ax, label, fontdict, loc, pad, **look)


def level_headings(axes: Sequence[Any]) -> None:
    """Lift each title above the longest of the notes."""
    font, notes = mpl.rcParams["font.size"], [_notes(ax)[-1] for ax in axes]
    height = font * (0.4 + 1.08 * max(len(note.get_text().splitlines()) for note in notes))
    for ax, note in zip(axes, notes, strict=True):
        note.set_position((0, height))
        # All three titles share one pad, so setting any of them moves the others.
        Axes.set_title(ax, ax.get_title("right"), loc="right", y=1, pad=height + 0.45 * font)


def legend(ax: Axes, keys: Sequence[Key], drop: float = 3.1) -> None:
    """Under the panel, where it hides nothing; inside it if the figure would not make room."""
    font = mpl.rcParams["font.size"]
    labels = [textwrap.fill(label, max(letters_across(ax, 0.9) - 9, 14)) for _, label in keys]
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
    extra = 0.0  # the points by which names along the foot reach lower than numbers would
    if isinstance(ax.xaxis.get_major_formatter(), Named):
        heights = [text.get_window_extent().height for text in ax.get_xticklabels()]
        extra = max(max(heights, default=0) * 72 / figure.dpi - 0.9 * font, 0)
    below = offset_copy(ax.transAxes, figure, y=-drop * font - extra, units="points")
    place = {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": below}
    room = (_width(ax) - 2 * font) / 72
    for columns in range(min(len(keys), 4), 0, -1):
        box = make(ncols=columns, frameon=False, borderpad=0.2, **place).get_window_extent()
        if box.width / figure.dpi <= room:
            break
    if isinstance(figure, Sheet):  # the panel keeps its size
        own = box.height / figure.dpi if len(figure.axes) == 1 else 0
        figure.set_figheight(figure.get_figheight() + own + extra / 72)
