"""One run of a piece of code under one reading, and the coefficients among what comes back."""

import inspect
import random
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import is_dataclass
from functools import partial
from itertools import permutations, takewhile
from types import GeneratorType
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import dimensions, numbers
from gdreg.check.conventions import names
from gdreg.check.conventions.layouts import Sample, argument
from gdreg.check.conventions.pieces import SETTINGS, Piece
from gdreg.check.conventions.readings import Reading
from gdreg.check.conventions.steps import SETTING
from gdreg.check.diagnosis.source import ENOUGH
from gdreg.check.reference import Array
from gdreg.check.running import watch
from gdreg.check.student import Namespace, given, is_attempt, is_students, plain

_FROM_SAMPLE = {"X", "X2", "y", "table", "predicted", "errors", "theta", "w", "w2", "b"}
_PLAIN_VALUES = {"flag": False, "seed": 0, "momentum": 0.5, "decay": 0.01, "index": 1}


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
    running: Mapping[str, list[float]] = {}  # the values that each of its running costs took


class Pick(NamedTuple):
    """The outputs that, end to end, are the coefficients."""

    keys: tuple[Any, ...]
    intercept_last: bool = False
    from_history: bool = False  # each is a list, of which the last entry counts

    def read(self, run: Run) -> Array | None:
        parts = [run.outputs[key].values for key in self.keys if key in run.outputs]
        if self.from_history:
            parts = [part[-1] for part in parts if part.ndim and len(part)]
        if len(parts) < len(self.keys):
            return None
        values = np.concatenate([np.ravel(part) for part in parts])
        return np.roll(values, 1) if self.intercept_last else values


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
            values[name] = piece.namespace.get(helper_for(name, piece))
        elif meaning != "default":
            values[name] = _other_argument(meaning, reading, data, piece.seen.get(name))
    return values


def new_rows(data: Sample) -> Sample:
    """Fewer rows than there are in the sample, with another mean and spread."""
    n = data.features.shape[1]
    features = np.random.RandomState(1).uniform(-1, 3, (n + 2, n)).round(2)
    return data._replace(features=features, y=data.y[: n + 2])


def _other_argument(meaning: str, reading: Reading, data: Sample, seen: Any) -> Any:
    (m, n), flat = data.features.shape, reading.layout.X == "flat"
    if meaning in ("centre", "spread", "top"):
        values = scaling_constants(data)[meaning]
        return float(values[0]) if flat else values
    if meaning in ("rows", "columns"):
        return m if meaning == "rows" else n + (reading.layout.ones == "given")
    return (
        np.random.default_rng(0)
        if meaning == "generator"
        else deepcopy(_PLAIN_VALUES.get(meaning, seen))
    )


def scaling_constants(data: Sample) -> dict[str, Array]:
    """As if from other rows, so that a function which ignores them is found out."""
    centre, spread = data.features.mean(axis=0) + 0.5, data.features.std(axis=0) * 1.5
    return {"centre": centre, "spread": spread, "top": centre + spread}


def helper_for(parameter: str, piece: Piece) -> str:
    """The name of the student's function that a parameter such as `cost_function` is for."""
    theirs = {
        name: value
        for name, value in piece.namespace.items()
        if is_attempt(value)
        and value is not piece.function
        and getattr(plain(value), "__globals__", None) is piece.namespace
    }
    passed = [name for name, value in theirs.items() if value is piece.seen.get(parameter)]
    alike = [name for name in theirs if names.role(name) == names.role(parameter)]
    return next(iter([*passed, *alike]), parameter)


def run(piece: Piece, reading: Reading, data: Sample, settings: Settings) -> Run:
    done = _run(piece, reading, data, settings, settings.steps)
    if isinstance(done.error, ZeroDivisionError) and settings.steps and piece.step_loops:
        # Such as `if i % (steps // 10) == 0`: ask for many steps, and cut the loop short.
        return _run(piece, reading, data, settings._replace(steps=10_000), settings.steps, 0)
    return done


def _run(
    piece: Piece, reading: Reading, data: Sample, settings: Settings, most: Any, spare: int = 2
) -> Run:
    model, takes, passes = None, reading.takes, 0
    if piece.fitted:
        model, own = piece.fitted(data)
        data = data if takes & {"theta", "w"} else own
    values = arguments(piece, reading, data, settings)
    placed: dict[str, Namespace] = {"call": {}, "init": {}, "global": {}}
    for parameter in piece.parameters:
        if parameter.name in values:
            placed[parameter.place][parameter.name] = values[parameter.name]
    if most is not None and "steps" in takes:
        most += spare  # so that a loop which ignores its count shows it

    variables: Namespace = {}
    running: dict[str, list[float]] = {name: [] for name in piece.running_costs}

    def _enough() -> bool:
        nonlocal passes
        passes += 1
        for name in piece.running_costs if passes > 1 else ():
            frame = sys._getframe(1)
            values = numbers(frame.f_locals.get(name, space.get(name) if piece.is_loose else None))
            if values is not None and values.size == 1 and values.item() not in running[name]:
                running[name].append(values.item())
        if most is None or passes <= most:
            return False
        if piece.returns_from_loop:  # so it will return nothing, and its variables must serve
            variables.update(sys._getframe(1).f_locals)
        return True

    def _setting(meaning: str, own: Any) -> Any:
        value = getattr(settings, meaning)
        return own if meaning in takes or value is None else value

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
        repeats = settings.steps if takes_one_step and settings.steps else 1
        return [method(**placed["call"]) for _ in range(repeats)][-1]

    space = piece.namespace
    outside = {name: deepcopy(space.get(name)) for name in piece.outputs if not piece.is_loose}
    outside |= dict.fromkeys(piece.outputs if piece.is_loose else ())
    outside |= {name: deepcopy(value) for name, value in piece.generators.items()}
    outside |= piece.fixed | placed["global"] | {ENOUGH: _enough, SETTING: _setting}
    if "round" not in space:
        outside["round"] = _unrounded
    if piece.is_random:
        np.random.seed(0)
        random.seed(0)
    m, p = data.design.shape
    limit = 200_000 if most is None else 2_000 + (most + 1) * m * (40 + 8 * p * p)
    with given(space, outside):
        outcome = watch(_call, space, limit)
        left = {name: space.get(name) for name in piece.outputs}
    left |= {
        k: v for k, v in placed["call"].items() if reading.meanings[k] in ("theta", "w", "as seen")
    }
    left |= getattr(model, "__dict__", {})
    value = outcome.value
    if value is None and variables:
        results = tuple(variables.get(name) for name in max(piece.returned.values(), key=len))
        value = results if len(results) > 1 else results[0]
    outputs = {} if outcome.error else _outputs(piece, value, left)
    return Run(value, outputs, outcome.error, outcome.borrowed, model, data, running)


def _with_arguments(function: Any, values: Namespace) -> Any:
    """By position as far as that goes, since a decorator may take no keywords."""
    code = getattr(plain(function), "__code__", None)
    order = (
        code.co_varnames[: code.co_argcount] if code and not isinstance(function, partial) else ()
    )
    first = list(takewhile(values.__contains__, order))
    return function(*map(values.get, first), **{k: v for k, v in values.items() if k not in first})


def _unrounded(value: Any, digits: int | None = None) -> Any:
    """Results are often rounded for show, which is no mistake."""
    return value if digits else round(value)


def predictions(piece: Piece, reading: Reading, model: Any, data: Sample) -> Run:
    """What a fitted model gives for the rows of `data`."""
    X = argument("X", reading.layout, data, piece, {"X"})
    predict = getattr(model, piece.predict)

    def _action() -> Any:
        """A method whose parameter is named as one row may take no more."""
        if next(iter(inspect.signature(predict).parameters)) not in ("x", "row", "sample"):
            return predict(X)
        try:
            whole = predict(X)
        except (TypeError, ValueError, IndexError):
            whole = None
        return whole if dimensions(whole) else [predict(row) for row in X]

    with given(piece.namespace, {SETTING: lambda meaning, own: own, ENOUGH: lambda: False}):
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


def picks(done: Run, reading: Reading) -> list[Pick]:
    """Where the coefficients may be. What is returned is preferred, and a history comes last."""
    for from_history, is_returned in ((False, True), (True, True), (False, False), (True, False)):
        outputs = {
            key: each
            for key, each in done.outputs.items()
            if each.is_returned == is_returned and not names.is_cost(each.name)
        }
        if reading.role == "gradient":  # which is always returned
            outputs = {k: each for k, each in done.outputs.items() if each.is_returned}
        if found := sorted(_picks(outputs, done, reading, from_history), key=lambda p: p[0]):
            return [pick for doubt, pick in found if doubt <= found[0][0] + 2][:4]
    return []


def _picks(
    outputs: Mapping[Any, Output], done: Run, reading: Reading, from_history: bool
) -> Iterator[tuple[float, Pick]]:
    n, layout = done.data.features.shape[1], reading.layout
    sizes = {key: each.values.size for key, each in outputs.items()}
    if from_history:
        sizes = {
            k: v.values[-1].size for k, v in outputs.items() if v.values.ndim and v.values.size
        }

    def doubt(key: Any, meaning: str) -> float:
        name = outputs[key].name
        if meaning in names.meanings(name) and not names.surely(name, "rate"):
            is_stray = reading.role == "fit" and names.is_derivative(name)
            return names.meanings(name)[meaning] / 2 + is_stray
        opposite = names.surely(name, "w" if meaning == "b" else "b") and meaning != "theta"
        is_other = names.surely(name, "X", "y", *SETTINGS, "centre", "spread", "predicted")
        return np.inf if opposite or is_other else 2

    single = [key for key, size in sizes.items() if size == 1]
    has_intercept = any(
        names.surely(outputs[k].name, "b") or outputs[k].name == "b" for k in single
    )
    found: list[tuple[float, Pick]] = []
    for key, size in sizes.items():
        if size == n + 1 and not (layout.ones == "given" and has_intercept):
            last = layout.intercept == "last"
            found.append((doubt(key, "theta"), Pick((key,), last, from_history)))
            if layout.ones == "inside" and "theta" not in reading.takes:
                found.append((doubt(key, "theta") + 1, Pick((key,), not last, from_history)))
        for b in (each for each in single if size == n and each != key):
            found.append((doubt(b, "b") + doubt(key, "w"), Pick((b, key), False, from_history)))
    for keys in permutations(single[:6], n + 1) if n in (2, 3) else ():
        total = sum(map(doubt, keys, ("b", "w", "w2", "w2")))
        found.append((total, Pick(keys, False, from_history)))
    return ((total, pick) for total, pick in found if total < np.inf)
