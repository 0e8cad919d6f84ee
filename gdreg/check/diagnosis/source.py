"""A function's source as a tree, and the function as it would be with some of that edited."""

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from gdreg.check.diagnosis.syntax import Slot, altered, text
from gdreg.check.static.flow import free_names
from gdreg.check.student import family

WATCHER = "_gdreg_watcher"  # what a marked loop calls before each pass and at its end
_PRINTS = re.compile(r"print\(|\.(info|debug|write|set_description|set_postfix)\(")
_EFFECTS = {"open", "os", "pathlib", "Path", "shutil", "subprocess"}


class Source(NamedTuple):
    function: Any
    tree: Any
    module: Any  # the tree inside an outer function, so that a closure keeps its variables

    @property
    def may_edit(self) -> bool:
        """Not a library's code, nor code whose edited versions might do harm."""
        code = self.function.__code__
        return "-packages" not in code.co_filename and not _EFFECTS & set(code.co_names)


def read(function: FunctionType) -> Source | None:
    """None if there is no source to read, as for code made by exec."""
    try:
        lines, first = inspect.getsourcelines(function.__code__)
        indented = lines[0][0].isspace()
        parsed = ast.parse("".join(["if 1:\n", *lines] if indented else lines))
        tree = next(n for n in ast.walk(parsed) if isinstance(n, ast.FunctionDef | ast.Lambda))
    except (OSError, SyntaxError, StopIteration, ValueError, RecursionError):
        return None
    ast.increment_lineno(parsed, first - 1 - indented)
    for node in ast.walk(tree):
        vars(node)["filename"] = function.__code__.co_filename
    _guard_progress(tree)
    source = wrapped(function, tree)
    try:
        with edited(source, []):
            return source
    except (SyntaxError, ValueError, StopIteration):  # the file has changed since it was run
        return None


def _guard_progress(tree: Any) -> None:
    """`if i % (steps // 100) == 0: print(...)` would divide by zero on a short problem."""
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and "%" in text(node.test) and _PRINTS.search(text(node)):
            for part in ast.walk(node.test):
                text(part)  # so that messages quote it as it was written
                is_remainder = isinstance(part, ast.BinOp) and isinstance(part.op, ast.Mod)
                if is_remainder and not isinstance(divisor := vars(part)["right"], ast.Constant):
                    vars(part)["right"] = _expression(f"({text(divisor)}) or 1", divisor)
                    tree.is_guarded = True


@contextmanager
def safe_progress(function: Any) -> Iterator[None]:
    """Within the block, the function and its helpers print their progress on any problem."""
    with ExitStack() as undo:
        for source in filter(None, map(read, family(function))):
            if hasattr(source.tree, "is_guarded"):
                undo.enter_context(edited(source, []))
        yield


def wrapped(function: FunctionType, tree: Any) -> Source:
    """The tree in surroundings that give its names the meanings that they had. A method goes in a
    class of the same name, for the sake of `super()` and of private names such as `self.__w`."""
    code = function.__code__
    owner = code.co_qualname.rpartition(".")[0].rpartition(".")[2]
    name = owner if owner.isidentifier() else getattr(tree, "name", "outer")
    free = ", ".join(each for each in code.co_freevars if each != "__class__")
    module: Any = ast.parse(f"def outer({free}):\n global {name}\n class {name}: pass")
    body, statement = module.body[0].body, ast.Expr(tree) if isinstance(tree, ast.Lambda) else tree
    if owner.isidentifier():
        body[1].body = [statement]
    else:
        body[1] = statement
    if name in code.co_freevars:
        del body[0]
    return Source(function, tree, ast.fix_missing_locations(module))


@contextmanager
def edited(source: Source, changes: Sequence[tuple[Slot, Any]]) -> Iterator[None]:
    """Within the block, the function runs the code of its tree with these changes made."""
    function, original = source.function, source.function.__code__
    saved = [((holder, key), holder[key]) for (holder, key), _ in changes]
    try:
        for (holder, key), new in changes:
            holder[key] = _expression(new, holder[key]) if isinstance(new, str) else new
        function.__code__ = _compiled(source, [new for _, new in changes])
        yield
    finally:
        function.__code__ = original
        for (holder, key), old in saved[::-1]:
            holder[key] = old


def _expression(code: str, old: Any) -> Any:
    return ast.parse("\n" * (getattr(old, "lineno", 1) - 1) + code, mode="eval").body


def _compiled(source: Source, new: Sequence[Any]) -> CodeType:
    original = source.function.__code__
    loops = [(block, i, block[i]) for block, i in _marked_loops(source.tree)]
    for block, i, loop in loops[::-1]:
        block[i] = _watched(loop, new)
    try:
        code: CodeType = compile(source.module, original.co_filename, "exec")
    finally:
        for block, i, loop in loops:
            block[i] = loop
    code = _inner(code, "outer")
    if isinstance(owner := source.module.body[0].body[-1], ast.ClassDef):
        code = _inner(code, owner.name)
    code = _inner(code, original.co_name)
    return code.replace(co_qualname=original.co_qualname)


def _inner(code: CodeType, name: str) -> CodeType:
    return next(each for each in code.co_consts if getattr(each, "co_name", None) == name)


def _marked_loops(node: Any) -> Iterator[Slot]:
    """Where each is, an outer one before those inside it."""
    for field in ("body", "orelse"):
        block = getattr(node, field, None)
        for i, statement in enumerate(block) if isinstance(block, list) else ():
            if hasattr(statement, "mark"):
                yield block, i
            yield from _marked_loops(statement)


def _watched(loop: Any, new: Sequence[Any]) -> Any:
    """The loop, telling the watcher of each pass and of its end, and stopping when told to.
    `new` has the parts that an edit has put in, whose variables must be watched too."""
    mark = loop.mark
    if all(isinstance(each, str) for each in new):
        added = set(re.findall(r"\w+", " ".join(new)))
        read = {*mark.read, *added}
    else:
        read = {node.id for node in ast.walk(loop) if isinstance(node, ast.Name)}
        added = free_names(ast.Module(loop.body, []))
    mark = mark._replace(scratch=tuple(sorted(set(mark.scratch) - added)))  # these may now last
    before, after = _calls(tuple(mark._replace(read=tuple(sorted(read)))))
    guarded = ast.Try([altered(loop, body=[before, *loop.body])], [], [], [after])
    return ast.copy_location(guarded, loop)


@lru_cache(maxsize=256)
def _calls(mark: tuple[Any, ...]) -> list[Any]:
    call, line = f"{WATCHER}({mark}, ", mark[0]
    statements = ast.parse(f"if {call}False): break\n{call}True)").body
    for node in (each for statement in statements for each in ast.walk(statement)):
        vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return statements
