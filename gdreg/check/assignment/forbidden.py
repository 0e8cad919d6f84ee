"""Finding that an answer uses what the assignment forbids, however it was imported.

The function is run, and the names in its code are followed to the objects that they stand for.
"""

import builtins
import dis
import inspect
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

from gdreg.support.errors import InputError

SOLUTION = "the solution file"
_LIBRARIES = f"{Path(inspect.__file__).parent}{os.sep}", f"{Path(__file__).parents[2]}{os.sep}"
_IMPORT_NAMES = {"np": "numpy", "pd": "pandas", "scikit-learn": "sklearn"}


class Use(NamedTuple):
    what: str
    filename: str
    line: int | None


def forbidden_name(given: Any) -> str:
    """An entry of `forbid` as a dotted name. One that could never match anything is refused."""
    if isinstance(given, ModuleType):
        return given.__name__
    if callable(given) and hasattr(given, "__name__"):
        return f"{getattr(given, '__module__', None) or 'numpy'}.{given.__name__}"  # or a ufunc
    first, *rest = str(given).strip().split(".")
    parts = [_IMPORT_NAMES.get(first, first), *rest]
    if not isinstance(given, str) or not all(part.isidentifier() for part in parts):
        raise InputError(f'forbid takes names such as "sklearn" or "numpy.polyfit"; got {given!r}.')
    name = ".".join(parts)
    if rest and find_spec(parts[0]):
        try:
            resolve_name(name)
        except (ImportError, AttributeError) as error:
            raise InputError(f"forbid names {given!r}, but there is no such thing.") from error
    return name


def first_use(
    function: Any,
    run: Callable[[], object],
    forbid: Sequence[str],
    is_solution: Callable[[Path], bool],
) -> Use | None:
    """Watch the student's code while `run` calls their function."""
    found = [Use(rule, "", None) for rule in forbid if _is(function, rule)]  # imported whole
    read: set[CodeType] = set()
    is_solution_file = cache(lambda filename: is_solution(Path(filename)))

    def watch(frame: FrameType, event: str, argument: Any) -> None:
        code, caller = frame.f_code, frame.f_back
        if found or caller is None:
            return
        if event == "call":
            module = frame.f_globals.get("__name__", "")
            if not _is_library(code.co_filename):
                imported = module != "__main__" and module in sys.modules
                rule = SOLUTION if imported and is_solution_file(code.co_filename) else None
            else:
                direct = not _is_library(caller.f_code.co_filename)
                rule = next((r for r in forbid if direct and _runs(code, module, r)), None)
            if rule:
                found.append(Use(rule, caller.f_code.co_filename, caller.f_lineno))
        elif event == "c_call" and not _is_library(code.co_filename):
            if isinstance(argument.__self__, ModuleType):  # and so not a method
                found.extend(
                    Use(r, code.co_filename, frame.f_lineno) for r in forbid if _is(argument, r)
                )
        elif event == "return" and code not in read and not _is_library(code.co_filename):
            read.add(code)  # as it returns, since its own imports have been made by then
            for value, line in _values_named(code, frame.f_globals | dict(frame.f_locals)):
                found.extend(Use(r, code.co_filename, line) for r in forbid if _is(value, r))

    profiler = sys.getprofile()
    sys.setprofile(watch)
    try:
        run()
    finally:
        sys.setprofile(profiler)
    return found[0] if found else None


@cache
def _is_library(filename: str) -> bool:
    return filename.startswith((*_LIBRARIES, "<frozen")) or "-packages" in filename


def _within(module: object, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def _runs(code: CodeType, module: str, rule: str) -> bool:
    """Whether a library's code is that of the module or function that the rule names."""
    package, _, name = rule.rpartition(".")
    named: Any = getattr(sys.modules.get(package), name, None)
    is_named = code is getattr(inspect.unwrap(named), "__code__", None)
    return is_named or code.co_qualname == rule or _within(module, rule)


def _values_named(code: CodeType, names: Mapping[str, Any]) -> Iterator[tuple[Any, int]]:
    """What each name in the code stands for, with its line. np.linalg.inv gives three values."""
    value = None
    for step in dis.get_instructions(code):
        line = (step.positions and step.positions.lineno) or code.co_firstlineno
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            value = getattr(value, step.argval, None) if isinstance(value, ModuleType) else None
            yield value, line
        elif any(kind in step.opname for kind in ("LOAD_GLOBAL", "LOAD_FAST", "LOAD_DEREF")):
            # From Python 3.13, one instruction may load two names.
            for name in step.argval if isinstance(step.argval, tuple) else [step.argval]:
                value = names.get(name, vars(builtins).get(name))
                yield value, line
        elif step.opname != "EXTENDED_ARG":
            value = None


def _is(value: Any, rule: str) -> bool:
    """Whether the value is the module or function that the rule names, or comes from it."""
    if isinstance(value, partial):
        value = value.func
    if isinstance(value, ModuleType):
        return _within(value.__name__, rule)
    if not callable(value):
        return False
    if _within(getattr(value, "__module__", None), rule):
        return True
    module, _, name = rule.rpartition(".")
    if module:
        return value is getattr(sys.modules.get(module), name, None)
    # A bare name, such as "lstsq", is any library's function of that name, but not the student's.
    code = getattr(value, "__code__", None)
    is_students = code is not None and not _is_library(code.co_filename)
    return getattr(value, "__name__", None) == name and not is_students
