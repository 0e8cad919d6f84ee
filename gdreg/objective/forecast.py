"""Where batch descent will be after k steps, worked out from the curvature alone.

Along a principal axis of J with curvature h, a plain step multiplies the error by 1 − αh. With
momentum there are two such factors, and the error is A(1 − s)ᵏ + B(1 − t)ᵏ. They are complex
numbers where θ swings to and fro.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gdreg.data.inputs import Array
from gdreg.objective.quadratic import Objective

AGREEMENT = 1e-6  # the relative gap at which descent agrees with the exact answer


class Response(NamedTuple):
    """A linear update rule as four numbers, found by calling it. The defaults are plain descent's.

    The changes are those at alpha = 1.
    """

    change_per_gradient: float = -1.0
    state_per_gradient: float = 0.0
    change_per_state: float = 0.0
    momentum: float = 0.0  # the share of the state that a step keeps

    @property
    def limit(self) -> float:
        """Batch descent diverges if αL is above this. It is 2 for plain descent."""
        a, b, c, beta = self
        return 2 * (1 + beta) / (b * c - a * (1 + beta))


PLAIN = Response()


class Forecast(NamedTuple):
    objective: Objective
    start: Array  # Rθ − z along each principal axis, at step 0

    def factors(self, alpha: float, response: Response = PLAIN) -> tuple[Any, Any]:
        """s and t for each axis. 1 − s and 1 − t are the eigenvalues of one step along it."""
        a, b, c, beta = response
        alpha_h = self._alpha_h(alpha)
        total, product = 1 - beta - a * alpha_h, -alpha_h * (a * (1 - beta) + b * c)
        # The last term keeps s and t from ever meeting, where A and B would be infinite.
        t = (total + np.sqrt(total * total - 4 * product) + 1e-9 * total) / 2
        return product / t, t

    def errors(self, alpha: float, response: Response, steps: Any) -> tuple[Array, Array]:
        """The error along each axis after these steps, and the height of its swings by then.

        `steps` is a number, or a column of them for a row of results each.
        """
        with np.errstate(all="ignore"):
            s, t = self.factors(alpha, response)
            share = (t + response.change_per_gradient * self._alpha_h(alpha)) / (t - s)
            one, other = share * _power(s, steps), (1 - share) * _power(t, steps)
            errors = (one + other).real * self.start
            if not response.momentum:
                return errors, errors
            return errors, (np.abs(one) + np.abs(other)) * self.start

    def agrees(self, alpha: float, response: Response, steps: float) -> bool:
        """Whether descent has come to rest at the answer, and is not just swinging through it."""
        objective = self.objective
        with np.errstate(all="ignore"):
            errors = np.stack(self.errors(alpha, response, float(steps))) @ objective.axes.left.T
            gap = objective.gap(errors, objective.z).max()
        return bool(gap <= 0.999 * AGREEMENT)  # the margin is for rounding in the run

    def steps_needed(self, alpha: float, response: Response = PLAIN) -> float:
        """The steps to agreement, as a whole number; infinity if descent never gets there."""
        if self.agrees(alpha, response, 0):
            return 0
        if alpha >= self.objective.over_L(response.limit):
            return math.inf
        few, enough = 0, 1
        while not self.agrees(alpha, response, enough):
            few, enough = enough, 4 * enough
            if enough > 1e300:
                return math.inf
        while enough - few > max(1, enough >> 40):
            middle = (few + enough) // 2
            if self.agrees(alpha, response, middle):
                enough = middle
            else:
                few = middle
        return enough

    def _alpha_h(self, alpha: float) -> Any:
        """αh for each axis, as complex numbers."""
        roots = self.objective.axes.roots
        return alpha * roots * roots + 0j


def make_forecast(objective: Objective, start: Array | None = None) -> Forecast:
    """`start` is in the data's own units, and is zeros if left out."""
    theta = np.zeros(objective.R.shape[1]) if start is None else objective.from_raw(start)
    return Forecast(objective, objective.errors(theta) @ objective.axes.left)


def _power(s: Array, k: Any) -> Array:
    """(1 − s)ᵏ, also where s is too small for 1 − s to differ from 1."""
    return np.where(np.abs(s) < 1e-8, np.exp(-s * k), (1 - s) ** k)
