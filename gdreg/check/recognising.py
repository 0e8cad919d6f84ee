"""An exercise from a right function alone: its convention is read off it, and problems are made."""

from typing import Any

from gdreg.check.conventions.calling import Settings, arguments, new_rows
from gdreg.check.conventions.examine import Attempt, description
from gdreg.check.conventions.layouts import argument, sample
from gdreg.check.conventions.pieces import Piece
from gdreg.check.conventions.session import right_reading
from gdreg.check.exercises import Exercise, Helper, Problem
from gdreg.check.judge import answered

_PROBLEMS = 8
_NEW_ROWS = "new rows"


def recognise(function: Any, seed: int) -> Exercise | None:
    """None unless it is a function or a class that gdreg can read, and right in some convention."""
    found = right_reading(function.__name__, function)
    if not found or (found[0].owner and not found[0].predict):
        return None
    piece, attempt = found
    meanings = attempt.reading.meanings
    if any(p.place == "global" and meanings[p.name] != "default" for p in piece.parameters):
        return None
    problems = [_problem(piece, attempt, number, seed) for number in range(_PROBLEMS)]
    convention: dict[str, Any] = {
        "role": attempt.reading.role,
        "words": description(piece, attempt).partition(": ")[2],
        "meanings": {name: meanings[name] for name in problems[0] if name in meanings},
        "layout": list(attempt.reading.layout[:6]),
    }
    if piece.owner:
        places = {each.name: each.place for each in piece.parameters}
        first, second = ([k for k in problems[0] if places.get(k) == p] for p in ("init", "call"))
        convention["methods"] = [["__init__", first], [piece.predict, [_NEW_ROWS]]]
        if piece.function.__name__ != "__init__":
            convention["methods"].insert(1, [piece.function.__name__, second])
    return answered(function.__name__, function, problems, convention)


def _problem(piece: Piece, attempt: Attempt, number: int, seed: int) -> Problem:
    reading = attempt.reading
    data = sample(number, reading.layout.features, seed=seed)
    if reading.layout.X == "single":
        data = data._replace(features=data.features[:1], y=data.y[:1])
    rate = round((0.05 + 0.01 * number) / len(data.y), 4)
    settings = Settings(10 + 3 * number, rate, 2 + number % 3, penalty=0.5 * (number % 4))
    values = arguments(piece, reading, data, settings)
    problem = {each.name: values[each.name] for each in piece.parameters if each.name in values}
    called = [each for each in piece.parameters if each.place == "call"]
    while called and called[-1].name not in values:
        called.pop()
    for each in called:  # these are passed by position, so a default among them is written out
        value = problem.pop(each.name, each.default)
        problem[each.name] = Helper(getattr(value, "__name__", "")) if callable(value) else value
    if piece.predict:
        problem[_NEW_ROWS] = argument("X", reading.layout, new_rows(data), piece, {"X"})
    return problem
