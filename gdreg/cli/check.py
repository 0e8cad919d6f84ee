"""gdreg check: test the functions in students' files."""

import argparse
import math
import os
from importlib import import_module
from typing import Any

from gdreg.support.errors import InputError

_EXAMPLES = """\
examples:
  gdreg check homework.py
  gdreg check homework.py --assignment checks.json
  gdreg check submissions.zip --assignment solution.py --csv marks.csv --gradebook export.csv
  gdreg check submissions --require "cost,gradient" --json

This runs the students' code with your rights. It is not a sandbox.
Exit status: 0 if every file passes, 1 if any does not, 2 for bad input."""


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "check",
        help="test students' functions and name their mistakes",
        description="Test the functions in .py and .ipynb files, and name the mistakes in them.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="FILE_OR_FOLDER",
        help="files, folders, or the zip that Canvas or Moodle gives",
    )
    parser.add_argument(
        "--assignment",
        metavar="FILE",
        help="give marks by this solution file, or by the checks.json that was made from it",
    )
    parser.add_argument(
        "--require",
        action="append",
        nargs="+",
        default=[],
        metavar="NAMES",
        help="check exactly these of gdreg's own functions, strictly; by commas or spaces",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=10,
        metavar="S",
        help="seconds allowed for loading a file, and for each of its functions (default: 10)",
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    parser.add_argument("--csv", metavar="FILE", help="write the results to FILE")
    parser.add_argument("--feedback", metavar="FOLDER", help="write a text file for each student")
    parser.add_argument(
        "--gradebook",
        metavar="EXPORT.csv",
        help="fill the marks into EXPORT-marked.csv, a copy of Canvas's or Moodle's export",
    )
    parser.add_argument(
        "--column", metavar="TITLE", help="the gradebook's column to fill, if it has several"
    )
    parser.set_defaults(run=run)


def _names_and_paths(args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """--require takes every word after it, and some of those may be files."""
    names, paths = [], list(args.paths)
    for first, *rest in args.require:
        names.append(first)
        for word in rest:
            is_name = word.replace(",", "").isidentifier() and not os.path.exists(word)
            (names if is_name else paths).append(word)
    if not paths:
        raise InputError("Name a .py or .ipynb file, or a folder of them, to check.")
    return names, paths


def run(args: argparse.Namespace) -> int:
    names, paths = _names_and_paths(args)
    _refuse_bad_options(args)
    try:
        import_module("_multiprocessing")
    except ImportError as error:
        raise InputError(
            "gdreg check runs each file in a process of its own, and this Python, as in a browser, "
            "cannot start one. Check in the notebook instead: gdreg.check.report(globals()), or "
            'gdreg.check.load("checks.json").NAME(function).'
        ) from error
    from gdreg.cli.marking import mark_class

    return mark_class(args, names, paths)


def _refuse_bad_options(args: argparse.Namespace) -> None:
    if not 0 < args.timeout < math.inf:
        raise InputError(f"The timeout must be a positive number of seconds, not {args.timeout:g}.")
    if args.require and args.assignment is not None:
        raise InputError("Give --require or --assignment, not both: each says what to check.")
    if args.gradebook is not None and args.assignment is None:
        raise InputError("--gradebook needs --assignment, which says what each function is worth.")
    if args.column is not None and args.gradebook is None:
        raise InputError("--column names a column of the --gradebook, and there is none.")
