"""From a function that failed to a message about why. Each claim rests on a run of the function."""

import inspect
from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any

import numpy as np

from gdreg.check import exercises
from gdreg.check.answers import (
    Hint,
    Subject,
    after,
    convention,
    is_right,
    numbers,
    parts,
    sentence,
    shown,
)
from gdreg.check.diagnosis.lookalikes import lookalike
from gdreg.check.diagnosis.paths import descent_cause, epoch_cause
from gdreg.check.diagnosis.probes import cause, constant
from gdreg.check.diagnosis.ratios import ratio
from gdreg.check.exercises import Problem, as_floats, parameters, solution
from gdreg.check.running import SHORT_LIMIT, Endless, Outcome, call, mishap
from gdreg.check.student import home
from gdreg.support.display import listed

Function = Callable[..., Any]
_COLUMN = convention("vectors are columns, of shape (n, 1)", "they are flat, of shape (n,)")


def diagnose(name: str, function: Function) -> list[str]:
    """Sentences on what the function does. Those that are short of a cause are hints."""
    try:
        inspect.signature(function).bind(*parameters(name))
    except TypeError as error:
        return [f"It cannot be called as {exercises.signature(name)}: {error}."]
    problems = list(map(as_floats, exercises.problems(name)))
    outcomes = []
    for problem in problems:
        outcomes.append(outcome := call(function, problem))
        if isinstance(outcome.error, Endless):
            return [f"It {mishap(outcome.error, home(function))}"]
        if outcome.borrowed:
            return [f"It calls gdreg's own {outcome.borrowed}. Write the calculation yourself."]
    found = _changes(outcomes)
    right = [is_right(name, a, b.value) for a, b in zip(problems, outcomes, strict=True)]
    if all(right):
        return found or _dtypes(name, function)
    failed = [pair for pair in zip(problems, outcomes, strict=True) if pair[1].error]
    form = next(filter(None, (_form(name, outcome.value) for outcome in outcomes)), None)
    if failed:
        problem, outcome = failed[0]
        assert outcome.error
        what = mishap(outcome.error, home(function))
        found.append(after("It", what) if isinstance(what, Hint) else f"It {what}")
        if isinstance(outcome.error, NotImplementedError | NameError):
            return found
        found.append(Hint("", f"In that call {_sizes(problem)}."))
    elif form:
        return [*found, form]
    elif memory := _memory(function, problems[0], name):
        return [*found, memory]
    said = Hint() if failed else _values(name, function, problems)
    expects = _expectation(name, function, problems)
    if expects and "broadcasts" in said:
        expects = "Columns are another convention; in this assignment vectors are flat."
    elif expects:
        said = ""  # what the function expects explains its values too
    found += [said, expects or "", Hint("", _only_some(problems, right) or "")]
    return list(filter(None, found))


def _changes(outcomes: list[Outcome]) -> list[str]:
    changed = list(dict.fromkeys(name for outcome in outcomes for name in outcome.changed))
    text = f"It changes its argument {listed(changed)}, so the caller's array is altered."
    return [f"{text} Work on a copy, or build a new array."] if changed else []


def _dtypes(name: str, function: Function) -> list[str]:
    """Right on float64, so the fault is with another dtype."""
    for problem in exercises.problems(name):
        outcome = call(function, problem)
        if outcome.changed:
            return _changes([outcome])
        if not is_right(name, problem, outcome.value):
            kinds = {getattr(value, "dtype", np.dtype(float)).name for value in problem.values()}
            if "int64" not in kinds:
                return ["It is right on float64 data but not on the same numbers as float32."]
            fact = "It is right on floats but not on the same numbers as integers."
            if outcome.error:
                return [fact, f"There it {mishap(outcome.error, home(function))}"]
            guess = (
                "Look for results stored in an integer array, such as a copy of an argument or "
                "zeros_like of one: that cuts off their fractions."
            )
            return [Hint(fact, guess)]
    return [
        "It gives different answers to the same call: it is random, or remembers earlier calls."
    ]


def _form(name: str, value: Any) -> str | None:
    """A result that is not made of numbers, or of the right number of parts."""
    if value is None:
        return "It returns None: the return statement is missing (print does not return)."
    if value is Ellipsis:
        return "It is not written yet: it returns `...`."
    pieces = parts(name, value)
    if name == "gradient_descent" and len(pieces) != 2:
        count = "one thing" if len(pieces) == 1 else f"{len(pieces)} things"
        return f"It returns {count}; it should return two, the pair (theta, costs)."
    for piece in pieces:
        if numbers(piece) is None:
            if isinstance(piece, tuple) and name not in ("gradient_descent", "simple_regression"):
                return f"It returns a tuple of {len(piece)} things; return only the one asked for."
            kind = type(piece).__name__
            brackets = " Is a call missing its brackets?" if callable(piece) else ""
            return f"It returns a {kind} that is not made of real numbers of one shape.{brackets}"
    return None


def _memory(function: Function, problem: Problem, name: str) -> str | None:
    first, *later = (
        [numbers(piece) for piece in parts(name, call(function, problem).value)] for _ in range(3)
    )
    if all(repr(first) == repr(again) for again in later):
        return None
    if name == "sgd_epoch":
        ours = convention("the function shuffles or samples the rows", "they are taken as given")
        return f"The same call gives another theta each time, as if rows were shuffled. {ours}"
    return Hint(
        "The same call gives a different answer each time.",
        "It is random, or keeps something between calls, as a global or a default list does.",
    )


def _sizes(problem: Problem) -> str:
    return listed(
        [f"{k} has shape {v.shape}" if np.ndim(v) else f"{k} is {v}" for k, v in problem.items()]
    )


def _subject(name: str, noun: str, function: Function, problems: list[Problem], i: int) -> Subject:
    """Part `i` of the result. A column or a 1 x 1 array is read as what it plainly stands for."""

    def right(problem: Problem) -> Any:
        return np.array(parts(name, solution(name)(**problem))[i])

    def yours(problem: Problem) -> Any:
        pieces = parts(name, call(function, problem).value)
        values = numbers(pieces[i]) if i < len(pieces) else None
        if values is None:
            return np.array(np.nan)
        if values.ndim == 2 and 1 in values.shape and name != "standardize":
            values = values.ravel()
        return values.reshape(()) if values.size == 1 and i == 0 else values

    return Subject(name, noun, yours, right, problems).measured()


def _values(name: str, function: Function, problems: list[Problem]) -> str:
    """The cause of wrong numbers or shapes, or failing that a hint."""
    nouns = ["theta", "costs"] if name == "gradient_descent" else ["the result"]
    subjects = [_subject(name, noun, function, problems, i) for i, noun in enumerate(nouns)]
    main, shapes = subjects[0], []
    for each, piece in zip(subjects, parts(name, call(function, problems[0]).value), strict=False):
        got, expected = np.shape(piece), np.shape(each.expected[0])
        if got != expected:
            wanted = f"shape {expected}" if expected else "a single number"
            has = f"has shape {got}" if got else "is a single number"
            shapes.append(sentence(f"{each.noun} {has} where it should be {wanted}."))
    if all(each.equals(each.expected) for each in subjects):
        fact = " ".join(["The values are right, but not the shape.", *shapes])
        if np.ndim(main.expected[0]):
            return after(fact, _COLUMN)
        return f"{fact} Take the number out of the array."
    if name == "gradient_descent" and subjects[1].equals(main.expected):
        return "It returns (costs, theta); the order should be (theta, costs)."
    if name == "gradient_descent":
        found = descent_cause(*subjects)
    elif name == "sgd_epoch":
        found = epoch_cause(main)
    elif main._replace(got=[np.diag(each) if each.ndim == 2 else 0 for each in main.got]).equals(
        main.expected
    ):
        found = lookalike(main) or "The right values are on the diagonal of that matrix."
    else:
        found = lookalike(main) or (_by_parts(main) if main.has_right_shape else cause(main))
    if main.has_right_shape or not shapes:
        return found or Hint()
    return after(shapes[0], found or Hint())


def _by_parts(main: Subject) -> str:
    """Where an answer has parts with formulas of their own, the wrong part is probed alone."""
    if main.name == "simple_regression":
        slope = main.part("slope", "the slope", 1)
        if not slope.equals(slope.expected):
            return cause(slope)
        return after("The slope is right.", cause(main.part("intercept", "the intercept", 0)))
    if main.name == "r_squared":
        yours, right = (lambda a: 1 - main.yours(a)), (lambda a: 1 - main.right(a))
        share = Subject("share", "the fraction for SSE/SST", yours, right, main.problems).measured()
        return constant(main) or ratio(main) or lookalike(share) or ratio(share) or cause(main)
    if main.name == "standardize":
        ones = main.part("ones", "column 0", np.s_[:, 0])
        features = main.part("features", "the scaled data", np.s_[:, 1:])
        if ones.equals(ones.expected):
            return cause(features)
        value = shown(max(ones.got[0], key=lambda entry: entry != 1))
        fact = f"Column 0 comes back with {value} in it, but the ones should stay ones."
        if features.equals(features.expected):
            return Hint(fact, "Either the column of ones is scaled too, or it is not copied over.")
        return after(fact, cause(features))
    return cause(main)


def _calls(
    name: str, theirs: tuple[str, ...]
) -> Iterator[tuple[str, Callable[[Problem], Problem]]]:
    """Other ways to pass the same problem to a function whose parameters are named `theirs`."""

    def reshaped(change: Callable[[Any], Any], *names: str) -> Callable[[Problem], Problem]:
        return lambda a: {k: change(v) if k in names else v for k, v in a.items()}

    def reordered(order: tuple[str, ...]) -> Callable[[Problem], Problem]:
        return lambda a: {k: a[k] for k in order}

    given = parameters(name)
    for order in list(permutations(given))[1:] if theirs[: len(given)] != given else ():
        text = f"It takes its arguments in the order ({', '.join(order)}), but is called as "
        yield f"{text}{exercises.signature(name)}.", reordered(order)
    for names in (["theta"], ["y"], ["x"], ["theta", "y"], ["x", "y"], ["y", "predicted"]):
        if set(names) <= set(given):
            text = f"It is right only when given {listed(names)} in column shape. {_COLUMN}"
            yield text, reshaped(lambda v: v[:, None], *names)
    if "X" in given:
        ones = convention("the function adds the ones itself", "X already has its column of ones")
        text = after("It is right only for an X without ones.", ones)
        yield text, reshaped(lambda X: X[:, 1:], "X")
        rows = convention("each example is a column of X", "each example is a row")
        yield f"It is right only for X transposed. {rows}", reshaped(np.transpose, "X")


def _expectation(name: str, function: Function, problems: list[Problem]) -> str | None:
    def works(problem: Problem, passed: Problem) -> bool:
        return is_right(name, problem, call(function, passed, SHORT_LIMIT).value, flatten=True)

    if all(works(problem, problem) for problem in problems[:3]):
        return None
    calls = _calls(name, tuple(inspect.signature(function).parameters))
    return next((text for text, way in calls if all(works(a, way(a)) for a in problems[:3])), None)


def _only_some(problems: list[Problem], right: list[bool]) -> str | None:
    widths = [problem["X"].shape[1] if "X" in problem else None for problem in problems]
    good = {width for width, passed in zip(widths, right, strict=True) if passed}
    if sum(right) > 1 and len(good) == 1 and right == [width in good for width in widths]:
        return f"It is right only when X has {good.pop()} columns, but must work for any number."
    return None


def small_case(name: str, function: Function) -> str:
    """The smallest problem on which the function is wrong, with both answers."""
    for problem in [*exercises.small_problems(name), *exercises.problems(name)]:
        outcome = call(function, problem)
        if isinstance(outcome.error, Endless):
            break
        if not outcome.error and not is_right(name, problem, outcome.value):
            given = ", ".join(f"{key} = {shown(value)}" for key, value in problem.items())
            expected, got = shown(solution(name)(**problem)), shown(outcome.value)
            return f"Try this by hand: with {given}, expected {expected} but received {got}."
    return ""
