"""`convergence`: the cost of each run, step by step."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import pts_to_poststep
from matplotlib.ticker import MaxNLocator, NullLocator

from gdreg.comparison.measure import excess_costs, optimum_of
from gdreg.data.inputs import Array, flag
from gdreg.descent import Descent
from gdreg.objective import make_forecast
from gdreg.plot.canvas import INK, dress, panel, pen, points
from gdreg.plot.geometry import worth_framing
from gdreg.plot.lettering import Key, heading, legend, name_axes
from gdreg.plot.placement import Labels
from gdreg.plot.runs import Trace, checked_runs, draw_line, run_names, with_fate
from gdreg.plot.thinning import outline
from gdreg.plot.ticks import number

EXPLOSION = 6  # the entries that are shown of a run that blows up at once


def convergence(
    *runs: Descent,
    log: bool = False,
    labels: Sequence[str] | None = None,
    ax: Axes | None = None,
    style: str = "print",
) -> Axes:
    """The cost J of each run by step, or by passes over the data if their batch sizes differ.

    log: show J − J* on a log scale, beside the rate that the curvature predicts.
    labels: a name for each run, in place of its settings.
    """
    given, log = checked_runs(runs, "convergence"), flag(log, "log")
    names = list(map(with_fate, given, run_names(given, labels)))
    with panel(ax, style) as axes:
        legend(axes, draw_costs(axes, given, names, log)[1])
        heading(axes, "Cost above the optimum" if log else "Cost during descent")
    return axes


def draw_costs(
    ax: Axes,
    runs: Sequence[Descent],
    names: Sequence[str],
    log: bool = False,
    pens: Sequence[int] | None = None,
) -> tuple[list[Trace], list[Key]]:
    by_passes = len({run.settings.per_epoch(len(run.problem.y)) for run in runs}) > 1
    optima = [optimum_of(run) for run in runs]
    xs = [run.passes if by_passes else run.steps.astype(np.float64) for run in runs]
    ys = [
        excess_costs(run, run.thetas, optimum.theta) if log else run.costs
        for run, optimum in zip(runs, optima, strict=True)
    ]
    leasts = list({number(least, 9): least for _, least, _ in optima}.values())
    # If every run explodes at once, a plain scale would show nothing but upright arrows.
    explosive = all(run.status == "diverged" and not worth_framing(run)[3:].any() for run in runs)
    explosive = explosive and any(y[:EXPLOSION].max() > 100 * y[0] > 0 for y in ys)
    bottom, top = _explosion(ys, leasts) if explosive else _heights(runs, ys, leasts, log)

    dress(ax)
    traces, keys = [], list[Key]()
    for i, (run, name, x, y) in enumerate(zip(runs, names, xs, ys, strict=True)):
        gone = run.status == "diverged" and y.max() > top
        entries = outline(y[: np.argmax(y > top) + 1] if gone else y)
        heights = np.maximum(y, bottom / 10) if log or explosive else np.minimum(y, 1e3 * top)
        # Among runs that update more often, a slope would show progress that is not yet made.
        look = pen(pens[i] if pens else i) | {"drawstyle": "steps-post" if by_passes else "default"}
        line = draw_line(ax, run, np.column_stack([x, heights])[entries], label=name, **look)
        traces.append(Trace(line, entries))
        keys.append((line, name))
        if log and run.settings.predictable and y[0] > 0:
            keys.append(_draw_prediction(ax, run, x[-1], (bottom, top), look["color"]))

    if log or explosive:
        ax.set_yscale("log")
        ax.yaxis.set_minor_locator(NullLocator())
    if not log:
        for least in leasts:
            mark = ax.axhline(least, color=INK, linewidth=points(0.7), linestyle=":", zorder=2)
            keys.append((mark, f"optimum J* = {number(least)}"))
    ax.set_ylim(bottom, top)
    lines = [np.asarray(trace.line.get_xydata()) for trace in traces]
    end = max(min(x[-1], 1.6 * line[-1, 0]) for x, line in zip(xs, lines, strict=True)) or 1.0
    stretched = _lay_out_steps(ax, runs, lines, end, log)
    labels = Labels(ax)
    for run, (line, _), xy in zip(runs, traces, lines, strict=True):
        drawn = np.transpose(pts_to_poststep(*xy.T)) if by_passes else xy
        labels.avoid(drawn, joined=True)
        if len(xy) > 60 or (len(xy) > max(100 * xy[-1, 0] / end, 1) and not stretched):
            line.set_marker("")  # the marks would run together
        if run.status == "diverged":
            labels.diverging(drawn, line.get_color())
    across = ("passes over the data" if by_passes else "step") + " (log scale)" * stretched
    name_axes(ax, across, "J − J*" if log else "cost J" + " (log scale)" * explosive)
    return traces, keys


def _explosion(ys: Sequence[Array], leasts: Sequence[float]) -> tuple[float, float]:
    start = min(y[0] for y in ys if y[0] > 0)
    bottom, top = min([start, *filter(None, leasts)]), max(y[:EXPLOSION].max() for y in ys)
    margin = (min(top / bottom, 1e100)) ** 0.05
    return float(bottom / margin), float(min(top * margin, 1e270))


def _heights(
    runs: Sequence[Descent], ys: Sequence[Array], leasts: Sequence[float], log: bool
) -> tuple[float, float]:
    """The range of the cost axis. Of a run that diverges, it holds only the beginning."""
    held = [y[worth_framing(run)] for run, y in zip(runs, ys, strict=True)]
    calm = [y.max() for run, y in zip(runs, held, strict=True) if run.status != "diverged"]
    top = max([1.5 * y[0] for run, y in zip(runs, held, strict=True) if run.status == "diverged"],
              default=0.0) if calm else max(y.max() for y in held)  # fmt: skip
    top = float(max([top, *calm, *(y[0] for y in held)])) or 1.0
    if log:
        lowest = min(np.min(y, initial=top, where=y > 0) for y in held)
        return max(lowest, 1e-26 * top) / 3, top * (3 if len(calm) == len(runs) else 100)
    margin = 0.05 * (top - min(leasts) if top > (1 + 1e-9) * min(leasts) else top)
    return min(leasts) - margin, top + margin * (1 if calm else 6)


def _lay_out_steps(
    ax: Axes, runs: Sequence[Descent], lines: Sequence[Array], end: float, log: bool
) -> bool:
    """Use a log scale, and say so, if a run's whole fall would be lost against the left edge."""
    falls = [end]
    for run, line in zip(runs, lines, strict=True):
        x, y = line.T
        if run.status != "diverged":
            fallen = y <= y.min() + 0.05 * (y[0] - y.min())
            falls.append(x[-1] if log else x[np.argmax(fallen)])
    if stretched := bool(0 < min(filter(None, falls)) < end / 50):
        first = math.floor(math.log10(min(line[1, 0] for line in lines if len(line) > 1)))
        unit, powers = 10.0**first, np.arange(first, math.floor(math.log10(end) + 1e-9) + 1)
        ax.set_xscale("symlog", linthresh=unit, linscale=0.4)
        every = -(-len(powers) // 5)
        powers = powers[max(every // 2, first < 0) :]  # leave room for the 0
        ax.set_xticks([0, *10.0 ** powers[powers % every == 0]])
        ax.xaxis.set_minor_locator(NullLocator())
        ax.set_xlim(-0.15 * unit, end * (end / unit) ** 0.02)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        ax.set_xlim(-0.025 * end, 1.025 * end)
    return stretched


def _slowest_part(run: Descent) -> tuple[float, float]:
    """The part of J − J* that lasts longest: its size at the start, and its log growth a step."""
    forecast = make_forecast(run.objective, run.thetas[0])
    with np.errstate(all="ignore"):
        factors = np.array(forecast.factors(run.settings.first_rate, run.settings.response))
        logs = np.where(np.abs(factors) < 1e-9, -factors.real, np.log(np.abs(1 - factors)))
    growths = 2 * np.clip(np.nan_to_num(logs, nan=230.0).max(axis=0), -37, 230)
    parts = forecast.start**2 / 2
    growth = growths[parts >= 1e-24 * parts.sum()].max()
    return float(parts[growths >= growth - 1e-6 * abs(growth)].sum()), float(growth)


def _draw_prediction(
    ax: Axes, run: Descent, end: float, heights: tuple[float, float], colour: str
) -> Key:
    start, growth = _slowest_part(run)
    if growth and start:
        edge = heights[1] if growth > 0 else heights[0] / 10
        end = min(end, max(math.log(edge / start) / growth, 0))
    x = np.union1d(np.linspace(0, end, 60), np.geomspace(1e-9, 1, 90) * end)
    (line,) = ax.plot(x, start * np.exp(growth * x), color=colour, lw=points(3), alpha=0.25)
    if abs(growth) > 0.1:
        return line, f"predicted: × {number(math.exp(growth), 2)} a step"
    if abs(growth) < 1e-300:
        return line, "predicted: no progress"
    verb = "doubles" if growth > 0 else "halves"
    return line, f"predicted: {verb} in {number(math.log(2) / abs(growth), 2)} steps"
