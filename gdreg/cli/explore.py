"""gdreg explore: one web page on which to try learning rates."""

import argparse
from typing import Any

import gdreg
from gdreg.cli.data import add_command, formula_and_table
from gdreg.cli.output import PAGE, check_outputs, write_files

EXAMPLES = """\
examples:
  gdreg explore cars "dist ~ speed" -o page.html
  gdreg explore houses.csv -o houses.html

Open the page in any browser. It needs no server and no network.
exit status: 0 done, 2 bad input"""


def add_parser(subparsers: Any) -> None:
    summary = "write a web page for trying learning rates on your data"
    parser = add_command(subparsers, "explore", summary, EXAMPLES)
    parser.usage = "gdreg explore DATA [FORMULA] -o FILE.html [options]"
    parser.add_argument("-o", "--output", required=True, metavar="FILE.html", help="the page")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    check_outputs([args.data], [(args.output, PAGE)])
    write_files([(args.output, gdreg.plot.explore(*formula_and_table(args)).save)])
    return 0
