"""A .py or .ipynb file as top-level statements, so that a bad one need not spoil the others."""

import __future__

import ast
import json
import linecache
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent
from types import CodeType
from typing import NamedTuple

from gdreg.check.diagnosis.syntax import altered
from gdreg.check.running import brief, place
from gdreg.check.student import globals_read, instructions

UNREADABLE = "The file cannot be read"

_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$|pip install )")
_PYTHON_CELL = re.compile(r"%%(time|timeit|capture|prun)\b")
# As typed in a notebook, or as exported from one; and the imports that it stands for.
_PYLAB = re.compile(r"%pylab\b|get_ipython\(\)\.\w*magic\(.pylab\b")
_PYLAB_NAMES = "import numpy, numpy as np, matplotlib, pylab; from matplotlib import pyplot as plt"
_PYLAB_ALL = "; from pylab import *; from numpy import *"
_CONTINUES = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
_DEFINITION = re.compile(r"^(?:def|Def)\s+(\w+)", re.MULTILINE)


class Statement(NamedTuple):
    where: str
    code: CodeType | None  # None if it cannot run, and then `note` says why
    defines: tuple[str, ...] = ()  # the functions that it defines, or was meant to
    note: str = ""

    @property
    def binds(self) -> set[str]:
        steps = instructions(self.code) if self.code else ()
        return {step.argval for step in steps if step.opname == "STORE_NAME"} | {*self.defines}


def statements(path: Path) -> list[Statement]:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if "\0" in text[:4]:  # half of each ASCII character in UTF-16
            return _unreadable("it is saved as UTF-16 or UTF-32. Save it as UTF-8")
        cells = _cells(text) if path.suffix.lower() == ".ipynb" else {"<submission>": text}
    except OSError as error:
        return _unreadable(f"{error.strerror}")
    except (ValueError, LookupError, TypeError):
        return _unreadable("it is not a notebook, or is damaged")
    return [each for name, source in cells.items() for each in _split(name, source)]


def _unreadable(why: str) -> list[Statement]:
    return [Statement("", None, note=f"{UNREADABLE}: {why}.")]


def _cells(text: str) -> dict[str, str]:
    cells = enumerate(json.loads(text)["cells"], 1)
    return {
        f"<cell {i}>": dedent("".join(c["source"])) for i, c in cells if c["cell_type"] == "code"
    }


def _split(name: str, source: str) -> Iterator[Statement]:
    lines = [line + "\n" for line in re.split(r"\r\n?|\n", source.replace("\0", "\ufffd"))]
    linecache.cache[name] = (len(source), None, lines.copy(), name)  # for quoting and for `locate`
    opening = source.lstrip()
    if opening.startswith("%%") and not _PYTHON_CELL.match(opening):
        where = place(name, source.count("\n", 0, source.index("%%")) + 1)
        yield Statement(where, None, note=f"A cell was skipped for its notebook magic at {where}.")
        return
    lines = list(map(_without_pylab, lines))
    start, flags = 0, _futures(source)
    while start < len(lines):
        end = len(lines)
        while True:  # take as many whole statements as will parse
            try:
                nodes = ast.parse("\n" * start + "".join(lines[start:end]), name).body
            except (SyntaxError, ValueError) as error:
                at = min(max((getattr(error, "lineno", 0) or 0) - 1, start), end - 1)
                if magic := _MAGIC.match(lines[at]):
                    lines[at], where = f"{magic[1]}pass\n", place(name, at + 1)
                    yield Statement(where, None, note=f"Notebook magic was skipped at {where}.")
                    continue
                first, after = _block(lines, start, at)
                if first > start:
                    end = first
                    continue
                yield _broken(name, at + 1, error, "".join(lines[start:after]))
                end = after
            else:
                yield from (
                    _compiled(name, node, flags) for whole in nodes for node in _apart(whole)
                )
            break
        start = end


def _without_pylab(line: str) -> str:
    if not _PYLAB.match(line):
        return line
    return _PYLAB_NAMES + _PYLAB_ALL * ("--no-import-all" not in line) + "\n"


def _apart(node: ast.stmt) -> list[ast.stmt]:
    """Each name of an import by itself, so that a missing one does not take the rest with it."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return [node]
    return [altered(node, names=[name]) for name in node.names]


def _futures(source: str) -> int:
    """Statements are compiled apart, so each must be told of this import."""
    wanted = re.search(r"^from __future__ import .*annotations", source, re.MULTILINE)
    return __future__.annotations.compiler_flag if wanted else 0


def _block(lines: list[str], start: int, at: int) -> tuple[int, int]:
    """The top-level statement around line `at`, going by indentation alone."""
    heads = [i for i in range(start + 1, len(lines)) if not _CONTINUES.match(lines[i])]
    heads = [i for i in heads if not lines[i - 1].startswith("@")]
    first = max([start, *(i for i in heads if i <= at)])
    return first, min([len(lines), *(i for i in heads if i > at)])


def _compiled(name: str, node: ast.stmt, flags: int) -> Statement:
    try:
        code = compile(ast.Module([node], []), name, "exec", flags)
    except SyntaxError as error:
        return _broken(name, error.lineno or node.lineno, error, ast.unparse(node))
    where, note = place(name, node.lineno), ""
    if isinstance(node, ast.FunctionDef):
        return Statement(where, code, (node.name,))
    if re.search(r"\b(plt|pyplot)\.show\(", ast.unparse(node)):
        note = f"plt.show() opened no window at {where}."
    return Statement(where, code, note=note)


def _broken(name: str, line: int, error: Exception, text: str) -> Statement:
    where, said = place(name, line), brief(str(getattr(error, "msg", error))).rstrip(".?")
    note = f"There is a syntax error at {where}: {said} ({type(error).__name__})."
    return Statement(where, None, tuple(_DEFINITION.findall(text)), note)


def needed(all_statements: list[Statement], names: set[str]) -> set[int]:
    """The positions of the statements that the named functions may depend on."""
    chosen: set[int] = set()
    while more := {
        i
        for i, each in enumerate(all_statements)
        if i not in chosen and (each.binds & names or (each.code and ("*",) in each.code.co_consts))
    }:
        chosen |= more
        codes = filter(None, (all_statements[i].code for i in more))
        names = names | {name for code in codes for name in globals_read(code)}
    return chosen
