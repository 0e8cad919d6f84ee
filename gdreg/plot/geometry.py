"""What to draw of J's bowl, in NumPy alone: a plane through it, a frame, and contours.

J is quadratic, so its contours are ellipses. They are computed as such, and not traced on a grid,
which would break a narrow valley into islands.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.comparison.measure import optimum_near, optimum_of
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import Descent
from gdreg.objective import Objective
from gdreg.support.display import listed
from gdreg.support.errors import InputError

PRINCIPAL = ("flattest direction", "steepest direction")


class Plane(NamedTuple):
    """J over two directions through the optimum, or over one if J has no more.

    The directions are those of two coefficients, or else the flattest and the steepest.
    A point (a, b) of the plane stands for  θ = origin + basis @ (a, b).
    """

    objective: Objective  # says whether θ is for the standardised features
    origin: Array
    basis: Array  # a column of length 1 for each direction
    R: Array  # J − J* = ½‖R(point − optimum)‖²
    columns: list[int]  # the coefficients that are drawn; none for the principal directions
    names: tuple[str, ...]
    optimum: Array
    least: float  # J at the optimum

    @property
    def principal(self) -> bool:
        """Whether the directions are the flattest and the steepest, measured from the optimum."""
        return not self.columns

    @property
    def whole(self) -> bool:
        """Whether the plane holds all that J depends on, so the contour under a point is its J."""
        rank, coefficients = self.objective.R.shape
        return len(self.names) == (rank if self.principal else coefficients)

    def project(self, thetas: Array) -> Array:
        """Rows of θ, in the data's own units, as points of the plane."""
        with np.errstate(all="ignore"):
            thetas = np.nan_to_num(self.objective.from_raw(thetas))
            return np.nan_to_num((thetas - self.origin) @ self.basis)

    def excess(self, points: Array) -> Array:
        """J − J* at each point."""
        return np.square((points - self.optimum) @ self.R.T).sum(axis=-1) / 2

    def lifted(self, points: Array) -> Array:
        """The points, with J as a last column."""
        return np.column_stack([points, self.least + self.excess(points)])


class Frame(NamedTuple):
    low: Array
    high: Array
    equal: bool  # one unit is as long on both axes, so right angles look right

    @property
    def size(self) -> Array:
        return self.high - self.low

    def holds(self, points: Array) -> NDArray[np.bool_]:
        return np.asarray(((self.low <= points) & (points <= self.high)).all(axis=-1))


def make_plane(problem: Problem, objective: Objective, names: Any = None) -> Plane:
    """The plane of the two coefficients in `names`, or of all of them if there are two or one.

    Otherwise it is the plane of the flattest and the steepest direction. Of many best θ, it goes
    through the one that descent from zeros would find.
    """
    exact, least, _ = optimum_near(problem, objective, np.zeros(len(problem.names)))
    return _plane(problem, objective, names, exact, least)


def plane_through(run: Descent, scaled: bool, names: Any = None) -> Plane:
    """As `make_plane`, through the optimum that this run is heading for."""
    exact, least, _ = optimum_of(run)
    return _plane(run.problem, run.objective.rescaled(scaled), names, exact, least)


def _plane(problem: Problem, objective: Objective, names: Any, exact: Array, least: float) -> Plane:
    best = objective.from_raw(exact)
    if names is None and len(best) > 2:
        return _principal_plane(objective, best, least)
    columns = list(range(len(best))) if names is None else _named(names, problem.names)
    origin, basis = best.copy(), np.zeros((len(best), len(columns)))
    origin[columns] = 0
    basis[columns] = np.eye(len(columns))
    chosen = tuple(problem.names[j] for j in columns)
    R = objective.R[:, columns]
    return Plane(objective, origin, basis, R, columns, chosen, best[columns], least)


def _principal_plane(objective: Objective, best: Array, least: float) -> Plane:
    """Batch descent shrinks the error along each of these by itself, so it never climbs here."""
    _, roots, directions = objective.axes
    chosen = [-1, 0] if len(roots) > 1 else [0]
    basis = directions[:, chosen]
    basis = np.where(best @ basis < 0, -basis, basis)  # θ = 0 is then at the lower left
    names, optimum = PRINCIPAL[-len(chosen) :], np.zeros(len(chosen))
    return Plane(objective, best, basis, np.diag(roots[chosen]), [], names, optimum, least)


def _named(names: Any, known: tuple[str, ...]) -> list[int]:
    pair = list(names) if isinstance(names, list | tuple) else [names]
    if len(pair) != 2 or not all(name in known for name in pair) or pair[0] == pair[1]:
        raise InputError(
            f"coefficients must be two different names; got {names!r}. "
            f"The model has {listed(known, most=20)}."
        )
    return [known.index(name) for name in pair]


def worth_framing(run: Descent) -> NDArray[np.bool_]:
    """The entries that a frame should hold. A run that blows up would flatten everything else."""
    if run.status == "diverged":
        return np.logical_and.accumulate(run.costs <= 5 * run.costs[0])
    return run.costs <= 100 * max(run.costs[0], run.costs[-1])


def frame_around(plane: Plane, points: Array, shape: float | None = 0.75) -> Frame:
    """A frame that holds the points and the optimum, for a box `shape` times as tall as wide.

    Its axes are equal unless that would squash the picture into a line, or `shape` is None.
    """
    low = np.minimum(points.min(axis=0), plane.optimum)
    high = np.maximum(points.max(axis=0), plane.optimum)
    # Leave room around the optimum, so that it is seen to be the bottom of a bowl.
    rise = math.sqrt(2 * plane.excess(points).max()) or math.sqrt(2 * plane.least) or 1.0
    slopes = np.hypot.reduce(plane.R, axis=0, initial=0)
    room = np.maximum(0.3 * (high - low), 0.13 * rise / np.where(slopes > 0, slopes, np.inf))
    if plane.principal and (high - low).any():  # a long valley need not be seen to its ends
        room = np.minimum(room, 0.3 * (high - low).max())
    room = np.maximum(room, 1e-11 * np.abs(plane.optimum))
    room = np.where(room > 0, room, room.max() or 1.0)
    low, high = np.minimum(low, plane.optimum - room), np.maximum(high, plane.optimum + room)
    middle, size = (low + high) / 2, (high - low) * 1.16
    if plane.principal and len(size) == 2:  # a valley must not be drawn as round, or as wide
        size[1] = max(size[1], size[0] * (shape or 1) * min(1, 3 * slopes[0] / slopes[1]))
    equal = shape is not None and len(size) == 2 and bool(size.max() / 10 <= size.min())
    if equal and shape:
        size = max(size[0], size[1] / shape) * np.array([1, shape])
    return Frame(middle - size / 2, middle + size / 2, equal)


def contour_levels(plane: Plane, frame: Frame, count: int = 9) -> Array:
    """Rising values of J − J*, in geometric steps, at which J is a round number."""
    (left, bottom), (right, top) = frame.low, frame.high
    corners = np.array([[left, bottom], [left, top], [right, bottom], [right, top]])
    steep, flat = _slopes_in_frame(plane, frame)[0]
    if not steep:
        return np.empty(0)
    # The lowest ring closes near the optimum, unless it would then be too thin to see.
    lowest = max(0.06 * flat, 0.006 * steep) ** 2 / 2
    wanted = np.geomspace(lowest, 0.75 * plane.excess(corners).max(), count)
    if lowest < 1e-9 * plane.least:
        return wanted
    units = 10.0 ** np.floor(np.log10(wanted / 2.5))
    return np.unique(np.round((plane.least + wanted) / units) * units - plane.least)


def ring(plane: Plane, frame: Frame, excess: float, count: int = 81) -> Array:
    """The contour where J − J* = excess, as a closed polygon. It is cut short outside the frame."""
    (steep, flat), directions = _slopes_in_frame(plane, frame)
    radius = math.sqrt(2 * excess)
    reach = min(2, radius / flat) if flat else 2
    along = reach * np.sin(np.linspace(-np.pi / 2, np.pi / 2, count))
    across = np.sqrt(np.maximum(1 - (along * flat / radius) ** 2, 0)) * radius / steep
    half = np.column_stack([across, along])
    return plane.optimum + np.vstack([half, -half, half[:1]]) @ directions * frame.size


def _slopes_in_frame(plane: Plane, frame: Frame) -> tuple[Array, Array]:
    """The bowl's two slopes and their directions, with the frame taken as a unit square."""
    _, slopes, directions = np.linalg.svd(
        np.vstack([plane.R * frame.size, [0, 0]]), full_matrices=False
    )
    return slopes, directions


def until_exit(points: Array, frame: Frame) -> tuple[Array, bool]:
    """The path up to where it first crosses the frame's edge, and whether it does."""
    outside = np.flatnonzero(~frame.holds(points))
    if not len(outside) or not outside[0]:
        return points, False
    last, beyond = points[outside[0] - 1], points[outside[0]]
    move, allowed = beyond - last, np.clip(beyond, frame.low, frame.high) - last
    share = np.min(allowed[move != 0] / move[move != 0])
    return np.vstack([points[: outside[0]], last + share * move]), True
