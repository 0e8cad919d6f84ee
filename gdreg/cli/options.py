"""The options of the cost and of descent, which `fit` and `explore` share."""

import argparse
from collections.abc import Collection
from typing import Any

from gdreg.support.errors import InputError

SWITCH: dict[str, Any] = {"action": argparse.BooleanOptionalAction}

# The options of gradient_descent. One that is not given keeps the library's default.
DESCENT_OPTIONS: dict[str, dict[str, Any]] = {
    "alpha": {"type": float, "help": "the learning rate (default: chosen from the curvature)"},
    "scale": {**SWITCH, "help": "standardise the features (default: only without --alpha)"},
    "steps": {"type": int, "metavar": "N", "help": "updates to take (default: until converged)"},
    "epochs": {"type": int, "metavar": "N", "help": "passes over the rows, in place of --steps"},
    "tolerance": {"type": float, "help": "how near counts as converged (default: 1e-10)"},
    "batch_size": {"type": int, "metavar": "N", "help": "rows in each update (default: all)"},
    "method": {
        "metavar": "NAME",
        "help": "gd (the default), nesterov, adagrad, rmsprop, adam, line_search or "
        "conjugate_gradient",
    },
    "momentum": {"type": float, "metavar": "BETA", "help": "below 1 (default: 0; nesterov 0.9)"},
    "start": {"nargs": "+", "metavar": "THETA", "help": "the first theta (default: zeros)"},
    "shuffle": {**SWITCH, "help": "shuffle the rows in each epoch (default: yes)"},
    "seed": {"type": int, "help": "for shuffling, and for holding rows out (default: 0)"},
    "shortcuts": {**SWITCH, "help": "take the same steps by faster algebra (default: yes)"},
    "progress": {**SWITCH, "help": "show a bar (default: after a second, in a terminal)"},
    "intercept": {**SWITCH, "help": "fit an intercept (default: yes)"},
}


# The options that define the cost.
COST_OPTIONS: dict[str, dict[str, Any]] = {
    "loss": {"metavar": "NAME", "help": "half_mse (the default), mse, half_sse or sse"},
    "ridge": {"type": float, "metavar": "LAMBDA", "help": "the penalty on the slopes (default: 0)"},
    "ridge_scaled": {**SWITCH, "help": "penalise the standardised slopes (default: no)"},
    "weights": {"metavar": "COLUMN", "help": "the column that holds row weights"},
}


def add_engine_options(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    for title, options in (("the cost", COST_OPTIONS), ("gradient descent", DESCENT_OPTIONS)):
        group = parser.add_argument_group(title)
        for name, settings in options.items():
            if name not in without:
                group.add_argument(flag(name), **settings)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def engine_options(args: argparse.Namespace) -> dict[str, Any]:
    """Those that were given, as `gradient_descent` takes them."""
    given = {name: vars(args).get(name) for name in DESCENT_OPTIONS | COST_OPTIONS}
    options = {name: value for name, value in given.items() if value is not None}
    if args.weights is not None and args.formula is None:  # or they would be a predictor too
        raise InputError('--weights needs a formula, such as "y ~ x".')
    if args.start is not None:
        text = " ".join(args.start)
        try:
            options["start"] = [float(word) for word in text.replace(",", " ").split()]
        except ValueError:
            raise InputError(
                f"--start takes a number for each coefficient, not {text!r}."
            ) from None
    return options
