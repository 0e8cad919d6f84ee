"""How to look at a model's data: along its one predictor, if it has only one. NumPy alone."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.support.errors import InputError

PROBES = np.array([1.0, 513.0, 1025.0])  # values of x that show how the features depend on it


class Groups(NamedTuple):
    """Rows that have a curve each: those at one level of a factor, or of each of several."""

    names: tuple[str, ...]
    of_rows: NDArray[np.intp]  # each row's place in `names`; −1 if its features do not show it
    of_grid: NDArray[np.intp]


class View(NamedTuple):
    """The data along one axis, and the features at a grid of places on it, for drawing a curve."""

    name: str
    x: Array
    grid: Array
    features: Array
    levels: tuple[str, ...] = ()  # the names of 0, 1, 2, … if the predictor is a factor
    groups: Groups | None = None  # their grids follow one another, with a NaN after each


def view_of(problem: Problem) -> View | None:
    """None if the features are not all made from one predictor."""
    features, names = problem.features, problem.names[problem.intercept :]
    if not names:
        rows = np.arange(float(len(features)))
        return View("row", rows, grid_across(rows, 2), np.empty((2, 0)))
    recipe: Any = problem.recipe
    alone = problem.formula is not None and len(recipe.variables) == 1
    if alone and len(recipe.levels) == 1 and recipe.levels[0]:
        return _of_factor(problem, recipe.levels[0])
    if len(names) == 1:
        grid = grid_across(features[:, 0])
        return View(names[0], features[:, 0], grid, grid[:, None])
    powers = np.arange(1, len(names) + 1)
    found = _of_variable(problem) if alone else None
    with np.errstate(all="ignore"):  # the powers of a huge x overflow
        return found or _if_made_by(
            lambda x: x[:, None] ** powers, names[0], features[:, 0], features
        )


def grid_across(x: Array, count: int = 200) -> Array:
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
    (name,) = problem.recipe.variables

    def make(x: Array) -> Array:
        return problem.recipe.features({name: x})

    with suppress(InputError):  # such as the log of a negative guess
        for x in read_back(make, problem.features):
            if view := _if_made_by(make, name, x, problem.features):
                return view
    return None


def read_back(make: Callable[[Array], Array], features: Array) -> Iterator[Array]:
    """Guesses at the x for which make(x) = features: one from each column that is a + bx.

    A result keeps its features and not its table, so x has to be found from them.
    """
    low, middle, high = make(PROBES)
    straight = (low != high) & (np.abs((low + high) / 2 - middle) <= 1e-6 * np.abs(high - low))
    for j in np.flatnonzero(straight)[:3]:
        x = PROBES[0] + (features[:, j] - low[j]) * (np.ptp(PROBES) / (high[j] - low[j]))
        if np.ptp(x):  # once more, from the data's own range, to keep the digits
            ends = np.array([x.min(), x.max()])
            first, last = make(ends)[:, j]
            x = ends[0] + (features[:, j] - first) * (np.ptp(ends) / (last - first))
        if np.isfinite(x).all():
            yield x


def same_rows(made: Array, features: Array) -> NDArray[np.bool_]:
    """Whether each row that was made again is the row of `features`, but for rounding."""
    same = np.ones(len(features), dtype=bool)
    for again, column in zip(made.T, features.T, strict=True):
        same &= np.abs(again - column) <= 1e-6 * np.abs(column).max()
    return same


def _if_made_by(
    make: Callable[[Array], Array], name: str, x: Array, features: Array
) -> View | None:
    for rows in (slice(100), slice(None, None, len(x) // 20_000 + 1)):
        if not same_rows(make(x[rows]), features[rows]).all():
            return None
    grid = grid_across(x)
    return View(name, x, grid, make(grid))
