"""The verdict on one function, with right versions in place of any faulty ones that it uses."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from itertools import starmap
from typing import Any, Literal, NamedTuple

from gdreg.check import exercises
from gdreg.check.answers import is_right
from gdreg.check.diagnosis.account import account, names_a_cause
from gdreg.check.diagnosis.explain import diagnose, small_case
from gdreg.check.diagnosis.locate import locate
from gdreg.check.diagnosis.syntax import Rank
from gdreg.check.exercises import NAMES
from gdreg.check.running import OutOfTime, call, hushed, stand_in, until
from gdreg.check.student import family, is_attempt, is_data, is_gdreg, outside, plain, replaced
from gdreg.support.display import listed

Function = Callable[..., Any]


class Verdict(NamedTuple):
    status: Literal["passed", "failed", "missing"]
    message: str = ""


def missing(name: str, namespace: Mapping[str, Any]) -> Verdict:
    others = [key for key, value in namespace.items() if is_attempt(value) and key not in NAMES]
    near = "".join(f" Is {key} meant to be it?" for key in get_close_matches(name, others, 1, 0.8))
    return Verdict("missing", f"There is no function {exercises.signature(name)}.{near}")


def judge(
    name: str,
    function: Any,
    settled: Mapping[str, Verdict] | None = None,
    seconds: float = 20,
    interim: Callable[[Verdict], object] = lambda verdict: None,
) -> Verdict:
    """`settled` has the verdicts on earlier functions, where they are known already. `seconds`
    cuts short the search for a cause in very slow code; passing never depends on it. `interim`
    hears of a failure before edited versions of the code are run, in case one never returns."""
    if not callable(function):
        kind = type(function).__name__
        return Verdict("failed", f"It is a {kind}, not a function: pass it without calling it.")
    if _is_borrowed(function):
        return Verdict("failed", "It is gdreg's own function. Write the calculation yourself.")
    with hushed():
        faulty = _faulty(name, function, settled or {})
        substitutes = {other: stand_in(other, theirs) for other, theirs in faulty.items()}
        with replaced(function, substitutes):
            if _passes(name, function):
                return Verdict("passed")
            clash = bool(faulty) and call(function, exercises.problems(name)[0]).error
        # Swapped parameters or a column-shaped result is one slip, though callers follow suit.
        follows = clash or any(starmap(_has_right_values, faulty.items()))
        if follows and _passes(name, function):
            return Verdict("passed")
        with replaced(function, substitutes):
            deadline = time.monotonic() + seconds
            said, outer = _behaviour(name, function, deadline), _outside_data(function)
            case = "" if names_a_cause(said) else small_case(name, function)
            sentences = [*said, outer, case]
            interim(_failed(sentences))
            with suppress(Exception):  # code too odd to edit still gets the findings so far
                if slips := locate(name, function, deadline):
                    vague = slips[0].rank == Rank.QUANTITY  # it says where, but not what
                    sentences = [*account(slips, said), outer, case if vague else ""]
    if substitutes:
        sentences.append(f"(It was judged with a correct {listed(list(substitutes))}.)")
    return _failed(sentences)


def _failed(sentences: list[str]) -> Verdict:
    return Verdict("failed", " ".join(filter(None, sentences)))


def _is_borrowed(function: Function) -> bool:
    inner = plain(function)
    return inner is not None and is_gdreg(inner.__code__)


def _passes(name: str, function: Function) -> bool:
    for problem in exercises.problems(name):
        outcome = call(function, problem)
        if outcome.changed or outcome.borrowed or not is_right(name, problem, outcome.value):
            return False
    return True


def _has_right_values(name: str, function: Function) -> bool:
    problem = exercises.problems(name)[0]
    return is_right(name, problem, call(function, problem).value, flatten=True)


def _faulty(name: str, function: Function, settled: Mapping[str, Verdict]) -> dict[str, Function]:
    """The earlier functions that this one uses and that do not pass their own checks."""
    earlier = NAMES[: NAMES.index(name)]
    used = {k: v for member in family(function) for k, v in outside(member).items() if k in earlier}
    return {
        other: theirs
        for other, theirs in used.items()
        if is_attempt(theirs)
        and not _is_borrowed(theirs)
        and not (settled[other].status == "passed" if other in settled else _passes(other, theirs))
    }


def _behaviour(name: str, function: Function, deadline: float) -> list[str]:
    try:
        return diagnose(name, until(deadline, function))
    except (OutOfTime, Exception):  # too slow or too odd to probe, but there is a case to show
        return []


def _outside_data(function: Function) -> str:
    found = {k: None for each in family(function) for k, v in outside(each).items() if is_data(v)}
    return f"It reads {listed(list(found))} from outside the function." if found else ""
