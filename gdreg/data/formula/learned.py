"""Which variables of a formula depend on the rows that it was first applied to."""

from typing import Any

import pandas as pd

from gdreg.data.formula.evaluation import arguments, evaluate
from gdreg.data.formula.functions import FACTORS, SUMMARIES
from gdreg.data.formula.scope import Scope
from gdreg.data.formula.syntax import Node, columns_in, label
from gdreg.data.formula.values import categories


def depends_on_rows(variable: Node, levels: tuple[str, ...], learned: dict[str, Any]) -> bool:
    """Whether other rows could give this variable other columns. `levels` are those of the fit.

    On a table with no rows, a variable has only the levels that were declared for it.
    """
    no_rows = Scope(pd.DataFrame(columns=list(columns_in(variable))), learned)
    if levels and set(levels) != _declared_levels(variable, no_rows):
        return True
    return _has_learning_call(variable, no_rows)


def _declared_levels(node: Node, no_rows: Scope) -> set[str]:
    return set(categories(evaluate(node, no_rows)).levels)


def _has_learning_call(node: Node, no_rows: Scope) -> bool:
    if node.kind == "call" and _learns(node, no_rows):
        return True
    return any(_has_learning_call(part, no_rows) for part in node.parts)


def _learns(call: Node, no_rows: Scope) -> bool:
    if call.text in (*SUMMARIES, "poly"):
        return label(call) in no_rows.learned  # poly(raw = TRUE) stores nothing
    if call.text == "scale":
        given = arguments(call)
        settings = [evaluate(given[name], no_rows) for name in ("center", "scale") if name in given]
        return len(settings) < 2 or any(s.kind == "logical" and s.data for s in settings)
    if call.text in FACTORS:
        given = arguments(call)
        seen = set(no_rows.learned[label(call)])
        return "levels" not in given and seen != _declared_levels(given["x"], no_rows)
    return False
