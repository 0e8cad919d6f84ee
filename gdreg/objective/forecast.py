"""Where batch descent will be after k steps, worked out from the curvature alone.

Along a principal axis of J with curvature λ, a plain step multiplies the error by 1 − αλ. With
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

    change = α(push · gradient + coast · state),   new state = stored · gradient + momentum · state
    """

    push: float = -1.0
    stored: float = 0.0
    coast: float = 0.0
    momentum: float = 0.0

    @property
    def limit(self) -> float:
        """Batch descent diverges if αL is above this. It is 2 for plain descent."""
        both = 1 + self.momentum
        return 2 * both / (self.coast * self.stored - self.push * both)


PLAIN = Response()


class Forecast(NamedTuple):
    objective: Objective
    start: Array  # Rθ − z along each principal axis, at step 0

    def factors(self, alpha: float, rule: Response = PLAIN) -> tuple[Any, Any]:
        """s and t for each axis. 1 − s and 1 − t are the eigenvalues of one step along it."""
        pull = self._pull(alpha)
        total = 1 - rule.momentum - rule.push * pull
        product = -pull * (rule.push * (1 - rule.momentum) + rule.coast * rule.stored)
        # The last term keeps s and t from ever meeting, where A and B would be infinite.
        t = (total + np.sqrt(total * total - 4 * product) + 1e-9 * total) / 2
        return product / t, t

    def errors(self, alpha: float, rule: Response, steps: Any) -> tuple[Array, Array]:
        """The error along each axis after these steps, and the reach of its swings by then.

        `steps` is a number, or a column of them for a row of results each.
        """
        with np.errstate(all="ignore"):
            s, t = self.factors(alpha, rule)
            share = (t + rule.push * self._pull(alpha)) / (t - s)
            one, other = share * _power(s, steps), (1 - share) * _power(t, steps)
            errors = (one + other).real * self.start
            if not rule.momentum:
                return errors, errors
            return errors, (np.abs(one) + np.abs(other)) * self.start

    def agrees(self, alpha: float, rule: Response, steps: float) -> bool:
        """Whether descent has come to rest at the answer, and is not just swinging through it."""
        objective = self.objective
        with np.errstate(all="ignore"):
            errors = np.stack(self.errors(alpha, rule, float(steps))) @ objective.axes.errors.T
            gap = objective.gap(errors, objective.z).max()
        return bool(gap <= 0.999 * AGREEMENT)  # the margin is for rounding in the run

    def steps_needed(self, alpha: float, rule: Response = PLAIN) -> float:
        """The steps to agreement, as a whole number; infinity if descent never gets there."""
        if self.agrees(alpha, rule, 0):
            return 0
        if alpha >= self.objective.over_L(rule.limit):
            return math.inf
        few, enough = 0, 1
        while not self.agrees(alpha, rule, enough):
            few, enough = enough, 4 * enough
            if enough > 1e300:
                return math.inf
        while enough - few > max(1, enough >> 40):
            middle = (few + enough) // 2
            if self.agrees(alpha, rule, middle):
                enough = middle
            else:
                few = middle
        return enough

    def _pull(self, alpha: float) -> Any:
        """αλ for each axis, as complex numbers."""
        roots = self.objective.axes.roots
        return alpha * roots * roots + 0j


def make_forecast(objective: Objective, start: Array | None = None) -> Forecast:
    """`start` is in the data's own units, and is zeros if left out."""
    theta = np.zeros(objective.R.shape[1]) if start is None else objective.from_raw(start)
    return Forecast(objective, objective.errors(theta) @ objective.axes.errors)


def _power(s: Array, k: Any) -> Array:
    """(1 − s)ᵏ, also where s is too small for 1 − s to differ from 1."""
    return np.where(np.abs(s) < 1e-8, np.exp(-s * k), (1 - s) ** k)
