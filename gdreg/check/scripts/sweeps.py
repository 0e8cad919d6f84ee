"""Loops that make a whole fit at each pass, as a comparison of rates or of models does."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from gdreg.check.diagnosis.syntax import altered
from gdreg.check.scripts.running import Script
from gdreg.check.scripts.statements import script_of
from gdreg.check.static import idioms


def first_passes(script: Script) -> Iterator[tuple[Script, list[Any]]]:
    """For each such loop, a script in which its body runs once as loose statements, and those
    statements. They can then be audited like any others."""
    for step in script.steps:
        loop = step.node
        if not isinstance(loop, ast.For) or step.error:
            continue
        runs_a_descent = any(log.loop.line != loop.lineno for log in step.logs)
        if runs_a_descent or (step not in script.descents and _solves(script, loop)):
            head = altered(loop, body=[ast.copy_location(ast.Break(), loop)], orelse=[])
            body = script_of([head, *takewhile(_stays_in_loop, loop.body)], ())
            once = Script([*script.leading_to(loop)[:-1], *body], script.namespace, script.library)
            once.rehearse([])
            yield once, body


def _solves(script: Script, loop: ast.For) -> bool:
    return bool(re.search(idioms.SOLVING, script.excerpt([loop]).code))


def _stays_in_loop(statement: Any) -> bool:
    """Whether it has no `break` or `continue`, other than in a loop of its own."""
    if isinstance(statement, ast.For | ast.While):
        return True
    return not any(isinstance(each, ast.Break | ast.Continue) for each in ast.walk(statement))
