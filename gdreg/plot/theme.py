"""The colours and sizes of the figures, on a light page or a dark one."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb, to_rgba

from gdreg.support.errors import InputError

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, PINK, ORANGE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"
SKY, YELLOW = "#56b4e9", "#f0e442"
WHITE, SLATE = "#ffffff", "#7a91ad"  # slate is for the shape of J
_DASHES = ("-", (0, (4, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (2, 1)), (0, (5, 1, 1, 1, 1, 1)))
_MARKERS = "os^DvP"


class Sizes(NamedTuple):
    font: float  # in points
    line: float  # in points
    figure: float  # as a multiple of its size in print


_SIZES = {"print": Sizes(10.0, 1.7, 1.0), "slides": Sizes(17.0, 2.8, 1.45)}


class Colours(NamedTuple):
    page: str
    ink: str
    grey: str
    grid: str
    series: tuple[str, ...]  # for the first line, the second, and so on

    @property
    def main(self) -> str:
        return self.series[0]

    def tint(self, colour: str, strength: float) -> str:
        """A mixture that is the page's colour at strength 0, and `colour` at 1."""
        page = np.array(to_rgb(self.page))
        return to_hex(tuple(page + strength * (np.array(to_rgb(colour)) - page)))


def sizes(style: str) -> Sizes:
    if not isinstance(style, str) or style not in _SIZES:
        raise InputError(f'style must be "print" or "slides"; got {style!r}.')
    return _SIZES[style]


def page_colour(ax: Axes | None = None) -> str:
    """The background of these Axes, or of new ones, if it is dark. Otherwise it is white."""
    layers: list[Any] = [mpl.rcParams["axes.facecolor"], mpl.rcParams["figure.facecolor"]]
    if ax is not None:
        layers = [ax.get_facecolor(), ax.figure.get_facecolor()]
    for layer in layers:
        if to_rgba(layer)[3] > 0.5:
            return to_hex(layer) if _is_dark(layer) else WHITE
    # Nothing is behind the text, so its own colour tells what it is meant to be seen on.
    return WHITE if _is_dark(mpl.rcParams["text.color"]) else "#000000"


def _is_dark(colour: Any) -> bool:
    return bool(np.dot(to_rgb(colour), (0.3, 0.6, 0.1)) < 0.45)


@cache
def colours_on(page: str) -> Colours:
    if page == WHITE:
        series = (BLUE, RED, GREEN, PINK, ORANGE, SKY, "#1a1a1a")
        return Colours(page, "#1a1a1a", "#595959", "#e6e6e6", series)
    dark = Colours(page, "#f2f2f2", "#b8b8b8", "", (SKY, RED, GREEN, PINK, YELLOW, BLUE, "#f2f2f2"))
    return dark._replace(grid=dark.tint(WHITE, 0.18))


@contextmanager
def styled(style: str, page: str) -> Iterator[None]:
    """Inside this block, new artists get the style, and the functions below describe it."""
    font, line, _ = sizes(style)
    ink = colours_on(page).ink
    settings: Any = {
        "font.size": font,
        "text.color": ink,
        "text.usetex": False,
        "lines.linewidth": line,
        "lines.markersize": 2.6 * line,
        "lines.markeredgewidth": line / 2,
        "axes.facecolor": page,
        "axes.labelcolor": ink,
        "legend.facecolor": page,
    }
    with mpl.rc_context(settings), np.errstate(all="ignore"):
        yield


def colours() -> Colours:
    return colours_on(mpl.rcParams["axes.facecolor"])


def font_size(times: float = 1.0) -> float:
    """A multiple of the size of the text, in points."""
    return float(times * mpl.rcParams["font.size"])


def line_width(times: float = 1.0) -> float:
    """A multiple of the width of the lines, in points."""
    return float(times * mpl.rcParams["lines.linewidth"])


def line_style(index: int) -> dict[str, Any]:
    """The colour, dashes and marker of a line. Lines can be told apart in black and white too."""
    series = colours().series
    repeats = index // len(series)  # a colour that comes again gets quite other dashes
    return {
        "color": series[index % len(series)],
        "linestyle": _DASHES[(index + repeats) % len(_DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
    }


def reference_style(colour: str | None = None) -> dict[str, Any]:
    """The dotted line that stands for an exact answer."""
    return {"color": colour or colours().ink, "linewidth": line_width(0.7), "linestyle": ":"}


def best_style() -> dict[str, Any]:
    """The star that marks the lowest point."""
    return {
        "marker": "*",
        "linestyle": "",
        "color": YELLOW,
        "markeredgecolor": colours().ink if colours().page == WHITE else colours().page,
        "markersize": line_width(8),
        "zorder": 6,
    }
