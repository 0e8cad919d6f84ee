"""Fit the training rows with the engine's solver, and measure the error on the held-out rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gdreg.closed_form import Solution, solve
from gdreg.closed_form.double_double import precise_residuals
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.objective.factor import Factor, factorise, penalised, penalty_roots
from gdreg.objective.least_norm import nearest_minimiser
from gdreg.objective.quadratic import objective_of
from gdreg.objective.scaling import Scaling
from gdreg.objective.triangle import make_triangle


class Refit(NamedTuple):
    train_mse: float
    test_mse: float
    unique: bool  # False if many θ fitted the training rows equally well


def refits(training: Problem, held: Problem, ridges: Array) -> Iterator[Refit]:
    """One for each λ."""
    # The held-out rows join with a weight of 0. They then have no say in θ, and their residuals
    # come from the solver, which keeps the digits that y − θᵀx would lose on high powers.
    m = len(training.y)
    both = replace(
        training,
        features=np.vstack([training.features, held.features]),
        y=np.concatenate([training.y, held.y]),
        weights=np.concatenate([row_weights(training), np.zeros(len(held.y))]),
    )
    for factor in factors(training, ridges):
        residuals = shortest_solution(both, factor, training).residuals
        train_mse = np.average(residuals[:m] ** 2, weights=training.weights)
        test_mse = np.average(residuals[m:] ** 2, weights=held.weights)
        yield Refit(float(train_mse), float(test_mse), is_unique(factor))


def factors(problem: Problem, ridges: Array) -> Iterator[Factor]:
    """The problem's factor for each λ. The rows are read once for all the penalties."""
    if ridges.any():
        triangle = make_triangle(problem)
        roots = penalty_roots(replace(problem, ridge=1.0), triangle)
    for ridge in ridges:
        yield penalised(triangle, np.sqrt(ridge) * roots) if ridge else factorise(problem)


def shortest_solution(problem: Problem, factor: Factor, training: Problem) -> Solution:
    """The best θ. Of many, the one with the least penalty: the limit of ridge as λ falls to 0.

    `training` has the rows of `problem` that count.
    """
    solution = solve(problem, factor)
    centre, spread, first = factor.scaling
    if is_unique(factor) or len(factor.kept) == first:
        return solution
    # On this scale the penalty is the length of the slopes. And about the mean of the rows, every
    # best θ has the same intercept, so it has no say.
    roots = penalty_roots(replace(training, ridge=1.0))
    scaling = Scaling(np.zeros(len(centre)), np.where(roots > 0, roots, spread), first)
    R = factor.R * (factor.scaling.spreads / scaling.spreads)
    objective = objective_of(factor._replace(scaling=scaling, R=R), True, 1.0)
    best = solution.theta.copy()
    best[:first] = 0
    theta = nearest_minimiser(objective, best, np.zeros(len(best)))
    theta[:first] = solution.theta[:first] + (best[first:] - theta[first:]) @ centre
    return Solution(theta, precise_residuals(problem, factor, theta)[0], factor)


def is_unique(factor: Factor) -> bool:
    return len(factor.kept) == factor.R.shape[1]


def row_weights(problem: Problem) -> Array:
    return np.ones(len(problem.y)) if problem.weights is None else problem.weights
