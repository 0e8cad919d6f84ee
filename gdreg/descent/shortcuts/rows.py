"""The rows of a stochastic run, laid out for the shortcuts, and in the loop's own order."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import loop
from gdreg.descent.settings import Settings
from gdreg.objective import Objective
from gdreg.objective.scaling import row_blocks

Rows = NDArray[np.intp]


def make_table(problem: Problem, objective: Objective) -> Array:
    """[x, y] for each row, and then a row of zeros, which pads short batches.

    A row of weight w has the gradient of the same row times √w with weight 1, and is kept so.
    """
    first, shape = int(problem.intercept), (len(problem.y) + 1, len(problem.names) + 1)
    table = np.zeros(shape)
    for rows in row_blocks(*problem.features.shape):
        block = table[:-1][rows]
        block[:, :first], block[:, -1] = 1, problem.y[rows]
        block[:, first:-1] = objective.features(problem.features[rows])
        if problem.weights is not None:
            block *= np.sqrt(problem.weights[rows, None])
    return table


def row_stream(m: int, settings: Settings, updates: int) -> Iterator[Rows]:
    """The row numbers of this many updates at a time. A short batch is padded with row m."""
    size = settings.batch_size or 1
    count, padding = updates * size, np.full(-m % size, m)
    pieces: list[Rows] = []
    held = 0
    for order in loop.epochs(m, settings.shuffle, settings.seed):
        for rest in (order, padding) if len(padding) else (order,):
            while held + len(rest) >= count:
                yield np.concatenate([*pieces, rest[: count - held]]).reshape(updates, size)
                rest, pieces, held = rest[count - held :], [], 0
                rest = rest.copy() if len(rest) < count else rest  # so that `order` can be freed
            pieces.append(rest)
            held += len(rest)
        del order


def row_counts(rows: Rows, m: int, axis: int) -> Array | float:
    """How many times each row of a batch counts, as in `loop.mini_batch`. `axis` runs along one."""
    if m % rows.shape[axis] == 0:
        return m / rows.shape[axis]
    return m / (rows < m).sum(axis=axis)
