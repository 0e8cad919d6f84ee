"""The functions that students write, and the seeded problems on which they are judged."""

import inspect
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np

from gdreg.check import reference
from gdreg.support.errors import InputError

Problem = dict[str, Any]  # the arguments of one call, by name and in order

# In teaching order: each may be built on those before it.
NAMES = (
    "hypothesis", "cost", "gradient", "gradient_descent", "normal_equation", "sgd_epoch",
    "standardize", "simple_regression", "r_squared", "residual_standard_error",
    "slope_t_statistic", "leverage", "cooks_distance",
)  # fmt: skip

# Rows, columns, dtype, steps, and alpha as a multiple of 1/L. No two share a shape, so that a
# wrong factor shows how it depends on the sizes. One run diverges and one converges.
_PLANS = (
    (7, 3, np.float64, 5, 0.5),
    (9, 2, np.float64, 12, 0.3),
    (12, 4, np.int64, 8, 0.7),
    (6, 2, np.int64, 120, 0.9),
    (23, 5, np.float64, 6, 2.4),
    (15, 3, np.float32, 3, 0.2),
    (34, 6, np.float64, 1, 0.6),
    (10, 4, np.float64, 9, 0.4),
)
_WIDE = (3, 5, np.float64, 4, 0.5)  # only where no fit is needed


def known(names: str | Iterable[str]) -> tuple[str, ...]:
    """The given names in teaching order; one that has no check is refused.

    >>> known("gradient, cost") == known(["cost", "gradient"]) == ("cost", "gradient")
    True
    """
    texts = [names] if isinstance(names, str) else map(str, names)
    wanted = {name for text in texts for name in re.split("[, ]+", text.strip(", "))}
    if unknown := sorted(wanted - set(NAMES)):
        raise InputError(f"There is no check for {unknown[0]!r}. Choose from: {', '.join(NAMES)}.")
    return tuple(name for name in NAMES if name in wanted)


def solution(name: str) -> Callable[..., Any]:
    return getattr(reference, name)


@cache
def parameters(name: str) -> tuple[str, ...]:
    return tuple(inspect.signature(solution(name)).parameters)


def signature(name: str) -> str:
    return f"{name}({', '.join(parameters(name))})"


@cache
def problems(name: str) -> tuple[Problem, ...]:
    plans = (*_PLANS, _WIDE) if name in NAMES[:4] else _PLANS
    return tuple(_select(name, _data(name, seed, *plan)) for seed, plan in enumerate(plans))


def small_problems(name: str) -> list[Problem]:
    """Cases that can be done by hand, with one feature and then with two."""
    X = np.array([[1.0, 0, 2], [1, 1, 0], [1, 2, -1], [1, 5, 3]])
    y, theta = np.array([2.0, 1, 5, 8]), np.array([1.0, 2, -1])
    rest = {"y": y, "x": X[:, 1], "predicted": np.array([1.0, 3, 4, 6]), "alpha": 0.1}
    return [
        _select(name, {"X": X[:, :p], "theta": theta[:p], "p": p, "steps": steps, **rest})
        for p, steps in [(2, 1), (2, 2), (3, 2)]
    ]


def as_floats(problem: Problem) -> Problem:
    return {k: v.astype(float) if isinstance(v, np.ndarray) else v for k, v in problem.items()}


def _select(name: str, data: Problem) -> Problem:
    return {parameter: data[parameter] for parameter in parameters(name)}


def _data(name: str, seed: int, m: int, p: int, dtype: type, steps: int, rate: float) -> Problem:
    random = np.random.RandomState(seed + 20)  # whose stream is the same in every NumPy version
    X = random.normal(size=(m, p)) * random.uniform(1.5, 3, p) + random.uniform(-1, 2, p)
    truth = random.uniform(0.5, 3, p) * random.choice([-1, 1], p)
    theta = random.normal(size=p)
    if seed == 1:  # the usual classroom case: positive data and a start at zero
        X, truth, theta = abs(X), abs(truth), np.zeros(p)
    if seed == 7:  # a start above the answer, so the whole gradient is positive
        X, theta = abs(X), truth + 0.3
    X[:, 0] = 1
    y = X @ truth + random.normal(size=m) * (0.4 if seed == 7 else 2)
    # Not a least-squares fit, for which several wrong formulas give the right R-squared.
    predicted = (-0.5 if seed == 4 else 0.8) * y + random.normal(0.7, 1, m)
    decimals = 0 if dtype is np.int64 else 2
    X, y, predicted = (values.round(decimals).astype(dtype) for values in (X, y, predicted))
    stiffness = (X**2).sum(axis=1).max() if name == "sgd_epoch" else np.linalg.norm(X, 2) ** 2 / m
    alpha = float(f"{(min(rate, 1) if name == 'sgd_epoch' else rate) / stiffness:.2g}")
    return {
        "X": X, "x": X[:, 1].copy(), "y": y, "predicted": predicted, "theta": theta.round(2),
        "alpha": alpha, "steps": steps, "p": p,
    }  # fmt: skip
