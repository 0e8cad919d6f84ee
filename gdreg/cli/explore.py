"""gdreg explore: one web page on which to try learning rates."""

import argparse
from typing import Any

import gdreg
from gdreg.cli.data import add_command, formula_and_table
from gdreg.cli.options import add_engine_options, engine_options
from gdreg.cli.output import PAGE, check_outputs, write_files

EXAMPLES = """\
examples:
  gdreg explore cars "dist ~ speed" -o page.html
  gdreg explore houses.csv -o houses.html
  gdreg explore cars "dist ~ speed" --alpha 0.01 --steps 200 -o raw.html

The options of the cost and of descent give the setting that the page opens with.
Open the page in any browser. It needs no server and no network, and it holds the rows.
exit status: 0 done, 2 bad input"""


def add_parser(subparsers: Any) -> None:
    summary = "write a web page for trying learning rates on your data"
    parser = add_command(subparsers, "explore", summary, EXAMPLES)
    parser.usage = "gdreg explore DATA [FORMULA] -o FILE.html [options]"
    parser.add_argument("-o", "--output", required=True, metavar="FILE.html", help="the page")
    add_engine_options(parser, without=("tolerance", "shortcuts", "progress"))
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    check_outputs([args.data], [(args.output, PAGE)])
    options = engine_options(args)
    page = gdreg.plot.explore(*formula_and_table(args), **options)
    write_files([(args.output, page.save)])
    return 0
