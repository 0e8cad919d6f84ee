"""Records that are meant to get an entry at each step of a run, but are made in the wrong place."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeGuard

from gdreg.check.diagnosis.syntax import root
from gdreg.check.static import idioms, names
from gdreg.check.static.flow import assignments, replaced_by

_EMPTY = r"^([\w.]+) = (?:\[]$|\[0(?:\.0)?] \* |np\.(?:zeros|empty)\()"


def one_entry_records(tree: Any, line: int) -> Iterator[str]:
    """Those of the loop of steps at this line. The tree is read afresh, as it may be edited."""
    for block in (node.body for node in ast.walk(tree) if _has_block(node)):
        for i, loop in enumerate(block):
            if isinstance(loop, ast.For | ast.While) and loop.lineno == line:
                yield from _filled_after(_code(block[:i]), loop, _code(block[i + 1 :]))
                yield from _emptied_in(loop)


def shared_records(tree: Any) -> Iterator[str]:
    """A list that is a parameter's default is made only once, so it is shared by every call."""
    code = ast.unparse(tree)
    for name in re.findall(r"[( ](\w+)=\[][,)]", code.partition("\n")[0]):
        if f" {name}.append(" in code and f" {name} = " not in code:
            yield name


def shared_checkpoints(loop: Any) -> Iterator[tuple[str, str]]:
    """Each name for the best values so far, with a variable that is put there as it is, though the
    loop goes on to change it in place."""
    pairs = list(assignments(loop))
    rebound = {
        name for node, _, _ in pairs if isinstance(node, ast.Assign) for name in replaced_by(node)
    }
    in_place = {root(target) for _, target, _ in pairs} - rebound
    for _, target, value in pairs:
        parts = getattr(value, "elts", getattr(value, "values", [value]))
        for part in parts if "best" in names.words(ast.unparse(target)) else ():
            if ast.unparse(part) in in_place:
                yield root(target), root(part)


def _has_block(node: Any) -> TypeGuard[Any]:
    return isinstance(getattr(node, "body", None), list)


def _code(block: Sequence[Any]) -> str:
    return "\n".join(map(ast.unparse, block))


def _filled_after(before: str, loop: Any, after: str) -> Iterator[str]:
    """Made empty before the loop, and filled only by one statement after it."""
    counter = ast.unparse(loop.target) if isinstance(loop, ast.For) else ""
    for name in re.findall(_EMPTY, before, re.MULTILINE):
        fillings = re.findall(rf"\b{name}(?:\.append\(|\[.*] = )", f"{before}\n{after}")
        late = re.search(rf"^{name}(\.append\(|\[{re.escape(counter)}] = ).*", after, re.MULTILINE)
        is_in_loop = re.search(rf"\b{name}\b", ast.unparse(loop))
        if late and len(fillings) == 1 and not is_in_loop and _is_history(late[0]):
            yield name


def _emptied_in(loop: Any) -> Iterator[str]:
    """Made empty at each step and given one entry, for which the loop has no other use."""
    body = _code(loop.body)
    for name in re.findall(_EMPTY, body, re.MULTILINE):
        filling = re.search(rf"^{name}(\.append\(|\[\w+] = ).*", body, re.MULTILINE)
        if filling and len(re.findall(rf"\b{name}\b", body)) == 2 and _is_history(filling[0]):
            yield name


def _is_history(filling: str) -> bool:
    return names.is_cost(filling) or bool(re.search(f"[Hh]ist|{idioms.SQUARE}", filling))
