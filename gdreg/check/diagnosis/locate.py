"""The slip in the source: a place where one small edit of the student's code makes it right.

What the code does there now is put into words. The edited code is never shown.
"""

import ast
import builtins
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby, permutations
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import close, numbers
from gdreg.check.diagnosis.edits import small_edits
from gdreg.check.diagnosis.findings import Slip
from gdreg.check.diagnosis.source import Source, edited
from gdreg.check.diagnosis.syntax import (
    KNOWN,
    MADE_UP,
    NUMPY,
    Edit,
    Kind,
    Rank,
    Scope,
    is_attribute,
    root,
    sites,
    text,
)
from gdreg.check.running import brief, memory_limit, meter, place
from gdreg.check.student import given, globals_read, is_data

# The search is bounded by work done and not by the clock, so a busy machine says the same.
BUDGET = 2_400_000  # lines and calls run, over all the trials
_OVERHEAD = 400  # what compiling one trial counts as
_FEATURE = r"(self\.)?(x_?\w?|X)|row"
_SPY = "_gdreg_seen"


class Search(NamedTuple):
    """What may be edited, and how to tell when an edit has put it right."""

    sources: Sequence[Source]  # all with the same globals
    # Each runs the code, with an edit made, in one way of calling it. The likeliest is first.
    tests: Sequence[Callable[[Edit], bool]]
    # Each step of this runs the code on one problem, and gives that problem's textbook quantities.
    runs: Callable[[], Iterable[Mapping[str, Any]]] = tuple
    known: Mapping[
        str, Any
    ] = {}  # the quantities of the problem at hand, kept current by the tests
    quantities: Sequence[str] = ()  # those of them that an edit may put in place of an expression
    meanings: Mapping[str, str] = {}  # of the parameters: "X" and "y" are the ones that matter
    is_transposed: bool = False  # whether each example is a column of X
    ranks: Collection[Rank] = tuple(Rank)  # of the edits to try
    # How many ranks later an edit is tried; None if it cannot be the one.
    delay: Callable[[Edit], int | None] = lambda edit: 0


class _Candidate(NamedTuple):
    edit: Edit
    source: Source
    doubt: int  # the number of the test
    delay: int


def locate(search: Search) -> list[Slip]:
    """The likeliest edits that make the code right, at most one to a line."""
    if not search.sources:
        return []
    nodes = (node for source in search.sources for node in ast.walk(source.tree))
    shared = [text(n) for n in nodes if is_attribute(n) and isinstance(vars(n)["ctx"], ast.Store)]
    candidates = [
        _Candidate(edit, source, doubt, delay)
        for source in search.sources
        for edit in small_edits(source.tree, scope_of(source, search, shared))
        if (delay := search.delay(edit)) is not None
        for doubt in range(len(search.tests))
        if edit.rank in search.ranks and (not doubt or edit.rank + doubt <= Rank.ADDITION)
    ]
    end = meter.work + BUDGET
    with (
        given(search.sources[0].function.__globals__, {NUMPY: np, KNOWN: search.known}),
        np.errstate(invalid="raise"),  # LAPACK prints when it is given NaN
        memory_limit(),
    ):
        for _, tier in groupby(sorted(candidates, key=_order), key=_order):
            found: dict[Any, Slip] = {}
            for edit, source, doubt, _ in _names_first(list(tier)):
                filename = getattr(edit.node, "filename", source.function.__code__.co_filename)
                line, test = (filename, edit.node.lineno), search.tests[doubt]
                if line not in found and meter.work < end and _mends(edit, source, test):
                    says = _words(edit, source, search)
                    found[line] = Slip(place(*line), says, _label(edit), edit, source)
            if slips := list(found.values()):
                if slips[0].edit.rank == Rank.ADDITION or slips[0].edit.kind == Kind.NO_FEATURE:
                    slips.reverse()
                return slips
    return []


def _order(candidate: _Candidate) -> tuple[int, int, int]:
    """Within a rank, few places go before many, and a small part before a large one. A less
    likely way of calling the code counts as a later rank."""
    edit, _, doubt, delay = candidate
    size = len(text(edit.node)) if edit.rank == Rank.QUANTITY else len(edit.changes)
    return edit.rank + delay + (doubt + 1 if doubt else 0), doubt + max(delay, 0), size


def _names_first(tier: list[_Candidate]) -> list[_Candidate]:
    """Line by line. A wrong name says more than some operation that would make up for it."""
    lines = list(dict.fromkeys((id(each.source), each.edit.node.lineno) for each in tier))

    def place_of(each: _Candidate) -> tuple[int, bool]:
        is_of_a_name = each.edit.rank == Rank.LOOSE and each.edit.renames
        return lines.index((id(each.source), each.edit.node.lineno)), not is_of_a_name

    return sorted(tier, key=place_of)


def scope_of(source: Source, search: Search, shared: Sequence[str] = ()) -> Scope:
    """`shared` has the attributes that any method sets."""
    meanings, quantities = search.meanings, search.quantities
    code, space = source.function.__code__, vars(builtins) | source.function.__globals__
    uses = [n for n in ast.walk(source.tree) if isinstance(n, ast.Name) or is_attribute(n)]
    stored, read = (
        [text(n) for n in uses if isinstance(vars(n)["ctx"], c)] for c in (ast.Store, ast.Load)
    )
    parameters = [n.arg for n in ast.walk(source.tree) if isinstance(n, ast.arg)]
    methods = {text(n.func) for n in ast.walk(source.tree) if isinstance(n, ast.Call)}
    attributes = [name for name in read if "." in name and name not in methods]
    attributes += shared if parameters[:1] == ["self"] else []
    undefined = {name for name in globals_read(code) if name not in space}
    outer = undefined | {name for name in globals_read(code) if is_data(space.get(name))}
    theirs = {meanings.get(name): name for name in [*outer, *parameters]}
    data = theirs.get("y") or theirs.get("X") or theirs.get("table")
    counts = {"rows": f"len({data})"} if data else {}
    if "X" in theirs and search.is_transposed:
        counts = {"examples": f"len({theirs['X']}[0])", "features": f"len({theirs['X']})"}
    elif "X" in theirs:
        counts["columns"] = f"len({theirs['X']}[0])"
    names = list(
        dict.fromkeys(
            [*parameters, *stored, *attributes, *(n for n in sorted(outer) if n in meanings)]
        )
    )
    names = [name for name in names if not name.startswith(MADE_UP)]
    unused = [name for name in names if name not in read and name.isidentifier() and name != "_"]
    matrix = theirs.get("X", "")
    features = _features(source.tree, matrix, names)
    code_of_all = "\n".join(text(each.tree) for each in search.sources)
    keys = list(dict.fromkeys(re.findall(r"\w\['([^']+)']", code_of_all)))
    outer -= {*names}
    return Scope(names, outer, undefined, unused, matrix, features, quantities, keys, counts)


def _features(tree: Any, matrix: str, names: list[str]) -> list[str]:
    loops = [n for n in ast.walk(tree) if isinstance(n, ast.For | ast.comprehension)]
    indices = [text(n.target) for n in loops if "range(" in text(n.iter) and text(n.target) != "_"]
    wholes = [name for name in names if name == matrix or re.fullmatch(_FEATURE, name)]
    picked = [text(n) for n in ast.walk(tree) if isinstance(n, ast.Subscript) and root(n) in wholes]
    shifted = [f"{index} - 1" for index in indices[-1:]]  # where the intercept is number 0
    entries = [f"{name}[{index}]" for name in wholes for index in [*indices[-2:], *shifted]]
    columns = [f"{matrix}[:, {j}]" for j in ["1", *indices[-1:]] if matrix]
    pairs = [f"{matrix}[{i}][{j}]" for i, j in permutations(indices[-2:], 2) if matrix]
    keyed = re.findall(r"\b\w+\['[^']+']", text(tree))
    return list(dict.fromkeys([*wholes, *picked, *entries, *columns, *pairs, *keyed]))


def _mends(edit: Edit, source: Source, test: Callable[[Edit], bool]) -> bool:
    meter.work += _OVERHEAD
    unusable = suppress(SyntaxError, ValueError, ArithmeticError, MemoryError)
    with unusable, edited(source, edit.changes):
        return test(edit)
    return False


def _label(edit: Edit) -> str:
    """The kind of slip, without the student's code."""
    return re.sub(r"\{\w+\}", "...", edit.says.replace("{means}", ""))


def _words(edit: Edit, source: Source, search: Search) -> str:
    quotes = {
        key: f"`{brief(part if isinstance(part, str) else text(part), 60)}`"
        for key, part in {"it": edit.node, **edit.parts}.items()
    }
    means = _meaning(edit.node, source, search) if "{means}" in edit.says else ""
    return edit.says.format(means=means, **quotes)


def _meaning(node: Any, source: Source, search: Search) -> str:
    """Watch an expression's value on several problems, and name the quantity that it equals."""
    slot = next(site.slot for site in sites(source.tree) if site.node is node)
    seen: list[Any] = []

    def _spy(value: Any) -> Any:
        seen.append(numbers(value))
        return value

    fits = []
    spied = [(slot, f"{_SPY}({text(node)})")]
    namespace = source.function.__globals__
    with suppress(SyntaxError), given(namespace, {_SPY: _spy}), edited(source, spied):
        for known in search.runs():
            fits.append([words for words in known if seen and close(seen[0], known[words])])
            seen.clear()
    shared = (words for words in (fits[0] if fits else ()) if all(words in each for each in fits))
    return next((f" ({words})" for words in shared), "")
