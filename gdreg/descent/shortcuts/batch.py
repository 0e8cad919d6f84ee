"""Batch descent without the rows: ∇J = Hθ − b, where H = XᵀX / m and b = Xᵀy / m."""

from collections.abc import Generator

import numpy as np

from gdreg.data.inputs import Array
from gdreg.descent.history import Recording, Stretch
from gdreg.descent.settings import Settings
from gdreg.objective import Bowl

NUMBERS = 2**15  # in one stretch of iterates


def _gradient_map(bowl: Bowl) -> Array:
    """G, such that [θ, 1] @ G = ∇J."""
    return np.concatenate([bowl.R.T, -bowl.factor.effects[None]]) @ bowl.R


def leap(
    bowl: Bowl, settings: Settings, start: Array, recording: Recording
) -> Generator[Stretch, None, None]:
    """At a constant rate an update is one matrix, s ← s + sE, on the state s = [θ, 1, v].

    Two updates are then s + s(2E + E²), so from k iterates one product gives the next k. The
    matrix I + E is never formed: that would round away the small eigenvalues of E, which are
    the slow directions.
    """
    p, alpha, beta = len(start), settings.first_rate, settings.momentum
    size = p + 1 + (p if beta else 0)
    E, gradient = np.zeros((size, size)), _gradient_map(bowl)
    E[: p + 1, :p] = -alpha * gradient
    if beta:
        E[: p + 1, p + 1 :] = gradient
        E[p + 1 :, :p], E[p + 1 :, p + 1 :] = -alpha * beta * np.eye(p), (beta - 1) * np.eye(p)
    powers = [E]  # powers[j] takes 2**j updates

    def power(j: int) -> Array:
        while len(powers) <= j:
            last = powers[-1]
            powers.append(last.dot(last) + last + last)
        return powers[j]

    state, done = np.zeros(size), 0
    state[:p], state[p] = start, 1
    most = max(NUMBERS // size, 256)
    for run in recording.runs(0, recording.last):
        while run:
            count = min(most, max(64, 3 * done)) if settings.until_converged else most
            part, run = run[:count], run[count:]
            for j in range((part.start - done).bit_length()):
                if (part.start - done) >> j & 1:
                    state = state + state.dot(power(j))
            states = np.empty((len(part), size))
            states[0], filled, j = state, 1, part.step.bit_length() - 1
            while filled < len(part):
                new = states[filled : 2 * filled]
                known = states[: len(new)]
                known.dot(power(j), out=new)
                new += known
                filled, j = 2 * filled, j + 1
            state, done = states[-1], part[-1]
            yield done, np.arange(part.start, part.stop, part.step), states[:, :p]


def stride(
    bowl: Bowl, settings: Settings, start: Array, recording: Recording
) -> Generator[Stretch, None, None]:
    """One update at a time, for a schedule: each costs p² operations, whatever the rows."""
    p, beta = len(start), settings.momentum
    gradient = np.column_stack([_gradient_map(bowl), np.zeros(p + 1)])
    state, velocity, done = np.append(start, 1.0), np.zeros(p + 1), 0
    most = min(max(NUMBERS // (p * p), 16), 1024)
    while done < recording.last:
        until = min(done + most, recording.last)
        rates = settings.rates(range(done, until))
        if p <= 24 and not beta:  # small enough to build every update's matrix beforehand
            moves = np.eye(p + 1) - rates[:, None, None] * gradient
            states = [state := state.dot(move) for move in moves]
        else:
            states = []
            for rate in rates.tolist():
                velocity = beta * velocity + state.dot(gradient)
                states.append(state := state - rate * velocity)
        steps = recording.between(done, until)
        yield until, steps, np.array(states)[steps - done - 1, :p]
        done = until
