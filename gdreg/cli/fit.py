"""gdreg fit: gradient descent beside the exact answer."""

from __future__ import annotations

import argparse
import warnings
from decimal import Decimal
from typing import Any

import gdreg
from gdreg.cli import folds, predict
from gdreg.cli.data import add_command, formula_and_table, read_data
from gdreg.cli.options import add_engine_options, engine_options, flag
from gdreg.cli.output import (
    CSV,
    FIGURE,
    check_outputs,
    print_json,
    write_csv,
    write_figure,
    write_files,
)
from gdreg.support.errors import DescentWarning, InputError

EXAMPLES = """\
examples:
  gdreg fit wine_red "quality ~ alcohol" --plot fit.png
  gdreg fit houses.csv --alpha 0.01 --steps 1500 --history costs.csv
  gdreg fit mtcars "mpg ~ wt + hp" --batch-size 1 --test-fraction 0.3
  gdreg fit wine_red "quality ~ ." --ridge 10 --method adam
  gdreg fit mtcars "mpg ~ poly(hp, 3)" --folds 10
  gdreg fit houses.xlsx "price ~ area + rooms" --predict new.csv --json

exit status: 0 done, 1 diverged, 2 bad input"""


def add_parser(subparsers: Any) -> None:
    summary = "run gradient descent and compare it with the exact answer"
    parser = add_command(subparsers, "fit", summary, EXAMPLES)
    add_engine_options(parser)
    add = parser.add_argument_group("results").add_argument
    add("--plot", metavar="FILE", help="draw the fit, the costs and the path: .png, .svg or .pdf")
    add("--history", metavar="FILE.csv", help="write the cost and theta at each step")
    add("--predict", metavar="FILE", help="print a prediction for each row of this table")
    add(
        "--test-fraction", type=float, metavar="SHARE",
        help="hold out this share of the rows, and report R-squared and RMSE on them",
    )  # fmt: skip
    add(
        "--folds", type=folds.parse, metavar="N|loo",
        help="cross-validate the exact answer in this many folds, or by leave-one-out",
    )  # fmt: skip
    add("--json", action="store_true", help="print the results as JSON")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    check_outputs([args.data, args.predict], [(args.plot, FIGURE), (args.history, CSV)])
    options = engine_options(args)
    if args.test_fraction is not None and not 0 < args.test_fraction < 1:
        raise InputError(f"--test-fraction must be between 0 and 1, not {args.test_fraction:g}.")
    data = read_data(args)
    formula, table = formula_and_table(args, data)
    new = None if args.predict is None else predict.read_new_rows(args, data)
    test = None
    if args.test_fraction is not None:
        table, test = gdreg.train_test_split(table, args.test_fraction, options.get("seed", 0))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DescentWarning)  # The report says the same.
        descent = gdreg.gradient_descent(formula, table, **options)
    comparison = gdreg.compare(descent)
    result, blocks = _as_dict(comparison), [repr(comparison)]
    if comparison.options:
        blocks[0] += f"\nDescent options for that: {_as_flags(comparison.options, options)}"
    usable = descent.status != "diverged"  # A diverged theta predicts nothing.
    if test is not None:
        result["test"] = scores = predict.held_out_scores(descent, test) if usable else None
        if scores:
            blocks.append(predict.scores_text(scores))
    if args.folds is not None:
        result["validation"] = folds.scores(formula, table, args.folds, options)
        blocks.append(folds.scores_text(result["validation"]))
    if new is not None:
        result["predictions"] = None
    if new is not None and usable:
        result["predictions"], text = predict.predictions(descent, new, data, args.predict)
        blocks.append(text)
    write_files(
        [
            (args.plot, lambda path: write_figure("overview", descent, path)),
            (args.history, lambda path: write_csv(descent.table(), path, labels=False)),
        ]
    )
    if args.json:
        print_json(result)
    else:
        print("\n\n".join(blocks))
    return 0 if usable else 1


def _as_flags(remedy: dict[str, Any], given: dict[str, Any]) -> str:
    """The options of this run with the library's remedy applied, as the command spells them."""
    words = []
    for name, value in (given | remedy).items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        elif isinstance(value, list):  # argparse would take -1e-05 for an option
            words += [flag(name), *(f"{Decimal(repr(number)):f}" for number in value)]
        elif value is not None:
            words += [flag(name), str(value)]
    return " ".join(f'"{word}"' if " " in word else word for word in words) or "none"


def _as_dict(comparison: gdreg.Comparison) -> dict[str, Any]:
    descent, problem = comparison.run, comparison.run.problem
    return {
        "formula": problem.formula,
        "rows": len(problem.y),
        "dropped": problem.dropped,
        "terms": problem.names,
        "theta": descent.theta,
        "exact": comparison.exact,
        "cost": descent.costs[-1],
        "least_cost": comparison.least_cost,
        "excess_cost": comparison.excess_cost,
        "noise_floor": comparison.noise_floor,
        "loss": problem.loss,
        "ridge": problem.ridge,
        "ridge_scaled": problem.ridge_scaled,
        "weights": problem.weights_name,
        "method": descent.method,
        "alpha": None if callable(descent.alpha) else descent.alpha,
        "scaled": descent.scaled,
        "steps": descent.steps[-1],
        "status": descent.status,
        "message": descent.message,
        "agrees": comparison.agrees,
        "verdict": comparison.verdict,
        "reason": comparison.reason,
        "remedy": comparison.remedy,
    }
