"""The checks of the exercises in the course's notebooks."""

import ast
from collections.abc import ValuesView
from typing import Any

import numpy as np

from gdreg.check.answers import numbers, shown
from gdreg.check.exercises import NAMES, Exercise, built_in
from gdreg.check.judge import Verdict, answered, judge
from gdreg.course.ipynb import functions
from gdreg.course.source import Asked, Task, sources, tasks
from gdreg.support.display import listed
from gdreg.support.errors import CheckFailed, InputError

_PROBLEMS = 8
_ZERO = 1e-9  # rounding may leave this much of an answer that is exactly 0


def answer(number: str, /, **given: Any) -> None:
    """Check the answers to an exercise in the course's notebooks, such as "3.2".

    It prints whether they are right or still blank, and raises AssertionError if one is wrong.

    >>> answer("1.1", paper_cost=...)
    Exercise 1.1 is waiting for paper_cost.
    """
    task = _task(number)
    if unknown := [name for name in given if name not in task.asked]:
        raise InputError(
            f"Exercise {number} asks for {listed(list(task.asked))}, not {unknown[0]}."
        )
    verdicts = {name: _verdict(task, name, given.get(name, ...)) for name in task.asked}
    right = [name for name, verdict in verdicts.items() if verdict.status == "passed"]
    blank = [name for name, verdict in verdicts.items() if verdict.status == "missing"]
    faults = [f"{name}: {verdicts[name].message}" for name in verdicts if name not in right + blank]

    so_far = f" Right so far: {listed(right)}." if right else ""
    if faults:
        raise CheckFailed("\n".join([f"Exercise {number} is not right yet.{so_far}", *faults]))
    if blank:
        print(f"Exercise {number} is waiting for {listed(blank)}.{so_far}")
    else:
        print(f"Exercise {number} is right.")


def _task(number: str) -> Task:
    for source in sources():
        if str(number).startswith(f"{int(source.name[:2])}."):
            for task in tasks(source):
                if task.number == str(number):
                    return task
    raise InputError(f'The course has no exercise {number!r} to check. Write it as in "3.2".')


def _verdict(task: Task, name: str, value: Any) -> Verdict:
    if value is ...:
        return Verdict("missing")
    if name in functions(task):
        verdict = judge(_exercise(task, name), value)
        return Verdict("missing") if verdict.cause == "not written yet" else verdict
    fault = _value_fault(task.asked[name], value)
    return Verdict("failed", fault) if fault else Verdict("passed")


def _exercise(task: Task, name: str) -> Exercise:
    if name.removeprefix("my_") in NAMES:
        return built_in(name.removeprefix("my_"))
    definition = functions(task)[name]
    namespace: dict[str, Any] = {"np": np}
    exec(ast.unparse(definition), namespace)
    parameters = [each.arg for each in definition.args.args]
    problems = []
    for seed in range(_PROBLEMS):
        arguments = eval(task.asked[name].examples, {"np": np, "rng": np.random.default_rng(seed)})
        problems.append(dict(zip(parameters, arguments, strict=True)))
    return answered(name, namespace[name], problems)


def _value_fault(asked: Asked, value: Any) -> str:
    """What is wrong with a value, without giving the right one away. Empty if it is right."""
    if isinstance(asked.right, bool):
        if not isinstance(value, bool | np.bool_):
            return "Answer with True or False."
        if value == asked.right:
            return ""
        return " ".join([f"It is not {value}.", *(hint for _, hint in asked.hints)])

    right, got = np.array(asked.right, float), numbers(_in_order(value))
    if got is None or got.size != right.size:
        wanted = "one number" if right.size == 1 else f"{right.size} numbers"
        found = f"a {type(value).__name__}" if got is None else f"{got.size:,}"
        return f"It should be {wanted} ({asked.about}), but you gave {found}."
    got = got.reshape(right.shape)
    if _near(got, right, asked.within):
        return ""
    return f"It is not {shown(got, 6)}. {_hint(asked, got)}"


def _in_order(value: Any) -> Any:
    """Several results may have been gathered in a dict."""
    if isinstance(value, dict):
        value = value.values()
    return list(value) if isinstance(value, ValuesView) else value


def _hint(asked: Asked, got: Any) -> str:
    right = np.array(asked.right, float)
    for wrong, hint in asked.hints:
        if _near(got, np.array(wrong, float), max(asked.within, 0.01)):
            return str(hint)
    if _near(-got, right, asked.within):
        return "Check the sign."
    if _near(np.flip(got), right, asked.within):
        return "Check the order."
    if asked.within and _near(got, right, 10 * min(asked.within, 0.005)):
        return "It is close. If you rounded, keep more digits."
    if right.ndim:
        good = [_near(*pair, asked.within) for pair in zip(got, right, strict=True)]
        if any(good):
            return f"The first that is wrong is number {good.index(False) + 1} of {len(good)}."
    return f"It should be {asked.about}."


def _near(got: Any, right: Any, within: float) -> bool:
    return bool(np.allclose(got, right, rtol=within, atol=_ZERO))
