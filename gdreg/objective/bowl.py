"""J at any θ without touching the rows.

With XᵀX / m = RᵀR, the cost is J(θ) = ½‖Rθ − z‖² + a constant. The vector w = Rθ − z is called
the offset: it is the part of the errors that a better θ could remove, and ∇J = Rᵀw.
"""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.objective.factor import Factor, factorise
from gdreg.objective.residuals import residuals_and_gradient
from gdreg.objective.scaling import row_blocks
from gdreg.support.errors import InputError


class Point(NamedTuple):
    """A θ at which the cost and the offset were computed from the rows themselves."""

    theta: Array
    cost: float
    offset: Array


@dataclass(frozen=True, eq=False)
class Bowl:
    """J in one set of coordinates: those of the standardised features, or the data's own."""

    factor: Factor
    scaled: bool
    R: Array
    steep: float  # √L; roots are kept because L itself overflows for features near 1e200
    flat: float  # √μ

    @property
    def unique(self) -> bool:
        """Whether the bowl has one lowest point, and not a whole line of them."""
        return self.R.shape[0] == self.R.shape[1]

    @property
    def condition_number(self) -> float:
        return (self.steep / self.flat) * (self.steep / self.flat)

    def alpha_limit(self, momentum: float = 0.0) -> float:
        """Batch descent diverges above 2(1 + β) / L."""
        return 2 * (1 + momentum) / self.steep / self.steep

    def limit_in_words(self, momentum: float = 0.0) -> str:
        """The limit's formula and its first three digits, even if no float can hold them."""
        limit = self.alpha_limit(momentum) or Decimal(2 + 2 * momentum) / Decimal(self.steep) ** 2
        return f"{'2(1 + momentum)/L' if momentum else '2/L'} = {limit:.3g}"

    def from_raw(self, theta: Array) -> Array:
        """θ, or a stack of them, from the data's own units into the bowl's coordinates."""
        return self.factor.scaling.to_scaled(theta) if self.scaled else theta

    def to_raw(self, theta: Array) -> Array:
        return self.factor.scaling.to_raw(theta) if self.scaled else theta

    def features(self, features: Array) -> Array:
        """Rows of features, from the data's own units into the bowl's coordinates."""
        return self.factor.scaling.standardised(features) if self.scaled else features

    def design(self, problem: Problem) -> Array:
        """The design matrix in the bowl's coordinates."""
        return self.factor.scaling.design(problem.features) if self.scaled else problem.X

    def offset(self, theta: Array) -> Array:
        return theta @ self.R.T - self.factor.effects

    def point(self, problem: Problem, theta: Array) -> Point:
        factor = self.factor
        scaled = theta if self.scaled else factor.scaling.to_scaled(theta)
        residuals, gradient = residuals_and_gradient(problem, factor, scaled)
        cost = float(residuals @ residuals) / (2 * len(residuals))
        return Point(theta, cost, gradient[factor.kept] @ factor.inverse)

    def costs(self, thetas: Array, about: Point) -> Array:
        """J for each row of `thetas`, by the expansion J + wᵀu + ½‖u‖², where u = R(θ − θ₀).

        It is exact for any θ₀. One of low cost keeps the digits of costs near a perfect fit.
        """
        costs = np.empty(len(thetas))
        for rows in row_blocks(*thetas.shape):
            u = self.R @ np.subtract(thetas[rows].T, about.theta[:, None], order="C")
            costs[rows] = about.cost + about.offset @ u + np.einsum("ij,ij->j", u, u) / 2
        return np.maximum(costs, 0, out=costs)

    def gap(self, offset: Array, reference: Array) -> Array:
        """The relative size of an offset (or of each in a stack) beside Rθ = `reference`.

        It compares standardised coefficients, or predictions if θ is not unique. The slopes are
        also measured by themselves, or a large mean of y would hide a wrong slope.
        """
        factor = self.factor
        if self.unique:
            offset, reference = offset @ factor.inverse.T, reference @ factor.inverse.T
        # The floors matter only where the exact coefficients are themselves all but zero.
        y_size = factor.y_size
        gap = length(offset) / np.maximum(length(reference), 1e-6 * y_size)
        if factor.scaling.intercept and factor.y_spread > 1e-14 * y_size:
            floor = max(1e-4 * factor.y_spread, 1e-7 * y_size)
            slopes = length(offset[..., 1:]) / np.maximum(length(reference[..., 1:]), floor)
            gap = np.maximum(gap, slopes)
        return gap

    @cached_property
    def axes(self) -> tuple[Array, Array]:
        """The bowl's principal axes, as columns in the space of offsets, and √λ along each."""
        return _axes(self.R)


def make_bowl(problem: Problem, scaled: bool, factor: Factor | None = None) -> Bowl:
    factor = factor or factorise(problem)
    if not len(factor.kept):
        raise InputError("Every column of X is zero, so the cost does not depend on theta.")
    y_size = factor.y_size
    if not 1e-120 < y_size < 1e120:
        raise InputError(
            f"{problem.response} is of size {y_size:.0e}, and its squared errors would not fit in "
            "float64. Change its units to bring it between 1e-120 and 1e120."
        )
    R = factor.R
    if not scaled:
        centre, spread, first = factor.scaling
        R = R.copy()
        R[:, first:] = R[:, first:] * spread + R[:, :1] * centre
    roots = np.linalg.svd(R, compute_uv=False)
    if roots[-1] < 1e-7 * roots[0]:
        roots = _axes(R)[1]
    return Bowl(factor, scaled, R, float(roots[0]), float(roots[-1]))


def _axes(R: Array) -> tuple[Array, Array]:
    axes, roots, _ = np.linalg.svd(R, full_matrices=False)
    if roots[-1] < 1e-7 * roots[0]:
        # The usual method finds each root only to within rounding of the largest. Jacobi's keeps
        # the small ones that badly scaled columns, such as raw timestamps, give.
        from scipy.linalg.lapack import dgejsv

        roots, _, axes, work, _, _ = dgejsv(R.T, joba=2, jobu=3, jobv=0, jobr=0, jobt=0, jobp=0)
        roots = np.maximum(roots * (work[0] / work[1]), np.finfo(np.float64).tiny)
    return axes, roots


def length(vectors: Array) -> Array:
    """The Euclidean length of a vector, or of each row."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
