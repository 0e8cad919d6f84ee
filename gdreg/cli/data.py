"""The arguments that name a table and a formula, shared by the commands that fit."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gdreg.data.bundled import NAMES, load
from gdreg.data.trouble import KEY
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError
from gdreg.support.files import typed

if TYPE_CHECKING:
    import pandas as pd

    from gdreg.data.reading import Options, Reading


def add_command(subparsers: Any, name: str, summary: str, examples: str) -> argparse.ArgumentParser:
    """A command that takes DATA, FORMULA, --where and the reading options."""
    parser: argparse.ArgumentParser = subparsers.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        usage=f"gdreg {name} DATA [FORMULA] [options]",
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("data", metavar="DATA", help=f"a file, - for standard input, or one of {', '.join(NAMES)}")
    add(
        "formula", nargs="?", metavar="FORMULA",
        help='as in R, in quotes: "y ~ x + z" (default: the last column on the rest)',
    )  # fmt: skip
    add("--where", metavar="CONDITION", help='use only these rows: "AB >= 10 & OBP < 0.5"')
    add = parser.add_argument_group("reading the file (worked out unless given)").add_argument
    add("--sep", help="one character, or comma, semicolon, tab, bar or space")
    add("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    add(
        "--header", type=_header, nargs="?", const=True, metavar="yes|no|LINE",
        help="whether the columns have names, or the number of the line that holds them",
    )  # fmt: skip
    add("--no-header", dest="header", action="store_const", const=False, help="as --header no")
    add("--encoding", metavar="NAME", help="for anything but UTF-8, UTF-16 and cp1252")
    add("--sheet", metavar="NAME", help="the sheet of a spreadsheet")
    add(
        "--missing", action="append", type=typed, metavar="MARK",
        help="one more mark for a missing value, such as -999; may be repeated",
    )  # fmt: skip
    add(
        "--text", action="append", type=typed, metavar="COLUMN",
        help="keep this column as it is typed, as categories; may be repeated",
    )  # fmt: skip
    add("--all-rows", action="store_true", help="rows like totals, units or comments are data")
    return parser


def _header(text: str) -> bool | int:
    answers = {"yes": True, "true": True, "no": False, "false": False, "none": False}
    if text.lower() not in answers and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected yes, no or a line number, not {text!r}")
    return int(text) if text.isdecimal() else answers[text.lower()]


def say(message: str) -> None:
    """Remarks go to standard error, which leaves standard output to the result."""
    print(message, file=sys.stderr)


def read_named(name: str, options: Options, expected: Sequence[str] = ()) -> Reading:
    """Read a file, standard input or a bundled set, and say in one line what was read."""
    from gdreg.data.reading import Reading, read

    if name == "-":
        if sys.stdin is None:
            raise InputError("There is no standard input to read.")
        reading = read(getattr(sys.stdin, "buffer", sys.stdin), options, expected)
    elif name in NAMES and not os.path.isfile(name):
        reading = Reading(load(name), ["bundled data"], True, ",", {"."}, {})
    elif os.path.exists(os.path.expanduser(name)) or "://" in name:
        reading = read(name, options, expected)
    elif "~" in name[1:]:
        raise InputError(f"There is no file {name!r}. DATA comes first, and then the formula.")
    else:
        raise InputError(f"There is no file {name!r}. The bundled data sets are {listed(NAMES)}.")
    rows, columns = reading.table.shape
    notes = reading.notes
    if len(notes) > 8:
        notes = [*notes[:7], f"{len(notes) - 7} more remarks"]
    if doubtful := reading.table.attrs.get(KEY):
        notes = [*notes, f"doubtful cells in {listed(list(map(repr, doubtful)), most=3)}"]
    source = "standard input" if name == "-" else name
    remarks = f" ({'; '.join(notes)})" if notes else ""
    say(f"Read {counted(rows, 'row')} and {counted(columns, 'column')} from {source}{remarks}.")
    return reading


def reading_options(args: argparse.Namespace) -> Options:
    from gdreg.data.reading import Options

    return Options(**{name: getattr(args, name) for name in Options._fields})


def read_data(args: argparse.Namespace) -> Reading:
    return read_named(args.data, reading_options(args))


def formula_and_table(
    args: argparse.Namespace, data: Reading | None = None
) -> tuple[str, pd.DataFrame]:
    """The model, and the rows that --where keeps. Give `data` if DATA has been read already."""
    from gdreg.data.formula import last_on_rest, where

    table = (data or read_data(args)).table
    if args.where is not None:
        table = where(table, args.where)
        say(f"Kept {counted(len(table), 'row')} where {args.where}.")
    if args.formula is not None:
        return args.formula, table
    formula = last_on_rest(table)
    say(f"No formula given, so fitting the last column on the rest: {formula}")
    return formula, table
