"""Seeded regression problems, on which code is tried in its own convention."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gdreg.check.reference import Array

# Rows and features. No two sizes are alike, so that a wrong count or a wrong axis shows.
_SIZES = ((7, 3), (10, 2), (13, 4), (9, 1))


class Sample(NamedTuple):
    features: Array  # without ones
    y: Array
    theta: Array  # the intercept first
    is_powers: bool = False  # whether the features are x and x², of which the code is given x

    @property
    def design(self) -> Array:
        return with_ones(self.features)

    @property
    def predicted(self) -> Array:
        return self.design @ self.theta

    @property
    def errors(self) -> Array:
        return self.predicted - self.y

    @property
    def r_squared(self) -> float:
        return float(1 - np.mean(self.errors**2) / self.y.var())

    @property
    def best(self) -> Array:
        return least_squares(self.design, self.y)


def with_ones(features: Array) -> Array:
    return np.concatenate([np.ones((len(features), 1)), features], axis=1)


def least_squares(design: Array, y: Array) -> Array:
    return np.asarray(np.linalg.lstsq(design, y, rcond=None)[0], dtype=np.float64)


def ridge_fit(design: Array, y: Array, strengths: ArrayLike) -> Array:
    """`strengths` has the λ of each coefficient, or one for them all."""
    penalty = np.sqrt(strengths) * np.eye(design.shape[1])
    return least_squares(np.vstack([design, penalty]), np.r_[y, np.zeros(len(penalty))])


@cache
def sample(number: int, features: int, rows: int | None = None, seed: int = 0) -> Sample:
    """Sample 1 starts below its answer and sample 2 above, so each gradient is of one sign."""
    m, n = _SIZES[number % len(_SIZES)]
    n = features or max(n, 2)
    m = rows or m + 3 * max(n - 4, 0)
    random = np.random.RandomState([seed, number, n])  # the same in every NumPy version
    data = random.normal(size=(m, n)) * random.uniform(0.7, 1.3, n) + random.uniform(0.3, 0.9, n)
    truth = random.uniform(2, 5, n + 1) * random.choice([-1, 1], n + 1)
    if number in (1, 2):
        data, truth = abs(data), abs(truth) * (1 if number == 1 else -1)
    y = truth[0] + data @ truth[1:] + random.normal(size=m)
    return Sample(data.round(2), y.round(2), random.uniform(0.3, 1.5, n + 1).round(2))


def new_rows(data: Sample) -> Sample:
    """Fewer rows than there are in the sample, with another mean and spread."""
    n = data.features.shape[1]
    features = np.random.RandomState(1).uniform(-1, 3, (n + 2, n)).round(2)
    if data.is_powers:
        features = features[:, :1] ** [1, 2]
    return data._replace(features=features, y=data.y[: n + 2])
