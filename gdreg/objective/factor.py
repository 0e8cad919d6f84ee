"""The factor R of a problem, with RᵀR = (ZᵀZ + Λ) / m, where Λ holds any ridge penalty.

Z is the design matrix with standardised features. R holds all that the curvature of J and the
normal equation need to know about X: its scale, its shape, and which columns add nothing new.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.objective.dependence import Independent, drop_dependent
from gdreg.objective.scaling import Scaling
from gdreg.objective.triangle import Triangle, make_triangle, moments
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError

# A penalty on a feature with tiny values would make J very steep once that feature is standardised.
# So scaling stops where the penalty curves J this many times as much as a standardised feature.
STEEPEST_PENALTY = 1e6
MOST_PENALISED = 8000  # features: R is then square, and several arrays of its size are made


class Ridge(NamedTuple):
    """The two parts that R is made of, if there is a penalty."""

    R: Array  # of the data alone
    effects: Array
    roots: Array  # √(λ / m) for each standardised coefficient; 0 for the intercept


class Factor(NamedTuple):
    scaling: Scaling
    R: Array  # one row for each independent column, one column for each coefficient
    kept: NDArray[np.intp]  # the independent columns; as in R, the earlier of two is kept
    inverse: Array  # of R[:, kept]
    effects: Array  # z, such that the best standardised θ has Rθ = z
    y_mean: float  # 0 without an intercept
    y_spread: float  # about y_mean
    well_conditioned: bool
    deviations: Array  # of each feature
    rounding: Array  # for a column set aside as single-precision rounding, its size; else 0
    ridge: Ridge | None = None

    @property
    def y_size(self) -> float:
        """The root mean square of y; 1 if y is all zeros."""
        return math.hypot(self.y_mean, self.y_spread) or 1.0

    def back_solve(self, right: Array) -> Array:
        """The standardised θ with Rθ = right, and 0 for each dependent column."""
        theta = np.zeros(self.R.shape[1])
        theta[self.kept] = self.inverse @ right
        return theta

    def with_divisors(self, factors: Array) -> "Factor":
        """The same problem, with each standardised feature divided by a further factor."""
        scaling = self.scaling._replace(spread=self.scaling.spread * factors)
        each = scaling.spreads / self.scaling.spreads
        ridge = self.ridge
        if ridge is not None:
            ridge = ridge._replace(R=ridge.R / each, roots=ridge.roots / each)
        inverse = self.inverse * each[self.kept, None]
        return self._replace(scaling=scaling, R=self.R / each, inverse=inverse, ridge=ridge)

    def without_rounding(self, scaled: Array) -> Array:
        """The same predictions from columns that are not single-precision repeats of others.

        Such a column counts as an exact repeat, so the rows must not be read through it.
        """
        return self.back_solve(self.R @ scaled) if self.rounding.any() else scaled

    def dependencies(self, names: tuple[str, ...]) -> str:
        """Each dependent column in words, with the columns that it repeats."""
        sentences = []
        dependent = np.setdiff1d(np.arange(len(names)), self.kept)
        for j in dependent[:8]:
            parts = np.abs(self.back_solve(self.R[:, j]))
            # Rounding in column j shows most in the parts of columns that are nearly dependent.
            least = np.full(len(parts), 1e-6 * parts.max(initial=0))
            noise = self.rounding[j] * np.linalg.norm(self.inverse, axis=1)
            least[self.kept] += np.minimum(noise, parts.max(initial=0) / 100)
            sources = [names[k] for k in np.flatnonzero(parts > least)]
            if not sources or (self.scaling.intercept and sources == [names[0]]):
                sentences.append(f"{names[j]} is constant")
            else:
                but = ", but for single-precision rounding" if self.rounding[j] else ""
                sentences.append(f"{names[j]} can be computed from {listed(sources)}{but}")
        if len(dependent) > 8:
            sentences.append(f"and {len(dependent) - 8:,} more are dependent")
        return "; ".join(sentences)

    def why_not_unique(self, problem: Problem) -> str:
        """The dependent columns. If too few rows are the cause, a long list is left out."""
        m, p = len(problem.y), len(problem.names)
        if m >= p or problem.ridge:
            return self.dependencies(problem.names)
        too_few = f"there are only {counted(m, 'row')} for {p:,} coefficients"
        if m == 1:
            too_few = f"there is only 1 row for {p:,} coefficients"
        if p - len(self.kept) > 2:
            return too_few
        return f"{too_few}, so {self.dependencies(problem.names)}"


def factorise(problem: Problem) -> Factor:
    triangle = make_triangle(problem)
    if problem.ridge:
        return penalised(triangle, penalty_roots(problem, triangle))
    if triangle.inverse is not None:
        p = len(triangle.inverse)
        return _factor(
            triangle, Independent(triangle.rows, np.arange(p), triangle.inverse, np.zeros(p))
        )
    return _factor(triangle, drop_dependent(triangle.rows, triangle.sizes, problem.features))


def penalty_roots(problem: Problem, triangle: Triangle | None = None) -> Array:
    """√λ for each slope in the data's own units. Unlike λ, it cannot overflow.

    The problem's triangle, if it is at hand, saves a pass over the rows.
    """
    root = math.sqrt(problem.ridge)
    if not problem.ridge_scaled:
        return np.full(problem.features.shape[1], root)
    if triangle is not None and problem.intercept and problem.weights is None:
        return root * triangle.deviations
    return root * moments(replace(problem, intercept=True, weights=None))[1][:-1]


def penalised(triangle: Triangle, roots: Array) -> Factor:
    """Ridge is least squares with one more row for each slope, which holds √λ, and has y = 0.

    `roots` is √λ for each slope, in the data's own units. The cost does not depend on the number
    of rows, so one triangle serves any number of penalties.
    """
    centre, spread, first = triangle.scaling
    if len(roots) > MOST_PENALISED:
        raise InputError(
            f"With ridge, the curvature of {len(roots):,} features would take too long to "
            f"find; the limit is {MOST_PENALISED:,}. normal_equation has no such limit where the "
            "columns are over twice the rows."
        )
    roots = roots / math.sqrt(triangle.total_weight)
    wider = np.maximum(spread, roots / math.sqrt(STEEPEST_PENALTY))
    data = triangle.rows.copy()
    data[:, first:-1] *= spread / wider
    triangle = triangle._replace(scaling=Scaling(centre, wider, first), rows=data)
    roots = np.concatenate([np.zeros(int(first)), roots / wider])
    stacked = np.vstack([data, np.eye(len(roots), len(roots) + 1) * roots[:, None]])
    columns = drop_dependent(np.asarray(np.linalg.qr(stacked, mode="r")), triangle.sizes)
    ridge = Ridge(data[:, :-1], triangle.in_units_of_y(data), roots)
    return _factor(triangle, columns, ridge)


def _factor(triangle: Triangle, columns: Independent, ridge: Ridge | None = None) -> Factor:
    return Factor(
        triangle.scaling, columns.rows[:, :-1], columns.kept, columns.inverse,
        triangle.in_units_of_y(columns.rows), triangle.y_mean, triangle.y_spread,
        triangle.inverse is not None, triangle.deviations, columns.rounding, ridge,
    )  # fmt: skip
