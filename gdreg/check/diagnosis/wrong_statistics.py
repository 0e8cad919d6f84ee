"""Wrong formulas for scaling, simple regression and inference."""

from typing import Any

import numpy as np
from numpy.linalg import inv

from gdreg.check import reference
from gdreg.check.diagnosis.findings import Finding, convention
from gdreg.check.diagnosis.quantities import Quantities
from gdreg.check.diagnosis.wrong_fits import GRID, SUM_FIRST, Mistake, grid

_CORRELATION = "1 - SSE/SST only for a least-squares fit with an intercept, on its own data"
_SCALED = "the mean is subtracted and the divisor is the standard deviation"


def _scaled(q: Quantities, centre: Any, spread: Any) -> Any:
    return np.column_stack([q.X[:, 0], (q.features - centre) / spread])


def _wrong_axis(text: str, axis: int | None) -> list[Mistake]:
    """The statistics along `axis`: of the features or of all X, with the ones kept or not."""

    def make(q: Quantities, first: int, keep_ones: bool) -> Any:
        part = q.X[:, first:]
        Z = (q.X - part.mean(axis, keepdims=True)) / part.std(axis, keepdims=True)
        return np.column_stack([q.X[:, 0], Z[:, 1:]]) if keep_ones else Z

    return [
        (text, lambda q: make(q, 1, True)),
        (text, lambda q: make(q, 0, True)),
        (text, lambda q: make(q, 0, False)),
    ]


def _while_overwriting(q: Quantities) -> Any:
    Z = q.X.copy()
    for row in Z:
        row[1:] = (row[1:] - Z[:, 1:].mean(axis=0)) / Z[:, 1:].std(axis=0)
    return Z


MISTAKES: dict[str, list[Mistake]] = {
    "standardize": [
        *_wrong_axis("The statistics are taken over the wrong axis: by row, not by column.", 1),
        *_wrong_axis("The statistics are over the whole array, with no axis, not by column.", None),
        (
            "The mean and standard deviation are worked out again after part of the column has "
            "been overwritten with scaled values, so each row is scaled by different ones.",
            _while_overwriting,
        ),
        ("The mean is never subtracted.", lambda q: _scaled(q, 0, q.features.std(0))),
        ("X comes back unchanged: the scaled values are not stored.", lambda q: q.X),
        (
            "It subtracts the median, not the mean.",
            lambda q: _scaled(q, np.median(q.features, 0), q.features.std(0)),
        ),
        (
            "One mean is taken over all the features, with no axis, not one for each column.",
            lambda q: _scaled(q, q.features.mean(), q.features.std(0)),
        ),
        (
            convention("scaling is min-max", _SCALED, "Each feature runs from 0 to 1."),
            lambda q: _scaled(q, q.features.min(0), np.ptp(q.features, axis=0)),
        ),
    ],
    "simple_regression": [
        (
            convention("the slope comes first", "the intercept does", "The two are swapped."),
            lambda q: q.theta[::-1],
        ),
        ("It returns only the slope, not (intercept, slope).", lambda q: q.theta[1]),
    ],
    "intercept": [
        ("It is just the mean of y: the slope's share is left out.", lambda q: q.y.mean()),
        ("The means of x and y have swapped.", lambda q: q.x.mean() - q.theta[1] * q.y.mean()),
        ("The mean of x is not multiplied by the slope.", lambda q: q.y.mean() - q.x.mean()),
    ],
    "slope": [
        ("x and y are not centred on their means.", lambda q: q.x @ q.y / (q.x @ q.x)),
        ("It divides by the spread of y, not that of x.", lambda q: q.dx @ q.dy / q.sst),
        (
            "It has the sum of the squares of x where the square of the sum belongs.",
            lambda q: q.m * q.dx @ q.dy / ((q.m - 1) * q.x @ q.x),
        ),
        ("It is the correlation of x and y.", lambda q: np.corrcoef(q.x, q.y)[0, 1]),
    ],
    "r_squared": [
        ("SST is uncentred: y is not taken about its mean.", lambda q: 1 - q.sse / (q.y @ q.y)),
        (
            f"It is the squared correlation of y and predicted, which equals {_CORRELATION}.",
            lambda q: np.corrcoef(q.y, q.h)[0, 1] ** 2,
        ),
        ("It is the correlation of y and predicted.", lambda q: np.corrcoef(q.y, q.h)[0, 1]),
        (
            f"It is the explained sum of squares over SST, which equals {_CORRELATION}.",
            lambda q: np.sum((q.h - q.y.mean()) ** 2) / q.sst,
        ),
        (
            f"It is a ratio of variances, which equals {_CORRELATION}.",
            lambda q: q.h.var() / q.y.var(),
        ),
        (
            "It uses the residuals' variance, which drops their mean.",
            lambda q: 1 - q.e.var() / q.y.var(),
        ),
        (
            "It is SSE/SST, the share left unexplained: 1 minus the right value.",
            lambda q: q.sse / q.sst,
        ),
        ("The residuals are not squared.", lambda q: 1 + q.e.sum() / q.sst),
        (SUM_FIRST, lambda q: 1 - q.e.sum() ** 2 / q.sst),
        ("It sums absolute values, not squares.", lambda q: 1 - abs(q.e).sum() / abs(q.dy).sum()),
        (GRID, lambda q: 1 - np.sum(grid(q) ** 2) / q.sst),
        (
            "SST is taken about the mean of predicted, not the mean of y.",
            lambda q: 1 - q.sse / np.sum((q.y - q.h.mean()) ** 2),
        ),
        (
            "The denominator measures the spread of predicted, not that of y.",
            lambda q: 1 - q.sse / np.sum((q.h - q.y.mean()) ** 2),
        ),
    ],
    "residual_standard_error": [
        ("It is the residuals' standard deviation about their own mean.", lambda q: q.e.std()),
        (
            "It is the residuals' standard deviation about their own mean.",
            lambda q: q.e.std(ddof=1),
        ),
        ("It subtracts the residuals' mean before squaring.", lambda q: q.e.std(ddof=q.p)),
        (SUM_FIRST, lambda q: abs(q.e.sum()) / np.sqrt(q.m - q.p)),
        ("The residuals are not squared.", lambda q: np.sqrt(q.e.sum() / (q.m - q.p))),
        ("The residuals are not squared.", lambda q: np.sqrt(-q.e.sum() / (q.m - q.p))),
        ("The residuals are not squared.", lambda q: np.sqrt(abs(q.e).sum() / (q.m - q.p))),
        (GRID, lambda q: np.sqrt(np.sum(grid(q) ** 2) / (q.m - q.p))),
    ],
    "slope_t_statistic": [
        ("It is the slope, not divided by its standard error.", lambda q: q.theta[1]),
        ("It is the slope's standard error, not the t statistic.", lambda q: q.s / np.sqrt(q.sxx)),
        (
            "It divides by the slope's variance, not by its root.",
            lambda q: q.theta[1] * q.sxx / q.s**2,
        ),
        (
            "It is the t statistic of the intercept, not of the slope.",
            lambda q: q.theta[0] / q.s / np.sqrt(inv(q.X.T @ q.X)[0, 0]),
        ),
        (
            "The residuals leave out the intercept.",
            lambda q: q.theta[1] * np.sqrt(q.sxx * (q.m - 2) / np.sum((q.e - q.theta[0]) ** 2)),
        ),
    ],
    "leverage": [
        ("It is the whole hat matrix, not its diagonal.", lambda q: q.X @ np.linalg.pinv(q.X)),
        (
            Finding("Every entry is 1.", guess="Does it add up whole rows of an m x m matrix?"),
            lambda q: np.ones(q.m),
        ),
        ("It is the diagonal of the inverse of X^T X alone.", lambda q: np.diag(inv(q.X.T @ q.X))),
        ("X^T X is never inverted.", lambda q: np.diag(q.X @ q.X.T @ q.X @ q.X.T)),
        ("The inverse of X^T X is left out.", lambda q: (q.X**2).sum(axis=1)),
        (
            "It is a row of the hat matrix, not its diagonal.",
            lambda q: q.X[0] @ np.linalg.pinv(q.X),
        ),
        ("The intercept's share, 1/m, is missing.", lambda q: q.hat - 1 / q.m),
        ("It uses the formula for one feature.", lambda q: 1 / q.m + q.dx**2 / q.sxx),
    ],
    "cooks_distance": [
        (
            "s is computed without the row in question (as for DFFITS), not from all the rows.",
            lambda q: (
                reference.cooks_distance(q.X, q.y)
                * q.s**2
                * (q.m - q.p - 1)
                / (q.sse - q.e**2 / (1 - q.hat))
            ),
        ),
    ],
}
