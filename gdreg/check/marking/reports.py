"""A class's results as a listing, JSON, CSV, feedback for each student, and common mistakes."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from textwrap import indent
from typing import Any

from gdreg.check.exercises import NAMES
from gdreg.check.judge import Verdict
from gdreg.check.marking.folders import Entry
from gdreg.check.marking.marks import Marked
from gdreg.check.marking.students import Student
from gdreg.check.running import brief
from gdreg.support.display import Table, as_text, counted
from gdreg.support.files import spreadsheet_text, typed

MOST_MISTAKES = 10


def one_line(name: object) -> str:
    """A name from a student, which could hold control characters."""
    return brief(typed(str(name)), len(str(name)))


def _paragraphs(each: Marked) -> list[str]:
    """With no code to read, saying that each function is missing would only hide the reason."""
    results = each.results
    readings = [verdict.reading for verdict in results.functions.values() if verdict.reading]
    is_explained = each.has_no_answer and not each.was_read
    return list(map(typed, results.notes if is_explained else [*readings, *results.feedback]))


def as_listing(results: Sequence[Marked], with_marks: bool) -> str:
    lines = []
    for each in results:
        who, score = one_line(each.file), ""
        if with_marks:
            who = f"{one_line(each.student.label)}: {each.total:g} of {each.out_of:g} marks"
            score = f" ({one_line(each.file.name)})"
        elif each.results.functions:
            score = f" ({each.results.score})"
        lines.append(f"{'PASS' if each.results.passed else 'FAIL'}  {who}{score}")
        lines += [indent(as_text(paragraph), " " * 6) for paragraph in _paragraphs(each)]
    return "\n".join(lines)


def tally(results: Sequence[Marked], with_marks: bool) -> str:
    good = sum(each.results.passed for each in results)
    if not with_marks or len(results) == 1:
        return f"{good:,} of {counted(len(results), 'file')} passed."
    mean = sum(each.total for each in results) / len(results)
    return (
        f"{good:,} of {counted(len(results), 'student')} earned full marks. "
        f"The mean is {mean:.1f} of {results[0].out_of:g}."
    )


def to_look_at(results: Sequence[Marked], passed_over: Iterable[Entry]) -> list[str]:
    """The students whose marks the instructor may want to change, and files that got no row."""
    lists = {
        "Late, with no penalty applied": [e.student.label for e in results if e.student.late],
        "More than one file of code": [e.student.label for e in results if e.programs > 1],
        "No answer found, so 0 marks": [e.student.label for e in results if e.has_no_answer],
        "Taken for data or a module, and not for a student": [e.name for e in passed_over],
    }
    return [one_line(f"{title}: {'; '.join(names)}") for title, names in lists.items() if names]


def commonest_mistakes(results: Sequence[Marked]) -> str:
    """Each with its count and, where the slip has a line, the shortest feedback that it got."""
    mistakes: dict[str, list[Verdict]] = {}
    for each in results:
        for name, verdict in each.results.functions.items():
            if verdict.status in ("failed", "missing") and not each.has_no_answer:
                cause = verdict.cause or "wrong, with no cause found"
                mistakes.setdefault(f"{name}: {cause}", []).append(verdict)
    if len(results) < 2 or not mistakes:
        return ""
    lines = ["The commonest mistakes:"]
    for mistake in sorted(mistakes, key=lambda key: -len(mistakes[key]))[:MOST_MISTAKES]:
        lines.append(f"{len(mistakes[mistake]):>4}  {mistake}")
        located = [v.message for v in mistakes[mistake] if v.line and v.cause != "not written yet"]
        if located:
            lines.append(indent(as_text(f"For example: {min(located, key=len)}"), " " * 6))
    return "\n".join(lines)


def as_json(results: Sequence[Marked], with_marks: bool) -> str:
    return json.dumps([_entry(each, with_marks) for each in results], indent=2)


def _entry(each: Marked, with_marks: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"file": typed(str(each.file)), "passed": each.results.passed}
    if with_marks or each.student.platform:
        student = each.student
        entry |= {"student": typed(student.name), "id": student.id, "late": student.late}
    if with_marks:
        entry |= {"marks": _whole(each.total), "out_of": _whole(each.out_of)}
    entry["functions"] = {}
    for name, verdict in each.results.functions.items():
        fields = {"status": verdict.status, "message": verdict.message, "line": verdict.line}
        entry["functions"][name] = fields | (
            {"reading": verdict.reading} if verdict.reading else {}
        )
    if each.results.notes:
        entry["notes"] = list(map(typed, each.results.notes))
    return entry


def _whole(number: float) -> float:
    return int(number) if number == int(number) else number


def write_csv(results: Sequence[Marked], with_marks: bool, path: Path) -> None:
    header, rows = _marks_table(results) if with_marks else _status_table(results)
    # The byte-order mark is what tells Excel that the file is UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerows([spreadsheet_text(typed(cell)) for cell in row] for row in [header, *rows])


def _marks_table(results: Sequence[Marked]) -> tuple[list[str], list[list[str]]]:
    header = ["student", "id", *results[0].points, "total", "out_of", "late", "file", "feedback"]
    rows = []
    for each in results:
        marks = [f"{number:g}" for number in [*each.marks.values(), each.total, each.out_of]]
        late, feedback = str(each.student.late).lower(), "\n".join(_paragraphs(each))
        rows.append([each.student.name, each.student.id, *marks, late, str(each.file), feedback])
    return header, rows


def _status_table(results: Sequence[Marked]) -> tuple[list[str], list[list[str]]]:
    """A column for each function that any file was checked for, gdreg's own in their order."""
    found = dict.fromkeys(name for each in results for name in each.results.functions)
    names = [*(name for name in NAMES if name in found), *(n for n in found if n not in NAMES)]
    is_download = any(each.student.platform for each in results)
    rows = []
    for each in results:
        functions = each.results.functions
        statuses = [functions[name].status if name in functions else "" for name in names]
        row = [str(each.file), str(each.results.passed).lower(), *statuses]
        row.append("\n".join(_paragraphs(each)))
        rows.append([*row, each.student.name, each.student.id] if is_download else row)
    header = ["file", "passed", *names, "feedback"]
    return [*header, "student", "id"] if is_download else header, rows


def feedback_names(students: Iterable[Student]) -> list[str]:
    """A file name for each, which is safe, and distinct even where case is ignored."""
    names, seen = [], Counter[str]()
    for student in students:
        stem = re.sub(r"[^\w\udc80-\udcff -]+", "_", f"{student.name}_{student.id}").strip("_ ")
        stem = stem[:60] or "student"
        seen[stem.casefold()] += 1
        count = seen[stem.casefold()]
        names.append(f"{stem} ({count}).txt" if count > 1 else f"{stem}.txt")
    return names


def write_feedback(each: Marked, with_marks: bool, path: Path) -> None:
    blocks: list[Any] = [f"{one_line(each.student.name)}: {one_line(each.file.name)}"]
    verdicts = each.results.functions
    if with_marks:
        marks = [f"{each.marks[name]:g} of {points:g}" for name, points in each.points.items()]
        rows = [(n, verdicts[n].status, mark) for n, mark in zip(each.points, marks, strict=True)]
        total = ("total", "", f"{each.total:g} of {each.out_of:g}")
        blocks.append(Table(("function", "status", "marks"), [*rows, total], left=2))
    elif verdicts:
        blocks.append(
            Table(("function", "status"), [(n, v.status) for n, v in verdicts.items()], 2)
        )
    text = "\n\n".join(map(as_text, [*blocks, *_paragraphs(each)]))
    path.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")
