"""A run's coefficients for standardised features, as a course's own scaling would give them."""

from dataclasses import dataclass

import numpy as np

from gdreg.data.inputs import Array, frozen
from gdreg.data.problem import Problem
from gdreg.objective.factor import Factor
from gdreg.support.display import Block, Report, Table
from gdreg.support.pickling import Stored


@dataclass(frozen=True, eq=False, repr=False)
class Standardised(Report, Stored):
    """θ for the features z = (x − mean) / deviation. It gives the same predictions."""

    names: tuple[str, ...]
    theta: Array
    means: Array  # one for each feature; 0 without an intercept
    deviations: Array  # about those means, with ddof 0; 1 for a constant feature

    def _blocks(self) -> list[Block]:
        first = len(self.theta) - len(self.means)
        rows = [(self.names[0], f"{self.theta[0]:.6g}", "", "")] if first else []
        columns = (self.names[first:], self.theta[first:], self.means, self.deviations)
        for name, *numbers in zip(*columns, strict=True):
            theta, mean, deviation = (f"{number:.6g}" for number in numbers)
            rows.append((name, theta, mean, deviation))
        return [
            "Coefficients for the standardised features, z = (x - mean) / deviation:",
            Table(("term", "theta", "mean", "deviation"), rows),
        ]


def standardise(problem: Problem, factor: Factor, theta: Array) -> Standardised:
    deviations = np.where(factor.deviations > 0, factor.deviations, 1.0)
    scaling = factor.scaling._replace(spread=deviations)
    arrays = scaling.to_scaled(theta), scaling.centre.copy(), deviations
    return Standardised(problem.names, *map(frozen, arrays))
