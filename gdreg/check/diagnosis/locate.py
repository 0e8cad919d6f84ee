"""Where to look: the place at which one small edit of the student's code makes it pass.

Only the place is reported, never the edit.
"""

import ast
import inspect
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import groupby, takewhile
from operator import attrgetter
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from gdreg.check.diagnosis.edits import Edit, small_edits
from gdreg.check.running import place

_EFFECTS = {"open", "os", "pathlib", "Path", "shutil", "subprocess"}
_RANK = attrgetter("rank")


def locate(
    functions: list[FunctionType], passes: Callable[[], bool], deadline: float
) -> dict[str, str]:
    """The lines on which one edit makes `passes()` true, each with what to look at there."""
    for function in filter(_may_edit, functions):
        original = function.__code__
        # There may be no source to read, as for code made by exec.
        with suppress(OSError, SyntaxError, StopIteration, ValueError), ExitStack() as undo:
            undo.callback(setattr, function, "__code__", original)
            tree = _parse(original)
            function.__code__ = _compile(tree, original)
            if passes():
                continue  # the source on disk is not the code that was judged
            undo.enter_context(np.errstate(invalid="raise"))  # LAPACK prints when it is given NaN
            for _, edits in groupby(sorted(small_edits(tree, original), key=_RANK), key=_RANK):
                found: dict[int, str] = {}
                for edit in takewhile(lambda _: time.monotonic() < deadline, edits):
                    if edit.line not in found and _apply(edit, tree, function) and passes():
                        found[edit.line] = edit.what
                if found:
                    return {place(original.co_filename, n): found[n] for n in sorted(found)[:3]}
    return {}


def _may_edit(function: FunctionType) -> bool:
    """Not a library's code, nor code whose edited versions might do harm."""
    code = function.__code__
    return "-packages" not in code.co_filename and not _EFFECTS & set(code.co_names)


def _parse(code: CodeType) -> Any:
    lines, first = inspect.getsourcelines(code)
    indented = lines[0][0].isspace()
    module = ast.parse("if 1:\n" * indented + "".join(lines))
    ast.increment_lineno(module, first - 1 - indented)
    return next(n for n in ast.walk(module) if isinstance(n, ast.FunctionDef | ast.Lambda))


def _compile(tree: Any, original: CodeType) -> CodeType:
    """Inside an outer function, so that the variables of a closure stay what they were."""
    module: Any = ast.parse(f"def outer({', '.join(original.co_freevars)}): pass")
    module.body[0].body = [ast.Expr(tree) if isinstance(tree, ast.Lambda) else tree]
    code = compile(ast.fix_missing_locations(module), original.co_filename, "exec")
    for name in ("outer", original.co_name):
        code = next(c for c in code.co_consts if getattr(c, "co_name", None) == name)
    return code


def _variable_powers(tree: ast.AST) -> int:
    powers = [n for n in ast.walk(tree) if isinstance(getattr(n, "op", None), ast.Pow)]
    return sum(not isinstance(getattr(n, "right", None), ast.Constant) for n in powers)


def _apply(edit: Edit, tree: Any, function: FunctionType) -> bool:
    before, powers = getattr(edit.parent, edit.field), _variable_powers(edit.parent)
    setattr(edit.parent, edit.field, edit.value)
    try:
        if _variable_powers(edit.parent) > powers:
            return False  # one such power of exact integers can take for ever
        function.__code__ = _compile(tree, function.__code__)
    except (SyntaxError, ValueError):
        return False
    finally:
        setattr(edit.parent, edit.field, before)
    return True
