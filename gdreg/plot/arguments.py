"""What a figure was given: runs, or data with the options that define its cost."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdreg.data.problem import Problem, as_problem, with_cost
from gdreg.descent import Descent
from gdreg.plot.names import short
from gdreg.support.display import Report, listed
from gdreg.support.errors import InputError


def unpacked(given: Sequence[Any]) -> list[Any]:
    """Results may come one by one, or in a list."""
    if len(given) == 1 and isinstance(given[0], list | tuple):
        return list(given[0])
    return list(given)


def checked_runs(given: Sequence[Any], figure: str, or_data: bool = False) -> list[Descent]:
    runs = unpacked(given)
    wrong = [type(run).__name__ for run in runs if not isinstance(run, Descent)]
    if wrong or not runs:
        also = ", or (X, y), or (formula, table)" if or_data else ""
        raise InputError(
            f"{figure} takes results of gradient_descent{also}; "
            f"got {wrong[0] if wrong else 'none'}. "
            "For your own loop's path, use Descent.from_path(thetas, X, y)."
        )
    return runs


def one_run(run: Any, figure: str) -> Descent:
    return checked_runs([[run]], figure)[0]


def given_problem(
    given: Sequence[Any], loss: Any, ridge: Any, ridge_scaled: Any, weights: Any, intercept: Any
) -> Problem | None:
    """The problem, if the figure was given (X, y) or (formula, table). None for results."""
    results = [part for each in given for part in unpacked([each])[:1] if isinstance(part, Report)]
    if len(given) == 2 and not results:
        problem = as_problem(given[0], given[1], intercept, weights)
        return with_cost(problem, loss, ridge, ridge_scaled)
    changed = {
        "loss": loss != "half_mse",
        "ridge": bool(np.any(ridge)),
        "ridge_scaled": ridge_scaled is not False,
        "weights": weights is not None,
        "intercept": intercept is not True,
    }
    if results and any(changed.values()):
        names = listed([name for name in changed if changed[name]])
        raise InputError(
            f"A run or a fit is drawn with its own model and cost, so {names} cannot be given "
            "here. Such options go with (X, y) or (formula, table)."
        )
    return None


def checked_labels(labels: Any, count: int, noun: str = "run") -> list[str]:
    if isinstance(labels, str) or not np.iterable(labels):
        labels = [labels]
    labels = list(labels)
    if len(labels) != count:
        raise InputError(f"Give one label for each {noun}; got {len(labels)} for {count}.")
    return [short(label, 120) for label in labels]
