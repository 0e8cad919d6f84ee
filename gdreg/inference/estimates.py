"""A least-squares fit as numbers: the coefficients, their standard errors, and how well it fits.

With weights w, every sum of squares is Σw(…)², and a row of weight 0 does not count as a row.
A statistic that the data leave undefined is NaN, and `notes` says why.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, fdtrc, stdtr, stdtrit

from gdreg.closed_form import Solution, solve
from gdreg.data.inputs import Array, frozen, number_in
from gdreg.data.problem import Problem
from gdreg.inference.geometry import determined
from gdreg.objective.dependence import EPS
from gdreg.objective.factor import Factor
from gdreg.support.display import listed
from gdreg.validation.held_out import length

ROUNDING = 4 * EPS  # a residual below this share of the numbers that it came from counts as 0


@dataclass(frozen=True, eq=False, repr=False)
class Estimates:
    problem: Problem
    factor: Factor
    theta: Array  # NaN for an aliased column: one that the columns before it determine
    fitted: Array
    residuals: Array  # y − fitted, unweighted
    unexplained: float  # √SSE. Roots are kept because the square of 1e200 is out of range

    @property
    def nobs(self) -> int:
        """m, the number of rows that count."""
        weights = self.problem.weights
        return len(self.problem.y) if weights is None else int(np.count_nonzero(weights))

    @property
    def rank(self) -> int:
        """p, the number of coefficients that were estimated."""
        return len(self.factor.kept)

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def df_model(self) -> int:
        return self.rank - self.problem.intercept

    @property
    def effects(self) -> Array:
        """One for each kept column. Its square is how far the SSE falls when that column joins."""
        return self.factor.effects * math.sqrt(self.problem.total_weight)

    @property
    def explained(self) -> float:
        """√(SST − SSE)."""
        return 0.0 if self.constant_y else length(self.effects[self.problem.intercept :])

    @property
    def constant_y(self) -> bool:
        """Whether SST is 0."""
        return self.factor.y_spread <= ROUNDING * abs(self.factor.y_mean)

    @property
    def sse(self) -> float:
        """Σ(y − fitted)²."""
        return self.unexplained * self.unexplained

    @property
    def sst(self) -> float:
        """Σ(y − ȳ)², or Σy² without an intercept."""
        return self.explained * self.explained + self.sse

    @property
    def r_squared(self) -> float:
        """1 − SSE / SST."""
        return ratio(self.explained, math.hypot(self.explained, self.unexplained)) ** 2

    @property
    def adjusted_r_squared(self) -> float:
        return 1 - (1 - self.r_squared) * ratio(self.df_model + self.df_residual, self.df_residual)

    @property
    def sigma(self) -> float:
        """The residual standard error:  σ = √(SSE / (m − p))."""
        return ratio(self.unexplained, math.sqrt(self.df_residual))

    @property
    def standard_errors(self) -> Array:
        """The roots of the diagonal of σ²(XᵀX)⁻¹."""
        errors = np.hypot.reduce(self._covariance_root, axis=0, initial=0)
        return np.where(np.isnan(self.theta), np.nan, errors)

    @property
    def _covariance_root(self) -> Array:
        """A matrix A with AᵀA = σ²(XᵀX)⁻¹. An aliased coefficient's column is 0."""
        scaling, kept = self.factor.scaling, self.factor.kept
        # (ZᵀZ)⁻¹ = R⁻¹R⁻ᵀ / m, and each column of R⁻¹ changes units as a θ does.
        root = np.zeros((self.rank, len(self.theta)))
        root[:, kept] = self.factor.inverse.T * (self.sigma / math.sqrt(self.problem.total_weight))
        return scaling.to_raw(root)

    @property
    def log_likelihood(self) -> float:
        """With normal errors of variance σ²/w, at the σ² that is most likely, SSE / m."""
        if not self.unexplained:
            return math.nan
        m, weights = self.nobs, self.problem.weights
        log_weights = 0.0 if weights is None else float(np.log(weights[weights > 0]).sum())
        log_variance = 2 * math.log(self.unexplained) - math.log(m)
        return (log_weights - m * (math.log(2 * math.pi) + log_variance + 1)) / 2

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        notes = []
        if self.rank < len(self.theta):
            notes.append(f"Not estimated: {self.factor.dependencies(self.problem.names)}.")
        kept = self.factor.kept
        if collinear := [
            self.problem.names[j] for i, j in enumerate(kept) if self.factor.R[i, j] < 1e-6
        ]:
            notes.append(
                f"Nearly collinear: earlier terms give {listed(collinear)} to six digits or more, "
                "so R may report NA. If the difference is only rounding in the data, these "
                "estimates mean nothing: drop the term."
            )
        if not self.problem.intercept:
            notes.append(
                "There is no intercept, so R-squared and F are uncentred: they compare the fit "
                "with 0, not with the mean. Do not compare them with those of a fit that has one."
            )
        if self.constant_y:
            notes.append(
                f"{self.problem.response} is constant. There is no variation to explain, so "
                "R-squared and the tests are undefined."
            )
        if not self.df_residual:
            notes.append(
                "There are as many coefficients as rows, so the fit passes through every row. "
                "None is left to measure the noise, so standard errors and tests are undefined."
            )
        elif not self.unexplained and not self.constant_y:
            notes.append(
                "The fit is perfect: the residuals are 0 but for rounding, so tests are undefined."
            )
        return notes


def estimate(problem: Problem) -> Estimates:
    """Solve the problem with the engine's solver, on the rows that count."""
    counts = has_weight(problem)
    counted = problem if counts.all() else problem.keep_rows(counts)
    if counted.weights is not None:  # θ depends only on their ratios, and these cannot overflow
        counted = replace(counted, weights=counted.weights / counted.weights.max())
    solution = solve(counted)
    theta, factor = solution.theta, solution.factor
    residuals = np.zeros(len(counts))
    if not _perfect(counted, solution):
        residuals[counts] = solution.residuals
    fitted = problem.y - residuals

    others = problem.features[~counts]  # rows of weight 0 are predicted, as new rows are
    fitted[~counts] = np.where(determined(factor, others), problem.evaluate(theta, others), np.nan)
    residuals[~counts] = problem.y[~counts] - fitted[~counts]

    estimated = np.full(len(theta), np.nan)
    estimated[factor.kept] = theta[factor.kept]
    unexplained = length(weighted(problem, residuals))
    return Estimates(
        problem, factor, frozen(estimated), frozen(fitted), frozen(residuals), unexplained
    )


def _perfect(problem: Problem, solution: Solution) -> bool:
    """Whether the residuals are only the rounding in y and in the terms that add up to it."""
    theta, residuals, factor = solution
    if len(factor.kept) == len(residuals):
        return True
    root_m, size = math.sqrt(problem.total_weight), factor.y_size
    # Any more is taken as noise in the data, even where x is a timestamp and the terms are huge.
    if length(weighted(problem, residuals)) / root_m > 1e-11 * size:
        return False
    residuals = solve(replace(problem, y=residuals)).residuals  # less the solver's own rounding
    centre, spread, first = factor.scaling
    size += np.abs(theta[first:]) @ np.hypot(centre, spread)
    return bool(length(weighted(problem, residuals)) / root_m <= ROUNDING * size)


def has_weight(problem: Problem) -> NDArray[np.bool_]:
    """Which rows count: all but those of weight 0."""
    return np.full(len(problem.y), True) if problem.weights is None else problem.weights > 0


def weighted(problem: Problem, residuals: Array) -> Array:
    """√w × residual: on this scale every row has the same variance."""
    if problem.weights is None:
        return residuals
    return np.where(problem.weights > 0, np.sqrt(problem.weights) * residuals, 0.0)


def ratio(top: float, bottom: float) -> float:
    """NaN where the bottom is 0."""
    return top / bottom if bottom else math.nan


def t_tests(fit: Estimates) -> tuple[Array, Array, Array]:
    """Each coefficient's standard error, t = θ / error, and two-sided p-value."""
    errors = fit.standard_errors
    t = fit.theta / np.where(errors > 0, errors, np.nan)
    return errors, t, 2 * stdtr(fit.df_residual, -np.abs(t))


def f_test(fit: Estimates, explained: float, df: int) -> tuple[float, float]:
    """F = (explained² / df) / σ², and its p-value."""
    root = ratio(explained, fit.sigma)
    statistic = ratio(root * root, df)
    return statistic, float(fdtrc(df, fit.df_residual, statistic))


def t_multiplier(fit: Estimates, level: float) -> float:
    """How many standard errors an interval of this level reaches to each side."""
    tail, df = (1 - number_in(level, "level", 0, 1)) / 2, fit.df_residual
    if not df:
        return math.nan
    t = -stdtrit(df, tail)
    # Older versions of SciPy give only 8 digits of t. One step of Newton's method gives the rest.
    density = math.exp(-(df + 1) / 2 * math.log1p(t * t / df) - betaln(df / 2, 0.5)) / math.sqrt(df)
    return float(t + (stdtr(df, -t) - tail) / density)
