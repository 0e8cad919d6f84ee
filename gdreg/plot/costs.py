"""`convergence`: the cost of each run, step by step."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import pts_to_poststep

from gdreg.comparison.measure import excess_costs, measure
from gdreg.comparison.stochastic import predicted_floor
from gdreg.data.inputs import Array, flag
from gdreg.descent import Descent
from gdreg.plot import forecasts, scales
from gdreg.plot.arguments import checked_runs
from gdreg.plot.axis_names import name_axes
from gdreg.plot.canvas import panel, style_axes
from gdreg.plot.captions import cost_note, run_names, with_outcome
from gdreg.plot.early_stopping import draw_held_out, held_out_costs
from gdreg.plot.geometry import worth_framing
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.lines import MEAN_NOTE, Trace, draw_history
from gdreg.plot.placement import Labels
from gdreg.plot.theme import colours, line_style, reference_style
from gdreg.plot.thinning import outline
from gdreg.plot.ticks import number

EXPLOSION = 6  # the entries that are shown of a run that blows up at once


class CostPanel(NamedTuple):
    traces: list[list[Trace]]  # for each run: its cost, and then any running mean
    keys: list[Key]
    notes: list[str]


def convergence(
    *runs: Descent,
    log: bool = False,
    test: Any = None,
    labels: Sequence[str] | None = None,
    ax: Axes | None = None,
    style: str = "print",
) -> Axes:
    """The cost J of each run by step, or by passes over the data if their batch sizes differ.

    log: show J − J* on a log scale, beside the curve that the curvature predicts.
    test: a table, or (X, y), of held-out rows. Their cost is drawn too, and its lowest point is
        marked. `log` then puts both costs on a log scale.
    labels: a name for each run, in place of its settings.
    """
    given, log = checked_runs(runs, "convergence"), flag(log, "log")
    names = list(map(with_outcome, given, run_names(given, labels)))
    held_out = None if test is None else [held_out_costs(run, test) for run in given]
    with panel(ax, style) as axes:
        if held_out is not None:
            draw_held_out(axes, given, held_out, names, log)
        else:
            _, keys, notes = draw_costs(axes, given, names, log)
            legend(axes, keys)
            heading(axes, "Cost above the optimum" if log else "Cost during descent", *notes)
    return axes


def draw_costs(
    ax: Axes,
    runs: Sequence[Descent],
    names: Sequence[str],
    log: bool = False,
    styles: Sequence[int] | None = None,
) -> CostPanel:
    """`styles` holds the index of each run's `line_style`, if they are not to be in order."""
    looks = [line_style(index) for index in styles or range(len(runs))]
    measured = [measure(run) for run in runs]
    optima = [each.optimum for each in measured]
    leasts = [optimum.cost for optimum in optima]
    floors = [predicted_floor(each) for each in measured]
    xs, across = scales.progress_of(runs)
    ys = [run.costs for run in runs]
    if log:
        ys = [excess_costs(r, r.thetas, best.theta) for r, best in zip(runs, optima, strict=True)]
    explosive = _all_explode(runs, ys)
    if explosive:
        bottom, top = _explosion_limits(ys, leasts)
    elif log:
        bottom, top = _log_limits(runs, ys, floors)
    else:
        bottom, top = _plain_limits(runs, ys, leasts)

    style_axes(ax)
    # Among runs that update more often, a slope would show progress that is not yet made.
    drawstyle = "steps-post" if scales.by_passes(runs) else "default"
    traces, keys = [], list[Key]()
    for i, (run, x, y, look) in enumerate(zip(runs, xs, ys, looks, strict=True)):
        leaves = run.status == "diverged" and y.max() > top
        entries = outline(y[: np.argmax(y > top) + 1] if leaves else y)
        heights = np.maximum(y, bottom / 10) if log or explosive else np.minimum(y, 1e3 * top)
        drawn = draw_history(
            ax, run, x, heights, entries, label=names[i], drawstyle=drawstyle, **look
        )
        traces.append(drawn)
        keys.append((drawn[-1].line, names[i]))
        if log and run.settings.predictable and y[0] > 0:
            keys.append(forecasts.draw_prediction(ax, run, x[entries], bottom / 10, look["color"]))
        if floor := floors[i]:
            base = 0.0 if log else leasts[i]
            colour = look["color"] if len(runs) > 1 else colours().ink
            keys.append(forecasts.draw_noise_floor(ax, floor, base, colour))
    if not log:
        keys += _draw_optima(ax, leasts, looks)

    if log or explosive:
        scales.log_heights(ax, bottom, top)
    ax.set_ylim(bottom, top)
    log_steps = _finish_lines(ax, runs, [drawn[0] for drawn in traces], xs, log)
    up = "J − J*" if log else scales.scale_name("cost J", explosive)
    name_axes(ax, scales.scale_name(across, log_steps), up)
    notes = [cost_note([run.problem for run in runs])]
    if any(len(drawn) > 1 for drawn in traces):
        notes.append(MEAN_NOTE)
    return CostPanel(traces, keys, notes)


def _draw_optima(ax: Axes, leasts: Sequence[float], looks: Sequence[dict[str, Any]]) -> list[Key]:
    """A dotted line at J*. If the runs differ in it, each line has the colour of its first run."""
    values = [number(least, 9) for least in leasts]
    keys: list[Key] = []
    for i in map(values.index, dict.fromkeys(values)):
        colour = looks[i]["color"] if len(set(values)) > 1 else None
        line = ax.axhline(leasts[i], zorder=2.7, **reference_style(colour))
        keys.append((line, f"optimum J* = {number(leasts[i])}"))
    return keys


def _finish_lines(
    ax: Axes, runs: Sequence[Descent], traces: Sequence[Trace], xs: Sequence[Array], log: bool
) -> bool:
    """Scale the steps, drop crowded markers, and label what diverges. True for a log scale."""
    lines = [np.asarray(trace.line.get_xydata()) for trace in traces]
    end = max(min(x[-1], 1.6 * xy[-1, 0]) for x, xy in zip(xs, lines, strict=True)) or 1.0
    falls = [end]  # where each run has done nearly all of its falling
    for run, (x, y) in zip(runs, map(np.transpose, lines), strict=True):
        if run.status != "diverged":
            fallen = y <= y.min() + 0.05 * (y[0] - y.min())
            falls.append(x[-1] if log else x[np.argmax(fallen)])
    log_steps = bool(min(filter(None, falls)) < end / 50)  # or it is lost against the left edge
    scales.scale_steps(ax, [xy[:, 0] for xy in lines], end, log_steps)

    labels = Labels(ax)
    for run, (line, _), xy in zip(runs, traces, lines, strict=True):
        corners = np.transpose(pts_to_poststep(*xy.T)) if scales.by_passes(runs) else xy
        labels.avoid(corners, joined=True)
        if len(xy) > 60 or (len(xy) > max(100 * xy[-1, 0] / end, 1) and not log_steps):
            line.set_marker("")  # the marks would run together
        if run.status == "diverged":
            labels.diverging(corners, line.get_color())
    return log_steps


def _all_explode(runs: Sequence[Descent], ys: Sequence[Array]) -> bool:
    """If every run blows up at once, a plain scale would show nothing but upright arrows."""
    if not all(run.status == "diverged" and not worth_framing(run)[3:].any() for run in runs):
        return False
    return any(y[:EXPLOSION].max() > 100 * y[0] > 0 for y in ys)


def _explosion_limits(ys: Sequence[Array], leasts: Sequence[float]) -> tuple[float, float]:
    start = min(y[0] for y in ys if y[0] > 0)
    bottom, top = min([start, *filter(None, leasts)]), max(y[:EXPLOSION].max() for y in ys)
    margin = min(top / bottom, 1e100) ** 0.05
    return float(bottom / margin), float(min(top * margin, 1e270))


def _highest(runs: Sequence[Descent], ys: Sequence[Array]) -> float:
    """The greatest cost to show. Beside calm runs, one that diverges gets only a little room."""
    some_calm = any(run.status != "diverged" for run in runs)
    heights = [
        1.5 * y[0] if some_calm and run.status == "diverged" else y[worth_framing(run)].max()
        for run, y in zip(runs, ys, strict=True)
    ]
    return float(max(heights)) or 1.0


def _log_limits(
    runs: Sequence[Descent], ys: Sequence[Array], floors: Sequence[float | None]
) -> tuple[float, float]:
    top = _highest(runs, ys)
    lowest = min([*(np.min(y, initial=top, where=y > 0) for y in ys), *filter(None, floors)])
    headroom = 100 if any(run.status == "diverged" for run in runs) else 3
    return max(lowest, 1e-26 * top) / 3, top * headroom


def _plain_limits(
    runs: Sequence[Descent], ys: Sequence[Array], leasts: Sequence[float]
) -> tuple[float, float]:
    top, least = _highest(runs, ys), min(leasts)
    margin = 0.05 * (top - least if top > (1 + 1e-9) * least else top)
    headroom = 6 * margin if all(run.status == "diverged" for run in runs) else margin
    return least - margin, top + headroom
