"""How much each row pulls on the fit, without ever building the m × m hat matrix H."""

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.inference.estimates import Estimates, estimate, has_weight, ratio, weighted
from gdreg.inference.geometry import squared_distances, whitened
from gdreg.objective.dependence import EPS


def influence(fit: Estimates) -> dict[str, Array]:
    """broom's columns. A row of leverage 1 is fitted whatever its y, so its last two are NaN."""
    hat, free = _leverages(fit)
    standardised = _standardised(fit, free)
    # D = r²h / (p(1 − h))
    cooks = standardised**2 * hat / free * ratio(1, fit.rank)
    return {
        ".fitted": fit.fitted,
        ".resid": fit.residuals,
        ".hat": hat,
        ".cooksd": cooks,
        ".std.resid": np.where(has_weight(fit.problem), standardised, np.nan),
    }


def studentised(fit: Estimates) -> Array:
    """t = e / (σ√(1 − h)), with the σ of the fit that leaves that row out."""
    return _studentised(fit, _leverages(fit)[1])


def dffits(fit: Estimates) -> Array:
    """t·√(h / (1 − h)): how many standard errors a row moves its own fitted value."""
    hat, free = _leverages(fit)
    return _studentised(fit, free) * np.sqrt(hat / free)


def _standardised(fit: Estimates, free: Array) -> Array:
    """r = e / (σ√(1 − h))."""
    return weighted(fit.problem, fit.residuals) / (fit.sigma or np.nan) / np.sqrt(free)


def _studentised(fit: Estimates, free: Array) -> Array:
    df, problem = fit.df_residual, fit.problem
    if df < 2:
        return np.full(len(free), np.nan)
    r = np.where(has_weight(problem), _standardised(fit, free), np.nan)
    rest = 1 - r * r / df  # the share of the SSE that is left without each row
    for row in np.flatnonzero(rest < 1e-4):  # subtracting has lost its digits
        others = estimate(problem.keep_rows(np.arange(len(r)) != row))
        rest[row] = (others.unexplained / fit.unexplained) ** 2
    with np.errstate(divide="ignore"):  # infinite, if the other rows are fitted perfectly
        return r * np.sqrt((df - 1) / df / rest)


def _leverages(fit: Estimates) -> tuple[Array, Array]:
    """h, and 1 − h with NaN in place of 0."""
    problem = fit.problem
    weights = np.ones(len(problem.y)) if problem.weights is None else problem.weights
    shares = weights / problem.total_weight
    # h = w·xᵀ(XᵀWX)⁻¹x
    hat = np.where(shares > 0, squared_distances(fit.factor, problem.features), 0.0) * shares
    free = 1 - hat
    if len(extreme := np.flatnonzero(free < 1e-4)):
        free[extreme] = _off_diagonal_squares(fit, shares, extreme) / hat[extreme]
        hat[extreme] = 1 - free[extreme]
    free[free == 0] = np.nan
    return hat, free


def _off_diagonal_squares(fit: Estimates, shares: Array, extreme: NDArray[np.intp]) -> Array:
    """h(1 − h) for rows whose h is so near 1 that subtracting would leave only rounding.

    H² = H, so it is also the sum of the squares of the other entries in that row of H. No more
    than p rows can be this extreme.
    """
    features, total = fit.problem.features, np.zeros(len(extreme))
    if not fit.df_residual:
        return total
    own = np.vstack([block for _, block in whitened(fit.factor, features[extreme])])
    own *= np.sqrt(shares[extreme, None])
    for rows, block in whitened(fit.factor, features):
        entries = (block * np.sqrt(shares[rows, None])) @ own.T
        inside = np.flatnonzero((rows.start <= extreme) & (extreme < rows.stop))
        entries[extreme[inside] - rows.start, inside] = 0
        total += np.einsum("ij,ij->j", entries, entries)
    noise = 10 * EPS * np.abs(fit.factor.inverse).sum(axis=0).max()
    return np.where(total > max(10 * EPS, noise**2), total, 0.0)
