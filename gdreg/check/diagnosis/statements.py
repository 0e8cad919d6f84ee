"""Slips in whole statements: what is stored, and what is shared."""

import ast
from collections.abc import Iterator
from itertools import pairwise, permutations
from typing import Any

from gdreg.check.diagnosis.syntax import (
    NUMPY,
    Edit,
    Kind,
    Rank,
    Scope,
    Site,
    altered,
    called,
    is_attribute,
    is_number,
    parsed,
    root,
    sign,
    text,
)

_CUT_OFF = "{A} can be an integer array, so fractions stored in it are cut off"
_SHARED = "{A} is not a copy: it shares its data with {B}, so changing one changes both"
_UPDATES = {"+": "adds", "-": "subtracts", "*": "multiplies by", "/": "divides by"}
_VIEWS = ("asarray", "asanyarray", "reshape", "ravel", "view")


def storage(site: Site, scope: Scope) -> Iterator[Edit]:
    node = site.node
    if isinstance(node, ast.AugAssign) and sign(node):
        target, value, now = text(node.target), f"({text(node.value)})", sign(node)
        does = f"`{now}=` {_UPDATES.get(now, 'rounds down after dividing by')} {{A}}"
        for other in (other for other in _UPDATES if other != now):
            says = f"{does}, where the formula {_UPDATES[other]} it"
            yield site.edit(Rank.SWAP, says, parsed(f"{target} {other}= {value}"), A=node.value)
        says = f"`{now}=` builds on the old value of {{A}}, which should be replaced"
        yield site.edit(Rank.SWAP, says, parsed(f"{target} = {value}"), Kind.ACCUMULATING, A=target)
        says = f"`{now}=` works in place, so it also changes whatever shares the array {{A}}"
        yield site.edit(Rank.SWAP, says, parsed(f"{target} = {target} {now} {value}"), A=target)
    elif isinstance(node, ast.Assign):
        target, value = text(node.targets[0]), f"({text(node.value)})"
        says = "`=` overwrites {A} each time, so what it held is lost and not built on"
        now = text(node.value)[0]
        rank = Rank.STRUCTURE if now in "+-" else Rank.SWAP
        if now in "+-" and node.value.col_offset - (node.targets[0].end_col_offset or 0) < 3:
            says = f"`={now}` in place of `{now}=` overwrites {{A}}, so what it held is lost"
        for new in (f"{target} + {value}", f"{target} - {value}"):
            yield site.edit(rank, says, parsed(f"{target} = {new}"), Kind.OVERWRITING, A=target)
        if sign(node.value) in ("+", "-") and text(old := vars(node.value)["left"]) != target:
            says = "{A} is worked out from {B}, where an update starts from its own old value"
            new = altered(node, value=altered(node.value, left=parsed(target).value))
            if isinstance(old, ast.Subscript) or sign(vars(node.value)["right"]) == "*":
                yield site.edit(Rank.SWAP, says, new, A=target, B=old)
        yield from _stale_arguments(site)
        yield from _overwritten_pair(site)
        is_view = isinstance(node.value, ast.Name | ast.Subscript | ast.Attribute)
        is_view |= called(node.value, scope)[0] in _VIEWS
        says, kind = (_SHARED, Kind.NOT_A_COPY) if is_view else (_CUT_OFF, Kind.INTEGERS)
        new = altered(node, value=parsed(f"{NUMPY}.array({value}, float, subok=True)").value)
        shared = root([*called(node.value, scope)[1], node.value][0])
        if not is_number(node.value):
            yield site.edit(Rank.STRUCTURE, says, new, kind, A=target, B=shared)
    elif isinstance(node, ast.Expr):
        value = text(node.value)
        for name in scope.names if not value.startswith(("print(", "'", '"')) else ():
            says = "the value is worked out and then thrown away: it is never stored in {A}"
            yield site.edit(Rank.LOOSE, says, parsed(f"{name} = {value}"), A=name)
        says = "the value is worked out but never returned"
        yield site.edit(Rank.DETAIL, says, parsed(f"return {value}"))
    if isinstance(node, ast.Assign) and is_attribute(node.targets[0]):
        old = getattr(node.value, "left", None)
        if is_attribute(old) and text(old) != target:
            says = "the result is stored in {A}, so {B} is never updated for the next pass"
            new = parsed(f"{text(old)} = {target} = {value}")
            yield site.edit(Rank.DETAIL, says, new, A=target, B=old)
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
        says = "{A} is replaced by what the call returns, which is None"
        if called(node.value, scope)[0] in ("append", "extend", "insert"):
            yield site.edit(Rank.STRUCTURE, says, parsed(value), A=target)
        says = "`=` only points the name {A} at a new array, so the old one is left as it was"
        yield site.edit(Rank.LOOSE, says, parsed(f"{target}[:] = {value}"), A=target)
        for name in scope.names if site.changing or target in scope.unused else ():
            says = "the result is stored in {A}, so {B} is never updated for the next pass"
            new = parsed(f"{name} = {target} = {value}")
            is_lost = target in scope.unused or text(getattr(node.value, "left", node)) == name
            yield site.edit(Rank.DETAIL if is_lost else Rank.ADDITION, says, new, A=target, B=name)


def _overwritten_pair(site: Site) -> Iterator[Edit]:
    """`dw, db = e * x, e`, where both are totals."""
    sides = [getattr(each, "elts", []) for each in (site.node.targets[0], site.node.value)]
    if site.changing and len(sides[0]) == len(sides[1]) == 2:
        sums = ", ".join(f"{text(a)} + ({text(b)})" for a, b in zip(*sides, strict=True))
        says = "`=` replaces {A} and {B} each time, so what they held is lost and not built on"
        new = altered(site.node, value=parsed(sums).value)
        yield site.edit(Rank.STRUCTURE, says, new, A=sides[0][0], B=sides[0][1])


def _stale_arguments(site: Site) -> Iterator[Edit]:
    """In `w, b = step(w0, b0, ...)`, a loop passes the starting values again and again."""
    call, results = site.node.value, getattr(site.node.targets[0], "elts", [])
    if not isinstance(call, ast.Call) or len(results) != 2 or not site.changing:
        return
    says = "{A} and {B} stay the same on every pass, where the current {C} and {D} are needed"
    current = [parsed(text(each)).value for each in results]
    for i, old in enumerate(pairwise(call.args)):
        for new in permutations(current) if not set(map(root, old)) & site.changing else ():
            value = altered(call, args=[*call.args[:i], *new, *call.args[i + 2 :]])
            parts: Any = dict(zip("ABCD", (*old, *new), strict=True))
            yield site.edit(Rank.SWAP, says, altered(site.node, value=value), **parts)


def arguments(tree: Any) -> Iterator[Edit]:
    """A default that outlives the call, or an argument that is written into."""

    def first(source: str) -> list[Any]:
        return [((vars(tree), "body"), [parsed(source), *tree.body])]

    names = [each.arg for each in tree.args.args]
    for name, default in zip(names[::-1], tree.args.defaults[::-1], strict=False):
        says = "the default for {A} is made only once, so it keeps what earlier calls put in it"
        if not isinstance(default, ast.Constant):
            yield Edit(Rank.STRUCTURE, says, tree, first(f"{name} = {text(default)}"), {"A": name})
    for node in ast.walk(tree):
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            name, says = root(node), "storing into {it} writes into the caller's own array"
            if name in names:
                yield Edit(Rank.SWAP, says, node, first(f"{name} = {name}.copy()"))
                as_floats = first(f"{name} = {name}.astype(float)")
                yield Edit(Rank.SWAP, _CUT_OFF, node, as_floats, {"A": name}, Kind.INTEGERS)
