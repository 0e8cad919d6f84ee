"""How to look at a model's data: along its one predictor, if it has only one. NumPy alone."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.support.errors import InputError


class View(NamedTuple):
    """The data along one axis, and the features at a grid of places on it, for drawing a curve."""

    name: str
    x: Array
    grid: Array
    features: Array
    levels: tuple[str, ...] = ()  # the names of 0, 1, 2, … if the predictor is a factor


def view_of(problem: Problem) -> View | None:
    """None if the features are not all made from one predictor."""
    features, names = problem.features, problem.names[problem.intercept :]
    if not names:
        rows = np.arange(float(len(features)))
        return View("row", rows, _across(rows, 2), np.empty((2, 0)))
    recipe: Any = problem.recipe
    alone = problem.formula is not None and len(recipe.variables) == 1
    if alone and len(recipe.levels) == 1 and recipe.levels[0]:
        return _of_factor(problem, recipe.levels[0])
    if len(names) == 1:
        grid = _across(features[:, 0])
        return View(names[0], features[:, 0], grid, grid[:, None])
    powers = np.arange(1, len(names) + 1)
    found = _of_variable(problem) if alone else None
    return found or _if_made_by(lambda x: x[:, None] ** powers, names[0], features[:, 0], features)


def _across(x: Array, count: int = 200) -> Array:
    low, high = x.min(), x.max()
    margin = 0.0 if high > low else abs(low) / 10 or 1.0
    return np.linspace(low - margin, high + margin, count)


def _of_factor(problem: Problem, levels: tuple[str, ...]) -> View | None:
    """Each level gets a short stretch of the axis. It needs the usual columns of 0 and 1."""
    coding = np.eye(len(levels))[:, problem.intercept :]
    if coding.shape[1] != problem.features.shape[1] or len(levels) > 12:
        return None
    codes = np.arange(len(levels))
    x = problem.features @ codes[problem.intercept :]
    if not np.isin(x, codes).all() or (coding[x.astype(int)] != problem.features).any():
        return None
    jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(x))
    grid = (codes[:, None] + [-0.35, 0.35, np.nan]).ravel()
    return View(problem.terms[-1], x + jitter, grid, np.repeat(coding, 3, axis=0), levels)


def _of_variable(problem: Problem) -> View | None:
    """A run keeps features and not the table, so read x back from a column that is a + bx."""
    (name,) = problem.recipe.variables

    def make(x: Array) -> Array:
        return problem.recipe.features({name: x})

    for j, column in enumerate(problem.features.T[:8]):
        x = np.array([1.0, 1025.0])
        try:
            for _ in range(2):  # the second time from the data's own range, to keep the digits
                ends = np.array([x.min(), x.max()])
                low, high = make(ends)[:, j]
                x = ends[0] + (column - low) * (np.ptp(ends) / (high - low))
            if np.isfinite(x).all() and (view := _if_made_by(make, name, x, problem.features)):
                return view
        except InputError:  # such as the log of a negative guess
            continue
    return None


def _if_made_by(
    make: Callable[[Array], Array], name: str, x: Array, features: Array
) -> View | None:
    for rows in (slice(100), slice(None, None, len(x) // 20_000 + 1)):
        if not (
            np.abs(make(x[rows]) - features[rows]) <= 1e-6 * np.abs(features[rows]).max(0)
        ).all():
            return None
    grid = _across(x)
    return View(name, x, grid, make(grid))
