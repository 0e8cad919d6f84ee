"""A block of consecutive stochastic updates, as one triangular system.

Row i of a block has the error eᵢ = xᵢᵀθ − yᵢ − Σ aᵢⱼ(xᵢᵀxⱼ)eⱼ, where θ is the block's first and the
sum is over the earlier rows j. One call solves that for every row. aᵢⱼ is how far a unit error in
row j has moved θ by the time of row i: the rule's response, which comes from running the loop.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dgemv, dtrsv

from gdreg.data.inputs import Array
from gdreg.descent import loop
from gdreg.descent.history import Steps
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts.rows import Rows, row_counts
from gdreg.model import Batch


class Impulse(NamedTuple):
    """What the loop does over a block at alpha = 1, for one coefficient whose x is 1.

    Column 0 is for a unit velocity at the start, and column s + 1 for a unit error at update s.
    """

    falls: Array  # by update: how far θ falls
    velocity: Array | None  # at the end; None if the rule keeps none


class Blocks(NamedTuple):
    """A stack of blocks, ready to be solved in turn. The state is [θ, −1], then [v, 0] if any.

    The unknowns are the errors, each times its row's count and, if there is no momentum, times the
    fall that it causes. Then the rows need no weighted copy: the weights are the diagonal.
    """

    data: Array  # the rows [x, y]
    rates: Array  # for each update
    weights: Array  # for each update: the unknowns over the errors
    reads: Array  # reads @ state: the errors, if no row affected another
    systems: Array | None  # lower triangular; None if a block is a single update
    writes: Array  # unknowns @ writes: what the block takes from the state
    carries: Array | None  # how [θ, v] would move by momentum alone
    maps: Array | None = None  # state @ map: the next state, where that is cheaper than the above


def impulse_response(settings: Settings, c: float, updates: int) -> Impulse:
    if not settings.response.state_per_gradient:
        updates = 1  # every update is like the first
    unit, falls = np.eye(updates + 1), []
    velocity = unit[:1] if settings.response.state_per_gradient else None
    for errors in unit[1:]:
        batch = Batch(np.ones((1, 1)), -errors[None], c)  # at θ = 0, the error is −y
        theta = np.zeros((1, updates + 1))
        update = loop.descend(theta, [batch], settings.method.rule, lambda _: 1.0, velocity)
        _, change, velocity = next(update)
        falls.append(-change[0])
    return Impulse(np.array(falls), None if velocity is None else velocity[0])


def make_blocks(table: Array, rows: Rows, rates: Array, impulse: Impulse) -> Blocks:
    """`rows` is indexed by block, by update within the block, and by row within the update."""
    count, updates, size = rows.shape
    data = table.take(rows.reshape(count, -1), axis=0, mode="clip")
    coasts = impulse.velocity is not None
    weights = np.ones_like(rates) if coasts else rates * impulse.falls[0, 1]
    weights *= row_counts(rows, len(table) - 1, axis=2)
    update_of = np.arange(updates).repeat(size)
    reads, writes, carries = data, data, None

    if impulse.velocity is not None:
        # fallen[t]: how far θ has fallen once t updates are done, in the columns of an Impulse.
        distinct = rates[:1] if (rates == rates[0, 0]).all() else rates
        fallen = np.zeros((len(distinct), updates + 1, updates + 1))
        np.cumsum(distinct[:, :, None] * impulse.falls, axis=1, out=fallen[:, 1:])
        reads = np.concatenate([data, data * -fallen[:, update_of, :1]], axis=2)
        from_theta = fallen[:, -1, update_of + 1, None]
        from_velocity = -impulse.velocity[update_of + 1, None]
        writes = np.concatenate([data * from_theta, data * from_velocity], axis=2)
        writes[:, :, -1] = 0
        carries = np.zeros((count, 2, 2))
        carries[:, 0, 0], carries[:, 0, 1] = 1, -fallen[:, -1, 0]
        carries[:, 1, 1] = impulse.velocity[0]
    if updates == 1 and not coasts and size * table.shape[1] ** 2 < 40_000:
        maps = data.transpose(0, 2, 1) @ data
        maps *= -weights[:, :, None]
        maps[:, :, -1] = 0
        maps += np.eye(table.shape[1])
        return Blocks(data, rates, weights, reads, None, writes, None, maps)
    if updates == 1:
        return Blocks(data, rates, weights, reads, None, writes, carries)

    x = data[:, :, :-1]
    systems = x @ x.transpose(0, 2, 1)
    if coasts:
        systems *= fallen[:, :-1, 1:].repeat(size, axis=1).repeat(size, axis=2)
    elif size > 1:  # the rows of one batch do not affect each other
        systems *= update_of[:, None] > update_of
    systems.reshape(count, -1)[:, :: len(update_of) + 1] = (1 / weights).repeat(size, axis=1)
    return Blocks(data, rates, weights, reads, systems, writes, carries)


def solve_in_turn(blocks: Blocks, state: Array) -> tuple[list[Array], list[Array]]:
    """The state before and after each block, and each block's unknowns. This is the hot loop."""
    if blocks.maps is not None:
        return list(accumulate(blocks.maps, np.ndarray.dot, initial=state)), []
    states, unknowns, absent = [state], [], [None] * len(blocks.reads)
    # BLAS wants Fortran order, which the transposes are. Arguments are by position, for speed.
    systems = absent if blocks.systems is None else blocks.systems.transpose(0, 2, 1)
    carries = absent if blocks.carries is None else blocks.carries
    writes, last = blocks.writes.transpose(0, 2, 1), blocks.data.shape[2] - 1
    each = zip(blocks.reads, systems, writes, carries, blocks.weights[:, 0].tolist(), strict=True)
    for read, system, write, carry, weight in each:
        u = read.dot(state)
        if carry is not None:
            state = carry.dot(state.reshape(2, -1)).ravel()
        if system is None:  # A large batch would set SciPy's BLAS threads against NumPy's.
            state = state - weight * write.dot(u)
        else:
            u = dtrsv(system, u, 1, 0, 0, 1, 0, 1)  # upper, transposed, in place
            state = dgemv(-1.0, write, u, 1.0, state)
        state[last] = -1.0
        states.append(state)
        unknowns.append(u)
    return states, unknowns


def iterates(
    blocks: Blocks, states: list[Array], unknowns: list[Array], steps: Steps, impulse: Impulse
) -> Array:
    """The state after each of these updates, counted from the start of the stack."""
    updates, width = blocks.rates.shape[1], blocks.data.shape[2]
    block, within = np.divmod(steps, updates)
    thetas = np.empty((len(steps), width))
    inside = within > 0
    if not inside.all():
        thetas[~inside] = np.array([states[b] for b in block[~inside].tolist()])[:, :width]
    if inside.any():
        needed, place = np.unique(block[inside], return_inverse=True)
        first = np.array([states[b] for b in needed.tolist()])[:, None]
        u = np.array([unknowns[b] for b in needed.tolist()]).reshape(len(needed), updates, -1)
        moves = np.einsum("bur,burj->buj", u, blocks.data[needed].reshape(*u.shape, width))
        if impulse.velocity is not None:  # so far, these are the errors times x
            falls = impulse.falls @ np.concatenate([first[..., width:], moves], axis=1)
            moves = blocks.rates[needed, :, None] * falls
        thetas[inside] = (first[..., :width] - np.cumsum(moves, axis=1))[place, within[inside] - 1]
    return thetas
