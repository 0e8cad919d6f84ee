"""The model: a hypothesis, its cost, and the slope of that cost. Read this file first.

Every cost that gdreg reports comes from `cost` below, and every step of descent from `gradient`.

X has m rows, one for each example. Its first column is all ones, so that θ[0] is the intercept.
These functions trust their arguments; `gdreg.cost` and the rest check yours and then call them.
On a first reading, take c = 1/(2m) and w = 1, and skip the penalty. θ may also be a matrix with one
θ in each column, which gives an answer for each; that is why sums are down axis 0.
"""

from typing import Any, NamedTuple

from gdreg.data.inputs import Array


def hypothesis(theta: Array, X: Array) -> Array:
    """The prediction for each row x of X:  h(x) = θᵀx.

    >>> import numpy as np
    >>> hypothesis(np.array([1, 2]), np.array([[1, 0], [1, 1], [1, 2]]))
    array([1, 3, 5])
    """
    return X @ theta


def cost(
    theta: Array, X: Array, y: Array, c: float, w: Array | float = 1.0, penalty: Array | None = None
) -> Any:
    """How badly θ fits:  J(θ) = c · (Σ w(h − y)² + Σ λθ²).

    w is the weight of each row. `penalty` is ridge's λ for each coefficient, 0 for the intercept.

    >>> import numpy as np
    >>> float(cost(np.array([1, 2]), np.array([[1, 0], [1, 1]]), np.array([1, 5]), c=1 / 4))
    1.0
    """
    errors = hypothesis(theta, X) - y
    J = c * (w * errors**2).sum(axis=0)
    if penalty is not None:
        J = J + c * (penalty * theta**2).sum(axis=0)
    return J


def gradient(
    theta: Array, X: Array, y: Array, c: float, w: Array | float = 1.0, penalty: Array | None = None
) -> Array:
    """The direction in which the cost rises fastest:  ∇J = 2c · (Xᵀw(h − y) + λθ).

    >>> import numpy as np
    >>> gradient(np.array([1, 2]), np.array([[1, 0], [1, 1]]), np.array([1, 5]), c=1 / 4)
    array([-1., -1.])
    """
    errors = hypothesis(theta, X) - y
    grad = X.T @ (2 * c * w * errors)
    if penalty is not None:
        grad = grad + 2 * c * penalty * theta
    return grad


def divisor(loss: str, m: float) -> float:
    """1/c, on which courses differ. With weights, m is their sum.

    c scales the cost and the gradient, and so the learning rate. It never moves the best θ.
    """
    return {"half_mse": 2 * m, "mse": m, "half_sse": 2, "sse": 1}[loss]


class Batch(NamedTuple):
    """Some rows with the rest of J's arguments, so that a call is `gradient(theta, *batch)`."""

    X: Array
    y: Array
    c: float
    w: Array | float = 1.0
    penalty: Array | None = None
