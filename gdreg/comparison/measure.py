"""How far a run is from the exact answer, at its end and along the way."""

import math
from typing import Any, NamedTuple

import numpy as np

from gdreg.closed_form import solve
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import Descent
from gdreg.objective import Objective
from gdreg.objective.dependence import EPS
from gdreg.objective.least_norm import nearest_minimiser
from gdreg.objective.quadratic import length
from gdreg.objective.scaling import row_blocks


class Optimum(NamedTuple):
    theta: Array  # in the data's own units; of many, the one nearest to the run
    cost: float
    residuals: Array


class Measured(NamedTuple):
    run: Descent
    optimum: Optimum
    gap: float  # relative, in the standardised coefficients; in the predictions if not unique
    excess: float  # J(θ) − J*


class Finding(NamedTuple):
    verdict: str
    reason: str
    remedy: str
    options: dict[str, Any]


class Stage(NamedTuple):
    """J − J* over a part of a run."""

    mean: float
    highest: float
    of_mean_theta: float  # far below `mean` if θ jitters about the optimum

    @property
    def jitters(self) -> bool:
        return self.of_mean_theta < self.mean / 3


def optimum_near(problem: Problem, objective: Objective, point: Array) -> Optimum:
    """`point` is in the data's own units, and matters only if θ is not unique."""
    theta, residuals, _ = solve(problem, objective.factor)
    with np.errstate(all="ignore"):
        anchor = objective.anchor_at_best(problem, theta, residuals)
        cost = float(objective.costs(anchor.theta[None], anchor)[0])
        return Optimum(nearest_minimiser(objective, theta, point), cost, residuals)


def optimum_of(run: Descent) -> Optimum:
    # The end of a run that blew up has no digits left to say which minimiser is nearest.
    point = run.thetas[0] if run.status == "diverged" else run.theta
    return optimum_near(run.problem, run.objective, point)


def measure(run: Descent) -> Measured:
    optimum = optimum_of(run)
    errors = errors_at(run, run.theta, optimum.theta)
    gap = float(run.objective.gap(errors, run.objective.z))
    return Measured(run, optimum, gap, float(errors @ errors) / 2)


def errors_at(run: Descent, theta: Array, exact: Array) -> Array:
    """R(θ − θ*), from the difference of the two, so that it keeps its digits when it is small."""
    factor = run.objective.factor
    difference = factor.scaling.to_scaled(theta - exact)
    if run.problem.intercept:
        # Far from the origin, float64 holds the intercept only this closely.
        rounding = 2 * EPS * np.abs(exact[1:] * factor.scaling.centre).sum()
        difference[..., 0] -= np.clip(difference[..., 0], -rounding, rounding)
    return math.sqrt(run.objective.multiple) * difference @ factor.R.T


def excess_costs(run: Descent, thetas: Array, exact: Array) -> Array:
    """J − J* for each row of `thetas`. Subtracting the costs would leave only their rounding."""
    excess = np.empty(len(thetas))
    for rows in row_blocks(*thetas.shape):
        excess[rows] = length(errors_at(run, thetas[rows], exact)) ** 2 / 2
    return excess


def stage(measured: Measured, since: float, until: float) -> Stage:
    """The part of the run between two shares of its steps. It holds at least one entry."""
    run, exact = measured.run, measured.optimum.theta
    first, end = run.steps.searchsorted(run.steps[-1] * np.array([since, until]), side="right")
    thetas = run.thetas[min(first, end - 1) : end]
    excess = excess_costs(run, thetas, exact)
    centre = excess_costs(run, thetas.mean(axis=0)[None], exact)
    return Stage(float(excess.mean()), float(excess.max()), float(centre[0]))
