"""The files that `gdreg course` writes: the text of each, under its path in the folder."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from gdreg.check.assignment import Handout, handout
from gdreg.course import LESSONS, STUDENTS_GUIDE
from gdreg.course.ipynb import notebook
from gdreg.course.source import sources


def student_files(first_cell: str) -> dict[str, str]:
    files = {"README.md": _text(STUDENTS_GUIDE)}
    for source in sources():
        name, lesson = source.stem, LESSONS / source.stem
        given = lesson_handout(lesson / "solution.py")
        files[f"notebooks/{name}.ipynb"] = notebook(source, answers=False, first_cell=first_cell)
        files[f"assignments/{name}/README.md"] = _assignment_sheet(_text(lesson / "README.md"))
        files[f"assignments/{name}/starter.py"] = given.starter.text
        files[f"assignments/{name}/checks.json"] = given.checks
    return files


def instructor_files(first_cell: str) -> dict[str, str]:
    files = {"lessons/README.md": _text(LESSONS / "README.md")}
    for source in sources():
        name = source.stem
        files[f"notebooks/{name}.ipynb"] = notebook(source, answers=True, first_cell=first_cell)
        for file in ("README.md", "solution.py"):
            files[f"lessons/{name}/{file}"] = _text(LESSONS / name / file)
    return {f"instructor/{path}": text for path, text in files.items()}


def lesson_handout(solution: Path) -> Handout:
    # From a copy, because the checks refuse any code inside gdreg's folder as an answer.
    with TemporaryDirectory() as folder:
        return handout(shutil.copy(solution, folder))


def _assignment_sheet(lesson: str) -> str:
    """The lesson's title and its last section. The lecture would give answers away."""
    title = lesson.partition("\n")[0]
    return f"{title}\n\n{lesson[lesson.index('## Assignment') :]}"


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
