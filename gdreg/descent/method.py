"""`Method`: an update rule, with the few facts about it that the rest of gdreg needs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from gdreg.data.inputs import Array
from gdreg.objective import Response
from gdreg.support.pickling import Stored

# rule(gradient, state, alpha) -> (change, state). The state is None at the first step.
Update = Callable[[Array, Any, Any], tuple[Array, Any]]

# linear: the change is alpha times a weighted sum of the gradients so far, and the state is one
#     array or None. Its course can be forecast, and it can take every shortcut.
# adaptive: it divides by the size of past gradients, so alpha is a distance in θ.
# search: it finds its own step from the shape of J, and has no alpha.
# unknown: a caller's function.
Family = Literal["linear", "adaptive", "search", "unknown"]

_TITLES = {"nesterov": "Nesterov", "adagrad": "AdaGrad", "rmsprop": "RMSProp", "adam": "Adam"}


@dataclass(frozen=True, eq=False, repr=False)
class Method(Stored):
    """What a maker in rules.py returns. Calling it calls the rule."""

    name: str  # of its maker
    rule: Update
    settings: Mapping[str, Any]  # its maker's arguments
    equation: str  # as `explain` prints it
    family: Family
    state_names: tuple[str, ...] = ()  # of the arrays at the front of the state
    # For an adaptive rule: its default alpha as a share of the distance to go, and about how many
    # steps it remembers a gradient for.
    rate_share: float = 0.1
    memory: float = math.inf

    def __call__(self, gradient: Array, state: Any, alpha: Any) -> tuple[Array, Any]:
        return self.rule(gradient, state, alpha)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.settings.items())
        return f"gdreg.rules.{self.name}({settings})"

    @property
    def title(self) -> str:
        """The name as it is written in a sentence."""
        return _TITLES.get(self.name, self.name.replace("_", " "))

    def response(self) -> Response:
        """What a linear rule does, at alpha = 1, with a gradient of 1 and with a state of 1."""
        rule: Any = self.rule
        change, state = rule(1.0, None, 1.0)
        if state is None:
            return Response(change)
        return Response(change, state, *rule(0.0, 1.0, 1.0))

    def _to_store(self) -> dict[str, Any]:
        return {"name": self.name, "settings": self.settings}

    @classmethod
    def _from_store(cls, fields: dict[str, Any]) -> Any:
        return getattr(import_module("gdreg.rules"), fields["name"])(**fields["settings"])
