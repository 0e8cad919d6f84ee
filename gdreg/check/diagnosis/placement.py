"""Slips in where a statement stands: its indentation, its order, or that it is there at all."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from gdreg.check.diagnosis.syntax import (
    Edit,
    Kind,
    Rank,
    Scope,
    Site,
    altered,
    assigned,
    called,
    is_attribute,
    parsed,
    root,
    sign,
    text,
)

_BLANKS = ("zeros", "zeros_like", "empty", "empty_like")
_EXITS = (ast.Break, ast.Continue, ast.Return, ast.Raise)


def placement(site: Site, scope: Scope) -> Iterator[Edit]:
    if isinstance(site.node, ast.For | ast.While | ast.If):
        yield from _indentation(site)
    if isinstance(site.node, ast.For | ast.While):
        yield from _repeated_setup(site, scope)
        yield from _kept_totals(site)
        yield from _stale_values(site, scope)
    yield from _too_early(site)
    yield _needless(site)


def _neighbours(site: Site) -> tuple[list[Any], list[Any]]:
    """The statements before it in its block, and those after it."""
    block, i = site.slot
    return block[:i], block[i + 1 :]


def _edit(site: Site, rank: Rank, says: str, about: Any, block: list[Any], **parts: Any) -> Edit:
    """One that puts `block` in place of all the block that holds the site."""
    return Edit(rank, says, about, [((site.slot[0], slice(None)), block)], parts)


def _noun(node: Any) -> str:
    if isinstance(node, ast.For) and text(node.target) != "_":
        return f"loop over `{text(node.target)}`"
    return "`if`" if isinstance(node, ast.If) else "loop"


def _indentation(site: Site) -> Iterator[Edit]:
    node, body, (before, after) = site.node, site.node.body, _neighbours(site)
    for k in range(1, len(body)):
        says = f"the statement is inside the {_noun(node)}, but should run once, after it"
        kind = Kind.INSIDE_LOOP
        if isinstance(body[k], ast.Return):
            says = f"the return is inside the {_noun(node)}"
            says, kind = f"{says}, so the function ends after the first pass", Kind.OTHER
        # To move a stopping test out of the loop does away with it, and says nothing of it.
        has_exit = any(isinstance(each, ast.If) for each in body[k:])
        has_exit |= any(isinstance(each, ast.Return) for each in body[k + 1 :])
        rank = Rank.DETAIL if has_exit else Rank.STRUCTURE
        block = [*before, altered(node, body=body[:k]), *body[k:], *after]
        yield _edit(site, rank, says, body[k], block)._replace(kind=kind)
    if isinstance(body[-1], _EXITS):
        return
    says = f"the statement is outside the {_noun(node)}, so it runs only once, after the last pass"
    for k, last in enumerate(after, 1):
        if isinstance(last, ast.Return) and not isinstance(node, ast.If):
            break
        block = [*before, altered(node, body=body + after[:k]), *after[k:]]
        yield _edit(site, Rank.STRUCTURE, says, after[0], block)


def _repeated_setup(site: Site, scope: Scope) -> Iterator[Edit]:
    """A statement in a loop that belongs before it."""
    loop, body, (before, after) = site.node, site.node.body, _neighbours(site)
    noun = _noun(loop)
    for k, inner in enumerate(body if len(body) > 1 else ()):
        if isinstance(inner, ast.For | ast.While) and " -= " in text(inner):
            continue  # it makes the updates
        block = [*before, inner, altered(loop, body=body[:k] + body[k + 1 :]), *after]
        if names := sorted(assigned(inner)):
            says = f"{{A}} is worked out again on each pass of the {noun}, not once before it"
            if _is_blank(inner, scope):
                says = f"the statement is inside the {noun}, so each pass starts {{A}} afresh"
            yield _edit(site, Rank.SWAP, says, inner, block, A=names[0])
        elif re.fullmatch(r"[\w.]+\(.*\)", text(inner)) and not k:
            says = f"the call is inside the {noun}, but should be made once, before it"
            yield _edit(site, Rank.SWAP, says, inner, block)


def _kept_totals(site: Site) -> Iterator[Edit]:
    """Totals that no statement near the loop sets to 0, such as a model's attributes."""
    loop, body, (before, after) = site.node, site.node.body, _neighbours(site)
    totals = [n for n in ast.walk(loop) if sign(n) == "+" and isinstance(n, ast.AugAssign)]
    if kept := [n for n in totals if is_attribute(n.target) and n not in body]:
        says = "{A} is never reset, so each pass adds to the total of the last"
        block = [*before, altered(loop, body=[*map(_reset, kept), *body]), *after]
        yield _edit(site, Rank.DETAIL, says, kept[0], block, A=kept[0].target)
    started = {name for each in before for name in assigned(each)}
    if kept := [n for n in totals if n in body and root(n.target) not in started]:
        occasion = "pass" if site.changing else "call"
        says = f"{{A}} is never reset, so each {occasion} adds to the total of the last"
        block = [*before, *map(_reset, kept), loop, *after]
        yield _edit(site, Rank.DETAIL, says, kept[0], block, A=kept[0].target)


def _reset(total: ast.AugAssign) -> Any:
    return parsed(f"{text(total.target)} = 0")


def _stale_values(site: Site, scope: Scope) -> Iterator[Edit]:
    """An assignment before a loop that each pass should repeat: alone, or with those after it."""
    loop, (before, after) = site.node, _neighbours(site)
    noun = _noun(loop)
    for k, earlier in enumerate(before):
        if not isinstance(earlier, ast.Assign):
            continue
        says = f"{{A}} is computed once, before the {noun}, so later passes use a stale value"
        kind = Kind.OTHER
        if _is_blank(earlier, scope):
            says = f"{{A}} is set before the {noun} and never reset"
            says, kind = f"{says}, so each pass adds to the last", Kind.NEVER_RESET
        for count, rank in enumerate((Rank.SWAP, Rank.DETAIL, Rank.OPERATION), 1):
            block = [*before, altered(loop, body=before[k : k + count] + loop.body), *after]
            yield _edit(site, rank, says, earlier, block, A=earlier.targets[0])._replace(kind=kind)


def _too_early(site: Site) -> Iterator[Edit]:
    before, after = _neighbours(site)
    says = "the statement runs too early: before {A}, which should come first"
    for k, later in enumerate(after[:4], 1):
        if isinstance(later, _EXITS):
            break  # moved past this, the statement would not run later but never
        block = [*before, *after[:k], site.node, *after[k:]]
        yield _edit(site, Rank.DETAIL, says, site.node, block, A=text(later).partition("\n")[0])


def _needless(site: Site) -> Edit:
    node = site.node
    rank, says = Rank.LOOSE, "the statement does not belong: the function is right without it"
    if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Break | ast.Return):
        rank, says = Rank.STRUCTURE, "this test leaves early, before all the work is done"
        if "<" in (test := text(node.test)) and not re.search("abs|norm|len", test):
            says += " (a signed quantity, when negative, is below any tolerance)"
    return site.edit(rank, says, parsed("pass"))


def _is_blank(statement: Any, scope: Scope) -> bool:
    """Whether it sets up an empty total or list."""
    value = getattr(statement, "value", None)
    if isinstance(value, ast.Tuple) and value.elts:
        value = value.elts[0]
    empty = isinstance(value, ast.Constant | ast.List) or called(value, scope)[0] in _BLANKS
    return empty or isinstance(getattr(value, "left", None), ast.List)
