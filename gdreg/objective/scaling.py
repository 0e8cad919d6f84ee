"""Standardised features, z = (x − centre) / spread, and coefficients to and from that scale."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gdreg.data.inputs import Array

BLOCK = 2**16  # numbers in a block of rows: few enough to stay in the processor's cache


class Scaling(NamedTuple):
    """Without an intercept to absorb a shift, the centre is 0 and the spread is taken about 0."""

    centre: Array
    spread: Array
    intercept: bool

    @property
    def spreads(self) -> Array:
        """One for each coefficient: the intercept's is 1."""
        return np.concatenate([[1.0], self.spread]) if self.intercept else self.spread

    def standardised(self, features: Array) -> Array:
        return (features - self.centre) / self.spread

    def design(self, features: Array) -> Array:
        """The design matrix on this scale, ones included."""
        Z = np.empty((len(features), self.intercept + len(self.centre)))
        Z[:, : self.intercept] = 1
        for rows in row_blocks(*features.shape):
            Z[rows, self.intercept :] = self.standardised(features[rows])
        return Z

    def predict(self, features: Array, scaled: Array) -> Array:
        """Zθ for standardised coefficients, without building Z."""
        slopes = scaled[self.intercept :] / self.spread
        parts = [(features[rows] - self.centre) @ slopes for rows in row_blocks(*features.shape)]
        return np.concatenate([[], *parts]) + (scaled[0] if self.intercept else 0.0)

    def to_scaled(self, theta: Array) -> Array:
        """The coefficients that give the same predictions from z. θ may be a stack of rows."""
        slopes = theta[..., self.intercept :]
        scaled = theta * self.spreads
        if self.intercept:
            scaled[..., 0] += slopes @ self.centre
        return scaled

    def to_raw(self, scaled: Array) -> Array:
        """Back to the data's own units."""
        theta = scaled / self.spreads
        if self.intercept:
            theta[..., 0] -= theta[..., 1:] @ self.centre
        return theta


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices that cover the rows, so that a pass over the data needs no full copy of it."""
    size = max(min(BLOCK // (columns + 1), 8192), min(4 * columns, 2048))
    return (slice(first, first + size) for first in range(0, rows, size))
