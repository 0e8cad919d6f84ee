"""gdreg assignment: write the students' starter and checks from a solution file."""

import argparse
import os
from typing import Any

from gdreg.cli.output import check_outputs, write_files
from gdreg.support.display import as_text, counted, listed
from gdreg.support.files import make_folder

_EXAMPLES = """\
example:
  gdreg assignment solution.py -o handout

In solution.py, put @gdreg.check.exercise(points=...) above each function or class to write.
Students then run:  gdreg check homework.py --assignment checks.json"""


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "assignment",
        help="make a starter and its checks from your solution",
        description="Write starter.py and checks.json, which hold none of the solution's code.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("solution", metavar="SOLUTION.py", help="the file with the answers")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FOLDER", help="where to write the two files"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from gdreg.check.assignment import handout

    os.environ.setdefault("MPLBACKEND", "agg")  # the solution may call plt.show()
    starter, checks, points, readings = handout(args.solution)
    make_folder(args.output)
    code, data = (os.path.join(args.output, name) for name in ("starter.py", "checks.json"))
    check_outputs([args.solution], [(code, (".py",)), (data, (".json",))])
    write_files(
        [
            (code, lambda path: path.write_bytes(starter.text.encode())),
            (data, lambda path: path.write_bytes(checks.encode())),
        ]
    )
    worth = listed([f"{name} ({number:g})" for name, number in points.items()], most=50)
    said = [f"{counted(len(points), 'exercise')}, worth {sum(points.values()):g} in all: {worth}."]
    said += readings
    if starter.given:
        said.append(f"Not marked, and in the starter in full: {listed(starter.given, most=50)}.")
    if starter.withheld:
        said.append(f"Used by the solution, and withheld: {listed(starter.withheld, most=50)}.")
    print("\n".join(map(as_text, said)))
    return 0
