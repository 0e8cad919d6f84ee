"""Measure a run against the exact answer, and report it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdreg.closed_form import solve
from gdreg.comparison.diagnosis import Finding, diagnose
from gdreg.data.inputs import Array, Frozen, frozen
from gdreg.descent import Descent
from gdreg.objective import AGREEMENT
from gdreg.objective.factor import EPS
from gdreg.support.display import Block, Report, Table
from gdreg.support.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Report, Frozen):
    """A run beside the least-squares answer."""

    run: Descent
    exact: Array  # if θ is not unique, the one with 0 for each dependent column
    least_cost: float
    excess_cost: float  # J(θ) − J(exact)
    gap: float  # relative, in the standardised coefficients; in the predictions if not unique
    agrees: bool
    verdict: str  # a word or two, such as "agrees", "diverged" or "narrow valley"
    reason: str
    remedy: str
    options: dict[str, Any]  # the remedy, as changes to the options of `gradient_descent`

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
            f"Gradient descent: {run.problem.describe()}\n{ending}".strip(),
            Table(("term", "descent", "exact", "difference"), [*rows, ("cost J", *costs)]),
            "\n".join(filter(None, [self.reason, self.remedy and f"Remedy: {self.remedy}"])),
        ]


def compare(run: Descent) -> Comparison:
    """Whether descent found the least-squares answer; if not, why, and what to change.

    >>> from gdreg import gradient_descent
    >>> compare(gradient_descent([0, 1, 2], [1, 3, 4], alpha=0.3, steps=10)).verdict
    'too few steps'
    """
    if not isinstance(run, Descent):
        raise InputError(
            f"compare takes the result of gradient_descent, not a {type(run).__name__}. For your "
            "own loop's path, use Descent.from_path(thetas, X, y)."
        )
    bowl, factor = run.bowl, run.bowl.factor
    exact, residuals, _ = solve(run.problem, factor)
    least = float(residuals @ residuals) / (2 * len(residuals))
    with np.errstate(all="ignore"):
        error = factor.scaling.to_scaled(run.theta - exact)
        if run.problem.intercept:
            # Far from the origin, float64 holds the intercept only this closely.
            rounding = 2 * EPS * np.abs(exact[1:] * factor.scaling.centre).sum()
            error[0] -= np.clip(error[0], -rounding, rounding)
        offset = factor.R @ error
        gap = float(bowl.gap(offset, factor.effects))
        excess = float(offset @ offset) / 2
        agrees = gap <= AGREEMENT and run.status != "diverged"
        finding = _agreement(run, gap) if agrees else diagnose(run, gap, excess, least)
    return Comparison(run, frozen(exact), least, excess, gap, agrees, *finding)


def _agreement(run: Descent, gap: float) -> Finding:
    digits = int(-math.log10(max(gap, 1e-15)))
    if run.bowl.unique:
        reason = f"Descent agrees with the normal equation to {digits} digits."
        return Finding("agrees", reason, "", {})
    names, factor = run.problem.names, run.bowl.factor
    reason = (
        f"Theta is not unique: {factor.dependencies(names)}. Many thetas share the least cost, so "
        f"compare predictions instead: descent agrees with the exact ones to {digits} digits."
    )
    remedy = "for a unique theta, drop each column named as constant or as computed from others."
    return Finding("not unique", reason, remedy, {})


def _digits(value: float) -> str:
    """Five significant digits, and all the whole ones up to a billion."""
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e9 else f"{value + 0:#.5g}".rstrip(".")
