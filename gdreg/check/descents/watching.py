"""Noting the variables at each pass of a marked loop, and cutting the loop short."""

import re
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from gdreg.check.descents.snapshots import Snapshot, has_float32, scalars, snapshot
from gdreg.check.running import meter
from gdreg.check.static import names
from gdreg.check.static.loops import Loop
from gdreg.check.student import is_data, is_students, outside

PASSES = 6  # of a loop of steps: enough to tell any usual rule from the others
GLANCE = 2  # passes, which are enough to refute most edits
_UPDATES = 6  # of a loop inside it that are noted, for each of those passes
_SNAPSHOT_WORK = 40  # what one counts as, in lines run
_LARGEST = 100_000  # entries of an array that is noted again after the first pass


class Seen(BaseException):
    """Ends a run as soon as its descent has been seen. `except Exception` lets it through."""


@dataclass
class Log:
    """One loop, with a snapshot from before each pass and one from after the last.

    Code that makes one epoch has no loop of steps. Its log has no snapshots, only an inner log."""

    loop: Loop = field(default_factory=Loop)
    code: CodeType | None = None  # of the function that holds it
    snapshots: list[Snapshot] = field(default_factory=list)
    settings: dict[str, float] = field(default_factory=dict)  # every number in sight at the start
    planned: int | None = None  # the passes in its `range`
    passes: int = 0
    is_cut: bool = False
    is_sweep: bool = False  # whether another loop of steps ran inside it
    has_float32: bool = False
    has_guessed_start: bool = False
    inner: dict[int, "Log"] = field(default_factory=dict)  # the loops inside it, by their lines
    ends: list[int] = field(default_factory=list)  # of an inner loop: the snapshots that end epochs

    def add(self, new: Snapshot) -> None:
        """Coefficients that a method makes only at its first update are taken to start at 0."""
        for name, values in new.items() if len(self.snapshots) == 1 else ():
            is_new = name not in self.snapshots[0] and name not in self.loop.scratch
            if is_new and name.startswith("self.") and names.surely(name, "theta", "w", "b"):
                self.snapshots[0][name], self.has_guessed_start = 0 * values, True
        self.snapshots.append(new)

    @property
    def outermost(self) -> "Log":
        """The first log that has snapshots, which is where the whole data is to be seen."""
        return self if self.snapshots else next(iter(self.inner.values()))


@dataclass
class Watcher:
    """Marked loops call this before each pass and at their end. It says when to stop."""

    outside: Collection[str] = ()  # the globals that a loop's helpers may read
    labels: Collection[str] = ()  # that may name the columns of a data frame
    most: int = PASSES
    at_end: bool = False  # whether to take only the first snapshot and the last
    stops_at: int | None = None  # the line of a loop with which the whole run ends
    needs_data: bool = False  # whether to leave alone a loop that has none, and may be making it
    picks: Collection[str] = ()  # expressions by which a lambda may choose the rows, such as y[:n]
    logs: list[Log] = field(default_factory=list)  # one for each time that a loop of steps ran
    _open: list[Log] = field(default_factory=list)

    @property
    def descents(self) -> list[Log]:
        return [log for log in self.logs if not log.is_sweep]

    def __call__(self, mark: tuple[Any, ...], ends: bool) -> bool:
        frame, loop = sys._getframe(1), Loop(*mark)
        tracer = sys.gettrace()
        sys.settrace(None)  # the student's lines are counted, and these are not theirs
        try:
            if loop.steps is not None:
                return self._step(frame, loop, ends)
            if not self.at_end:
                self._update(frame, loop, ends)
            return False
        finally:
            sys.settrace(tracer)

    def _step(self, frame: FrameType, loop: Loop, ends: bool) -> bool:
        log = self._open[-1] if self._open else None
        if not log or log.code is not frame.f_code or log.loop.line != loop.line:
            for outer in self._open:
                outer.is_sweep = True
            log = self._begun(frame, loop)
            self._open.append(log)
            self.logs.append(log)
        has_data = not self.needs_data or any(each.size > 2 for each in log.snapshots[0].values())
        is_due = ends if self.at_end else log.passes > 0 and not log.is_cut
        if is_due and has_data:
            log.add(self._snapshot(frame, loop, _LARGEST))
        if ends:
            self._open.pop()
            if loop.line == self.stops_at and not sys.exc_info()[0]:
                raise Seen
            return False
        log.is_cut = has_data and log.passes >= self.most
        if not log.is_cut:
            log.passes += 1
        return log.is_cut

    def _update(self, frame: FrameType, loop: Loop, ends: bool) -> None:
        if not self._open and (not self.logs or self.logs[-1].snapshots):
            self.logs.append(Log(loop, frame.f_code))
        outer = (self._open or self.logs)[-1]
        log = outer.inner.get(loop.line)
        if log is None:
            outer.inner[loop.line] = self._begun(frame, loop)
        elif len(log.snapshots) <= _UPDATES * self.most:
            log.add(self._snapshot(frame, loop, _LARGEST))
            if ends:
                log.ends.append(len(log.snapshots) - 1)

    def _begun(self, frame: FrameType, loop: Loop) -> Log:
        in_sight = _values(frame, {*frame.f_code.co_names, *frame.f_locals, *self.outside})
        first = self._snapshot(frame, loop, sys.maxsize)
        first |= snapshot(_evaluated([*loop.constants, *self.picks], frame))
        ranges = re.findall(r"\brange\((?:[^()]|\([^()]*\))*\)", loop.steps or "")
        lengths = _evaluated([f"len({each})" for each in ranges], frame)
        planned = next(iter(lengths.values()), None)
        log = Log(loop, frame.f_code, [first], scalars(in_sight), planned)
        log.has_float32 = has_float32(in_sight)
        return log

    def _snapshot(self, frame: FrameType, loop: Loop, largest: int) -> Snapshot:
        meter.work += _SNAPSHOT_WORK
        return snapshot(_values(frame, {*self.outside, *loop.read}), self.labels, largest)


def _values(frame: FrameType, wanted: Collection[str]) -> dict[str, Any]:
    found, inside = {}, frame.f_locals
    held: dict[str, Any] = {}
    for name in sorted(wanted):
        is_local = name in inside or name in frame.f_code.co_varnames
        value = (inside if is_local else frame.f_globals).get(name)
        is_code = isinstance(value, ModuleType | FunctionType | type | Watcher)
        if value is not None and not is_code and not isinstance(value, str):
            found[name] = value
        elif is_local and isinstance(value, FunctionType) and is_students(value):
            # A gradient that is handed to a general optimiser brings its data with it.
            held |= {key: each for key, each in outside(value).items() if is_data(each)}
    return held | found


def _evaluated(expressions: Iterable[str], frame: FrameType) -> dict[str, Any]:
    found = {}
    for source in expressions:
        with suppress(Exception):
            found[source] = eval(_compiled(source), frame.f_globals, dict(frame.f_locals))
    return found


@lru_cache(maxsize=256)
def _compiled(source: str) -> CodeType:
    return compile(source, "<loop>", "eval")
