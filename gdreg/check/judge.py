"""The verdict on one function, with right versions in place of any faulty ones that it uses."""

from collections.abc import Callable, Mapping
from numbers import Number
from typing import Any, Literal, NamedTuple

from gdreg.check import exercises
from gdreg.check.answers import is_right
from gdreg.check.diagnosis.explain import diagnose, small_case
from gdreg.check.diagnosis.locate import locate
from gdreg.check.exercises import NAMES
from gdreg.check.running import LINE_LIMIT, SHORT_LIMIT, call, hushed, stand_in
from gdreg.check.student import family, home, is_attempt, is_gdreg, outside, replaced
from gdreg.display import listed

Function = Callable[..., Any]


class Verdict(NamedTuple):
    status: Literal["passed", "failed", "missing"]
    message: str = ""


def missing(name: str) -> Verdict:
    return Verdict("missing", f"There is no function {exercises.signature(name)}.")


def judge(
    name: str, function: Any, settled: Mapping[str, Verdict] | None = None, seconds: float = 2
) -> Verdict:
    """`settled` has the verdicts on earlier functions, where they are known already. `seconds`
    limits only the search for a line to point at, so a verdict never depends on it."""
    if not callable(function):
        kind = type(function).__name__
        return Verdict("failed", f"It is a {kind}, not a function: pass it without calling it.")
    if _is_borrowed(function):
        return Verdict("failed", "It is gdreg's own function. Write the calculation yourself.")
    with hushed():
        substitutes = _substitutes(name, function, settled or {})
        with replaced(function, substitutes):
            if _passes(name, function):
                return Verdict("passed")
            fits = not substitutes or not call(function, exercises.problems(name)[0]).error
        # A slip such as swapped parameters is repeated by its callers, which no right version fits.
        if not fits and _passes(name, function):
            return Verdict("passed")
        with replaced(function, substitutes):
            sentences = _feedback(name, function, seconds)
    if substitutes:
        sentences.append(f"(It was judged with a correct {listed(list(substitutes))}.)")
    return Verdict("failed", " ".join(filter(None, sentences)))


def _is_borrowed(function: Function) -> bool:
    return is_gdreg((home(function) or {}).get("__name__"))


def _passes(name: str, function: Function, limit: int = LINE_LIMIT) -> bool:
    problems = exercises.problems(name)
    for problem in problems:
        outcome = call(function, problem, limit if problem is problems[0] else LINE_LIMIT)
        if outcome.changed or outcome.borrowed or not is_right(name, problem, outcome.value):
            return False
    return True


def _substitutes(
    name: str, function: Function, settled: Mapping[str, Verdict]
) -> dict[str, Function]:
    """A function that passes its own check is a right version already, and keeps any extra
    options that the student gave it."""
    earlier = NAMES[: NAMES.index(name)]
    used = {k: v for member in family(function) for k, v in outside(member).items() if k in earlier}
    return {
        other: stand_in(exercises.solution(other))
        for other, theirs in used.items()
        if is_attempt(theirs)
        and not _is_borrowed(theirs)
        and not (settled[other].status == "passed" if other in settled else _passes(other, theirs))
    }


def _feedback(name: str, function: Function, seconds: float) -> list[str]:
    try:
        sentences, named = diagnose(name, function)
    except Exception:  # a result too odd to probe is still a failure, with a case to show for it
        sentences, named = [], False
    members = family(function)
    variables = {
        key: None
        for member in members
        for key, value in outside(member).items()
        if isinstance(value, Number | list) or hasattr(type(value), "__array__")
    }
    if variables:
        sentences.append(f"It reads {listed(list(variables))} from outside the function.")
    found = locate(members, lambda: _passes(name, function, SHORT_LIMIT), min(seconds, 2))
    if found and (not named or any(where in "".join(sentences) for where in found)):
        places = "; or ".join(f"at {where}, check {what}" for where, what in found.items())
        sentences.append(f"One change makes it pass: {places}.")
    elif found:
        sentences.append(f"Look at {' or '.join(found)}.")
    if not named:
        sentences.append(small_case(name, function))
    return sentences
