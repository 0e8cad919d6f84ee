"""The targets and predictions that a script may be scoring, and whether they are the rows meant."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import close
from gdreg.check.descents.snapshots import Snapshot, columns_in, snapshot
from gdreg.check.descents.tracks import data_sets
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.diagnosis.syntax import text
from gdreg.check.reference import Array
from gdreg.check.samples import least_squares, with_ones
from gdreg.check.scripts.fitted import Aftermath, Fit, Value
from gdreg.check.scripts.predictions import in_other_units, only_for
from gdreg.check.scripts.running import Script, finding_at, picked
from gdreg.check.static import names

_SLICE = r"\[[^],]+:[],]"  # to the end, as the second part of a split is


class Pair(NamedTuple):
    y: Array
    predicted: Array
    design: Array | None  # that the predictions come from, unless the script makes them itself


def pairs(script: Script, after: Aftermath) -> Iterator[Pair]:
    """For any rows that the script has."""
    fit, moving = after.fit, {value.name for value in after.values}
    labels = script.excerpt(after.statements).labels
    variables = {name: value for name, value in after.end.items() if name not in moving}
    still = snapshot(variables | dict(picked(after.statements, variables)), labels)
    linear = [each.values for each in after.values if each.weights is not None]
    predictions: list[tuple[Array, Array | None]] = [(v, None) for v in linear if v.size > 1]
    predictions += [(design @ fit.theta, design) for design in _designs(after, still)]
    predictions += [(each, None) for each in _inside_errors(after)]
    columns = [fit.y, *columns_in(still)]
    targets = [y for y in columns if not any(np.array_equal(y, x) for x in fit.design.T)]
    for y in (each for each in targets if len(each) == len(fit.y) and np.isfinite(each).all()):
        centre, spread = least_squares(with_ones(fit.y[:, None]), y)
        if close(centre + spread * fit.y, y) and not close(y, fit.y):  # the fit's were scaled
            predictions += [(centre + spread * each, design) for each, design in predictions]
            break
    parts = cache(lambda count: list(_parts(after, count)))
    for predicted, design in {each[0].tobytes(): each for each in predictions}.values():
        for y in targets:
            if len(y) == len(predicted) and np.ptp(y) and not np.array_equal(y, predicted):
                yield Pair(y, predicted, design)
                for rows in parts(len(y)) if design is None else ():
                    yield Pair(y[rows], predicted[rows], None)


def _parts(after: Aftermath, count: int) -> Iterator[Any]:
    """Of errors for all the rows, the script may score some at a time, as in `errors[80:]`."""
    variables = after.end | {"np": np}
    for source, _ in picked(after.statements, after.end):
        index = f"np.s_[{source.partition('[')[2]}"
        with suppress(Exception):
            rows = np.arange(count)[eval(index, variables)]
            if 1 < len(rows) < count:
                yield rows


def _inside_errors(after: Aftermath) -> Iterator[Array]:
    """The predictions that go into a variable of errors, and have none of their own."""
    for weights in (each.weights for each in after.values if each.weights is not None):
        if after.fit.has_intercept and len(weights) > 1 and np.allclose(abs(weights[:, 0]), 1):
            yield weights @ after.fit.theta * np.sign(weights[:, 0])


def _designs(after: Aftermath, still: Snapshot) -> Iterator[Array]:
    """Each table that suits the coefficients: as it is, or with the fit's ones or scaling."""
    fit, units = after.fit, after.units
    yield fit.design
    for data in data_sets(still):
        designs = [data.columns, with_ones(data.columns)]
        if units.are_features_scaled and data.columns.shape[1] == len(units.spread):
            designs.append(with_ones((data.columns - units.centre) / units.spread))
        for design in (each for each in designs if each.shape[1] == len(fit.theta)):
            yield design
            if (design[:, -1] == 1).all():
                yield np.roll(design, 1, axis=1)


def wrong_rows(
    script: Script, after: Aftermath, score: Value, used: Sequence[Pair]
) -> Finding | None:
    """For a score whose formula is right, and is that of each of the pairs in `used`."""
    if not used:
        return None
    claimed = names.rows_of(score.label)
    actual = _rows_of(after, used[0].y) if claimed else ""
    if actual and actual != claimed:
        said = f"it is given for the {claimed} rows, but is worked out on the {actual} rows."
        return finding_at(score.node, said, "a score is of the wrong rows")
    if claimed == names.HELD_OUT and (count := _overlap(after.fit, used[0])):
        splits = [node for node in only_for(script, after, score) if re.search(_SLICE, text(node))]
        said = f"the held-out rows include {count} of the training rows."
        return finding_at([score.node, *splits][-1], said, "the split overlaps")
    design = used[0].design
    if design is None or not after.units.are_features_scaled or not _has_ones(after.fit, design):
        return None
    return in_other_units(script, after, score, design[:, 1:])


def _overlap(fit: Fit, pair: Pair) -> int:
    """How many of its rows were fitted, if only some were, and no two rows are alike by chance."""
    fitted = set(zip(fit.y, (fit.design @ fit.theta).astype(np.float32), strict=True))
    rows = zip(pair.y, pair.predicted.astype(np.float32), strict=True)
    count = sum(row in fitted for row in rows)
    are_distinct = len(np.unique(fit.design, axis=0)) == len(fit.y)
    return count if are_distinct and count < len(pair.y) else 0


def _has_ones(fit: Fit, design: Array) -> bool:
    return fit.has_intercept and bool((design[:, 0] == 1).all())


def _rows_of(after: Aftermath, y: Array) -> str:
    """Nothing, unless the script has targets that it names as held out, and did not fit."""
    held = {k: v for k, v in after.end.items() if names.rows_of(k) == names.HELD_OUT}
    targets = snapshot({k: v for k, v in held.items() if names.surely(k, "y")})
    held_out = [each.ravel() for each in targets.values() if each.size != len(after.fit.y)]
    if held_out and np.array_equal(y, after.fit.y):
        return names.TRAINING
    return names.HELD_OUT if any(np.array_equal(y, each) for each in held_out) else ""
