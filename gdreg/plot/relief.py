"""`surface`: the bowl in three dimensions, with the paths running down it."""

import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from gdreg.descent import Descent
from gdreg.plot import geometry
from gdreg.plot.canvas import GREY, PALE, panel, points
from gdreg.plot.contours import (
    Map,
    axis_names,
    make_map,
    mark_ends,
    path_look,
    plane_note,
    shared_plane,
)
from gdreg.plot.lettering import Key, heading, legend, name_axes
from gdreg.plot.runs import checked_runs, draw_line, run_names, with_fate
from gdreg.plot.ticks import space_ticks
from gdreg.support.errors import InputError

_SHADES = LinearSegmentedColormap.from_list("bowl", ["#b4c2d0", "#f4f7fa"])


def surface(
    *runs: Descent,
    coefficients: Sequence[str] | None = None,
    scaled: bool | None = None,
    labels: Sequence[str] | None = None,
    ax: Axes | None = None,
    style: str = "print",
) -> Axes:
    """J as a surface over two coefficients, with each run's path. The options are `contour`'s."""
    given = checked_runs(runs, "surface")
    plane, names = shared_plane(given, coefficients, scaled), run_names(given, labels)
    if len(plane.names) < 2:
        raise InputError(
            "A surface needs two coefficients, and this model has one. contour draws its cost."
        )

    with panel(ax, style, "3d", height=5.2) as axes:
        chart = make_map(given, plane, None)
        _draw_bowl(axes, chart)
        keys: list[Key] = []
        for i, (run, name, path) in enumerate(zip(given, names, chart.paths, strict=True)):
            name = with_fate(run, name) + ", projected" * (not plane.whole)
            xy = geometry.until_exit(path.points, chart.frame)[0]
            xy = xy if run.status == "diverged" else path.points
            xyz = plane.lifted(xy)
            xyz[~chart.frame.holds(xy) & (run.status != "diverged")] = np.nan
            look = path_look(i, run, path, chart.frame)
            keys.append((draw_line(axes, run, xyz, label=name, **look), name))
        starts = np.array([path.points[0] for path in chart.paths])
        keys += mark_ends(axes, plane.lifted(starts), plane.lifted(plane.optimum[None]))
        name_axes(axes, *(textwrap.fill(name, 24) for name in axis_names(plane)), "cost J")
        legend(axes, keys, drop=_space_labels(axes))
        heading(axes, "Descent on the surface of J", plane_note(chart))
    return axes


def _draw_bowl(ax: Any, chart: Map) -> None:
    plane, frame = chart.plane, chart.frame
    grid = np.stack(np.meshgrid(*np.linspace(frame.low, frame.high, 31).T), axis=-1)
    heights = plane.least + plane.excess(grid)
    ax.computed_zorder = False  # or the surface would hide the paths
    ax.plot_surface(
        grid[..., 0], grid[..., 1], heights, cmap=_SHADES, alpha=0.7, edgecolor="#8d99a6",
        linewidth=points(0.12), zorder=1,
    )  # fmt: skip
    for level in geometry.contour_levels(plane, frame):
        ring = geometry.ring(plane, frame, level, count=301)
        ring[~frame.holds(ring)] = np.nan
        ax.plot(*ring.T, plane.least + level, color=GREY, linewidth=points(0.35), zorder=2)
    ax.set(xlim=(frame.low[0], frame.high[0]), ylim=(frame.low[1], frame.high[1]))
    ax.view_init(elev=30, azim=-58)
    ax.set_box_aspect((4, 4, 3), zoom=0.9)
    font = mpl.rcParams["font.size"]
    ax.tick_params(labelsize=0.85 * font, labelcolor=GREY)
    space_ticks(ax, nbins=4)
    for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
        axis.pane.set(facecolor="white", edgecolor=PALE)
    ax.grid(False)


def _space_labels(ax: Any) -> float:
    """Ticks are centred a fixed way from their axis, so long ones need more room.

    Gives the room that the names need under the panel, in lines.
    """
    font, pads = mpl.rcParams["font.size"], []
    for axis, share in ((ax.xaxis, 0.1), (ax.yaxis, 0.16), (ax.zaxis, 0.2)):
        ticks = axis.get_major_formatter().format_ticks(axis.get_ticklocs())
        longest = max(map(len, ticks), default=0)
        pad = share * (longest if axis is ax.zaxis else max(longest - 2, 1))
        axis.set_tick_params(pad=pad * font)
        pads.append(0.4 + 2.2 * pad + 0.4 * axis.get_label_text().count("\n"))
        axis.labelpad = pads[-1] * font
    return max(1.0, *pads[:2])
