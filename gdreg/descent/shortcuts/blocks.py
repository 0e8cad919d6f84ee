"""A block of consecutive stochastic updates, as one triangular system.

Row i of a block has the error eᵢ = xᵢᵀθ − yᵢ − Σ αⱼ(xᵢᵀxⱼ)eⱼ, where θ is the block's first and
the sum is over the earlier rows j. One call solves that for every row. Rows of one mini-batch do
not affect each other, and momentum only changes the weights αⱼ.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import dgemv, dtrsv

from gdreg.data.inputs import Array
from gdreg.descent.history import Steps

Rows = NDArray[np.intp]  # indexed by block, update within the block, and row within the update


class Blocks(NamedTuple):
    """A stack of blocks, ready to be solved in turn. The state is [θ, −1], then [v, 0] if any.

    The unknowns are the errors, each times its share of its mini-batch and, if there is no
    momentum, times its rate. Then the rows need no weighted copy: the weights are the diagonal.
    """

    data: Array  # the rows [x, y]
    rates: Array  # for each update
    weights: Array  # for each update: the unknowns over the errors
    reads: Array  # reads @ state: the errors, if no row affected another
    systems: Array | None  # lower triangular; None if a block is a single update
    writes: Array  # unknowns @ writes: what the block takes from the state
    carries: Array | None  # how [θ, v] would move by momentum alone
    maps: Array | None = None  # state @ map: the next state, where that is cheaper than the above


def make_blocks(table: Array, rows: Rows, rates: Array, beta: float) -> Blocks:
    """`table` is [x, y] with a last row of zeros, which pads short batches."""
    count, updates, size = rows.shape
    data = table.take(rows.reshape(count, -1), axis=0, mode="clip")
    weights = np.ones_like(rates) if beta else rates
    if size > 1:
        weights = weights / (rows < len(table) - 1).sum(axis=2)
    step_of = np.arange(updates).repeat(size)
    reads, writes, carries = data, data, None

    if beta:
        # moved[t, s]: how far the gradient of update s has moved θ once t updates are done.
        # Column 0 is for the velocity that the block starts with, so update s is column s + 1.
        distinct = rates[:1] if (rates == rates[0, 0]).all() else rates
        fading = _fading(updates, beta)
        moved = np.zeros((len(distinct), updates + 1, updates + 1))
        np.cumsum(distinct[:, :, None] * fading, axis=1, out=moved[:, 1:])
        reads = np.concatenate([data, data * -moved[:, step_of, :1]], axis=2)
        into_theta, into_v = moved[:, -1, step_of + 1, None], -fading[-1, step_of + 1, None]
        writes = np.concatenate([data * into_theta, data * into_v], axis=2)
        writes[:, :, -1] = 0
        carries = np.zeros((count, 2, 2))
        carries[:, 0, 0], carries[:, 0, 1], carries[:, 1, 1] = 1, -moved[:, -1, 0], fading[-1, 0]
    if updates == 1 and not beta and size * table.shape[1] ** 2 < 40_000:
        maps = data.transpose(0, 2, 1) @ data
        maps *= -weights[:, :, None]
        maps[:, :, -1] = 0
        maps += np.eye(table.shape[1])
        return Blocks(data, rates, weights, reads, None, writes, None, maps)
    if updates == 1:
        return Blocks(data, rates, weights, reads, None, writes, carries)

    x = data[:, :, :-1]
    systems = x @ x.transpose(0, 2, 1)
    if beta:
        systems *= moved[:, :-1, 1:].repeat(size, axis=1).repeat(size, axis=2)
    elif size > 1:
        systems *= step_of[:, None] > step_of
    systems.reshape(count, -1)[:, :: len(step_of) + 1] = (1 / weights).repeat(size, axis=1)
    return Blocks(data, rates, weights, reads, systems, writes, carries)


def _fading(updates: int, beta: float) -> Array:
    """The velocity at each update, in terms of the first velocity and each update's gradient."""
    age = np.arange(1, updates + 1)[:, None] - np.arange(updates + 1)
    return np.where(age >= 0, beta ** np.abs(age), 0.0)


def solve(blocks: Blocks, state: Array) -> tuple[list[Array], list[Array]]:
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
    blocks: Blocks, states: list[Array], unknowns: list[Array], steps: Steps, beta: float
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
        if beta:  # these are gradients, so far
            velocity = _fading(updates, beta) @ np.concatenate([first[..., width:], moves], 1)
            moves = blocks.rates[needed, :, None] * velocity
        thetas[inside] = (first[..., :width] - np.cumsum(moves, axis=1))[place, within[inside] - 1]
    return thetas
