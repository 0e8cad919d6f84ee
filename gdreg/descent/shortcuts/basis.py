"""The states on which a shortcut runs the loop.

For a linear rule, the next θ and the next velocity v are linear in the state s = [θ, v, 1]. So
running the loop from each unit vector s gives a matrix, which then steps from any state at all.
"""

from typing import NamedTuple

import numpy as np

from gdreg.data.inputs import Array
from gdreg.descent.settings import Settings


class Basis(NamedTuple):
    """The parts of some states, one state to a column."""

    theta: Array
    velocity: Array | None  # None if the rule keeps no state
    one: Array  # y is multiplied by this


def first_state(start: Array, settings: Settings) -> Array:
    velocity = np.zeros(len(start) if settings.response.state_per_gradient else 0)
    return np.concatenate([start, velocity, [1.0]])


def split(states: Array, p: int) -> Basis:
    """`states` has s down its first axis."""
    return Basis(states[:p], states[p:-1] if len(states) > p + 1 else None, states[-1])
