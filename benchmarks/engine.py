"""Descent and the normal equation. gdreg's times include its input checks and cost history."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, Ridge, SGDRegressor

import gdreg
from benchmarks.timing import SIZES, Case, Contest, arrays, shape, table
from gdreg.data.inputs import Array

WITH_COSTS = "SGDRegressor, cost each epoch"
VARIANTS: dict[str, dict[str, Any]] = {
    "ridge": {"ridge": 10},
    "weights": {"weights": True},
    "Nesterov": {"method": "nesterov", "momentum": 0.5},
}


def batch_loop(
    X: Array,
    y: Array,
    steps: int,
    alpha: Any,
    momentum: float = 0.0,
    method: str = "gd",
    ridge: float = 0.0,
    weights: Array | None = None,
) -> Array:
    """A course's helper script at its best: two products a step, the cost from the same errors."""
    X = np.column_stack([np.ones(len(y)), X])
    m = len(y) if weights is None else weights.sum()
    theta, velocity, squares, costs = np.zeros(X.shape[1]), 0.0, 0.0, []
    scheduled, penalty = callable(alpha), np.append(0.0, np.full(X.shape[1] - 1, ridge))
    for step in range(steps):
        errors = X @ theta - y
        weighted = errors if weights is None else weights * errors
        costs.append(weighted @ errors / (2 * m))
        move = X.T @ weighted
        if ridge:
            move += penalty * theta
            costs[-1] += penalty @ theta**2 / (2 * m)
        if method == "adam":
            velocity = 0.9 * velocity + 0.1 * move / m
            squares = 0.999 * squares + 0.001 * (move / m) ** 2
            size = np.sqrt(squares / (1 - 0.999 ** (step + 1))) + 1e-8
            move = m * velocity / (1 - 0.9 ** (step + 1)) / size
        elif momentum:
            velocity = momentum * velocity + move
            move = move + momentum * velocity if method == "nesterov" else velocity
        theta = theta - (alpha(step) if scheduled else alpha) / m * move
    return theta


def stochastic_loop(
    X: Array,
    y: Array,
    epochs: int,
    alpha: Any,
    batch_size: int,
    momentum: float = 0.0,
    method: str = "gd",
    ridge: float = 0.0,
    weights: Array | None = None,
) -> Array:
    """It keeps no history, which gdreg does."""
    X = np.column_stack([np.ones(len(y)), X])
    random, theta, velocity, step = np.random.default_rng(0), np.zeros(X.shape[1]), 0.0, 0
    scheduled, penalty = callable(alpha), np.append(0.0, np.full(X.shape[1] - 1, ridge / len(y)))
    shares = None if weights is None else weights / weights.mean()
    for _ in range(epochs):
        order = random.permutation(len(y))
        for first in order if batch_size == 1 else range(0, len(y), batch_size):
            rate = alpha(step) if scheduled else alpha
            if batch_size == 1:
                x = X[first]
                error = x @ theta - y[first]
                move = rate * (error if shares is None else shares[first] * error) * x
            else:
                rows = order[first : first + batch_size]
                x = X[rows]
                move = rate / len(rows) * (x.T @ (x @ theta - y[rows]))
            if ridge:
                move += rate * penalty * theta
            if momentum:
                velocity = momentum * velocity + move
                move = move + momentum * velocity if method == "nesterov" else velocity
            theta, step = theta - move, step + 1
    return theta


def sgd_with_costs(X: Array, y: Array, epochs: int) -> list[float]:
    """scikit-learn's stochastic descent with a cost history, of one entry for each epoch."""
    model, costs = SGDRegressor(penalty=None, learning_rate="constant", eta0=0.001), []
    for _ in range(epochs):
        model.partial_fit(X, y)
        errors = X @ model.coef_ + model.intercept_ - y
        costs.append(errors @ errors / (2 * len(y)))
    return costs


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


def with_weights(options: dict[str, Any], rows: int) -> dict[str, Any]:
    """`weights=True` stands for some weights."""
    return options | {"weights": 1.0 + np.arange(rows) % 4} if "weights" in options else options


def batch(rows: int, columns: int, form: str = "", **options: Any) -> Contest:
    data, X, y = given_as(form, rows, columns)
    options = with_weights({"alpha": 0.01, "steps": 1000} | options, rows)
    peer = partial(batch_loop, X, y, **options)
    return Contest(partial(gdreg.gradient_descent, *data, **options), {"NumPy loop": peer})


def stochastic(rows: int, columns: int, peer: str, **options: Any) -> Contest:
    X, y = arrays(rows, columns)
    options = with_weights({"alpha": 0.001, "batch_size": 1} | options, rows)
    model = SGDRegressor(
        penalty=None, learning_rate="constant", eta0=0.001, max_iter=options["epochs"], tol=None
    )
    peers = {
        "NumPy loop": partial(stochastic_loop, X, y, **options),
        "SGDRegressor": partial(model.fit, X, y),
        WITH_COSTS: partial(sgd_with_costs, X, y, options["epochs"]),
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


def exact_ridge(rows: int, columns: int) -> Contest:
    X, y = arrays(rows, columns)
    peer = partial(Ridge(alpha=10).fit, X, y)
    return Contest(partial(gdreg.normal_equation, X, y, ridge=10), {"Ridge": peer})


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
    yield case("Adam, batch, 1,000 steps", batch, (100_000, 20), 20, method="adam")
    yield case("Ridge, exact", exact_ridge, (1_000_000, 20), 2)
    for name, options in VARIANTS.items():
        yield case(f"Batch, 1,000 steps, {name}", batch, (100_000, 20), 50, **options)
        for size in [(3000, 1), (3000, 5)]:
            work = f"Stochastic, 10 epochs, {name}"
            yield case(work, stochastic, size, 5, peer="NumPy loop", epochs=10, **options)
    for size in [(300, 1), (3000, 1), (300_000, 1), *SIZES, (10**6, 20)]:
        yield case("Stochastic, 10 epochs", stochastic, size, peer=WITH_COSTS, epochs=10)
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
