"""The look of the figures, and the sheet they are drawn on. No setting outlives a call."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from gdreg.support.errors import InputError

INK, GREY, PALE = "#1a1a1a", "#595959", "#e6e6e6"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, PINK, ORANGE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"
_COLOURS = (BLUE, RED, GREEN, PINK, ORANGE, "#56b4e9", INK)
_DASHES = ("-", (0, (4, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (2, 1)), (0, (5, 1, 1, 1, 1, 1)))
_MARKERS = "os^DvP"

# The size of the text and the width of the lines, in points, and how much larger the sheet is.
_STYLES = {"print": (10.0, 1.7, 1.0), "slides": (17.0, 2.8, 1.45)}


def pen(number: int) -> dict[str, Any]:
    """The colour, dashes and marker of a run, so that runs can be told apart in black and white."""
    choices = {"color": _COLOURS, "linestyle": _DASHES, "marker": _MARKERS}
    return {key: values[number % len(values)] for key, values in choices.items()}


def points(times: float) -> float:
    """A multiple of the current style's line width."""
    return float(times * mpl.rcParams["lines.linewidth"])


class Sheet(Figure):
    """A figure that shows once as the last line of a notebook cell, and saves sharp."""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        # The notebook is showing this figure as a value. Were it left open, pyplot would show it
        # again at the end of the cell.
        if "inline" in mpl.get_backend():
            import matplotlib.pyplot as plt

            plt.close(self)
        return {}

    def savefig(self, fname: Any, **options: Any) -> None:
        if mpl.rcParams["savefig.dpi"] == "figure":
            options.setdefault("dpi", max(self.dpi, 160))
        super().savefig(fname, **options)


def _chosen(style: str) -> tuple[float, float, float]:
    if not isinstance(style, str) or style not in _STYLES:
        raise InputError(f'style must be "print" or "slides"; got {style!r}.')
    return _STYLES[style]


def sheet_options(width: float, height: float, style: str) -> dict[str, Any]:
    """For a new figure that is this many inches in print."""
    larger = _chosen(style)[2]
    size = (width * larger, height * larger)
    layout = ConstrainedLayoutEngine(w_pad=0.1 * larger, h_pad=0.07 * larger)
    return {"figsize": size, "layout": layout, "facecolor": "white"}


def new_sheet(width: float, height: float, style: str) -> Figure:
    """A figure that pyplot knows of, so that a notebook or `plt.show()` shows it."""
    import matplotlib.pyplot as plt

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "More than .* figures have been opened")
        return plt.figure(FigureClass=Sheet, **sheet_options(width, height, style))


@contextmanager
def styled(style: str) -> Iterator[None]:
    """What is made in this block gets the style."""
    font, line, _ = _chosen(style)
    settings: Any = {
        "font.size": font, "text.color": INK, "text.usetex": False,
        "lines.linewidth": line, "lines.markersize": 2.6 * line, "lines.markeredgewidth": line / 2,
        "axes.facecolor": "white", "axes.labelcolor": INK, "legend.facecolor": "white",
    }  # fmt: skip
    with mpl.rc_context(settings), np.errstate(all="ignore"):
        yield


@contextmanager
def panel(ax: Any, style: str, projection: str | None = None, height: float = 4.5) -> Iterator[Any]:
    """The caller's Axes or new ones, to be drawn on in the style."""
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes; got {type(ax).__name__}.")
    if ax is not None and (ax.name == "3d") != (projection == "3d"):
        wanted = '3-D Axes: fig.add_subplot(projection="3d")' if projection else "flat Axes"
        raise InputError(f"This figure needs {wanted}.")
    # Made outside `styled`: a notebook's first figure changes settings that must not be undone.
    figure = new_sheet(6.4, height, style) if ax is None else ax.figure
    with styled(style):
        yield ax or figure.add_subplot(projection=projection)


def dress(ax: Axes, grid: bool = True) -> None:
    """Quiet axes. Ticks are made when the figure is drawn, so they are told their sizes here."""
    font = mpl.rcParams["font.size"]
    ax.spines[["top", "right"]].set_visible(not grid)
    ax.spines[:].set(color=GREY, linewidth=points(0.45))
    ax.tick_params(labelsize=0.9 * font, color=GREY, labelcolor=GREY, width=points(0.45))
    ax.tick_params(pad=0.4 * font)
    ax.set_axisbelow(True)
    ax.grid(False)
    if grid:
        ax.grid(color=PALE, linewidth=points(0.35))
    for axis in (ax.xaxis, ax.yaxis):
        axis.get_offset_text().set(fontsize=0.9 * font, color=GREY)
