"""The course: twelve lessons and twelve notebooks, each in the instructor's version.

`gdreg course` makes the students' versions from these.
"""

from pathlib import Path

LESSONS = Path(__file__).parent / "lessons"
NOTEBOOKS = Path(__file__).parent / "notebooks"
STUDENTS_GUIDE = Path(__file__).parent / "for_students.md"
