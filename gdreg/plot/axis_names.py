"""The names of a panel's axes, and the names of a factor's levels along its x axis."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from gdreg.plot.names import distinct
from gdreg.plot.text import LETTER, as_written, panel_width
from gdreg.plot.theme import colours, font_size
from gdreg.plot.ticks import FullFormatter, NameFormatter, keep_ticks_apart


def name_axes(ax: Any, *names: str) -> None:
    """Ticks are written in full: a multiplier would run into the heading or the axis's name."""
    if ax.name != "3d":
        keep_ticks_apart(ax.xaxis, font_size(0.9))
    for axis, name in zip("xyz", names, strict=False):
        getattr(ax, f"{axis}axis").set_major_formatter(FullFormatter())
        label = getattr(ax, f"set_{axis}label")(name, fontsize=font_size(), color=colours().ink)
        as_written(label)


def name_levels(ax: Axes, levels: Sequence[str]) -> None:
    """Names at 0, 1, 2, … along the x axis: horizontal if they have room, or else slanting."""
    slot = panel_width(ax) / (len(levels) + 0.4)
    letters = max(int(slot / font_size(LETTER)), 1)
    names = distinct(levels, 18)
    ax.set_xticks(range(len(levels)), ["-"] * len(levels))
    texts = ax.get_xticklabels()

    def write(names: Sequence[str]) -> float:
        """Gives the width of the widest, in points."""
        for text, name in zip(texts, names, strict=True):
            text.set_text(name)
        widest = max(as_written(text).get_window_extent().width for text in texts)
        return widest * 72 / ax.figure.dpi

    for choice in (distinct(levels, 40), names):
        wrapped = [textwrap.fill(name, letters, break_long_words=False) for name in choice]
        if write(wrapped) < 0.92 * slot and all(name.count("\n") < 3 for name in wrapped):
            break
    else:
        write(names)
        slanting = slot > font_size(1.5)
        for text in texts:
            text.set(rotation=45 if slanting else 90, ha="right", rotation_mode="anchor")
            text.set(va="top" if slanting else "center", size=min(float(text.get_fontsize()), slot))
    ax.xaxis.set_major_formatter(NameFormatter([text.get_text() for text in texts]))
