"""The students' starter: the solution file without the answers."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

Definition = ast.FunctionDef | ast.ClassDef
_ANSWERS = re.compile(r"^# Answers\b", re.MULTILINE)
_COMMENTS = re.compile(r"(?:^#.*\n)+", re.MULTILINE)
_OLD_CODE = re.compile(r"^#+\s*def \w+\(.*:|^#+\s{2,}return\b", re.MULTILINE)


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
    Everything from a line "# Answers" after the last exercise is left out.
    """
    lines = _before_answers(source, marked)
    top = ast.parse("\n".join(lines)).body
    body = list(_statements(top))
    named: dict[str, list[ast.stmt]] = {}
    for node in body:
        if name := _function_name(node):
            named.setdefault(name, []).append(node)
    answers = [node for node in body if _function_name(node) in marked]
    decorators = [each for node in answers for each in _own_decorators(node)]

    def all_but(names: set[str]) -> list[ast.AST]:
        return [node for node in body if _function_name(node) not in {*names, *marked}]

    for_answers = _reached(_undecorated(answers), named)
    for_examples = _reached(decorators, named)
    # What only makes examples is of no use to students, but main may call load_data too.
    for_examples -= _reached(all_but(for_answers | for_examples), named)
    private = (for_answers | for_examples) - set(marked)
    needed = {*marked, *_names_in(all_but(private))}
    for node in reversed(body):  # what is left of a definition may need an earlier one, as a base
        if _function_name(node) in needed:
            needed |= _names_in(_outline(node))

    cuts = []
    for node in body:
        name = _function_name(node)
        if name not in private and name not in marked:
            continue
        if isinstance(node, Definition) and (name in needed or node not in top):
            cuts += [_Cut(d.lineno, d.end_lineno or 0, []) for d in _own_decorators(node)]
            cuts += _emptied(node, lines)
        elif node in top:
            cuts.append(_removed(node, lines))
        else:  # its block may have no other statement
            cuts.append(_Cut(node.lineno, _last_line(node, lines), [_start(node, lines) + "pass"]))
    end = len(lines)
    for first, last, new in sorted(cuts, reverse=True):
        lines[first - 1 : min(last, end)] = new  # two cuts may claim the comments between them
        end = first - 1
    text = _COMMENTS.sub(_unless_answer, "\n".join(lines) + "\n")
    given = [name for name in named if name not in marked and name not in private]
    withheld = [name for name in named if name in private]
    return Starter(_without_unused_gdreg(text).strip("\n") + "\n", given, withheld)


def _before_answers(source: str, marked: Collection[str]) -> list[str]:
    lines, body = source.split("\n"), list(_statements(ast.parse(source).body))
    last = max((node.lineno for node in body if _function_name(node) in marked), default=0)
    for number, line in enumerate(lines[last:], last + 1):
        is_inside = any(node.lineno < number <= (node.end_lineno or 0) for node in body)
        if _ANSWERS.match(line) and not is_inside:
            return lines[: number - 1]
    return lines


def _unless_answer(comments: re.Match[str]) -> str:
    """A block of comments is dropped if it holds written answers, or a function."""
    return "" if _ANSWERS.search(comments[0]) or _OLD_CODE.search(comments[0]) else comments[0]


def _statements(nodes: Iterable[ast.AST]) -> Iterator[Any]:
    """The file's definitions and other parts, including those under an `if`, `try` or `with`."""
    for node in nodes:
        if isinstance(node, ast.If | ast.Try | ast.ExceptHandler | ast.With | ast.withitem):
            yield from _statements(ast.iter_child_nodes(node))
        else:
            yield node


def _outline(node: ast.AST) -> Iterator[ast.AST]:
    """The parts of a definition that stay when its bodies go."""
    for part in _undecorated([node]):
        if isinstance(part, Definition) and isinstance(node, ast.ClassDef):
            yield from _outline(part)
        elif isinstance(node, ast.ClassDef) or not isinstance(part, ast.stmt):
            yield part


def _start(node: ast.stmt, lines: list[str]) -> str:
    """What comes before it on its first line."""
    return lines[node.lineno - 1].encode()[: node.col_offset].decode()


def _function_name(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Assign([ast.Name(name)], value):
            if any(isinstance(part, ast.Lambda) for part in ast.walk(value)):
                return name
    return None


def _own_decorators(node: ast.AST) -> list[ast.expr]:
    decorators = getattr(node, "decorator_list", [])
    return [d for d in decorators if re.match(r"[\w.]*\bexercise\b", ast.unparse(d))]


def _undecorated(nodes: Iterable[ast.AST]) -> list[ast.AST]:
    """The parts of the definitions, apart from `@exercise(...)`."""
    return [
        part
        for node in nodes
        for part in ast.iter_child_nodes(node)
        if part not in _own_decorators(node)
    ]


def _names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}


def _reached(nodes: Iterable[ast.AST], named: dict[str, list[ast.stmt]]) -> set[str]:
    """The file's functions that the nodes use, directly or through one another."""
    found: set[str] = set()
    while more := (_names_in(nodes) & named.keys()) - found:
        found |= more
        nodes = _undecorated(node for name in more for node in named[name])
    return found


def _last_line(node: ast.stmt, lines: list[str]) -> int:
    """Comments that are indented under the last statement, or touch it, belong to the body too."""
    last = node.end_lineno or node.lineno
    for number, line in enumerate(lines[last:], last + 1):
        if line.strip():
            is_apart = number > last + 1 and line.find("#") <= node.col_offset
            if is_apart or not line.lstrip().startswith("#"):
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
    start = _start(opening, lines)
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
