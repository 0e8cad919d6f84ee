"""What an assignment is, whether it came from a solution file or from checks.json."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from gdreg.check.exercises import Exercise, built_in


class Question(NamedTuple):
    exercise: Exercise
    points: float = 1
    forbid: tuple[str, ...] = ()


class Assignment(NamedTuple):
    questions: Mapping[str, Question]
    fingerprint: str = ""  # of the solution file, by which it is known under any name
    solution: Path | None = None  # where the references are, if they are at hand

    @property
    def exercises(self) -> dict[str, Exercise]:
        return {name: question.exercise for name, question in self.questions.items()}

    @property
    def points(self) -> dict[str, float]:
        return {name: question.points for name, question in self.questions.items()}

    def is_solution(self, path: Path) -> bool:
        return bool(self.fingerprint) and fingerprint(path) == self.fingerprint


def built_in_assignment(names: Iterable[str]) -> Assignment:
    return Assignment({name: Question(built_in(name)) for name in names})


def fingerprint(path: Path) -> str:
    """The same whatever the file's line endings. Empty if there is no such file."""
    try:
        return hashlib.sha256(b"\n".join(path.read_bytes().splitlines())).hexdigest()
    except OSError:
        return ""
