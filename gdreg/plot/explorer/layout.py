"""The layout of the three panels. Every position is a fraction of its panel, from 0 to 1."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import Descent
from gdreg.plot import geometry, thinning
from gdreg.plot.geometry import Frame, Plane
from gdreg.plot.names import distinct, short, unquoted
from gdreg.plot.views import View, view_of

Json = dict[str, Any]
DRAWN_ROWS = 1600
LETTERS = 40  # that fit along the foot of a panel
GRID = 80  # points on a curve


def positions(fractions: Any) -> Any:
    """As lists, rounded to less than a pixel."""
    return np.clip(np.nan_to_num(fractions), -100, 100).round(3).tolist()


class Axis(NamedTuple):
    label: str
    low: float
    high: float

    @staticmethod
    def around(label: str, values: Array) -> "Axis":
        low, high = float(values.min()), float(values.max())
        margin = max(0.06 * (high - low), 1e-13 * abs(high)) if high > low else abs(high) / 2 or 1
        return Axis(label, low - margin, high + margin)

    @property
    def span(self) -> float:
        return self.high - self.low

    def at(self, values: Any) -> Array:
        return np.asarray((values - self.low) / self.span)

    def drawn(self) -> Json:
        """The label and some round ticks. What long ticks have in common goes into the label."""
        unit = 10.0 ** math.floor(math.log10(self.span / 6))
        gap = next(size * unit for size in (1, 2, 5, 10) if self.span / (size * unit) <= 6.5)
        ticks = gap * np.arange(math.ceil(self.low / gap), math.floor(self.high / gap) + 1)
        shown, label = ticks, short(unquoted(self.label), 40, tail=13)
        if abs(ticks[0]) > 2000 * gap:
            shown = gap * np.arange(len(ticks))
            label += f" {'−' if ticks[0] > 0 else '+'} {abs(ticks[0]):.14g}"
        if not 1e-3 <= gap < 1e4:
            power = math.floor(math.log10(1.01 * gap))
            shown, label = shown / 10.0**power, f"{label} (units of 1e{power})"
        return _ticked(label, self.at(ticks), [f"{tick:g}" for tick in shown])

    def named(self, levels: Sequence[str]) -> Json:
        """Names at 0, 1, 2, …. Where they are crowded, they take turns on two rows."""
        slot = LETTERS / self.span
        rows = 2 if slot < 9 and max(map(len, levels)) > slot - 1 else 1
        names = distinct(levels, int(slot - 1 if rows == 1 else min(2 * slot - 2, 10)))
        label = short(unquoted(self.label), 40)
        return _ticked(label, self.at(np.arange(len(names))), names) | {"rows": rows}


def _ticked(label: str, fractions: Array, texts: Sequence[str]) -> Json:
    return {"label": label, "ticks": list(zip(positions(fractions), texts, strict=True))}


class DataView:
    """The model on the data. A prediction is the one at the mean row, plus `basis` times θ."""

    def __init__(self, problem: Problem, exact: Array, shown: list[int], along: int) -> None:
        """The page knows only the `shown` coefficients. If that is not all, it draws `along`."""
        self.problem, self.mean = problem, problem.features.mean(axis=0)
        first, y, response = int(problem.intercept), problem.y, problem.response
        fitted, view = problem.evaluate(exact, problem.features), view_of(problem)
        title, note = "The line on the data", "Dashed: the exact fit."
        if len(shown) < len(exact):
            view = self._along(along - first)
            y = y - fitted + self._centre(exact) + exact[along] * (view.x - view.x.mean())
            response += ", adjusted"
            note += " Other features are held at their means, and the rows adjusted to match."
        # The start, h = 0, is in the frame unless that would squash the data.
        self.y = Axis.around(response, np.append(y, 0) if np.abs(y).max() <= 2 * np.ptp(y) else y)
        x = view.x if view else fitted
        rows = thinning.scattered(x, y, DRAWN_ROWS)
        if view:
            grid, features = view.grid[~np.isnan(view.grid)], view.features[~np.isnan(view.grid)]
            across = Axis.around(view.name, np.append(x, grid))
            dashed = [across.at(grid), self.y.at(problem.evaluate(exact, features))]
        else:
            title, note = "Observed against predicted", "Dashed: a perfect prediction."
            across = self.y._replace(label=f"predicted {response}")
            features, dashed = problem.features[rows], [np.array([0, 1])] * 2
        if len(rows) < len(y):
            note += f" A sample of {len(rows):,} rows is drawn; θ and J use all {len(y):,}."
        levels = view.levels if view else ()
        basis = np.pad(features - self.mean, [(0, 0), (first, 0)])[:, shown] / self.y.span
        self.drawn = {
            "title": title, "note": note, "y": self.y.drawn(),
            "x": across.named(levels) if levels else across.drawn(),
            "curve": bool(view), "factor": bool(levels),
            "rows": positions([across.at(x[rows]), self.y.at(y[rows])]),
            "exact": positions(dashed), "basis": list(map(_rounded, basis)),
        }  # fmt: skip

    def _along(self, j: int) -> View:
        x, features = self.problem.features[:, j], np.tile(self.mean, (GRID, 1))
        features[:, j] = grid = np.linspace(x.min(), x.max(), GRID)
        return View(self.problem.names[self.problem.intercept + j], x, grid, features)

    def _centre(self, thetas: Array) -> Array:
        first = self.problem.intercept
        return np.asarray(thetas[..., first:] @ self.mean + first * thetas[..., 0])

    def heights(self, thetas: Array) -> list[float]:
        """The prediction at the mean row. Taking it from the rounded θ could cancel every digit."""
        return _rounded(self.y.at(self._centre(thetas)).round(3))


def _rounded(values: Array) -> list[float]:
    return [float(f"{value:.4g}") for value in np.clip(np.nan_to_num(values), -1e300, 1e300)]


class BowlView:
    """The contours of J in the coordinates of the steps, or its parabola for one coefficient."""

    def __init__(self, plane: Plane, runs: Sequence[Descent]) -> None:
        """The frame holds all of `runs` that is no higher than the start."""
        self.plane, start = plane, float(runs[0].costs[0])
        thetas = np.vstack([run.thetas[run.costs <= run.costs[0]] for run in runs])
        frame = geometry.frame_around(plane, plane.project(thetas))
        labels = [f"{'scaled ' * plane.objective.scaled}θ for {name}" for name in plane.names]
        self.axes = [Axis(*each) for each in zip(labels, frame.low, frame.high, strict=True)]
        notes = [
            "★ is the exact answer." if plane.objective.unique else "★ is one of many answers."
        ]
        if len(self.axes) == 1:
            grid = np.linspace(frame.low, frame.high, GRID)
            self.axes.append(Axis.around("cost J", np.array([plane.least, 1.3 * start])))
            curves = [self._points(grid)]
        else:
            levels = geometry.contour_levels(plane, frame)
            curves = [self._points(geometry.ring(plane, frame, level)) for level in levels]
            notes += _caveats(plane, frame)
        self.drawn = {
            "title": f"The path on the {'contours' if len(labels) == 2 else 'bowl'}",
            "note": " ".join(notes), "x": self.axes[0].drawn(), "y": self.axes[1].drawn(),
            "contours": curves, "optimum": self._points(plane.optimum[None]),
        }  # fmt: skip

    def path(self, thetas: Array) -> list[list[float]]:
        return self._points(self.plane.project(thetas))

    def _points(self, points: Array) -> list[list[float]]:
        if points.shape[1] == 1:
            points = self.plane.lifted(points)
        about = np.array([axis.at(x) for axis, x in zip(self.axes, points.T, strict=True)]) - 0.5
        # A far point is drawn nearer, in the same direction.
        return positions(0.5 + about / np.maximum(np.abs(about).max(axis=0) / 50, 1))


def _caveats(plane: Plane, frame: Frame) -> list[str]:
    notes = []
    if not plane.whole:
        notes.append("The path is a projection.")
    if not frame.equal:
        notes.append("Unequal axes distort angles.")
    return notes


class HistoryView:
    """J by step, both on log scales, in one frame for every run so that they can be compared."""

    def __init__(self, start: float, least: float, last: int) -> None:
        floor = 1e-10 * (start := start or 1.0)
        low, high = math.log10(max(least, floor)), math.log10(start)
        span = max(high - low, 0.5)
        self.y, self.last = Axis("cost J", low - 0.08 * span, low + 1.3 * span), last
        powers = range(math.floor(self.y.low), math.ceil(self.y.high) + 1)
        digits = (1, 2, 3, 5, 7) if span < 0.9 else (1, 2, 5) if span < 2 else (1,)
        texts = [
            f"{digit}e{power}" for power in powers[:: len(powers) // 9 + 1] for digit in digits
        ]
        texts = [text for text in texts if 0 <= self.y.at(math.log10(float(text))) <= 1]
        costs = np.array(texts, dtype=float)
        if costs[0] >= 1e-3 and costs[-1] < 1e5:
            texts = [f"{cost:g}" for cost in costs]
        steps = np.array([0, 1, 3, 10, 30, 100, last])
        lowest = "Dashed: the least cost." if least >= floor else "Lower costs lie on the floor."
        self.drawn = {
            "title": "The cost history",
            "note": f"{lowest} Both scales are logarithmic.",
            "x": _ticked("step", np.array(self.across(steps)), list(map(str, steps))),
            "y": _ticked("cost J", self.y.at(np.log10(costs)), texts),
            "least": self.heights(np.array(least)) if least >= floor else None,
        }

    def across(self, steps: Any) -> Any:
        return positions(Axis.around("step", np.log1p([0, self.last])).at(np.log1p(steps)))

    def heights(self, costs: Array) -> Any:
        return positions(np.maximum(self.y.at(np.log10(costs)), 0.03))
