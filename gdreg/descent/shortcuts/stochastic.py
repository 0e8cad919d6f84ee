"""Stochastic and mini-batch descent: feeding the loop's rows, in its order, to blocks.py."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent.history import Recording, Stretch
from gdreg.descent.loop import epochs
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts.blocks import Blocks, Rows, iterates, make_blocks, solve
from gdreg.objective import Bowl
from gdreg.objective.scaling import row_blocks

THREADED = 2**22  # numbers in the data, from which fetching rows is slow enough for a thread


def solve_blocks(
    problem: Problem, bowl: Bowl, settings: Settings, start: Array, recording: Recording
) -> Generator[Stretch, None, None]:
    m, p, size, beta = len(problem.y), len(start), settings.batch_size or 1, settings.momentum
    table = _table(problem, bowl)
    # A longer block saves calls, and costs more products for each row.
    rows_per_block = 64 if p <= 8 else 32 if p <= 128 else 16
    updates = 2 ** ((rows_per_block // size).bit_length() - 1) if size < 16 else 1
    numbers = min(max(table.size // 8, 2**17), 2**19)  # prepared at a time
    count = (
        max(1, numbers // (updates * size * (p + (rows_per_block if updates > 1 else 4)))) * updates
    )

    def jobs() -> Iterator[tuple[Rows, Array]]:
        stream = _row_stream(m, size, settings, count * size)
        for done in range(0, recording.last, count):
            rates = settings.rates(range(done, min(done + count, recording.last)))
            rates = np.append(rates, np.zeros(-len(rates) % updates)).reshape(-1, updates)
            yield next(stream)[: rates.size * size].reshape(-1, updates, size), rates

    def prepare(job: tuple[Rows, Array]) -> Blocks:
        with np.errstate(all="ignore"):
            return make_blocks(table, *job, beta)

    state = np.concatenate([start, [-1.0], np.zeros(p + 1 if beta else 0)])
    threaded = table.size >= THREADED
    with closing(_prepared(prepare, jobs(), threaded)) as stacks:
        for done, blocks in zip(range(0, recording.last, count), stacks, strict=True):
            states, unknowns = solve(blocks, state)
            state, until = states[-1], min(done + count, recording.last)
            steps = recording.between(done, until)
            yield until, steps, iterates(blocks, states, unknowns, steps - done, beta)[:, :p]


def _table(problem: Problem, bowl: Bowl) -> Array:
    """[x, y] side by side, so that one read fetches a row; then a row of zeros, for padding."""
    first = int(problem.intercept)
    table = np.zeros((len(problem.y) + 1, len(problem.names) + 1))
    for rows in row_blocks(*problem.features.shape):
        block = table[:-1][rows]
        block[:, :first], block[:, -1] = 1, problem.y[rows]
        block[:, first:-1] = bowl.features(problem.features[rows])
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
