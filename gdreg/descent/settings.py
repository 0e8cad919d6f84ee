"""The options of a run, checked, with every choice that was left to gdreg filled in."""

import math
from typing import Any, NamedTuple

from gdreg.data.inputs import Array, number_in, whole_number
from gdreg.descent.choice import method_as_options
from gdreg.descent.method import Method
from gdreg.descent.schedules import Decay, Rate, rates_at
from gdreg.objective import Response
from gdreg.support.errors import InputError

MOST_STEPS = 10**15


class Settings(NamedTuple):
    """`alpha` and `steps` are None until planned. A search never has an alpha."""

    method: Method
    alpha: Rate | None = None
    scaled: bool = False
    steps: int | None = None  # the updates to take, or the cap if `until_converged`
    until_converged: bool = False
    in_epochs: bool = False  # the length was given that way
    tolerance: float = 1e-10
    batch_size: int | None = None  # None if every update uses every row
    shuffle: bool = True
    seed: int = 0
    shortcuts: bool = True
    chose_alpha: bool = False  # gdreg did, and not the caller
    planned: bool = False  # gdreg chose the scaling, the rate and the length of a stochastic run
    from_path: bool = False  # the caller's own loop took the steps
    assumed_loss: bool = False  # and the caller did not say which loss it had

    @property
    def linear(self) -> bool:
        """Whether the rule is plain descent, or has momentum."""
        return self.method.family == "linear"

    @property
    def response(self) -> Response:
        return self.method.response()

    @property
    def momentum(self) -> float:
        return float(self.method.settings.get("momentum", 0.0))

    @property
    def predictable(self) -> bool:
        """Whether the curvature gives the whole course: a linear rule, all rows, and one rate."""
        return self.linear and self.batch_size is None and isinstance(self.alpha, float)

    @property
    def first_rate(self) -> float:
        if isinstance(self.alpha, float):
            return self.alpha
        return float(self.rates(range(1))[0])

    def per_epoch(self, m: int) -> int:
        return math.ceil(m / (self.batch_size or m))

    def rates(self, steps: Any) -> Array:
        return rates_at(self.alpha, steps)

    def describe(self, digits: int = 6) -> str:
        """The method and the rate with its scaling, as options that can be passed again."""
        method = method_as_options(self.method)
        words = [f"method={method['method']}"] if "method" in method else []
        if isinstance(self.alpha, float):
            words.append(f"alpha={self.alpha:.{digits}g}")
        elif self.alpha is not None:
            words.append(f"alpha={self.alpha if isinstance(self.alpha, Decay) else '<schedule>'}")
        words.append(f"scale={self.scaled}")
        if self.batch_size is not None:
            words.append(f"batch_size={self.batch_size}")
        if "momentum" in method:
            words.append(f"momentum={method['momentum']}")
        return ", ".join(words)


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
