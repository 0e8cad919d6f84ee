"""One update's arithmetic, written out as a student would do it by hand."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from gdreg import model
from gdreg.data.inputs import Array, whole_number
from gdreg.data.problem import Problem
from gdreg.descent import loop
from gdreg.descent.history import Steps
from gdreg.descent.settings import Settings
from gdreg.objective import Objective
from gdreg.support.display import Block, Report, Table, counted
from gdreg.support.errors import InputError
from gdreg.support.pickling import Stored

ROWS_SHOWN = 5


@dataclass(frozen=True, repr=False)
class Explanation(Report, Stored):
    parts: tuple[Block, ...]

    def _blocks(self) -> tuple[Block, ...]:
        return self.parts


def entry_of(steps: Steps, step: int) -> int:
    """The place of an update in a history, which must also hold every update before it."""
    step = max(whole_number(step, "step", 0), 1)  # the start has no arithmetic; show what follows
    if step > steps[-1]:
        raise InputError(
            f"There is no step {step}: the run took {counted(int(steps[-1]), 'step')}."
        )
    if step >= len(steps) or steps[step] != step:
        dense = int((steps == np.arange(len(steps))).sum()) - 1
        raise InputError(
            f"The history of this long run is thinned, and step {step} is not in it. "
            f"Steps 1 to {dense} can be explained."
        )
    return step


def explain(
    problem: Problem,
    objective: Objective,
    settings: Settings,
    taken: int,
    thetas: Array,
    rates: Array,
    costs: Array,
) -> Explanation:
    """The last update of `thetas` and `rates`. `costs` has J before it and after it."""
    step, thetas = len(rates), objective.from_raw(thetas)
    before, after = thetas[-2:]
    data = objective.all_rows(problem)
    rows = _rows_of(step, len(problem.y), settings)
    batch = loop.mini_batch(data, rows)
    h, gradient = model.hypothesis(before, batch.X), model.gradient(before, *batch)

    old, new = _states(objective, data, settings, thetas, rates)
    columns = {"theta": before, **{f"old {name}": value for name, value in old.items()}}
    columns |= {"gradient": gradient, **new, "change": after - before, "new theta": after}
    by_term = [
        (name, *(f"{values[j] + 0:.6g}" for values in columns.values()))
        for j, name in enumerate(problem.names)
    ]
    shown = {"h": h, "y": batch.y, "h - y": h - batch.y}
    if problem.weights is not None:
        shown["w"] = problem.weights[rows]
    by_row = [
        (str(problem.labels[row]), *(f"{values[i]:.6g}" for values in shown.values()))
        for i, row in enumerate(rows[:ROWS_SHOWN])
    ]
    if len(rows) > ROWS_SHOWN:
        by_row.append(("...",) * (len(shown) + 1))
    units = ""
    if settings.scaled:
        units = " The features are standardised, so theta is on that scale here."
        units = f"{units} {objective.scaling_remark(problem.names)}".rstrip()
    return Explanation((
        f"Update {step:,} of {taken:,} uses {counted(len(rows), 'row')}.{units} "
        "First, each row's prediction h = theta . x, and its error:",
        Table(("row", *shown), by_row),
        f"For each term x, gradient = {_gradient_in_words(problem, objective, len(rows))}. "
        f"{_rule_in_words(settings, rates[-1])}",
        Table(("term", *columns), by_term),
        f"The cost on all rows goes from {costs[0]:.6g} to {costs[1]:.6g}.",
    ))  # fmt: skip


def _rows_of(step: int, m: int, settings: Settings) -> Any:
    if settings.batch_size is None:
        return np.arange(m)
    epoch, batch = divmod(step - 1, settings.per_epoch(m))
    order = next(islice(loop.epochs(m, settings.shuffle, settings.seed), epoch, None))
    return order[batch * settings.batch_size :][: settings.batch_size]


def _states(
    objective: Objective, data: model.Batch, settings: Settings, thetas: Array, rates: Array
) -> tuple[dict[str, Array], dict[str, Array]]:
    """What the rule remembered before the last update and after it, found by running it again."""
    method = settings.method
    if not method.state_names:
        return {}, {}
    if settings.batch_size is None:
        data = objective.few_rows()
    batches = loop.draw_batches(data, settings.batch_size, settings.shuffle, settings.seed)
    old = state = None
    with np.errstate(all="ignore"):
        for theta, alpha, batch in zip(thetas, rates.tolist(), batches, strict=False):
            old, (_, state) = state, method(model.gradient(theta, *batch), state, alpha)

    def named(state: Any) -> dict[str, Array]:
        if state is None:
            return dict.fromkeys(method.state_names, np.zeros(thetas.shape[1]))
        parts = state if isinstance(state, tuple) else (state,)
        return dict(zip(method.state_names, parts, strict=False))

    return named(old), named(state)


def _gradient_in_words(problem: Problem, objective: Objective, size: int) -> str:
    """The formula of `model.gradient`, with this batch's numbers in it."""
    m, total = len(problem.y), problem.total_weight
    two = "2 * " if problem.loss in ("mse", "sse") else ""
    words = f"{two}sum({'' if problem.weights is None else 'w * '}(h - y) * x)"
    is_mean = problem.loss in ("half_mse", "mse")
    if is_mean:
        words += f" / {total * size / m:.10g}"
    elif size < m:
        words += f" * {m} / {size}"
    if not problem.ridge:
        return words
    words += f" + {two}lambda * theta" + (f" / {total:.10g}" if is_mean else "")
    if problem.ridge_scaled and not objective.scaled:
        return f"{words}, where lambda is {problem.ridge:g} * var(x), and 0 for an intercept"
    if objective.scaled and not problem.ridge_scaled:
        return f"{words}, where lambda is {problem.ridge:g} / deviation^2, and 0 for an intercept"
    return f"{words}, where lambda is {problem.ridge:g}, and 0 for an intercept"


def _rule_in_words(settings: Settings, alpha: float) -> str:
    method = settings.method
    if settings.from_path and not settings.linear:
        return "Your loop then moved theta. In batch descent, change = -alpha * gradient."
    if method.family == "unknown":
        return f"Then the rule {method.name} gave the change, with alpha = {alpha:.6g}."
    if method.family == "search":
        return f"Then {method.equation}."
    return f"Then {method.equation}, with alpha = {alpha:.6g}."
