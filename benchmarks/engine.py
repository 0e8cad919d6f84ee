"""Descent and the normal equation. gdreg's times include its input checks and cost history."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, SGDRegressor

import gdreg
from benchmarks.timing import SIZES, Case, Contest, arrays, shape, table
from gdreg.data.inputs import Array


def batch_loop(X: Array, y: Array, steps: int, alpha: Any, momentum: float = 0.0) -> Array:
    """A course's helper script at its best: two products a step, the cost from the same errors."""
    X = np.column_stack([np.ones(len(y)), X])
    m, theta, velocity, costs = len(y), np.zeros(X.shape[1]), 0.0, []
    scheduled = callable(alpha)
    for step in range(steps):
        errors = X @ theta - y
        costs.append(errors @ errors / (2 * m))
        move = X.T @ errors
        if momentum:
            move = velocity = momentum * velocity + move
        theta = theta - (alpha(step) if scheduled else alpha) / m * move
    return theta


def stochastic_loop(
    X: Array, y: Array, epochs: int, alpha: Any, batch_size: int, momentum: float = 0.0
) -> Array:
    """It keeps no history, which gdreg does."""
    X = np.column_stack([np.ones(len(y)), X])
    random, theta, velocity, step = np.random.default_rng(0), np.zeros(X.shape[1]), 0.0, 0
    scheduled = callable(alpha)
    for _ in range(epochs):
        order = random.permutation(len(y))
        for first in order if batch_size == 1 else range(0, len(y), batch_size):
            rate = alpha(step) if scheduled else alpha
            if batch_size == 1:
                x = X[first]
                move = rate * (x @ theta - y[first]) * x
            else:
                rows = order[first : first + batch_size]
                x = X[rows]
                move = rate / len(rows) * (x.T @ (x @ theta - y[rows]))
            if momentum:
                move = velocity = momentum * velocity + move
            theta, step = theta - move, step + 1
    return theta


def converging_loop(X: Array, y: Array) -> Array:
    """The default call by hand: standardise, take 1/(2L), and stop by the same test."""
    Z = np.column_stack([np.ones(len(y)), (X - X.mean(axis=0)) / X.std(axis=0)])
    curvatures = np.linalg.eigvalsh(Z.T @ Z / len(y))
    theta, costs = np.zeros(Z.shape[1]), []
    while True:
        errors = Z @ theta - y
        costs.append(errors @ errors / (2 * len(y)))
        gradient = Z.T @ errors / len(y)
        if math.sqrt(gradient @ gradient) / curvatures[0] <= 1e-10 * math.sqrt(theta @ theta):
            return theta
        theta = theta - gradient / (2 * curvatures[-1])


def given_as(form: str, rows: int, columns: int) -> tuple[tuple[Any, Any], Array, Array]:
    """The data in this form for gdreg, and as arrays for a peer."""
    X, y = arrays(rows, columns, fortran=form == "Fortran order")
    if form in ("data frame", "formula"):
        formula, frame = table(rows, columns)
        return (formula, frame) if form == "formula" else (frame.iloc[:, :-1], frame["y"]), X, y
    return (X, y), X, y


def batch(rows: int, columns: int, form: str = "", **options: Any) -> Contest:
    data, X, y = given_as(form, rows, columns)
    options = {"alpha": 0.01, "steps": 1000} | options
    peer = partial(batch_loop, X, y, **options)
    return Contest(partial(gdreg.gradient_descent, *data, **options), {"NumPy loop": peer})


def stochastic(rows: int, columns: int, peer: str, **options: Any) -> Contest:
    X, y = arrays(rows, columns)
    options = {"alpha": 0.001, "batch_size": 1} | options
    model = SGDRegressor(
        penalty=None, learning_rate="constant", eta0=0.001, max_iter=options["epochs"], tol=None
    )
    peers = {
        "NumPy loop": partial(stochastic_loop, X, y, **options),
        "SGDRegressor": partial(model.fit, X, y),
    }
    return Contest(partial(gdreg.gradient_descent, X, y, **options), {peer: peers[peer]})


def default(rows: int, columns: int) -> Contest:
    X, y = arrays(rows, columns)
    peer = partial(converging_loop, X, y)
    return Contest(partial(gdreg.gradient_descent, X, y), {"NumPy loop": peer})


def exact(rows: int, columns: int, form: str = "") -> Contest:
    data, X, y = given_as(form, rows, columns)
    with_ones = np.column_stack([np.ones(rows), X])
    peers = {
        "lstsq": partial(np.linalg.lstsq, with_ones, y, rcond=None),
        "scikit-learn": partial(LinearRegression().fit, X, y),
    }
    return Contest(partial(gdreg.normal_equation, *data), peers)


def decaying(step: int) -> float:
    return 0.002 / (1 + step / 5000)


def cases() -> Iterator[Case]:
    def case(work: str, make: Any, size: tuple[int, int], target: Any = None, **more: Any) -> Case:
        return Case(work, shape(*size), partial(make, *size, **more), target)

    yield case("Batch, 1,500 steps", batch, (100, 2), 10, steps=1500)
    yield case("Batch, 5,000 steps", batch, (1600, 11), 20, steps=5000)
    yield case("Batch, 1,000 steps", batch, (100_000, 20), 50)
    yield case("Normal equation", exact, (1_000_000, 20), 2.5)
    yield case("Stochastic, 50 epochs", stochastic, (1600, 11), 10, peer="NumPy loop", epochs=50)
    yield case("Stochastic, 10 epochs", stochastic, (10**6, 20), 1, peer="SGDRegressor", epochs=10)
    for size in SIZES:
        by_hand = {"peer": "NumPy loop", "epochs": 2 if size[0] > 10_000 else 20}
        yield case("Default call, no options", default, size)
        yield case("Batch, 1,000 steps", batch, size)
        yield case("Batch, momentum", batch, size, momentum=0.9)
        yield case("Batch, schedule", batch, size, alpha=decaying)
        yield case("Stochastic, 10 epochs", stochastic, size, peer="SGDRegressor", epochs=10)
        yield case("Stochastic, momentum", stochastic, size, momentum=0.5, **by_hand)
        yield case("Stochastic, schedule", stochastic, size, alpha=decaying, **by_hand)
        yield case("Mini-batches of 32", stochastic, size, batch_size=32, **by_hand)
        yield case("Normal equation", exact, size)
        for form in ("Fortran order", "data frame", "formula"):
            yield case(f"Batch, 1,000 steps, {form}", batch, size, form=form)
            if size[0] > 10_000:
                yield case(f"Normal equation, {form}", exact, size, form=form)
