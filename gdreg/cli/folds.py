"""`gdreg fit --folds`: the cross-validated error of the exact answer."""

import argparse
import math
from typing import Any

import gdreg

# The options of the command that bear on the exact answer, or on the folds.
OPTIONS = ("seed", "ridge", "ridge_scaled", "weights", "intercept")


def parse(text: str) -> int | str:
    if text.lower() == "loo":
        return "loo"
    if not text.isdecimal() or int(text) < 2:
        raise argparse.ArgumentTypeError(f"expected a number from 2 up, or loo, not {text!r}")
    return int(text)


def scores(formula: str, table: Any, folds: int | str, options: dict[str, Any]) -> dict[str, Any]:
    given = {name: options[name] for name in OPTIONS if name in options}
    result = gdreg.cross_validate(formula, table, folds, **given)
    errors = result.best[["train_mse", "test_mse", "std_error"]].to_dict()
    return {"folds": result.folds, **errors, "ties": result.ties}


def scores_text(scores: dict[str, Any]) -> str:
    text = (
        f"Cross-validation of the exact answer, in {scores['folds']:,} folds:\n"
        f"held-out MSE {scores['test_mse']:.5g} (standard error {scores['std_error']:.3g}, "
        f"RMSE {math.sqrt(scores['test_mse']):.5g}), training MSE {scores['train_mse']:.5g}."
    )
    if scores["ties"]:
        text += (
            f"\nIn {scores['ties']:,} of the folds theta was not unique, and the shortest slopes "
            "were used."
        )
    return text
