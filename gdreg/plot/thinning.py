"""Which entries of a long history, or which rows of a large table, to draw. NumPy alone."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array

Indices = NDArray[np.intp]


def spaced(steps: Sequence[int] | NDArray[Any], most: int) -> Indices:
    """At most `most` entries of a history: the first ones all, then ever wider apart, and the last.

    >>> spaced(range(1001), 8).tolist()
    [0, 1, 3, 10, 32, 101, 318, 1000]
    """
    steps = np.asarray(steps)
    if len(steps) <= most:
        return np.arange(len(steps))
    chosen = [0, 1][: most - 1]
    for left in range(most - len(chosen), 0, -1):
        here = max(int(steps[chosen[-1]]), 1)
        wanted = round(here * (int(steps[-1]) / here) ** (1 / left))
        found = max(int(steps.searchsorted(wanted)), chosen[-1] + 1)
        chosen.append(min(found, len(steps) - left))
    return np.array(chosen)


def outline(values: Array, most: int = 1200) -> Indices:
    """The entries of a long curve that keep its look: the highest and lowest of each part."""
    if len(values) <= most:
        return np.arange(len(values))
    even, early = np.linspace(0, len(values), most // 4), np.geomspace(1, len(values), most // 4)
    edges = np.union1d(even.round(), early.round()).astype(np.intp)
    kept = [0, len(values) - 1]
    for first, end in pairwise(edges):
        kept += [first + values[first:end].argmin(), first + values[first:end].argmax()]
    return np.unique(kept)


def scattered(x: Array, y: Array, most: int = 5000) -> Indices:
    """About `most` rows of a scatter plot: a fixed random sample, and the rows that stand apart."""
    if len(x) <= most:
        return np.arange(len(x))
    side = max(math.isqrt(most) // 2, 2)
    cells = np.zeros(len(x), dtype=np.intp)
    for values in (x, y):
        share = (values - values.min()) / (np.ptp(values) or 1.0)
        cells = cells * side + np.minimum(share * side, side - 1).astype(np.intp)
    one_of = np.full(side * side, -1)
    one_of[cells] = np.arange(len(x))
    sample = np.random.default_rng(0).choice(len(x), most - side * side, replace=False)
    one_of[cells[sample]] = -1
    extremes = [x.argmin(), x.argmax(), y.argmin(), y.argmax()]
    return np.unique(np.concatenate([sample, one_of[one_of >= 0], extremes]))
