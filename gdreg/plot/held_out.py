"""`validation`: training and held-out error by λ, by model, or by the number of training rows."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdreg.data.inputs import Array
from gdreg.plot import scales
from gdreg.plot.axis_names import name_axes, name_levels
from gdreg.plot.canvas import panel, style_axes
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.lines import split_styles
from gdreg.plot.names import distinct, short, unquoted
from gdreg.plot.theme import best_style, colours, line_width
from gdreg.plot.ticks import number, space_ticks
from gdreg.support.display import counted
from gdreg.support.errors import InputError
from gdreg.validation.result import Validation

MOST_BANDS = 3  # of standard errors: more would hide each other
_TITLES = {"rows": "Learning curve", "ridge": "Error by penalty", "model": "Error by model"}


def validation(result: Validation, *, ax: Axes | None = None, style: str = "print") -> Axes:
    """The training and the held-out error of `cross_validate` or `learning_curve`.

    The x axis has the rows of a learning curve; otherwise λ or the models, whichever are more.
    The least held-out error has a star.
    """
    if not isinstance(result, Validation):
        raise InputError(
            "validation takes the result of cross_validate or of learning_curve; "
            f"got {type(result).__name__}."
        )
    across = "ridge" if len(result.ridges) > len(result.models) else "model"
    if result.rows is not None:
        across = "rows"
    table = _table(result, across)
    if table["curve"].nunique() > MOST_BANDS:
        table["std_error"] = np.nan
    curves = [part.sort_values("x") for _, part in table.groupby("curve", sort=False)]
    bottom, top, log = _limits(table)

    with panel(ax, style) as axes:
        style_axes(axes)
        keys = _draw_curves(axes, curves, bottom / 10 if log else 0.0, across == "model")
        best = table.iloc[result.best.name]
        (star,) = axes.plot(best["x"], best["test_mse"], label="best", **best_style())
        keys.append((star, f"best: {_choice(result, best)}{number(best['test_mse'])}"))
        if log:
            scales.log_heights(axes, bottom, top)
        else:
            space_ticks(axes, "y", nbins=6)
            axes.set_ylim(bottom, top)
        _name_axes(axes, result, across, scales.scale_name("mean squared error", log))
        legend(axes, keys)
        notes = _notes(result, len(curves))
        if above := int((table["test_mse"] > top).sum()):
            notes.append(f"Held-out errors above the frame: {above}.")
        title = _TITLES[across]
        if len(result.models) == 1 and across != "model":
            title += f": {short(result.models[0], 40)}"
        heading(axes, title, *notes)
    return axes


def _right_sides(result: Validation) -> list[str]:
    """The models without the response, which they share."""
    return [unquoted(model.split("~", 1)[-1].strip()) for model in result.models]


def _table(result: Validation, across: str) -> Any:
    """The result's table, with each row's place `x` and the name of its `curve`."""
    table = result.table()
    positions = np.arange(len(table)) // (len(table) // len(result.models))  # of each row's model
    models, names = distinct(_right_sides(result), 40), []
    for position, ridge in zip(positions, table["ridge"], strict=True):
        words = []
        if across != "model" and len(result.models) > 1:
            words.append(models[position])
        if across != "ridge" and len(result.ridges) > 1:
            words.append(f"λ = {number(ridge)}")
        names.append(", ".join(words))
    x = positions if across == "model" else table[across]
    return table.assign(x=x, curve=names, side=[models[position] for position in positions])


def _limits(table: Any) -> tuple[float, float, bool]:
    """The bottom and the top, and whether the scale is logarithmic.

    An overfitted model's error can be millions of times the best, and its training error 0.
    """
    train, test = table["train_mse"].to_numpy(), table["test_mse"].to_numpy()
    spread, best = np.nan_to_num(table["std_error"].to_numpy()), test.min()
    if not test.max() > 12 * best > 0:
        low, high = scales.padded(
            np.concatenate([train, np.maximum(test - spread, 0), test + spread])
        )
        return low, high, False
    bottom = max(min(train.min(), best), best / 100)
    top = max(min((test + spread).max(), 300 * best), train.max())
    margin = (top / bottom) ** 0.05
    return float(bottom / margin), float(top * margin), True


def _draw_curves(ax: Axes, curves: list[Any], lowest: float, bars: bool) -> list[Key]:
    """The standard error of the held-out error is drawn as `bars`, or else a band."""
    keys: list[Key] = []
    for i, curve in enumerate(curves):
        x, name = curve["x"].to_numpy(), curve["curve"].iloc[0]
        training, held_out = split_styles(i, len(curves))
        if len(x) > 25:
            training["marker"] = held_out["marker"] = ""
        train, test, spread = (curve[c].to_numpy() for c in ("train_mse", "test_mse", "std_error"))
        prefix = f"{name}: " if name else ""
        training["markerfacecolor"] = colours().page
        (lower,) = ax.plot(x, np.maximum(train, lowest), label=f"{prefix}training", **training)
        (upper,) = ax.plot(x, test, label=f"{prefix}held out", zorder=3, **held_out)
        keys += [(upper, name)] if name else [(lower, "training"), (upper, "held out")]
        if np.isfinite(spread).all():
            edges = np.maximum(test - spread, lowest), test + spread
            shade = _draw_spread(ax, x, edges, held_out["color"], bars)
            if len(curves) == 1:
                keys.append((shade, "± 1 standard error"))
    return keys


def _draw_spread(ax: Axes, x: Array, edges: tuple[Array, Array], colour: str, bars: bool) -> Any:
    if bars or len(x) == 1:
        return ax.vlines(x, *edges, color=colour, alpha=0.25, linewidth=line_width(3.5))
    return ax.fill_between(x, *edges, color=colour, alpha=0.16, linewidth=0)


def _name_axes(ax: Axes, result: Validation, across: str, up: str) -> None:
    if across == "ridge":
        name_axes(ax, scales.scale_ridges(ax, np.sort(result.ridges), result.ridge_scaled), up)
    elif across == "rows":
        name_axes(ax, _scale_rows(ax, np.sort(result.rows)), up)
    else:
        ticks, pattern = model_ticks(_right_sides(result))
        response = short(unquoted(result.response))
        ax.set_xlim(-0.5, len(ticks) - 0.5)
        name_axes(
            ax, f"{response} ~ {short(pattern, 40)}" if pattern else f"model of {response}", up
        )
        name_levels(ax, ticks)


def model_ticks(models: list[str]) -> tuple[list[str], str]:
    """A short name for each model, and the pattern that they share, if there is one.

    >>> model_ticks(["poly(x, 2) + z", "poly(x, 10) + z"])
    (['2', '10'], 'poly(x, n) + z')
    >>> model_ticks(["a", "a + b", "a + b + c"])
    (['a', '+ b', '+ c'], '')
    """
    pieces = [re.split(r"((?<![\w.])\d+(?:\.\d+)?)", model) for model in models]
    if len(set(map(len, pieces))) == 1:
        differing = [i for i, each in enumerate(zip(*pieces, strict=True)) if len(set(each)) > 1]
        if len(differing) == 1 and differing[0] % 2:  # the odd pieces are the numbers
            (i,) = differing
            return [each[i] for each in pieces], "".join([*pieces[0][:i], "n", *pieces[0][i + 1 :]])
    added = [model.removeprefix(before).strip() for before, model in pairwise(models)]
    if all(terms.startswith("+") for terms in added):
        return [models[0], *added], ""
    return models, ""


def _scale_rows(ax: Axes, rows: Array) -> str:
    """Gives the name of the axis."""
    log = bool(rows[-1] >= 20 * rows[0] and np.quantile(rows, 0.25) < rows[-1] / 10)
    if log:
        scales.log_across(ax, rows[0], rows[-1])
    else:
        scales.scale_steps(ax, [rows], rows[-1], log=False)
    return scales.scale_name("training rows", log)


def _choice(result: Validation, best: Any) -> str:
    words = []
    if len(result.models) > 1:
        words.append(best["side"])
    if len(result.ridges) > 1:
        words.append(f"λ = {number(best['ridge'], 3)}")
    if result.rows is not None:
        words.append(counted(int(best["rows"]), "row"))
    return "".join(f"{word}, " for word in words) + "error "


def _notes(result: Validation, curves: int) -> list[str]:
    notes = []
    if len(result.ridges) == 1 and result.ridges[0]:
        notes.append(f"Ridge λ = {number(result.ridges[0])}.")
    if result.held_out_rows is not None:
        notes.append(f"{counted(result.held_out_rows, 'row')} held out.")
    else:
        notes.append(f"Means over {result.folds:,} folds.")
    if result.problems[0].weights is not None:
        notes.append("The errors are weighted.")
    if curves > 1:
        notes.append("Solid: held out. Dashed: training.")
    if 1 < curves <= MOST_BANDS and result.folds > 1:
        notes.append("Shaded: ± 1 standard error.")
    return notes
