"""Learning rates that change from step to step."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdreg.data.inputs import Array, number_in
from gdreg.support.errors import InputError
from gdreg.support.pickling import Stored

Rate = float | Callable[[int], float]


@dataclass(frozen=True, repr=False)
class Decay(Stored):
    """A schedule: `first` for `hold` steps, then halved every `half_life` steps, down to `last`."""

    first: float
    hold: int
    half_life: int
    last: float = 0.0

    def at(self, steps: Any) -> Array:
        halvings = np.maximum(steps - self.hold, 0) / self.half_life
        return np.maximum(self.first * np.exp2(-halvings), self.last)

    def __call__(self, step: int) -> float:
        return max(self.first * 0.5 ** (max(step - self.hold, 0) / self.half_life), self.last)

    def __repr__(self) -> str:
        elapsed = f"max(t - {self.hold}, 0)" if self.hold else "t"
        rate = f"{self.first!r} * 0.5 ** ({elapsed} / {self.half_life})"
        return f"lambda t: max({rate}, {self.last!r})" if self.last else f"lambda t: {rate}"


@dataclass(frozen=True, repr=False)
class StoredRates(Stored):
    """What a pickled run keeps of a caller's schedule."""

    given: dict[int, float]

    def __call__(self, step: int) -> float:
        if step not in self.given:
            raise InputError(
                f"This schedule came from a pickled run, which did not record step {step}. "
                "Pass the function itself as alpha."
            )
        return self.given[step]


def rates_at(alpha: Rate | None, steps: Any) -> Array:
    """α at each of these 0-based steps, which are a range or an array. NaN if there is no α."""
    if not callable(alpha):
        return np.full(len(steps), alpha, dtype=np.float64)
    if isinstance(alpha, Decay):
        return alpha.at(np.arange(steps.start, steps.stop) if isinstance(steps, range) else steps)
    steps = steps if isinstance(steps, range) else steps.tolist()
    try:
        given = list(map(alpha, steps))
    except ZeroDivisionError as error:
        raise InputError(
            "The function given as alpha divided by zero. Steps count from 0, so write "
            "1 / (t + 1) and not 1 / t."
        ) from error
    rates = np.array(given)
    if (
        rates.ndim > 1
        or rates.dtype.kind not in "fi"
        or not (np.isfinite(rates) & (rates >= 0)).all()
    ):
        for step, rate in zip(steps, given, strict=True):
            number_in(rate, f"alpha({step})", 0, math.inf, closed=True)
    return rates.astype(np.float64, copy=False)
