"""The slip in the source: a place where one small edit of the student's code makes it pass.

What the code does there now is put into words. The edited code is never shown.
"""

import ast
import builtins
import inspect
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from itertools import groupby
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import close, is_right, numbers, parts
from gdreg.check.diagnosis.edits import small_edits
from gdreg.check.diagnosis.quantities import Quantities
from gdreg.check.diagnosis.syntax import KNOWN, NUMPY, Edit, Rank, Scope, Slot, sites, text
from gdreg.check.exercises import NAMES, as_floats, parameters, problems, solution
from gdreg.check.running import LINE_LIMIT, SHORT_LIMIT, brief, call, place
from gdreg.check.student import family, globals_read, is_data

# The search is bounded by work done and not by the clock, so a busy machine says the same.
BUDGET = 800_000  # lines and calls run, over all the trials
_OVERHEAD = 150  # what compiling one trial counts as
_EFFECTS = {"open", "os", "pathlib", "Path", "shutil", "subprocess"}
_SPY = "_gdreg_seen"


class Slip(NamedTuple):
    where: str
    says: str
    rank: Rank


class _Source(NamedTuple):
    function: Any
    tree: Any
    module: Any  # the tree inside an outer function, so that a closure keeps its variables


class _Trials:
    """Runs of the function as it stands at the moment, which share one budget."""

    def __init__(self, name: str, function: Callable[..., Any], deadline: float) -> None:
        self.name, self.function, self.deadline, self.left = name, function, deadline, BUDGET
        self.first = np.array(parts(name, solution(name)(**problems(name)[0]))[0])
        self.tables = [Quantities(as_floats(problem)).in_words() for problem in problems(name)]
        self.known: dict[str, Any] = {}
        answers = [self.first, *np.ravel(self.first)]  # which would pass, and point at nothing
        self.quantities = [
            words
            for words, value in self.tables[0].items()
            if not any(close(value, answer) for answer in answers)
        ]

    def may_go_on(self) -> bool:
        return self.left > 0 and time.monotonic() < self.deadline

    def passes(self) -> bool:
        self.left -= _OVERHEAD
        for i, problem in enumerate(problems(self.name)):
            self.known.update({words: copy(value) for words, value in self.tables[i].items()})
            run = call(self.function, problem, LINE_LIMIT if i else SHORT_LIMIT, self.deadline)
            self.left -= run.work
            pieces = parts(self.name, run.value)
            if i == 0 and not (pieces and close(numbers(pieces[0]), self.first)):
                return False  # as nearly every trial does, so it is found out cheaply
            if run.changed or run.borrowed or not is_right(self.name, problem, run.value):
                return False
        return True


def locate(name: str, function: Callable[..., Any], deadline: float) -> list[Slip]:
    """The likeliest edits that make the function pass, at most one to a line."""
    trials = _Trials(name, function, deadline)
    candidates: list[tuple[Edit, _Source]] = []
    with ExitStack() as undo:
        undo.enter_context(np.errstate(invalid="raise"))  # LAPACK prints when it is given NaN
        for i, member in enumerate(family(function, without=NAMES)):
            # There may be no source to read, as for code made by exec.
            with suppress(OSError, SyntaxError, StopIteration, ValueError, RecursionError):
                source = _read(member)
                with _edited(source, []):
                    if not _may_edit(member) or trials.passes():
                        continue  # if it passes, the source on disk is not what was judged
                undo.enter_context(_given(member, {NUMPY: np, KNOWN: trials.known}))
                scope = _scope(source, () if i else parameters(name), trials.quantities)
                candidates += [(edit, source) for edit in small_edits(source.tree, scope)]
        for _, tier in groupby(sorted(candidates, key=_order), key=_order):
            found: dict[str, Slip] = {}
            for edit, source in tier:
                where = place(source.function.__code__.co_filename, edit.node.lineno)
                if where not in found and trials.may_go_on() and _mends(edit, source, trials):
                    found[where] = Slip(where, _words(edit, source, trials), edit.rank)
            if found:
                return list(found.values())
    return []


def _order(candidate: tuple[Edit, _Source]) -> tuple[int, int]:
    """Within a rank, few places go before many, and a small part before a large one."""
    edit = candidate[0]
    return edit.rank, len(text(edit.node)) if edit.rank == Rank.QUANTITY else len(edit.changes)


@contextmanager
def _given(function: Any, names: dict[str, Any]) -> Iterator[None]:
    function.__globals__.update(names)
    try:
        yield
    finally:
        for name in names:
            function.__globals__.pop(name, None)


def _may_edit(function: FunctionType) -> bool:
    """Not a library's code, nor code whose edited versions might do harm."""
    code = function.__code__
    return "-packages" not in code.co_filename and not _EFFECTS & set(code.co_names)


def _read(function: FunctionType) -> _Source:
    lines, first = inspect.getsourcelines(function.__code__)
    indented = lines[0][0].isspace()
    parsed = ast.parse("if 1:\n" * indented + "".join(lines))
    ast.increment_lineno(parsed, first - 1 - indented)
    tree = next(n for n in ast.walk(parsed) if isinstance(n, ast.FunctionDef | ast.Lambda))
    module: Any = ast.parse(f"def outer({', '.join(function.__code__.co_freevars)}): pass")
    module.body[0].body = [ast.Expr(tree) if isinstance(tree, ast.Lambda) else tree]
    return _Source(function, tree, ast.fix_missing_locations(module))


def _scope(source: _Source, roles: Sequence[str], quantities: list[str]) -> Scope:
    """`roles` has the assignment's names for the function's parameters."""
    code, space = source.function.__code__, vars(builtins) | source.function.__globals__
    uses = [n for n in ast.walk(source.tree) if isinstance(n, ast.Name)]
    stored, read = ([n.id for n in uses if isinstance(n.ctx, c)] for c in (ast.Store, ast.Load))
    given = [n.arg for n in ast.walk(source.tree) if isinstance(n, ast.arg)]
    outer = {name for name in globals_read(code) if name not in space or is_data(space[name])}
    theirs = dict(zip(roles, given, strict=False))
    data = theirs.get("X") or theirs.get("y")
    counts = {"rows": f"len({data})"} if data else {}
    counts |= {"columns": f"len({theirs['X']}[0])"} if "X" in theirs else {}
    names = list(dict.fromkeys(given + stored))
    unused = [name for name in names if name not in read and name != "_"]
    return Scope(names, outer, unused, theirs.get("X", ""), quantities, counts)


@contextmanager
def _edited(source: _Source, changes: Sequence[tuple[Slot, Any]]) -> Iterator[None]:
    function, original = source.function, source.function.__code__
    saved = [((holder, key), holder[key]) for (holder, key), _ in changes]
    try:
        for (holder, key), new in changes:
            holder[key] = ast.parse(new, mode="eval").body if isinstance(new, str) else new
        code: CodeType = compile(source.module, original.co_filename, "exec")
        for name in ("outer", original.co_name):
            code = next(c for c in code.co_consts if getattr(c, "co_name", None) == name)
        function.__code__ = code
        yield
    finally:
        function.__code__ = original
        for (holder, key), old in saved:
            holder[key] = old


def _mends(edit: Edit, source: _Source, trials: _Trials) -> bool:
    with suppress(SyntaxError, ValueError), _edited(source, edit.changes):
        return trials.passes()
    return False


def _words(edit: Edit, source: _Source, trials: _Trials) -> str:
    quotes = {
        key: f"`{brief(part if isinstance(part, str) else text(part), 60)}`"
        for key, part in {"it": edit.node, **edit.parts}.items()
    }
    means = _meaning(edit.node, source, trials) if "{means}" in edit.says else ""
    return edit.says.format(means=means, **quotes)


def _meaning(node: Any, source: _Source, trials: _Trials) -> str:
    """Watch an expression's value on several problems, and name the quantity that it equals."""
    slot = next(site.slot for site in sites(source.tree) if site.node is node)
    seen: list[Any] = []

    def spy(value: Any) -> Any:
        seen.append(numbers(value))
        return value

    fits = []
    with _given(source.function, {_SPY: spy}), _edited(source, [(slot, f"{_SPY}({text(node)})")]):
        for problem, known in zip(problems(trials.name)[:5], trials.tables, strict=False):
            seen.clear()
            call(trials.function, as_floats(problem), deadline=trials.deadline)
            fits.append([words for words in known if seen and close(seen[0], known[words])])
    return next((f" ({words})" for words in fits[0] if all(words in each for each in fits)), "")
