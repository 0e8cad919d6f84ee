"""Whether a function or a class that scales columns does so in a usual way."""

import re
from typing import Any

import numpy as np

from gdreg.check.answers import close, numbers
from gdreg.check.conventions.calling import Run, scaling_constants
from gdreg.check.conventions.formulas import PLAIN
from gdreg.check.conventions.trial import Right, Trial
from gdreg.check.faults import NEW_ROWS, OTHER_UNITS, Grade, wrong
from gdreg.check.forms import scalings
from gdreg.check.reference import Array
from gdreg.check.samples import Sample, new_rows
from gdreg.check.static import idioms, names


def scale(trial: Trial) -> Right:
    kinds, fixed = set(), _fixed_numbers(trial)
    for data in trial.samples():
        options = scalings(data.features)
        if not trial.is_named("cent"):
            del options["centring"]
        if fixed:
            options["scaling by fixed numbers"] = fixed
        if trial.fault and "min(" in trial.piece.code:  # it is meant to use the range
            options = {k: v for k, v in options.items() if "largest" not in k}
        if trial.is_named("standard|z ?score"):
            options = {k: v for k, v in options.items() if k.startswith("standard")}
        if trial.is_named("min ?max"):
            options = {k: v for k, v in options.items() if k.endswith(" to 1")}
        if "centre" in trial.reading.takes:
            given = scaling_constants(data)
            options = {"scaling by given constants": (given["centre"], given["spread"])}
        done, rows = trial.run(data, PLAIN), data
        found = [each.values for each in done.outputs.values() if each.values.size >= len(data.y)]
        if trial.piece.predict and numbers(done.value) is not None:  # as `fit_transform` gives
            _check_new_rows(trial, done, options[_scaling(trial, found, data, options)])
        if trial.piece.predict:
            rows = new_rows(data)
            found = [numbers(trial.predictions(done.model, rows))]  # type: ignore[list-item]
        if not found or found[0] is None:
            trial.vector(done.value, data.features.size, "The result")
        kinds.add(kind := _scaling(trial, found, rows, options))
        if "new X" in trial.reading.takes:
            centre, spread = options[kind]
            expected = (new_rows(data).features - centre) / spread
            returned = (each.values.ravel() for each in done.outputs.values())
            if not any(close(values, expected.ravel(), 1e-4) for values in returned):
                text = "The new rows are not scaled in the same way as the training rows."
                raise wrong(Grade.LATE, text, NEW_ROWS)
    if len(kinds) > 1 and not all("largest" in kind for kind in kinds):
        raise wrong(Grade.VALUES, "It scales each problem in another way.", "wrong scaling")
    return Right(min(kinds))


def _fixed_numbers(trial: Trial) -> tuple[float, float] | None:
    """The centre and the spread of `x / 1000` or `(year - 2000) / 10`."""
    written = [0, *trial.piece.literals]
    if re.search(idioms.STATISTIC, trial.piece.code) or len(written) > 3 or written[-1] < 10:
        return None
    return written[-2], written[-1]


def _check_new_rows(trial: Trial, done: Run, scaling: tuple[Array, Array]) -> None:
    """A scaler that has scaled its own rows in this way must do the same to others."""
    rows, (centre, spread) = new_rows(done.data), scaling
    got = numbers(trial.predictions(done.model, rows))
    expected = (rows.features - centre) / spread
    if got is not None and got.shape == expected.shape and not close(got, expected, 1e-4):
        text = "It scales its own rows rightly, but new rows in another way."
        raise wrong(Grade.LATE, text, OTHER_UNITS)


def _takes_table(trial: Trial) -> bool:
    return any("table" in names.meanings(name) for name in trial.reading.meanings)


def _scaling(trial: Trial, found: list[Array], data: Sample, options: dict[str, Any]) -> str:
    m, n = data.features.shape
    for values in found[:1]:
        values = values.T if trial.layout.X == "columns" else values
        values = values.reshape(m, 1) if values.shape == (m,) else values
        if values.shape == (m, n + 1) and (values[:, 0] == 1).all():
            values = values[:, 1:]
        # A table may end with its target, which is then left alone.
        is_table = values.shape == (m, n) and n > 1 and _takes_table(trial)
        spares_last = is_table and np.array_equal(values[:, -1], data.features[:, -1])
        for words, (centre, spread) in options.items():
            expected = (data.features - centre) / spread
            if close(values, expected, 1e-4):
                return words
            if spares_last and close(values[:, :-1], expected[:, :-1], 1e-4):
                return f"{words}, but for the last column"
        if values.shape == (m, n):
            text = "The columns do not come out scaled each by its own mean and spread, or range."
            raise wrong(Grade.VALUES, text, "wrong scaling")
    raise wrong(Grade.SHAPE, "What it returns has not the shape of its data.", "wrong shape")
