"""Brackets that are missing, extra or misplaced, in arithmetic and around a call."""

import ast
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from gdreg.check.diagnosis.syntax import (
    Edit,
    Kind,
    Rank,
    Scope,
    Site,
    altered,
    called,
    is_number,
    sign,
    text,
)

# How tightly each operator binds, what it does with its right side, and what befalls its left.
_OPERATORS = {
    "+": (1, "adds", "increased by"),
    "-": (1, "subtracts", "reduced by"),
    "*": (2, "multiplies by", "multiplied by"),
    "@": (2, "multiplies by", "multiplied by"),
    "/": (2, "divides by", "divided by"),
    "**": (3, "raises to the power", "raised to the power"),
}
_AS_WRITTEN = "as the brackets stand,"
_LONGEST = 12  # operands in one run of arithmetic


def _binding(node: Any) -> int:
    known = isinstance(node, ast.BinOp) and sign(node) in _OPERATORS
    return _OPERATORS[sign(node)][0] if known else 0


def _run(node: Any) -> tuple[list[Any], list[str]]:
    """The operands and operators of arithmetic, as far as it is written without brackets."""
    left, right = (
        _run(side) if _binding(side) >= _binding(node) + extra else ([side], [])
        for side, extra in ((node.left, sign(node) == "**"), (node.right, 1))
    )
    return left[0] + right[0], [*left[1], sign(node), *right[1]]


def _joined(operands: list[str], signs: list[str]) -> str:
    return "".join(f"{a} {b} " for a, b in zip(operands, [*signs, ""], strict=True)).strip()


def brackets(site: Site, scope: Scope) -> Iterator[Edit]:
    node = site.node
    if _binding(node):
        inside = _binding(site.parent) and not any(node is each for each in _run(site.parent)[0])
        if not inside and len(_run(node)[0]) <= _LONGEST:
            yield from _regrouped(site)
        for side, rank in (("left", Rank.STRUCTURE), ("right", Rank.OPERATION)):
            call = getattr(node, side)
            if inner := _operand(call, scope):
                says = f"{_AS_WRITTEN} {called(call, scope)[0]} is taken first and the "
                says += f"`{sign(node)}` is applied to its result, "
                says += "where it should be applied to {A}"
                new = _call_on(call, inner, altered(node, **{side: inner}))
                yield site.edit(rank, says, new, Kind.BRACKETS, A=inner)
    elif operand := _operand(node, scope):
        name = called(node, scope)[0]
        if inner := _operand(operand, scope):
            says = f"{called(operand, scope)[0]} is taken first and {name} afterwards"
            new = _call_on(operand, inner, _call_on(node, operand, inner))
            yield site.edit(Rank.SWAP, f"{says}, which is the wrong order", new)
        for step, new in _closed_early(node, operand, operand):
            says = f"{_AS_WRITTEN} {{A}} is {_OPERATORS[sign(step)][2]} {{B}} "
            says += f"before {name} is taken, not after"
            yield site.edit(Rank.STRUCTURE, says, new, Kind.BRACKETS, A=step.left, B=step.right)


def _operand(call: Any, scope: Scope) -> Any:
    """What a call works on, if its values matter."""
    name, operands = called(call, scope)
    return operands[0] if operands and name not in ("len", "size", "shape", "range") else None


def _closed_early(call: Any, operand: Any, step: Any) -> Iterator[tuple[Any, Any]]:
    """The call with its closing bracket moved back before each operator in turn."""
    if _binding(step):
        if not is_number(step.left):  # the root of 1 is 1, which would only do away with the call
            yield step, altered(step, left=_call_on(call, operand, step.left))
        for earlier, new in _closed_early(call, operand, step.left):
            yield earlier, altered(step, left=new)


def _call_on(call: Any, old: Any, new: Any) -> Any:
    if call.args and call.args[0] is old:
        return altered(call, args=[new, *call.args[1:]])
    return altered(call, func=altered(call.func, value=new))


def _regrouped(site: Site) -> Iterator[Edit]:
    nodes, signs = _run(site.node)
    operands, binding = [f"({text(each)})" for each in nodes], [_OPERATORS[s][0] for s in signs]

    def piece(i: int, j: int) -> Any:
        return ast.parse(_joined(operands[i : j + 1], signs[i:j]), mode="eval").body

    for i, j in combinations(range(len(nodes)), 2):
        loosest = min(binding[i:j])
        # Never a variable power: one such power of exact integers can take for ever.
        if i and signs[i - 1] == "**" and not all(map(is_number, nodes[i : j + 1])):
            continue
        if i and binding[i - 1] >= loosest:
            end = next(k for k in range(i, j) if binding[k] <= binding[i - 1])
            says, part = f"it {_OPERATORS[signs[i - 1]][1]} {{A}} alone", piece(i, end)
        elif j < len(signs) and binding[j] > loosest:
            start = max(k + 1 for k in range(i, j) if binding[k] < binding[j])
            says, part = f"only {{A}} is {_OPERATORS[signs[j]][2]} {{B}}", piece(start, j)
        else:
            continue
        grouped = [*operands[:i], f"({text(piece(i, j))})", *operands[j + 1 :]]
        parts = {"A": part, "B": nodes[min(j + 1, len(signs))], "C": piece(i, j)}
        new = _joined(grouped, signs[:i] + signs[j:])
        says = f"{_AS_WRITTEN} {says}, not the whole of {{C}}"
        yield site.edit(Rank.STRUCTURE, says, new, Kind.BRACKETS, **parts)
    for i, node in enumerate(nodes):
        if _binding(node) and not (i and signs[i - 1] == "**"):
            new = _joined([*operands[:i], text(node), *operands[i + 1 :]], signs)
            does = f"it {_OPERATORS[signs[i - 1]][1]} the whole of {{A}}"
            if i < len(signs) and (not i or binding[i] > binding[i - 1]):
                does = f"the whole of {{A}} is {_OPERATORS[signs[i]][2]} {{B}}"
            says = f"the brackets are misplaced: {does}, where only a part of it is meant"
            yield site.edit(Rank.DETAIL, says, new, A=node, B=nodes[min(i + 1, len(signs))])
