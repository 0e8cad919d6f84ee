"""Orthogonal polynomials, for poly() and for the contrasts of an ordered factor."""

from typing import NamedTuple

import numpy as np


class Polynomials(NamedTuple):
    """q₀, q₁, ... with z·qₖ = Σⱼ steps[j, k]·qⱼ for j ≤ k + 1, where z = (x − centre) / spread."""

    centre: float
    spread: float
    constant: float  # q₀
    steps: np.ndarray

    def at(self, x: np.ndarray) -> np.ndarray:
        """A column for each degree from 1 up."""
        z = (x - self.centre) / self.spread
        q = np.full((len(x), len(self.steps)), self.constant, order="F")
        for k, step in enumerate(self.steps.T, start=1):
            q[:, k] = (z * q[:, k - 1] - q[:, :k] @ step[:k]) / step[k]
        return q[:, 1:]


def orthonormal(x: np.ndarray, degree: int) -> Polynomials:
    """The polynomials whose values at x are orthonormal, by Gram-Schmidt on z·qₖ."""
    centre = x.mean()
    spread = abs(x - centre).max()
    z = (x - centre) / spread
    q = np.full((len(x), degree + 1), len(x) ** -0.5, order="F")
    steps = np.zeros((degree + 1, degree))
    for k, step in enumerate(steps.T, start=1):
        rest = z * q[:, k - 1]
        for _ in range(2):  # the second pass removes what rounding left of the first
            overlap = rest @ q[:, :k]
            rest -= q[:, :k] @ overlap
            step[:k] += overlap
        step[k] = np.linalg.norm(rest)
        q[:, k] = rest / step[k]
    return Polynomials(centre, spread, q[0, 0], steps)
