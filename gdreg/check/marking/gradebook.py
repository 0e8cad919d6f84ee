"""Marks filled into a copy of a gradebook from Canvas or Moodle, with no other cell changed."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gdreg.check.marking.students import Student
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError
from gdreg.support.files import typed

_MARK = "\ufeff"  # of byte order, with which a file for Excel begins
_CANVAS_ASSIGNMENT = re.compile(r".* \(\d+\)")
_MOODLE_ASSIGNMENT = re.compile(r".+: .* \(Real\)")
_PARTICIPANT = re.compile(r"\D+(\d+)")  # "Participant 123", in the site's language
_BLANK, _EXCUSED = ("", "-"), ("EX", "N/A")
_NAME_PARTS = ("First name", "Last name", "Surname", "FirstName", "LastName")
_NAMES = ("Student", "Full name")
_LOGINS = ("ID", "SIS User ID", "SIS Login ID", "ID number", "Username", "Email address")


class Gradebook(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    ids: dict[int, str]  # of the rows that are students, the platform's ID, or ""
    platform: str  # whose IDs those are
    column: int  # the one to fill
    maximum: str  # its points, as written there, or ""
    start: str
    delimiter: str
    line_ending: str

    def cell(self, row: int, title: str) -> str:
        return dict(zip(self.header, self.rows[row], strict=False)).get(title, "")

    def name(self, row: int) -> str:
        names = [self.cell(row, title) for title in (*_NAMES, *_NAME_PARTS)]
        return typed(" ".join(filter(None, names)) or " ".join(self.rows[row][:2]))


def read_gradebook(path: str, column: str | None, out_of: float) -> Gradebook:
    """Canvas's export, Moodle's grading worksheet, or Moodle's export of the grades."""
    try:
        # Bytes that are not UTF-8 are written back as they came.
        text = Path(path).expanduser().read_bytes().decode("utf-8", "surrogateescape")
        first_line = text.partition("\n")[0]
        delimiter = max(",;\t", key=first_line.count)
        lines = io.StringIO(text.removeprefix(_MARK), newline="")
        header, *rows = csv.reader(lines, delimiter=delimiter)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (csv.Error, ValueError):
        header, rows = [], []
    filled = {i: row for i, row in enumerate(rows) if any(row)}
    participants = {i: _PARTICIPANT.fullmatch(row[0]) for i, row in filled.items()}
    maxima: dict[str, str] = {}
    if "ID" in header[1:3] and header[0] in ("Student", "LastName"):
        platform, at = "Canvas", header.index("ID")
        # pandas turns the IDs into floats, since the row of points has none.
        ids = {i: row[at].removesuffix(".0") for i, row in filled.items() if any(row[at : at + 1])}
        points = [row for row in filled.values() if "Points Possible" in row[0]]
        maxima = dict(zip(header, points[0] if points else [], strict=False))
        choices = list(filter(_CANVAS_ASSIGNMENT.fullmatch, header))
    elif filled and all(participants.values()) and header and _is_worksheet(header):
        platform = "Moodle"
        ids = {i: match[1] for i, match in participants.items() if match}
        first = dict(zip(map(str.lower, header), rows[min(ids)], strict=False))
        maxima = {"Grade": first.get("maximum grade", "")}
        choices = ["Grade"] if "Grade" in header else header[1:]
    elif filled and "First name" in header:
        platform, ids = "", dict.fromkeys(filled, "")
        choices = list(filter(_MOODLE_ASSIGNMENT.fullmatch, header))
    else:
        raise InputError(
            f"{path} is not a gradebook as Canvas or Moodle exports it. Give Canvas's "
            "Grades > Export, or Moodle's grading worksheet, as a CSV file in UTF-8."
        )
    title = _chosen(column, header, choices, maxima, out_of)
    index, maximum = header.index(title), maxima.get(title, "")
    cells = {cell for row in ids for cell in rows[row][index : index + 1]}
    # Moodle's worksheet is for one assignment, so its column is no guess.
    if column is None and platform != "Moodle" and cells - {*_BLANK, *_EXCUSED}:
        raise InputError(
            f'"{typed(title)}" already holds marks, so it may be another assignment. To replace '
            f"them, or to fill another, give one to --column: {_titles(choices)}."
        )
    if platform == "Moodle" and out_of > (_number(maximum) or out_of):
        raise InputError(
            f"The assignment has {out_of:g} marks, but Moodle would refuse any above its maximum "
            f"grade of {maximum}. Change one of the two."
        )
    start = _MARK if text.startswith(_MARK) else ""
    ending = "\r\n" if first_line.endswith("\r") else "\n"
    return Gradebook(header, rows, ids, platform, index, maximum, start, delimiter, ending)


def _is_worksheet(header: list[str]) -> bool:
    """In any language, Moodle's grading worksheet has at least seven columns."""
    return header[0] == "Identifier" or (len(header) >= 7 and "First name" not in header)


def _chosen(
    wanted: str | None,
    header: list[str],
    choices: list[str],
    maxima: Mapping[str, str],
    out_of: float,
) -> str:
    if wanted is not None:
        exact = [title for title in header if title == wanted]
        named = re.compile(rf"(.+: )?{re.escape(wanted)} \((\d+|Real)\)", re.IGNORECASE)
        fitting = exact or list(filter(named.fullmatch, choices))
        trouble = f"The gradebook has {counted(len(fitting), 'column')} called {wanted!r}."
    else:
        same_points = [title for title in choices if _number(maxima.get(title, "")) == out_of]
        fitting = choices if len(choices) == 1 else same_points
        trouble = "The gradebook does not show which of its columns is this assignment."
    if len(fitting) != 1:
        raise InputError(f"{trouble} Give one to --column: {_titles(choices or header)}.")
    return fitting[0]


def _titles(titles: list[str]) -> str:
    return listed([f'"{typed(title)}"' for title in titles], most=20)


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def rows_of(book: Gradebook, students: Sequence[Student]) -> dict[Student, list[int]]:
    """Each student's row, or the rows of a Moodle group. Where there is doubt, none."""
    known_as = {row: _keys(book, row) for row in book.ids}
    groups = {row: _key(book.cell(row, "Group")) for row in book.ids}
    found = {}
    for student in students:
        key = _key(student.name)
        if student.platform and student.platform == book.platform:
            members = [row for row, group in groups.items() if group and group == key]
            found[student] = members or [row for row, id in book.ids.items() if id == student.id]
        else:
            rows = [row for row, keys in known_as.items() if key in keys]
            found[student] = rows if len(rows) == 1 else []
    claims = Counter(row for rows in found.values() for row in rows)
    return {student: [r for r in rows if claims[r] == 1] for student, rows in found.items()}


def _keys(book: Gradebook, row: int) -> set[str]:
    """What a folder or a file of this student's might be called."""
    logins = [book.cell(row, title) for title in _LOGINS]
    words = re.split(r"[\s,]+", book.name(row))
    turns = [" ".join(words[i:] + words[:i]) for i in range(len(words))]  # the family name first
    return set(map(_key, [*logins, *(each.partition("@")[0] for each in logins), *turns])) - {""}


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", typed(name)).casefold())


def late_students(book: Gradebook, students: Sequence[Student]) -> set[Student]:
    """Moodle says who was late in its worksheet, and not in the names of the files."""
    return {
        student
        for student, rows in rows_of(book, students).items()
        if any(re.search(r"\blate\b", book.cell(row, "Status")) for row in rows)
    }


def write_gradebook(
    book: Gradebook, marks: Mapping[Student, float], out_of: float, path: Path
) -> list[str]:
    """Write the copy, and say what the instructor should look at."""
    rows = [row.copy() for row in book.rows]
    title, matches = book.header[book.column], rows_of(book, list(marks))
    filled, kept, replaced = 0, [], []
    for student, mark in marks.items():
        for row in matches[student]:
            before = book.cell(row, title)
            if before in _EXCUSED or book.cell(row, "Grade can be changed") == "No":
                kept.append(book.name(row))
                continue
            if before not in _BLANK and _number(before) != mark:
                replaced.append(f"{book.name(row)} ({before} to {mark:g})")
            rows[row] += [""] * (book.column + 1 - len(rows[row]))
            rows[row][book.column] = f"{mark:g}".replace(".", "," if "," in book.maximum else ".")
            filled += 1
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as stream:
        stream.write(book.start)
        writer = csv.writer(stream, delimiter=book.delimiter, lineterminator=book.line_ending)
        writer.writerows([book.header, *rows])

    said = [f'Filled in {counted(filled, "mark")} under "{typed(title)}".']
    if _number(book.maximum) not in (None, out_of):
        said.append(f"They are out of {out_of:g}, but that column is out of {book.maximum}.")
    matched = {row for found in matches.values() for row in found}
    lists = {
        "No submission, so left as it was": [book.name(r) for r in book.ids if r not in matched],
        "No single row in the gradebook": [s.label for s, found in matches.items() if not found],
        "Excused or locked, so left as it was": kept,
        "An earlier mark was replaced": replaced,
    }
    return said + [f"{heading}: {'; '.join(names)}" for heading, names in lists.items() if names]
