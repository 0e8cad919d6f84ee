"""The model: a hypothesis, its cost, and the slope of that cost. Read this file first.

X has m rows, one for each example. Its first column is all ones, so that θ[0] is the intercept;
if you leave that column out, `checked` puts it in.
"""

from numpy.typing import ArrayLike

from gdreg.data.inputs import Array
from gdreg.objective.arguments import checked, checked_rows


def hypothesis(theta: ArrayLike, X: ArrayLike) -> Array:
    """The prediction for each row x of X:  h(x) = θᵀx.

    >>> hypothesis([1, 2], [[0], [1], [2]])
    array([1., 3., 5.])
    """
    theta, X = checked_rows(theta, X)
    return X @ theta


def cost(theta: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """Half the mean squared error:  J(θ) = Σ(h − y)² / 2m.

    >>> cost([1, 2], [[0], [1]], [1, 5])
    1.0
    """
    theta, X, y = checked(theta, X, y)
    m = len(y)
    errors = X @ theta - y
    return float(errors @ errors) / (2 * m)


def gradient(theta: ArrayLike, X: ArrayLike, y: ArrayLike) -> Array:
    """The direction in which the cost rises fastest:  ∇J = Xᵀ(Xθ − y) / m.

    >>> gradient([1, 2], [[0], [1]], [1, 5])
    array([-1., -1.])
    """
    theta, X, y = checked(theta, X, y)
    m = len(y)
    errors = X @ theta - y
    return X.T @ errors / m
