"""A panel of data, and the artists that show the predictions of any θ on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D

from gdreg.data.inputs import Array
from gdreg.plot.axis_names import name_axes, name_levels
from gdreg.plot.canvas import style_axes
from gdreg.plot.legends import Key
from gdreg.plot.models import Model, same_values
from gdreg.plot.names import short, unquoted
from gdreg.plot.scales import padded
from gdreg.plot.theme import colours, line_style, line_width
from gdreg.plot.ticks import space_ticks


def draw_points(
    ax: Axes, x: Array, y: Array, weights: Array | None = None, among: int = 0, **look: Any
) -> PathCollection:
    """The more points, the smaller and fainter. Thousands go into a vector file as one image.

    `among` is the number of points in the panel, if these are only some of them.
    """
    count = max(len(x), among)
    crowd = float(np.clip(np.log10(count / 30) / 2, 0, 1))
    alpha = 0.75 - (0.35 if among else 0.5) * crowd  # colours need more strength to be told apart
    areas: Any = line_width(3.2 - 1.4 * crowd) ** 2
    if weights is not None:
        areas *= np.clip(weights, 0.15, 12)
    look = {"color": colours().grey, "alpha": alpha, "label": "data", **look}
    return ax.scatter(x, y, s=areas, linewidths=0, rasterized=count > 2000, zorder=2, **look)


def thinned_note(drawn: int, rows: int) -> str:
    return f"{drawn:,} of {rows:,} rows are drawn." if drawn < rows else ""


def rows_notes(model: Model) -> list[str]:
    weighted = model.problem.weights is not None
    return [
        "A larger point has more weight." if weighted else "",
        thinned_note(len(model.rows), len(model.problem.y)),
    ]


def _relative_weights(model: Model) -> Array | None:
    weights = model.problem.weights
    return None if weights is None else weights[model.rows] / weights.mean()


def draw_data(ax: Axes, models: Sequence[Model], by_group: bool) -> list[PathCollection]:
    """Frame and name the panel. With a view, draw the rows, once, or in a colour for each group."""
    first, dots = models[0], list[PathCollection]()
    response, y = short(unquoted(first.problem.response)), np.concatenate([m.y for m in models])
    style_axes(ax)
    space_ticks(ax, nbins=6)
    # What is already there stays in the frame.
    ax.set_ylim(padded(np.append(y, ax.dataLim.intervaly) if earlier_fits(ax) else y))
    if first.view is None:
        name_axes(ax, f"predicted {response}", f"observed {response}")
        return dots
    for model in models:
        dots += _draw_rows(ax, model, by_group)
    name_axes(ax, short(unquoted(first.view.name)), response)
    if first.view.levels:
        name_levels(ax, first.view.levels)
    return dots


def earlier_fits(ax: Axes) -> list[Any]:
    """The predictions that other calls have drawn on these Axes."""
    return [artist for artist in (*ax.lines, *ax.collections) if artist.get_gid() == "fit"]


def _draw_rows(ax: Axes, model: Model, by_group: bool) -> list[PathCollection]:
    assert model.view is not None
    x, y, weights = model.view.x[model.rows], model.y, _relative_weights(model)
    groups = model.view.groups
    if not (groups and by_group):
        drawn = [np.asarray(dots.get_offsets()) for dots in ax.collections]
        if any(same_values(x, xy[:, 0]) and np.array_equal(y, xy[:, 1]) for xy in drawn):
            return []  # another model, or an earlier call, has drawn them
        return [draw_points(ax, x, y, weights)]
    dots, of_rows = [], groups.of_rows[model.rows]
    for k in [*range(len(groups.names)), -1]:
        rows = of_rows == k
        look = {key: line_style(k)[key] for key in ("color", "marker")} if k >= 0 else {}
        own = None if weights is None else weights[rows]
        dots.append(draw_points(ax, x[rows], y[rows], own, among=len(x), **look))
    return dots[:-1]


def hold(ax: Axes, model: Model, heights: Array, most: float) -> None:
    """Widen the frame for these heights, by at most `most` times the range of the data."""
    y, heights = model.y, heights[np.isfinite(heights)]
    slack = most * (np.ptp(y) or np.inf)
    low, high = padded(np.append(y, np.clip(heights, y.min() - slack, y.max() + slack)))
    bottom, top = ax.get_ylim()
    ax.set_ylim(min(low, bottom), max(high, top))


def frame_predictions(ax: Axes, models: Sequence[Model], thetas: Sequence[Array]) -> list[Key]:
    """Make room for each model's predictions at each row of its `thetas`.

    Against predictions, the diagonal is drawn too.
    """
    reaches = [
        np.concatenate([model.predicted(theta) for theta in stack])
        for model, stack in zip(models, thetas, strict=True)
    ]
    if models[0].view:
        for model, reach in zip(models, reaches, strict=True):
            hold(ax, model, reach, 30.0)
        return []
    ends = padded(np.concatenate([*reaches, *(model.y for model in models)]))
    ax.set_xlim(ends)
    look: dict[str, Any] = {"color": colours().ink, "linewidth": line_width(0.7), "linestyle": "--"}
    (diagonal,) = ax.plot(ends, ends, scaley=False, **look)
    return [(diagonal, "perfect prediction")]


class Predictions:
    """h at one θ: a curve, a curve for each group, or points. `show` moves them to another θ."""

    def __init__(self, ax: Axes, model: Model, theta: Array, name: str, index: int | None) -> None:
        """`index` picks the `line_style`. None gives each group its own, if there are groups."""
        self.model, view = model, model.view
        self.artists: list[Any] = []
        self.parts: list[Any] = [slice(None)]  # of the curve, one for each line
        look = line_style(index or 0)
        if view is None:
            x, weights = model.predicted(theta), _relative_weights(model)
            marks: dict[str, Any] = {
                "color": look["color"],
                "marker": look["marker"],
                "label": name,
            }
            self.artists.append(draw_points(ax, x, model.y, weights, **marks))
        elif view.groups and index is None:
            self.parts = [view.groups.of_grid == k for k in range(len(view.groups.names))]
            for k, (group, part) in enumerate(zip(view.groups.names, self.parts, strict=True)):
                self.artists.append(_draw_curve(ax, model.curve(theta)[part], group, line_style(k)))
        else:
            self.artists.append(_draw_curve(ax, model.curve(theta), name, look))
        for artist in self.artists:
            artist.set_gid("fit")

    def show(self, theta: Array) -> None:
        model = self.model
        for artist, part in zip(self.artists, self.parts, strict=True):
            if model.view:
                artist.set_data(*model.curve(theta)[part].T)
            else:
                artist.set_offsets(np.column_stack([model.predicted(theta), model.y]))

    def keys(self, dots: Sequence[PathCollection]) -> list[Key]:
        """`dots` are the rows as drawn. A group's key shows its points as well as its line."""
        if len(self.artists) > 1:
            pairs = zip(self.artists, dots, strict=True)
            return [((line, points), line.get_label()) for line, points in pairs]
        return [(artist, artist.get_label()) for artist in self.artists]


def _draw_curve(ax: Axes, xy: Array, name: str, look: dict[str, Any]) -> Line2D:
    look = look | {"marker": "", "linewidth": line_width(1.3), "zorder": 3}
    return ax.plot(*xy.T, label=name, **look)[0]


def draw_residuals(ax: Axes, model: Model, theta: Array, colour: str) -> Key:
    many = len(model.rows) > 300
    look: dict[str, Any] = {"alpha": 0.25 if many else 0.8, "rasterized": many, "zorder": 1.5}
    x, predicted = model.across(theta), model.predicted(theta)
    lines = ax.vlines(x, predicted, model.y, color=colour, linewidth=line_width(0.5), **look)
    hold(ax, model, predicted, 30.0)
    return lines, "residuals"


def panel_title(model: Model) -> str:
    return "Data and fit" if model.view else "Observed against predicted"
