"""Whether what a descent records, or prints, is the cost of its steps."""

import re
from itertools import pairwise, product

import numpy as np

from gdreg.check.answers import close
from gdreg.check.conventions import names
from gdreg.check.conventions.calling import Settings
from gdreg.check.conventions.formulas import (
    WRONG_HISTORY,
    mismatch,
)
from gdreg.check.conventions.layouts import Sample
from gdreg.check.conventions.trial import (
    CostForm,
    Grade,
    Multiplier,
    Trial,
    absorbs_two,
    multiple,
    usual,
    wrong,
)
from gdreg.check.reference import Array

LONG = 20  # steps


def check_history(
    trial: Trial, data: Sample, rate: float, path: list[Sample], factor: Multiplier | None
) -> bool:
    """What is recorded as the cost must be one usual cost, at steps that follow one another.
    Says whether there is such a record."""
    if not trial.piece.step_loops:
        return False
    is_recorded = False
    settings, m = Settings(rate=rate), len(data.y)
    short, long = (trial.run(data, settings._replace(steps=k)).outputs for k in (3, LONG))
    sums = np.array([each.errors @ each.errors for each in path])
    for name, taken in trial.run(data, settings._replace(steps=LONG)).running.items():
        if taken and not _recorded_factor(np.array(taken), sums, m, trial.tolerance):
            text = f"The descent is right, but {name} is not the cost of its steps."
            raise wrong(Grade.LATE, text, WRONG_HISTORY)
        is_recorded |= bool(taken)
    for key, (name, values, _) in long.items():
        grows = key in short and values.size > short[key].values.size
        holds_thetas = grows and values.ndim > 1 and values[0].size == len(data.theta)
        if holds_thetas and all(np.array_equal(a, b) for a, b in pairwise(values)):
            text = f"Every entry of {name or 'the history'} is the same array, the final one."
            raise wrong(Grade.LATE, text, WRONG_HISTORY)
        is_recorded |= holds_thetas
        recorded = values.squeeze()
        if recorded.ndim != 1 or len(recorded) < 4 or not (grows or trial.piece.is_loose):
            continue
        if (len(recorded) == m and not grows) or (len(recorded) == len(data.theta) and not grows):
            continue
        found = _recorded_factor(recorded, sums, m, trial.tolerance)
        if found is False and _is_cost_history(trial, name):
            text = (
                f"The descent is right, but {name or 'its history'} is not the cost of its steps."
            )
            raise wrong(Grade.LATE, text, WRONG_HISTORY)
        is_recorded |= bool(found)
        if (
            isinstance(found, Multiplier)
            and factor
            and found != factor
            and not absorbs_two(factor, found)
        ):
            # Of a sum and a mean, the sum is the likelier slip. Otherwise the cost is trusted.
            trusted = factor if found.power > factor.power else found
            raise mismatch(found, factor, wanted=CostForm(trusted))
    return is_recorded


def _is_cost_history(trial: Trial, name: str) -> bool:
    if names.is_cost(name):
        return not {"val", "test", "mae", "abs"} & set(names.words(name))
    appends = trial.piece.code.split("\n")
    return bool(name) and any(
        line.lstrip().removeprefix("self.").startswith((f"{name}.append(", f"{name}["))
        and (
            names.is_cost(line.partition(name)[2])
            or re.search(r"\*\* 2|(mean|sum)\(.* - .*\)", line)
        )
        and not names.is_other_measure(line)
        for line in appends
    )


def _recorded_factor(recorded: Array, sums: Array, m: int, tolerance: float) -> Multiplier | bool:
    """The factor of the cost that was recorded; True for the RMSE, and False for neither."""
    recorded = recorded[np.isfinite(recorded) & (recorded != 0)][:5]
    if not len(recorded):
        return False
    for first, gap in product(range(len(sums)), (1, 2, 3, 4, 5, 10)):
        expected = sums[first::gap][: len(recorded)]
        got = recorded[: len(expected)]
        if len(got) < min(len(recorded), 2):
            continue
        if close(got, np.sqrt(expected / m), 10 * tolerance):
            return True
        number = multiple(got, expected, 10 * tolerance)
        if number and (factor := usual(number, m, (0.5, 1), 10 * tolerance)):
            return factor
    return False
