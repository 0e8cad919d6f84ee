"""The verdicts on one student's functions, as a table with its feedback."""

import os
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gdreg.check.exercises import NAMES
from gdreg.check.judge import Verdict
from gdreg.support.display import Block, Report, Table, counted
from gdreg.support.errors import CheckFailed
from gdreg.support.pickling import Stored


@dataclass(frozen=True, repr=False)
class Results(Report, Stored):
    """The verdict on each function of one student, and notes on the file as a whole."""

    functions: Mapping[str, Verdict]
    notes: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return {verdict.status for verdict in self.functions.values()} == {"passed"}

    def __bool__(self) -> bool:
        """So that `assert report(...)` does what it seems to."""
        return self.passed

    @property
    def score(self) -> str:
        good = sum(verdict.status == "passed" for verdict in self.functions.values())
        return f"{good} of {counted(len(self.functions), 'function')} right"

    @property
    def feedback(self) -> list[str]:
        said = [f"{name}: {v.message}" for name, v in self.functions.items() if v.message]
        return [*said, *self.notes]

    def _blocks(self) -> Sequence[Block]:
        if not self.functions:
            return self.feedback
        rows = [(name, verdict.status) for name, verdict in self.functions.items()]
        readings = "\n".join(filter(None, (each.reading for each in self.functions.values())))
        table = Table(("function", "status"), rows, left=2)
        return [table, *filter(None, [readings]), *self.feedback, f"{self.score}."]


NOTHING_FOUND = f"No function with a check is defined. The names are: {', '.join(NAMES)}."


def raising_in_autograder(results: Results) -> Results:
    """nbgrader and otter-grader give full marks to any test that raises nothing."""
    __tracebackhide__ = True  # pytest and IPython then leave this frame out
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    in_otter = any(module.startswith("otter.test_files") for module in callers)
    if not results.passed and (in_otter or "NBGRADER_EXECUTION" in os.environ):
        raise CheckFailed("\n".join(results.feedback))
    return results
