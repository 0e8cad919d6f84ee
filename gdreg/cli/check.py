"""gdreg check: test the functions in students' files."""

import argparse
import os
from typing import Any

from gdreg.cli.output import CSV, check_outputs
from gdreg.support.errors import InputError
from gdreg.support.files import typed, whole_file

_EXAMPLES = """\
examples:
  gdreg check homework.py
  gdreg check submissions/ --require cost,gradient --csv marks.csv
  gdreg check submissions/ --json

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
    parser.add_argument("paths", nargs="*", metavar="FILE_OR_FOLDER", help="what to check")
    parser.add_argument(
        "--require",
        action="append",
        nargs="+",
        default=[],
        metavar="NAMES",
        help="the functions to check, by commas or spaces (default: those each file defines)",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=10,
        metavar="S",
        help="seconds allowed for loading a file, and for each of its functions (default: 10)",
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the results as JSON")
    output.add_argument("--csv", metavar="FILE", help="write the results to FILE, a row per file")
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
    from gdreg.check.batch import check_files, find_submissions
    from gdreg.check.results import as_json, as_listing, tally, write_csv

    names, paths = _names_and_paths(args)
    files = find_submissions(paths)
    check_outputs(map(str, files), [(args.csv, CSV)])
    if args.csv is not None:
        with whole_file(args.csv) as draft:  # first, so a folder that is read-only wastes no run
            results = check_files(files, names, args.timeout)
            write_csv(results, draft)
        print(f"{tally(results)} Wrote {typed(args.csv)}.")
    else:
        results = check_files(files, names, args.timeout)
        print(as_json(results) if args.json else as_listing(results))
    return 0 if all(each.passed for each in results.values()) else 1
