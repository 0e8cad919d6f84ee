"""Experiments that need no list of mistakes: change the input, and watch the output."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gdreg.check.answers import Hint, Subject, after, close, sentence, shown
from gdreg.check.diagnosis.lookalikes import lookalike, scaled_lookalike
from gdreg.check.diagnosis.ratios import ratio
from gdreg.check.exercises import Problem
from gdreg.support.display import listed

_BY_ROW = ("X", "x", "y", "predicted")


def cause(subject: Subject) -> str:
    """What is wrong with the subject's values, from the first probe that can tell."""
    hint = Hint()
    for probe in (
        lookalike,
        constant,
        ratio,
        entries,
        offset,
        ignored,
        influence,
        scaled_lookalike,
        clue,
    ):
        found = probe(subject)
        if found and (not isinstance(found, Hint) or found.guess):
            return found
        hint = hint or Hint(found or "")
    return hint


def clue(subject: Subject) -> Hint:
    if not all(np.isfinite(values).all() for values in subject.got):
        return Hint(
            f"There is nan or inf in {subject.noun}.",
            "Look for a division by zero or the square root of a negative number.",
        )
    return Hint("", next(_broken_symmetries(subject), "") if subject.has_right_shape else "")


def entries(subject: Subject) -> str | None:
    """Some entries are right and the others are wrong, in the same places every time."""
    pairs = list(zip(subject.got, subject.expected, strict=True))
    if not subject.has_right_shape or not np.ndim(subject.got[0]):
        return None
    unit = "entry" if pairs[0][0].ndim == 1 else "column"
    first = 1 if subject.name == "features" else 0  # these are numbered as they are in X
    places: dict[str, Callable[[int], Any]] = {f"the last {unit}": lambda n: np.arange(n) == n - 1}
    for k in range(3):
        places[f"{unit} {k + first}"] = lambda n, k=k: np.arange(n) == k  # type: ignore[misc]
    places[f"{unit} 0 and {unit} 1"] = lambda n: np.arange(n) < 2
    wrong: list[Any] = [
        np.atleast_2d(~(abs(got - right) <= 1e-6 * abs(right).max())).any(axis=0)
        for got, right in pairs
    ]
    # A problem whose answer is all zeros, or all right, says nothing about places.
    telling = [mask for mask in wrong if mask.any()]
    for words, place in places.items():
        for chosen, verdict in ((True, "wrong"), (False, "right")):
            if len(telling) > 3 and all(
                np.array_equal(m, place(len(m)) == chosen) for m in telling
            ):
                noun = "it" if chosen else "each of the others"
                fact = f"Only {words} of {subject.noun} is {verdict}."
                found = _wrong_entries(subject, wrong, noun)
                return after(fact, found or Hint())
    return None


def _wrong_entries(subject: Subject, wrong: list[Any], noun: str) -> str | None:
    kept = [i for i, mask in enumerate(wrong) if mask.any()]
    got, expected = (
        [side[i][..., wrong[i]] for i in kept] for side in (subject.got, subject.expected)
    )
    if not any(values.any() for values in got):
        return Hint(sentence(f"{noun} is 0."), "Check the range of a loop or slice.")
    problems = [subject.problems[i] for i in kept]
    rest = subject._replace(noun=noun, problems=problems, got=got, expected=expected)
    return ratio(rest)


def offset(subject: Subject) -> str | None:
    if not subject.has_right_shape:
        return None
    gaps = np.concatenate(list(map(np.ravel, map(np.subtract, subject.got, subject.expected))))
    if not 0 < abs(gaps[0]) < np.inf or not np.allclose(gaps, gaps[0], rtol=1e-6, atol=0):
        return None
    way = "high" if gaps[0] > 0 else "low"
    return Hint(
        sentence(f"{subject.noun} is always {shown(abs(gaps[0]))} too {way}."),
        "Look for a constant that is added or left out, or a total that does not start at 0.",
    )


def _nudged(problem: Problem, names: list[str], where: Any = ...) -> Problem:
    """Other values in the named arguments, at `where`. The column of ones stays as it is."""
    nudged = dict(problem)
    for name in names:
        value = problem[name]
        if not np.ndim(value):
            nudged[name] = value + 1 if isinstance(value, int) else value * 0.7
            continue
        nudged[name] = value.copy()
        noise = np.random.RandomState(len(name) + value.ndim).uniform(1, 4, value.shape)
        nudged[name][where] += noise[where]
        if value.ndim == 2:
            nudged[name][:, 0] = value[:, 0]
    return nudged


def _deaf(subject: Subject, index: int, names: list[str], where: Any = ...) -> bool:
    """Whether a change that moves the right answer leaves the student's exactly as it was."""
    nudged = _nudged(subject.problems[index], names, where)
    moved = not close(subject.right(nudged), subject.expected[index])
    return moved and close(subject.yours(nudged), subject.got[index], 1e-13)


def constant(subject: Subject) -> str | None:
    if not all(_deaf(subject, i, list(subject.problems[i])) for i in (0, 4, 7)):
        return None
    return Hint(
        sentence(
            f"{subject.noun} stays {shown(subject.got[0])} when the arguments' values change."
        ),
        "The answer is hard-coded, or they are lost on the way to it.",
    )


def ignored(subject: Subject) -> str | None:
    names = list(subject.problems[0])
    unused = [name for name in names if all(_deaf(subject, i, [name]) for i in (0, 4, 7))]
    if unused:
        return Hint(
            f"Changing {listed(unused)} has no effect on {subject.noun}.",
            "It is never used, or a hard-coded value or another variable is used in its place.",
        )
    return None


def influence(subject: Subject) -> str | None:
    """Which rows of the data, columns of X and entries of theta reach the result."""
    data = [name for name in _BY_ROW if name in subject.problems[0]]
    searches = [("row", data), *[("row", [name]) for name in data]]
    for unit, names in [*searches, ("column", ["X"]), ("entry", ["theta"])]:
        if names[0] not in subject.problems[0]:
            continue
        used, unused = _reach(subject, 7, unit, names)
        # Scattered places would be rounding next to a huge term, not a loop or a slice.
        regular = min(len(set(np.diff(each))) for each in (used, unused)) <= 1
        if used and unused and regular and all(_reach(subject, 4, unit, names)):
            last, few = max(used + unused), min(unused, used, key=len)
            words = listed([f"the last {unit}" if k == last else f"{unit} {k}" for k in few])
            if len(few) > 2 and few == list(range(few[0], few[-1] + 1)):
                words = f"{unit.replace('y', 'ie')}s {few[0]} to {few[-1]} (of {last + 1})"
            verb = "has" if len(few) == 1 else "have"
            fact = f"only {words} {verb} any" if few is used else f"{words} {verb} no"
            return Hint(
                f"In {listed(names)}, {fact} effect on {subject.noun}.",
                "Check the range of each loop or slice, each index, and what is inside the loop.",
            )
    return None


def _reach(subject: Subject, index: int, unit: str, names: list[str]) -> list[list[int]]:
    """The rows, columns or entries that matter on one problem, and those that wrongly do not."""
    shape = subject.problems[index][names[0]].shape
    places = range(1, shape[1]) if unit == "column" else range(shape[0])
    unused = [
        k for k in places if _deaf(subject, index, names, np.s_[:, k] if unit == "column" else k)
    ]
    return [[k for k in places if k not in unused], unused]


def _broken_symmetries(subject: Subject) -> Iterator[str]:
    """Changes of the data whose effect on the right answer is known without computing it."""
    problem, got, expected = subject.problems[0], subject.got[0], subject.expected[0]
    outcome = [name for name in ("y", "predicted", "theta") if name in problem]
    for names in [names for names in (outcome, ["x"]) if names and names[0] in problem]:
        doubled = problem | {name: 2 * problem[name] for name in names}
        ought, does = (
            _growth(subject.right(doubled), expected),
            _growth(subject.yours(doubled), got),
        )
        if ought and does != ought:
            wanted = "unchanged" if ought == 1 else f"multiplied by {ought:.4g}"
            fact = f"With {listed(names)} doubled, {subject.noun} should be {wanted}, but is"
            if does and close(2 * np.log2(does), np.round(2 * np.log2(does)), 1e-4):
                yield f"{fact} multiplied by {does:.4g}: check each power, product and division."
            yield f"{fact} not: check the brackets, and which terms are added to which."
        shifted = problem | {name: problem[name] + 3 for name in names}
        if close(subject.right(shifted), expected) and not close(subject.yours(shifted), got):
            yield (
                f"Adding 3 to {listed(names)} should not change {subject.noun}, but it does: "
                "something is not taken about its mean, or the intercept is left out."
            )
    rolled = problem | {k: np.roll(v, 2, axis=0) for k, v in problem.items() if k in _BY_ROW}
    shifts = [0, 2] if np.ndim(expected) else [0]  # one answer, or one a row
    follows = [
        any(close(side(rolled), np.roll(before, k, axis=0) if k else before) for k in shifts)
        for side, before in ((subject.right, expected), (subject.yours, got))
    ]
    if follows == [True, False]:
        yield sentence(
            f"{subject.noun} depends on the order of the rows, so they are not treated alike: "
            "check each index, and what is inside the loop."
        )


def _growth(after: Any, before: Any) -> float | None:
    """The one number by which every entry was multiplied, if there is one."""
    factor = (
        float(np.sum(after * before) / np.sum(before**2))
        if np.ndim(after) == np.ndim(before)
        else 0
    )
    return round(factor, 5) if close(after, factor * before) else None
