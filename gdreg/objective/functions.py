"""`gdreg.hypothesis`, `cost` and `gradient`: check the arguments, then call model.py.

The length of θ tells whether X already has its column of ones.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gdreg import model
from gdreg.data.inputs import Array, as_columns, as_vector, flag, starts_with_ones, with_ones
from gdreg.data.problem import Problem, as_problem, with_cost
from gdreg.objective.factor import penalty_roots
from gdreg.support.display import listed
from gdreg.support.errors import InputError


def hypothesis(theta: Any, X: Any, table: Any = None) -> Array:
    """The prediction for each row x of X:  h(x) = θᵀx.  Takes X, or (formula, table).

    >>> hypothesis([1, 2], [[0], [1], [2]])
    array([1., 3., 5.])
    """
    theta = as_vector(theta, "theta").values[:, 0]
    if isinstance(X, str):
        problem = as_problem(X, table)
        _refuse_learned_terms(problem, "run.predict(table)")
        features = problem.recipe.features(table)  # one for each row, even if it lacks its y
        design = with_ones(features) if problem.intercept else features
        return model.hypothesis(problem.coefficients(theta, "theta"), design)
    if table is not None:
        raise InputError("hypothesis takes (theta, X) or (theta, formula, table). It needs no y.")
    values, _, _, flat = as_columns(X, "X")
    if flat and 1 < len(values) == len(theta) and values[0, 0] == 1:
        cells = [f"{value:g}" for value in values[:, 0]]
        raise InputError(
            f"X = [{', '.join(cells)}] could be one row or one column. For one row with its "
            f"leading 1, write [[{', '.join(cells)}]]. For {len(cells)} rows of one feature, "
            f"write [[{'], ['.join(cells)}]]."
        )
    return model.hypothesis(theta, with_ones(values) if _lacks_ones(theta, values) else values)


def cost(
    theta: Any,
    X: Any,
    y: Any,
    *,
    loss: str = "half_mse",
    ridge: float = 0.0,
    ridge_scaled: bool = False,
    weights: Any = None,
    intercept: bool = True,
) -> float:
    """J(θ) = c · (Σ w(h − y)² + Σ λθ²).  Takes (X, y) or (formula, table).

    loss: "half_mse" has c = 1/2m, "mse" 1/m, "half_sse" 1/2, and "sse" 1. With weights, their sum
        takes the place of m.
    ridge: λ, on each slope in the data's own units. The intercept is never penalised.
    ridge_scaled: penalise the standardised slopes, so that each λ is ridge × var(x).
    weights: w, as a number for each row or the name of a column.
    intercept: False means that no coefficient is one, so that ridge penalises them all.

    >>> cost([1, 2], [[0], [1]], [1, 5])
    1.0
    """
    theta, problem = _checked(theta, X, y, weights, intercept, "run.costs_on(table)[-1]")
    return float(_evaluate(model.cost, theta, with_cost(problem, loss, ridge, ridge_scaled)))


def gradient(
    theta: Any,
    X: Any,
    y: Any,
    *,
    loss: str = "half_mse",
    ridge: float = 0.0,
    ridge_scaled: bool = False,
    weights: Any = None,
    intercept: bool = True,
) -> Array:
    """∇J = 2c · (Xᵀw(h − y) + λθ), with the arguments of `cost`. By default, Xᵀ(Xθ − y) / m.

    >>> gradient([1, 2], [[0], [1]], [1, 5])
    array([-1., -1.])
    """
    call = "gdreg.gradient(theta, *run.design(table))"
    theta, problem = _checked(theta, X, y, weights, intercept, call)
    return _evaluate(model.gradient, theta, with_cost(problem, loss, ridge, ridge_scaled))


def _checked(
    theta: Any, X: Any, y: Any, weights: Any, intercept: bool, instead: str
) -> tuple[Array, Problem]:
    """Flat θ, and a problem with one coefficient for each entry of it."""
    theta = as_vector(theta, "theta").values[:, 0]
    if isinstance(X, str):
        problem = as_problem(X, y, intercept, weights)
        _refuse_learned_terms(problem, instead)
        return problem.coefficients(theta, "theta"), problem
    problem = as_problem(X, y, intercept=False, weights=weights)
    if not flag(intercept, "intercept"):
        return problem.coefficients(theta, "theta"), problem
    if _lacks_ones(theta, problem.features):
        return theta, replace(problem, intercept=True)
    if starts_with_ones(problem.features):
        return theta, replace(problem, intercept=True, features=problem.features[:, 1:])
    return theta, problem


def _evaluate(formula: Callable[..., Any], theta: Array, problem: Problem) -> Any:
    penalty = None
    if problem.ridge:
        penalty = np.concatenate([np.zeros(int(problem.intercept)), penalty_roots(problem) ** 2])
    weights = 1.0 if problem.weights is None else problem.weights
    total = formula(theta, problem.X, problem.y, 1.0, weights, penalty)
    # Dividing last keeps an example with round numbers exact, as it is when done by hand.
    return total / model.divisor(problem.loss, problem.total_weight)


def _lacks_ones(theta: Array, X: Array) -> bool:
    """Whether θ has an intercept and X has no column for it. Any other mismatch is refused."""
    rows, columns = X.shape
    if len(theta) == columns:
        return False
    sizes = f"theta has length {len(theta)} and X has shape {X.shape}"
    if rows > 1 and starts_with_ones(X):
        raise InputError(
            f"{sizes}. X already starts with a column of ones, so theta needs length {columns}."
        )
    if len(theta) != columns + 1:
        raise InputError(
            f"{sizes}. theta needs length {columns + 1} (the intercept first), or {columns} for "
            "no intercept. A flat X is one feature's column; write one row as [[...]]."
        )
    return True


def _refuse_learned_terms(problem: Problem, instead: str) -> None:
    if terms := problem.recipe.learned_terms:
        raise InputError(
            f"The columns of {listed(terms)} are worked out from the rows, and a bare theta does "
            "not say which rows it was fitted to, so the answer could be wrong. The run knows: use "
            f"{instead}. For any other theta, `X, y = run.design(table)` gives the arrays to pass."
        )
