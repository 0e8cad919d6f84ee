"""Where batch descent will be after k steps, worked out from the curvature alone.

Along an axis of the bowl with curvature λ, each step multiplies the offset by 1 − αλ. With
momentum β the offset is A(1 − s)ᵏ + B(1 − t)ᵏ, where s and t solve s² − (1 − β + αλ)s + αλ = 0.
"""

import math
from typing import NamedTuple

import numpy as np

from gdreg.data.inputs import Array
from gdreg.objective.bowl import Bowl

AGREEMENT = 1e-6  # the relative gap at which descent agrees with the exact answer


class Forecast(NamedTuple):
    bowl: Bowl
    axes: Array
    roots: Array  # √λ along each axis
    start: Array  # the offset along each axis at step 0

    def agrees(self, alpha: float, momentum: float, steps: float) -> bool:
        """Whether descent has come to rest at the answer, and is not just swinging through it."""
        with np.errstate(all="ignore"):
            a = alpha * self.roots * self.roots + 0j
            b = 1 - momentum + a
            t = (b + np.sqrt(b * b - 4 * a) + 1e-9 * b) / 2  # nudged so that s and t never meet
            s = a / t
            share = (t - a) / (t - s)
            parts = np.stack([share * _power(s, steps), (1 - share) * _power(t, steps)])
            left = parts.sum(axis=0).real
            swing = np.abs(parts).sum(axis=0) if momentum else left
            gaps = self.bowl.gap(
                np.stack([left, swing]) * self.start @ self.axes.T, self.bowl.factor.effects
            )
        return bool(gaps.max() <= 0.999 * AGREEMENT)  # the margin is for rounding in the run

    def steps_needed(self, alpha: float, momentum: float = 0.0) -> float:
        """The steps to agreement, as a whole number; infinity if descent never gets there."""
        if self.agrees(alpha, momentum, 0):
            return 0
        if alpha >= self.bowl.alpha_limit(momentum):
            return math.inf
        few, enough = 0, 1
        while not self.agrees(alpha, momentum, enough):
            few, enough = enough, 4 * enough
            if enough > 1e300:
                return math.inf
        while enough - few > max(1, enough >> 40):
            middle = (few + enough) // 2
            few, enough = (
                (few, middle) if self.agrees(alpha, momentum, middle) else (middle, enough)
            )
        return enough


def make_forecast(bowl: Bowl, start: Array | None = None) -> Forecast:
    """`start` is in the data's own units, and is zeros if left out."""
    axes, roots = bowl.axes
    theta = np.zeros(bowl.R.shape[1]) if start is None else bowl.from_raw(start)
    return Forecast(bowl, axes, roots, bowl.offset(theta) @ axes)


def _power(s: Array, k: float) -> Array:
    """(1 − s)ᵏ, also where s is too small for 1 − s to differ from 1."""
    return np.where(np.abs(s) < 1e-8, np.exp(-s * float(k)), (1 - s) ** float(k))
