"""Batch descent by a linear rule. One step is a matrix:  s ← s + sE,  where s = [θ, v, 1]."""

from collections.abc import Generator
from itertools import accumulate

import numpy as np

from gdreg.data.inputs import Array
from gdreg.descent import loop
from gdreg.descent.history import Recording, Segment
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts.basis import first_state, split
from gdreg.model import Batch
from gdreg.objective import Objective

NUMBERS = 2**15  # in one segment of iterates


def step_matrix(objective: Objective, settings: Settings, size: int, alpha: float) -> Array:
    """E: what one pass of the loop adds to each of the `size` unit states."""
    X, y, c, w, penalty = objective.few_rows()
    p = X.shape[1]
    theta, velocity, one = split(np.eye(size), p)
    batch = Batch(X, y[:, None] * one, c, w, None if penalty is None else penalty[:, None])
    update = loop.descend(theta, [batch], settings.method.rule, lambda _: alpha, velocity)
    _, change, new_velocity = next(update)
    E = np.zeros((size, size))
    E[:, :p] = change.T
    if velocity is not None:
        E[:, p:-1] = (new_velocity - velocity).T
    return E


def by_squaring(
    objective: Objective, settings: Settings, start: Array, recording: Recording
) -> Generator[Segment, None, None]:
    """At a constant rate, two steps are s + s(2E + E²), so one product doubles the iterates.

    The matrix I + E is never formed: that would round away the small eigenvalues of E, which are
    the slow directions.
    """
    state, done = first_state(start, settings), 0
    powers = [step_matrix(objective, settings, len(state), settings.first_rate)]

    def power(j: int) -> Array:
        """The E of 2**j steps."""
        while len(powers) <= j:
            last = powers[-1]
            powers.append(last.dot(last) + last + last)
        return powers[j]

    most = max(NUMBERS // len(state), 256)
    for recorded in recording.ranges(0, recording.last):
        while recorded:
            count = min(most, max(64, 3 * done)) if settings.until_converged else most
            part, recorded = recorded[:count], recorded[count:]
            for j in range((part.start - done).bit_length()):
                if (part.start - done) >> j & 1:
                    state = state + state.dot(power(j))
            states = np.empty((len(part), len(state)))
            states[0], filled, j = state, 1, part.step.bit_length() - 1
            while filled < len(part):
                new = states[filled : 2 * filled]
                known = states[: len(new)]
                known.dot(power(j), out=new)
                new += known
                filled, j = 2 * filled, j + 1
            state, done = states[-1], part[-1]
            steps = np.arange(part.start, part.stop, part.step)
            yield Segment(done, steps, np.asfortranarray(states[:, : len(start)]))


def by_matrices(
    objective: Objective, settings: Settings, start: Array, recording: Recording
) -> Generator[Segment, None, None]:
    """With a schedule, one product a step. The columns of E that change θ grow with alpha."""
    state, done, p = first_state(start, settings), 0, len(start)
    size = len(state)
    E = step_matrix(objective, settings, size, 1.0)
    most = min(max(NUMBERS // (size * size), 64), 1024)
    while done < recording.last:
        until = min(done + most, recording.last)
        factors = np.ones((until - done, size))
        factors[:, :p] = settings.rates(range(done, until))[:, None]
        if size <= 24:  # small enough to build the matrix of every step beforehand
            matrices = E * factors[:, None] + np.eye(size)
            states = list(accumulate(matrices, np.ndarray.dot, initial=state))
        else:
            states = list(accumulate(factors, lambda s, f: s + s.dot(E) * f, initial=state))
        steps = recording.between(done, until)
        yield Segment(until, steps, np.array(states)[steps - done, :p])
        state, done = states[-1], until
