"""Running a file's own statements again, whole or in part, with every descent watched."""

import ast
import random
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

from gdreg.check.conventions.calling import hooks
from gdreg.check.conventions.seen import noting_calls
from gdreg.check.descents.snapshots import columns_in, snapshot
from gdreg.check.descents.watching import PASSES, Log, Seen, Watcher
from gdreg.check.diagnosis.findings import Finding, Slip
from gdreg.check.diagnosis.locate import Search, locate
from gdreg.check.diagnosis.source import wrapped
from gdreg.check.diagnosis.syntax import Edit, Rank, text
from gdreg.check.reference import Array
from gdreg.check.running import place, watch
from gdreg.check.scripts.stand_ins import WIDTHS, Files
from gdreg.check.scripts.statements import names_changed, needed
from gdreg.check.static.library import Library
from gdreg.check.static.pieces import Piece
from gdreg.check.student import Namespace, family, given, is_students

LINES = 300_000  # for one run
_TRANSFORM = re.compile(r"np\.(log\w*|sqrt|vander|c_|column_stack|hstack)[(\[](?!.*(rand|rng))")


@dataclass(frozen=True, eq=False)
class Step:
    """One statement of the rehearsal."""

    node: Any
    variables: Namespace  # all of the script's, afterwards
    error: BaseException | None
    logs: Sequence[Log]  # of the descents that it ran


class Script:
    def __init__(self, statements: Sequence[Any], namespace: Namespace, library: Library) -> None:
        self.statements, self.namespace, self.library = statements, namespace, library
        self.names = {name for node in statements for name in names_changed(node, namespace)}
        theirs = [member for v in namespace.values() if is_students(v) for member in family(v)]
        self._helpers = Piece("", None, (), theirs, library.sources(theirs))
        self._excerpts: dict[tuple[Any, ...], Piece] = {}
        self.files = Files(statements, WIDTHS[0])
        self.steps: list[Step] = []
        self.descents: set[Step] = set()  # the steps that run one

    def excerpt(self, statements: Sequence[Any]) -> Piece:
        """Some statements as a function whose variables are globals."""
        if (key := tuple(statements)) not in self._excerpts:
            shared = ", ".join(sorted(self.names | {"_"}))
            tree: Any = ast.parse(f"def script():\n global {shared}").body[0]
            tree.body[0].is_fixed = True
            tree.body += deepcopy(list(statements))
            module = compile("def script(): pass", statements[-1].filename, "exec")
            function = FunctionType(module.co_consts[0], self.namespace)
            self.library.add(function, wrapped(function, tree))
            members = family(function)
            self._excerpts[key] = Piece("", function, (), members, self.library.sources(members))
        return self._excerpts[key]

    def leading_to(self, *nodes: Any) -> list[Any]:
        """These statements, and those that give them their values, in order."""
        chosen = set()
        for node in nodes:
            earlier = self.statements[: self.statements.index(node)]
            chosen.update(needed(earlier, node, self.namespace))
        return [node for node in self.statements if node in chosen]

    def columns_until(self, last: Step, labels: Collection[str]) -> Iterator[Array]:
        """Every column of numbers that a variable has held, up to the end of this step."""
        for step in self.steps[: self.steps.index(last) + 1]:
            yield from columns_in(snapshot(step.variables, labels))

    def watcher(self, piece: Piece, most: int = PASSES, **options: Any) -> Watcher:
        labels = piece.labels | self._helpers.labels
        picks = _picks([node for node in piece.own_nodes if isinstance(node, ast.Lambda)])
        outside = self._helpers.globals_used
        return Watcher(outside, labels, most, needs_data=True, picks=picks, **options)

    def run(
        self,
        piece: Piece,
        values: Namespace | None = None,
        watcher: Watcher | None = None,
        lines: int = LINES,
    ) -> tuple[Namespace, BaseException | None]:
        """The variables that an excerpt leaves, and its error. With no `values` it starts afresh.
        The namespace is put back as it was."""
        space, saved, error = self.namespace, dict(self.namespace), None
        if values is None:
            np.random.seed(0)
            random.seed(0)
        for name in self.names & set(space):
            if not is_students(space[name]) or not callable(space[name]):
                del space[name]
        space |= (values or {}) | hooks(space, watcher or self.watcher(piece, at_end=True))
        try:
            with suppress(Seen), self.files.remembered():
                error = watch(piece.function, space, lines).error
            return {name: space[name] for name in self.names if name in space}, error
        finally:
            space.clear()
            space.update(saved)

    def locate(self, search: Search, variables: Namespace) -> list[Slip]:
        """While the search lasts, these variables count as defined. A part of the script may be
        right when it is run by itself, and then any idle edit would seem to mend it."""
        missing = {name: value for name, value in variables.items() if name not in self.namespace}
        with given(self.namespace, missing):
            if search.tests[0](Edit(Rank.STRUCTURE, "", None, [])):
                return []
            return locate(search)

    def runs_now(self, step: Step) -> bool:
        """Whether a statement that failed gets through, after a change to it."""
        self._excerpts.clear()
        piece = self.excerpt(self.leading_to(step.node))
        self._excerpts.clear()  # the change may be undone
        return not self.run(piece)[1]

    def rehearse(self, pieces: Sequence[Piece]) -> None:
        """Run it all, a statement at a time, with each descent cut short. Each piece is given the
        arguments of the first call that the script makes to it."""
        tries, keys = [], [key for piece in pieces for key in piece.keys]
        for width in WIDTHS:
            self.files = Files(self.statements, width, keys)
            with noting_calls(pieces) as seen:
                steps = list(self._steps())
            errors = [step.error for step in steps if step.error]
            tries.append((len(errors), steps, self.files, seen))
            is_missing = self.files.is_made_up or any(isinstance(each, OSError) for each in errors)
            if not errors or not is_missing or (width and not self.files.is_made_up):
                break
        _, self.steps, self.files, seen = min(tries, key=lambda each: each[0])
        for piece, arguments in seen.items() if not self.files.is_made_up else ():
            piece.seen = arguments

    def _steps(self) -> Iterator[Step]:
        variables = None
        kept: Namespace = {}
        for node in self.statements:
            try:
                piece = self.excerpt([node])
            except SyntaxError:  # such as a `nonlocal`, in the body of main
                continue
            watcher = self.watcher(piece)
            variables, error = self.run(piece, variables, watcher)
            changed = names_changed(node, self.namespace)
            is_cut_sweep = isinstance(node, ast.For) and any(log.is_cut for log in watcher.logs)
            if is_cut_sweep and isinstance(error, IndexError):
                error = None  # it reads the cost of a step that was never taken
            if error:
                variables = {k: value for k, value in variables.items() if k not in changed}
            # Copies, since later statements may change these in place.
            same = {name: value for name, value in kept.items() if name not in changed}
            kept = {k: same[k] if k in same else copied(v) for k, v in variables.items()}
            yield Step(node, kept, error, watcher.descents)


def picked(statements: Sequence[Any], variables: Namespace) -> Iterator[tuple[str, Any]]:
    """The rows that are picked out in passing, as by `y[80:]`, and have no variable."""
    return _evaluated(_picks(statements), variables)


def transformed(statements: Sequence[Any], variables: Namespace) -> Iterator[tuple[str, Any]]:
    """The data that is made in passing, as by `np.log(y)`, and has no variable."""
    nodes = (node for statement in statements for node in ast.walk(statement))
    sources = {text(node) for node in nodes if isinstance(node, ast.Call | ast.Subscript)}
    return _evaluated(sorted(filter(_TRANSFORM.match, sources)), variables)


def _evaluated(sources: Sequence[str], variables: Namespace) -> Iterator[tuple[str, Any]]:
    for source in sources:
        with suppress(Exception):
            yield source, eval(source, {"np": np} | variables)


def _picks(trees: Sequence[Any]) -> list[str]:
    nodes = (node for tree in trees for node in ast.walk(tree))
    sources = {text(node) for node in nodes if isinstance(node, ast.Subscript)}
    return [each for each in sorted(sources) if "(" not in each]  # a call may have effects


def copied(value: Any) -> Any:
    try:
        return deepcopy(value)
    except (TypeError, ValueError):  # such as an open file
        return value


def where(node: Any) -> str:
    return place(node.filename, node.lineno)


def finding_at(node: Any, said: str, label: str) -> Finding:
    return Finding(cause=f"At {where(node)}, {said}", label=label, line=node.lineno)


def title(noun: str, node: Any, line: int | None = None) -> str:
    """The name under which a loose statement gets its verdict, such as "the loop at line 9"."""
    cell = f"{node.filename[1:-1]}, " if node.filename.startswith("<cell ") else ""
    return f"the {noun} at {cell}line {line or node.lineno}"
