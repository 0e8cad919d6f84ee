"""Every run that the page can show: one for each method, momentum, scaling and learning rate."""

import math
import warnings
from typing import NamedTuple

import numpy as np

from gdreg.comparison import Comparison, compare
from gdreg.data.problem import Problem
from gdreg.descent import Descent, rules
from gdreg.descent.record import record
from gdreg.descent.settings import Settings
from gdreg.descent.stepping import take_steps
from gdreg.objective import Objective
from gdreg.objective.noise import safe_rate
from gdreg.support.display import round_down
from gdreg.support.errors import DescentWarning

STEPS = 500
MOMENTUM = 0.9
MINI_BATCH = 16


class Sweep(NamedTuple):
    """One method at every rate on its slider, from the smallest."""

    runs: list[Descent]
    best: int  # which of them has the best rate
    limit: float


def batch_sizes(m: int) -> dict[str, int | None]:
    """The rows in an update of each method that m rows allow."""
    sizes = {"mini-batch": min(MINI_BATCH, max(m // 4, 2)), "stochastic": 1}
    return {"batch": None} | {method: size for method, size in sizes.items() if size < m}


class Runner:
    """Takes the steps of `gradient_descent`, sharing the work that all runs repeat."""

    def __init__(self, problem: Problem, objective: Objective) -> None:
        self.problem, self.objective = problem, objective

    def sweep(self, batch_size: int | None, momentum: float) -> Sweep:
        objective = self.objective
        settings = Settings(
            rules.gd(momentum), None, objective.scaled, STEPS, batch_size=batch_size
        )
        if batch_size is None:
            limit = objective.over_L(settings.response.limit)
            best = round_down(limit / (1 + 1 / objective.condition_number), 4)  # 2(1 + β) / (L + μ)
            near = [round_down(share * limit) for share in (0.65, 0.8, 0.9, 0.98)]
            past = [float(f"{share * limit:.3g}") for share in (1.01, 1.1, 1.5)]
            rates = sorted(
                {*round_rates(objective.over_L(2) / 1000, limit / 2), best, *near, *past}
            )
            runs = [self.run(settings._replace(alpha=alpha)) for alpha in rates]
            return Sweep(runs, rates.index(best), limit)
        # No formula gives the best rate for noisy steps, so it is the one that ended lowest.
        limit = safe_rate(self.problem, objective, batch_size, momentum)
        rates = round_rates(limit / 300, 5 * objective.over_L(settings.response.limit))
        runs = [self.run(settings._replace(alpha=alpha)) for alpha in rates]
        ends = [
            math.inf if run.status == "diverged" else run.costs[-STEPS // 5 :].mean()
            for run in runs
        ]
        return Sweep(runs, int(np.argmin(ends)), limit)

    def run(self, settings: Settings) -> Descent:
        """What `gradient_descent` gives for these settings, without its warning."""
        problem, objective, start = self.problem, self.objective, np.zeros(len(self.problem.names))
        path = take_steps(problem, objective, settings, start, progress=False)
        with warnings.catch_warnings(action="ignore", category=DescentWarning):
            return record(problem, objective, settings, start, path)

    def verdict(self, run: Descent) -> Comparison:
        return compare(run)


def round_rates(low: float, high: float) -> list[float]:
    """Round numbers in a range: fewer to each power of ten when the range is wide.

    >>> round_rates(0.03, 1)
    [0.05, 0.1, 0.2, 0.5, 1.0]
    """
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    digits = (1, 2, 5) if high < 1e7 * low else (1, 3)
    rates = [float(f"{digit}e{power}") for power in powers for digit in digits]
    return [rate for rate in rates if low <= rate <= high]
