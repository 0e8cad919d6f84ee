"""Loose loops that read like descents but could not be watched, so that none is passed over."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any

from gdreg.check.diagnosis.syntax import is_number, text
from gdreg.check.scripts.fitted import Fit
from gdreg.check.scripts.running import Script
from gdreg.check.static.flow import is_update
from gdreg.check.static.loops import has_feedback

_MAKES_DATA = r"rand|rng\.|linspace\(|arange\(|read_|load"
_FEWEST_NUMBERS = 6  # in a statement of data


def unseen_descents(script: Script, fits: Sequence[Fit]) -> Iterator[Any]:
    """Not one that serves a right fit, as an elimination does, nor one that works on a descent's
    results, as smoothing does. With no data, it only minimises some formula."""
    descents = [step.node for step in script.descents]
    serving = script.leading_to(*(fit.step.node for fit in fits))
    for step in script.steps:
        loop = step.node
        if not isinstance(loop, ast.For | ast.While) or step.error or loop in serving:
            continue
        lead = script.leading_to(loop)
        if any(node in descents for node in lead) or not any(map(_makes_data, lead[:-1])):
            continue
        if any(map(is_update, ast.walk(loop))) and has_feedback(loop):
            yield loop


def _makes_data(node: Any) -> bool:
    is_typed = sum(map(is_number, ast.walk(node))) >= _FEWEST_NUMBERS
    return is_typed or bool(re.search(_MAKES_DATA, text(node)))
