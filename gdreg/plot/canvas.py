"""The figure and the Axes that are drawn on. No setting of matplotlib outlives a call."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from gdreg.plot.theme import colours, font_size, line_width, page_colour, sizes, styled
from gdreg.support.errors import InputError


class LectureFigure(Figure):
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


def figure_options(width: float, height: float, style: str, page: str) -> dict[str, Any]:
    """For a new figure that is this many inches in print."""
    larger = sizes(style).figure
    layout = ConstrainedLayoutEngine(w_pad=0.1 * larger, h_pad=0.07 * larger)
    return {"figsize": (width * larger, height * larger), "layout": layout, "facecolor": page}


@contextmanager
def new_figure(width: float, height: float, style: str) -> Iterator[Figure]:
    """A figure to be drawn on in the style. pyplot knows of it, so a notebook shows it."""
    import matplotlib.pyplot as plt

    page = page_colour()
    # Made outside `styled`: a notebook's first figure changes settings that must not be undone.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "More than .* figures have been opened")
        figure = plt.figure(FigureClass=LectureFigure, **figure_options(width, height, style, page))
    with styled(style, page):
        yield figure


@contextmanager
def panel(ax: Any, style: str, projection: str | None = None, height: float = 4.5) -> Iterator[Any]:
    """The caller's Axes or new ones, to be drawn on in the style."""
    if ax is None:
        with new_figure(6.4, height, style) as figure:
            yield figure.add_subplot(projection=projection)
        return
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes; got {type(ax).__name__}.")
    if (ax.name == "3d") != (projection == "3d"):
        wanted = '3-D Axes: fig.add_subplot(projection="3d")' if projection else "flat Axes"
        raise InputError(f"This figure needs {wanted}.")
    with styled(style, page_colour(ax)):
        yield ax


def style_axes(ax: Axes, grid: bool = True) -> None:
    """Grey spines and ticks, with a pale grid or else a full frame."""
    grey = colours().grey
    ax.spines[["top", "right"]].set_visible(not grid)
    ax.spines[:].set(color=grey, linewidth=line_width(0.45))
    # Ticks are made when the figure is drawn, outside `styled`, so they are told their sizes here.
    ax.tick_params(labelsize=font_size(0.9), labelcolor=grey, pad=font_size(0.4))
    ax.tick_params(color=grey, width=line_width(0.45))
    ax.set_axisbelow(True)
    ax.grid(False)
    if grid:
        ax.grid(color=colours().grid, linewidth=line_width(0.35))
    for axis in (ax.xaxis, ax.yaxis):
        axis.get_offset_text().set(fontsize=font_size(0.9), color=grey)


def has_layout(ax: Any) -> bool:
    """Whether the figure will move its panels to make room for what is around them."""
    return ax.figure.figure.get_layout_engine() is not None
