"""The `gdreg` command. It parses arguments and prints; the library does the work.

Each subcommand is a module whose `add_parser` sets `run(args) -> exit status`. They import the
numerical libraries only inside `run`, so that `--help` answers at once.
"""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from gdreg import __version__
from gdreg.support.errors import InputError
from gdreg.support.files import typed

COMMANDS = ("fit", "summary", "explore", "check", "assignment", "course")

EXAMPLES = """\
examples:
  gdreg fit wine_red "quality ~ alcohol" --plot fit.png
  gdreg fit houses.csv --alpha 0.01 --steps 1500
  gdreg summary mtcars "mpg ~ wt + factor(cyl)"
  gdreg explore cars "dist ~ speed" -o page.html

`gdreg COMMAND --help` lists a command's options.
exit status: 0 done, 1 diverged or a check failed, 2 bad input"""


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A name that the terminal cannot show.
    try:
        status = _run(argv)
        sys.stdout.flush()
    except InputError as error:
        print(f"gdreg: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("gdreg: There is not enough memory for this. Use fewer rows.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python flushes once more as it exits, and would complain about the same output.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"gdreg: {error}", file=sys.stderr)
        return 2
    return status


def _run(argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(
        prog="gdreg",
        description="Linear regression by gradient descent, checked against the normal equation.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"gdreg {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in COMMANDS:
        import_module(f"gdreg.cli.{name}").add_parser(subparsers)
    args, extra = parser.parse_known_args(argv)
    if getattr(args, "formula", "") is None and len(extra) == 1 and "~" in extra[0]:
        args.formula = extra.pop()  # Before Python 3.12, argparse misses one after an option.
    if extra:
        unquoted = {"~", os.path.expanduser("~")}.intersection(extra)
        advice = 'Put the formula in quotes: "y ~ x".' if unquoted else "--help lists them all."
        raise InputError(f"Unknown arguments: {' '.join(extra)}. {advice}")
    for name in ("formula", "where", "weights", "sheet"):  # text, unlike the names of files
        if getattr(args, name, None):
            setattr(args, name, typed(getattr(args, name)))
    if "run" not in args:
        parser.print_help(sys.stderr)
        return 2
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: print(f"gdreg: {message}", file=sys.stderr)
        return int(args.run(args))
