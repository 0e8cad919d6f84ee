"""Choosing rows by a condition written in R."""

from typing import Any

import numpy as np
import pandas as pd

from gdreg.data.formula.evaluation import evaluate, resolve
from gdreg.data.formula.scope import Scope
from gdreg.data.formula.syntax import Node, columns_in, parse
from gdreg.support.errors import InputError


def where(table: Any, condition: str) -> pd.DataFrame:
    """The rows where the condition is true, under their own labels, like R's subset().

    >>> where({"x": [1, 5, None, 9]}, "x > 2 & x != 9")
         x
    1  5.0
    """
    if not isinstance(condition, str):
        raise InputError(f"A condition is text, like 'x > 0', not {type(condition).__name__}.")
    scope = Scope(table)
    tree = parse(condition)
    _refuse_bare_text(tree, scope)
    tree = resolve(tree, scope)
    scope.require(columns_in(tree))
    truth = evaluate(tree, scope)
    if truth.kind != "logical":
        raise InputError(f"The condition {condition!r} must be true or false, like x > 0.")
    if not truth.data.ndim:
        raise InputError(
            f"The condition {condition!r} is the same for every row. "
            "A column's name goes in backticks, not quotes, or in Q('...')."
        )
    rows = np.flatnonzero(truth.data == 1)
    if not len(rows):
        raise InputError(f"None of the {len(scope.frame):,} rows meets {condition!r}.")
    return scope.frame.take(rows)


def _refuse_bare_text(node: Node, scope: Scope) -> None:
    """PowerShell removes the inner quotes of "g == "a"", which leaves what looks like a name."""
    if node.kind == "name" and node.text not in ("T", "F", "pi", "True", "False"):
        try:
            scope.header.find(node.text)
        except InputError as error:
            raise InputError(
                f"{error} If it is a text value, put it in single quotes: '{node.text}'."
            ) from None
    for part in node.parts:
        _refuse_bare_text(part, scope)
