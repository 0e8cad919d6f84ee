"""The options of a run, checked, with every choice that was left to gdreg filled in."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gdreg.data.inputs import Array, number_in, whole_number
from gdreg.support.errors import InputError

Rate = float | Callable[[int], float]
MOST_STEPS = 10**15


class Settings(NamedTuple):
    """`alpha` and `steps` are None until planned. A caller's own path may have no known rate."""

    alpha: Rate | None = None
    scaled: bool = False
    steps: int | None = None  # the updates to take, or the cap if `until_converged`
    until_converged: bool = False
    in_epochs: bool = False  # the length was given that way
    tolerance: float = 1e-10
    batch_size: int | None = None  # None if every update uses every row
    momentum: float = 0.0
    shuffle: bool = True
    seed: int = 0
    shortcuts: bool = True
    chose_alpha: bool = False  # gdreg did, and not the caller

    @property
    def constant_batch(self) -> bool:
        """Batch descent at one rate: the case whose whole course the curvature predicts."""
        return self.batch_size is None and isinstance(self.alpha, float)

    @property
    def first_rate(self) -> float:
        return float(self.rates(range(1))[0])

    def per_epoch(self, m: int) -> int:
        return -(-m // (self.batch_size or m))

    def rates(self, steps: Any) -> Array:
        """α at each of these 0-based steps: a range, or an array of integers."""
        if not callable(self.alpha):
            return np.full(len(steps), self.alpha, dtype=np.float64)
        if isinstance(self.alpha, Decay):
            ranged = isinstance(steps, range)
            return self.alpha.at(np.arange(steps.start, steps.stop) if ranged else steps)
        steps = steps if isinstance(steps, range) else steps.tolist()
        try:
            given = list(map(self.alpha, steps))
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

    def describe(self) -> str:
        """The rate with its scaling, as options that can be passed again."""
        schedule = repr(self.alpha) if isinstance(self.alpha, Decay) else "<schedule>"
        alpha = f"{self.alpha:g}" if isinstance(self.alpha, float) else schedule
        words = [f"alpha={alpha}", f"scale={self.scaled}"]
        words += [f"batch_size={self.batch_size}"] * (self.batch_size is not None)
        words += [f"momentum={self.momentum:.12g}"] * (self.momentum > 0)
        return ", ".join(words)


@dataclass(frozen=True, repr=False)
class Decay:
    """A schedule: `first` for `hold` updates, then halved every `half_life` updates, smoothly."""

    first: float
    hold: int
    half_life: int

    def at(self, steps: Any) -> Array:
        return self.first * np.exp2(np.maximum(steps - self.hold, 0) / -self.half_life)

    def __call__(self, step: int) -> float:
        return self.first * 0.5 ** (max(step - self.hold, 0) / self.half_life)

    def __repr__(self) -> str:
        return f"lambda t: {self.first!r} * 0.5 ** (max(t - {self.hold}, 0) / {self.half_life})"


@dataclass(frozen=True, repr=False)
class StoredRates:
    """What a pickled run keeps of a caller's schedule."""

    given: dict[int, float]

    def __call__(self, step: int) -> float:
        if step not in self.given:
            raise InputError(
                f"This schedule came from a pickled run, which did not record step {step}. "
                "Pass the function itself as alpha."
            )
        return self.given[step]


def checked_rate(alpha: Any) -> Rate | None:
    return alpha if alpha is None or callable(alpha) else number_in(alpha, "alpha", 0, math.inf)


def checked_batch_size(batch_size: Any, m: int) -> int | None:
    """A batch that holds every row is plain batch descent."""
    if batch_size is None or whole_number(batch_size, "batch_size", 1) >= m:
        return None
    return int(batch_size)


def checked_length(steps: Any, epochs: Any, per_epoch: int) -> int | None:
    """The number of updates asked for."""
    if steps is not None and epochs is not None:
        raise InputError(f"Give steps or epochs, not both; got steps={steps} and epochs={epochs}.")
    if epochs is not None:
        steps = whole_number(epochs, "epochs", 0) * per_epoch
    if steps is not None and whole_number(steps, "steps", 0) > MOST_STEPS:
        raise InputError(f"Too many steps or epochs: the limit is {MOST_STEPS:.0e} updates.")
    return None if steps is None else int(steps)
