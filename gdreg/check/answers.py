"""Reading what a function returned, holding it against the right answer, and writing it down."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.exercises import Problem, solution
from gdreg.check.reference import Array

TOLERANCE = 1e-6  # relative; admits any order of summation, and a guard such as std + 1e-8


def numbers(value: Any) -> Array | None:
    """`value` as floats, or None if it is anything but real numbers in a regular shape."""
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":
            return np.array([float(item + 0) for item in array.flat]).reshape(array.shape)
        return array.astype(float) if array.dtype.kind in "iuf" else None
    except (TypeError, ValueError, OverflowError):
        return None


def close(got: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    if got is None or np.shape(got) != np.shape(expected) or not np.size(got):
        return False
    size = np.abs(expected).max()
    return bool(np.isfinite(size) and np.abs(got - expected).max() <= tolerance * size + 1e-12)


def parts(name: str, value: Any) -> list[Any]:
    """The separate things returned: two for gradient_descent, otherwise one."""
    return (
        list(value) if name == "gradient_descent" and isinstance(value, tuple | list) else [value]
    )


def is_right(name: str, problem: Problem, value: Any, flatten: bool = False) -> bool:
    single = any(getattr(argument, "dtype", None) == np.float32 for argument in problem.values())
    got, expected = parts(name, value), parts(name, solution(name)(**problem))
    return len(got) == len(expected) and all(
        close(flat(yours) if flatten else yours, np.array(right), 2e-3 if single else TOLERANCE)
        for yours, right in zip(map(numbers, got), expected, strict=True)
    )


def flat(values: Array | None) -> Array | None:
    return None if values is None else values.squeeze()


class Subject(NamedTuple):
    """One quantity to probe: the student's version, the right one, and both on each problem."""

    name: str  # what it ought to be, which decides the mistakes that are looked for
    noun: str  # what a message calls it
    yours: Callable[[Problem], Any]  # gives NaN where the student's code gives no numbers
    right: Callable[[Problem], Any]
    problems: Sequence[Problem]
    got: Sequence[Any] = ()
    expected: Sequence[Any] = ()

    def measured(self) -> "Subject":
        got, expected = (list(map(side, self.problems)) for side in (self.yours, self.right))
        return self._replace(got=got, expected=expected)

    def equals(self, values: Sequence[Any]) -> bool:
        """Both may be undefined in the same places, if most problems leave numbers to compare."""
        compared = 0
        for got, other in zip(map(np.squeeze, self.got), map(np.squeeze, values), strict=True):
            finite = np.isfinite(got)
            if not np.array_equal(finite, np.isfinite(other)):
                return False
            if finite.any() and not close(got[finite], other[finite]):
                return False
            compared += finite.any()
        return compared >= 3

    @property
    def has_right_shape(self) -> bool:
        return list(map(np.shape, self.got)) == list(map(np.shape, self.expected))

    def part(self, name: str, noun: str, index: Any) -> "Subject":
        """The same subject, narrowed to some entries of each answer."""

        def narrowed(side: Callable[[Problem], Any]) -> Callable[[Problem], Any]:
            return lambda problem: whole[index] if np.ndim(whole := side(problem)) else whole

        got, expected = ([each[index] for each in side] for side in (self.got, self.expected))
        yours, right = narrowed(self.yours), narrowed(self.right)
        return Subject(name, noun, yours, right, self.problems, got, expected)


def shown(value: Any, digits: int = 7) -> str:
    """
    >>> shown((np.array([[1, 2.5]]), 1 / 3))
    '([[1, 2.5]], 0.3333333)'
    """
    if isinstance(value, tuple):
        return f"({', '.join(shown(item, digits) for item in value[:8])})"
    array = numbers(value)
    if array is None:
        return "None" if value is None else f"a {type(value).__name__}"
    if array.ndim == 0:
        return f"{round(float(array), 12) + 0.0:.{digits}g}"
    return f"[{', '.join(shown(item, digits) for item in array[:8])}{', ...' * (len(array) > 8)}]"


class Hint(str):
    """A symptom that is short of a cause, and perhaps a guess at one. The guess is dropped once
    the slip has been found in the source."""

    fact: str
    guess: str

    def __new__(cls, fact: str = "", guess: str = "") -> "Hint":
        hint = super().__new__(cls, f"{fact} {guess}".strip())
        hint.fact, hint.guess = fact, guess
        return hint


class Cause(str):
    """A cause, after the symptom that shows it. One of the two is dropped once the slip has been
    found in the source."""

    symptom: str
    cause: str

    def __new__(cls, symptom: str = "", cause: str = "") -> "Cause":
        both = super().__new__(cls, f"{symptom} {cause}")
        both.symptom, both.cause = symptom, cause
        return both


def after(fact: str, found: str) -> str:
    """`found` with a fact before it, and still a hint if it was one."""
    if isinstance(found, Hint):
        return Hint(f"{fact} {found.fact}".strip(), found.guess)
    if isinstance(found, Cause):
        return Cause(f"{fact} {found.symptom}", found.cause)
    return Cause(fact, found)


def convention(theirs: str, ours: str) -> str:
    return f"That is another convention, in which {theirs}. In this assignment {ours}."


def sentence(text: str) -> str:
    """Start with a capital, unless the first word is a name from the code."""
    return text if text.startswith(("theta", "costs")) else text[:1].upper() + text[1:]
