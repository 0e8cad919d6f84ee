"""gdreg summary: what R's summary(lm(...)) prints."""

import argparse
from typing import Any

import gdreg
from gdreg.cli.data import add_command, formula_and_table
from gdreg.cli.output import (
    CSV,
    FIGURE,
    check_outputs,
    print_json,
    write_csv,
    write_figure,
    write_files,
)
from gdreg.support.errors import InputError

EXAMPLES = """\
examples:
  gdreg summary mtcars "mpg ~ wt + factor(cyl)" --plot diagnostics.png
  gdreg summary batting.csv "SLG ~ OBP" --where "AB >= 10 & OBP < 0.5"
  gdreg summary towns.xlsx "income ~ age" --weights population --augment rows.csv

exit status: 0 done, 2 bad input"""


def add_parser(subparsers: Any) -> None:
    summary = "fit by least squares and print the summary that R would"
    parser = add_command(subparsers, "summary", summary, EXAMPLES)
    parser.add_argument("--weights", metavar="COLUMN", help="the column that holds row weights")
    add = parser.add_argument_group("results").add_argument
    add("--augment", metavar="FILE.csv", help="write the rows with residuals, leverage and so on")
    add("--plot", metavar="FILE", help="draw the four diagnostic plots: .png, .svg or .pdf")
    add("--json", action="store_true", help="print the results as JSON")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    check_outputs([args.data], [(args.plot, FIGURE), (args.augment, CSV)])
    if args.weights is not None and args.formula is None:  # or they would be a predictor too
        raise InputError('--weights needs a formula, such as "y ~ x".')
    fit = gdreg.lm(*formula_and_table(args), weights=args.weights)
    write_files(
        [
            (args.plot, lambda path: write_figure("diagnostics", fit, path)),
            (args.augment, lambda path: write_csv(fit.augment(), path, labels=True)),
        ]
    )
    if args.json:
        print_json(
            {
                "formula": fit.problem.formula,
                "dropped": fit.problem.dropped,
                "coefficients": fit.tidy().to_dict("records"),
                **fit.glance().to_dict("records")[0],
                "notes": fit.notes,
            }
        )
    else:
        print(fit.summary())
    return 0
