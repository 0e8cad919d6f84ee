"""The loop of gradient descent. Read it after model.py, and then read rules.py.

Batch, mini-batch and stochastic descent are all this one loop, with any rule for the update. The
code in shortcuts/ saves time by calling it on fewer rows, or on several parts of a run at once.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdreg import model
from gdreg.data.inputs import Array
from gdreg.descent.method import Update
from gdreg.model import Batch


def descend(
    theta: Array,
    batches: Iterable[Batch],
    rule: Update,
    schedule: Callable[[int], Any],
    state: Any = None,
) -> Iterator[tuple[Array, Array, Any]]:
    """Take one step for each batch. Yield the new θ, the change that led to it, and the state.

    The rule turns the gradient into a change in θ. The plainest gives  θ ← θ − α∇J.
    Its `state` is whatever it remembers from step to step, such as a velocity. The `schedule`
    gives the learning rate for each step.

    >>> def plain(gradient, state, alpha):
    ...     return -alpha * gradient, state
    >>> data = Batch(X=np.array([[1.0, 0.0], [1.0, 2.0]]), y=np.array([1.0, 5.0]), c=1 / 4)
    >>> for theta, change, state in descend(np.zeros(2), [data, data], plain, lambda step: 0.1):
    ...     print(theta)
    [0.3 0.5]
    [0.52 0.87]
    """
    for step, batch in enumerate(batches):
        gradient = model.gradient(theta, *batch)
        alpha = schedule(step)
        change, state = rule(gradient, state, alpha)
        theta = theta + change
        yield theta, change, state


def draw_batches(data: Batch, size: int | None, shuffle: bool, seed: int) -> Iterator[Batch]:
    """The rows for each step, without end: all m of them, or `size` at a time.

    An epoch is one pass over the rows, and takes ⌈m / size⌉ steps.

    >>> data = Batch(X=np.ones((3, 1)), y=np.array([10.0, 20.0, 30.0]), c=1 / 6)
    >>> stream = draw_batches(data, size=2, shuffle=False, seed=0)
    >>> [next(stream).y.tolist() for _ in range(3)]
    [[10.0, 20.0], [30.0], [10.0, 20.0]]
    """
    if size is None:
        yield from repeat(data)
    else:
        m = len(data.y)
        for order in epochs(m, shuffle, seed):
            for first in range(0, m, size):
                yield mini_batch(data, order[first : first + size])


def mini_batch(data: Batch, rows: NDArray[np.intp]) -> Batch:
    """Some b of the m rows. Each counts m / b times, so that on average their gradient is ∇J."""
    X, y, c, w, penalty = data
    if isinstance(w, np.ndarray):
        w = w[rows]
    return Batch(X[rows], y[rows], c, w * (len(y) / len(rows)), penalty)


def epochs(m: int, shuffle: bool, seed: int) -> Iterator[NDArray[np.intp]]:
    """The order of the rows in each pass: 0, 1, …, m − 1, or a new permutation of them.

    >>> sorted(next(epochs(3, shuffle=True, seed=0)).tolist())
    [0, 1, 2]
    """
    random = np.random.default_rng(seed)
    while True:
        yield random.permutation(m) if shuffle else np.arange(m)
