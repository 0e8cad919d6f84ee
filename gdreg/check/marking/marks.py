"""One result for each submission, from those of the files in it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gdreg.check.assignment.records import Assignment
from gdreg.check.judge import Verdict, missing
from gdreg.check.marking.selection import Submission
from gdreg.check.marking.students import Student
from gdreg.check.results import Results
from gdreg.check.reviewing import NO_REGRESSION
from gdreg.check.submission import UNREADABLE
from gdreg.support.display import listed

MOST_NOTES = 8  # from running one file
LATE = "It was handed in late."


class Marked(NamedTuple):
    student: Student
    file: Path  # the one that counts
    results: Results
    points: Mapping[str, float]  # that each function is worth
    programs: int = 0  # how many files of code were handed in, apart from helper modules

    @property
    def marks(self) -> dict[str, float]:
        functions = self.results.functions
        return {k: v if functions[k].status == "passed" else 0 for k, v in self.points.items()}

    @property
    def total(self) -> float:
        return round(sum(self.marks.values()), 6)

    @property
    def out_of(self) -> float:
        return round(sum(self.points.values()), 6)

    @property
    def was_read(self) -> bool:
        is_unreadable = any(note.startswith(UNREADABLE) for note in self.results.notes)
        return self.programs > 0 and not is_unreadable

    @property
    def has_no_answer(self) -> bool:
        """As when the wrong file was handed in, or one that cannot be read."""
        return all(verdict.status == "missing" for verdict in self.results.functions.values())


def combined(
    submission: Submission, by_file: Mapping[str, Results], assignment: Assignment | None
) -> Marked:
    """The file that earns most counts. A function that it lacks is taken from the next best."""
    points = assignment.points if assignment else {}
    exercises = assignment.exercises if assignment else {}

    def merit(name: str) -> tuple[float, int, bool]:
        found = {k: v for k, v in by_file[name].functions.items() if v.status != "missing"}
        earned = sum(points.get(k, 1) for k, v in found.items() if v.status == "passed")
        return earned, len(found), name in submission.programs

    ranked = sorted(by_file, key=merit, reverse=True)
    verdicts = {name: missing(exercise, {}) for name, exercise in exercises.items()}
    notes = [LATE, *submission.notes] if submission.student.late else list(submission.notes)
    if not ranked:
        return Marked(submission.student, submission.shown, Results(verdicts, notes), points)

    # A helper module goes under the name of the program that imports it.
    best = ranked[0] if ranked[0] in submission.programs else submission.programs[0]
    verdicts |= by_file[ranked[0]].functions
    origins = dict.fromkeys(verdicts, ranked[0])
    for file in ranked[1:]:
        for name, verdict in by_file[file].functions.items():
            is_lacking = name not in verdicts or verdicts[name].status == "missing"
            if is_lacking and verdict.status != "missing":
                verdicts[name], origins[name] = verdict, file
    for name, file in origins.items():
        if file != best:
            verdicts[name] = _from_file(verdicts[name], file)
    if len(submission.programs) > 1:
        notes.append(_on_several(submission.programs, best, origins))
    notes += _shortened(by_file[best].notes)
    for file in ranked:
        if file != best:
            matters = file in origins.values()
            theirs = [n for n in by_file[file].notes if matters or n.startswith(UNREADABLE)]
            notes += [f"{file}: {note}" for note in _shortened(theirs)]
    if any(note.startswith(UNREADABLE) for note in notes):
        notes = [note for note in notes if note != NO_REGRESSION]
    shown, results = submission.files[best].shown, Results(verdicts, notes)
    return Marked(submission.student, shown, results, points, len(submission.programs))


def _from_file(verdict: Verdict, file: str) -> Verdict:
    if verdict.status in ("passed", "missing"):
        return verdict
    return verdict._replace(message=f"(In {file}.) {verdict.message}")


def _on_several(programs: Sequence[str], best: str, origins: Mapping[str, str]) -> str:
    others = [f"{name} from {file}" for name, file in origins.items() if file != best]
    added = f", with {listed(others)}" if others else ""
    return (
        f"There are {len(programs)} files of code: {listed(programs)}. "
        f"The best, {best}, counts{added}."
    )


def _shortened(notes: Sequence[str]) -> list[str]:
    if len(notes) <= MOST_NOTES:
        return list(notes)
    return [*notes[:MOST_NOTES], f"There are {len(notes) - MOST_NOTES} more such notes."]
