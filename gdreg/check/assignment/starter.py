"""The students' starter: the solution file without the answers."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

Definition = ast.FunctionDef | ast.ClassDef
_ANSWERS = re.compile(r"^# Answers\b", re.MULTILINE)


class Starter(NamedTuple):
    text: str
    given: list[str]  # the unmarked functions and classes that it has in full
    withheld: list[str]  # those that the answers or the examples use


class _Cut(NamedTuple):
    first: int  # line numbers, from 1
    last: int
    lines: list[str]  # to put in their place


def starter(source: str, marked: Collection[str]) -> Starter:
    """Marked functions keep their signatures and docstrings, and lose their bodies.

    A helper of theirs is left out, or loses its body too if the rest of the file calls it.
    Everything from a line "# Answers" on is left out.
    """
    lines, body = source.split("\n"), ast.parse(source).body
    named = {name: node for node in body if (name := _function_name(node))}
    answers = [node for node in body if _function_name(node) in marked]
    decorators = [each for node in answers for each in _own_decorators(node)]

    def all_but(names: set[str]) -> list[ast.stmt]:
        return [node for node in body if _function_name(node) not in {*names, *marked}]

    for_answers = _reached(_undecorated(answers), named)
    for_examples = _reached(decorators, named)
    # What only makes examples is of no use to students, but main may call load_data too.
    for_examples -= _reached(all_but(for_answers | for_examples), named)
    private = (for_answers | for_examples) - set(marked)
    needed = _names_in(all_but(private))

    cuts = []
    for node in body:
        name = _function_name(node)
        if isinstance(node, Definition) and (name in marked or name in private & needed):
            cuts += [_Cut(d.lineno, d.end_lineno or 0, []) for d in _own_decorators(node)]
            cuts += _emptied(node, lines)
        elif name in private or name in marked:
            cuts.append(_removed(node, lines))
    for first, last, new in sorted(cuts, reverse=True):
        lines[first - 1 : last] = new
    text = _ANSWERS.split("\n".join(lines))[0]
    given = [name for name in named if name not in marked and name not in private]
    withheld = [name for name in named if name in private]
    return Starter(_without_unused_gdreg(text).strip("\n") + "\n", given, withheld)


def _function_name(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Assign([ast.Name(name)], value):
            if any(isinstance(part, ast.Lambda) for part in ast.walk(value)):
                return name
    return None


def _own_decorators(node: ast.stmt) -> list[ast.expr]:
    decorators = getattr(node, "decorator_list", [])
    return [d for d in decorators if re.match(r"[\w.]*\bexercise\b", ast.unparse(d))]


def _undecorated(nodes: Iterable[ast.stmt]) -> list[ast.AST]:
    """The parts of the definitions, apart from `@exercise(...)`."""
    return [
        part
        for node in nodes
        for part in ast.iter_child_nodes(node)
        if part not in _own_decorators(node)
    ]


def _names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}


def _reached(nodes: Iterable[ast.AST], named: dict[str, ast.stmt]) -> set[str]:
    """The file's functions that the nodes use, directly or through one another."""
    found: set[str] = set()
    while more := (_names_in(nodes) & named.keys()) - found:
        found |= more
        nodes = _undecorated(named[name] for name in more)
    return found


def _last_line(node: ast.stmt, lines: list[str]) -> int:
    """Comments that are indented under the last statement belong to the body as well."""
    last = node.end_lineno or node.lineno
    for number, line in enumerate(lines[last:], last + 1):
        if line.strip():
            if not line.lstrip().startswith("#") or line.index("#") <= node.col_offset:
                break
            last = number
    return last


def _removed(node: ast.stmt, lines: list[str]) -> _Cut:
    """The statement, the comments just above it and the blank lines after it."""
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    while first > 1 and lines[first - 2].startswith("#"):
        first -= 1
    last = _last_line(node, lines)
    while last < len(lines) and not lines[last].strip():
        last += 1
    return _Cut(first, last, [])


def _emptied(node: Definition, lines: list[str]) -> Iterator[_Cut]:
    if isinstance(node, ast.ClassDef):
        for member in node.body:
            if isinstance(member, Definition):
                yield from _emptied(member, lines)
            elif _function_name(member):
                yield _removed(member, lines)
        return
    opening = node.body[0]
    start = lines[opening.lineno - 1].encode()[: opening.col_offset].decode()
    indent = " " * (node.col_offset + 4) if start.strip() else start
    stub = f'{indent}raise NotImplementedError("Write {node.name}.")'
    docstring = []
    if ast.get_docstring(node) is not None:
        docstring = [indent + (ast.get_source_segment("\n".join(lines), opening) or "")]
    if start.strip():  # the body begins on the line of the def
        yield _Cut(opening.lineno, _last_line(node, lines), [start.rstrip(), *docstring, stub])
        return
    first = min(each.lineno for each in [opening, *getattr(opening, "decorator_list", [])])
    while not lines[first - 2].strip() or lines[first - 2].lstrip().startswith("#"):
        first -= 1
    yield _Cut(first, _last_line(node, lines), [*docstring, stub])


def _without_unused_gdreg(text: str) -> str:
    """With the decorators gone, the starter may have no need of gdreg."""
    lines, tree = text.split("\n"), ast.parse(text)
    used = _names_in([tree])
    for node in reversed(tree.body):
        if isinstance(node, ast.Import | ast.ImportFrom) and len(node.names) == 1:
            alias = node.names[0]
            is_gdreg = (getattr(node, "module", None) or alias.name).partition(".")[0] == "gdreg"
            bound = alias.asname or alias.name.partition(".")[0]
            alone = lines[node.lineno - 1].strip() == ast.unparse(node)
            if is_gdreg and alone and bound not in {*used, "*"}:
                del lines[node.lineno - 1]
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines))
