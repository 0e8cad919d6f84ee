"""Stochastic and mini-batch descent, a block of consecutive updates at a time.

Row i of a block has the error eᵢ = xᵢᵀθ − yᵢ − Σ αⱼ(xᵢᵀxⱼ)eⱼ, where θ is the block's first and
the sum is over the earlier rows j. That is one unit-triangular system, solved in one call. Rows
of the same mini-batch do not affect each other, and momentum only changes the weights αⱼ.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import dgemv, dtrsv

from gdreg.descent.history import Recording, Steps, Stretch
from gdreg.descent.loop import epochs
from gdreg.descent.settings import Settings
from gdreg.inputs import Array
from gdreg.problem import Problem
from gdreg.quadratic import Bowl
from gdreg.scaling import row_blocks

Rows = NDArray[np.intp]  # indexed by block, update within the block, and row within the update
NUMBERS = 2**17  # gathered at a time
THREADED = 2**19  # rows in a run from which it pays to prepare blocks in the background


class Blocks(NamedTuple):
    """A stack of blocks, ready to be solved in turn. The state is [θ, −1], then [v, 0] if any."""

    data: Array  # the rows [x, y]
    rates: Array  # for each update
    shares: Array  # 1 / the rows in each update
    reads: Array  # reads @ state: the errors, if no row affected another
    systems: Array | None  # how each row's error affects the later ones
    writes: Array  # errors @ writes: what they take from the state
    carries: Array | None  # how [θ, v] would move by momentum alone


def solve_blocks(
    problem: Problem, bowl: Bowl, settings: Settings, start: Array, recording: Recording
) -> Generator[Stretch, None, None]:
    m, p, size, beta = len(problem.y), len(start), settings.batch_size or 1, settings.momentum
    table = _table(problem, bowl)
    # A longer block saves calls, and costs more products for each row.
    rows_per_block = 64 if p <= 4 else 32 if p <= 64 else 16
    updates = 1 << max(0, (rows_per_block // size).bit_length() - 1)
    count = max(1, NUMBERS // (updates * size * (p + rows_per_block))) * updates

    def jobs() -> Iterator[tuple[Rows, Array]]:
        stream = _row_stream(m, size, settings, count * size)
        for done in range(0, recording.last, count):
            rates = settings.rates(range(done, min(done + count, recording.last)))
            rates = np.append(rates, np.zeros(-len(rates) % updates)).reshape(-1, updates)
            yield next(stream)[: rates.size * size].reshape(-1, updates, size), rates

    def prepare(job: tuple[Rows, Array]) -> Blocks:
        with np.errstate(all="ignore"):
            return _prepare(table, *job, beta)

    state = np.concatenate([start, [-1.0], np.zeros(p + 1 if beta else 0)])
    threaded = recording.last * size >= THREADED
    with closing(_prepared(prepare, jobs(), threaded)) as stacks:
        for done, blocks in zip(range(0, recording.last, count), stacks, strict=True):
            states, errors = _solve(blocks, state)
            state, until = states[-1], min(done + count, recording.last)
            steps = recording.between(done, until)
            yield until, steps, _iterates(blocks, states, errors, steps - done, beta)[:, :p]


def _table(problem: Problem, bowl: Bowl) -> Array:
    """[x, y] side by side, so that one read fetches a row; then a row of zeros, for padding."""
    centre, spread, first = bowl.factor.scaling
    table = np.zeros((len(problem.y) + 1, len(problem.names) + 1))
    for rows in row_blocks(*problem.features.shape):
        block, x = table[:-1][rows], problem.features[rows]
        block[:, :first], block[:, -1] = 1, problem.y[rows]
        block[:, first:-1] = (x - centre) / spread if bowl.scaled else x
    return table


def _row_stream(m: int, size: int, settings: Settings, count: int) -> Iterator[Rows]:
    """The loop's row numbers, `count` at a time, with each short batch padded by row m."""
    padding = np.full(-m % size, m)
    pieces: list[Rows] = []
    held = 0
    for order in epochs(m, settings.shuffle, settings.seed):
        for rest in (order, padding):
            while held + len(rest) >= count:
                yield np.concatenate([*pieces, rest[: count - held]])
                rest, pieces, held = rest[count - held :], [], 0
            pieces.append(rest.copy())
            held += len(rest)
        del order  # with the copy above, this frees one epoch's order before the next is made


def _prepared(
    prepare: Callable[[tuple[Rows, Array]], Blocks],
    jobs: Iterator[tuple[Rows, Array]],
    threaded: bool,
) -> Generator[Blocks, None, None]:
    """`map`, a few jobs ahead of the solves. The results do not depend on the threads."""
    if not threaded:
        yield from map(prepare, jobs)
        return
    with ThreadPoolExecutor(1) as pool:
        waiting: deque[Future[Blocks]] = deque()
        for job in jobs:
            waiting.append(pool.submit(prepare, job))
            if len(waiting) > 2:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _prepare(table: Array, rows: Rows, rates: Array, beta: float) -> Blocks:
    count, updates, size = rows.shape
    data = table.take(rows.reshape(count, -1), axis=0, mode="clip")
    shares = 1 / (rows < len(table) - 1).sum(axis=2) if size > 1 else np.ones((1, updates))
    step_of = np.arange(updates).repeat(size)

    def weighted(weights: Array) -> Array:
        x = data * (weights * shares)[:, step_of, None]
        x[:, :, -1] = 0
        return x

    if not beta:
        writes = weighted(rates)
        systems = None
        if updates > 1:
            systems = data @ writes.transpose(0, 2, 1)
            if size > 1:
                systems *= step_of[:, None] > step_of
        return Blocks(data, rates, shares, data, systems, writes, None)

    # moved[t, s]: how far the gradient of update s has moved θ once t updates are done.
    # Column 0 is for the velocity that the block starts with, so update s is in column s + 1.
    distinct = rates[:1] if (rates == rates[0, 0]).all() else rates
    fading = _fading(updates, beta)
    moved = np.zeros((len(distinct), updates + 1, updates + 1))
    np.cumsum(distinct[:, :, None] * fading, axis=1, out=moved[:, 1:])
    x = weighted(np.ones(1))
    reads = np.concatenate([data, data * -moved[:, step_of, :1]], axis=2)
    into_theta, into_v = moved[:, -1, step_of + 1, None], -fading[-1, step_of + 1, None]
    writes = np.concatenate([x * into_theta, x * into_v], axis=2)
    systems = None
    if updates > 1:
        systems = data @ x.transpose(0, 2, 1)
        systems *= moved[:, :-1, 1:].repeat(size, axis=1).repeat(size, axis=2)
    carries = np.zeros((count, 2, 2))
    carries[:, 0, 0], carries[:, 0, 1], carries[:, 1, 1] = 1, -moved[:, -1, 0], fading[-1, 0]
    return Blocks(data, rates, shares, reads, systems, writes, carries)


def _fading(updates: int, beta: float) -> Array:
    """The velocity at each update, in terms of the first velocity and each update's gradient."""
    age = np.arange(1, updates + 1)[:, None] - np.arange(updates + 1)
    return np.where(age >= 0, beta ** np.abs(age), 0.0)


def _solve(blocks: Blocks, state: Array) -> tuple[list[Array], list[Array]]:
    """The state before and after each block, and each block's errors. This is the hot loop."""
    states, errors, absent = [state], [], [None] * len(blocks.reads)
    # BLAS wants Fortran order, which the transposes are. Arguments are by position, for speed.
    systems = absent if blocks.systems is None else blocks.systems.transpose(0, 2, 1)
    carries = absent if blocks.carries is None else blocks.carries
    writes = blocks.writes.transpose(0, 2, 1)
    for read, system, write, carry in zip(blocks.reads, systems, writes, carries, strict=True):
        e = read.dot(state)
        if system is not None:
            e = dtrsv(system, e, 1, 0, 0, 1, 1, 1)  # upper, transposed, unit diagonal, in place
        if carry is not None:
            state = carry.dot(state.reshape(2, -1)).ravel()
        state = dgemv(-1.0, write, e, 1.0, state)
        states.append(state)
        errors.append(e)
    return states, errors


def _iterates(
    blocks: Blocks, states: list[Array], errors: list[Array], steps: Steps, beta: float
) -> Array:
    """θ after each of these updates, counted from the start of the stack."""
    updates, width = blocks.rates.shape[1], blocks.data.shape[2]
    block, within = np.divmod(steps, updates)
    thetas = np.empty((len(steps), width))
    inside = within > 0
    if not inside.all():
        thetas[~inside] = np.array([states[b] for b in block[~inside].tolist()])[:, :width]
    if inside.any():
        needed, place = np.unique(block[inside], return_inverse=True)
        first = np.array([states[b] for b in needed.tolist()])[:, None]
        e = np.array([errors[b] for b in needed.tolist()]).reshape(len(needed), updates, -1)
        x = blocks.data[needed].reshape(*e.shape, width)
        shares = np.broadcast_to(blocks.shares, blocks.rates.shape)[needed]
        velocity = np.einsum("bur,burj->buj", e * shares[:, :, None], x)
        if beta:
            velocity = _fading(updates, beta) @ np.concatenate([first[..., width:], velocity], 1)
        path = first[..., :width] - np.cumsum(blocks.rates[needed, :, None] * velocity, axis=1)
        thetas[inside] = path[place, within[inside] - 1]
    return thetas
