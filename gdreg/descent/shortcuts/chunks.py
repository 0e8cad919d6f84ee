"""Stochastic descent by a linear rule on few features: many stretches of the run at once.

The updates are cut into K chunks. A chunk's start is not known until the chunks before it are done,
but its effect is a matrix (see basis.py), and that does not depend on its start. So:

1. The loop runs on all K chunks together, from the unit states, which gives the K matrices. It also
   gives the matrices of the steps that are to be recorded within a chunk.
2. A tree of matrix products gives the true start of each chunk.

The last axis of every array here runs over the chunks, so that NumPy works on long rows.
"""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from gdreg import model
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import loop
from gdreg.descent.history import Recording, Segment, Steps
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts.ahead import map_ahead
from gdreg.descent.shortcuts.basis import first_state, split
from gdreg.descent.shortcuts.rows import Rows, make_table, row_counts, row_stream
from gdreg.model import Batch
from gdreg.objective import Objective

NARROW = 8  # coefficients, up to which this is faster than blocks.py
NUMBERS = 96_000  # in the states of all the chunks: few enough to stay in the processor's cache
THREADED = 2**17  # rows, from which shuffling and fetching them is slow enough for a thread


# [x, y] by row of the batch, by column and by chunk; and how many times each row counts.
Fetched = tuple[Array, Array | float]


class Stack:
    """K matrices, side by side along the last axis. `@` and `.T` act on each of them."""

    def __init__(self, cells: Array) -> None:
        self.cells = cells

    def __matmul__(self, other: Array) -> Array:
        if len(other) == 1:  # nothing to add up
            return self.cells * other
        return np.einsum("ijk,jsk->isk", self.cells, other)

    @property
    def T(self) -> "Stack":
        return Stack(self.cells.swapaxes(0, 1))


def by_chunks(
    problem: Problem, objective: Objective, settings: Settings, start: Array, recording: Recording
) -> Generator[Segment, None, None]:
    m, p, size = len(problem.y), len(start), settings.batch_size or 1
    table, penalty = make_table(problem, objective), objective.penalty(problem.total_weight)
    c = 1 / model.divisor(problem.loss, problem.total_weight)
    state = first_state(start, settings)
    length = _chunk_length(recording.last, len(state))
    most = min(max(NUMBERS // (max(p, 2 * size) * len(state)), 16), 2048)
    count = _even_share(recording.last, length, most)
    stream, threaded = row_stream(m, settings, count * length), m >= THREADED

    def fetch(_: int) -> Iterable[Fetched]:
        fetched = _fetch(table, next(stream).reshape(count, length, size))
        # The thread always shuffles. Short rows are quicker to fetch than to hand over.
        return list(fetched) if threaded and p > 3 else fetched

    firsts = range(0, recording.last, count * length)
    with closing(map_ahead(fetch, firsts, threaded)) as segments:
        for done, fetched in zip(firsts, segments, strict=True):
            until = min(done + count * length, recording.last)
            batches = _batches(fetched, (size, len(state), count), c, penalty)
            rates = _rates(settings, range(done, until), count, length)
            steps = recording.between(done, until)
            with _unbuffered():
                thetas, state = _run(batches, settings, rates, state, count, steps - done)
            yield Segment(until, steps, thetas)


@contextmanager
def _unbuffered() -> Iterator[None]:
    """NumPy copies broadcast rows that are shorter than its buffer. These gain nothing by that."""
    before = np.setbufsize(256)
    try:
        yield
    finally:
        np.setbufsize(before)


def _run(
    batches: Iterator[Batch],
    settings: Settings,
    rates: list[Any],
    state: Array,
    count: int,
    steps: Steps,
) -> tuple[Array, Array]:
    """θ after these `steps` of `count` chunks in a row, and the state after all of them."""
    p = len(state) // 2 if settings.response.state_per_gradient else len(state) - 1
    units = np.repeat(np.eye(len(state))[:, :, None], count, axis=2)
    theta, velocity, one = split(units, p)
    chunk, within = np.divmod(steps, len(rates))
    inside = within.nonzero()[0]
    needed, place = _distinct(chunk[inside])
    partial = np.empty((len(rates), p, len(state), len(needed)))
    updates = loop.descend(theta, batches, settings.method.rule, rates.__getitem__, velocity)
    for kept, update in zip(partial, updates, strict=True):
        theta, _, last_velocity = update
        if len(needed):
            theta.take(needed, axis=2, out=kept, mode="clip")

    parts = [theta, one[None]] if velocity is None else [theta, last_velocity, one[None]]
    states = _states_between(np.concatenate(parts).transpose(2, 0, 1).copy(), state)
    thetas = states[chunk, :p]
    if len(needed):
        paths = np.einsum("tjsk,sk->tjk", partial, states[needed].T.copy())
        thetas[inside] = paths[within[inside] - 1, :, place]
    return thetas, states[-1]


def _chunk_length(steps: int, size: int) -> int:
    """A power of two, so that the steps which a long run records fall between chunks.

    Each update of a chunk costs some calls to NumPy, and each chunk a product of matrices.
    """
    best = size * math.sqrt(steps / 1400)
    return int(min(2 ** round(math.log2(max(best, 1))), 64))


def _even_share(steps: int, length: int, most: int) -> int:
    """The chunks in each segment: about `most` at the most, and alike in every segment.

    It is a multiple of 8, so that every row of an array starts alike in the processor's cache.
    """
    chunks = max(math.ceil(steps / length), 1)
    return 8 * math.ceil(chunks / math.ceil(chunks / most) / 8)


def _fetch(table: Array, rows: Rows) -> Iterator[Fetched]:
    """One batch of every chunk at a time. `rows` is by chunk, by update, by row of the batch."""
    for numbers in rows.transpose(1, 2, 0).copy():
        cells = table.take(numbers, axis=0, mode="clip").transpose(0, 2, 1).copy()
        yield cells, row_counts(numbers, len(table) - 1, axis=0)


def _batches(
    fetched: Iterable[Fetched], y_shape: tuple[int, int, int], c: float, penalty: Array | None
) -> Iterator[Batch]:
    y = np.zeros(y_shape)
    penalty = None if penalty is None else penalty[:, None, None]
    for cells, counts in fetched:
        y[:, -1] = cells[:, -1]  # only the last unit state has the 1 that multiplies y
        X: Any = Stack(cells[:, :-1])
        yield Batch(X, y, c, counts, penalty)


def _rates(settings: Settings, steps: range, count: int, length: int) -> list[Any]:
    """For each update of a chunk: the one rate, or the rate in each chunk."""
    if not callable(settings.alpha):
        return [settings.alpha] * length
    rates = np.zeros(count * length)
    rates[: len(steps)] = settings.rates(steps)
    return list(rates.reshape(count, length).T.copy())


def _distinct(rising: Rows) -> tuple[Rows, Rows]:
    """The distinct numbers of a sorted array, and the place of each entry among them."""
    is_new = np.ones(len(rising), dtype=bool)
    is_new[1:] = rising[1:] != rising[:-1]
    return rising[is_new], is_new.cumsum() - 1


def _states_between(matrices: Array, first: Array) -> Array:
    """The state before each matrix and after the last. Pairs of matrices give every other one."""
    states = np.empty((len(matrices) + 1, len(first)))
    if len(matrices) <= 8:
        states[0] = first
        for k, matrix in enumerate(matrices):
            matrix.dot(states[k], out=states[k + 1])
        return states
    states[::2] = _states_between(matrices[1::2] @ matrices[:-1:2], first)
    states[1::2] = np.einsum("kij,kj->ki", matrices[::2], states[:-1:2])
    return states
