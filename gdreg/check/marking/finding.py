"""From the paths on the command line to the students, and the files that each handed in."""

import glob
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from gdreg.check.marking import contents
from gdreg.check.marking.contents import DOCUMENTS, is_code, module_name, text_of
from gdreg.check.marking.folders import CLASS_LIMIT, STUDENT_LIMIT, Entry, unpack
from gdreg.check.marking.students import (
    Student,
    Upload,
    before_renaming,
    personal_words,
    upload,
    uploads,
)
from gdreg.support.errors import InputError

_MOST_FROM_ONE = 3  # files of code in a lone folder, for it to be taken as one student's


class HandIn(NamedTuple):
    student: Student
    entries: dict[str, Entry]  # files and folders, by the student's own names for them
    beside: dict[str, Entry]  # data and modules from a folder that is shared with others


class Search(NamedTuple):
    names: Collection[str]  # the functions to check, if they are known
    staging: Path  # where archives are unpacked
    ignored: Collection[str]  # the real paths of the assignment and of the outputs
    passed_over: list[Entry]  # gathers the loose files that were taken for no student's


def find_hand_ins(arguments: Sequence[str], search: Search) -> list[HandIn]:
    """One for each student, in the order of the arguments."""
    named = {path.absolute(): Entry(path.absolute(), path) for path in _expanded(arguments)}
    found: list[HandIn] = []
    by_folder: dict[Path, list[Entry]] = {}
    for entry in named.values():
        if any(parent in named for parent in entry.path.parents):
            continue  # it is found with its folder
        if (entry.is_folder or entry.suffix == ".zip") and not upload(entry.name):
            if inside := _class_in(entry, search, is_one_of_many=len(named) > 1):
                found += inside
                continue
            if len(named) == 1:
                raise InputError(f"There is no .py or .ipynb file in {entry.shown}.")
        if len(named) == 1 and not upload(entry.name) and not is_code(entry):
            raise InputError(f"{entry.shown} is not a .py, .ipynb or .zip file.")
        by_folder.setdefault(entry.shown.parent, []).append(entry)
    for folder, entries in by_folder.items():
        siblings = Entry(folder.absolute(), folder).children()
        found += _among(entries, [each for each in siblings if each.path not in named], search)
    if not found:
        raise InputError("None of these is a .py, .ipynb or .zip file.")
    places = {entry.shown: i for i, entry in enumerate(named.values())}

    def place(hand_in: HandIn) -> int:
        paths = [p for e in hand_in.entries.values() for p in (e.shown, *e.shown.parents)]
        return min((places[path] for path in paths if path in places), default=0)

    return _told_apart(_gathered(sorted(found, key=place)))


def _expanded(arguments: Iterable[str]) -> Iterator[Path]:
    """The shells of Windows leave wildcards and ~ to the program."""
    for argument in arguments:
        if os.path.exists(argument):
            yield Path(argument)
        elif matches := glob.glob(os.path.expanduser(argument), recursive=True):
            yield from map(Path, sorted(matches))
        else:
            raise InputError(f"There is no file or folder {argument}.")


def _class_in(entry: Entry, search: Search, is_one_of_many: bool) -> list[HandIn]:
    """The class in a folder or a zip that was named. One of many, as from submissions/*, may be
    a single student's instead, and then there is none."""
    try:
        folder = entry if entry.is_folder else unpack(entry, search.staging, CLASS_LIMIT)
    except InputError as error:
        if is_one_of_many:
            return []  # its own row will say why
        raise InputError(f"Cannot unpack {entry.shown}: {error}.") from error
    passed_over: list[Entry] = []
    inside = list(_in_class(folder, search._replace(passed_over=passed_over)))
    with_code = [each for each in inside if any(map(_has_code, each.entries.values()))]
    if is_one_of_many and len(with_code) < 2 and not any(e.student.platform for e in inside):
        return []
    search.passed_over.extend(passed_over)
    return inside


def _has_code(entry: Entry) -> bool:
    return is_code(entry) or any(map(is_code, entry.files().values()))


def _in_class(folder: Entry, search: Search) -> Iterator[HandIn]:
    """Each file or folder directly inside is one student's, unless it holds a class itself."""
    for parent in (folder.shown.absolute(), *folder.shown.absolute().parents):
        if (owner := upload(parent.name)) and owner.student.platform == "Moodle":
            yield HandIn(owner.student, {folder.name: folder}, {})
            return
    entries = [e for e in folder.children() if os.path.realpath(e.path) not in search.ignored]
    alone = sum(entry.is_folder or is_code(entry) for entry in entries) == 1
    students = []
    for entry in entries:
        opened = entry
        if entry.suffix == ".zip" and not entry.is_folder and not upload(entry.name):
            with suppress(InputError):  # its own row will say why
                opened = unpack(entry, search.staging, STUDENT_LIMIT)
        if opened.is_folder and _holds_a_class(opened, alone and entry.is_folder, search.names):
            yield from _in_class(opened, search)
        else:
            students.append(entry)
    yield from _among(students, [], search)


def _holds_a_class(folder: Entry, alone: bool, names: Collection[str]) -> bool:
    if upload(folder.name) or folder.path.is_symlink():
        return False
    inside = folder.children()
    owners = {each.student for each in uploads([entry.name for entry in inside]).values()}
    if len(owners) > 1 or any(alone or owner.platform == "Moodle" for owner in owners):
        return True
    if len(inside) == 1 and inside[0].is_folder:
        return _holds_a_class(inside[0], False, names)
    if _has_rivals(folder, names):
        return True
    with_code = list(filter(_has_code, inside)) if alone else []
    is_zipped = folder.shown.parent.suffix.lower() == ".zip"
    if is_zipped or all(entry.is_folder for entry in with_code):
        return len(with_code) > 1
    return len(with_code) > _MOST_FROM_ONE


def _has_rivals(folder: Entry, names: Collection[str]) -> bool:
    """Whether two things in it answer the same question, under what may be two people's names."""
    answered: dict[frozenset[str], set[str]] = {}
    for entry in folder.children():
        if person := personal_words(entry.name, folder.name):
            files = entry.files().values() if entry.is_folder else [entry]
            text = "\n".join(text_of(file) for file in files if is_code(file))
            is_zip = any(file.suffix == ".zip" for file in files)  # which may answer any
            answered.setdefault(person, set()).update(
                names if is_zip else contents.defined(text, names)
            )
    return any(a & b for a, b in combinations(answered.values(), 2))


def _among(entries: list[Entry], others: list[Entry], search: Search) -> Iterator[HandIn]:
    """The hand-ins among `entries`, which share a folder with `others` that were not named."""
    owners = uploads([entry.name for entry in entries + others])
    students = {owners[entry.name].student for entry in entries if entry.name in owners}
    uploaded = [e for e in entries + others if e.name in owners]
    for entry in sorted(uploaded, key=lambda entry: owners[entry.name].number):
        if owners[entry.name].student in students:
            yield _uploaded(entry, owners[entry.name])

    entries = [entry for entry in entries if entry.name not in owners]
    texts = {entry: text_of(entry) for entry in entries if is_code(entry)}
    helpers = _helpers(entries, texts, search.names)
    code = "\n".join(texts.values())
    by_stem: dict[str, dict[str, Entry]] = {}
    shared = [entry for entry in others if entry.name not in owners]
    for entry in entries:
        if entry not in helpers and (entry in texts or _is_handed_in(entry, code)):
            by_stem.setdefault(_stem(entry), {})[entry.name] = entry
        else:
            shared.append(entry)
            search.passed_over.append(entry)
    data = contents.small_data(entry for entry in shared if not is_code(entry))
    for stem, own in by_stem.items():
        text = "\n".join(texts.get(entry, "") for entry in own.values())
        beside = data | contents.used_by(text, shared) if text.strip() else {}
        yield HandIn(Student(stem), own, beside)


def _uploaded(entry: Entry, upload: Upload) -> HandIn:
    name = upload.file if upload.file.strip(". ") else entry.name
    renamed = {before_renaming(name): entry} if upload.student.platform == "Canvas" else {}
    return HandIn(upload.student, {name: entry}, renamed)


def _helpers(entries: list[Entry], texts: dict[Entry, str], names: Collection[str]) -> list[Entry]:
    """The modules that others in a shared folder import, and that are no student's answer."""
    imports = {
        module
        for entry, text in texts.items()
        for module in contents.modules(text) - {module_name(entry)}
    }
    imported = [entry for entry in entries if module_name(entry) in imports]
    importers = len(texts.keys() - imported)
    if not importers:
        return []

    def is_helper(entry: Entry) -> bool:
        answers = contents.defined(text_of(entry), names)
        # With a single importer the folder is one student's, who may have split the work.
        return not answers or (importers == 1 and len(answers) < len(names))

    return list(filter(is_helper, imported))


def _is_handed_in(entry: Entry, code: str) -> bool:
    """For what is not code itself: a folder, an archive or a document, but not the code's data."""
    if not entry.is_folder:
        return entry.suffix in DOCUMENTS and not contents.is_quoted(entry.name, code)
    if not contents.is_quoted(entry.name, code):
        return True
    return any(is_code(file) or file.suffix in DOCUMENTS for file in entry.files().values())


def _stem(entry: Entry) -> str:
    """ana.py, ana.ipynb, ana.py.txt, ana.pdf and the folder ana are one student's."""
    name = entry.name
    if not entry.is_folder:
        for ending in (".txt", ".json", *reversed(DOCUMENTS), *contents.CODE, ".tar"):
            if name.lower().endswith(ending):
                name = name[: -len(ending)]
    return name


def _gathered(found: list[HandIn]) -> list[HandIn]:
    """Canvas and Moodle give a student's files apart, but with the student's ID on each."""
    gathered: dict[object, HandIn] = {}
    for i, (student, entries, beside) in enumerate(found):
        key = student._replace(late=False) if student.platform else i
        if earlier := gathered.get(key):
            student = student._replace(late=student.late or earlier.student.late)
            displaced = {
                entry.name if name in entries else name: entry
                for name, entry in earlier.entries.items()
            }
            entries, beside = displaced | entries, earlier.beside | beside
        gathered[key] = HandIn(student, entries, beside)
    return list(gathered.values())


def _told_apart(found: list[HandIn]) -> list[HandIn]:
    """ana/hw.py and bo/hw.py, named on the command line, are not both from a student called hw."""
    counts = Counter(each.student for each in found)
    paths = [next(iter(each.entries.values())).shown for each in found]
    folders = Counter(path.parent.name for path in paths)
    named = []
    for each, path in zip(found, paths, strict=True):
        if counts[each.student] > 1:
            is_own_folder = path.parent.name and folders[path.parent.name] == 1
            name = path.parent.name.removesuffix(".zip") if is_own_folder else path.as_posix()
            each = each._replace(student=Student(name))
        named.append(each)
    return named
