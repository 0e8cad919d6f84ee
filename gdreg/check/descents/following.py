"""Whether a watched run is a descent on the squared error, and of which kind.

Every way to take data and coefficients from the loop's variables is a track. A track is right if
each step points where some update rule does, has the length that the rate gives it, and if what
the loop records and when it stops agree with those steps.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from gdreg.check.descents.batches import Rows, possible_batches
from gdreg.check.descents.candidates import names_a_penalty, possible_rules
from gdreg.check.descents.epochs import check_batches
from gdreg.check.descents.history import check_epoch_costs, check_history, check_place
from gdreg.check.descents.mistakes import check_intercept, mistake
from gdreg.check.descents.pace import Pace, Rate, check_momentum, is_constant, paces
from gdreg.check.descents.routes import Match, Route, routes
from gdreg.check.descents.stopping import check_end
from gdreg.check.descents.tracks import DataSet, Track, movers, tracks
from gdreg.check.descents.watching import Log
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.faults import WRONG_HISTORY, Grade, Steps, Wrong, mismatch, wrong, wrong_penalty
from gdreg.check.forms import ANY, CostForm, cost_words
from gdreg.check.static import names
from gdreg.check.static.loops import has_idle_loop
from gdreg.check.static.pieces import Piece

BY_ITS_END = "an iterative method, judged only by where it ends"
LONG = 2000  # passes, in which a method that gdreg does not know must arrive
_MOST_MATCHES = 12  # that are checked, before a run is taken to be wrong
_LIKELIEST = 30  # of the tracks of edited code; the others are not tried


class Context(NamedTuple):
    """What is known of a run beforehand."""

    piece: Piece
    known: Sequence[DataSet] = ()  # the data that it was given
    rate: float | None = None  # that it was given
    steps: int | None = None  # that it was asked for
    wanted: CostForm = ANY  # by the rest of its file
    looks_at: int | None = None  # if given, only the directions of so many steps are looked at
    without_intercept: Callable[[Track], None] | None = None  # raises if it should have one
    is_edited: bool = False  # in which case no time is spent on saying what is wrong


class Followed(NamedTuple):
    """A run that is right."""

    log: Log
    track: Track  # θ at each pass of the loop of steps, or at each update if there is none
    route: Route | None  # None for a method that is judged only by where it ends
    objective: CostForm = ANY
    rate: Rate | None = None
    has_history: bool = False

    @property
    def is_batch(self) -> bool:
        return not self.route or self.route.size == len(self.track.y)

    @property
    def is_plain(self) -> bool:
        """Whether its whole course follows from its data, its start and one step's length."""
        if not self.route or self.route.rule.words or self.route.rule.ridge:
            return False
        return self.is_batch and is_constant(self.route.lengths)

    @property
    def words(self) -> str:
        if not self.route:
            return BY_ITS_END
        words = "gradient descent"
        if not self.is_batch:
            words = f"{'stochastic' if self.route.size == 1 else 'mini-batch'} {words}"
        if self.objective.factor:
            words += f" on {cost_words(self.objective.factor)}"
        if self.route.rule.words:
            words += f" with {self.route.rule.words}"
        return words if self.track.has_intercept else f"{words}, with no intercept"

    def is_as_meant(self, piece: Piece, fault: Wrong) -> bool:
        """For edited code: whether it is still the descent that it set out to be. An edit can
        make wrong code right by dropping its steps, a coefficient or its momentum."""
        variables, before = self.track.variables, fault.steps.variables
        if not self.route or len(self.route.lengths) < 3:
            return False
        if len(variables) < len(before) or (variables != before and not self.track.has_intercept):
            return False
        is_called_slope = names.surely(variables[0], "w") or variables[0] in ("w", "m")
        if is_called_slope and names.is_intercept(variables[-1]):
            return False
        if piece.hints.has_branches or not piece.hints.has_memory:
            return True
        rule = self.route.rule
        return rule.is_adaptive if piece.mentions("adam|adagrad|rmsprop") else rule.has_state


def follow(log: Log, context: Context, longer: Callable[[int], Log | None]) -> Followed:
    """Raises Wrong if it is not right. `longer` makes the run again for so many passes."""
    faults = []
    for match in islice(_matches(log, context), _MOST_MATCHES):
        try:
            return _checked(log, match, context)
        except Wrong as fault:
            if fault.grade == Grade.VALUES and match.track.has_intercept:
                fault.steps = Steps(match.track.variables, has_intercept=True, point_rightly=True)
            elif fault.finding.label == WRONG_HISTORY:
                fault.steps = Steps(match.track.variables)
            faults.append(fault)
    if faults:
        raise min(faults, key=lambda fault: fault.grade)
    if context.is_edited:
        raise Wrong(Grade.VALUES, Finding())
    if context.piece.hints.is_unknown_method and (again := longer(LONG)):
        return _arrived(again, context)
    raise mistake(log.outermost, context.piece, context.known, context.rate)


def _matches(log: Log, context: Context) -> Iterator[Match]:
    """Every way to explain the directions: by all the rows at once, by an update for each pass of
    an inner loop, or by one batch at each step."""
    piece, outermost = context.piece, log.outermost
    precision = float(np.finfo(np.float32 if outermost.has_float32 else float).eps)
    moving = movers(outermost)
    settings = {name: value for name, value in outermost.settings.items() if name not in moving}
    rules = possible_rules(piece, settings, context.rate)
    if context.is_edited and not names_a_penalty(settings):
        rules = [rule for rule in rules if not rule.ridge]  # too many to try at every edit
    starts_plainly = all(rule.has_plain_start and not rule.ridge for rule in rules)
    levels = [(log, False), *((inner, True) for inner in log.inner.values())]
    if piece.hints.picks_rows or (log.inner and any(map(has_idle_loop, piece.step_loops))):
        levels.append((log, True))
    for level, by_batches in levels:
        may_rest = level is not log or piece.hints.tests_its_steps
        found = tracks(level, context.known, outermost.snapshots[0])
        for track in found[:_LIKELIEST] if context.is_edited else found:
            if starts_plainly and not (may_rest or by_batches or _starts_downhill(track)):
                continue
            passes = _moves(track, may_rest)[: context.looks_at]
            moved = track._replace(thetas=track.thetas[[0, *passes]])
            batches = cache(partial(_batches, piece, level, track, passes)) if by_batches else None
            for route in routes(moved, rules, batches, precision) if passes else ():
                yield Match(level, track, route, passes)


def _starts_downhill(track: Track) -> bool:
    """A quick test that spares most tracks a closer look."""
    if len(track.thetas) < 2:
        return False
    move, gradient = track.thetas[0] - track.thetas[1], track.errors(0) @ track.design
    return bool(move @ gradient > 0.99 * np.sqrt((move @ move) * (gradient @ gradient)))


def _batches(piece: Piece, level: Log, track: Track, passes: list[int], k: int) -> list[Rows]:
    return list(possible_batches(piece, level, track, passes[k]))


def _moves(track: Track, may_rest: bool) -> list[int]:
    """The snapshots at which θ has moved, until it overflows or settles. It `may_rest` in an
    inner loop, between one epoch and the next, and where a step is tested and can be refused."""
    thetas = track.thetas
    is_finite = np.cumprod((abs(thetas[1:]) < 1e100).all(axis=1), dtype=bool)
    has_moved = abs(thetas[1:] - thetas[:-1]).max(axis=1) > 1e-9 * abs(thetas[1:]).max(axis=1)
    if not may_rest:
        has_moved = np.cumprod(has_moved, dtype=bool)
    return list(np.flatnonzero(is_finite & has_moved) + 1)


def _checked(log: Log, match: Match, context: Context) -> Followed:
    """A run whose steps all point the right way must also be right in every other respect."""
    level, track, route, _ = match
    piece, has_history = context.piece, False
    check_intercept(piece, track, log.outermost)
    if context.without_intercept and not track.has_intercept:
        context.without_intercept(track)
    if context.looks_at:
        return Followed(log, track, route)
    options = paces(piece, match, context.rate)
    check_momentum(piece, match)
    is_batch = level is log and route.size == len(track.y)
    if is_batch:
        check_end(piece, log, track, len(route.lengths), context.steps)
    else:
        are_distinct = route.size > 1 and len(np.unique(track.design, axis=0)) == len(track.y)
        check_batches(piece, match, has_distinct_rows=bool(context.known) or are_distinct)
        track = _at_epochs(log, track, context)
        if len(log.snapshots) == len(track.thetas) == 2:  # it made only one epoch
            check_end(piece, log, track, 1, context.steps)
    rate, factor = _agreed(options, route, context)
    check_place(piece, log)
    if is_batch:
        has_history = check_history(piece, match, [each.factor for each in options])
    elif track is not match.track:
        has_history = check_epoch_costs(piece, log, track, match)
    return Followed(log, track, route, CostForm(factor, route.rule.ridge), rate, has_history)


def _agreed(options: list[Pace], route: Route, context: Context) -> Pace:
    """The pace that agrees with the rest of the file, as must any penalty."""
    wanted = context.wanted
    pace = next((each for each in options if each.factor == wanted.factor), options[0])
    if wanted.factor and pace.factor != wanted.factor:
        if pace.factor:
            raise mismatch(wanted.factor, pace.factor)
        if context.is_edited:  # to hide the factor is not to mend it
            raise Wrong(Grade.VALUES, Finding())
    if wanted.ridge and route.rule.ridge not in (None, wanted.ridge):
        raise wrong_penalty(wanted)
    return pace


def _at_epochs(log: Log, track: Track, context: Context) -> Track:
    """The same coefficients as the loop of steps sees them, since only that is seen to its end."""
    for outer in filter(track.has_data_of, tracks(log, context.known)):
        is_same = outer.variables == track.variables and (outer.thetas[0] == track.thetas[0]).all()
        if is_same or any(np.array_equal(outer.thetas[1], theta) for theta in track.thetas):
            return outer
    return track


def _arrived(log: Log, context: Context) -> Followed:
    for track in tracks(log, context.known):
        if track.has_intercept and track.has_arrived:
            return Followed(log, track, None)
    text = "gdreg does not know its method, and a long run does not end at the least-squares fit."
    raise wrong(Grade.UNSURE, text, "it does not reach the least-squares fit")
