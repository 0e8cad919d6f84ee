"""`contour`: the paths of descent on the contours of J."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.transforms import Bbox

from gdreg.data.inputs import Array, flag
from gdreg.descent import Descent
from gdreg.plot import geometry, thinning
from gdreg.plot.canvas import GREY, INK, dress, panel, pen, points
from gdreg.plot.geometry import Frame, Plane
from gdreg.plot.lettering import Key, heading, legend, name_axes
from gdreg.plot.names import short, unquoted
from gdreg.plot.placement import Labels
from gdreg.plot.runs import Trace, checked_runs, draw_line, noisy, run_names, with_fate
from gdreg.plot.thinning import Indices
from gdreg.plot.ticks import number, space_ticks
from gdreg.support.errors import InputError


class Path(NamedTuple):
    points: Array
    entries: Indices  # of the history, one for each point


class Map(NamedTuple):
    """Everything that a picture of the bowl shows."""

    runs: Sequence[Descent]
    plane: Plane
    frame: Frame
    paths: list[Path]


def contour(
    *runs: Descent,
    coefficients: Sequence[str] | None = None,
    scaled: bool | None = None,
    labels: Sequence[str] | None = None,
    ax: Axes | None = None,
    style: str = "print",
) -> Axes:
    """The path of each run on the contours of J. With one coefficient, on the curve of J.

    coefficients: the names of the two to draw; the others are held at the optimum.
    scaled: use the coordinates of the standardised features. By default, if every run did.
    labels: a name for each run, in place of its settings.
    """
    given = checked_runs(runs, "contour")
    plane, names = shared_plane(given, coefficients, scaled), run_names(given, labels)
    with panel(ax, style, height=5.0) as axes:
        chart = make_map(given, plane, float(axes.bbox.height / axes.bbox.width))
        legend(axes, draw_map(axes, chart, list(map(with_fate, given, names)))[1])
    return axes


def shared_plane(runs: Sequence[Descent], coefficients: Any, scaled: Any) -> Plane:
    _refuse_different_data(runs)
    scaled = all(run.scaled for run in runs) if scaled is None else flag(scaled, "scaled")
    return geometry.plane_through(runs[0], scaled, coefficients)


def make_map(runs: Sequence[Descent], plane: Plane, shape: float | None) -> Map:
    chosen = [thinning.spaced(r.steps, 200 if noisy(r) else 1500) for r in runs]
    lines = [plane.project(run.thetas[entries]) for run, entries in zip(runs, chosen, strict=True)]
    held = [xy[geometry.worth_framing(r)[e]] for r, e, xy in zip(runs, chosen, lines, strict=True)]
    frame = geometry.frame_around(plane, np.vstack(held), shape)
    distant = Frame(frame.low - 1e3 * frame.size, frame.high + 1e3 * frame.size, False)
    paths = []
    for run, entries, xy in zip(runs, chosen, lines, strict=True):
        if run.status == "diverged":  # one step past the edge, or it would cross again and again
            xy = geometry.until_exit(xy[: len(geometry.until_exit(xy, frame)[0])], distant)[0]
        paths.append(Path(np.clip(xy, distant.low, distant.high), entries[: len(xy)]))
    return Map(runs, plane, frame, paths)


def _refuse_different_data(runs: Sequence[Descent]) -> None:
    def summary(run: Descent) -> Array:
        factor = run.objective.factor
        centre, spread, _ = factor.scaling
        moments = (factor.R.T @ factor.R).ravel(), factor.effects @ factor.R / factor.y_size
        sizes = np.log([*spread, factor.y_size, run.objective.multiple])
        return np.hstack([*moments, centre / spread, sizes])

    first = summary(runs[0])
    for i, other in enumerate(map(summary, runs[1:]), start=2):
        if other.shape != first.shape or not np.allclose(other, first, 1e-6, 1e-6):
            raise InputError(
                f"Runs 1 and {i} differ in their data, their model or their cost, so they do not "
                "share one cost surface. Draw them one at a time."
            )


def axis_names(plane: Plane) -> list[str]:
    if plane.principal:
        return list(plane.names)
    lowered = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
    first = int(plane.objective.factor.scaling.intercept)
    return [
        f"θ{str(j + 1 - first).translate(lowered)}: "
        + ("intercept" if j < first else short(unquoted(name), 24))
        + " (scaled)" * plane.objective.scaled
        for j, name in zip(plane.columns, plane.names, strict=True)
    ]


def plane_note(chart: Map) -> str:
    plane, notes = chart.plane, []
    if plane.principal:
        notes.append("Paths are projections.")
    elif not plane.whole:
        others = plane.objective.R.shape[1] - 2
        rest = "coefficient" if others == 1 else f"{others:,} coefficients"
        notes.append(f"Plane through the optimum, with the other {rest} held there.")
        notes.append("Paths are projections.")
    if any(noisy(run) and len(run.steps) > 200 for run in chart.runs):
        notes.append("Noisy paths are thinned.")
    if not plane.objective.unique:
        notes.append("The optimum is not unique.")
    return " ".join(notes)


def draw_map(ax: Axes, chart: Map, names: Sequence[str]) -> tuple[list[Trace], list[Key]]:
    plane, frame = chart.plane, chart.frame
    flat, labels, note = len(plane.names) == 2, Labels(ax), plane_note(chart)
    dress(ax, grid=not flat)
    space_ticks(ax, nbins=5, steps=[1, 2, 5, 10])
    if flat:
        _draw_contours(ax, labels, plane, frame)
        if plane.whole and not frame.equal:
            note += " The axes differ in scale, so right angles are distorted."
        if plane.whole and any(run.scaled != plane.objective.scaled for run in chart.runs):
            other = "unscaled" if plane.objective.scaled else "scaled"
            note += f" Steps taken on {other} features do not cross these contours squarely."
    else:
        curve = plane.lifted(np.linspace(frame.low, frame.high, 200))
        ax.plot(*curve.T, color=GREY, linewidth=points(0.7))
        low, high = curve.min(axis=0), curve.max(axis=0)
        frame = Frame(low - [0, 0.06 * (high[1] - low[1])], high, False)

    def placed(xy: Array) -> Array:
        return xy if flat else plane.lifted(xy)

    traces, keys = [], list[Key]()
    for i, (run, name, path) in enumerate(zip(chart.runs, names, chart.paths, strict=True)):
        xy, name = placed(path.points), name + ", projected" * (not plane.whole)
        line = draw_line(ax, run, xy, label=name, **path_look(i, run, path, chart.frame))
        labels.avoid(xy, joined=True)
        if run.status == "diverged":
            labels.diverging(xy, line.get_color())
        traces.append(Trace(line, path.entries))
        keys.append((line, name))
    starts = placed(np.array([path.points[0] for path in chart.paths]))
    best = placed(plane.optimum[None])
    keys += mark_ends(ax, starts, best)
    labels.avoid_marks(starts, points(4))
    labels.avoid_marks(best, points(8))
    _show_frame(ax, frame)
    name_axes(ax, *[*axis_names(plane), "cost J"][:2])
    heading(ax, f"Descent on the {'contours' if flat else 'curve'} of J", note.strip())
    return traces, keys


def _show_frame(ax: Axes, frame: Frame) -> None:
    """Equal axes widen the frame to fill the panel. Shared axes cannot, so their panel shrinks."""
    ax.set(xlim=(frame.low[0], frame.high[0]), ylim=(frame.low[1], frame.high[1]))
    if frame.equal and (
        ax.get_shared_x_axes().joined(ax, ax) or ax.get_shared_y_axes().joined(ax, ax)
    ):
        ax.set_aspect("equal", adjustable="box")
    elif frame.equal:
        ax.dataLim.set_points(np.array([frame.low, frame.high]))
        ax.set(xmargin=0, ymargin=0, autoscale_on=True)
        ax.set_aspect("equal", adjustable="datalim")
        ax.add_artist(_Reframe()).set_clip_on(False)  # a layout asks only unclipped artists


class _Reframe(Artist):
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


def path_look(i: int, run: Descent, path: Path, frame: Frame) -> dict[str, Any]:
    """Mark every step of a short run; of a longer one, those that can be told from each other."""
    shares, marked = path.points / frame.size, [0]
    for k in range(1, len(shares) if not noisy(run) else 0):
        if len(shares) <= 21 or np.abs(shares[k] - shares[marked]).max(axis=1).min() > 0.025:
            marked.append(k)
    return pen(i) | {"markevery": marked, "linewidth": points(0.85)}


def mark_ends(ax: Axes, starts: Array, optimum: Array) -> list[Key]:
    look: dict[str, Any] = {"linestyle": "", "markeredgecolor": INK, "zorder": 6}
    (start,) = ax.plot(*starts.T, marker="o", color="white", ms=points(4), label="start", **look)
    (best,) = ax.plot(
        *optimum.T, marker="*", color="#f0e442", ms=points(8), label="optimum", **look
    )
    return [(start, "start"), (best, "optimum")]


def _draw_contours(ax: Axes, labels: Labels, plane: Plane, frame: Frame) -> None:
    """Rings that darken towards the bottom of the bowl, with J on those that have room for it."""
    levels = geometry.contour_levels(plane, frame)[::-1]
    rings = [geometry.ring(plane, frame, level) for level in levels]
    shades = [(1 - 0.16 * d, 1 - 0.125 * d, 1 - 0.09 * d) for d in np.linspace(0.1, 1, len(rings))]
    ax.add_collection(PolyCollection(rings, facecolors=shades, linewidths=0), autolim=False)
    # The lines go over noisy paths and under the others.
    lines = LineCollection(
        rings, colors="#7f8b99", linewidths=points(0.4), zorder=2.4, gid="contours"
    )
    ax.add_collection(lines, autolim=False)
    labelled = 0.0  # how far from the optimum the last ring with a label passes
    for level, ring in zip(levels[::-1], rings[::-1], strict=True):
        distance = np.hypot(*((ring - plane.optimum) / frame.size).T).min()
        if level > 1e-5 * plane.least and distance > labelled + 0.055:
            labelled, inside = distance, ring[frame.holds(ring)]
            # Line the labels up, towards the top of the panel.
            towards = (inside - plane.optimum) / frame.size
            order = np.argsort(np.abs(np.arctan2(*towards.T) + 0.5))
            value, size = number(plane.least + level, 6), points(4.4)
            labels.on(inside[order], value, color=GREY, fontsize=size)
