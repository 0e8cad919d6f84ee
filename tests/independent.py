"""Answers that owe nothing to gdreg: exact fractions, and the loop as a textbook prints it."""

from fractions import Fraction

import numpy as np


def ones(X):
    return np.column_stack([np.ones(len(X)), X])


def exact_least_squares(X, y, weights=None, penalty=None):
    """Gauss-Jordan on XᵀWX + Λ | XᵀWy in rational arithmetic. X includes any column of ones."""
    A = np.array([[Fraction(v) for v in row] for row in np.column_stack([X, y]).tolist()])
    w = [1] * len(A) if weights is None else [Fraction(v) for v in weights]
    system = (A.T * w @ A)[:-1]
    for j, amount in enumerate([] if penalty is None else penalty):
        system[j, j] += Fraction(amount)
    for j in range(len(system)):
        system[j] = system[j] / system[j, j]
        for i in range(len(system)):
            if i != j:
                system[i] = system[i] - system[i, j] * system[j]
    return system[:, -1].astype(float)


def textbook(X, y, alpha, steps, batch_size=None, momentum=0.0, start=None, seed=None):
    """Every iterate. Rows are shuffled each epoch if there is a seed."""
    m, size = len(y), batch_size or len(y)
    random = np.random.default_rng(seed)
    path, v, queue = [np.zeros(X.shape[1]) if start is None else start], 0, []
    for step in range(steps):
        if not len(queue):
            queue = np.arange(m) if seed is None else random.permutation(m)
        rows, queue = queue[:size], queue[size:]
        v = momentum * v + (X[rows] @ path[-1] - y[rows]) @ X[rows] / len(rows)
        path.append(path[-1] - (alpha(step) if callable(alpha) else alpha) * v)
    return np.array(path)


def costs_of(path, X, y):
    return ((np.atleast_2d(path) @ X.T - y) ** 2).mean(axis=1) / 2


def sample(seed=0, m=60, n=3, noise=1.0):
    random = np.random.default_rng(seed)
    X = random.normal(1, 1, (m, n))
    return X, 2 + X @ random.normal(size=n) + noise * random.normal(size=m)
