"""Evaluating an expression by walking its tree, for formulas and conditions alike."""

import inspect
import math

import numpy as np

from gdreg.data.formula import comparisons, operators
from gdreg.data.formula.calls import Call
from gdreg.data.formula.functions import FUNCTIONS
from gdreg.data.formula.scope import Scope
from gdreg.data.formula.syntax import Node, label
from gdreg.data.formula.values import Value, logical, number
from gdreg.support.errors import InputError

_CONSTANTS = {
    **dict.fromkeys(("TRUE", "T"), logical(True)),
    **dict.fromkeys(("FALSE", "F"), logical(False)),
    "NA": logical(False, missing=True),
    "Inf": number(math.inf),
    "pi": number(math.pi),
}
_LIST_ARGUMENTS = ("levels", "labels")
_LONGEST_RANGE = 10_000
_INSTEAD = {
    "C": "Write factor(x) for categories.",
    "Q": "Put one name in quotes: Q('my column').",
    **dict.fromkeys(
        ("bs", "ns"),
        "There are no splines. For a curve, write poly(x, 3), or add the spline's columns to the "
        "table first.",
    ),
    "cbind": "Fit one response at a time.",
    "offset": "Subtract an offset from the response: I(y - z) ~ x.",
}


def resolve(node: Node, scope: Scope, alone: bool = False) -> Node:
    """Spell each name as the table does. T, F and pi are constants, unless they stand `alone`."""
    if node.kind == "dot":
        raise InputError("A dot means the other columns only as a term, as in y ~ . or y ~ . - x.")
    if node.kind == "call" and node.text not in (*FUNCTIONS, "c"):
        bare = node.text.rpartition(".")[2].lower()  # np.log, LOG
        known = f"Write {bare}()." if bare in FUNCTIONS else f"There are: {', '.join(FUNCTIONS)}."
        advice = _INSTEAD.get(node.text, known)
        if label(node).replace(" ", "") in (name.replace(" ", "") for name in scope.header.names):
            advice = "If that is a column's name, put it in backticks, or in Q('...')."
        raise InputError(f"In {label(node)}, {node.text}() is not a known function. {advice}")
    if node.kind not in ("name", "column"):
        return node._replace(parts=tuple(resolve(part, scope) for part in node.parts))
    if node.kind == "name" and node.text not in scope.header.places and not alone:
        if node.text in _CONSTANTS:
            return Node("constant", node.text)
        if node.text in ("True", "False"):
            raise InputError(f"Write {node.text.upper()}, as in R, and not {node.text}.")
    return Node("column", scope.header.names[scope.header.find(node.text)])


def evaluate(node: Node, scope: Scope) -> Value:
    """The value of an expression whose names `resolve` has looked up."""
    if node.kind == "column":
        return scope.column(node.text)
    call = Call(scope, label(node))
    with np.errstate(all="ignore"):  # inf and NaN are judged later, where the row can be named
        return _compute(node, call)._replace(label=call.label)


def _compute(node: Node, call: Call) -> Value:
    match node.kind:
        case "number":
            return number(float(node.text))
        case "text":
            return Value("text", np.array(0.0), (node.text,))
        case "constant":
            return _CONSTANTS[node.text]
        case "group":
            return _operand(node.parts[0], call)
        case "prefix":
            return operators.prefix(call, node.text, _operand(node.parts[0], call))
        case "call":
            return _apply(node, call)
    value = _operand(node.parts[0], call)  # a chain
    for symbol, part in zip(node.words, node.parts[1:], strict=True):
        if symbol == "%in%":
            value = comparisons.among(call, value, _items(part, call))
        else:
            value = operators.binary(call, symbol, value, _operand(part, call))
    return value


def _operand(node: Node, call: Call) -> Value:
    value = evaluate(node, call.scope)
    if value.data.ndim == 2:
        raise InputError(f"{value.label} is several columns, so it cannot go inside {call.label}.")
    return value


def _items(node: Node, call: Call) -> list[Value]:
    """The entries of c(1, 2, 3), of 1:3, or of a single value."""
    if node.kind == "group" or (node.kind, node.text) == ("call", "c"):
        return [item for part in node.parts for item in _items(part, call)]
    if node.kind == "chain" and node.words == (":",):
        first, last = (call.setting(_operand(part, call)) for part in node.parts)
        if abs(last - first) >= _LONGEST_RANGE:
            raise InputError(f"{label(node)} is too long a list. Compare with <= and >= instead.")
        step = math.copysign(1, last - first)
        return [number(first + step * i) for i in range(int(abs(last - first)) + 1)]
    item = _operand(node, call)
    if item.data.ndim:
        raise InputError(
            f'In {call.label}, {item.label} must be a list of values, like c(1, 2) or c("a", "b").'
        )
    return [item]


def _apply(node: Node, call: Call) -> Value:
    if node.text == "c":
        raise InputError(
            f"{call.label} is a list, which only goes after %in%, levels = or labels =."
        )
    values = {
        name: _items(part, call) if name in _LIST_ARGUMENTS else _operand(part, call)
        for name, part in arguments(node).items()
    }
    return FUNCTIONS[node.text](call, **values)


def arguments(node: Node) -> dict[str, Node]:
    """A call's arguments by name, matched as in R: keywords (or their starts), then by order."""
    _, *parameters = inspect.signature(FUNCTIONS[node.text]).parameters.values()
    names = {p.name.replace("_", "."): p for p in parameters}
    given: dict[str, Node] = {}
    for word, part in sorted(zip(node.words, node.parts, strict=True), key=lambda a: not a[0]):
        free = [(name, p) for name, p in names.items() if p.name not in given]
        fits = [p for name, p in free if name.startswith(word)]
        if not word:
            fits = [p for p in fits if p.kind != p.KEYWORD_ONLY][:1]
        if len(fits) == 1:
            given[fits[0].name] = part
    needed = {p.name for p in parameters if p.default is p.empty}
    if len(given) < len(node.parts) or not needed <= given.keys():
        usage = ", ".join(name if p.name in needed else f"{name} = " for name, p in names.items())
        raise InputError(f"The arguments of {label(node)} do not fit {node.text}({usage}).")
    return given
