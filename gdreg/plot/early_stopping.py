"""`convergence(test=...)`: the cost on held-out rows beside the training cost."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gdreg.data.inputs import Array
from gdreg.descent import Descent
from gdreg.plot import scales
from gdreg.plot.axis_names import name_axes
from gdreg.plot.canvas import style_axes
from gdreg.plot.captions import cost_note, sentence
from gdreg.plot.geometry import worth_framing
from gdreg.plot.headings import heading
from gdreg.plot.legends import Key, legend
from gdreg.plot.lines import MEAN_NOTE, draw_history, split_styles
from gdreg.plot.placement import Labels
from gdreg.plot.theme import best_style, reference_style
from gdreg.plot.thinning import outline
from gdreg.plot.ticks import number, space_ticks
from gdreg.support.errors import InputError


def held_out_costs(run: Descent, test: Any) -> Array:
    pair = isinstance(test, tuple | list) and len(test) == 2
    if pair and run.problem.formula is None:
        return run.costs_on(*test)
    if run.problem.formula is None:
        raise InputError("The run was fitted to (X, y), so pass test=(X_test, y_test).")
    if pair:
        raise InputError(
            f"The run has the formula {run.problem.formula}, so pass test= one table, which holds "
            "the response too."
        )
    return run.costs_on(test)


def draw_held_out(
    ax: Axes, runs: Sequence[Descent], held_out: Sequence[Array], names: Sequence[str], log: bool
) -> None:
    xs, across = scales.progress_of(runs)
    bests = [_best_entry(costs) for costs in held_out]
    log = log or all(run.status == "diverged" for run in runs)
    bottom, top = _limits(runs, held_out, bests, log)
    style_axes(ax)
    labels, keys, stops, ends, faded = Labels(ax), list[Key](), list[Key](), [], False
    for i, (run, x, costs, best) in enumerate(zip(runs, xs, held_out, bests, strict=True)):
        prefix = f"{names[i]}: " if len(runs) > 1 else ""
        for kind, y, look in zip(
            ("training", "held out"), (run.costs, costs), split_styles(i, len(runs)), strict=True
        ):
            count = len(y)
            if run.status == "diverged":  # as far as the entry that is out of the frame for good
                count = int(np.flatnonzero(y <= top).max(initial=0)) + 2
            entries = np.union1d(outline(y[:count]), [best])
            y = np.clip(y, bottom / 10 if log else 0, 1e3 * top)
            look |= {"marker": "", "label": prefix + kind}
            traces = draw_history(ax, run, x, y, entries, **look)
            keys.append((traces[-1].line, prefix + kind))
            ends.append(x[entries[-1]])
            faded = faded or len(traces) > 1
        if run.status == "diverged":
            labels.diverging(np.column_stack([x, y])[entries], look["color"])
        ax.axvline(x[best], zorder=2, **reference_style(look["color"]))
        (star,) = ax.plot(x[best], y[best], label="best", **best_style())
        stops.append((star, prefix + _advice(run, costs, best)))
    keys += stops

    end = max(ends) or 1.0
    early = [x[best] for x, best in zip(xs, bests, strict=True) if x[best]]
    log_steps = end >= 30 * min([end, *early]) or (end > 300 and not faded)
    scales.scale_steps(ax, xs, end, log_steps)
    enters = min(
        x[np.argmax(np.minimum(run.costs, costs) <= top)]
        for run, x, costs in zip(runs, xs, held_out, strict=True)
    )
    if log_steps and enters >= 4:  # or the left of the panel would be empty
        scales.log_across(ax, enters / 2, end)
    if log:
        scales.log_heights(ax, bottom, top)
    else:
        space_ticks(ax, "y", nbins=6)
        ax.set_ylim(bottom, top)
    name_axes(ax, scales.scale_name(across, log_steps), scales.scale_name("cost J", log))
    legend(ax, keys)
    notes = [sentence(names[0]) if len(runs) == 1 else "", *_cost_notes(runs)]
    if max(costs[0] for costs in held_out) > top:
        notes.append("The highest costs are out of the frame.")
    heading(ax, "Training and held-out cost", *notes, MEAN_NOTE if faded else "")


def _best_entry(costs: Array) -> int:
    """The entry of least held-out cost; the last, if only rounding makes an earlier one lower."""
    best = int(np.nanargmin(costs))
    return len(costs) - 1 if costs[-1] <= (1 + 1e-9) * costs[best] + 1e-20 * costs[0] else best


def _advice(run: Descent, costs: Array, best: int) -> str:
    if best == len(costs) - 1:
        return f"held-out cost is least at the last step, {number(costs[best])}"
    stop = f"stop at step {run.steps[best]:,}: {number(costs[best])}"
    if run.status == "diverged":
        return stop
    return f"{stop}, against {number(costs[-1])} at the end"


def _limits(
    runs: Sequence[Descent], held_out: Sequence[Array], bests: Sequence[int], log: bool
) -> tuple[float, float]:
    """The turn is small beside the first costs, so a plain scale shows only what is near it."""
    everything, later = [], []
    for run, costs, best in zip(runs, held_out, bests, strict=True):
        both, shown = np.column_stack([run.costs, costs]), worth_framing(run).copy()
        shown[best] = True
        if all(other.status == "diverged" for other in runs):
            shown[:4] = True
        everything.append(both[shown].ravel())
        later.append(both[best:][shown[best:]].ravel())
    costs = np.concatenate(everything)
    lowest, highest = costs.min(), costs.max()
    if log:
        highest = highest or 1.0
        lowest = max(lowest, 1e-12 * (costs[0] or highest))
        margin = max((highest / lowest) ** 0.05, 1.05)
        return float(lowest / margin), float(highest * margin)
    least = max(each[best] for each, best in zip(held_out, bests, strict=True))
    near = min(np.concatenate(later).max(), 6 * least)
    near = max(near, *(run.costs.min() for run in runs))
    top = max(lowest + 2 * (near - lowest), 1.5 * near)
    if not 1e-6 * highest < top < highest / 2:  # a perfect fit has no turn, or it all fits anyway
        top = highest
    return scales.padded(np.array([lowest, top]))


def _cost_notes(runs: Sequence[Descent]) -> list[str]:
    problems = [run.problem for run in runs]
    notes = [cost_note(problems)]
    if any(problem.ridge for problem in problems):
        notes.append("The held-out cost has no penalty.")
    if any(problem.loss.endswith("sse") for problem in problems):
        notes.append("A sum grows with its rows, so compare the shapes and not the heights.")
    if any(problem.weights is not None and not problem.weights_name for problem in problems):
        notes.append("The held-out rows have no weights.")
    return notes
