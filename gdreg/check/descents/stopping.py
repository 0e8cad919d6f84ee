"""Whether a descent goes on for as long as it should."""

import ast
import re
from collections.abc import Iterator

from gdreg.check.descents.tracks import Track
from gdreg.check.descents.watching import Log
from gdreg.check.faults import STILL, STOPS_EARLY, TOO_MANY_STEPS, Grade, wrong
from gdreg.check.static import names
from gdreg.check.static.pieces import Piece

_SIZE = r"(?:np\.)?abs\([^()]+\)"
_EITHER = (
    rf"while {_SIZE} >=? (\S+) and {_SIZE} >=? \1[: ]"
    rf"|if {_SIZE} <=? (\S+) or {_SIZE} <=? \2:\n(.*print.*\n)? +(break|return)"
)


def check_end(piece: Piece, log: Log, track: Track, taken: int, asked: int | None) -> None:
    """It may stop, or stand still, only when it has arrived, diverges or meets its tolerance.
    It moved at the first `taken` of its passes. One pass more or less than is `asked` is fine."""
    _check_test(piece, log)
    m, due = len(track.y), asked or log.planned
    before, last = track.errors(taken - 1), track.errors(taken)
    first_gradient, gradient = (track.design.T @ each / m for each in (track.errors(0), last))
    has_arrived = abs(gradient).max() < 1e-6 * abs(first_gradient).max()
    diverges = not last @ last < before @ before
    if has_arrived or (diverges and (piece.may_stop or log.is_cut or taken == due)):
        return
    may_rest = piece.hints.is_scheduled or piece.hints.tests_its_steps
    if taken < len(track.thetas) - 2 and not may_rest:
        raise wrong(Grade.VALUES, "The coefficients stop changing, far from the least cost.", STILL)
    if log.is_cut and asked and log.passes > asked + 1:
        raise wrong(Grade.VALUES, "It takes more steps than it is asked to.", TOO_MANY_STEPS)
    if log.is_cut or (due and log.passes >= due - 1):
        return

    # A tolerance may be on the step, the gradient, or the fall in the cost.
    change = track.thetas[taken] - track.thetas[taken - 1]
    fall = abs(before @ before - last @ last) / 2
    sizes = abs(change).max(), change @ change, abs(gradient).max(), fall / m, fall / (last @ last)
    is_within = any(min(sizes) < 2 * tolerance for tolerance in _tolerances(piece, log))
    if not (is_within and piece.may_stop):
        text = "Its first steps are right, but it stops early, far from the least cost."
        raise wrong(Grade.VALUES, text, STOPS_EARLY)


def _check_test(piece: Piece, log: Log) -> None:
    """Of two numbers that are held to one tolerance, both must be within it. The loop is read
    afresh, since it may have been edited."""
    for loop in (each for each in piece.step_loops if each.lineno == log.loop.line):
        if re.search(_EITHER, ast.unparse(loop)):
            text = "It stops as soon as one of two numbers is small, though the other may not be."
            raise wrong(Grade.LATE, text, STOPS_EARLY)


def _tolerances(piece: Piece, log: Log) -> Iterator[float]:
    read = {name: value for name, value in log.settings.items() if name in log.snapshots[0]}
    for name, value in read.items():
        if names.surely(name, "tolerance") or (value <= 1e-3 and not names.surely(name, "rate")):
            yield value
    yield from (each for each in piece.literals if each <= 0.01 and each not in read.values())
