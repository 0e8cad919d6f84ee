"""Other things that a wrong answer may be. One is named only if it fits on every problem."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from gdreg.check import reference
from gdreg.check.answers import Hint, Subject, convention, sentence
from gdreg.check.diagnosis import wrong_fits, wrong_statistics
from gdreg.check.diagnosis.quantities import Quantities
from gdreg.check.diagnosis.ratios import find_law, glossed
from gdreg.check.exercises import Problem

_MISTAKES = wrong_fits.MISTAKES | wrong_statistics.MISTAKES
_PLACES = {0: "the nearest whole number", 1: "1 decimal place"} | {
    places: f"{places} decimal places" for places in range(2, 7)
}
# What may have been done to the right answer, whichever function it belongs to.
_ALTERED: list[tuple[str, Callable[[Any], Any]]] = [
    ("is the square of the right value: a square root is missing, or a square extra", np.square),
    ("is the square root of the right value: there is one root too many", np.sqrt),
    ("is the absolute value of the right one: the sign is lost", np.abs),
    ("is cut off at 0, though the right value can be negative", lambda v: np.maximum(v, 0)),
    ("is 1 divided by the right value: a fraction is upside down", lambda v: 1 / v),
    ("is 1 minus the right value", lambda v: 1 - v),
    ("is cut to whole numbers: int() does that, and so does an integer array", np.trunc),
    ("is rounded down to whole numbers: that is what // does", np.floor),
    *[
        (f"is rounded to {words}; return it unrounded", partial(np.round, decimals=places))
        for places, words in _PLACES.items()
    ],
    ("has the right entries in reverse order", lambda v: v[::-1]),
    ("has the right entries, but sorted", lambda v: np.sort(v, axis=0)),
    ("has the right entries, but sorted", lambda v: np.sort(v, axis=0)[::-1]),
    ("is transposed: rows and columns have changed places", np.transpose),
    ("is a running total of the right entries: a sum is never reset", lambda v: v.cumsum(axis=0)),
    ("is the sum of the right entries, which should stay separate", np.sum),
    ("is the mean of the right entries, which should stay separate", np.mean),
    ("has the sum of the right entries in every place", lambda v: np.full_like(v, v.sum())),
    ("is only the largest of the right entries", np.max),
    ("is only the position of the largest entry", lambda v: v[:].argmax()),
    ("is only the first entry: a return inside the loop does that", lambda v: v[0]),
    ("is only the last entry: each pass may overwrite the one before", lambda v: v[-1]),
    ("lacks the first entry: counting starts at 0", lambda v: v[1:]),
    ("lacks the last entry: a range may stop one short", lambda v: v[:-1]),
    ("lacks column 0, as the column of ones is dropped", lambda v: v[:, 1:]),
]
_INTERCEPT_LAST = convention("the intercept comes last", "it comes first")


def _on_other_input(subject: Subject) -> Iterator[tuple[str, Callable[[Problem], Any]]]:
    """The right calculation, done on something other than what was passed."""
    first, right = subject.problems[0], subject.right

    def changed(**edits: Callable[[Any], Any]) -> Callable[[Problem], Any]:
        return lambda a: right({k: edits[k](v) if k in edits else v for k, v in a.items()})

    def swapped(one: str, other: str) -> Callable[[Problem], Any]:
        return lambda a: right(a | {one: a[other], other: a[one]})

    arrays = [name for name in first if np.ndim(first[name])]
    for one, other in combinations(arrays, 2):
        if np.shape(first[one]) == np.shape(first[other]):
            yield f"The arguments {one} and {other} have swapped roles.", swapped(one, other)
    for name in arrays:
        yield f"It cuts {name} to whole numbers before using it.", changed(**{name: np.trunc})
        yield f"It uses {name} in reverse order.", changed(**{name: lambda v: v[::-1]})
        if np.ndim(first[name]) == 1:
            yield f"It sorts {name}, which breaks the pairing of rows.", changed(**{name: np.sort})
    if "y" in first and "theta" in first:
        yield "y is added to the predictions, not subtracted.", changed(y=np.negative)
    if "X" in first:
        bare = changed(X=lambda X: X[:, 1:], theta=lambda theta: theta[1:])
        yield "It leaves out column 0, the ones, and so the intercept.", bare
        doubled = changed(X=lambda X: np.column_stack([X[:, 0], X]))
        if subject.name == "normal_equation":
            yield "It adds a column of ones, but X already has one.", doubled
        yield "It standardizes X first; use X as it is given.", changed(X=reference.standardize)
        last = changed(theta=lambda theta: np.roll(theta, 1))
        yield f"It takes the last entry of theta as the intercept. {_INTERCEPT_LAST}", last


def _symptom(subject: Subject, text: str) -> Hint:
    fact, _, guess = text.partition(": ")
    return Hint(sentence(f"{subject.noun} {fact}."), sentence(f"{guess}.") if guess else "")


def _candidates(subject: Subject) -> Iterator[tuple[str, list[Any]]]:
    known = [Quantities(problem) for problem in subject.problems]
    sources: list[tuple[str, Callable[[Any], Any], Any]] = [
        *[(text, make, known) for text, make in _MISTAKES.get(subject.name, [])],
        *[(_symptom(subject, text), make, subject.expected) for text, make in _ALTERED],
        *[(text, make, subject.problems) for text, make in _on_other_input(subject)],
    ]
    for text, make, inputs in sources:
        try:
            values = [np.asarray(make(each), dtype=float) for each in inputs]
        except (ValueError, IndexError):
            continue  # this mistake cannot be made with these shapes
        is_zero = all(np.allclose(each, 0) for each in values)  # which would fit any lost value
        if not is_zero and not subject._replace(got=values).equals(subject.expected):
            yield text, values


def lookalike(subject: Subject) -> str | None:
    return next((text for text, values in _candidates(subject) if subject.equals(values)), None)


def scaled_lookalike(subject: Subject) -> str | None:
    """Two slips at once: one of the above, and a wrong factor."""
    for text, values in _candidates(subject):
        if (law := find_law(subject, values, thorough=False)) and law.constant > 0:
            return f"{text} Beyond that, {subject.noun} is off by a factor of {law}{glossed(law)}."
    return None
