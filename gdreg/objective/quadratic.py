"""`Objective`: J for one problem, at any θ, without reading the rows again.

J is quadratic, so J(θ) = ½‖Rθ − z‖² + a constant, where R and z have only p rows. They already
hold the problem's loss, weights and penalty. Rθ − z are the errors of those p rows: the part of the
data's errors that a better θ could remove. The Hessian of J is RᵀR.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdreg import model
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.model import Batch
from gdreg.objective.factor import STEEPEST_PENALTY, Factor, factorise
from gdreg.objective.residuals import residuals_and_gradient
from gdreg.objective.scaling import row_blocks
from gdreg.support.display import listed
from gdreg.support.errors import InputError


class Anchor(NamedTuple):
    """What one pass over the rows found at θ. Costs near it keep all their digits."""

    theta: Array
    errors: Array  # Rθ − z
    rest: float  # the length of the errors that no θ could remove


class Axes(NamedTuple):
    """The principal axes of J, steepest first: the singular value decomposition of R."""

    left: Array  # the left singular vectors, as columns: the axes in the space of Rθ − z
    roots: Array  # the square root of the curvature along each axis, an eigenvalue of the Hessian
    directions: Array  # as columns, in the space of θ: the eigenvectors


@dataclass(frozen=True, eq=False)
class Objective:
    """J in one set of coordinates: those of the standardised features, or the data's own."""

    factor: Factor
    scaled: bool
    multiple: float  # 2cW: how many times J is half the mean squared error
    R: Array
    z: Array
    root_L: float  # √L; roots are kept because L itself overflows for features near 1e200
    root_mu: float  # √μ

    @property
    def unique(self) -> bool:
        """Whether J has one lowest point, and not a whole line of them."""
        return self.R.shape[0] == self.R.shape[1]

    @property
    def condition_number(self) -> float:
        return (self.root_L / self.root_mu) * (self.root_L / self.root_mu)

    def over_L(self, number: float) -> float:
        """number / L, as a learning rate is."""
        return number / self.root_L / self.root_L

    @cached_property
    def axes(self) -> Axes:
        return _axes(self.R)

    def from_raw(self, theta: Array) -> Array:
        """θ, or a stack of them, from the data's own units into these coordinates."""
        return self.factor.scaling.to_scaled(theta) if self.scaled else theta

    def to_raw(self, theta: Array) -> Array:
        return self.factor.scaling.to_raw(theta) if self.scaled else theta

    def features(self, features: Array) -> Array:
        """Rows of features, from the data's own units into these coordinates."""
        return self.factor.scaling.standardised(features) if self.scaled else features

    def penalty(self, total_weight: float) -> Array | None:
        """λ for each coefficient in these coordinates, beside rows of this total weight."""
        ridge = self.factor.ridge
        if ridge is None:
            return None
        roots = ridge.roots if self.scaled else ridge.roots * self.factor.scaling.spreads
        return total_weight * roots * roots

    def all_rows(self, problem: Problem) -> Batch:
        """The problem's rows in these coordinates, as model.py takes them."""
        X = self.factor.scaling.design(problem.features) if self.scaled else problem.X
        if self.factor.rounding.any():
            scaling, X = self.factor.scaling, np.array(X)
            for j in np.flatnonzero(self.factor.rounding):
                unit = scaling.to_scaled(self.to_raw(np.eye(X.shape[1])[j]))
                X[:, j] = X @ self.from_raw(scaling.to_raw(self.factor.without_rounding(unit)))
        weights, total = problem.weights, problem.total_weight
        c = 1 / model.divisor(problem.loss, total)
        return Batch(X, problem.y, c, 1.0 if weights is None else weights, self.penalty(total))

    def few_rows(self) -> Batch:
        """About p rows that have the same gradient as all of them, at every θ."""
        ridge = self.factor.ridge
        if ridge is None:
            return Batch(self.R, self.z, 0.5)
        X = ridge.R if self.scaled else _unscaled(ridge.R, self.factor)
        return Batch(X, ridge.effects, self.multiple / 2, 1.0, self.penalty(1.0))

    def errors(self, theta: Array) -> Array:
        """Rθ − z, for θ or for each of a stack."""
        return theta @ self.R.T - self.z

    def second_derivative(self, direction: Array) -> float:
        """The second derivative of J along a direction d:  dᵀHd."""
        moved = self.R @ direction
        return float(moved @ moved)

    def anchor(self, problem: Problem, theta: Array) -> Anchor:
        factor, root = self.factor, math.sqrt(self.multiple)
        standardised = theta if self.scaled else factor.scaling.to_scaled(theta)
        if not self.unique:
            standardised = factor.without_rounding(standardised)
        residuals, gradient = residuals_and_gradient(problem, factor, standardised)
        errors = gradient[factor.kept] @ factor.inverse
        rest = max(
            _mean_square(problem, factor, standardised, residuals) - float(errors @ errors), 0.0
        )
        return Anchor(theta, root * errors, root * math.sqrt(rest))

    def anchor_at_best(self, problem: Problem, theta: Array, residuals: Array) -> Anchor:
        """The anchor at the best θ, given in the data's own units with its residuals."""
        standardised = self.factor.scaling.to_scaled(theta)
        rest = math.sqrt(
            self.multiple * _mean_square(problem, self.factor, standardised, residuals)
        )
        return Anchor(self.from_raw(theta), np.zeros(len(self.z)), rest)

    def costs(self, thetas: Array, anchor: Anchor) -> Array:
        """J for each row of `thetas`, from p + 1 rows that have the same J as the data."""
        rank, p = self.R.shape
        # The coefficients are the move from the anchor, and a 1 for the anchor's own errors.
        X = np.zeros((rank + 1, p + 1))
        X[:rank, :p], X[:rank, p], X[rank, p] = self.R, anchor.errors, anchor.rest
        costs = np.empty(len(thetas))
        for rows in row_blocks(*thetas.shape):
            moves = np.ones((p + 1, len(costs[rows])))
            np.subtract(thetas[rows].T, anchor.theta[:, None], out=moves[:p])
            costs[rows] = model.cost(moves, X, np.zeros(()), 0.5)
        return costs

    def path_costs(self, problem: Problem, path: Array, anchor: Anchor) -> Array:
        """J along a path.

        A cost far below the anchor's own would be lost in the anchor's rounding. If there is one,
        the rows are read again at that point, and it becomes the anchor.
        """
        costs, anchor_cost = self.costs(path, anchor), _cost_at(anchor)
        candidate = 0 if costs[0] < 1e-3 * anchor_cost else int(costs.argmin())
        while costs[candidate] < 1e-3 * anchor_cost:
            lower = self.anchor(problem, path[candidate].copy())
            if not _cost_at(lower) < anchor_cost:
                break
            costs, anchor_cost = self.costs(path, lower), _cost_at(lower)
            candidate = int(costs.argmin())
        return costs

    def gap(self, errors: Array, reference: Array) -> Array:
        """The size of Rθ − z (or of each in a stack), relative to a reference such as z.

        It compares standardised coefficients, or predictions if θ is not unique. The slopes are
        also measured by themselves, or a large mean of y would hide a wrong slope.
        """
        factor = self.factor
        if self.unique:
            errors, reference = errors @ factor.inverse.T, reference @ factor.inverse.T
        # The floors matter only where the exact coefficients are themselves all but zero.
        root = math.sqrt(self.multiple)
        y_size, y_spread = root * factor.y_size, root * factor.y_spread
        gap = length(errors) / np.maximum(length(reference), 1e-6 * y_size)
        if factor.scaling.intercept and y_spread > 1e-14 * y_size:
            floor = max(1e-4 * y_spread, 1e-7 * y_size)
            slopes = length(errors[..., 1:]) / np.maximum(length(reference[..., 1:]), floor)
            gap = np.maximum(gap, slopes)
        return gap

    def with_divisors(self, factors: Array) -> "Objective":
        """The same J, for standardised features that are each divided by a further factor."""
        return objective_of(self.factor.with_divisors(factors), True, self.multiple)

    def scaling_remark(self, names: tuple[str, ...]) -> str:
        """A sentence for the rare feature that is not divided by its own deviation."""
        factor, first = self.factor, int(self.factor.scaling.intercept)
        if not self.scaled or factor.ridge is None:
            return ""
        limited = factor.ridge.roots[first:] ** 2 > 0.999 * STEEPEST_PENALTY
        if not limited.any():
            return ""
        which = listed([names[first + j] for j in np.flatnonzero(limited)], most=3)
        return f"Standardised, {which} would have too steep a penalty, so the divisor is larger."

    def rescaled(self, scaled: bool) -> "Objective":
        """The same J, for the standardised features or for the data's own."""
        return self if scaled == self.scaled else objective_of(self.factor, scaled, self.multiple)


def make_objective(problem: Problem, scaled: bool) -> Objective:
    factor, total = factorise(problem), problem.total_weight
    if not len(factor.kept):
        raise InputError("Every column of X is zero, so the cost does not depend on theta.")
    if not 1e-120 < factor.y_size < 1e120:
        raise InputError(
            f"{problem.response} is of size {factor.y_size:.0e}, and its squared errors would not "
            "fit in float64. Change its units to bring it between 1e-120 and 1e120."
        )
    if not 1e-30 < total < 1e30:
        raise InputError(
            f"The weights add up to {total:.0e}. Multiply them all by one number, to bring their "
            "sum between 1e-30 and 1e30."
        )
    return objective_of(factor, scaled, 2 * total / model.divisor(problem.loss, total))


def objective_of(factor: Factor, scaled: bool, multiple: float) -> Objective:
    root = math.sqrt(multiple)
    R = root * (factor.R if scaled else _unscaled(factor.R, factor))
    roots = np.linalg.svd(R, compute_uv=False)
    if roots[-1] < 1e-7 * roots[0]:
        roots = _axes(R).roots
    z = root * factor.effects
    return Objective(factor, scaled, multiple, R, z, float(roots[0]), float(roots[-1]))


def _unscaled(R: Array, factor: Factor) -> Array:
    """Rows for standardised coefficients, as rows for those in the data's own units."""
    centre, spread, first = factor.scaling
    R = R.copy()
    R[:, first:] = R[:, first:] * spread + R[:, :1] * centre
    return R


def _mean_square(problem: Problem, factor: Factor, scaled: Array, residuals: Array) -> float:
    """The squared length of the residuals over W, those of ridge's extra rows included."""
    weighted = residuals if problem.weights is None else problem.weights * residuals
    square = float(weighted @ residuals) / problem.total_weight
    if factor.ridge is not None:
        square += float(length(factor.ridge.roots * scaled)) ** 2
    return square


def _cost_at(anchor: Anchor) -> float:
    return (float(anchor.errors @ anchor.errors) + anchor.rest * anchor.rest) / 2


def _axes(R: Array) -> Axes:
    left, roots, right = np.linalg.svd(R, full_matrices=False)
    if roots[-1] >= 1e-7 * roots[0]:
        return Axes(left, roots, right.T)
    # The usual method finds each root only to within rounding of the largest. Jacobi's keeps the
    # small ones that badly scaled columns, such as raw timestamps, give.
    from scipy.linalg.lapack import dgejsv

    roots, directions, left, work, _, _ = dgejsv(
        R.T, joba=2, jobu=0, jobv=0, jobr=0, jobt=0, jobp=0
    )
    roots = np.maximum(roots * (work[0] / work[1]), np.finfo(np.float64).tiny)
    return Axes(left, roots, directions)


def length(vectors: Array) -> Array:
    """The Euclidean length of a vector, or of each row."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
