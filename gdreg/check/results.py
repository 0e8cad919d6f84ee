"""Verdicts gathered for a reader: a student's table, and a class as text, JSON or CSV."""

import csv
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from gdreg.check.exercises import NAMES
from gdreg.check.judge import Verdict
from gdreg.check.running import brief
from gdreg.support.display import Block, Report, Table, as_text, counted
from gdreg.support.files import spreadsheet_text, typed


@dataclass(frozen=True, repr=False)
class Results(Report):
    """The verdict on each function of one student, and notes on the file as a whole."""

    functions: Mapping[str, Verdict]
    notes: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return {verdict.status for verdict in self.functions.values()} == {"passed"}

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
        return [Table(("function", "status"), rows, left=2), *self.feedback, f"{self.score}."]


NOTHING_FOUND = f"No function with a check is defined. The names are: {', '.join(NAMES)}."


def tally(results: Mapping[str, Results]) -> str:
    good = sum(each.passed for each in results.values())
    return f"{good:,} of {counted(len(results), 'file')} passed."


def as_listing(results: Mapping[str, Results]) -> str:
    lines = []
    for file, each in results.items():
        score = f" ({each.score})" if each.functions else ""
        lines.append(f"{'PASS' if each.passed else 'FAIL'}  {brief(typed(file), len(file))}{score}")
        lines += [indent(as_text(paragraph), " " * 6) for paragraph in each.feedback]
    return "\n".join([*lines, "", tally(results)])


def as_json(results: Mapping[str, Results]) -> str:
    return json.dumps(
        [
            {
                "file": typed(file),
                "passed": each.passed,
                "functions": {name: verdict._asdict() for name, verdict in each.functions.items()},
                **({"notes": list(each.notes)} if each.notes else {}),
            }
            for file, each in results.items()
        ],
        indent=2,
    )


def write_csv(results: Mapping[str, Results], path: Path) -> None:
    """One row for each file, and one column for each function that any of them was checked for."""
    names = [name for name in NAMES if any(name in each.functions for each in results.values())]
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["file", "passed", *names, "feedback"])
        for file, each in results.items():
            statuses = [each.functions[n].status if n in each.functions else "" for n in names]
            cells = [typed(file), str(each.passed).lower(), *statuses, "\n".join(each.feedback)]
            writer.writerow(map(spreadsheet_text, cells))
