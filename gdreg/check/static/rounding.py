"""Results are often rounded for show, which is no mistake, so they are judged with all digits."""

import ast
from typing import Any

from gdreg.check.diagnosis.syntax import sites, text
from gdreg.check.static import names
from gdreg.check.static.flow import names_set


def drop_rounding(function: Any) -> None:
    """Take NumPy's rounding out of its results. In its data or inside a loop, that changes what
    is worked out from them, and so it stays. For the built-in `round`, see `calling.hooks`."""
    for statement in function.body:
        if isinstance(statement, ast.Return):
            is_result = names.role(function.name) not in ("", "none")
        else:
            is_assignment = isinstance(statement, ast.Assign)
            is_result = is_assignment and all(map(_is_result, names_set(statement)))
        for node, (holder, key), _, _ in list(sites(statement))[::-1] if is_result else ():
            if value := _rounded(node):
                holder[key] = value
                for each in ast.walk(statement):
                    vars(each).pop("source", None)


def _is_result(name: str) -> bool:
    is_named = names.measure(name) or names.surely(name, "theta", "w", "b", "predicted")
    may_be_data = "y" in names.meanings(name)  # as `weight` may
    return bool(is_named and not may_be_data) or name in ("m", "b", "c")


def _rounded(node: Any) -> Any:
    """The `a` of `np.round(a, 2)` and of `a.round(2)`. To round to whole numbers is more than
    a matter of show."""
    match node:
        case ast.Call(ast.Attribute(owner, "round" | "around"), arguments, keywords):
            operands = arguments if text(owner) in ("np", "numpy") else [owner, *arguments]
            digits = [*operands[1:], *(each.value for each in keywords)]
            if operands and digits and text(digits[0]) != "0":
                return operands[0]
    return None
