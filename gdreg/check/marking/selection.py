"""Which of a student's files to run, and what to say about the rest."""

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from gdreg.check.marking import contents
from gdreg.check.marking.finding import HandIn, Search
from gdreg.check.marking.folders import STUDENT_LIMIT, Entry, unpack
from gdreg.check.marking.students import Student
from gdreg.support.display import listed
from gdreg.support.errors import InputError

MOST_FILES = 20  # that are run for one student
_ARCHIVE_DEPTH = 2  # a student's zip, and any zip inside that


class Submission(NamedTuple):
    """What gets one row in the results."""

    student: Student
    shown: Path
    files: Mapping[str, Entry]  # the scratch copy, by path inside it
    programs: tuple[str, ...]  # the files to check
    helpers: tuple[str, ...]  # modules that those import, and which may hold answers too
    notes: tuple[str, ...]
    handed_in: Collection[Entry]


def submissions(
    hand_in: HandIn,
    provided: Mapping[str, Entry],
    search: Search,
    by_file: bool,
    is_solution: Callable[[Path], bool],
) -> Iterator[Submission]:
    """One for the student, or if `by_file`, one for each file that is not another's helper.

    The `provided` files are put beside the code, unless the student has their own.
    """
    own, notes = _unpacked(hand_in.entries, search.staging)
    code = [name for name, file in own.items() if contents.is_named_as_code(file)]
    code = code or [name for name, file in own.items() if contents.is_code(file)]
    if not code:
        shown = next(iter(hand_in.entries.values())).shown
        yield Submission(hand_in.student, shown, {}, (), (), (*notes, _no_code(own)), own.values())
        return

    files = hand_in.beside | own
    modules = [name for name in files if name.endswith(".py")]
    texts = {name: contents.text_of(files[name]) for name in {*code, *modules}}
    imports = {name: contents.imported_by(name, texts) for name in code}
    # Canvas's utils-1.py is there under its first name too, and may be imported by that.
    renamed = {files[name] for used in imports.values() for name in used if name not in own}
    programs = [name for name in _programs(imports) if files[name] not in renamed] or code
    for name in [name for name in modules if name not in programs]:
        if is_solution(files[name].path) and any(name in imports[each] for each in programs):
            del files[name]
            notes.append(f"{name} is the solution file, which an answer may not import.")

    def has_answers(name: str) -> bool:
        return not search.names or bool(contents.defined(texts[name], search.names))

    groups = [[name] for name in programs]
    if not by_file:
        groups = [sorted(programs, key=lambda name: not has_answers(name))[:MOST_FILES]]
        if len(programs) > MOST_FILES:
            notes.append(f"Only {MOST_FILES} of the {len(programs):,} files of code were run.")
    for group in groups:
        used = dict.fromkeys(name for program in group for name in imports[program])
        helpers = [n for n in used if n in files and n not in group and has_answers(n)]
        folders = {posixpath.dirname(name) for name in group}
        added = {posixpath.join(f, name): file for f in folders for name, file in provided.items()}
        copied, left_out = _within_limit(added | files, first=[*group, *used])
        misnamed = [
            f"{name} was read as code, though its name does not end in .py or .ipynb."
            for name in group
            if files[name].suffix not in contents.CODE
        ]
        yield Submission(
            hand_in.student,
            files[group[0]].shown,
            copied,
            tuple(group),
            tuple(helpers[:MOST_FILES]),
            (*notes, *misnamed, *left_out),
            own.values(),
        )


def _unpacked(entries: Mapping[str, Entry], staging: Path) -> tuple[dict[str, Entry], list[str]]:
    """The student's files, with those of each archive put where the archive is."""
    files: dict[str, Entry] = {}
    for name, entry in entries.items():
        _add(files, entry.files() if entry.is_folder else {name: entry}, "", entry.name)
    notes, opened, held = [], set(), list[Entry]()
    for _ in range(_ARCHIVE_DEPTH):
        for name, archive in list(files.items()):
            if archive.suffix == ".zip" and name not in opened:
                opened.add(name)
                try:
                    inside = unpack(archive, staging, STUDENT_LIMIT, held).files()
                except InputError as error:
                    notes.append(f"{name} cannot be unpacked: {error}.")
                else:
                    held += inside.values()
                    _add(files, inside, posixpath.dirname(name), archive.name)
    return files, notes


def _add(files: dict[str, Entry], more: Mapping[str, Entry], folder: str, origin: str) -> None:
    """Put `more` in the folder, or in a new one under it if they would replace any file."""
    while any(posixpath.join(folder, name) in files for name in more):
        folder = posixpath.join(folder, f"from {origin}")
    files |= {posixpath.join(folder, name): entry for name, entry in more.items()}


def _no_code(files: Mapping[str, Entry]) -> str:
    if not files:
        return "There is no code to check: the folder has no file of the student's own."
    return f"There is no .py or .ipynb file to check, only {listed(list(files), most=4)}."


def _programs(imports: Mapping[str, list[str]]) -> list[str]:
    """The files that no other imports, unless it is imported by them in turn."""
    programs = [
        name
        for name in imports
        if not any(name in used and other not in imports[name] for other, used in imports.items())
    ]
    return [name for name in programs if posixpath.basename(name) != "__init__.py"] or programs


def _within_limit(
    files: Mapping[str, Entry], first: list[str]
) -> tuple[dict[str, Entry], list[str]]:
    """As many files as may be copied, the smallest first, and a note on any that are left out."""
    kept: dict[str, Entry] = {}
    size = 0
    for name in sorted(files, key=lambda name: (name not in first, files[name].size)):
        size += files[name].size
        fits = size <= STUDENT_LIMIT.megabytes * 10**6 and len(kept) < STUDENT_LIMIT.files
        if fits or name in first:
            kept[name] = files[name]
    if left_out := [name for name in files if name not in kept]:
        limit = f"{STUDENT_LIMIT.megabytes} MB and {STUDENT_LIMIT.files:,} files"
        return kept, [f"The code ran without {listed(left_out, most=3)}: the limit is {limit}."]
    return kept, []
