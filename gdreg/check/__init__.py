"""Checks for the functions that a student writes, which name the mistake but not the solution.

>>> import numpy as np
>>> def my_cost(theta, X, y):
...     return np.mean((X @ theta - y) ** 2) / 2
>>> cost(my_cost)

A check is silent when the function is right, and raises AssertionError when it is wrong.
"""

from collections.abc import Callable, Iterable, Mapping
from types import ModuleType
from typing import Any

from gdreg.check.assignment import exercise, load
from gdreg.check.exercises import NAMES, built_in, known
from gdreg.check.judge import Verdict, judge, missing
from gdreg.check.notebook import answer
from gdreg.check.results import NOTHING_FOUND, Results, raising_in_autograder
from gdreg.check.reviewing import review_file
from gdreg.check.student import is_attempt
from gdreg.support.errors import CheckFailed, InputError

__all__ = [
    "answer", "cooks_distance", "cost", "exercise", "gradient", "gradient_descent", "hypothesis",
    "leverage", "load", "normal_equation", "r_squared", "report", "residual_standard_error",
    "review", "sgd_epoch", "simple_regression", "slope_t_statistic", "standardize",
]  # fmt: skip


def _checker(name: str) -> Callable[[Callable[..., Any]], None]:
    def check(function: Callable[..., Any]) -> None:
        __tracebackhide__ = True  # pytest and IPython then leave this frame out
        verdict = judge(built_in(name), function)
        if verdict.status != "passed":
            raise CheckFailed(f"{name}: {verdict.message}")

    check.__name__ = check.__qualname__ = name
    check.__doc__ = f"Raise AssertionError, with feedback, unless given a right {name} function."
    return check


hypothesis = _checker("hypothesis")
cost = _checker("cost")
gradient = _checker("gradient")
gradient_descent = _checker("gradient_descent")
normal_equation = _checker("normal_equation")
sgd_epoch = _checker("sgd_epoch")
standardize = _checker("standardize")
simple_regression = _checker("simple_regression")
r_squared = _checker("r_squared")
residual_standard_error = _checker("residual_standard_error")
slope_t_statistic = _checker("slope_t_statistic")
leverage = _checker("leverage")
cooks_distance = _checker("cooks_distance")


def report(namespace: Mapping[str, Any], require: str | Iterable[str] = ()) -> Results:
    """Check the known functions in `namespace`, usually `globals()`, or only those in `require`."""
    defined = [name for name in NAMES if is_attempt(namespace.get(name))]
    marked = {name: built_in(name) for name in known(require) or defined}
    verdicts: dict[str, Verdict] = {}
    for name in marked:
        if name in defined:
            verdicts[name] = judge(marked[name], namespace[name], marked, verdicts)
        else:
            verdicts[name] = missing(marked[name], namespace)
    return raising_in_autograder(Results(verdicts, () if verdicts else (NOTHING_FOUND,)))


def review(code: Any) -> Results:
    """Work out what some regression code is and how to call it, and judge it in its own convention.

    `code` is a function, a class, a module, or a namespace such as `globals()`.

    >>> def mse(X, y, w, b):
    ...     return ((X @ w + b - y) ** 2).mean()
    >>> review(mse).functions["mse"].reading
    'mse(X, y, w, b): the mean squared error, intercept apart'
    """
    if isinstance(code, ModuleType):
        code = vars(code)
    elif callable(code):
        code = {getattr(code, "__name__", "function"): code}
    elif not isinstance(code, Mapping):
        kind = type(code).__name__
        raise InputError(f"review takes a function, a class or globals(), not a {kind}.")
    verdicts: dict[str, Verdict] = {}
    notes = review_file(dict(code), verdicts.__setitem__)
    return raising_in_autograder(Results(verdicts, notes))
