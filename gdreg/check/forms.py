"""The usual forms of a squared-error cost, of R-squared and of a scaling. Code may follow any."""

import re
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import close
from gdreg.check.reference import Array


class Multiplier(NamedTuple):
    """A constant times a power of the number of rows: (0.5, -1) is 1/2m."""

    constant: float
    power: int

    def at(self, m: int) -> float:
        return self.constant * float(m) ** self.power

    def __str__(self) -> str:
        if self.power == -1:
            return "1/2m" if self.constant == 0.5 else f"{self.constant:g}/m"
        number = "1/2" if self.constant == 0.5 else f"{self.constant:g}"
        return f"{number} m" if self.power else number


class Penalty(NamedTuple):
    weight: Multiplier  # of λΣθ², beside the sum of squared errors
    with_intercept: bool

    def diagonal(self, strength: float, m: int, p: int) -> Array:
        """The λ of each of p coefficients, the intercept first."""
        weights = np.full(p, strength * self.weight.at(m))
        weights[0] *= self.with_intercept
        return weights

    @property
    def words(self) -> str:
        reach = "on the intercept too" if self.with_intercept else "that spares the intercept"
        return f"with a ridge penalty {reach}"


class CostForm(NamedTuple):
    """What a piece of code minimises or measures, as far as that shows. None stands for any."""

    factor: Multiplier | None = None  # of the sum of squared errors
    ridge: Penalty | None = None


ANY = CostForm()
COSTS = {
    Multiplier(0.5, -1): "half the mean squared error",
    Multiplier(1, -1): "the mean squared error",
    Multiplier(0.5, 0): "half the sum of squared errors",
    Multiplier(1, 0): "the sum of squared errors",
}
QUARTER = Multiplier(0.25, -1)  # a gradient that keeps the half is right if no cost says otherwise
PENALTIES = [
    Penalty(Multiplier(constant, power), with_intercept)
    for with_intercept, constant, power in product((False, True), (1, 2, 0.5), (0, 1, -1))
]


def cost_words(factor: Multiplier) -> str:
    return COSTS.get(factor, "a multiple of the squared error")


def absorbs_two(used: Multiplier | None, cost: Multiplier | None) -> bool:
    """Whether a descent on a cost with no half leaves the 2 of its derivative to the rate."""
    return bool(used and cost and (used.constant, cost) == (0.5, Multiplier(1, used.power)))


def usual(
    value: float, m: int, constants: tuple[float, ...], tolerance: float
) -> Multiplier | None:
    """The factor that has this value, of those that average over the rows or do not."""
    factors = (Multiplier(constant, power) for power in (-1, 0) for constant in constants)
    return next((each for each in factors if abs(value / each.at(m) - 1) < tolerance), None)


def multiple(got: Array, unit: Array, tolerance: float) -> float | None:
    """The number by which `unit` must be multiplied to give `got`, if there is one."""
    if not np.isfinite(got).all() or not np.isfinite(unit).all() or not unit.any():
        return None
    number = float(got @ unit / (unit @ unit))
    return number if abs(got - number * unit).max() <= tolerance * abs(got).max() else None


def other_r_squareds(y: Array, predicted: Array) -> dict[str, float]:
    """These equal 1 - SSE / SST, but only for a least-squares fit and on its own rows."""
    explained = np.mean((predicted - y.mean()) ** 2)
    return {
        "the regression sum of squares over the total": float(explained / y.var()),
        "the explained variance": float(1 - np.var(predicted - y) / y.var()),
        "the squared correlation": float(np.corrcoef(y, predicted)[0, 1] ** 2),
    }


def adjusted_r_squareds(r_squared: float, m: int, features: int) -> list[float]:
    """The second is for a count of the features that already has the intercept in it, and the
    third for one that has it twice, as is so often done that it is let be."""
    return [1 - (1 - r_squared) * (m - 1) / max(m - features - k, 1) for k in (1, 0, 2)]


def scalings(values: Array) -> dict[str, tuple[Any, Any]]:
    """The usual ways to scale columns: what is subtracted, and what the rest is divided by."""
    mean, low, span = values.mean(axis=0), values.min(axis=0), np.ptp(values, axis=0)
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
    return {
        "standardising": (mean, values.std(axis=0)),
        "standardising (ddof 1)": (mean, values.std(axis=0, ddof=1)),
        "scaling from 0 to 1": (low, span),
        "scaling by the mean and the range": (mean, span),
        "scaling from -1 to 1": (low + span / 2, span / 2),
        "scaling by the largest value": (0 * mean, values.max(axis=0)),
        "scaling by the largest size": (0 * mean, abs(values).max(axis=0)),
        "scaling by the mean and the largest value": (mean, values.max(axis=0)),
        "scaling by the norm": (0 * mean, np.linalg.norm(values, axis=0)),
        "scaling by the median and the quartiles": (median, upper - lower),
        "centring": (mean, 1 + 0 * mean),
    }


def mistaken_scalings(centre: Any, spread: Any) -> list[tuple[Any, Any]]:
    """What a slip makes of (x - centre) / spread: the wrong sign, a product, no brackets, or the
    variance."""
    return [(-centre, spread), (centre, 1 / spread), (centre / spread, 1), (centre, spread**2)]


def is_scaled(values: Array) -> bool:
    """Whether scaling the columns by their own centre and spread would change nothing."""
    for words, (centre, spread) in scalings(values).items():
        is_telling = not re.search("centring|by the (largest|norm)", words)
        if is_telling and close((values - centre) / spread, values, 1e-5):
            return True
    return False
