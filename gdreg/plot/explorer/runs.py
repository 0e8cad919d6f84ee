"""Every run that the page can show: one for each method, momentum, scaling and learning rate."""

import math
import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gdreg.closed_form import solve
from gdreg.comparison import Comparison, compare
from gdreg.comparison.diagnosis import Finding, diagnose
from gdreg.data.problem import Problem
from gdreg.descent import Descent, loop
from gdreg.descent.outcome import judge
from gdreg.descent.plan import round_down, stochastic_limit
from gdreg.descent.record import conclude
from gdreg.descent.settings import Settings
from gdreg.descent.walk import walk
from gdreg.objective import AGREEMENT, Bowl, Point
from gdreg.support.errors import DescentWarning

STEPS = 500
MOMENTUM = 0.9
MINI_BATCH = 16
LARGE = 100_000  # numbers in the data, from which passes over the rows take most of the time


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
    """Takes the steps of `gradient_descent`, sharing the work that all runs on a bowl repeat."""

    def __init__(self, problem: Problem, bowl: Bowl) -> None:
        self.problem, self.bowl = problem, bowl
        self.large = problem.features.size + len(problem.y) > LARGE
        self.bottom = bowl.point(problem, bowl.from_raw(solve(problem, bowl.factor).theta))
        # A run that ends within its first epoch sees only these rows, in this order.
        order = next(loop.epochs(len(problem.y), True, Settings().seed))[: STEPS * MINI_BATCH]
        self.visited = replace(problem, features=problem.features[order], y=problem.y[order])

    def sweep(self, batch_size: int | None, momentum: float) -> Sweep:
        bowl = self.bowl
        settings = Settings(None, bowl.scaled, STEPS, batch_size=batch_size, momentum=momentum)
        if batch_size is None:
            limit = bowl.alpha_limit(momentum)
            best = round_down(limit / (1 + 1 / bowl.condition_number), 4)  # 2(1 + β) / (L + μ)
            near = [round_down(share * limit) for share in (0.65, 0.8, 0.9, 0.98)]
            past = [float(f"{share * limit:.3g}") for share in (1.01, 1.1, 1.5)]
            rates = sorted({*round_rates(bowl.alpha_limit() / 1000, limit / 2), best, *near, *past})
            runs = [self.run(settings._replace(alpha=alpha)) for alpha in rates]
            return Sweep(runs, rates.index(best), limit)
        # No formula gives the best rate for noisy steps, so it is the one that ended lowest.
        limit = stochastic_limit(settings, self.problem, bowl)
        rates = round_rates(limit / 300, 5 * bowl.alpha_limit(momentum))
        runs = [self.run(settings._replace(alpha=alpha)) for alpha in rates]
        ends = [
            math.inf if run.status == "diverged" else run.costs[-STEPS // 5 :].mean()
            for run in runs
        ]
        return Sweep(runs, int(np.argmin(ends)), limit)

    def run(self, settings: Settings) -> Descent:
        """What `gradient_descent` gives for these settings, without its warning."""
        problem, bowl, start = self.problem, self.bowl, np.zeros(len(self.problem.names))
        rows, order = problem, settings
        if self.large and len(self.visited.y) < len(problem.y):
            rows, order = self.visited, settings._replace(shuffle=False)
        history, overflowed = walk(rows, bowl, order, start, progress=False)
        steps, path = history.steps, history.thetas
        if not self.large:
            with warnings.catch_warnings(action="ignore", category=DescentWarning):
                return conclude(problem, bowl, settings, start, steps, path, overflowed)
        # The same record, with J from the bowl and no copy of the rows.
        costs, rates = bowl.costs(path, self.bottom), settings.rates(steps[1:] - 1)
        end = Point(path[-1], costs[-1], bowl.offset(path[-1]))
        outcome = judge(problem, bowl, settings, steps, costs, end, overflowed)
        return Descent(problem, settings, bowl, bowl.to_raw(path), costs, steps, rates, *outcome)

    def verdict(self, run: Descent) -> Comparison | Finding:
        """What `compare` says. A large problem is solved again only for a run that is close."""
        bowl = self.bowl
        offset = bowl.R @ (bowl.from_raw(run.theta) - self.bottom.theta)
        gap = float(bowl.gap(offset, bowl.factor.effects))
        if not self.large or gap < 10 * AGREEMENT:
            return compare(run)
        return diagnose(run, gap, float(offset @ offset) / 2, self.bottom.cost)


def round_rates(low: float, high: float) -> list[float]:
    """Round numbers in a range: fewer to each power of ten when the range is wide.

    >>> round_rates(0.03, 1)
    [0.05, 0.1, 0.2, 0.5, 1.0]
    """
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    digits = (1, 2, 5) if high < 1e7 * low else (1, 3)
    rates = [float(f"{digit}e{power}") for power in powers for digit in digits]
    return [rate for rate in rates if low <= rate <= high]
