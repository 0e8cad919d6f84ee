"""What the page needs to know of the data, as plain lists, numbers and text."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from gdreg.closed_form import solve
from gdreg.data.inputs import Array, with_ones
from gdreg.data.problem import Problem
from gdreg.descent.outcome import LARGEST
from gdreg.objective import Objective
from gdreg.objective.factor import STEEPEST_PENALTY, penalty_roots
from gdreg.plot.names import distinct, unquoted
from gdreg.plot.thinning import scattered
from gdreg.plot.views import view_of
from gdreg.support.display import round_down

Json = dict[str, Any]

MOST_NUMBERS = 300_000  # of data. A larger table is not put into the page
MOST_ROWS_VISITED = 5_000_000  # by one stochastic run
DRAWN_ROWS = 1600


def holds_rows(problem: Problem) -> bool:
    """Whether the page has every row, as steps on a few rows at a time need."""
    return problem.features.size + problem.y.size <= MOST_NUMBERS


def most_steps(problem: Problem) -> int:
    """The longest run that keeps a browser responsive. A step costs p² operations."""
    return int(round_down(min(max(1e8 / len(problem.names) ** 2, 1000), 100_000), 1))


def allows_raw(objective: Objective) -> bool:
    """Whether the curvature of the raw features, and its square, are well inside float64."""
    raw = objective.rescaled(False)
    return raw.root_mu > 1e-40 and raw.root_L < 1e40


def make_scene(problem: Problem, objective: Objective, seed: int) -> Json:
    """`problem` has no penalty, since the page adds its own. `objective` is its scaled J."""
    exact, residuals, _ = solve(problem, objective.factor)
    least = objective.anchor_at_best(problem, exact, residuals).rest ** 2 / 2
    engine = _cost(problem, objective, least)
    if holds_rows(problem):
        engine |= _rows(problem, objective, seed)
    return {
        "problem": engine,
        "names": [unquoted(name) for name in problem.names],
        "picture": _picture(problem, exact),
        "allowsRaw": allows_raw(objective),
        "mostSteps": most_steps(problem),
        "mostRowsVisited": MOST_ROWS_VISITED,
    }


def _cost(problem: Problem, objective: Objective, least: float) -> Json:
    """J on all the rows, in p × p numbers. The lists have an entry for the intercept too."""
    factor, first = objective.factor, (int(problem.intercept), 0)
    roots = penalty_roots(replace(problem, ridge=1.0)) / math.sqrt(problem.total_weight)
    return {
        "m": len(problem.y),
        "intercept": problem.intercept,
        "R": objective.R.tolist(),
        "z": objective.z.tolist(),
        "kept": factor.kept.tolist(),
        "least": least,
        "multiple": objective.multiple,
        "centre": np.pad(factor.scaling.centre, first).tolist(),
        "spread": factor.scaling.spreads.tolist(),
        "ySize": factor.y_size,
        "ySpread": factor.y_spread,
        "penaltyRoots": np.pad(roots, first).tolist(),  # √(λ / W) at ridge=1
        "steepestPenalty": STEEPEST_PENALTY,
        "largestError": LARGEST * math.sqrt(objective.multiple),
    }


def _rows(problem: Problem, objective: Objective, seed: int) -> Json:
    """The rows, what each counts for in a gradient, and the generator that shuffles them."""
    m = len(problem.y)
    weights = np.ones(m) if problem.weights is None else problem.weights
    generator = np.random.default_rng(seed).bit_generator.state["state"]
    return {
        "X": problem.X.tolist(),
        "y": problem.y.tolist(),
        "a": (objective.multiple * m / problem.total_weight * weights).tolist(),
        "generator": {"state": str(generator["state"]), "increment": str(generator["inc"])},
    }


def _picture(problem: Problem, exact: Array) -> Json:
    """The rows to draw, and where the model is a curve along one predictor, a grid for it."""
    view = view_of(problem)
    x = view.x if view else problem.evaluate(exact, problem.features)
    rows = scattered(x, problem.y, min(DRAWN_ROWS, MOST_NUMBERS // len(exact)))
    picture: Json = {"response": unquoted(problem.response)}
    if len(rows) < len(problem.y) or not holds_rows(problem):
        picture["X"] = _design(problem, problem.features[rows])
        picture["y"] = problem.y[rows].tolist()
    if view is None:
        return picture
    drawn = ~np.isnan(view.grid)
    picture |= {
        "predictor": unquoted(view.name),
        "x": view.x[rows].tolist(),
        "grid": view.grid[drawn].tolist(),
        "gridX": _design(problem, view.features[drawn]),
        "straight": problem.features.shape[1] == 1 and np.array_equal(x, problem.features[:, 0]),
    }
    if view.levels:  # the page takes the longest names that it has room for
        lengths = (40, 30, 24, 20, 16, 14, 12, 10, 8, 6, 4, 3)
        picture["levels"] = [distinct(view.levels, most) for most in lengths]
    return picture


def _design(problem: Problem, features: Array) -> Any:
    return (with_ones(features) if problem.intercept else features).tolist()
