"""Looking into a student's function: what else it uses, and swapping some of that for a while."""

import dis
import inspect
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

Namespace = dict[str, Any]

_PACKAGE = str(Path(__file__).parents[1]) + os.sep


def is_gdreg(code: CodeType) -> bool:
    return code.co_filename.startswith(_PACKAGE)


def is_attempt(value: object) -> bool:
    """False for a variable called `cost`, and for the `gradient` of `from numpy import *`."""
    return callable(value) and str(getattr(value, "__module__", "")).split(".")[0] != "numpy"


def is_data(value: object) -> bool:
    return isinstance(value, Number | list) or hasattr(type(value), "__array__")


def plain(function: Any) -> FunctionType | None:
    """The Python function under any decorator, partial, method or callable object."""
    function = inspect.unwrap(function)
    if isinstance(function, partial):
        return plain(function.func)
    candidates = function, getattr(function, "__func__", None), type(function).__call__
    return next((each for each in candidates if isinstance(each, FunctionType)), None)


def home(function: Any) -> Namespace | None:
    """The globals by which the student's frames are told from a library's."""
    return getattr(plain(function), "__globals__", None)


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Those of `code` and of the functions and comprehensions inside it."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from instructions(constant)


def globals_read(code: CodeType) -> list[str]:
    return [i.argval for i in instructions(code) if i.opname in ("LOAD_GLOBAL", "LOAD_NAME")]


def outside(function: FunctionType) -> Namespace:
    """The names that a function takes from outside itself, with their values."""
    space = function.__globals__
    found = {name: space[name] for name in globals_read(function.__code__) if name in space}
    for name, cell in _cells(function).items():
        with suppress(ValueError):  # not assigned yet
            found[name] = cell.cell_contents
    return found


def family(function: Any, without: tuple[str, ...] = ()) -> list[FunctionType]:
    """The function and the student's helpers that it can reach, bar those named in `without`."""
    members = list(filter(None, [plain(function)]))
    for member in members:
        for name, value in outside(member).items():
            helper = plain(value) if callable(value) and name not in without else None
            if helper and helper.__globals__ is member.__globals__ and helper not in members:
                members.append(helper)
    return members


@contextmanager
def replaced(function: Any, substitutes: Mapping[str, Callable[..., Any]]) -> Iterator[None]:
    """Within the block, the function and its helpers find the substitutes under these names."""
    with ExitStack() as undo:
        for member in family(function):
            space, cells = member.__globals__, _cells(member)
            for name, old in outside(member).items():
                if name in substitutes:
                    assign: Callable[[Any], None] = partial(space.__setitem__, name)
                    if name in cells:
                        assign = partial(setattr, cells[name], "cell_contents")
                    undo.callback(assign, old)
                    assign(substitutes[name])
        yield


def _cells(function: FunctionType) -> dict[str, Any]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
