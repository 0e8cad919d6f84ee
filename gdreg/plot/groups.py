"""A model such as y ~ x + group or y ~ x * group, seen as a curve in x for each group."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from gdreg.data.formula import Recipe
from gdreg.data.formula.syntax import Node, columns_in, label
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.plot.names import distinct, short, unquoted
from gdreg.plot.thinning import Indices
from gdreg.plot.views import PROBES, Groups, View, grid_across, read_back, same_rows
from gdreg.support.errors import InputError

MOST_GROUPS = 12


def view_by_group(problem: Problem) -> View | None:
    """None unless the model has one numeric predictor, and factors that make few groups."""
    recipe = problem.recipe
    assert isinstance(recipe, Recipe)  # the problem has a formula
    factors = [i for i, levels in enumerate(recipe.levels) if levels]
    numeric = [i for i, levels in enumerate(recipe.levels) if not levels]
    if not (factors and numeric) or math.prod(len(recipe.levels[i]) for i in factors) > MOST_GROUPS:
        return None
    # Each factor becomes a plain column, whatever made it. So does a lone term such as log(x).
    right, columns = list(recipe.right), [f"factor {i}" for i in factors]
    for i, column in zip(factors, columns, strict=True):
        right[i] = Node("column", column)
    parts = [part for block in recipe.layout for part in block if part.variable in numeric]
    variables = columns_in(*(recipe.right[i] for i in numeric))
    if len(numeric) == 1 and len(parts[0].names) == 1:
        name = label(recipe.right[numeric[0]])
        right[numeric[0]] = Node("column", name)
    elif len(variables) == 1:
        name = variables[0]
    else:
        return None
    plain = replace(recipe, right=tuple(right))

    def make(levels: tuple[str, ...], x: Array) -> Array:
        codes = np.zeros(len(x), dtype=np.int8)
        cells: dict[str, Any] = {
            column: pd.Categorical.from_codes(codes, [level])
            for column, level in zip(columns, levels, strict=True)
        }
        return plain.features({name: x} | cells)

    makers = [partial(make, levels) for levels in product(*(recipe.levels[i] for i in factors))]
    names = product(*(_level_names(recipe.right[i], recipe.levels[i]) for i in factors))
    try:
        return _view(name, problem.features, makers, list(map(", ".join, names)))
    except InputError:  # such as the log of a negative guess at x
        return None


def _level_names(factor: Node, levels: tuple[str, ...]) -> list[str]:
    if factor.kind == "call" and factor.parts and factor.parts[0].kind == "column":
        renamed = factor.text in ("factor", "as.factor", "ordered", "relevel", "C")
        factor = factor.parts[0] if renamed else factor
    name = short(unquoted(label(factor)), 20)
    return [f"{name}: {level}" for level in distinct(levels, 24)]


def _view(
    name: str, features: Array, makers: Sequence[Callable[[Array], Array]], names: list[str]
) -> View | None:
    """`makers` has a function for each group, which gives its features at any x."""
    x, of_rows = np.full(len(features), np.nan), np.full(len(features), -1)
    grids, at_grids, found = [], [], list[str]()
    for make, group in zip(makers, names, strict=True):
        rows, places = _rows_made_by(make, features)
        if not len(rows):
            continue
        # In y ~ x:group, a row with x = 0 has the same features in every group.
        of_rows[rows] = np.where(np.isnan(x[rows]), len(found), -1)
        x[rows] = places
        grid = grid_across(places, 100)
        grids.append(np.append(grid, np.nan))
        at_grids.append(make(np.append(grid, grid[-1])))
        found.append(group)
    if np.isnan(x).any():
        return None
    of_grid = np.repeat(np.arange(len(found)), len(grids[0]))
    groups = Groups(tuple(found), of_rows, of_grid)
    return View(name, x, np.concatenate(grids), np.vstack(at_grids), groups=groups)


def _rows_made_by(make: Callable[[Array], Array], features: Array) -> tuple[Indices, Array]:
    """The rows of one group, and their x."""
    probed = make(PROBES)
    fixed = np.ptp(probed, axis=0) == 0  # the columns that depend only on the group
    rows = np.flatnonzero(same_rows(probed[:1, fixed], features[:, fixed]))
    if len(rows):
        own = features[rows]
        for x in read_back(make, own):
            if (same := same_rows(make(x), own)).any():
                return rows[same], x[same]
    return rows[:0], np.empty(0)
