"""Every small edit that would undo a typical slip in one function."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

from gdreg.check.diagnosis.brackets import brackets
from gdreg.check.diagnosis.calls import calls
from gdreg.check.diagnosis.expressions import counts, indices, omissions, quantities, variables
from gdreg.check.diagnosis.placement import placement
from gdreg.check.diagnosis.rewrites import rewrites
from gdreg.check.diagnosis.statements import arguments, storage
from gdreg.check.diagnosis.syntax import (
    Edit,
    Kind,
    Rank,
    Scope,
    Site,
    called,
    is_library,
    sign,
    sites,
    text,
)


def small_edits(tree: Any, scope: Scope) -> list[Edit]:
    edits: list[Edit] = []
    # Exponents are left to the rules for powers: a variable one can take for ever on integers.
    powers = [n.right for n in ast.walk(tree) if isinstance(n, ast.BinOp) and sign(n) == "**"]
    exponents = {node for power in powers for node in ast.walk(power)}
    exponents -= {
        node for power in powers if isinstance(power, ast.Call) for node in ast.walk(power)
    }
    for site in sites(tree):
        for kind in _kinds(site, scope) if site.node not in exponents else ():
            edits += kind(site, scope)
    first = arguments(tree) if isinstance(tree, ast.FunctionDef) else ()
    return [*first, *edits, *_repeated(edits), *_exchanged(edits)]


def _kinds(site: Site, scope: Scope) -> tuple[Any, ...]:
    node = site.node
    if isinstance(node, ast.stmt):
        return storage, placement
    if not isinstance(node, ast.expr) or site.slot[1] == "func":
        return ()
    if is_library(node, scope):  # np.c_ and np.r_ must stay whole: alone, they never end
        return (calls,)
    if isinstance(node, ast.Slice) or isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return (indices,)
    if isinstance(node, ast.Name) and called(site.parent, scope)[0] == "len":
        return (variables,)  # only its length matters, and `counts` tries the other lengths
    return rewrites, brackets, calls, indices, counts, variables, omissions, quantities


def _repeated(edits: list[Edit]) -> Iterator[Edit]:
    """One slip made in several places: all through a line, or all through the function."""
    groups: dict[Any, list[Edit]] = defaultdict(list)
    for edit in edits:
        if isinstance(edit.node, ast.expr) and edit.rank < Rank.ADDITION:
            new = edit.changes[0][1]
            new = new if isinstance(new, str) else text(new)
            kinds: list[Any] = [(edit.says, text(edit.node), new)]
            if edit.rank < Rank.OPERATION and not isinstance(edit.node, ast.Name | ast.Constant):
                kinds.append(edit.says)  # the same slip, in expressions that differ
            for key in product(kinds, (edit.node.lineno, None)):
                groups[key].append(edit)
        elif edit.kind == Kind.OVERWRITING:
            (block, _), new = edit.changes[0]
            groups[id(block), edit.says, sign(new.value)].append(edit)
        elif edit.kind == Kind.ACCUMULATING:
            (block, _), _ = edit.changes[0]
            groups[id(block), edit.says].append(edit)
    for group in {tuple(map(id, each)): each for each in groups.values() if each[1:]}.values():
        first, says = group[0], f"{group[0].says} (this slip is repeated further on)"
        # Made all over a formula, a loose operation can turn it into quite another right one.
        rank = Rank.ADDITION if first.rank == Rank.LOOSE and not first.renames else first.rank
        yield first._replace(rank=rank, says=says, changes=_changes(group))


def _exchanged(edits: list[Edit]) -> Iterator[Edit]:
    """Two names that have each other's place, all through a line or the function."""
    groups: dict[Any, list[Edit]] = defaultdict(list)
    for edit in edits:
        for line in (edit.node.lineno, None) if edit.renames else ():
            groups[*edit.renames, line].append(edit)
    for (one, other, line), group in groups.items():
        if one < other and (back := groups.get((other, one, line))):
            says, parts = "{A} and {B} have changed places", {"A": one, "B": other}
            yield Edit(Rank.LOOSE, says, group[0].node, _changes(group + back), parts)


def _changes(edits: list[Edit]) -> list[Any]:
    return [change for edit in edits for change in edit.changes]
