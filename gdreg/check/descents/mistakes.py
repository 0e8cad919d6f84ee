"""What can be said of a run whose steps follow no rule."""

from collections.abc import Iterator, Sequence

import numpy as np

from gdreg.check.descents.pace import possible_rates
from gdreg.check.descents.snapshots import Snapshot, columns_in
from gdreg.check.descents.tracks import DataSet, Track, movers, tracks
from gdreg.check.descents.watching import Log
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.diagnosis.wrong_fits import NOT_SIMULTANEOUS
from gdreg.check.faults import (
    BROADCAST,
    MISALIGNED,
    NO_COEFFICIENTS,
    NOT_GRADIENT,
    ONE_AT_A_TIME,
    STILL,
    UNUSED_INTERCEPT,
    Grade,
    Steps,
    Wrong,
    unpaired,
    wrong,
    wrong_gradient,
)
from gdreg.check.forms import multiple, usual
from gdreg.check.reference import Array
from gdreg.check.static import names
from gdreg.check.static.pieces import Piece

_IDLE_INTERCEPT = "the intercept is never updated"
_SUBJECT = "The gradient in its steps"
_MOST_TRACKS = 12


def mistake(log: Log, piece: Piece, known: Sequence[DataSet], rate: float | None) -> Wrong:
    """The most telling thing that any likely track shows."""
    if fault := _changed_shape(log.snapshots):
        return fault
    if log.has_guessed_start:
        return wrong(Grade.UNSURE, "gdreg cannot see where its coefficients start.", NOT_GRADIENT)
    moving = tracks(log, known)
    found = [each for each in moving if each.has_intercept]
    found = found or tracks(log, known, still=_still(log.snapshots)) or moving
    if not found or len(log.snapshots) < 2:
        text = "gdreg finds no coefficients that its loop moves."
        return wrong(Grade.SHAPE, text, NO_COEFFICIENTS)
    if _is_unpaired(found[0], log.snapshots[1]):
        return unpaired()
    if _is_misaligned(found[0], log.snapshots[1]):
        text = (
            "Its errors hold nan, though its data does not: pandas lines two series up by their "
            "indices, and here those differ."
        )
        return wrong(Grade.VALUES, text, MISALIGNED)
    rates = [each.value for each in possible_rates(piece, log, rate)[:3]] or [1.0]
    faults = []
    for track in found[:_MOST_TRACKS]:
        for fault in [*_square_errors(log.snapshots, len(track.y)), *_faults(track, rates)]:
            fault.steps = Steps(track.variables, track.has_intercept)
            if fault.finding.label != NOT_GRADIENT:
                return fault
            faults.append(fault)
    if piece.hints.has_memory:
        text = "Its steps are not those of momentum, AdaGrad, RMSProp or Adam in any usual form."
        return wrong(Grade.UNSURE, text, NOT_GRADIENT)
    return faults[0]


def check_intercept(piece: Piece, track: Track, log: Log) -> None:
    """Steps that are right but for an intercept that stands still are wrong. On centred features,
    though, the mean of y is the intercept, and needs no descent."""
    _check_unused_intercept(track, log)
    is_centred = track.is_centred
    for name, value in log.snapshots[0].items():
        if value.size != 1 or name in track.variables or name in log.loop.scratch:
            continue
        stays_zero = not value.any() and name in _still(log.snapshots)
        if track.has_intercept:
            is_by_ones = len(set(track.variables)) == 1 and not piece.hints.has_branches
            is_idle = stays_zero and names.is_intercept(name) and is_by_ones
        elif is_centred and np.isclose(value, track.y.mean(), atol=1e-9 * track.y.std()):
            is_idle = False
        else:
            is_idle = names.is_intercept(name) or (stays_zero and not names.meanings(name))
        has_moved = not np.array_equal(value, log.snapshots[-1].get(name, value))
        if is_idle and has_moved and not is_centred:
            raise _unused_intercept(name)
        if is_idle:
            text = "The slopes move rightly, but the intercept never changes as it should."
            fault = wrong(Grade.VALUES, text, _IDLE_INTERCEPT, [name])
            fault.steps = Steps(track.variables, names.is_intercept(name), point_rightly=True)
            raise fault


def _check_unused_intercept(track: Track, log: Log) -> None:
    """A number that steps against the mean error is an intercept, so it must be in the errors."""
    if len(track.thetas) != len(log.snapshots) or len(track.thetas) < 3:
        return
    totals = np.array([track.errors(k).sum() for k in range(len(track.thetas) - 1)])
    for name, rows in movers(log).items():
        is_single = rows.shape[1] == 1 and name not in track.variables
        if track.has_intercept:  # by a column of ones
            may_be_copy = name.startswith("self.") and name not in log.loop.stepped
            is_single &= len(set(track.variables)) == 1 and not may_be_copy
        if is_single and (multiple(-np.diff(rows[:, 0]), totals, 1e-6) or 0) > 0:
            raise _unused_intercept(name)


def _unused_intercept(name: str) -> Wrong:
    text = f"{name} is updated as an intercept is, but the predictions leave it out."
    return wrong(Grade.VALUES, text, UNUSED_INTERCEPT, [name])


def _changed_shape(snapshots: Sequence[Snapshot]) -> Wrong | None:
    for name, before in snapshots[0].items():
        later = [each[name] for each in snapshots[1:3] if name in each]
        is_vector = before.ndim == 2 or (before.ndim and {"theta", "w"} & set(names.meanings(name)))
        has_grown = later and later[0].size > before.size > 0 and later[0].shape == later[-1].shape
        is_table = before.ndim == 2 and min(before.shape) > 1  # a data frame may gain columns
        has_columns = is_table and has_grown and len(later[0]) == len(before)
        if has_grown and not has_columns and (is_vector or names.is_intercept(name)):
            text = (
                f"{name} starts with shape {before.shape} and has shape {later[0].shape} after one "
                "step: arrays of different shapes are broadcast against each other."
            )
            return wrong(Grade.SHAPE, text, BROADCAST, [name])
    return None


def _square_errors(snapshots: Sequence[Snapshot], m: int) -> Iterator[Wrong]:
    for name, values in snapshots[1].items():
        if values.shape == (m, m) and m > 4 and name not in snapshots[0]:
            text = (
                f"{name} has shape {values.shape}, for {m} rows: a column and a flat array are "
                "broadcast against each other."
            )
            yield wrong(Grade.VALUES, text, BROADCAST, [name])


def _still(snapshots: Sequence[Snapshot]) -> list[str]:
    """The variables that never change, but are named as coefficients or are 0 like new ones."""
    return [
        name
        for name, value in snapshots[0].items()
        if value.size
        and np.array_equal(value, snapshots[-1].get(name, np.nan))
        and (not value.any() or names.is_intercept(name) or names.surely(name, "theta", "w"))
    ]


def _faults(track: Track, rates: Sequence[float]) -> Iterator[Wrong]:
    moves, variables = track.thetas[:-1] - track.thetas[1:], track.variables
    k = min(1, len(moves) - 1)  # a start at zero hides many slips from the first step
    move, total, m = moves[k], track.design.T @ track.errors(k), len(track.y)
    if not moves.any():
        yield wrong(Grade.VALUES, "The coefficients never change.", STILL, variables)
    elif len(move) == 1 or not np.isfinite(move).all():
        text = f"{_SUBJECT} is not that of the squared error."
        yield wrong(Grade.VALUES, text, NOT_GRADIENT, variables)
    elif not moves[:, 0].any() and multiple(move[1:], total[1:], 1e-6):
        text = "The slopes move, but the intercept never changes from one step to the next."
        yield wrong(Grade.VALUES, text, _IDLE_INTERCEPT, variables[:1])
    elif _is_one_at_a_time(track, move, total):
        finding = Finding(cause=NOT_SIMULTANEOUS, label=ONE_AT_A_TIME)
        yield Wrong(Grade.VALUES, finding, about=variables)
    else:
        # Of two coefficients that take the same steps, either may be the wrong one.
        are_alike = len({each.tobytes() for each in track.thetas.T}) < len(variables)
        for rate in rates:
            fault = wrong_gradient(move / rate, total, m, _SUBJECT)
            pairs = zip(variables, move / rate / total, strict=True)
            off = [name for name, factor in pairs if not usual(factor, m, (1, 2), 1e-4)]
            fault.about = off if fault.part and not are_alike else variables
            yield fault


def _is_one_at_a_time(track: Track, move: Array, total: Array) -> bool:
    """Whether later coefficients were moved by a gradient that saw the earlier ones' new values."""
    gram, p = track.design.T @ track.design, len(move)
    intercept_first = np.outer(np.arange(p) > 0, np.arange(p) == 0)
    in_turn = np.tri(p, k=-1)
    return not multiple(move, total, 1e-9) and any(
        multiple(move, total - (gram * seen) @ move, 1e-9)
        for seen in (in_turn, in_turn.T, intercept_first, intercept_first.T)
    )


def _is_misaligned(track: Track, later: Snapshot) -> bool:
    """Whether an operation on two series has given more entries than either has."""
    longer = (each for each in later.values() if each.ndim == 1 and len(each) > len(track.y))
    return any(np.isnan(each).sum() == 2 * (len(each) - len(track.y)) for each in longer)


def _is_unpaired(track: Track, later: Snapshot) -> bool:
    """Whether the features have been shuffled in one way and the targets in another, or not."""
    of_features, of_targets = (_shuffles(own, later) for own in (track.design[:, -1], track.y))
    return of_features != of_targets and not of_features & of_targets


def _shuffles(own: Array, variables: Snapshot) -> set[tuple[int, ...]]:
    """The other orders in which the variables hold this column."""
    copies = [each for each in columns_in(variables) if np.array_equal(np.sort(each), np.sort(own))]
    orders = (own.argsort()[each.argsort().argsort()] for each in copies if (each != own).any())
    return {tuple(order.tolist()) for order in orders}
