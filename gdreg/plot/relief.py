"""`surface`: J in three dimensions, with the paths running down it."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from gdreg.data.inputs import Array
from gdreg.plot import geometry, paths
from gdreg.plot.arguments import given_problem
from gdreg.plot.axis_names import name_axes
from gdreg.plot.canvas import panel
from gdreg.plot.captions import cost_note
from gdreg.plot.geometry import Frame, Plane
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.theme import SLATE, colours, font_size, line_width
from gdreg.plot.ticks import space_ticks
from gdreg.support.errors import InputError


def surface(
    *given: Any,
    coefficients: Sequence[str] | None = None,
    scaled: bool | None = None,
    labels: Sequence[str] | None = None,
    loss: str = "half_mse",
    ridge: float = 0.0,
    ridge_scaled: bool = False,
    weights: Any = None,
    intercept: bool = True,
    ax: Axes | None = None,
    style: str = "print",
) -> Axes:
    """J as a surface, with the path of each run. It takes what `contour` takes."""
    problem = given_problem(given, loss, ridge, ridge_scaled, weights, intercept)
    subject = paths.subject_of(given, problem, "surface", coefficients, scaled, labels)
    plane = subject.plane
    if len(plane.names) < 2:
        raise InputError(
            "A surface needs two coefficients, and this model has one, or repeats one column. "
            "contour draws its cost."
        )
    with panel(ax, style, "3d", height=5.2) as axes:
        frame, run_paths = paths.frame_and_paths(subject, 1.0 if plane.principal else None)
        _draw_surface(axes, plane, frame)
        keys: list[Key] = []
        for i, (name, path) in enumerate(zip(subject.names, run_paths, strict=True)):
            xyz = _on_surface(path, plane, frame)
            (line,) = axes.plot(*xyz.T, label=name, **paths.path_style(i, path, frame))
            keys.append((line, name))
        starts = np.array([plane.lifted(path.points[:1])[0] for path in run_paths])
        keys += paths.mark_ends(axes, starts, plane.lifted(plane.optimum[None]))
        name_axes(axes, *(textwrap.fill(name, 24) for name in paths.axis_names(plane)), "cost J")
        legend(axes, keys, drop=_space_labels(axes))
        title = "Descent on the surface of J" if subject.runs else "The surface of J"
        notes = [cost_note([subject.problem]), *paths.plane_notes(subject)]
        if plane.principal and not frame.equal:
            notes.append(paths.scale_note(plane))
        heading(axes, title, *notes)
    return axes


def _on_surface(path: paths.Path, plane: Plane, frame: Frame) -> Array:
    """3-D Axes do not clip, so what lies outside the frame is left out here."""
    if path.run.status == "diverged":
        return plane.lifted(geometry.until_exit(path.points, frame)[0])
    xyz = plane.lifted(path.points)
    xyz[~frame.holds(path.points)] = np.nan
    return xyz


def _draw_surface(ax: Any, plane: Plane, frame: Frame) -> None:
    page, _, grey, pale, _ = colours()
    grid = np.stack(np.meshgrid(*np.linspace(frame.low, frame.high, 31).T), axis=-1)
    shades = [colours().tint(SLATE, strength) for strength in (0.55, 0.08)]
    ax.computed_zorder = False  # or the surface would hide the paths
    ax.plot_surface(
        grid[..., 0],
        grid[..., 1],
        plane.least + plane.excess(grid),
        cmap=LinearSegmentedColormap.from_list("surface", shades),
        alpha=0.7,
        edgecolor=SLATE,
        linewidth=line_width(0.12),
        zorder=1,
    )
    for level in geometry.contour_levels(plane, frame):
        ring = geometry.ring(plane, frame, level, count=301)
        ring[~frame.holds(ring)] = np.nan
        ax.plot(*ring.T, plane.least + level, color=grey, linewidth=line_width(0.35), zorder=2)
    ax.set(xlim=(frame.low[0], frame.high[0]), ylim=(frame.low[1], frame.high[1]))
    ax.view_init(elev=30, azim=-58)
    ax.set_box_aspect((4, 4, 3), zoom=0.9)
    ax.tick_params(labelsize=font_size(0.85), labelcolor=grey, color=grey)
    space_ticks(ax, nbins=4)
    for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
        axis.pane.set(facecolor=page, edgecolor=pale)
        axis.line.set_color(grey)
    ax.grid(False)


def _space_labels(ax: Any) -> float:
    """Ticks are centred a fixed way from their axis, so long ones need more room.

    Gives the room that the names need under the panel, in lines.
    """
    pads = []
    for axis, share in ((ax.xaxis, 0.1), (ax.yaxis, 0.16), (ax.zaxis, 0.2)):
        ticks = axis.get_major_formatter().format_ticks(axis.get_ticklocs())
        longest = max(map(len, ticks), default=0)
        pad = share * (longest if axis is ax.zaxis else max(longest - 2, 1))
        axis.set_tick_params(pad=font_size(pad))
        pads.append(0.4 + 2.2 * pad + 0.4 * axis.get_label_text().count("\n"))
        axis.labelpad = font_size(pads[-1])
    return max(1.0, *pads[:2])
