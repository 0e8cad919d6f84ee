"""Whose file it is, from the names in a download from Canvas or Moodle."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# lastfirst[_LATE]_userid_fileid_name. Anonymous marking has anon_xxxxx for the name and the user.
# An answer typed into the page, or a link, has no file ID.
_CANVAS = re.compile(
    r"(?:(?P<name>[\w-]*?)_)??(?P<late>(?:LATE|late)_)?"
    r"(?P<id>(?<=_)[1-9]\d*|(?<![^_])anon_[^\W_]{5})"
    r"_(?:(?P<upload>[1-9]\d*)_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
# Name_id_assignsubmission_file_ as a folder, with or without the last underscore, or before a
# file's name. "file" is the kind of submission. The default group has no ID.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
# Words that say what a file is, or which version, and not whose it is.
_NOT_A_NAME = re.compile(
    r"(hw|homework|assign(ment)?|ex(ercise)?|lab|p?set|ps|problem|question|task|part|week|lesson"
    r"|project|work|answer|sol(ution|n)?|submi(t|tted|ssion)|resubmi\w+|starter|template|untitled"
    r"|main|code|script|notebook|nb|src|source|file|model|util|helper|function|test|scratch|py\w*n"
    r"|old(er)?|new(er)?|final|draft|copy|backup|bak|version|ver|attempt|try|fix(ed)?|late(st)?"
    r"|revised|updated?|correct(ed)?|original|orig|first|second|last|one|two|good|bad|right|wrong"
    r"|broken|done|real|my|of|the|and|linear|linreg|regression|gradient|descent|gd|cost|loop"
    r"|vectori[sz]ed|checkpoint|export(ed)?|py|ipynb|txt|zip|[a-rt-z])s?"
)


class Student(NamedTuple):
    name: str
    id: str = ""
    platform: str = ""  # "Canvas" or "Moodle", if the ID is one of theirs
    late: bool = False

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


class Upload(NamedTuple):
    student: Student
    file: str  # the student's own name for the file, or "" for Moodle's folder
    number: int = 0  # Canvas's ID for the file, which is higher for a later one


def upload(name: str) -> Upload | None:
    """
    >>> upload("müllerzoë_LATE_4711_90210_hw_1.py")
    Upload(student=Student(name='müllerzoë', id='4711', platform='Canvas', late=True), \
file='hw_1.py', number=90210)
    """
    if match := _MOODLE.fullmatch(name):
        return Upload(Student(match["name"], match["id"] or "", "Moodle"), match["file"] or "")
    if match := _CANVAS.fullmatch(name):
        student = Student(match["name"] or match["id"], match["id"], "Canvas", bool(match["late"]))
        return Upload(student, match["file"], int(match["upload"] or 0))
    return None


def uploads(names: Sequence[str]) -> dict[str, Upload]:
    """Those of the names in one folder that Canvas or Moodle made.

    lab_1_2_ana.py and lab_1_2_bo.py only look like Canvas's, where each file has an ID of its own.
    """
    found = {name: each for name in names if (each := upload(name))}
    prefixes = {(each.student, each.number) for each in found.values()}
    if len(found) > 1 and len(prefixes) == 1 and all(each.number for each in found.values()):
        return {}
    return found


def before_renaming(file: str) -> str:
    """Canvas numbers a file that is uploaded again, which would break `import utils`.

    >>> before_renaming("utils-2.py")
    'utils.py'
    """
    return re.sub(r"-\d+(?=\.\w+$)", "", file)


def personal_words(name: str, folder: str = "") -> frozenset[str]:
    """The words in a file's name that could be a person's name or ID, and are not its folder's.

    >>> personal_words("hw1_Ana_final (2).py"), personal_words("myHomework_ana2.ipynb", "Ana")
    (frozenset({'ana'}), frozenset())
    >>> personal_words("student_7.py"), personal_words("1001.py")
    (frozenset({'student7'}), frozenset({'1001'}))
    """
    known = {word for word, _ in _words(folder)}
    found = {
        word + number
        for word, number in _words(name)
        if word not in known and not _NOT_A_NAME.fullmatch(word)
    }
    return frozenset(found or re.findall(r"^\d{3,}(?=\.|$)|\d{5,}", name))


def _words(name: str) -> list[tuple[str, str]]:
    """Each in lower case, with any number that follows it."""
    return re.findall(r"([^\W\d_]+)_?(\d*)", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
