"""A .py or .ipynb file as top-level statements, so that a bad one need not spoil the others."""

import __future__

import ast
import json
import linecache
import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from textwrap import dedent
from types import CodeType
from typing import NamedTuple

from gdreg.check.diagnosis.syntax import altered
from gdreg.check.running import brief, place
from gdreg.check.student import globals_read, instructions
from gdreg.support.errors import InputError

UNREADABLE = "The file cannot be read"

_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$|pip install )")
_PYTHON_CELL = re.compile(r"%%(time|timeit|capture|prun)\b")
_WRITE_CELL = re.compile(r"""\s*%%(?:write)?file +(-a +|--append +)?["']?(.+?)["']? *\n""")
_TIME = re.compile(r"(\s*(?:[\w, ]+= *)?)%(?:time|prun) +(?=\S)")
_RUN = re.compile(r"(\s*)%run +(?:-\w +)*(?:\./)?([^\W\d]\w*)(?:\.py)?\s")
# As typed in a notebook, or as exported from one; and the imports that it stands for.
_PYLAB = re.compile(r"%pylab\b|get_ipython\(\)\.\w*magic\(.pylab\b")
_PYLAB_NAMES = "import numpy, numpy as np, matplotlib, pylab; from matplotlib import pyplot as plt"
_PYLAB_ALL = "; from pylab import *; from numpy import *"
_CONTINUES = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
_DEFINITION = re.compile(r"^(?:def|Def|class)\s+(\w+)", re.MULTILINE)


class Statement(NamedTuple):
    where: str
    code: CodeType | None  # None if it cannot run, and then `note` says why
    defines: tuple[str, ...] = ()  # the function or class that it defines, or was meant to
    note: str = ""
    node: ast.stmt | None = None
    line: int | None = None  # of the statement, or of its syntax error
    writes: bool = False  # a file, which a later statement may import or read

    @property
    def binds(self) -> set[str]:
        steps = instructions(self.code) if self.code else ()
        return {step.argval for step in steps if step.opname == "STORE_NAME"} | {*self.defines}


def statements(path: Path) -> list[Statement]:
    """Cells that write a file come first, so that what the notebook itself defines counts."""
    try:
        cells = _cells(path)
    except InputError as error:
        return [Statement("", None, note=f"{UNREADABLE}: {error}.")]
    names = sorted(cells, key=lambda name: not _WRITE_CELL.match(cells[name]))
    return [each for name in names for each in _split(name, cells[name])]


def source_of(path: Path) -> str:
    """All the code in the file, or nothing if it cannot be read."""
    try:
        return "\n".join(_cells(path).values())
    except InputError:
        return ""


def _cells(path: Path) -> dict[str, str]:
    """Each cell's code, under the name that tracebacks give it. A script is one cell."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(error.strerror) from error
    if "\0" in text[:4]:  # half of each ASCII character in UTF-16
        raise InputError("it is saved as UTF-16 or UTF-32. Save it as UTF-8")
    if path.suffix.lower() != ".ipynb" and not re.match(r'\s*\{\s*"\w+"\s*:', text):
        return {"<submission>": text}
    try:
        return {
            f"<cell {i}>": dedent("".join(cell["source"]))
            for i, cell in enumerate(json.loads(text)["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError("it is not a notebook, or is damaged") from error


def _split(name: str, source: str) -> Iterator[Statement]:
    lines = [line + "\n" for line in re.split(r"\r\n?|\n", source.replace("\0", "\ufffd"))]
    linecache.cache[name] = (len(source), None, lines.copy(), name)  # for quoting and for `locate`
    opening = source.lstrip()
    if written := _WRITE_CELL.match(source):
        yield _writing(name, written)
        if not written[2].endswith(".py"):
            return
        lines[written[0].count("\n") - 1] = "\n"  # and the code in it runs, as a script's would
    elif opening.startswith("%%"):
        first = source.count("\n", 0, source.index("%%"))
        if not _PYTHON_CELL.match(opening):
            where = place(name, first + 1)
            yield Statement(where, None, note=f"A cell was skipped for its magic at {where}.")
            return
        lines[first] = "\n"
    lines = list(map(_without_pylab, lines))
    start, flags = 0, _futures(source)
    while start < len(lines):
        end = len(lines)
        while True:  # take as many whole statements as will parse
            try:
                nodes = ast.parse("".join(["\n"] * start + lines[start:end]), name).body
            except (SyntaxError, ValueError) as error:
                at = min(max((getattr(error, "lineno", 0) or 0) - 1, start), end - 1)
                if python := _as_python(lines[at]):
                    lines[at] = python
                    continue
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
                for node in nodes:
                    if exported := _exported_magic(node):
                        yield from _split(f"<cell at line {node.lineno}>", exported)
                    else:
                        yield from (_compiled(name, part, flags) for part in _apart(node))
            break
        start = end


def _writing(name: str, magic: re.Match[str]) -> Statement:
    """What %%writefile does, inside the scratch folder only."""
    where, path = place(name, magic[0].count("\n")), PurePath(magic[2])
    if path.anchor or ".." in path.parts:
        return Statement(where, None, note=f"Nothing was written outside the folder at {where}.")

    mode, text = "a" if magic[1] else "w", magic.string[magic.end() :]
    source = (
        f"__import__('os').makedirs({str(path.parent)!r}, exist_ok=True)\n"
        f"print({text!r}, file=open({str(path)!r}, {mode!r}, encoding='utf-8'), flush=True)"
    )
    return Statement(where, compile(source, name, "exec"), writes=True)


def _as_python(line: str) -> str:
    """A line that begins with %time or %run, as plain Python. Any other gives nothing."""
    if timed := _TIME.match(line):
        return timed[1] + line[timed.end() :]
    if run := _RUN.match(line):
        return f"{run[1]}from {run[2]} import *\n"
    return ""


def _exported_magic(node: ast.stmt) -> str:
    """The cell behind get_ipython().run_cell_magic(...), in a notebook exported as a script."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), given)):
            words = [str(each.value) for each in given if isinstance(each, ast.Constant)]
            if method == "run_line_magic" and len(words) == 2:
                return "%{} {}".format(*words)
            if method == "run_cell_magic" and len(words) == 3:
                return "%%{} {}\n{}".format(*words)
    return ""


def _without_pylab(line: str) -> str:
    if not _PYLAB.match(line):
        return line
    if "--no-import-all" in line:
        return f"{_PYLAB_NAMES}\n"
    return f"{_PYLAB_NAMES}{_PYLAB_ALL}\n"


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
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return Statement(where, code, (node.name,), node=node, line=node.lineno)
    if re.search(r"\b(plt|pyplot)\.show\(", ast.unparse(node)):
        note = f"plt.show() opened no window at {where}."
    return Statement(where, code, note=note, node=node, line=node.lineno)


def _broken(name: str, line: int, error: Exception, text: str) -> Statement:
    where, said = place(name, line), brief(str(getattr(error, "msg", error))).rstrip(".?")
    note = f"There is a syntax error at {where}: {said} ({type(error).__name__})."
    return Statement(where, None, tuple(_DEFINITION.findall(text)), note, line=line)


def needed(all_statements: list[Statement], names: set[str]) -> set[int]:
    """The positions of the statements that the named functions may depend on."""
    chosen: set[int] = set()
    while more := {
        i
        for i, each in enumerate(all_statements)
        if i not in chosen and (each.binds & names or each.writes or _imports_all(each))
    }:
        chosen |= more
        codes = filter(None, (all_statements[i].code for i in more))
        names = names | {name for code in codes for name in globals_read(code)}
    return chosen


def _imports_all(statement: Statement) -> bool:
    return isinstance(statement.node, ast.ImportFrom) and statement.node.names[0].name == "*"
