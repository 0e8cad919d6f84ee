"""Which updates a run records, so that its memory is bounded however long it is."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.support.errors import InputError

Steps = NDArray[np.int64]
Stretch = tuple[int, Steps, Array]  # the updates done so far; the newly recorded ones; their θ

MOST_BYTES = 100 * 10**6


class Recording(NamedTuple):
    """Up to `dense`, every update is recorded. After it, the last one and those whose number has
    at most `bits` significant binary digits: all the early ones, then every 2nd, every 4th, …"""

    last: int
    dense: int
    bits: int

    def runs(self, after: int, until: int) -> Iterator[range]:
        """The recorded updates in (after, until], as evenly spaced runs."""
        while after < until:
            if after < self.dense:
                stride, stop = 1, min(until, self.dense)
            else:
                stride = 1 << max(0, after.bit_length() - self.bits)
                stop = min(until, 1 << after.bit_length())
            if run := range(after + stride - after % stride, stop + 1, stride):
                yield run
            if stop == self.last and stop % stride:
                yield range(stop, stop + 1)
            after = stop

    def between(self, after: int, until: int) -> Steps:
        runs = [np.arange(run.start, run.stop, run.step) for run in self.runs(after, until)]
        return np.concatenate([np.empty(0, np.int64), *runs])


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
