"""Which updates a run records, so that its memory is bounded however long it is."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.support.errors import InputError

Steps = NDArray[np.int64]

MOST_BYTES = 100 * 10**6


class Segment(NamedTuple):
    """A part of a run. Steps are taken a segment at a time, and looked at in between."""

    done: int  # the updates taken by its end
    steps: Steps  # those of its updates that are recorded
    thetas: Array  # θ after each of them


class Recording(NamedTuple):
    """Up to `dense`, every update is recorded. After it, ever fewer are, and the `last` one.

    Those that are have numbers of at most `bits` significant binary digits: all the early ones,
    then every 2nd, every 4th, and so on.
    """

    last: int
    dense: int
    bits: int

    def ranges(self, after: int, until: int) -> Iterator[range]:
        """The recorded updates in (after, until], as evenly spaced ranges."""
        while after < until:
            if after < self.dense:
                spacing, stop = 1, min(until, self.dense)
            elif after < 1 << self.bits:
                spacing, stop = 1, min(until, 1 << self.bits)
            else:
                spacing = 1 << (after.bit_length() - self.bits)
                stop = min(until, 1 << after.bit_length())
            if spaced := range(after + spacing - after % spacing, stop + 1, spacing):
                yield spaced
            if stop == self.last and stop % spacing:
                yield range(stop, stop + 1)
            after = stop

    def between(self, after: int, until: int) -> Steps:
        parts = [np.arange(r.start, r.stop, r.step) for r in self.ranges(after, until)]
        return np.concatenate([np.empty(0, np.int64), *parts])


def make_recording(steps: int, coefficients: int, stochastic: bool, may_end: bool) -> Recording:
    """`may_end`: the run is likely to stop early, so it is not thinned until it proves long."""
    room = min(10_000 if stochastic else 100_000, MOST_BYTES // (8 * (coefficients + 4)) - 1)
    if steps <= room:
        return Recording(steps, steps, 0)
    for bits in range(9 if stochastic else 12, 0, -1):
        if 2 ** (bits - 1) * (steps.bit_length() - bits + 2) < room:
            return Recording(steps, room if may_end else 0, bits)
    raise InputError(
        f"A history of {coefficients:,} coefficients would pass the limit of "
        f"{MOST_BYTES // 10**6} MB even when thinned. Use fewer features or fewer steps."
    )


class History:
    """The recorded θ of a run in progress."""

    def __init__(self, start: Array, recording: Recording) -> None:
        self.recording = recording
        self.steps: Steps = np.zeros(1, np.int64)
        self.thetas: Array = start[None].copy()

    def extend(self, steps: Steps, thetas: Array) -> None:
        if len(steps) and self.steps[-1] <= self.recording.dense < steps[-1]:
            earlier = self.recording._replace(dense=0).between(0, int(self.steps[-1]))
            earlier = np.append(0, earlier)
            self.steps, self.thetas = earlier, self.thetas[earlier]
        filled = len(self.steps)
        # Growing in place never holds two copies of the history.
        self.steps.resize(filled + len(steps), refcheck=False)
        self.thetas.resize((len(self.steps), thetas.shape[1]), refcheck=False)
        self.steps[filled:], self.thetas[filled:] = steps, thetas
