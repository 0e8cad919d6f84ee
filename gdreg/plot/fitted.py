"""`fit`: the data, with the fitted line or curve."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba

from gdreg.data.inputs import Array, flag, number_in
from gdreg.data.problem import Problem
from gdreg.descent import Descent
from gdreg.plot import geometry, thinning
from gdreg.plot.canvas import BLUE, GREY, INK, RED, dress, panel, points
from gdreg.plot.lettering import Key, heading, legend, name_axes, name_levels
from gdreg.plot.names import short, unquoted
from gdreg.plot.ticks import number, space_ticks
from gdreg.plot.views import View, view_of
from gdreg.support.display import counted
from gdreg.support.errors import InputError

if TYPE_CHECKING:
    from gdreg.inference import Fit


def fit(
    result: "Descent | Fit",
    *,
    residuals: bool = False,
    prediction: bool = False,
    level: float = 0.95,
    ax: Axes | None = None,
    style: str = "print",
) -> Axes:
    """The data and the line or curve; observed against predicted if there are several predictors.

    A run's earlier lines fade behind its last. A fit from `lm` has its confidence band.
    residuals: join each point to its prediction.
    prediction: add the band that holds a new observation. It needs a fit from `lm`.
    """
    residuals, prediction = flag(residuals, "residuals"), flag(prediction, "prediction")
    level = number_in(level, "level", 0, 1)
    if not isinstance(result, Descent):
        from gdreg.inference import Fit

        if not isinstance(result, Fit):
            raise InputError(
                f"fit takes the result of gradient_descent or of lm; got {type(result).__name__}."
            )
    elif prediction:
        raise InputError("A prediction band needs a fit from lm. A run has no standard errors.")
    with panel(ax, style) as axes:
        picture = Picture(axes, result.problem)
        if isinstance(result, Descent):
            theta, keys = picture.draw_run(result)
        else:
            theta, keys = np.nan_to_num(result.theta), picture.draw_fit(result, prediction, level)
        legend(axes, keys + ([picture.draw_residuals(theta)] if residuals else []))
    return axes


def draw_points(ax: Axes, x: Array, y: Array) -> PathCollection:
    """The more points, the smaller and fainter. Thousands go into a vector file as one image."""
    crowd = float(np.clip(np.log10(len(x) / 30) / 2, 0, 1))
    return ax.scatter(
        x, y, s=points(3.2 - 1.4 * crowd) ** 2, color=GREY, alpha=0.75 - 0.5 * crowd, linewidths=0,
        rasterized=len(x) > 2000, zorder=2, label="data",
    )  # fmt: skip


def thinned_note(drawn: int, rows: int) -> str:
    return f"{drawn:,} of {rows:,} rows are drawn." if drawn < rows else ""


class Picture:
    """A panel of a model's data, which can show the predictions of any θ."""

    def __init__(self, ax: Axes, problem: Problem) -> None:
        self.ax, self.problem, self.view = ax, problem, view_of(problem)
        self.rows = np.arange(0)  # the ones that are drawn

    def draw_run(self, run: Descent, earlier: bool = True) -> tuple[Array, list[Key]]:
        """Also gives the θ that is shown: of a run that diverged, the last one within reach."""
        diverged, view = run.status == "diverged", self.view
        last = int(geometry.worth_framing(run).sum()) if diverged else len(run.steps)
        if diverged and last < len(run.steps) and run.costs[last] < 1e4 * run.costs[0]:
            last += 1
        theta, step = run.thetas[last - 1], int(run.steps[last - 1])
        name = f"step {step:,}, diverging" if diverged else f"after {counted(step, 'step')}"
        if len(run.steps) == 1 and not diverged:
            name = "given θ" if run.alpha is None else "starting θ"
        before = _evenly_along(run, last) if earlier else np.arange(0)
        keys = self._draw(theta, name, run.thetas[:last] if diverged or not earlier else None)
        if view and len(before):
            curves = [self._curve(view, theta) for theta in run.thetas[before]]
            colours = [to_rgba(BLUE, alpha) for alpha in np.linspace(0.16, 0.5, len(curves))]
            lines = LineCollection(curves, colors=colours, linewidths=points(0.6), zorder=2.5)
            self.ax.add_collection(lines, autolim=False)
            keys.append((lines, "earlier steps"))
            if not diverged:
                y = self.problem.y[self.rows]
                for heights in (curve[:, 1] for curve in curves):
                    if np.nanmax(np.abs(heights - y.mean())) < 2 * np.ptp(y):
                        self._hold(heights, 2.0)
        if view:
            best = self._curve(view, geometry.optimum_of(run)[0])
            (line,) = self.ax.plot(*best.T, color=INK, lw=points(0.7), ls=":", zorder=3.5)
            keys.append((line, "optimum"))
        return theta, keys

    def draw_fit(self, fit: "Fit", prediction: bool, level: float) -> list[Key]:
        ax, view, weights = self.ax, self.view, self.problem.weights
        share = f"R² = {number(fit.r_squared, 3)}." if np.isfinite(fit.r_squared) else ""
        keys = self._draw(np.nan_to_num(fit.theta), "least squares", None, share)
        if not fit.df_residual:
            return keys
        for kind, alpha in [("confidence", 0.25), ("prediction", 0.1)][: 1 + prediction]:
            name = f"{100 * level:g}% {kind}"
            if view and (kind == "confidence" or weights is None):
                _, low, high = fit._interval_at(view.features, kind, level).to_numpy().T
                band = ax.fill_between(view.grid, low, high, color=BLUE, alpha=alpha, linewidth=0)
                keys.append((band, f"{name} band"))
            elif kind == "prediction":  # its width differs from row to row
                own = 1.0 if weights is None else weights[self.rows]
                features = self.problem.features[self.rows]
                centre, low, high = fit._interval_at(features, kind, level, own).to_numpy().T
                x = view.x[self.rows] if view else centre
                bars = ax.vlines(x, low, high, color="#cce3f0", linewidth=points(1), zorder=1)
                bars.set_rasterized(len(x) > 2000)
                keys.append((bars, f"{name} intervals"))
            else:
                continue
            self._hold(np.concatenate([low, high]), 3.0)
        return keys

    def draw_residuals(self, theta: Array) -> Key:
        predicted = self._predicted(theta)
        x, y = self.view.x[self.rows] if self.view else predicted, self.problem.y[self.rows]
        many = len(x) > 300
        look: dict[str, Any] = {"alpha": 0.25 if many else 0.8, "rasterized": many, "zorder": 1.5}
        return self.ax.vlines(
            x, predicted, y, color=RED, linewidth=points(0.5), **look
        ), "residuals"

    def _draw(self, theta: Array, name: str, also: Array | None, note: str = "") -> list[Key]:
        """`also` is a history whose predictions the frame should hold."""
        ax, view, problem = self.ax, self.view, self.problem
        x = view.x if view else problem.evaluate(theta, problem.features)
        self.rows = thinning.scattered(x, problem.y)
        x, y, response = x[self.rows], problem.y[self.rows], short(unquoted(problem.response))
        dress(ax)
        space_ticks(ax, nbins=6)
        dots = draw_points(ax, x, y)
        others = theta[None] if also is None else also[thinning.spaced(range(len(also)), 30)]
        reach = np.concatenate([self._predicted(each) for each in [theta, *others]])
        self.show: Callable[[Array], None]
        if view:
            (line,) = ax.plot(*self._curve(view, theta).T, color=BLUE, lw=points(1.3), label=name)
            line.set_zorder(3)
            self.moving: Any = line
            self.show = lambda theta: line.set_data(*self._curve(view, theta).T)
            ax.set_ylim(_padded(y))
            self._hold(reach, 30.0)
            name_axes(ax, short(unquoted(view.name)), response)
            keys: list[Key] = [(line, name)]
            if view.levels:
                name_levels(ax, view.levels)
        else:
            self.moving = dots
            self.show = lambda theta: dots.set_offsets(np.column_stack([self._predicted(theta), y]))
            ax.set(xlim=_padded(np.concatenate([reach, y])), ylim=_padded(y))
            ends = np.array(ax.get_xlim())
            (line,) = ax.plot(ends, ends, color=INK, linewidth=points(0.7), linestyle="--")
            dots.set_color(BLUE)
            name_axes(ax, f"predicted {response}", f"observed {response}")
            keys = [(dots, name), (line, "perfect prediction")]
        notes = [note, thinned_note(len(x), len(problem.y))]
        heading(
            ax, "Data and fit" if view else "Observed against predicted", " ".join(notes).strip()
        )
        return keys

    def _predicted(self, theta: Array) -> Array:
        return self.problem.evaluate(theta, self.problem.features[self.rows])

    def _curve(self, view: View, theta: Array) -> Array:
        heights = self.problem.evaluate(theta, view.features)
        far = 1e4 * (np.abs(self.problem.y[self.rows]).max() or 1.0)
        return np.column_stack([view.grid, np.clip(heights, -far, far)])

    def _hold(self, heights: Array, most: float) -> None:
        """Widen the frame for these heights, by at most `most` times the range of the data."""
        y, heights = self.problem.y[self.rows], heights[np.isfinite(heights)]
        slack = most * (np.ptp(y) or np.inf)
        low, high = _padded(np.append(y, np.clip(heights, y.min() - slack, y.max() + slack)))
        bottom, top = self.ax.get_ylim()
        self.ax.set_ylim(min(low, bottom), max(high, top))


def _padded(values: Array) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = 0.06 * (high - low if high - low > 1e-12 * abs(high) else abs(high) or 1.0)
    return low - margin, high + margin


def _evenly_along(run: Descent, end: int, count: int = 9) -> thinning.Indices:
    """Entries before the last one shown, whose lines are spread out, not bunched at the end."""
    if run.status == "diverged":
        return thinning.spaced(run.steps[: end - 1], count)
    entries = thinning.spaced(run.steps[:end], 300)
    factor = run.objective.factor
    # The distance between two lines, with the slopes counted more, since the eye does too.
    places = factor.scaling.to_scaled(run.thetas[entries] - run.thetas[end - 1]) @ factor.R.T
    places[:, 0] *= min(1.0, 2 * factor.y_spread / factor.y_size) or 1.0
    left = np.minimum.accumulate(np.hypot.reduce(places, axis=1, initial=0))
    chosen = entries[np.unique((-left).searchsorted(-np.linspace(left[0], 0, count + 1)[:-1]))]
    return chosen[chosen < end - 1]
