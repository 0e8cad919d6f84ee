"""Arrays of a script that are spoilt by being written into: integers, and a shared start."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from gdreg.check.descents.snapshots import snapshot
from gdreg.check.descents.tracks import movers
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.diagnosis.syntax import MADE_UP, root, sign, text
from gdreg.check.reference import Array
from gdreg.check.scripts.loops import OwnRun
from gdreg.check.scripts.running import Script, finding_at
from gdreg.check.scripts.statements import SCALING, names_changed
from gdreg.check.static.flow import assignments, names_set

_STARTS = "init|start|zero|0$"


def _is_of_integers(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "i"


def integer_start(script: Script, arguments: Mapping[str, Any]) -> ast.stmt | None:
    """The statement that makes the array of integers from which a function is told to start.
    `arguments` has those of the file's own call, by their meanings."""
    for given in (arguments[meaning] for meaning in ("theta", "w") if meaning in arguments):
        if _is_of_integers(given):
            for step in (each for each in script.steps if not each.logs):
                made: Any = (step.variables.get(each) for each in names_set(step.node))
                if any(_is_of_integers(each) and np.array_equal(each, given) for each in made):
                    return step.node
    return None


def scaled_into_integers(script: Script) -> Iterator[tuple[Any, Finding]]:
    for step in script.steps if not script.files.is_made_up else ():
        for node, target, value in assignments(step.node):
            is_scaling = sign(value) == "/" and re.search(f"^{SCALING}|\\) / ", text(value))
            is_stored = isinstance(target, ast.Subscript) and isinstance(node, ast.Assign)
            if is_scaling and is_stored and _is_of_integers(step.variables.get(root(target))):
                name = root(target)
                said = f"`{name}` is an integer array, so fractions stored in it are cut off."
                yield node, finding_at(node, said, "fractions are cut off")


def shared_starts(runs: Sequence[OwnRun]) -> Iterator[tuple[Any, Finding]]:
    """Calls that are given the same start as an earlier one, which has changed it in place."""
    watched = [each for run in runs for each in run.repeats if each.log.snapshots]
    for first, second in pairwise(watched):
        later = movers(second.log)
        for variable, rows in movers(first.log).items():
            if variable in later and np.array_equal(later[variable][0], rows[-1]):
                yield from _calls_with_start(first, second, variable, rows[0])


def _calls_with_start(
    first: OwnRun, second: OwnRun, variable: str, start: Array
) -> Iterator[tuple[Any, Finding]]:
    """An array that is meant to go on from run to run is assigned the result, or alone holds it."""
    steps = second.script.steps
    between = steps[steps.index(first.step) : steps.index(second.step) + 1]
    changed = {name for step in between for name in names_changed(step.node, {})}
    end = second.repeats[-1].log.snapshots[-1][variable]
    theirs = {k: v for k, v in steps[-1].variables.items() if not k.startswith(MADE_UP)}
    has_result = any(np.array_equal(each, end) for each in snapshot(theirs).values())
    for call in (node for node in ast.walk(second.step.node) if isinstance(node, ast.Call)):
        for name in map(text, [*call.args, *(each.value for each in call.keywords)]):
            given = first.step.variables.get(name)
            is_start = isinstance(given, np.ndarray) and np.array_equal(given.ravel(), start)
            if is_start and name not in changed and (has_result or re.search(_STARTS, name)):
                said = f"`{name}` is no longer the start: the run before has changed it in place."
                yield call, finding_at(call, said, "the start is shared between runs")
