"""What to draw of the bowl, in NumPy alone: a plane through it, a frame, contours, fewer points.

J is quadratic, so its contours are ellipses. They are computed as such, and not traced on a grid,
which would break a narrow valley into islands.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.comparison.measure import optimum_of
from gdreg.data.inputs import Array
from gdreg.descent import Descent
from gdreg.objective import Objective
from gdreg.support.display import listed
from gdreg.support.errors import InputError

Indices = NDArray[np.intp]


class Plane(NamedTuple):
    """J over two coefficients (one, if the model has no more), with the rest at the optimum."""

    objective: Objective  # says whether the coordinates are the standardised ones
    columns: list[int]
    names: tuple[str, ...]
    optimum: Array
    least: float  # J at the optimum

    @property
    def R(self) -> Array:
        return self.objective.R[:, self.columns]

    @property
    def whole(self) -> bool:
        """Whether no coefficient is left out, so that a path is drawn as it is."""
        return len(self.columns) == self.objective.R.shape[1]

    def project(self, thetas: Array) -> Array:
        """Rows of θ, in the data's own units, as points of the plane."""
        with np.errstate(all="ignore"):
            return np.nan_to_num(self.objective.from_raw(thetas)[..., self.columns])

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


def plane_through(run: Descent, scaled: bool, names: Any = None) -> Plane:
    """The plane of two named coefficients; by default, of the two largest standardised slopes."""
    problem, factor = run.problem, run.objective.factor
    exact, least, _ = optimum_of(run)
    if names is not None:
        columns = _named(names, problem.names)
    elif len(exact) <= 2:
        columns = list(range(len(exact)))
    else:
        sizes = np.abs(factor.back_solve(factor.effects))[problem.intercept :]
        columns = sorted((np.argsort(-sizes, kind="stable")[:2] + problem.intercept).tolist())
    objective = run.objective.rescaled(scaled)
    chosen = tuple(problem.names[j] for j in columns)
    return Plane(objective, columns, chosen, objective.from_raw(exact)[columns], least)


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
    room = np.maximum(room, 1e-11 * np.abs(plane.optimum))
    room = np.where(room > 0, room, room.max() or 1.0)
    low, high = np.minimum(low, plane.optimum - room), np.maximum(high, plane.optimum + room)
    middle, size = (low + high) / 2, (high - low) * 1.16
    equal = shape is not None and len(size) == 2 and bool(size.max() / 10 <= size.min())
    if equal and shape:
        size = max(size[0], size[1] / shape) * np.array([1, shape])
    return Frame(middle - size / 2, middle + size / 2, equal)


def contour_levels(plane: Plane, frame: Frame, count: int = 9) -> Array:
    """Rising values of J − J*, in geometric steps, at which J is a round number."""
    (left, bottom), (right, top) = frame.low, frame.high
    corners = np.array([[left, bottom], [left, top], [right, bottom], [right, top]])
    steep, flat = _principal(plane, frame)[0]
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
    (steep, flat), directions = _principal(plane, frame)
    radius = math.sqrt(2 * excess)
    reach = min(2, radius / flat) if flat else 2
    along = reach * np.sin(np.linspace(-np.pi / 2, np.pi / 2, count))
    across = np.sqrt(np.maximum(1 - (along * flat / radius) ** 2, 0)) * radius / steep
    half = np.column_stack([across, along])
    return plane.optimum + np.vstack([half, -half, half[:1]]) @ directions * frame.size


def _principal(plane: Plane, frame: Frame) -> tuple[Array, Array]:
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


def spaced(steps: Sequence[int] | NDArray[Any], most: int) -> Indices:
    """At most `most` entries of a history: the first ones all, then ever wider apart, and the last.

    >>> spaced(range(1001), 8).tolist()
    [0, 1, 3, 10, 32, 101, 318, 1000]
    """
    steps = np.asarray(steps)
    if len(steps) <= most:
        return np.arange(len(steps))
    chosen = [0, 1][: most - 1]
    for left in range(most - len(chosen), 0, -1):
        here = max(int(steps[chosen[-1]]), 1)
        wanted = round(here * (int(steps[-1]) / here) ** (1 / left))
        found = max(int(steps.searchsorted(wanted)), chosen[-1] + 1)
        chosen.append(min(found, len(steps) - left))
    return np.array(chosen)


def outline(values: Array, most: int = 1200) -> Indices:
    """The entries of a long curve that keep its look: the highest and lowest of each stretch."""
    if len(values) <= most:
        return np.arange(len(values))
    even, early = np.linspace(0, len(values), most // 4), np.geomspace(1, len(values), most // 4)
    edges = np.union1d(even.round(), early.round()).astype(np.intp)
    kept = [0, len(values) - 1]
    for first, end in pairwise(edges):
        kept += [first + values[first:end].argmin(), first + values[first:end].argmax()]
    return np.unique(kept)


def scattered(x: Array, y: Array, most: int = 5000) -> Indices:
    """About `most` rows of a scatter plot: a fixed random sample, and the rows that stand apart."""
    if len(x) <= most:
        return np.arange(len(x))
    side = max(math.isqrt(most) // 2, 2)
    cells = np.zeros(len(x), dtype=np.intp)
    for values in (x, y):
        share = (values - values.min()) / (np.ptp(values) or 1.0)
        cells = cells * side + np.minimum(share * side, side - 1).astype(np.intp)
    one_of = np.full(side * side, -1)
    one_of[cells] = np.arange(len(x))
    sample = np.random.default_rng(0).choice(len(x), most - side * side, replace=False)
    one_of[cells[sample]] = -1
    extremes = [x.argmin(), x.argmax(), y.argmin(), y.argmax()]
    return np.unique(np.concatenate([sample, one_of[one_of >= 0], extremes]))
