"""Slips in what an expression refers to: a variable, count, number or index, or one left out."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from gdreg.check.diagnosis.syntax import (
    KNOWN,
    NUMPY,
    Edit,
    Kind,
    Rank,
    Scope,
    Site,
    altered,
    called,
    is_attribute,
    is_library,
    is_number,
    parsed,
    root,
    sign,
    text,
)

_ORDER = re.compile("order|perm|indices|indexes|idx")
_SLICES = (":", "1:", ":-1", ":1")
_OMITTED = (
    ("*", "a factor is missing: {it} is not multiplied by ..."),
    ("/", "a division is missing: {it} is not divided by ..."),
    ("-", "a term is missing: ... is never subtracted from {it}{means}"),
    ("+", "a term is missing: ... is never added to {it}{means}"),
)


def variables(site: Site, scope: Scope) -> Iterator[Edit]:
    node = site.node
    if is_number(node):
        for number in sorted({0, 1, 2, 0.5, -1, node.value + 1, node.value - 1} - {node.value}):
            yield site.edit(Rank.LOOSE, _wrong_number(site), str(number))
        if node.value in (1, 2) and sign(site.parent) in ("*", "/") and site.slot[1] == "left":
            yield site.edit(Rank.DETAIL, "a minus sign is missing before {it}", f"-{node.value}")
    for name in scope.names:
        # A variable that is never read was very likely meant to go somewhere.
        rank = Rank.SWAP if name in scope.unused else Rank.LOOSE
        is_index = isinstance(site.parent, ast.Subscript | ast.Tuple) and name in site.changing
        if is_number(node) and (node.value != 1 or is_index):
            says = "the number {it} is hard-coded, where the value of {A} is needed"
            yield site.edit(rank, says, name, A=name)
        elif isinstance(site.parent, ast.Call) and root(site.parent.func) == name:
            continue  # `h.append(h)` makes a list that holds itself
        elif (isinstance(node, ast.Name) or is_attribute(node)) and text(node) != name:
            is_stale_index = name in site.changing and text(node) not in site.changing
            is_twin = name[-1].isdigit() and name[:-1] == text(node)[:-1]  # as x1 is of x2
            if is_twin or (is_stale_index and site.slot[1] == "slice"):
                rank = Rank.SWAP
            edit = site.edit(rank, _wrong_name(site, name, scope), name, A=name)
            yield edit._replace(renames=(text(node), name))
        elif isinstance(node, ast.Call | ast.Subscript) and name in scope.unused:
            says = "{it}{means} stands in the place of {A}, which is never used"
            yield site.edit(Rank.LOOSE, says, name, A=name)


def _wrong_name(site: Site, name: str, scope: Scope) -> str:
    old, changing = text(site.node), site.changing
    if old in scope.undefined:
        return "{it} is not defined anywhere: the value needed there is in {A}"
    if old in scope.outer:
        return "{it} is not a variable of this function: the value needed there is in {A}"
    if isinstance(getattr(site.parent, "ctx", None), ast.Store) and site.slot[1] == "value":
        return "the result is stored in {it}, so {A} is never updated"
    if name in changing and old not in changing:
        return "{it} stays the same on every pass, where the current {A} is needed"
    if old in changing and name == scope.matrix:
        return "{it} is read while the loop is overwriting it, where the original {A} is needed"
    return "{it}{means} is the wrong variable: the value needed there is in {A}"


def _wrong_number(site: Site) -> str:
    if isinstance(site.parent, ast.Assign):
        return "it starts from {it}, which is the wrong value"
    if isinstance(site.parent, ast.Tuple):
        return "the index or size {it} is the wrong one"
    if isinstance(site.parent, ast.Subscript | ast.Slice):
        return "the index {it} picks the wrong entry"
    return "the number {it} is not the one that the formula needs"


def counts(site: Site, scope: Scope) -> Iterator[Edit]:
    """A count of the wrong thing."""
    node = site.node
    in_range = called(site.parent, scope)[0] == "range"
    result = ", so the loop makes the wrong number of passes" if in_range else ""
    if called(node, scope)[0] in ("len", "size") or text(node).endswith(
        (".size", ".shape[0]", ".shape[1]", ".shape[-1]")
    ):
        rank, says = Rank.SWAP, "{it}{means} is used"
    elif text(node) in scope.undefined:
        rank, says = Rank.STRUCTURE, "{it} is not defined anywhere, and is used"
    elif is_number(node) or text(node) in scope.outer:
        rank, says = Rank.LOOSE, "{it} is fixed, whatever the arguments,"
    else:
        return
    for name in sorted(site.changing) if rank == Rank.SWAP else ():
        of_batch = f"{says} where the number of rows in {{A}} is needed"
        yield site.edit(rank, of_batch, f"len({name})", A=name)
    for unit, count in scope.counts.items():
        yield site.edit(rank, f"{says} where the number of {unit} is needed{result}", count)


def indices(site: Site, scope: Scope) -> Iterator[Edit]:
    node = site.node
    if isinstance(node, ast.Tuple):
        says = "{A} and {B} are in the wrong order"
        if isinstance(node.ctx, ast.Store):
            says = "{A} and {B} are unpacked in the wrong order, so each gets the other's value"
        elif isinstance(site.parent, ast.Subscript) and not is_library(site.parent, scope):
            says = "the row index and the column index have changed places"
        for i, j in combinations(range(len(node.elts)), 2):
            swapped = list(node.elts)
            swapped[i], swapped[j] = swapped[j], swapped[i]
            new = altered(node, elts=swapped)
            yield site.edit(Rank.STRUCTURE, says, new, A=swapped[j], B=swapped[i])
    elif isinstance(node, ast.Subscript):
        if isinstance(inner := node.value, ast.Subscript):
            new = altered(node, value=altered(inner, slice=node.slice), slice=inner.slice)
            yield site.edit(Rank.SWAP, "the row and column indices in {it} are swapped", new)
        for shift in ("+", "-") if isinstance(node.slice, ast.Name) else ():
            new = altered(node, slice=_index(f"{text(node.slice)} {shift} 1"))
            yield site.edit(Rank.OPERATION, "the index in {it} is off by one", new)
        is_rows = isinstance(node.slice, ast.Name | ast.Slice) and isinstance(node.ctx, ast.Load)
        for order in filter(_ORDER.search, scope.names) if is_rows else ():
            new = altered(node, slice=_index(f"{order}[{text(node.slice)}]"))
            says = "{it} takes rows as they stand, and not in the order of {A}"
            yield site.edit(Rank.DETAIL, says, new, A=order)
        if not isinstance(node.slice, ast.Tuple):
            new = altered(node, slice=_index(f":, {text(node.slice)}"))
            yield site.edit(Rank.SWAP, "{it} picks rows, where columns are needed", new)
        elif node.slice.elts and text(node.slice.elts[0]) == ":":
            new = altered(node, slice=node.slice.elts[-1])
            yield site.edit(Rank.SWAP, "{it} picks columns, where rows are needed", new)
    elif isinstance(site.parent, ast.Subscript) and getattr(node, "value", None) in scope.keys:
        for key in (key for key in scope.keys if key != node.value):
            says = "the key {it} is the wrong one: the values needed there are under {A}"
            yield site.edit(Rank.SWAP, says, repr(key), A=repr(key))
    elif isinstance(node, ast.ListComp | ast.GeneratorExp) and len(node.generators) == 2:
        a, b = node.generators
        pairs = f"for ({text(a.target)}, {text(b.target)}) in zip({text(a.iter)}, {text(b.iter)})"
        says = "the two `for`s pair every entry with every other, not each with its own partner"
        yield site.edit(Rank.SWAP, says, f"[{text(node.elt)} {pairs}]")
    elif isinstance(node, ast.Slice):
        for other in _SLICES:
            does = (
                "leaves out entries that are needed" if other == ":" else "takes the wrong entries"
            )
            does = "takes every entry, where some should be left out" if text(node) == ":" else does
            yield site.edit(Rank.DETAIL, f"the slice {{it}} {does}", _index(other))


def _index(source: str) -> Any:
    return parsed(f"a[{source}]").value.slice


def quantities(site: Site, scope: Scope) -> Iterator[Edit]:
    if isinstance(site.node, ast.Call | ast.BinOp | ast.Subscript) and site.slot[1] != "iter":
        for words in scope.quantities:
            says = f"{{it}}{{means}} does not give {words}, which the formula needs there"
            yield site.edit(Rank.QUANTITY, says, f"{KNOWN}[{words!r}]")


def omissions(site: Site, scope: Scope) -> Iterator[Edit]:
    """An index, factor or term that is left out."""
    node = site.node
    if isinstance(node, ast.Tuple | ast.Constant | ast.Starred):
        return
    it = f"({text(node)})"
    is_owner = isinstance(site.parent, ast.Attribute | ast.Subscript) and not sign(node)
    is_totalled = getattr(site.parent, "attr", "") in ("mean", "sum")
    may_lack_feature = (is_totalled or not is_owner) and sign(site.parent) not in ("*", "@")
    for feature in scope.features if may_lack_feature else ():
        says = "a factor is missing: {it} is not multiplied by the feature, {A}"
        yield site.edit(Rank.OPERATION, says, f"{it} * {feature}", Kind.NO_FEATURE, A=feature)
    if is_owner:
        return
    for name in sorted(site.changing) if isinstance(node, ast.Name) or is_attribute(node) else ():
        says = "all of {it} is used, where only the part for this {A} is needed"
        for index in (name, f":, {name}"):
            yield site.edit(Rank.LOOSE, says, f"{it}[{index}]", A=name)
    is_correction = sign(site.parent) == "/" and sign(node) == "-" and text(node).startswith("1 - ")
    for name in sorted(site.changing) if is_correction and "**" not in it else ():
        says = "in {it}, {A} is not raised to the power of the number of the step"
        new = f"1 - {NUMPY}.float_power({text(node.right)}, {name})"
        yield site.edit(Rank.SWAP, f"{says}, `{name}`", new, A=node.right)
    for matrix, words in (("{}", "{A}"), ("{}.T", "the transpose of {A}")) if scope.matrix else ():
        says = f"a factor is missing: {{it}}{{means}} is never multiplied by {words}"
        yield site.edit(
            Rank.ADDITION, says, f"{matrix.format(scope.matrix)} @ {it}", A=scope.matrix
        )
    named = {"2": "2"} | {name: f"`{name}`" for name in scope.names}
    named |= {count: f"the number of {unit}" for unit, count in scope.counts.items()}
    for unit, count in list(scope.counts.items())[:1]:
        named[f"(2 * {count})"] = f"twice the number of {unit}"
        named[f"{count} ** 0.5"] = f"the square root of the number of {unit}"
    is_divisor = sign(site.parent) == "/" and site.slot[1] == "right"
    for other, words in named.items():
        # A factor goes with a whole product, so it need not be tried with each part of one.
        for operator, says in _OMITTED[2 if sign(site.parent) in ("*", "@") else 0 :]:
            if is_divisor and operator == "/":
                continue  # which is to multiply the whole, and is better said so
            is_last = isinstance(site.parent, ast.Return) and operator == "+"
            rank = Rank.OPERATION if other in scope.unused or is_last else Rank.ADDITION
            kind = Kind.NO_TERM if rank == Rank.ADDITION else Kind.OTHER
            kind = Kind.NO_DIVISION if operator == "/" else kind
            yield site.edit(rank, says.replace("...", words), f"{it} {operator} {other}", kind)
