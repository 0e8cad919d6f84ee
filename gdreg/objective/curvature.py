"""What the shape of the bowl says about the learning rate, before any step is taken."""

import math
from dataclasses import dataclass
from typing import Any

from gdreg.data.inputs import flag, number_in
from gdreg.data.problem import as_problem
from gdreg.objective.bowl import Bowl, make_bowl
from gdreg.objective.forecast import make_forecast
from gdreg.support.display import Block, Report, Table, counted


@dataclass(frozen=True, eq=False, repr=False)
class Curvature(Report):
    """L and μ are the largest and the smallest nonzero eigenvalue of XᵀX / m."""

    bowl: Bowl
    about: str  # the model and its rows

    @property
    def L(self) -> float:
        """The curvature of J in its steepest direction."""
        return self.bowl.steep * self.bowl.steep

    @property
    def mu(self) -> float:
        """The curvature of J in its flattest direction."""
        return self.bowl.flat * self.bowl.flat

    @property
    def alpha_limit(self) -> float:
        """2 / L: above this rate, plain batch descent diverges."""
        return self.bowl.alpha_limit()

    @property
    def alpha_best(self) -> float:
        """2 / (L + μ): the constant rate that shrinks the error fastest in the worst case."""
        return self.alpha_limit / (1 + 1 / self.condition_number)

    @property
    def condition_number(self) -> float:
        """L / μ: the steps needed grow in proportion to it."""
        return self.bowl.condition_number

    def steps_needed(self, alpha: float) -> float:
        """Plain batch steps from zeros until `compare` agrees: an int, or infinity if never."""
        return make_forecast(self.bowl).steps_needed(number_in(alpha, "alpha", 0, math.inf))

    def _blocks(self) -> list[Block]:
        scale = f"scale={self.bowl.scaled}"
        rows = [
            ("L", "steepest curvature", self.L),
            ("mu", "flattest curvature", self.mu),
            ("condition_number", "L/mu", self.condition_number),
            ("alpha_limit", "2/L", self.alpha_limit),
            ("alpha_best", "2/(L + mu)", self.alpha_best),
        ]
        steps = make_forecast(self.bowl).steps_needed(self.alpha_best)
        outlook = (
            f"At alpha_best it agrees with the exact answer after {counted(int(steps), 'step')}."
            if steps < math.inf
            else "No constant rate can reach the exact answer in float64."
        )
        if self.condition_number > 100 and not self.bowl.scaled:
            outlook += " The bowl is a narrow valley: try scale=True."
        if not self.bowl.unique:
            outlook += " The columns are dependent, so theta is not unique."
        return [
            f"Curvature of the cost: {self.about} ({scale})",
            Table(("name", "meaning", "value"), [(a, b, f"{c:.6g}") for a, b, c in rows], left=2),
            f"Batch descent diverges above alpha = {self.bowl.limit_in_words()}. {outlook}",
        ]


def curvature(X: Any, y: Any, *, scale: bool = False, intercept: bool = True) -> Curvature:
    """The curvature of J, for (X, y) or (formula, table), with the features raw or standardised.

    >>> shape = curvature([-2, 2], [1, 3])
    >>> shape.alpha_limit, shape.alpha_best, shape.condition_number
    (0.5, 0.4, 4.0)
    """
    problem = as_problem(X, y, intercept)
    return Curvature(make_bowl(problem, flag(scale, "scale")), problem.describe())
