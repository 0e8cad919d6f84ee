"""An exercise is a function to write, with seeded problems and their answers. 13 are built in."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gdreg.check import reference
from gdreg.support.errors import InputError

Arguments = dict[str, Any]  # the arguments of one call, by name and in order


class Helper(NamedTuple):
    """An argument that is a function: the one of this name in the file that is being run."""

    name: str


class Exercise(NamedTuple):
    name: str
    parameters: Sequence[str]
    problems: Sequence[Arguments]
    answers: Sequence[Any]  # one for each problem
    reference: Callable[..., Any] | None = None  # None if only its answers were stored
    convention: Mapping[str, Any] | None = None  # plain values, from `reviewing.recognise`
    changes: Sequence[str] = ()  # the arguments that the reference itself changes in place

    @property
    def signature(self) -> str:
        return self.name if self.methods else f"{self.name}({', '.join(self.parameters)})"

    @property
    def methods(self) -> Mapping[str, Sequence[str]]:
        """For a class, the methods to call in turn, each with the names of its arguments."""
        return dict((self.convention or {}).get("methods", ()))

    @property
    def compared(self) -> Sequence[str]:
        """The methods whose results are the answer, which is a tuple if there are several."""
        return list((self.convention or {}).get("compared", ())) or [*self.methods][-1:]

    @property
    def is_built_in(self) -> bool:
        return self.name in NAMES and self.reference is getattr(reference, self.name)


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


@cache
def built_in(name: str, variant: int = 0) -> Exercise:
    """Each variant has the same shapes, with other data."""
    plans = (*_PLANS, _WIDE) if name in NAMES[:4] else _PLANS
    problems = [_select(name, _data(name, variant, seed, *plan)) for seed, plan in enumerate(plans)]
    function = getattr(reference, name)
    answers = [function(**problem) for problem in problems]
    return Exercise(name, tuple(problems[0]), problems, answers, function)


def small_problems(name: str) -> list[Arguments]:
    """Cases that can be done by hand, with one feature and then with two."""
    X = np.array([[1.0, 0, 2], [1, 1, 0], [1, 2, -1], [1, 5, 3]])
    y, theta = np.array([2.0, 1, 5, 8]), np.array([1.0, 2, -1])
    rest = {"y": y, "x": X[:, 1], "predicted": np.array([1.0, 3, 4, 6]), "alpha": 0.1}
    return [
        _select(name, {"X": X[:, :p], "theta": theta[:p], "p": p, "steps": steps, **rest})
        for p, steps in [(2, 1), (2, 2), (3, 2)]
    ]


def as_floats(problem: Arguments) -> Arguments:
    return {
        name: value.astype(float) if isinstance(value, np.ndarray) else value
        for name, value in problem.items()
    }


def _select(name: str, data: Arguments) -> Arguments:
    parameters = inspect.signature(getattr(reference, name)).parameters
    return {parameter: data[parameter] for parameter in parameters}


def _data(
    name: str, variant: int, seed: int, m: int, p: int, dtype: type, steps: int, rate: float
) -> Arguments:
    # The stream of a RandomState is the same in every NumPy version.
    random = np.random.RandomState(100 * variant + seed + 20)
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
