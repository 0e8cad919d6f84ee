"""What a `print` shows, as variables, so that it can be looked at like any other value."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any

from gdreg.check.diagnosis.syntax import MADE_UP, parsed, text
from gdreg.check.static import idioms, names

PRINTED = f"{MADE_UP}printed"  # how the name of such a variable begins
_FIELD = r"%[-+ #\d.]*[a-z]|\{[^{}]*\}"  # in the text of `"..." % x` or `"...".format(x)`
# A total that is multiplied or divided by something other than 2 or a count of the rows.
_RESCALED = r"^[a-zA-Z_][\w.]* \* |\) [*/] (?!\(?(2|len|float|[mnN])\b)[\w.()]+$"
_SCORES = {names.R2: "r2", names.RMSE: "rmse", names.MAE: "mae", names.MSE: "mse"}
_FORMATTERS = ("str", "round", "np.round", "np.around", "int")


def printed(node: Any) -> Iterator[tuple[str, Any]]:
    """Each value that a statement prints, with the text that comes just before it."""
    return _labelled(node.value.args if is_print(node) else [])


def is_print(node: Any) -> bool:
    return isinstance(node, ast.Expr) and text(node).startswith("print(")


def assignment(name: str, value: Any) -> Any:
    """`name = value`, at the place where the value is written."""
    node = ast.Assign([ast.Name(name, ast.Store())], value)
    if hasattr(value, "filename"):
        vars(node)["filename"] = value.filename
    return ast.fix_missing_locations(ast.copy_location(node, value))


def keep_printed_costs(block: list[Any], in_loop: bool = False) -> None:
    """Give a variable to each cost that a loop works out inside a `print`."""
    for i, node in enumerate(block):
        is_loop = isinstance(node, ast.For | ast.While)
        keep_printed_costs(getattr(node, "body", []), in_loop or is_loop)
        for label, value in printed(node) if in_loop else ():
            code = text(value)
            is_plain = re.search(idioms.TOTAL, code) and not re.search(_RESCALED, code)
            is_named = is_plain and names.measure(label) in (names.MSE, names.RMSE, names.ANY_COST)
            calls_cost = isinstance(value, ast.Call) and names.role(text(value.func)) == "cost"
            if is_named or calls_cost or "** 2" in code:
                block[i] = assignment(f"{PRINTED}_cost" if is_named else PRINTED, value)
                break


def return_printed_scores(function: Any) -> None:
    """Make a function that only prints its scores return them instead, each under its name."""
    nodes = list(ast.walk(function))
    does_more = ast.Return | ast.Yield | ast.Global | ast.For | ast.While
    if len(function.args.args) < 2 or any(isinstance(node, does_more) for node in nodes):
        return
    if re.search(idioms.SOLVING, ast.unparse(function)):
        return
    assigned = {text(n.targets[0]): n for n in function.body if isinstance(n, ast.Assign)}
    scores = {}
    for label, value in (each for node in function.body for each in printed(node)):
        named = text(value) if text(value) in assigned and names.measure(text(value)) else label
        if (kind := names.measure(named)) in _SCORES:
            scores[_SCORES[kind]] = value
    if scores:
        kept = [node for node in function.body if not is_print(node)]
        made = [assignment(f"{PRINTED}_{key}", value) for key, value in scores.items()]
        entries = ", ".join(f"{key!r}: {PRINTED}_{key}" for key in scores)
        last = ast.increment_lineno(parsed(f"return {{{entries}}}"), function.end_lineno - 1)
        last.is_fixed, function.is_a_report = True, True
        function.body = [*kept, *made, last]


def _labelled(parts: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """Each value among the arguments of a print, with the text that comes just before it."""
    label = ""
    for part in parts:
        template, values = _template(part)
        if isinstance(part, ast.Constant):
            label = str(part.value)
            continue
        if isinstance(part, ast.JoinedStr):
            fields = [n.value if isinstance(n, ast.FormattedValue) else n for n in part.values]
            yield from _labelled(fields)
        elif isinstance(part, ast.BinOp) and isinstance(part.op, ast.Add) and "'" in text(part):
            yield from _labelled([part.left, part.right])
        elif template:
            labels = re.split(_FIELD, template.replace("%%", ""))
            yield from ((a, _unformatted(b)) for a, b in zip(labels, values, strict=False))
        elif not isinstance(part, ast.Starred):
            yield label, _unformatted(part)
        label = ""


def _template(node: Any) -> tuple[str, list[Any]]:
    match node:
        case ast.BinOp(ast.Constant(str(template)), ast.Mod(), values):
            return template, getattr(values, "elts", [values])
        case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), values):
            return template, [each for each in values if not isinstance(each, ast.Starred)]
    return "", []


def _unformatted(node: Any) -> Any:
    match node:
        case ast.Call(function, [value, *_]) if text(function) in _FORMATTERS:
            return _unformatted(value)
        case ast.Call(ast.Attribute(value, "round" | "astype" | "tolist")):
            return _unformatted(value)
    return node
