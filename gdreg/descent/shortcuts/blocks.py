"""Stochastic descent by a linear rule on many features: feeding its rows to triangular.py."""

from collections.abc import Generator, Iterator
from contextlib import closing

import numpy as np

from gdreg import model
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent.history import Recording, Segment
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts.ahead import map_ahead
from gdreg.descent.shortcuts.rows import Rows, make_table, row_stream
from gdreg.descent.shortcuts.triangular import (
    Blocks,
    impulse_response,
    iterates,
    make_blocks,
    solve_in_turn,
)
from gdreg.objective import Objective

THREADED = 2**22  # numbers in the data, from which fetching rows is slow enough for a thread


def by_blocks(
    problem: Problem, objective: Objective, settings: Settings, start: Array, recording: Recording
) -> Generator[Segment, None, None]:
    m, p, size = len(problem.y), len(start), settings.batch_size or 1
    table = make_table(problem, objective)
    # A longer block saves calls, and costs more products for each row.
    rows_per_block = 32 if p <= 128 else 16
    updates = 2 ** ((rows_per_block // size).bit_length() - 1) if size < 16 else 1
    numbers = min(max(table.size // 8, 2**17), 2**19)  # prepared at a time
    numbers_per_row = p + (rows_per_block if updates > 1 else 4)
    count = max(1, numbers // (updates * size * numbers_per_row)) * updates
    count = min(count, max(-(-recording.last // updates), 1) * updates)
    c = 1 / model.divisor(problem.loss, problem.total_weight)
    impulse = impulse_response(settings, c, updates)

    def jobs() -> Iterator[tuple[Rows, Array]]:
        stream = row_stream(m, settings, count)
        for done in range(0, recording.last, count):
            rates = settings.rates(range(done, min(done + count, recording.last)))
            rates = np.append(rates, np.zeros(-len(rates) % updates)).reshape(-1, updates)
            yield next(stream)[: rates.size].reshape(-1, updates, size), rates

    def prepare(job: tuple[Rows, Array]) -> Blocks:
        with np.errstate(all="ignore"):
            return make_blocks(table, *job, impulse)

    state = np.concatenate([start, [-1.0], np.zeros(0 if impulse.velocity is None else p + 1)])
    with closing(map_ahead(prepare, jobs(), table.size >= THREADED)) as stacks:
        for done, blocks in zip(range(0, recording.last, count), stacks, strict=True):
            states, unknowns = solve_in_turn(blocks, state)
            state, until = states[-1], min(done + count, recording.last)
            steps = recording.between(done, until)
            thetas = iterates(blocks, states, unknowns, steps - done, impulse)
            yield Segment(until, steps, thetas[:, :p])
