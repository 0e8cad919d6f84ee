"""Whether the costs and scores that a script works out for its fit are what it calls them."""

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import close
from gdreg.check.descents.snapshots import columns_in, scalars, snapshot
from gdreg.check.descents.tracks import data_sets
from gdreg.check.diagnosis.findings import Slip
from gdreg.check.diagnosis.syntax import Edit, Kind, Rank, text
from gdreg.check.forms import adjusted_r_squareds, other_r_squareds
from gdreg.check.reference import Array
from gdreg.check.samples import least_squares, with_ones
from gdreg.check.scripts.fitted import Aftermath, Fit, Value, search_for
from gdreg.check.scripts.running import Script, picked
from gdreg.check.static import idioms, names
from gdreg.check.static.flow import free_names

_KINDS = (names.R2, names.ADJUSTED_R2, names.RMSE, names.MAE, names.MSE, names.ANY_COST)
_UNITS = 10.0 ** np.array([-6, -3, -2, 2, 3, 6])  # such as thousands, or per cent
_TRANSFORMS = r"\b(exp|expm1|log\w*|clip|maximum|rint|inverse_transform)\(|\b10(\.0)? \*\* "


class Measure(NamedTuple):
    value: Value
    kind: str
    is_right: bool
    slips: list[Slip]  # without one, a value that gdreg does not recognise proves nothing
    other_rows: str = ""  # what to say if it is right, but not for the rows that it is named after


def measures(script: Script, after: Aftermath) -> Iterator[Measure]:
    pairs = list(_pairs(script, after))
    usual = {
        kind: np.array([v for pair in pairs for v in _formulas(kind, *pair)]) for kind in _KINDS
    }
    for value in after.values:
        kind = names.measure(value.label)
        if not kind and _may_be_a_cost(script, after, value, usual):
            slips = _slips(script, after, value, usual[names.MSE], only_brackets=True)
            yield Measure(value, names.ANY_COST, False, slips)
        if not kind or (value.values.size > 1 and kind == names.ANY_COST):
            continue
        allowed = np.concatenate(list(usual.values())) if _is_part(after, value) else usual[kind]
        if _is_one_of(value.values, allowed):
            yield Measure(value, kind, True, [], _other_rows(after, value, kind, pairs))
        elif _is_one_of(value.values, np.outer(allowed, _units(after))):
            continue
        elif not after.is_built_on(value) and not _is_transformed(script, after, value):
            yield Measure(value, kind, False, _slips(script, after, value, _plainest(kind, pairs)))


def _other_rows(
    after: Aftermath, value: Value, kind: str, pairs: list[tuple[Array, Array, Fit]]
) -> str:
    """Only where the script has targets that are named as held out, and that the fit never saw."""
    claimed = names.rows_of(value.label)
    held = {k: v for k, v in after.end.items() if names.rows_of(k) == names.HELD_OUT}
    targets = snapshot({k: v for k, v in held.items() if names.surely(k, "y")})
    held_out = [y.ravel() for y in targets.values() if y.size != len(after.fit.y)]
    if not claimed or not held_out:
        return ""
    used = {
        _rows_of(y, fit, held_out)
        for y, predicted, fit in pairs
        if _is_one_of(value.values, np.array(_formulas(kind, y, predicted, fit)))
    }
    if len(used) != 1 or used <= {"", claimed}:
        return ""
    return f"It is given for the {claimed} rows, but is worked out on the {used.pop()} rows."


def _rows_of(y: Array, fit: Fit, held_out: list[Array]) -> str:
    if np.array_equal(y, fit.y):
        return names.TRAINING
    return names.HELD_OUT if any(np.array_equal(y, each) for each in held_out) else ""


def _may_be_a_cost(script: Script, after: Aftermath, value: Value, usual: dict[str, Array]) -> bool:
    """Whether a number whose name says nothing is made of squares, and is no usual measure."""
    if value.weights is not None or value.values.size > 1 or not value.name.isidentifier():
        return False
    is_usual = any(_is_one_of(value.values, each) for each in usual.values())
    has_squares = re.search(idioms.SQUARE, script.excerpt([value.node]).code)
    return bool(has_squares) and not is_usual and not _is_part(after, value)


def _units(after: Aftermath) -> Array:
    """Those in which a measure may be given. The targets may have been divided by a spread."""
    held = scalars(after.start)
    deviations = [each.std() for each in columns_in(snapshot(after.start))]
    is_named = {name: "spread" in names.meanings(name) for name in held}
    spreads = np.array(
        [
            v
            for name, v in held.items()
            if is_named[name] or (v % 1 and np.isclose(v, deviations, 0.3).any())
        ]
    )
    return np.r_[_UNITS, spreads, spreads**2]


def _plainest(kind: str, pairs: list[tuple[Array, Array, Fit]]) -> Array:
    """What an edit must arrive at. The other forms of R-squared are too easily met by chance."""
    count = 1 if kind in (names.R2, names.ADJUSTED_R2) else None
    return np.array([value for pair in pairs for value in _formulas(kind, *pair)[:count]])


def _is_one_of(value: Array | None, allowed: Array) -> bool:
    if value is None or value.size != 1:
        return False
    return bool(np.isclose(allowed, value.item(), 1e-6, 0).any())


def _is_part(after: Aftermath, value: Value) -> bool:
    """Whether it goes into later arithmetic, as a total does that is still to be divided."""
    sums = (n for node in after.statements for n in ast.walk(node) if isinstance(n, ast.BinOp))
    return any(value.name in free_names(each) for each in sums if each.lineno > value.node.lineno)


def _is_transformed(script: Script, after: Aftermath, value: Value) -> bool:
    """Whether it may be a measure of predictions that are taken back from logs, or rounded."""
    lead = [node for node in script.leading_to(value.node) if node in after.statements]
    return any(re.search(_TRANSFORMS, text(node)) for node in lead)


def _pairs(script: Script, after: Aftermath) -> Iterator[tuple[Array, Array, Fit]]:
    """Targets and predictions for any rows that the script has, each with the fit."""
    fit, moving = after.fit, {value.name for value in after.values}
    labels = script.excerpt(after.statements).labels
    variables = {name: value for name, value in after.end.items() if name not in moving}
    still = snapshot(variables | dict(picked(after.statements, variables)), labels)
    predictions = [fit.design @ fit.theta]
    linear = [each.values for each in after.values if each.weights is not None]
    predictions += [each for each in linear if each.size > 1]
    for data in data_sets(still):
        for design in (data.columns, with_ones(data.columns)):
            if design.shape[1] != len(fit.theta):
                continue
            predictions.append(design @ fit.theta)
            if (design[:, -1] == 1).all():
                predictions.append(design @ np.roll(fit.theta, -1))
    columns = [fit.y, *columns_in(still)]
    targets = [y for y in columns if not any(np.array_equal(y, x) for x in fit.design.T)]
    for y in (each for each in targets if len(each) == len(fit.y) and np.isfinite(each).all()):
        centre, spread = least_squares(with_ones(fit.y[:, None]), y)
        if close(centre + spread * fit.y, y) and not close(y, fit.y):  # the fit's were scaled
            predictions += [centre + spread * each for each in predictions]
            break
    for predicted in {each.tobytes(): each for each in predictions}.values():
        for y in targets:
            if len(y) == len(predicted) and np.ptp(y) and not np.array_equal(y, predicted):
                yield y, predicted, fit


def _formulas(kind: str, y: Array, predicted: Array, fit: Fit) -> list[Any]:
    errors, m, p = predicted - y, len(y), len(fit.theta)
    sse, sst = errors @ errors, y.var() * m
    means = [sse / m, sse / (2 * m), sse / max(m - p, 1)]
    if kind == names.R2:
        shares = [1 - sse / sst, *other_r_squareds(y, predicted).values()]
        shares.append(1 - sse / ((y - fit.y.mean()) ** 2).sum())
        return [*shares, *(100 * each for each in shares)]
    if kind == names.ADJUSTED_R2:
        return adjusted_r_squareds(1 - sse / sst, m, p - 1)
    if kind == names.RMSE:
        return [means[0] ** 0.5, means[2] ** 0.5]
    if kind == names.MAE:
        return [abs(errors).mean()]
    return means if kind == names.MSE else [*means, sse, sse / 2, means[0] ** 0.5]


def _slips(
    script: Script, after: Aftermath, value: Value, allowed: Array, only_brackets: bool = False
) -> list[Slip]:
    def delay(edit: Edit) -> int | None:
        """To strike out a part, or to bring in any variable at all, would turn many a right
        measure of another kind into a plain one."""
        if only_brackets:
            return 0 if edit.kind == Kind.BRACKETS else None
        return None if edit.rank == Rank.DETAIL or edit.kind == Kind.NO_TERM else 0

    search = search_for(script, after, value, lambda got: _is_one_of(got, allowed))
    return script.locate(search._replace(delay=delay), after.end)
