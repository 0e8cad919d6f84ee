"""What `contour` and `surface` share: the plane, the frame, the paths on it, and their words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from gdreg.data.inputs import Array, flag
from gdreg.data.problem import Problem
from gdreg.descent import Descent
from gdreg.objective import make_objective
from gdreg.plot import geometry
from gdreg.plot.arguments import checked_runs
from gdreg.plot.captions import run_names, with_outcome
from gdreg.plot.geometry import Frame, Plane
from gdreg.plot.legends import Key
from gdreg.plot.lines import noisy
from gdreg.plot.names import coefficient_name, short
from gdreg.plot.theme import best_style, colours, line_style, line_width
from gdreg.plot.thinning import Indices, spaced
from gdreg.plot.ticks import number
from gdreg.support.errors import InputError

NOISY_POINTS = 200  # drawn of a noisy path
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Subject(NamedTuple):
    """What is to be drawn: J on a plane, and any runs."""

    problem: Problem
    plane: Plane
    runs: Sequence[Descent]
    names: Sequence[str]  # of the runs


class Path(NamedTuple):
    run: Descent
    points: Array  # on the plane
    entries: Indices  # of the history, one for each point


def subject_of(
    given: Sequence[Any], problem: Problem | None, figure: str, pair: Any, scaled: Any, labels: Any
) -> Subject:
    """`problem` is there if the figure was given data. Otherwise `given` must be runs."""
    if problem is None:
        return subject_of_runs(checked_runs(given, figure, or_data=True), pair, scaled, labels)
    if labels is not None:
        raise InputError(f"labels are the names of runs, and {figure} was given only data.")
    objective = make_objective(problem, scaled is not None and flag(scaled, "scaled"))
    return Subject(problem, geometry.make_plane(problem, objective, pair), [], [])


def subject_of_runs(runs: Sequence[Descent], pair: Any, scaled: Any, labels: Any = None) -> Subject:
    _refuse_different_costs(runs)
    scaled = all(run.scaled for run in runs) if scaled is None else flag(scaled, "scaled")
    names = list(map(with_outcome, runs, run_names(runs, labels)))
    return Subject(runs[0].problem, geometry.plane_through(runs[0], scaled, pair), runs, names)


def _refuse_different_costs(runs: Sequence[Descent]) -> None:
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


def frame_and_paths(subject: Subject, shape: float | None) -> tuple[Frame, list[Path]]:
    """The frame is for a panel `shape` times as tall as wide, as in `geometry.frame_around`."""
    plane = subject.plane
    if not subject.runs:  # the optimum goes in the middle, and θ = 0 near a corner
        zero = plane.project(np.zeros(len(subject.problem.names)))
        return geometry.frame_around(plane, np.array([zero, 2 * plane.optimum - zero]), shape), []
    paths = []
    for run in subject.runs:
        entries = spaced(run.steps, NOISY_POINTS if noisy(run) else 1500)
        paths.append(Path(run, plane.project(run.thetas[entries]), entries))
    held = [points[geometry.worth_framing(run)[entries]] for run, points, entries in paths]
    frame = geometry.frame_around(plane, np.vstack(held), shape)
    return frame, [_within_reach(path, frame) for path in paths]


def _within_reach(path: Path, frame: Frame) -> Path:
    """Bring very far points nearer, so that they can be drawn."""
    distant = Frame(frame.low - 1e3 * frame.size, frame.high + 1e3 * frame.size, False)
    run, points, entries = path
    if run.status == "diverged":  # one step past the edge, or it would cross again and again
        count = len(geometry.until_exit(points, frame)[0])
        points = geometry.until_exit(points[:count], distant)[0]
    return Path(run, np.clip(points, distant.low, distant.high), entries[: len(points)])


def axis_names(plane: Plane) -> list[str]:
    suffix = " (scaled)" if plane.objective.scaled else ""
    if plane.principal:
        return [name + suffix for name in plane.names]
    first, names = int(plane.objective.factor.scaling.intercept), []
    for j, name in zip(plane.columns, plane.names, strict=True):
        subscript = str(j + 1 - first).translate(_SUBSCRIPTS)
        meaning = "intercept" if j < first else short(coefficient_name(name), 24)
        names.append(f"θ{subscript}: {meaning}{suffix}")
    return names


def plane_notes(subject: Subject) -> list[str]:
    plane, runs, notes = subject.plane, subject.runs, []
    rank, coefficients = plane.objective.R.shape
    if plane.principal and not plane.whole:
        notes.append(f"Two of J's {rank:,} directions, from the optimum.")
    elif plane.principal:
        notes.append("Measured from the optimum.")
    elif not plane.whole:
        rest = "coefficient" if coefficients == 3 else f"{coefficients - 2:,} coefficients"
        notes.append(f"Plane through the optimum, with the other {rest} held there.")
    if runs and not plane.whole:
        notes.append(_projection_note(runs[0], plane))
    if any(noisy(run) and len(run.steps) > NOISY_POINTS for run in runs):
        notes.append("Noisy paths are thinned.")
    if not plane.objective.unique:
        notes.append("The optimum is not unique.")
    return notes


def _projection_note(run: Descent, plane: Plane) -> str:
    """A point can lie near the star while J is high, from errors in the other directions."""
    excess = run.costs[0] - plane.least
    seen = plane.excess(plane.project(run.thetas[0]))
    if plane.principal and 2 * seen < excess and excess > 1e-9 * plane.least:
        share = "under 1%" if seen < excess / 100 else f"{seen / excess:.0%}"
        return f"Paths are projections, and show {share} of the start's excess cost."
    return "Paths are projections."


def scale_note(plane: Plane) -> str:
    """For a picture of the plane whose axes differ in scale."""
    if plane.principal and len(plane.names) == 2:
        ratio = number(plane.R[1, 1] / plane.R[0, 0], 2)
        return f"Unequal axes: the valley is {ratio} times as long as wide."
    return "The axes differ in scale, so right angles are distorted." if plane.whole else ""


def path_style(index: int, path: Path, frame: Frame) -> dict[str, Any]:
    """Mark every step of a short run; of a longer one, those that can be told from each other."""
    if noisy(path.run):  # a thin line buries less
        thin = {"markevery": [0], "linewidth": line_width(0.62), "alpha": 0.8, "zorder": 2.2}
        return line_style(index) | thin
    places, marked = path.points / frame.size, [0]
    for k in range(1, len(places)):
        if len(places) <= 21 or np.abs(places[k] - places[marked]).max(axis=1).min() > 0.025:
            marked.append(k)
    return line_style(index) | {"markevery": marked, "linewidth": line_width(0.85), "zorder": 3}


def mark_ends(ax: Axes, starts: Array, optimum: Array) -> list[Key]:
    keys: list[Key] = []
    if len(starts):
        look: dict[str, Any] = {
            "color": colours().page,
            "markeredgecolor": colours().ink,
            "zorder": 6.5,
        }
        (start,) = ax.plot(*starts.T, "o", markersize=line_width(4), label="start", **look)
        keys.append((start, "start"))
    (best,) = ax.plot(*optimum.T, label="optimum", **best_style())
    return [*keys, (best, "optimum")]
