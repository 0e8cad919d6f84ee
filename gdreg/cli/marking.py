"""The steps of gdreg check: find the students, make sure of the outputs, mark, write and tell."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from gdreg.check.assignment import read_assignment
from gdreg.check.assignment.records import Assignment, built_in_assignment
from gdreg.check.exercises import known
from gdreg.check.marking import contents, reports
from gdreg.check.marking.batch import run_all, scratch_space
from gdreg.check.marking.finding import Search, find_hand_ins
from gdreg.check.marking.folders import Entry
from gdreg.check.marking.gradebook import Gradebook, late_students, read_gradebook, write_gradebook
from gdreg.check.marking.marks import Marked, combined
from gdreg.check.marking.selection import Submission, submissions
from gdreg.cli.output import CSV, check_outputs
from gdreg.support.display import as_text, listed
from gdreg.support.errors import InputError
from gdreg.support.files import make_folder, typed, whole_file


def mark_class(args: argparse.Namespace, names: list[str], paths: list[str]) -> int:
    with_marks = args.assignment is not None
    with scratch_space() as scratch, ExitStack() as outputs:
        assignment = built_in_assignment(known(names)) if names else None
        if with_marks:
            assignment = read_assignment(args.assignment)
        out_of = sum(assignment.points.values()) if assignment else 0
        book, copy = None, None
        if args.gradebook is not None:
            book = read_gradebook(args.gradebook, args.column and typed(args.column), out_of)
            copy = f"{os.path.splitext(args.gradebook)[0]}-marked.csv"
        found, passed_over = _find(args, paths, assignment, book, scratch)

        # Before the marking, so that an output that cannot be written wastes no run.
        feedback = _feedback_files(args.feedback, found)
        inputs = [str(file.path) for each in found for file in each.handed_in]
        files = [args.csv, copy, *feedback]
        check_outputs([*inputs, args.assignment, args.gradebook], [(file, CSV) for file in files])
        drafts = {file: outputs.enter_context(_writable(file)) for file in files if file}

        by_file = run_all(found, assignment, args.timeout, scratch)
        results = [combined(*each, assignment) for each in zip(found, by_file, strict=True)]
        is_class = with_marks and len(results) > 1
        remarks = reports.to_look_at(results, passed_over) if is_class else []
        if args.csv is not None:
            reports.write_csv(results, with_marks, drafts[args.csv])
        if book and copy:
            marks = {each.student: each.total for each in results}
            remarks += map(reports.one_line, write_gradebook(book, marks, out_of, drafts[copy]))
        for each, file in zip(results, feedback, strict=False):
            reports.write_feedback(each, with_marks, drafts[file])
    _tell(args, results, remarks, list(filter(None, [args.csv, copy, args.feedback])))
    return 0 if all(each.results.passed for each in results) else 1


def _find(
    args: argparse.Namespace,
    paths: list[str],
    assignment: Assignment | None,
    book: Gradebook | None,
    scratch: Path,
) -> tuple[list[Submission], list[Entry]]:
    """The submissions, and the loose files that were taken for none."""
    assignment = assignment or Assignment({})
    own = [Path(p).expanduser().resolve() for p in (args.assignment, args.feedback) if p]
    ignored = {str(path) for path in own if not _holds_work(Entry(path, path))}
    search = Search(list(assignment.questions), scratch, ignored, [])
    hand_ins = find_hand_ins(paths, search)
    late = late_students(book, [each.student for each in hand_ins]) if book else set()
    provided = _provided(assignment)
    found: list[Submission] = []
    for hand_in in hand_ins:
        if hand_in.student in late:
            hand_in = hand_in._replace(student=hand_in.student._replace(late=True))
        by_file = args.assignment is None and not hand_in.student.platform
        found += submissions(hand_in, provided, search, by_file, assignment.is_solution)
    return found, search.passed_over


def _holds_work(folder: Entry) -> bool:
    """As a student's folder does, and one with the feedback of an earlier run does not."""
    return any(file.suffix != ".txt" or contents.is_code(file) for file in folder.files().values())


def _provided(assignment: Assignment) -> dict[str, Entry]:
    """The data and modules that the solution uses, which students need not hand in again."""
    if assignment.solution is None:
        return {}
    folder = Entry(assignment.solution.parent, assignment.solution.parent)
    others = [each for each in folder.children() if each.path != assignment.solution]
    used = contents.used_by(contents.text_of(Entry(assignment.solution, Path())), others)
    return {
        name: file
        for name, file in used.items()
        if not (
            contents.is_code(file) and contents.defined(contents.text_of(file), assignment.points)
        )
    }


def _feedback_files(folder: str | None, found: Sequence[Submission]) -> list[str]:
    if folder is None:
        return []
    make_folder(folder)
    names = reports.feedback_names(each.student for each in found)
    return [os.path.join(folder, name) for name in names]


def _writable(file: str) -> AbstractContextManager[Path]:
    """On Windows, a file that is open in Excel cannot be replaced."""
    path = os.path.expanduser(file)
    try:
        if os.path.isfile(path):
            open(path, "r+b").close()
    except OSError as error:
        raise InputError(
            f"Cannot write {file}: {error.strerror}. If it is open in another program, close it."
        ) from error
    return whole_file(file)


def _tell(
    args: argparse.Namespace, results: Sequence[Marked], remarks: list[str], written: list[str]
) -> None:
    with_marks = args.assignment is not None
    tally = reports.tally(results, with_marks)
    wrote = f" Wrote {typed(listed(written))}." if written else ""
    is_marking = with_marks or args.require
    summary = [
        tally + wrote,
        "\n".join(map(as_text, remarks)),
        reports.commonest_mistakes(results) if is_marking else "",
    ]
    text = "\n\n".join(filter(None, summary))
    if args.json:
        print(reports.as_json(results, with_marks))
        if written:
            print(text, file=sys.stderr)
    elif written:
        print(text)
    else:
        print(f"{reports.as_listing(results, with_marks)}\n\n{text}")
