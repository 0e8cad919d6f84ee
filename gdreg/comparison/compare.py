"""Measure a run against the exact answer, and report it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdreg.comparison.diagnosis import diagnose
from gdreg.comparison.many_answers import which_answer
from gdreg.comparison.measure import Finding, Measured, measure
from gdreg.comparison.stochastic import predicted_floor
from gdreg.data.inputs import Array, frozen
from gdreg.descent import Descent
from gdreg.objective import AGREEMENT
from gdreg.support.display import Block, Report, Table
from gdreg.support.errors import InputError
from gdreg.support.pickling import Stored


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Report, Stored):
    """A run beside the exact answer for its cost."""

    run: Descent
    exact: Array  # if θ is not unique, the best one that is nearest to the run
    least_cost: float
    excess_cost: float  # J(θ) − J(exact)
    gap: float  # relative, in the standardised coefficients; in the predictions if not unique
    agrees: bool
    verdict: str  # a word or two, such as "agrees", "diverged" or "narrow valley"
    reason: str
    remedy: str
    options: dict[str, Any]  # the remedy, as changes to the options of `gradient_descent`
    noise_floor: float | None = None  # the mean J − J* at which a stochastic run should settle

    @property
    def theta(self) -> Array:
        return self.run.theta

    def _blocks(self) -> list[Block]:
        run = self.run
        rows = [
            (name, _digits(theta), _digits(exact), f"{theta - exact + 0:.2g}")
            for name, theta, exact in zip(run.problem.names, run.theta, self.exact, strict=True)
        ]
        costs = _digits(run.costs[-1]), _digits(self.least_cost), f"{self.excess_cost:.2g}"
        ending = run.message if run.status != "diverged" else ""  # the reason repeats it
        return [
            f"{run.title()}\n{ending}".strip(),
            Table(("term", "descent", "exact", "difference"), [*rows, ("cost J", *costs)]),
            f"{self.reason}\nRemedy: {self.remedy}" if self.remedy else self.reason,
        ]


def compare(run: Descent) -> Comparison:
    """Whether descent found the θ of least cost; if not, why, and what to change.

    >>> from gdreg import gradient_descent
    >>> compare(gradient_descent([0, 1, 2], [1, 3, 4], alpha=0.3, steps=10)).verdict
    'too few steps'
    """
    if not isinstance(run, Descent):
        raise InputError(
            f"compare takes the result of gradient_descent, not a {type(run).__name__}. For your "
            "own loop's path, use Descent.from_path(thetas, X, y)."
        )
    with np.errstate(all="ignore"):
        measured = measure(run)
        floor = predicted_floor(measured)
        agrees = measured.gap <= AGREEMENT and run.status != "diverged"
        finding = _agreement(measured) if agrees else diagnose(measured, floor)
    _, optimum, gap, excess = measured
    return Comparison(
        run, frozen(optimum.theta), optimum.cost, excess, gap, agrees, *finding, floor
    )


def _agreement(measured: Measured) -> Finding:
    digits = int(-math.log10(max(measured.gap, 1e-15)))
    if not measured.run.objective.unique:
        return which_answer(measured, digits)
    reason = f"Descent agrees with the normal equation to {digits} digits."
    return Finding("agrees", reason, "", {})


def _digits(value: float) -> str:
    """Five significant digits, and all the whole ones up to a billion."""
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e9 else f"{value + 0:#.5g}".rstrip(".")
