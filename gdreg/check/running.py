"""One call of a student's function: silent, on copies of the arguments, and sure to end."""

import builtins
import dis
import inspect
import io
import linecache
import logging
import re
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import wraps
from types import FrameType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from gdreg.check.answers import Hint
from gdreg.check.exercises import Problem, parameters, solution
from gdreg.check.student import Namespace, home, is_gdreg

LINE_LIMIT = 500_000  # the plainest loops need a twentieth of this on the largest problem
SHORT_LIMIT = 10_000  # for a trial on a small problem
# `while True: pass` compiles to this in Python 3.11, and so never begins a new line.
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])


class Endless(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


class OutOfTime(BaseException):
    """The function is too slow to be run as often as the probes would like."""


class NoKeyboard(EOFError):
    """Raised in place of waiting for input."""


class Sink(io.RawIOBase):
    """Counts the bytes that are printed, and keeps none of them."""

    name, size = "<stdout>", 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.size += len(data)
        return len(data)

    def close(self) -> None:
        """It stays open, since a student's code may hold on to it, or wrap it again."""

    def as_text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self, encoding="utf-8", errors="replace", write_through=True)


class Outcome(NamedTuple):
    value: Any
    error: BaseException | None
    changed: list[str]  # the arguments that were modified
    borrowed: str | None  # a gdreg function that was called
    work: int  # the lines of the student's that ran, and the calls of any Python function


def _no_input(prompt: object = "") -> NoReturn:
    raise NoKeyboard


@contextmanager
def hushed() -> Iterator[Sink]:
    """Swallow prints, warnings and log records, and refuse to wait for the keyboard."""
    saved = sys.stdin, sys.stdout, sys.stderr, builtins.input
    level, sink = logging.root.manager.disable, Sink()
    sys.stdout, sys.stderr = sink.as_text(), sink.as_text()
    sys.stdin, builtins.input = io.StringIO(), _no_input
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield sink
    finally:
        sys.stdin, sys.stdout, sys.stderr, builtins.input = saved
        logging.disable(level)


def call(
    function: Callable[..., Any],
    problem: Problem,
    limit: int = LINE_LIMIT,
    deadline: float = np.inf,
) -> Outcome:
    """A trace function counts the student's lines and sees any call into gdreg."""
    arguments = {name: copy(value) for name, value in problem.items()}
    namespace, borrowed, lines, calls = home(function), None, 0, 0

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += 1
        if lines > limit or time.monotonic() > deadline:
            raise Endless
        return on_line

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal borrowed, calls
        calls += 1
        if frame.f_globals is namespace:
            frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
            return on_line
        if not borrowed and _enters_gdreg(frame):
            borrowed = frame.f_code.co_name
        return None

    value, error, tracer = None, None, sys.gettrace()
    sys.settrace(on_call)
    try:
        value = function(*arguments.values())
    except (Exception, SystemExit, Endless) as raised:
        error = raised
    finally:
        sys.settrace(tracer)
    changed = [name for name in problem if not np.array_equal(problem[name], arguments[name])]
    return Outcome(value, error, changed, borrowed, lines + calls)


def _enters_gdreg(frame: FrameType) -> bool:
    def inside(frame: FrameType | None) -> bool:
        return bool(frame and frame.f_globals is not globals() and is_gdreg(frame.f_code))

    return inside(frame) and frame.f_code.co_name[0] not in "_<" and not inside(frame.f_back)


def until(deadline: float, function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, but raising OutOfTime through `call` once the clock passes the deadline."""

    @wraps(function)
    def timed(*arguments: Any) -> Any:
        if time.monotonic() > deadline:
            raise OutOfTime
        return function(*arguments)

    return timed


def stand_in(name: str, theirs: Any = None) -> Callable[..., Any]:
    """A right version that the student's code may call without it counting as a call to gdreg.
    It accepts the keywords of `theirs`, the version that it replaces, and ignores extra options."""

    def untraced(*arguments: Any, **options: Any) -> Any:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            if options and theirs:
                arguments, options = inspect.signature(theirs).bind(*arguments, **options).args, {}
            return solution(name)(*arguments[: len(parameters(name))], **options)
        finally:
            sys.settrace(tracer)

    return untraced


def place(filename: str, line: int) -> str:
    """A line's number, with its cell if it is in a submitted notebook, and its text."""
    cell = f"{filename[1:-1]}, " if filename.startswith("<cell ") else ""
    text = brief(linecache.getline(filename, line).strip())
    return f"{cell}line {line}" + (f" (`{text}`)" if text else "")


def brief(text: str, most: int = 160) -> str:
    """A student's text on one line, without the control characters that a terminal would obey."""
    line = "".join(c if c.isprintable() else " " for c in text[:most]).strip()
    return line + "..." * (len(text) > most)


def mishap(error: BaseException, namespace: Namespace | None) -> str:
    """What went wrong and on which of the student's own lines, worded to follow "It"."""
    where, operator, step = "", "", error.__traceback__
    while step:
        code = step.tb_frame.f_code
        # An endless loop is stopped anywhere, so its helpers' lines would say nothing.
        if step.tb_frame.f_globals is namespace and not (where and isinstance(error, Endless)):
            where = f" at {place(code.co_filename, step.tb_lineno or code.co_firstlineno)}"
            found = (i for i in dis.get_instructions(code) if i.offset == step.tb_lasti)
            operator = next((i.argrepr for i in found if i.opname == "BINARY_OP"), "")
        step = step.tb_next
    if isinstance(error, Endless):
        return f"was stopped{where} after {LINE_LIMIT:,} lines: a loop is endless or far too long."
    if isinstance(error, NoKeyboard):
        return f"calls input(){where}, but nobody is there to type."
    if isinstance(error, SystemExit):
        return f"calls sys.exit(){where}."
    if isinstance(error, MemoryError):
        return f"ran out of memory{where}."
    if isinstance(error, NotImplementedError):
        return f"is not written yet: it raises NotImplementedError{where}."
    said = traceback.format_exception_only(error)[-1].partition(": ")[2].rstrip(".\n")
    said = brief(re.sub(r", with gufunc signature \S+", "", said))
    text = f"raised {type(error).__name__}{where}" + (f": {said}." if said else ".")
    if operator == "*" and "broadcast" in said:
        return Hint(text, "The * there multiplies element by element; it is not a matrix product.")
    return Hint(text, "In Python ^ is exclusive or, not a power." * (operator == "^"))
