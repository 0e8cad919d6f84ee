"""One update's arithmetic, written out as a student would do it by hand."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from gdreg.data.inputs import whole_number
from gdreg.descent.loop import epochs
from gdreg.support.display import Block, Report, Table, counted
from gdreg.support.errors import InputError

if TYPE_CHECKING:
    from gdreg.descent.record import Descent

ROWS_SHOWN = 5


@dataclass(frozen=True, repr=False)
class Explanation(Report):
    parts: tuple[Block, ...]

    def _blocks(self) -> tuple[Block, ...]:
        return self.parts


def explain(run: "Descent", step: int) -> Explanation:
    step = max(whole_number(step, "step", 0), 1)  # the start has no arithmetic; show what follows
    entry = _entry(run, step)
    problem, settings = run.problem, run.settings
    rows, m = np.arange(len(problem.y)), len(problem.y)
    if size := settings.batch_size:
        epoch, batch = divmod(step - 1, settings.per_epoch(m))
        order = next(islice(epochs(m, settings.shuffle, settings.seed), epoch, None))
        rows = order[batch * size : (batch + 1) * size]

    before, after = run.bowl.from_raw(run.thetas[entry - 1 : entry + 1])
    X, y = run.bowl.design(replace(problem, features=problem.features[rows])), problem.y[rows]
    h = X @ before
    gradient = X.T @ (h - y) / len(y)
    alpha = run.rates[entry - 1]

    columns = {"theta": before, "gradient": gradient}
    if settings.alpha is None:
        rule = "Your loop then moved theta. In batch descent, change = -alpha * gradient."
    elif settings.momentum and alpha:
        columns["v"] = velocity = (before - after) / alpha
        columns = {
            "theta": before,
            "old v": (velocity - gradient) / settings.momentum * (step > 1),
        } | columns
        rule = (
            f"Then v = {settings.momentum:g} * old v + gradient, and change = -alpha * v, with "
            f"alpha = {alpha:.6g}."
        )
    else:
        rule = f"Then change = -alpha * gradient, with alpha = {alpha:.6g}."
    columns |= {"change": after - before, "new theta": after}

    by_row = [
        (str(problem.labels[row]), *(f"{value:.6g}" for value in (h[i], y[i], h[i] - y[i])))
        for i, row in enumerate(rows[:ROWS_SHOWN])
    ]
    by_term = [
        (name, *(f"{values[j] + 0:.6g}" for values in columns.values()))
        for j, name in enumerate(problem.names)
    ]
    units = " The features are standardised, so theta is on that scale here." * run.scaled
    return Explanation((
        f"Update {step:,} of {int(run.steps[-1]):,} uses {counted(len(rows), 'row')}.{units} "
        "First, each row's prediction h = theta . x, and its error:",
        Table(("row", "h", "y", "h - y"), by_row + [("...",) * 4] * (len(rows) > ROWS_SHOWN)),
        f"For each term x, gradient = sum((h - y) * x) / {len(rows)}. {rule}",
        Table(("term", *columns), by_term),
        f"The cost on all rows goes from {run.costs[entry - 1]:.6g} to {run.costs[entry]:.6g}.",
    ))  # fmt: skip


def _entry(run: "Descent", step: int) -> int:
    """The place in the history of update `step`, which must follow on from the entry before."""
    if step > run.steps[-1]:
        raise InputError(
            f"There is no step {step}: the run took {counted(int(run.steps[-1]), 'step')}."
        )
    entry = int(np.searchsorted(run.steps, step))
    if run.steps[entry] != step or run.steps[entry - 1] != step - 1:
        dense = int((run.steps == np.arange(len(run.steps))).sum()) - 1
        raise InputError(
            f"The history of this long run is thinned, and step {step} is not in it. "
            f"Steps 1 to {dense} can be explained."
        )
    return entry
