"""Whether what a descent records, or prints, is the cost of its steps."""

from collections.abc import Sequence
from itertools import product
from math import isclose, sqrt

import numpy as np

from gdreg.check.answers import close
from gdreg.check.descents.candidates import Rule
from gdreg.check.descents.records import (
    is_meant_as_cost,
    is_of_other_data,
    is_of_whole_epochs,
    records,
)
from gdreg.check.descents.routes import Match
from gdreg.check.descents.totals import check_running_total
from gdreg.check.descents.tracks import Track, data_sets, movers
from gdreg.check.descents.watching import Log
from gdreg.check.faults import WRONG_HISTORY, Grade, mismatch, wrong, wrong_penalty
from gdreg.check.forms import PENALTIES, CostForm, Multiplier, Penalty, absorbs_two, usual
from gdreg.check.reference import Array
from gdreg.check.static import names
from gdreg.check.static.filling import one_entry_records, shared_checkpoints, shared_records
from gdreg.check.static.pieces import Piece
from gdreg.check.static.prints import PRINTED


def check_history(piece: Piece, match: Match, factors: Sequence[Multiplier | None]) -> bool:
    """A record of the cost must be one usual cost, at steps that follow one another, and the one
    whose gradient has one of these `factors`. Says whether there is such a record."""
    log, track, route, _ = match
    is_recorded = _check_thetas(log, track)
    _check_entries(log, len(track.y))
    for name, recorded in records(log):
        found = _checked(piece, log, track, route.rule, name, recorded)
        is_recorded |= bool(found)
        is_report = {"sse", "rss", "ssr"} & set(names.words(name))  # and not what is minimised
        is_own = is_meant_as_cost(piece, name) and not is_report
        if isinstance(found, Multiplier) and None not in factors and is_own:
            _check_agreement(found, [each for each in factors if each])
    return is_recorded


def check_place(piece: Piece, log: Log) -> None:
    """A history must be made before the loop, and filled in it. A checkpoint must be a copy."""
    for loop in (each for each in piece.step_loops if each.lineno == log.loop.line):
        for name, kept in shared_checkpoints(loop):
            if log.snapshots[0].get(kept, np.zeros(())).ndim:
                text = f"The descent is right, but {name} changes with {kept} at every later step."
                raise wrong(Grade.LATE, text, "the best coefficients are not copied", [name])
    for source in piece.sources:
        for name in one_entry_records(source.tree, log.loop.line):
            text = f"The descent is right, but {name} ends up with only the last step's entry."
            raise wrong(Grade.LATE, text, WRONG_HISTORY, [name])
        for name in shared_records(source.tree) if source.function.__code__ is log.code else ():
            text = f"The descent is right, but {name} still holds the entries of earlier calls."
            raise wrong(Grade.LATE, text, WRONG_HISTORY, [name])


def check_epoch_costs(piece: Piece, log: Log, track: Track, match: Match) -> bool:
    """The same for a run by rows or batches, whose `track` has θ after each epoch. Any usual
    cost will do."""
    is_recorded, rule = False, match.route.rule
    for name, recorded in records(log):
        if is_of_whole_epochs(piece, log, name, track):
            is_recorded |= bool(_checked(piece, log, track, rule, name, recorded))
        elif is_meant_as_cost(piece, name):
            is_recorded |= check_running_total(match, name, recorded)
    return is_recorded


def _checked(
    piece: Piece, log: Log, track: Track, rule: Rule, name: str, recorded: Array
) -> Multiplier | bool:
    """Which cost one record is of, as `_factor` gives it. It may leave out a penalty."""
    (m, p), ridge = track.design.shape, rule.ridge
    sums = np.array([track.errors(k) @ track.errors(k) for k in range(len(track.thetas))])
    tolerance = 1e-2 if log.has_float32 or "round(" in piece.code else 1e-6

    def factor_of(values: Array, penalty: Penalty | None) -> Multiplier | bool:
        weights = penalty.diagonal(rule.strength, m, p) if penalty else np.zeros(p)
        return _factor(values, sums + track.thetas**2 @ weights, m, tolerance)

    if found := factor_of(recorded, None) or (bool(ridge) and factor_of(recorded, ridge)):
        return found
    if is_of_other_data(piece, log, name, track):
        _check_count(log, track, name, recorded)
        return False
    for other in PENALTIES if ridge else ():
        if factor_of(recorded, other):
            raise wrong_penalty(CostForm(None, other))
    is_times_m = factor_of(recorded / m, None) == Multiplier(0.5, 0)  # as `/ 2 * m` makes it
    is_in_other_units = any(factor_of(recorded / unit, None) for unit in _units(log))
    if is_times_m or (is_meant_as_cost(piece, name) and not is_in_other_units):
        subject = "what it prints" if name.startswith(PRINTED) else name
        text = f"The descent is right, but {subject} is not the cost of its steps."
        raise wrong(Grade.LATE, text, WRONG_HISTORY, [name])
    return False


def _check_count(log: Log, track: Track, name: str, recorded: Array) -> None:
    """The squared errors of held-out rows must not be divided by the number of training rows."""
    m, p = track.design.shape
    for data in data_sets(log.snapshots[0]):
        design = data.design
        if design.shape[1] == p and m not in (len(data.y), 2 * len(data.y), len(data.y) / 2):
            sums = ((track.thetas @ design.T - data.y) ** 2).sum(axis=1)
            factor = _factor(recorded, sums, m, 1e-6)
            if factor is True or (isinstance(factor, Multiplier) and factor.power):
                text = f"{name} is for {len(data.y)} rows, but is divided as if there were {m}."
                raise wrong(Grade.LATE, text, WRONG_HISTORY, [name])


def _units(log: Log) -> list[float]:
    """Those in which a cost may be given: powers of ten, and a spread that y was divided by."""
    moving = movers(log)
    fixed = [name for name in log.settings if name not in moving and not names.surely(name, "rate")]
    values = [log.settings[name] for name in fixed]
    # A small round number would excuse a wrong factor.
    spreads = [value for value in values if value % 0.25 or value > 100]
    return [1e-9, 1e-6, 1e-3, 1e3, *spreads, *(each**2 for each in spreads)]


def _check_entries(log: Log, m: int) -> None:
    for name, values in log.snapshots[-1].items():
        is_list = values.ndim > 1 and not log.snapshots[0].get(name, values).size
        if is_list and values[0].size == m and names.is_plainly_cost(name.rpartition(".")[2]):
            text = f"Each entry of {name} has a number for every row, where a cost is one number."
            raise wrong(Grade.LATE, text, WRONG_HISTORY, [name])


def _check_agreement(cost: Multiplier, factors: Sequence[Multiplier]) -> None:
    if not any(each == cost or absorbs_two(each, cost) for each in factors):
        # Of a sum and a mean, the sum is the likelier slip. Otherwise the cost is trusted.
        trusted = factors[0] if cost.power > factors[0].power else cost
        raise mismatch(cost, factors[0], CostForm(trusted))


def _check_thetas(log: Log, track: Track) -> bool:
    """Whether there is a list of the coefficients. Its entries must not all be one array."""
    is_recorded, is_moving = False, not close(track.thetas[-1], track.thetas[-2])
    for name, values in log.snapshots[-1].items():
        has_grown = values.size > log.snapshots[0].get(name, values).size
        is_list = has_grown and values.ndim > 1 and len(values) > 2
        if is_list and values[0].size == len(track.variables):
            is_recorded = True
            if is_moving and (values[1:] == values[-1]).all():
                text = f"Every entry of {name} is the same array, the final one."
                raise wrong(Grade.LATE, text, WRONG_HISTORY, [name])
    return is_recorded


def _factor(recorded: Array, sums: Array, m: int, tolerance: float) -> Multiplier | bool:
    """The factor of the cost that was recorded; True for the RMSE, and False for neither."""
    recorded = recorded[np.isfinite(recorded) & (recorded != 0)][:5]
    if not len(recorded):
        return not np.isfinite(sums).all() or not sums.all()
    for first, gap in product(range(len(sums)), range(1, 6)):
        pairs = list(zip(recorded.tolist(), sums[first::gap].tolist(), strict=False))
        if len(pairs) < min(len(recorded), 2) or not all(total > 0 for _, total in pairs):
            continue
        if all(isclose(value, sqrt(total / m), rel_tol=tolerance) for value, total in pairs):
            return True
        ratios = [value / total for value, total in pairs]
        is_steady = all(isclose(each, ratios[0], rel_tol=2 * tolerance) for each in ratios)
        if is_steady and (factor := usual(sum(ratios) / len(ratios), m, (0.5, 1), tolerance)):
            return factor
    return False
