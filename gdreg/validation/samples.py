"""The rows to validate on: the same for every model, and ready to be split."""

from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from gdreg.data.inputs import as_frame
from gdreg.data.problem import Problem, as_problem, with_cost
from gdreg.support.errors import InputError


class Sample(NamedTuple):
    """Some rows of one model's problem."""

    problem: Problem
    source: Any  # the table that `problem.positions` refers to; None without a formula

    def take(self, rows: Any) -> "Sample":
        return Sample(self.problem.keep_rows(rows), self.source)

    @property
    def table(self) -> Any:
        return self.source.take(self.problem.positions)


def training_samples(
    X: Any, y: Any, loss: Any, ridge_scaled: Any, weights: Any, intercept: Any
) -> list[Sample]:
    """One for each formula, or one for (X, y). Each problem's `positions` are set."""
    samples = []
    for model in _models(X):
        problem = as_problem(model, y, intercept, weights).snapshot()
        if problem.formula is None:
            problem = replace(problem, positions=np.arange(len(problem.y)))
        source = None if problem.formula is None else as_frame(y)
        samples.append(Sample(with_cost(problem, loss, 0.0, ridge_scaled), source))
    samples = _on_shared_rows(samples)
    first, *others = (sample.problem for sample in samples)
    if np.abs(first.y).max() > 1e150:
        raise InputError(f"The squares of {first.response} are too large for float64: rescale it.")
    for other in others:
        if not np.array_equal(first.y, other.y):
            raise InputError(
                f"The formulas have different responses, {first.response} and {other.response}, "
                "so their errors cannot be compared. Validate each response in a call of its own."
            )
    return samples


def held_out_samples(samples: list[Sample], test: Any) -> list[Sample]:
    """The rows of `test`, for each model."""
    if samples[0].source is None and not (isinstance(test, tuple | list) and len(test) == 2):
        raise InputError("The model is given as (X, y), so test must be a pair too: test=(X, y).")
    held = []
    for problem, source in samples:
        try:
            table = None if source is None else as_frame(test)
            other = problem.other_rows(*test) if source is None else problem.other_rows(table)
        except InputError as error:
            raise InputError(f"test: {error}") from None
        held.append(Sample(with_cost(other, other.loss, 0.0, other.ridge_scaled), table))
    return _on_shared_rows(held)


def _models(X: Any) -> list[Any]:
    if not (isinstance(X, list | tuple) and len(X) and isinstance(X[0], str)):
        return [X]
    for formula in X:
        if not isinstance(formula, str):
            raise InputError(f"The list of formulas holds {formula!r}, which is not text.")
    return list(dict.fromkeys(X))


def _on_shared_rows(samples: list[Sample]) -> list[Sample]:
    """Errors can be compared only on the same rows: those that are complete for every model."""
    if len(samples) == 1:
        return samples
    shared = reduce(np.intersect1d, [sample.problem.positions for sample in samples])
    if not len(shared):
        raise InputError("No row is left: each has a missing value in one formula or another.")
    result = []
    for problem, source in samples:
        kept = problem.keep_rows(np.isin(problem.positions, shared))
        dropped = problem.dropped + len(problem.y) - len(shared)
        result.append(Sample(replace(kept, dropped=dropped), source))
    return result
