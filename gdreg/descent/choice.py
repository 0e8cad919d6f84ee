"""From the `method` and `momentum` options to a `Method`, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gdreg.data.inputs import Array, fraction
from gdreg.descent import rules
from gdreg.descent.method import Method
from gdreg.objective import Objective
from gdreg.support.errors import InputError

_SIGNATURE = "rule(gradient, state, alpha) -> (change, state)"


def choose_method(method: Any, momentum: Any, objective: Objective) -> Method:
    """`method` is a name, what a maker in rules.py returned, or the caller's own rule."""
    names = (*rules.METHODS, *rules.SEARCHES)
    if isinstance(method, str) and method in names:
        chosen = make_method(method, {}, objective)
    elif isinstance(method, Method) and method.name in rules.METHODS:
        chosen = method
    elif makers := [name for name in names if method is getattr(rules, name)]:
        chosen = make_method(makers[0], {}, objective)
    elif callable(method):
        chosen = _own_rule(method)
    else:
        raise InputError(
            f"method must be one of {', '.join(map(repr, names))}, or a function {_SIGNATURE}; "
            f"got {method!r}. For stochastic descent, pass batch_size=1."
        )
    if momentum is None:
        return chosen
    if "momentum" in chosen.settings:
        return make_method(chosen.name, {**chosen.settings, "momentum": momentum}, objective)
    if fraction(momentum, "momentum"):
        advice = ""
        if chosen.settings:
            advice = f" Its own settings go to its maker, as in method={chosen!r}."
        raise InputError(f"The method {chosen.name} takes no momentum; got {momentum!r}.{advice}")
    return chosen


def make_method(name: str, settings: Mapping[str, Any], objective: Objective) -> Method:
    """Call the maker of this name in rules.py."""
    maker = getattr(rules, name)
    made: Method = (
        maker(objective.second_derivative) if name in rules.SEARCHES else maker(**settings)
    )
    return made


def unseen_rule(name: str) -> Method:
    """A rule that gdreg cannot call: a caller's own loop, or the function of a pickled run."""

    def rule(gradient: Array, state: Any, alpha: float) -> tuple[Array, Any]:
        raise InputError(f"The rule {name} is not stored with its run. Pass the function itself.")

    return Method(name, rule, {}, "", "unknown")


def method_as_options(method: Method) -> dict[str, str]:
    """`method` and `momentum` as a caller would type them. The defaults are left out."""
    if method.family == "unknown":
        return {"method": method.name}
    options = {} if method.name == "gd" else {"method": repr(method.name)}
    if method.family == "search" or (method.name == "gd" and not method.settings["momentum"]):
        return options
    defaults = getattr(rules, method.name)().settings
    changed = {name for name, value in method.settings.items() if value != defaults[name]}
    if changed - {"momentum"}:
        return {"method": repr(method)}
    if changed or method.settings.get("momentum"):
        options["momentum"] = f"{method.settings['momentum']:.12g}"
    return options


def _own_rule(function: Any) -> Method:
    """The caller's function, with a clear refusal if it returns the wrong thing."""
    name = getattr(function, "__name__", type(function).__name__)

    def rule(gradient: Array, state: Any, alpha: float) -> tuple[Array, Any]:
        result = function(gradient, state, alpha)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise InputError(
                f"The rule {name} returned {type(result).__name__}, and not a pair. A method is "
                f"{_SIGNATURE}; return the state even if it is None."
            )
        change = np.asarray(result[0])
        if change.shape != gradient.shape or change.dtype.kind not in "fiu":
            raise InputError(
                f"The rule {name} returned a change of shape {change.shape} and type "
                f"{change.dtype}. It must be real numbers, in the shape {gradient.shape}."
            )
        return change, result[1]

    return Method(name, rule, {}, "", "unknown")
