"""A legend under its panel, where it hides nothing."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import offset_copy

from gdreg.plot.canvas import LectureFigure, has_layout
from gdreg.plot.text import as_written, letters_across, panel_width
from gdreg.plot.theme import font_size
from gdreg.plot.ticks import NameFormatter

Key = tuple[Artist | tuple[Artist, ...], str]  # a line of a legend: what is drawn, and its name


def legend(ax: Axes, keys: Sequence[Key], drop: float = 3.1) -> None:
    """`drop` lines of text under the panel, or inside it if the figure would not make room."""
    if not keys:
        return
    labels = [textwrap.fill(label, max(letters_across(ax, 0.9) - 9, 14)) for _, label in keys]
    handles = [handle for handle, _ in keys]
    if not has_layout(ax):
        _make(ax, handles, labels, loc="best", framealpha=0.85, edgecolor="none")
        return
    figure: Any = ax.figure
    extra = 0.0  # the points by which names along the x axis reach lower than numbers would
    if isinstance(ax.xaxis.get_major_formatter(), NameFormatter):
        heights = [text.get_window_extent().height for text in ax.get_xticklabels()]
        extra = max(max(heights, default=0) * 72 / figure.dpi - font_size(0.9), 0)
    below = offset_copy(ax.transAxes, figure, y=-font_size(drop) - extra, units="points")
    place = {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": below}
    room = (panel_width(ax) - font_size(2)) / 72
    for columns in range(min(len(keys), 4), 0, -1):
        if columns > 1 and _least_width(labels, columns) > room:
            continue  # making a legend is slow, so one that cannot fit is not tried
        made = _make(ax, handles, labels, ncols=columns, frameon=False, borderpad=0.2, **place)
        box = made.get_window_extent()
        if box.width / figure.dpi <= room:
            break
    if isinstance(figure, LectureFigure):  # the figure grows, so that the panel keeps its size
        own = box.height / figure.dpi if len(figure.axes) == 1 else 0
        figure.set_figheight(figure.get_figheight() + own + extra / 72)


def make_room_for_legends(figure: Figure) -> None:
    """A figure of several panels has room for two lines of legend. Grow it for any more."""
    legends = filter(None, (ax.get_legend() for ax in figure.axes))
    tallest = max(each.get_window_extent().height for each in legends) / figure.dpi
    figure.set_figheight(figure.get_figheight() + max(tallest - font_size(2.6) / 72, 0))


def _least_width(labels: Sequence[str], columns: int) -> float:
    """In inches, of a legend in this many columns, if its letters were all narrow."""
    letters = [max(map(len, label.splitlines()), default=0) for label in labels]
    widest = [column.max() for column in np.array_split(letters, columns)]
    return font_size(0.9) * (0.48 * sum(widest) + 4.6 * columns - 1.4) / 72


def _make(ax: Axes, handles: Sequence[Any], labels: Sequence[str], **place: Any) -> Legend:
    made = ax.legend(
        handles,
        ["-"] * len(handles),
        fontsize=font_size(0.9),
        handlelength=2.6,
        columnspacing=1.4,
        labelspacing=0.35,
        handletextpad=0.6,
        **place,
    )
    for text, label in zip(made.get_texts(), labels, strict=True):
        text.set_text(label)  # only now, since a legend drops a label that starts with "_"
        as_written(text)
    return made
