"""`contour`: the contours of J, and the paths of descent on them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.transforms import Bbox

from gdreg.data.inputs import Array
from gdreg.plot import geometry, paths
from gdreg.plot.arguments import given_problem
from gdreg.plot.axis_names import name_axes
from gdreg.plot.canvas import panel, style_axes
from gdreg.plot.captions import cost_note
from gdreg.plot.geometry import Frame, Plane
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.lines import Trace
from gdreg.plot.paths import Subject
from gdreg.plot.placement import Labels
from gdreg.plot.theme import SLATE, colours, line_width
from gdreg.plot.ticks import number, space_ticks


class ContourPanel(NamedTuple):
    traces: list[Trace]  # one for each run
    keys: list[Key]  # the runs' come first
    title: str
    notes: list[str]


def contour(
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
    """The contours of J, with the path of each run. With one coefficient, the curve of J.

    Takes runs, or else (X, y) or (formula, table) for J alone.
    coefficients: the names of two to draw, with the others held at the optimum. By default, more
        than two are drawn along the flattest and the steepest direction of J.
    scaled: use the coordinates of the standardised features. By default, if every run did.
    labels: a name for each run, in place of its settings.
    loss, ridge, ridge_scaled, weights: with data, these define J, as for `gdreg.cost`.
    """
    problem = given_problem(given, loss, ridge, ridge_scaled, weights, intercept)
    subject = paths.subject_of(given, problem, "contour", coefficients, scaled, labels)
    with panel(ax, style, height=5.0) as axes:
        drawn = draw_contours(axes, subject, float(axes.bbox.height / axes.bbox.width))
        legend(axes, drawn.keys)
        heading(axes, drawn.title, cost_note([subject.problem]), *drawn.notes)
    return axes


def draw_contours(ax: Axes, subject: Subject, shape: float) -> ContourPanel:
    """`shape` is about the panel's height over its width."""
    plane, labels, notes = subject.plane, Labels(ax), paths.plane_notes(subject)
    frame, run_paths = paths.frame_and_paths(subject, shape)
    is_curve = len(plane.names) == 1
    style_axes(ax, grid=is_curve)
    space_ticks(ax, nbins=5, steps=[1, 2, 5, 10])
    if is_curve:
        limits = _draw_curve(ax, plane, frame)
    else:
        limits = frame
        _draw_rings(ax, labels, plane, frame)
        notes += _angle_notes(subject, frame)

    def placed(points: Array) -> Array:
        return plane.lifted(points) if is_curve else points

    traces, keys = [], list[Key]()
    for i, (name, path) in enumerate(zip(subject.names, run_paths, strict=True)):
        xy = placed(path.points)
        (line,) = ax.plot(*xy.T, label=name, **paths.path_style(i, path, frame))
        labels.avoid(xy, joined=True)
        if path.run.status == "diverged":
            labels.diverging(xy, line.get_color())
        traces.append(Trace(line, path.entries))
        keys.append((line, name))
    starts = np.array([placed(path.points[:1])[0] for path in run_paths])
    best = placed(plane.optimum[None])
    keys += paths.mark_ends(ax, starts, best)
    labels.avoid_marks(starts, line_width(4))
    labels.avoid_marks(best, line_width(8))
    _show_frame(ax, limits)
    name_axes(ax, *[*paths.axis_names(plane), "cost J"][:2])
    kind = "curve" if is_curve else "contours"
    title = f"Descent on the {kind} of J" if subject.runs else f"The {kind} of J"
    return ContourPanel(traces, keys, title, notes)


def _angle_notes(subject: Subject, frame: Frame) -> list[str]:
    """Plain steps cross the contours at right angles, but only in a true picture of them."""
    plane, notes = subject.plane, []
    if not frame.equal:
        notes.append(paths.scale_note(plane))
    if any(run.scaled != plane.objective.scaled for run in subject.runs):
        other = "unscaled" if plane.objective.scaled else "scaled"
        if plane.whole:
            notes.append(f"Steps taken on {other} features do not cross these contours squarely.")
        elif plane.principal:
            notes.append(f"Steps taken on {other} features may seem to climb.")
    return notes


def _draw_curve(ax: Axes, plane: Plane, frame: Frame) -> Frame:
    """J against its one direction. Gives the frame that holds it."""
    curve = plane.lifted(np.linspace(frame.low, frame.high, 200))
    ax.plot(*curve.T, color=colours().grey, linewidth=line_width(0.7))
    low, high = curve.min(axis=0), curve.max(axis=0)
    return Frame(low - [0, 0.06 * (high[1] - low[1])], high, False)


def _draw_rings(ax: Axes, labels: Labels, plane: Plane, frame: Frame) -> None:
    """Rings that deepen in colour towards the optimum, with J on those that have room for it."""
    levels = geometry.contour_levels(plane, frame)[::-1]
    rings = [geometry.ring(plane, frame, level) for level in levels]
    shades = [colours().tint(SLATE, strength) for strength in np.linspace(0.03, 0.3, len(rings))]
    ax.add_collection(PolyCollection(rings, facecolors=shades, linewidths=0), autolim=False)
    # The lines go over noisy paths and under the others.
    lines = LineCollection(rings, colors=SLATE, linewidths=line_width(0.4), zorder=2.4)
    ax.add_collection(lines, autolim=False).set_gid("contours")
    labelled = 0.0  # how far from the optimum the last ring with a label passes
    for level, ring in zip(levels[::-1], rings[::-1], strict=True):
        distance = np.hypot(*((ring - plane.optimum) / frame.size).T).min()
        if level > 1e-5 * plane.least and distance > labelled + 0.055:
            labelled, inside = distance, ring[frame.holds(ring)]
            # Line the labels up, towards the top of the panel.
            towards = (inside - plane.optimum) / frame.size
            order = np.argsort(np.abs(np.arctan2(*towards.T) + 0.5))
            value = number(plane.least + level, 6)
            labels.on(inside[order], value, color=colours().grey, fontsize=line_width(4.4))


def _show_frame(ax: Axes, frame: Frame) -> None:
    """Equal axes widen the frame to fill the panel. Shared axes cannot, so their panel shrinks."""
    ax.set(xlim=(frame.low[0], frame.high[0]), ylim=(frame.low[1], frame.high[1]))
    if not frame.equal:
        return
    if ax.get_shared_x_axes().joined(ax, ax) or ax.get_shared_y_axes().joined(ax, ax):
        ax.set_aspect("equal", adjustable="box")
    else:
        ax.dataLim.set_points(np.array([frame.low, frame.high]))
        ax.set(xmargin=0, ymargin=0, autoscale_on=True)
        ax.set_aspect("equal", adjustable="datalim")
        ax.add_artist(_ResetLimits()).set_clip_on(False)  # a layout asks only unclipped artists


class _ResetLimits(Artist):
    """Each trial of a layout widens equal axes further. This starts again from the frame."""

    zorder = -2

    def draw(self, renderer: Any) -> None:
        ax: Any = self.axes
        ax.autoscale_view()
        ax.apply_aspect()

    def get_tightbbox(self, renderer: Any = None) -> Bbox:
        """Ask for spare room on the left, since the final ticks may have more digits."""
        ax: Any = self.axes
        left = (ax.yaxis.get_tightbbox(renderer) or ax.bbox).x0
        spare = ax.yaxis.label.get_fontsize() * ax.figure.dpi / 72
        return Bbox([(left - spare, ax.bbox.y0), ax.bbox.max])
