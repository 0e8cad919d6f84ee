"""One run of a piece of code under one reading, and the numbers that come back."""

import inspect
import random
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import is_dataclass
from functools import partial
from itertools import takewhile
from types import GeneratorType
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import dimensions, numbers
from gdreg.check.conventions.layouts import Layout, argument
from gdreg.check.conventions.readings import Reading
from gdreg.check.descents.watching import GLANCE, PASSES, Log, Watcher
from gdreg.check.diagnosis.source import WATCHER
from gdreg.check.reference import Array
from gdreg.check.running import watch
from gdreg.check.samples import Sample, new_rows
from gdreg.check.static import names
from gdreg.check.static.pieces import Piece
from gdreg.check.student import Namespace, given, is_students, plain

_FROM_SAMPLE = {"X", "X2", "y", "table", "predicted", "errors", "theta", "w", "w2", "b"}
_MOST_WATCHED = 200  # passes; of a longer run only the end is noted
_PLAIN_VALUES = {"flag": False, "seed": 0, "momentum": 0.8, "decay": 0.5, "index": 1, "degree": 2}


class Settings(NamedTuple):
    steps: int | None = None  # None leaves it to the code
    rate: float | None = 0.01
    batch: int = 2
    penalty: float = 0.0
    tolerance: float = 1e-12


class Output(NamedTuple):
    name: str  # in the student's code, if it has one
    values: Array
    is_returned: bool  # and not left in an argument, an attribute or a global


class Run(NamedTuple):
    value: Any
    outputs: Mapping[Any, Output]
    error: BaseException | None
    borrowed: str | None
    model: Any  # the object, for a method
    data: Sample  # with the model's own θ, for a method of a fitted model
    log: Log | None = None  # of its descent, if that was watched

    @property
    def is_table(self) -> bool:
        """Whether it returns a row for each step."""
        shapes = [each.values.shape for each in self.outputs.values() if each.is_returned]
        return any(len(shape) == 2 and shape[0] > 3 and shape[1] > 1 for shape in shapes)


@contextmanager
def repeatable() -> Iterator[None]:
    """Let `run` make random code repeat itself, and leave the random state as it was."""
    states, fresh = (np.random.get_state(), random.getstate()), np.random.default_rng

    def _default_rng(seed: Any = None) -> Any:
        return fresh(0 if seed is None else seed)

    try:
        with given(vars(np.random), {"default_rng": _default_rng}):
            yield
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])


def arguments(piece: Piece, reading: Reading, data: Sample, settings: Settings) -> Namespace:
    """A value for each parameter that is not left to its default."""
    takes, values = reading.takes, {}
    for name, meaning in reading.meanings.items():
        if meaning in _FROM_SAMPLE:
            values[name] = argument(meaning, reading.layout, data, piece, takes)
        elif meaning in ("new X", "new y"):
            values[name] = argument(meaning[-1], reading.layout, new_rows(data), piece, takes)
        elif meaning in Settings._fields and getattr(settings, meaning) is not None:
            values[name] = getattr(settings, meaning)
        elif meaning == "function":
            values[name] = piece.namespace.get(piece.helper_for(name))
        elif meaning != "default":
            values[name] = _other_argument(meaning, reading, data, piece.seen.get(name))
    return values | piece.options


def _other_argument(meaning: str, reading: Reading, data: Sample, seen: Any) -> Any:
    (m, n), flat = data.features.shape, reading.layout.X == "flat"
    if meaning in ("centre", "spread", "top"):
        values = scaling_constants(data)[meaning]
        return float(values[0]) if flat else values
    if meaning in ("rows", "columns"):
        return m if meaning == "rows" else n + (reading.layout.ones == "given")
    if meaning == "r2":
        return data.r_squared
    if meaning == "generator":
        return np.random.default_rng(0)
    return deepcopy(_PLAIN_VALUES.get(meaning, seen))


def scaling_constants(data: Sample) -> dict[str, Array]:
    """As if from other rows, so that a function which ignores them is found out."""
    centre, spread = data.features.mean(axis=0) + 0.5, data.features.std(axis=0) * 1.5
    return {"centre": centre, "spread": spread, "top": centre + spread}


def run(piece: Piece, reading: Reading, data: Sample, settings: Settings) -> Run:
    """A loop of steps is cut short a little after it should have ended, which shows if it did."""
    most = settings.steps or PASSES
    spare = 2 if "steps" in reading.takes and most > GLANCE else 0
    done = _run(piece, reading, data, settings, most + spare)
    if isinstance(done.error, ZeroDivisionError) and settings.steps and piece.step_loops:
        # Such as `if i % (steps // 10) == 0`: ask for many steps, and cut the loop short.
        return _run(piece, reading, data, settings._replace(steps=10_000), most)
    return done


def _run(piece: Piece, reading: Reading, data: Sample, settings: Settings, most: int) -> Run:
    model, takes = None, reading.takes
    if piece.fitted:
        model, own = piece.fitted(data)
        data = data if takes & {"theta", "w"} else own
    values = arguments(piece, reading, data, settings)
    placed: dict[str, Namespace] = {"call": {}, "init": {}, "global": {}}
    for parameter in piece.parameters:
        if parameter.name in values:
            placed[parameter.place][parameter.name] = values[parameter.name]

    def _call() -> Any:
        nonlocal model
        if not piece.owner:
            result = _with_arguments(piece.function, placed["call"])
            return list(map(deepcopy, result)) if isinstance(result, GeneratorType) else result
        model = model or piece.owner(**placed["init"])
        method = getattr(model, piece.function.__name__)
        if method.__name__ == "__init__":
            return None
        takes_one_step = not piece.step_loops and "rate" in takes and "steps" not in takes
        result = None
        for _ in range(settings.steps if takes_one_step and settings.steps is not None else 1):
            result = method(**placed["call"])
        return result

    space = piece.namespace
    at_end = most > _MOST_WATCHED or reading.role != "fit"
    watcher = Watcher(piece.globals_used, piece.labels, most, at_end=at_end)
    outside = _fresh_globals(piece) | placed["global"] | hooks(space, watcher)
    if piece.hints.is_random:
        np.random.seed(0)
        random.seed(0)
    m, p = data.design.shape
    with given(space, outside):
        outcome = watch(_call, space, 2_000 + (most + 1) * m * (60 + 8 * p * p))
        left = {name: space.get(name) for name in piece.outputs}
    in_place = ["theta", "w", "as seen"]
    if reading.role == "scale" and piece.hints.works_in_place and not piece.owner:
        in_place.append("X")
    for name, value in placed["call"].items():
        if reading.meanings[name] in in_place:
            left[name] = value
    left |= getattr(model, "__dict__", {})
    log = next(iter(watcher.descents), None)
    outputs = {} if outcome.error else _outputs(piece, outcome.value, left)
    return Run(outcome.value, outputs, outcome.error, outcome.borrowed, model, data, log)


def _fresh_globals(piece: Piece) -> Namespace:
    """Copies of those that a run may change, so that each run starts as the first did."""
    found = {name: deepcopy(piece.namespace.get(name)) for name in piece.outputs}
    for name in piece.globals_used:
        value = piece.namespace.get(name)
        if isinstance(value, np.random.Generator | np.random.RandomState):
            found[name] = deepcopy(value)
        elif isinstance(value, list) and f" {name}.append(" in piece.code:
            found[name] = []
    return found


def hooks(namespace: Namespace, watcher: Watcher) -> Namespace:
    """The globals that marked code needs."""
    return {WATCHER: watcher, "round": namespace.get("round", _unrounded)}


def _with_arguments(function: Any, values: Namespace) -> Any:
    """By position as far as that goes, since a decorator may take no keywords."""
    code = getattr(plain(function), "__code__", None)
    order = code.co_varnames[: code.co_argcount] if code else ()
    if isinstance(function, partial):
        order = ()
    first = list(takewhile(values.__contains__, order))
    return function(*map(values.get, first), **{k: v for k, v in values.items() if k not in first})


def _unrounded(value: Any, digits: int | None = None) -> Any:
    """Results are often rounded for show, which is no mistake."""
    return value if digits else round(value)


def predictions(piece: Piece, layout: Layout, model: Any, data: Sample) -> Run:
    """What a fitted model gives for the rows of `data`."""
    X = argument("X", layout, data, piece, {"X"})
    predict = getattr(model, piece.predict)

    def _action() -> Any:
        """A method that takes a bare x, or a parameter named as one row, may take no more."""
        name = next(iter(inspect.signature(predict).parameters))
        if {"one", "single"} & set(names.words(piece.predict)) and layout.X == "rows":
            with suppress(TypeError, ValueError, IndexError):
                return [predict(row) for row in X]
            return [predict(row) for row in data.features]  # as a person would type one
        if name not in ("x", "row", "sample") and layout.X != "flat":
            return predict(X)
        try:
            whole = predict(X)
        except (TypeError, ValueError, IndexError):
            whole = None
        is_whole = dimensions(whole) and np.size(whole) >= len(X)
        return whole if is_whole else [predict(row) for row in X]

    with given(piece.namespace, hooks(piece.namespace, Watcher(most=sys.maxsize, at_end=True))):
        outcome = watch(_action, piece.namespace, 2_000 + 200 * len(data.features))
    return Run(outcome.value, {}, outcome.error, outcome.borrowed, model, data)


def _outputs(piece: Piece, value: Any, left: Namespace) -> dict[Any, Output]:
    found: dict[Any, Output] = {}
    several = isinstance(value, tuple | list) and len(value) < 9
    if several and ((len(value) in piece.returned and len(value) > 1) or numbers(value) is None):
        labels = getattr(value, "_fields", None) or piece.returned.get(len(value))
        things = list(zip(labels or [""] * len(value), value, strict=True))
    else:
        (name,) = piece.returned.get(1, [""])
        things = [
            (name if isinstance(value, list) and re.search("cost|loss|hist", name) else "", value)
        ]
    for i, (name, thing) in enumerate(things):
        for key, label, values in _arrays(name, thing):
            found[i, key] = Output(label, values, True)
    for name, thing in left.items():
        for key, label, values in _arrays(name, thing):
            found[name, key] = Output(label, values, False)
    return found


def _arrays(name: str, thing: Any, depth: int = 2) -> Iterator[tuple[Any, str, Array]]:
    """The numbers in a value, or in the parts of a dictionary, a ragged tuple or a record."""
    if (values := numbers(thing)) is not None:
        yield (), name, values
        return
    parts: Any = ()
    if isinstance(thing, dict):
        parts = list(thing.items())[:12]
    elif isinstance(thing, tuple | list) and len(thing) < 4:
        parts = enumerate(thing)
    elif (
        hasattr(thing, "coef_")
        or (is_students(type(thing)) and hasattr(thing, "__dict__"))
        or is_dataclass(thing)
    ):
        parts = vars(thing).items()
    for key, part in parts if depth else ():
        label = key if isinstance(key, str) else ""
        for inner, found, values in _arrays(label, part, depth - 1):
            yield (key, inner), found, values
