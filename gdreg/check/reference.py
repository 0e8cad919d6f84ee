"""The right answers, written apart from the engine so that neither vouches for itself.

They also stand in for a student's faulty function, so they take lists and single rows too.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def _floats(values: ArrayLike) -> Array:
    return np.array(values, dtype=float)


def hypothesis(theta: ArrayLike, X: ArrayLike) -> Array:
    return _floats(X) @ _floats(theta)


def cost(theta: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    return np.mean((hypothesis(theta, X) - _floats(y)) ** 2) / 2


def gradient(theta: ArrayLike, X: ArrayLike, y: ArrayLike) -> Array:
    X = np.atleast_2d(_floats(X))
    return X.T @ (hypothesis(theta, X) - _floats(y)) / len(X)


def path(X: ArrayLike, y: ArrayLike, theta: ArrayLike, alpha: float, steps: int) -> list[Array]:
    """Every θ of a descent, the start first."""
    thetas = [_floats(theta)]
    for _ in range(steps):
        thetas.append(thetas[-1] - alpha * gradient(thetas[-1], X, y))
    return thetas


def gradient_descent(
    X: ArrayLike, y: ArrayLike, theta: ArrayLike, alpha: float, steps: int
) -> tuple[Array, Array]:
    thetas = path(X, y, theta, alpha, steps)
    return thetas[-1], _floats([cost(each, X, y) for each in thetas])


def normal_equation(X: ArrayLike, y: ArrayLike) -> Array:
    return np.linalg.pinv(_floats(X)) @ _floats(y)


def sgd_epoch(X: ArrayLike, y: ArrayLike, theta: ArrayLike, alpha: float) -> Array:
    theta = _floats(theta)
    for row, target in zip(_floats(X), _floats(y), strict=True):
        theta = theta - alpha * (row @ theta - target) * row
    return theta


def standardize(X: ArrayLike) -> Array:
    Z = _floats(X)
    Z[:, 1:] = (Z[:, 1:] - Z[:, 1:].mean(axis=0)) / Z[:, 1:].std(axis=0)
    return Z


def simple_regression(x: ArrayLike, y: ArrayLike) -> tuple[float, float]:
    x, y = _floats(x), _floats(y)
    slope = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return y.mean() - slope * x.mean(), slope


def r_squared(y: ArrayLike, predicted: ArrayLike) -> float:
    y = _floats(y)
    return 1 - np.sum((y - _floats(predicted)) ** 2) / np.sum((y - y.mean()) ** 2)


def residual_standard_error(y: ArrayLike, predicted: ArrayLike, p: int) -> float:
    residuals = _floats(y) - _floats(predicted)
    return np.sqrt(np.sum(residuals**2) / (len(residuals) - p))


def slope_t_statistic(x: ArrayLike, y: ArrayLike) -> float:
    x = _floats(x)
    intercept, slope = simple_regression(x, y)
    s = residual_standard_error(y, intercept + slope * x, 2)
    return slope / (s / np.sqrt(np.sum((x - x.mean()) ** 2)))


def leverage(X: ArrayLike) -> Array:
    return np.sum(np.linalg.qr(_floats(X))[0] ** 2, axis=1)


def cooks_distance(X: ArrayLike, y: ArrayLike) -> Array:
    X, y = _floats(X), _floats(y)
    predicted, hat, p = X @ normal_equation(X, y), leverage(X), X.shape[1]
    s = residual_standard_error(y, predicted, p)
    return (y - predicted) ** 2 * hat / (p * s**2 * (1 - hat) ** 2)
