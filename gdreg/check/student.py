"""Looking into a student's function: what else it uses, and swapping some of that for a while."""

import dis
import inspect
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

Namespace = dict[str, Any]

_STANDARD = str(Path(dis.__file__).parent) + os.sep
_PACKAGE = str(Path(__file__).parents[1]) + os.sep


def is_gdreg(code: CodeType) -> bool:
    return code.co_filename.startswith(_PACKAGE)


def is_attempt(value: object) -> bool:
    """False for a variable called `cost`, and for the `gradient` of `from numpy import *`."""
    return callable(value) and str(getattr(value, "__module__", "")).split(".")[0] != "numpy"


def is_students(value: Any) -> bool:
    """Whether a value is a function or a class that the student wrote, and not a library's."""
    inner = plain(value) if is_attempt(value) else None
    if inner is None or is_gdreg(inner.__code__):
        return False
    filename = inner.__code__.co_filename
    return "-packages" not in filename and not filename.startswith((_STANDARD, "<frozen"))


def is_data(value: object) -> bool:
    return isinstance(value, Number | list) or hasattr(type(value), "__array__")


def plain(function: Any) -> FunctionType | None:
    """The Python function under any decorator, partial, method or callable object."""
    function = inspect.unwrap(function)
    if isinstance(function, type):
        return next(iter(methods(function).values()), None)
    if isinstance(function, partial):
        return plain(function.func)
    candidates = function, getattr(function, "__func__", None), type(function).__call__
    return next((each for each in candidates if isinstance(each, FunctionType)), None)


def methods(cls: type) -> dict[str, FunctionType]:
    """Those that a class defines, or inherits from another in the same file."""
    bases = [base for base in cls.__mro__[::-1] if base.__module__ == cls.__module__]
    found = {}
    for name, value in (item for base in bases for item in vars(base).items()):
        inner = getattr(value, "__func__", None) or getattr(value, "fget", value)
        if isinstance(inner, FunctionType):
            found[name] = inspect.unwrap(inner)
    written = [k for k, v in found.items() if v.__globals__.get("__name__") == cls.__module__]
    return {name: found[name] for name in written if found[name].__code__.co_filename != "<string>"}


def home(function: Any) -> Namespace | None:
    """The globals by which the student's frames are told from a library's."""
    return getattr(plain(function), "__globals__", None)


@lru_cache(maxsize=1024)
def instructions(code: CodeType) -> list[dis.Instruction]:
    """Those of `code` and of the functions and comprehensions inside it."""
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [*dis.get_instructions(code), *(step for each in inner for step in instructions(each))]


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


def family(function: Any, without: Collection[str] = ()) -> list[FunctionType]:
    """A function, or a class's methods, and the student's helpers that can be reached from there,
    bar those named in `without`."""
    members = _own_functions(function)
    for member in members:
        for name, value in outside(member).items():
            if callable(value) and name not in without:
                helpers = [each for each in _own_functions(value) if each not in members]
                members += [each for each in helpers if each.__globals__ is member.__globals__]
    return members


def _own_functions(function: Any) -> list[FunctionType]:
    inner = inspect.unwrap(function)
    if isinstance(inner, type):
        return list(methods(inner).values())
    return list(filter(None, [plain(inner)]))


@contextmanager
def given(namespace: Namespace, values: Mapping[str, Any]) -> Iterator[None]:
    """Within the block, the namespace holds these values."""
    saved = {name: namespace[name] for name in values if name in namespace}
    namespace.update(values)
    try:
        yield
    finally:
        for name in values:
            namespace.pop(name, None)
        namespace.update(saved)


@contextmanager
def replaced(function: Any, substitutes: Mapping[str, Any]) -> Iterator[None]:
    """Within the block, the function and its helpers find the substitutes under these names."""
    with ExitStack() as undo:
        for member in family(function):
            for name, cell in _cells(member).items():
                if name in substitutes:
                    undo.callback(setattr, cell, "cell_contents", cell.cell_contents)
                    cell.cell_contents = substitutes[name]
        undo.enter_context(given(home(function) or {}, substitutes))
        yield


def _cells(function: FunctionType) -> dict[str, Any]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
