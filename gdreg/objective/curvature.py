"""What the shape of J says about the learning rate, before any step is taken."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdreg.data.inputs import Array, flag, frozen, number_in
from gdreg.data.problem import as_problem, with_cost
from gdreg.objective.forecast import make_forecast
from gdreg.objective.limits import limit_in_words
from gdreg.objective.quadratic import Objective, make_objective
from gdreg.support.display import Block, Report, Table, counted
from gdreg.support.pickling import Stored


@dataclass(frozen=True, eq=False, repr=False)
class Curvature(Report, Stored):
    """L and μ are the largest and the smallest nonzero eigenvalue of J's Hessian.

    For half the mean squared error, the Hessian is XᵀX / m.
    """

    objective: Objective
    about: str  # the model and its rows
    cost_in_words: str  # empty for half the mean squared error

    @property
    def L(self) -> float:
        """The curvature of J in its steepest direction."""
        return self.objective.root_L * self.objective.root_L

    @property
    def mu(self) -> float:
        """The curvature of J in its flattest direction."""
        return self.objective.root_mu * self.objective.root_mu

    @property
    def eigenvalues(self) -> Array:
        """The curvature along each principal axis of J, from L down to μ."""
        with np.errstate(over="ignore"):
            return frozen(self.objective.axes.roots**2)

    @property
    def directions(self) -> Array:
        """The eigenvectors: a column for each eigenvalue, with its largest entry positive."""
        directions = self.objective.axes.directions
        largest = np.take_along_axis(directions, np.abs(directions).argmax(axis=0)[None], axis=0)
        return frozen(directions * np.sign(largest))

    @property
    def condition_number(self) -> float:
        """L / μ: the steps needed grow in proportion to it."""
        return self.objective.condition_number

    @property
    def alpha_limit(self) -> float:
        """2 / L: above this rate, plain batch descent diverges."""
        return self.objective.over_L(2)

    @property
    def alpha_best(self) -> float:
        """2 / (L + μ): the constant rate that shrinks the error fastest in the worst case."""
        return self.alpha_limit / (1 + 1 / self.condition_number)

    @property
    def momentum_best(self) -> float:
        """((√L − √μ) / (√L + √μ))²: with it, the steps needed grow only as √(L / μ)."""
        ratio = self.objective.root_mu / self.objective.root_L
        return ((1 - ratio) / (1 + ratio)) ** 2

    @property
    def alpha_with_momentum(self) -> float:
        """4 / (√L + √μ)²: the rate that goes with `momentum_best`."""
        both = self.objective.root_L + self.objective.root_mu
        return 4 / both / both

    def steps_needed(self, alpha: float) -> float:
        """Plain batch steps from zeros until `compare` agrees: an int, or infinity if never."""
        return make_forecast(self.objective).steps_needed(number_in(alpha, "alpha", 0, math.inf))

    def _blocks(self) -> list[Block]:
        objective = self.objective
        rows = [
            ("L", "steepest curvature", f"{self.L:.6g}"),
            ("mu", "flattest curvature", f"{self.mu:.6g}"),
            ("condition_number", "L/mu", f"{self.condition_number:.6g}"),
            ("alpha_limit", "2/L", f"{self.alpha_limit:.6g}"),
            ("alpha_best", "2/(L + mu)", f"{self.alpha_best:.6g}"),
        ]
        # In a narrow valley this pair is just inside the limit, so six digits might cross it.
        digits = 6 if self.condition_number < 1e4 else 12
        rows += [
            (
                "momentum_best",
                "the fastest momentum",
                f"{round(self.momentum_best, 20):.{digits}g}",
            ),
            ("alpha_with_momentum", "the rate for it", f"{self.alpha_with_momentum:.{digits}g}"),
        ]
        steps = make_forecast(objective).steps_needed(self.alpha_best)
        if steps < math.inf:
            taken = counted(int(steps), "step")
            outlook = f"At alpha_best it agrees with the exact answer after {taken}."
        else:
            outlook = "No constant rate can reach the exact answer in float64."
        if self.condition_number > 100 and not objective.scaled:
            outlook += " The bowl is a narrow valley: try scale=True."
        if not objective.unique:
            outlook += " The columns are dependent, so theta is not unique."
        title = f"Curvature of the cost: {self.about} (scale={objective.scaled})"
        return [
            f"{title}\n{self.cost_in_words}".strip(),
            Table(("name", "meaning", "value"), rows, left=2),
            f"Batch descent diverges above alpha = {limit_in_words(objective)}. {outlook}",
        ]


def curvature(
    X: Any,
    y: Any,
    *,
    scale: bool = False,
    loss: str = "half_mse",
    ridge: float = 0.0,
    ridge_scaled: bool = False,
    weights: Any = None,
    intercept: bool = True,
) -> Curvature:
    """The curvature of J, for (X, y) or (formula, table), with the features raw or standardised.

    `loss`, `ridge`, `ridge_scaled` and `weights` define J, as for `gdreg.cost`.

    >>> shape = curvature([-2, 2], [1, 3])
    >>> shape.alpha_limit, shape.alpha_best, shape.condition_number
    (0.5, 0.4, 4.0)
    """
    problem = with_cost(as_problem(X, y, intercept, weights), loss, ridge, ridge_scaled)
    objective = make_objective(problem, flag(scale, "scale"))
    in_words = f"{problem.describe_cost()} {objective.scaling_remark(problem.names)}".strip()
    return Curvature(objective, problem.describe(), in_words)
