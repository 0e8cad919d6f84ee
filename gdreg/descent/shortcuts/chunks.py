"""Stochastic descent by a linear rule on few features: many stretches of the run at once.

The updates are cut into K chunks. A chunk's start is not known until the chunks before it are done,
but its effect is a matrix (see basis.py), and that does not depend on its start. So:

1. The loop runs on all K chunks together, from the unit states, which gives the K matrices.
2. A tree of matrix products gives the true start of each chunk.
3. The loop runs again from the true starts, on those chunks that have a step to record.

The last axis of every array here runs over the chunks, so that NumPy works on long rows.
"""

from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

import numpy as np

from gdreg import model
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import loop
from gdreg.descent.history import Recording, Segment, Steps
from gdreg.descent.method import Update
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts.basis import first_state, split
from gdreg.descent.shortcuts.rows import Rows, make_table, row_counts, row_stream
from gdreg.model import Batch
from gdreg.objective import Objective

NARROW = 8  # coefficients, up to which this is faster than blocks.py
NUMBERS = 24_000  # in the states of all the chunks: few enough to stay in the processor's cache


class Stack:
    """K matrices, side by side along the last axis. `@` and `.T` act on each of them."""

    def __init__(self, cells: Array) -> None:
        self.cells = cells

    def __matmul__(self, other: Array) -> Array:
        return np.einsum("ijk,jsk->isk", self.cells, other)

    @property
    def T(self) -> "Stack":
        return Stack(self.cells.swapaxes(0, 1))


class Cost(NamedTuple):
    """What every update of a run shares."""

    table: Array  # [x, y] down each column
    c: float
    penalty: Array | None
    rule: Update


class Chunks(NamedTuple):
    rows: Rows  # by update within the chunk, row within the batch, and chunk
    rates: Array  # by update, and by chunk if there is a schedule

    def pick(self, chosen: Rows) -> "Chunks":
        rates = self.rates if self.rates.ndim == 1 else self.rates.take(chosen, axis=1)
        return Chunks(self.rows.take(chosen, axis=2), rates)


def by_chunks(
    problem: Problem, objective: Objective, settings: Settings, start: Array, recording: Recording
) -> Generator[Segment, None, None]:
    total, p, size = problem.total_weight, len(start), settings.batch_size or 1
    penalty = objective.penalty(total)
    cost = Cost(
        make_table(problem, objective, by_columns=True).T,
        1 / model.divisor(problem.loss, total),
        None if penalty is None else penalty[:, None, None],
        settings.method.rule,
    )
    state = first_state(start, settings)
    most = max(NUMBERS // (max(p, size) * len(state)), 16)
    length = _chunk_length(recording.last, len(state))
    count = _even_share(recording.last, length, most)
    stream = row_stream(len(problem.y), settings, count * length)
    for done in range(0, recording.last, count * length):
        until = min(done + count * length, recording.last)
        rows = next(stream).reshape(count, length, size).transpose(1, 2, 0).copy()
        if callable(settings.alpha):
            rates = np.zeros(count * length)
            rates[: until - done] = settings.rates(range(done, until))
            chunks = Chunks(rows, rates.reshape(count, length).T.copy())
        else:
            chunks = Chunks(rows, settings.rates(range(length)))
        states = _states_between(_matrices(cost, chunks, len(state)), state)
        steps = recording.between(done, until)
        yield Segment(until, steps, _thetas(cost, chunks, states, steps - done))
        state = states[-1]


def _chunk_length(steps: int, size: int) -> int:
    """A power of two, so that the steps which a long run records fall between chunks.

    Each update of a chunk costs some calls to NumPy, and each chunk a product of matrices.
    """
    best = (steps * (size + 2) / 1000) ** 0.5
    return int(min(2 ** round(np.log2(max(best, 1))), 64))


def _even_share(steps: int, length: int, most: int) -> int:
    """The chunks in each segment: at most `most`, and so many that the last segment is full."""
    chunks = max(-(-steps // length), 1)
    segments = -(-chunks // most)
    return -(-chunks // segments)


def _descend(cost: Cost, chunks: Chunks, states: Array) -> Iterator[tuple[Array, Array, Any]]:
    """The loop, on every chunk at once. `states` is indexed by entry of s, by state, by chunk."""
    p, m = len(cost.table) - 1, cost.table.shape[1] - 1
    theta, velocity, _ = split(states, p)
    y = np.zeros((chunks.rows.shape[1], *states.shape[1:]))

    def batches() -> Iterator[Batch]:
        for rows in chunks.rows:
            cells = cost.table.take(rows, axis=1, mode="clip")
            y[:, -1] = cells[-1]  # only the last state has the 1 that multiplies y
            X: Any = Stack(cells[:-1].swapaxes(0, 1))
            yield Batch(X, y, cost.c, row_counts(rows, m, axis=0), cost.penalty)

    return loop.descend(theta, batches(), cost.rule, chunks.rates.__getitem__, velocity)


def _matrices(cost: Cost, chunks: Chunks, size: int) -> Array:
    """For each chunk, the matrix M that takes its first state s to its last, Ms."""
    states = np.repeat(np.eye(size)[:, :, None], chunks.rows.shape[2], axis=2)
    for update in _descend(cost, chunks, states):
        theta, _, velocity = update
    states[: len(theta)] = theta
    if size > len(theta) + 1:
        states[len(theta) : -1] = velocity
    return np.ascontiguousarray(states.transpose(2, 0, 1))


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


def _thetas(cost: Cost, chunks: Chunks, states: Array, steps: Steps) -> Array:
    """θ after each of these updates, which are counted from the start of the first chunk."""
    chunk, within = np.divmod(steps, len(chunks.rows))
    thetas = states[chunk, : len(cost.table) - 1]
    if len(inside := np.flatnonzero(within)):
        chunk, within = chunk[inside], within[inside]
        is_new = np.diff(chunk, prepend=-1) > 0
        needed, place = chunk[is_new], np.cumsum(is_new) - 1
        starts = np.ascontiguousarray(states[needed].T)[:, None]
        updates = _descend(cost, chunks.pick(needed), starts)
        paths = np.array([next(updates)[0] for _ in range(within.max())])
        thetas[inside] = paths[within - 1, :, 0, place]
    return thetas
