"""The rows that `gdreg fit` does not fit: those of --predict, and those held out to test on."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import gdreg
from gdreg.cli.data import read_named, reading_options
from gdreg.support.display import Table, as_text, counted
from gdreg.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from gdreg.cli.new_rows import NewRows
    from gdreg.data.reading import Reading


def read_new_rows(args: argparse.Namespace, data: Reading) -> NewRows:
    """The table of --predict, with every cell still text."""
    from gdreg.cli.new_rows import NewRows

    given = reading_options(args).checked()
    # A sheet's name and a header's line number belong to the one file.
    header = given.header if isinstance(given.header, bool) else None
    options = given._replace(sheet=None, header=header, missing=[], text=None)
    return NewRows(read_named(args.predict, options, list(data.table)), given, args.data)


def predictions(run: gdreg.Descent, new: NewRows, data: Reading, name: str) -> tuple[Any, str]:
    """One prediction for each new row, and the same as a table to print. `name` is their file."""
    with _about(name):
        rows = new.like(data, run.problem.recipe.variables)
        values = run.predict(rows)
    lines = [(str(label), _number(h, 8)) for label, h in zip(rows.index, values, strict=True)]
    return values, as_text(Table(("row", f"predicted {run.problem.response}"), lines))


def held_out_scores(run: gdreg.Descent, test: pd.DataFrame) -> dict[str, float]:
    with _about("The held-out rows"):
        held = run.problem.rebuild(test)
    if not len(held.y):
        raise InputError("Every held-out row has a missing value. Try a larger --test-fraction.")
    predicted = held.evaluate(run.theta, held.features)
    return {
        "rows": len(held.y),
        "dropped": held.dropped,
        "r_squared": gdreg.r_squared(held.y, predicted),
        "rmse": gdreg.rmse(held.y, predicted),
    }


def scores_text(scores: dict[str, Any]) -> str:
    dropped = f" ({scores['dropped']:,} more had missing values)" if scores["dropped"] else ""
    return (
        f"On {counted(scores['rows'], 'held-out row')}{dropped}: "
        f"R-squared {_number(scores['r_squared'], 4)}, RMSE {_number(scores['rmse'], 5)}."
    )


@contextmanager
def _about(rows: str) -> Iterator[None]:
    """Say which rows a refusal is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{rows}: {error}") from None


def _number(value: float, digits: int) -> str:
    return f"{value:.{digits}g}".replace("nan", "NA")
