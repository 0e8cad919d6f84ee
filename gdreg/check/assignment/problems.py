"""From a solution file to an assignment: problems for each marked function, and their answers."""

import inspect
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gdreg.check.answers import is_right, same
from gdreg.check.assignment.records import Assignment, Question, fingerprint
from gdreg.check.assignment.solution import Setting, failure, running, settings
from gdreg.check.assignment.stored import decoded, encoded
from gdreg.check.exercises import NAMES, Arguments, Exercise, Helper, built_in
from gdreg.check.judge import answered, passes
from gdreg.check.recognising import recognise
from gdreg.check.running import LINE_LIMIT, Endless, call
from gdreg.support.errors import InputError

# Students see the problems of the first seed in checks.json. Marking uses the second.
PRACTICE, MARKING = 1, 2
PROBLEMS = 12  # that `examples` is asked for

_SEED_IT = "Take the seed as an argument, or fix it inside the function."


class Unfit(Exception):
    """Why a function cannot be an exercise, worded to follow its name."""


def read_solution(path: Path, seed: int) -> Assignment:
    path = path.resolve()
    questions = {}
    try:
        with running(path) as namespace:
            for setting in settings(namespace):
                name = setting.name
                exercise = _exercise(setting, namespace, seed, path)
                _refuse_unfit(exercise, namespace[name], path)
                questions[name] = Question(exercise, setting.points, setting.forbid)
        # Random numbers that are drawn as the file loads show only in a second run of it.
        with running(path) as namespace:
            for name, question in questions.items():
                _refuse_unfit(question.exercise, namespace[name], path)
    except Unfit as reason:
        raise InputError(f"In {path.name}, {name} {reason}") from reason
    if not questions:
        raise InputError(
            f"{path.name} has no exercise. Put @gdreg.check.exercise(points=...) above each "
            "function or class that the students are to write."
        )
    return Assignment(questions, fingerprint(path), path)


def without_references(assignment: Assignment) -> Assignment:
    """The problems and answers alone, which can be sent to another process."""
    return _with(assignment, dict.fromkeys(assignment.questions))


def with_references(assignment: Assignment) -> Assignment:
    exercises = assignment.exercises.values()
    if assignment.solution is None or all(each.is_built_in for each in exercises):
        return assignment
    with running(assignment.solution) as namespace:
        return _with(assignment, namespace)


def _with(assignment: Assignment, references: Mapping[str, Any]) -> Assignment:
    questions = dict(assignment.questions)
    for name, question in questions.items():
        if not question.exercise.is_built_in:
            exercise = question.exercise._replace(reference=references[name])
            questions[name] = question._replace(exercise=exercise)
    return assignment._replace(questions=questions)


def _exercise(setting: Setting, namespace: dict[str, Any], seed: int, path: Path) -> Exercise:
    name, function = setting.name, namespace[setting.name]
    if setting.examples is None:
        if recognised := _recognised(name, function, seed):
            return recognised
        raise Unfit(
            "is not a calculation that gdreg recognises, or is not a right one, so gdreg cannot "
            "make problems for it. Give it examples=lambda rng: (the arguments of one call)."
        )
    problems, methods = [], None
    for i in range(PROBLEMS):
        random = np.random.default_rng([seed, zlib.crc32(name.encode()), i])
        try:
            given = setting.examples(random)
        except Exception as error:
            raise Unfit(f"has examples that raise {failure(error, path)}") from error
        if inspect.isclass(function):
            problem, methods = _calls(function, given)
        else:
            problem = _bound(function, given)
        problems.append({key: _by_name(value, namespace) for key, value in problem.items()})
    _refuse_poor_examples(problems)
    # As checks.json gives them back, with NumPy's single numbers turned into Python's.
    problems = decoded(encoded(problems))
    try:
        exercise = answered(name, function, problems, {"methods": methods} if methods else None)
    except (Exception, SystemExit) as error:
        raise Unfit(f"fails on its own examples, with {failure(error, path)}") from error
    if not methods:
        return exercise
    compared = [method for method, _ in methods[1:] if _gives_a_result(exercise, method)]
    return answered(name, function, problems, {"methods": methods, "compared": compared})


def _gives_a_result(exercise: Exercise, method: str) -> bool:
    """Unlike a `fit` that returns the model itself, or nothing."""
    kind: Any = exercise.reference
    alone = exercise._replace(convention={"methods": exercise.methods, "compared": [method]})
    value = call(alone, kind, exercise.problems[0]).value
    return value is not None and not isinstance(value, kind)


def _recognised(name: str, function: Any, seed: int) -> Exercise | None:
    if name in NAMES and not inspect.isclass(function):
        own = built_in(name, seed)
        parameters = tuple(inspect.signature(function).parameters)
        if parameters == tuple(own.parameters) and passes(own, function):
            return own
    return recognise(function, seed)


def _bound(function: Any, given: Any) -> Arguments:
    """A tuple is the arguments in order, a dict has them by name, and anything else is the one."""
    signature = inspect.signature(function)
    by_name = isinstance(given, dict) and given.keys() <= signature.parameters.keys()
    try:
        if by_name:
            bound = signature.bind(**given)
        else:
            bound = signature.bind(*given) if isinstance(given, tuple) else signature.bind(given)
    except TypeError as error:
        raise Unfit(
            f"cannot be called with its examples: {error}. Return the arguments as a tuple."
        ) from error
    last = max(map(list(signature.parameters).index, bound.arguments), default=-1)
    passed = list(signature.parameters.values())[: last + 1]
    if any(each.kind not in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD) for each in passed):
        raise Unfit("has examples that fill *args or a keyword-only parameter. Use plain ones.")
    return {each.name: bound.arguments.get(each.name, each.default) for each in passed}


def _calls(kind: type, given: Any) -> tuple[Arguments, list[Any]]:
    """For a class: all the arguments, and each method to call with the names of its own."""
    names = given.keys() if isinstance(given, dict) else set()
    if not names - {"__init__"} or not all(callable(getattr(kind, str(n), None)) for n in names):
        raise Unfit(
            "is a class, so its examples must give the arguments of each of its methods to call, "
            'as in {"__init__": (0.1,), "fit": (X, y), "predict": (X_new,)}.'
        )
    problem: Arguments = {}
    methods = []
    for method, arguments in ({"__init__": ()} | given).items():
        # Binding to any object leaves `self` out of the signature.
        called = (
            kind if method == "__init__" else inspect.getattr_static(kind, method).__get__(kind)
        )
        bound = _bound(called, arguments)
        keys = [f"{key} (for {method})" if key in problem else key for key in bound]
        problem |= zip(keys, bound.values(), strict=True)
        methods.append([method, keys])
    return problem, methods


def _by_name(value: Any, namespace: dict[str, Any]) -> Any:
    """One of the file's functions, as an argument, stands for the student's of the same name."""
    name = getattr(value, "__name__", "") if inspect.isfunction(value) else ""
    return Helper(name) if name and namespace.get(name) is value else value


def _refuse_poor_examples(problems: list[Arguments]) -> None:
    first, *others = problems
    if any(list(each) != list(first) for each in others):
        raise Unfit("has examples that do not always give the same number of arguments.")
    _refuse_unstorable(problems, "has examples that give")
    if all(same(each, first, 0) for each in others):
        raise Unfit(
            "has examples that are always the same, so one copied answer would pass. "
            "Draw them from rng."
        )


def _refuse_unstorable(values: Any, what: str) -> None:
    try:
        encoded(values)
    except TypeError as error:
        raise Unfit(
            f"{what} {error}. An exercise takes and returns numbers, text, arrays and data "
            "frames, and lists, tuples and dicts of those."
        ) from error


def _refuse_unfit(exercise: Exercise, function: Any, path: Path) -> None:
    """The solution must pass its own check, or no student could."""
    _refuse_unstorable(list(exercise.answers), "returns")
    if all(answer is None for answer in exercise.answers):
        raise Unfit("returns nothing, so there is no answer to compare.")
    for problem, answer in zip(exercise.problems, exercise.answers, strict=True):
        outcome = call(exercise, function, problem)
        if isinstance(outcome.error, Endless):
            raise Unfit(f"runs over {LINE_LIMIT:,} lines in one call. Make its examples smaller.")
        if outcome.error:
            raise Unfit(f"fails when it is called again, with {failure(outcome.error, path)}")
        if not is_right(problem, answer, outcome.value):
            raise Unfit(f"is random: two calls with the same arguments differ. {_SEED_IT}")
    if all(_is_undefined(encoded(answer)) for answer in exercise.answers):
        raise Unfit("gives NaN or infinity on every one of its examples, as wrong code would.")


def _is_undefined(stored: Any) -> bool:
    if isinstance(stored, dict):
        return "float" in stored or _is_undefined(next(iter(stored.values())))
    return isinstance(stored, list) and bool(stored) and all(map(_is_undefined, stored))
