"""One call of a student's function: silent, on copies of the arguments, and sure to end."""

import dis
import linecache
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from gdreg.check import isolation
from gdreg.check.answers import same
from gdreg.check.exercises import Arguments, Exercise, Helper
from gdreg.check.student import Namespace, home, is_gdreg

LINE_LIMIT = 500_000  # the plainest loops need a twentieth of this on the largest problem
TRIAL_MEMORY = 2**28  # bytes that an edited version of a function may take
_PATIENCE = 5  # times a limit, by the clock, after which even a busy machine is not waited for
_LARGEST = {list: 2**20, tuple: 2**20, np.ndarray: 2**24, int: 2**10}  # bytes, in such a version
# `while True: pass` compiles to this in Python 3.11, and so never begins a new line.
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])


class Endless(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through. Its argument
    is the number of lines that ran."""


class OutOfTime(BaseException):
    """The function is too slow to be run as often as the search for a cause would like."""


class Outcome(NamedTuple):
    value: Any
    error: BaseException | None
    borrowed: str | None  # a gdreg function that was called
    changed: Sequence[str] = ()  # the arguments that were modified


@dataclass
class Meter:
    """Counts work, so that a search can be bounded in the same way on a busy machine."""

    work: int = 0  # the student's lines that ran, and the calls of any Python function
    deadline: float = math.inf  # in processor time, which other programs do not use up
    last_moment: float = math.inf  # by the clock, for code that sleeps
    trying_edits: bool = False

    @property
    def is_late(self) -> bool:
        return time.process_time() > self.deadline or time.monotonic() > self.last_moment


meter = Meter()


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Leave the block at the first run of the student's code after this long at work."""
    saved = meter.deadline, meter.last_moment
    meter.deadline = min(meter.deadline, time.process_time() + seconds)
    meter.last_moment = min(meter.last_moment, time.monotonic() + _PATIENCE * seconds)
    try:
        with suppress(OutOfTime):
            yield
    finally:
        meter.deadline, meter.last_moment = saved


def time_left() -> float:
    return meter.deadline - time.process_time()


@contextmanager
def memory_limit() -> Iterator[None]:
    """For edited code, which may do anything. On every system, `watch` then stops a run whose
    variables grow huge. On Linux, an allocation past the limit fails as well."""
    meter.trying_edits = True
    if sys.platform == "linux":
        import resource

        saved = resource.getrlimit(resource.RLIMIT_AS)
        pages = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[0])
        limit = pages * resource.getpagesize() + TRIAL_MEMORY
        if saved[0] == resource.RLIM_INFINITY or limit < saved[0]:
            resource.setrlimit(resource.RLIMIT_AS, (limit, saved[1]))
    try:
        yield
    finally:
        meter.trying_edits = False
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, saved)


def watch(action: Callable[[], Any], namespace: Namespace | None, limit: int) -> Outcome:
    """Run `action` under a trace function, which counts the lines of the code whose globals are
    `namespace` and sees any call into gdreg."""
    if meter.is_late:
        raise OutOfTime
    borrowed, lines, calls = None, 0, 0

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += 1
        if lines > limit:
            raise Endless(lines - 1)
        if lines % 8 == 0:
            if meter.is_late:
                raise OutOfTime
            if meter.trying_edits and _has_outgrown(frame):
                raise Endless(lines)
        return on_line

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal borrowed, calls
        calls += 1
        if frame.f_globals is namespace:
            frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
            return on_line
        if not borrowed and is_gdreg(frame.f_code) and _enters_gdreg(frame, namespace):
            borrowed = frame.f_code.co_name
        return None

    value, error, tracer = None, None, sys.gettrace()
    sys.settrace(on_call)
    try:
        value = action()
    except (Exception, SystemExit, Endless) as raised:
        error = raised
    finally:
        sys.settrace(tracer)
        meter.work += lines + calls
    return Outcome(value, error, borrowed)


def _has_outgrown(frame: FrameType) -> bool:
    return any(
        sys.getsizeof(value) > _LARGEST[type(value)]
        for value in frame.f_locals.values()
        if type(value) in _LARGEST
    )


def call(
    exercise: Exercise, function: Callable[..., Any], problem: Arguments, limit: int = LINE_LIMIT
) -> Outcome:
    """Give a function, or a class, copies of the arguments of one problem."""
    namespace = home(function)
    arguments = deepcopy(problem)

    def _argument(name: str) -> Any:
        value = arguments[name]
        if not isinstance(value, Helper):
            return value
        if value.name not in (namespace or {}):
            raise NameError(f"name {value.name!r} is not defined")
        return (namespace or {})[value.name]

    def _run() -> Any:
        if not exercise.methods:
            return function(*map(_argument, problem))
        (_, first), *later = exercise.methods.items()
        model = function(**{name: _argument(name) for name in first})
        results = []
        for method, names in later:
            member = getattr(model, method)  # or the value, of a property
            result = member(*map(_argument, names)) if names or callable(member) else member
            if method in exercise.compared:
                results.append(deepcopy(result))  # which a later method may change
        return tuple(results) if len(results) > 1 else results[0]

    outcome = watch(_run, namespace, limit)
    changed = [name for name in problem if not _is_unchanged(problem[name], arguments[name])]
    return outcome._replace(changed=[name for name in changed if name not in exercise.changes])


def _is_unchanged(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray) and np.array_equal(before, after):
        return True
    return before is after or same(after, before, 0)


def _enters_gdreg(frame: FrameType, namespace: Namespace | None) -> bool:
    """Whether this frame of gdreg's was reached from the student's code, and not by the checker."""
    caller = frame.f_back
    if frame.f_globals is vars(isolation):  # the stand-ins for the screen and the keyboard
        return False
    if frame.f_code.co_name[0] in "_<" or not caller or is_gdreg(caller.f_code):
        return False
    while caller and not is_gdreg(caller.f_code):
        if caller.f_globals is namespace:
            return True
        caller = caller.f_back
    return False


def place(filename: str, line: int) -> str:
    """A line's number, with its cell if it is in a submitted notebook, and its text."""
    cell = f"{filename[1:-1]}, " if filename.startswith("<cell ") else ""
    text = brief(linecache.getline(filename, line).strip())
    return f"{cell}line {line}" + (f" (`{text}`)" if text else "")


def brief(text: str, most: int = 160) -> str:
    """A student's text on one line, without the control characters that a terminal would obey."""
    line = "".join(c if c.isprintable() else " " for c in text[:most]).strip()
    return f"{line}..." if len(text) > most else line
