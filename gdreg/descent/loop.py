"""The textbook loop. Batch, mini-batch, stochastic, momentum and schedules are all this one loop.

It is the definition: the faster code in shortcuts/ is tested to give the same θ at every step.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array


def descend(
    theta: Array,
    batches: Iterable[tuple[Array, Array]],
    alpha: Callable[[int], float],
    beta: float = 0.0,
) -> Iterator[Array]:
    """Yield θ after each update:  v ← βv + ∇J,  θ ← θ − αv.

    Without momentum, β = 0, and that is  θ ← θ − α∇J.

    >>> X, y = np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0])
    >>> path = descend(np.zeros(2), batches(X, y), alpha=lambda step: 0.1)
    >>> next(path), next(path)
    (array([0.3, 0.5]), array([0.52, 0.87]))
    """
    velocity = np.zeros_like(theta)
    for step, (X, y) in enumerate(batches):
        errors = X @ theta - y
        gradient = X.T @ errors / len(y)
        velocity = beta * velocity + gradient
        theta = theta - alpha(step) * velocity
        yield theta


def batches(
    X: Array, y: Array, size: int | None = None, shuffle: bool = True, seed: int = 0
) -> Iterator[tuple[Array, Array]]:
    """The rows for each update, without end: all m of them, or `size` at a time.

    An epoch is one pass over the rows, and takes ⌈m / size⌉ updates.

    >>> X, y = np.ones((3, 1)), np.array([10.0, 20.0, 30.0])
    >>> pairs = batches(X, y, size=2, shuffle=False)
    >>> [next(pairs)[1].tolist() for _ in range(3)]
    [[10.0, 20.0], [30.0], [10.0, 20.0]]
    """
    if size is None:
        yield from repeat((X, y))
    else:
        for order in epochs(len(y), shuffle, seed):
            for first in range(0, len(y), size):
                rows = order[first : first + size]
                yield X[rows], y[rows]


def epochs(m: int, shuffle: bool, seed: int) -> Iterator[NDArray[np.intp]]:
    """The order of the rows in each pass: 0, 1, …, m − 1, or a new permutation of them.

    >>> sorted(next(epochs(3, shuffle=True, seed=0)).tolist())
    [0, 1, 2]
    """
    random = np.random.default_rng(seed)
    while True:
        yield random.permutation(m) if shuffle else np.arange(m)
