"""gdreg course: write the notebooks and the assignments into a folder."""

import argparse
import os
from pathlib import Path
from typing import Any

from gdreg.support.display import as_text, counted, listed
from gdreg.support.files import make_folder, typed, whole_file

EXAMPLES = """\
examples:
  gdreg course regression
  gdreg course handout --install-from gdreg-0.2.0-py3-none-any.whl
  gdreg course mine --solutions

A file that is already in the folder is never changed. To get a fresh copy, move it away first.
exit status: 0 done, 2 bad input"""


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "course",
        help="write the course's notebooks and assignments into a folder",
        description="Write the students' notebooks, starters and checks, with no solutions.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("folder", metavar="FOLDER", help="made if it does not exist")
    parser.add_argument(
        "--solutions",
        action="store_true",
        help="add FOLDER/instructor, with the lecture outlines and all the answers",
    )
    parser.add_argument(
        "--install-from",
        metavar="URL_OR_WHEEL",
        help="begin each notebook with a cell that installs gdreg from here, for Colab",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from gdreg.cli.course_files import instructor_files, student_files
    from gdreg.course.installing import installer

    os.environ.setdefault("MPLBACKEND", "agg")  # the solutions import pyplot
    folder = Path(args.folder).expanduser()
    first_cell, wheel = "", None
    if args.install_from is not None:
        first_cell, wheel = installer(typed(args.install_from))
    make_folder(folder)

    files = student_files(first_cell)
    if args.solutions:
        files |= instructor_files(first_cell)
    contents = {folder / name: text.encode() for name, text in files.items()}
    if wheel and wheel.is_file():
        contents[folder / "notebooks" / wheel.name] = wheel.read_bytes()

    kept = [path for path in contents if os.path.lexists(path)]
    for path, content in contents.items():
        if path not in kept:
            make_folder(path.parent)
            with whole_file(path) as draft:
                draft.write_bytes(content)

    said = [f"Wrote {counted(len(contents) - len(kept), 'file')} in {args.folder}."]
    if kept:
        differing = [path for path in kept if not _holds(path, contents[path])]
        said.append(_about_kept(len(kept), [str(path.relative_to(folder)) for path in differing]))
    if wheel and wheel.is_file():
        said.append(f"On Colab, students upload notebooks/{wheel.name} with each notebook.")
    elif wheel:
        said.append(f"There is no {wheel} here to copy. Students will need that file.")
    if (folder / "instructor").exists():
        said.append(f"{folder / 'instructor'} has the answers. Do not hand it out.")
    said.append(f"{folder / 'README.md'} says how to begin.")
    print("\n".join(map(as_text, said)))
    return 0


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False


def _about_kept(count: int, differing: list[str]) -> str:
    text = f"Kept {counted(count, 'file')} that {'was' if count == 1 else 'were'} there already."
    if not differing:
        return text
    return (
        f"{text} Different from what would have been written: {listed(differing, most=4)}. "
        "For a fresh copy of a file, move it away and run this again."
    )
