"""Probes for the two functions that iterate: where the path or the history first departs."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from gdreg.check import reference
from gdreg.check.answers import Hint, Subject, after, close, convention, shown
from gdreg.check.diagnosis.lookalikes import lookalike
from gdreg.check.diagnosis.probes import (
    cause,
    clue,
    constant,
    entries,
    ignored,
    influence,
)
from gdreg.check.diagnosis.ratios import ratio
from gdreg.check.exercises import Problem
from gdreg.support.display import counted

_HISTORY = "costs has steps + 1 entries: the start, then one after each step"
_NO_START = "costs leaves out the start. " + convention(
    "the history holds only the cost after each step", _HISTORY
)
_NO_END = "costs leaves out the final cost. " + convention(
    "the history holds only the cost before each step", _HISTORY
)
_UNMOVED = Hint(
    "theta comes back as it went in.",
    "The update is never made, is not stored, or is stored under a name that is not returned.",
)


def descent_cause(theta: Subject, costs: Subject) -> str | None:
    """What is wrong with gradient_descent, given probes of the two things that it returns."""
    if theta.equals(theta.expected):
        return _history(costs)
    found = _step_count(theta, costs) or _first_step(theta) or _later_step(theta)
    if found and [np.size(each) for each in costs.got] == [a["steps"] for a in costs.problems]:
        short = f"The history is an entry short; here {_HISTORY}."
        return after(short, found) if isinstance(found, Hint) else f"{found} {short}"
    return found


def _step_count(theta: Subject, costs: Subject) -> str | None:
    """The path is the right one, but it ends in the wrong place."""
    asked, taken = [problem["steps"] for problem in theta.problems], []
    for problem, got, steps in zip(theta.problems, theta.got, asked, strict=True):
        path = reference.path(**problem | {"steps": steps + 2})
        matches = [k for k in [steps, *range(steps + 3)] if close(got, path[k], 1e-11)]
        taken.append(matches[0] if matches else None)
    if set(taken) == {0}:
        return _UNMOVED
    short = [(a, t) for a, t in zip(asked, taken, strict=True) if a < 50]  # not yet converged
    if all(t == a + 1 for a, t in short):
        return Hint("It takes one step too many.", "Check the range of the loop.")
    if all(t == a - 1 for a, t in short):
        return Hint(
            "The theta returned is one step short.",
            "Check the range of the loop, and that the last update is the one returned.",
        )
    if None in taken:
        return None
    if set(taken) == {1} and np.size(costs.got[1]) > 3 and np.all(costs.got[1]):
        return Hint("theta moves only one step in all.", "Is it reset on each pass?")
    steps, done = next((a, t) for a, t in zip(asked, taken, strict=True) if t != a)
    if done > steps:
        return None
    fact = f"It stops early: asked for {counted(steps, 'step')}, it took {done}."
    if set(taken) <= {0, 1, 2}:
        return Hint(
            fact,
            "The loop is left at once, far from the minimum: look for a return inside it, or "
            "a stopping test on a signed difference, which when negative is below any tolerance.",
        )
    return Hint(
        f"{fact} Every step must be taken.",
        "A stopping test can end a run that is not finished, above all a test on a signed "
        "quantity, which when negative is below any tolerance.",
    )


def _direction(theta: Subject, noun: str, yours: Callable[[Problem], Any]) -> Subject:
    def right(problem: Problem) -> Any:
        return reference.gradient(problem["theta"], problem["X"], problem["y"])

    return Subject("gradient", noun, yours, right, theta.problems).measured()


def _first_step(theta: Subject) -> str | None:
    problems = [problem | {"steps": 1} for problem in theta.problems]
    step = theta._replace(name="step", noun="the first step", problems=problems).measured()
    if step.equals(step.expected):
        return None
    returned = step._replace(noun="the theta returned")
    if unused := constant(returned) or ignored(returned):
        return lookalike(step) or unused
    if not step.has_right_shape:
        return lookalike(step)
    used = _direction(
        step, "the gradient in the first step", lambda a: (a["theta"] - step.yours(a)) / a["alpha"]
    )
    return lookalike(step) or after("The path departs at step 1.", cause(used))


def _later_step(theta: Subject) -> str | None:
    """Write the first wrong step as a mixture of the right gradients at that point and before."""
    starts = [a | {"theta": theta.right(a | {"steps": 1}), "steps": 1} for a in theta.problems]
    got = [theta.yours(problem | {"steps": 2}) for problem in theta.problems]
    second = theta._replace(
        name="step", noun="theta", problems=starts, got=got, expected=list(map(theta.right, starts))
    )
    if found := lookalike(second):
        return after("The path is right for 1 step and departs at step 2.", found)
    # The widest problem goes first, where a chance mixture is least likely to fit.
    for problem in sorted(theta.problems, key=lambda a: (a["steps"] == 1, -len(a["theta"]))):
        path = reference.path(**problem | {"steps": max(problem["steps"], 2)})
        for k in range(2, len(path)):
            got = theta.yours(problem | {"steps": k})
            if not close(got, path[k]):
                fact = f"The path is right for {counted(k - 1, 'step')} and departs at step {k}."
                moves = [path[k - 1] - path[k - 2], path[k] - path[k - 1]]
                return after(fact, _mixture(got, path[k - 1], moves))
    return None


def _mixture(got: Any, before: Any, moves: Sequence[Any]) -> str:
    if np.shape(got) != np.shape(before) or not np.isfinite(got).all():
        return Hint()
    old, new = np.linalg.lstsq(np.transpose(moves), got - before, rcond=None)[0].round(6)
    if not close(got, before + old * moves[0] + new * moves[1], 1e-5):
        return Hint("", "Look for what one pass of the loop leaves behind for the next.")
    if (old, new) == (0, 0):
        return "theta does not move at that step."
    if (old, new) == (1, 0):
        return Hint(
            "That step repeats the one before.",
            "The errors or the gradient are computed once, before the loop, or from the old theta.",
        )
    if old == 0:
        return f"That step is {shown(new, 4)} times its right length: alpha changes as it runs."
    if new == 1:
        return (
            "That step still contains the previous gradient: an accumulator is never reset to "
            "zero inside the loop."
        )
    return "That step is a mixture of the new gradient and the previous one."


def _history(costs: Subject) -> str | None:
    """theta is right, so the fault is in what was recorded."""
    paths = [np.array(reference.path(**problem)) for problem in costs.problems]
    layouts: list[tuple[str, Callable[[Any], Any]]] = [
        (_NO_START, lambda c: c[1:]),
        (_NO_END, lambda c: c[:-1]),
        (
            "costs has the start twice and lacks the final cost: each cost is computed before "
            "the update, or from the old errors, and not after it.",
            lambda c: np.r_[c[0], c[:-1]],
        ),
        ("The final cost is recorded twice and the start never.", lambda c: np.r_[c[1:], c[-1]]),
        ("costs[0] is left at 0; it should be the cost at the start.", lambda c: np.r_[0, c[1:]]),
        ("The last entry of costs is left at 0.", lambda c: np.r_[c[:-1], 0]),
        ("costs leaves out the start, and its last entry stays 0.", lambda c: np.r_[c[1:], 0]),
        ("costs has the start twice.", lambda c: np.r_[c[0], c]),
        ("costs has the final cost twice.", lambda c: np.r_[c, c[-1]]),
        ("Every cost is that of the starting theta.", lambda c: np.full_like(c, c[0])),
        ("Every cost is that of the final theta.", lambda c: np.full_like(c, c[-1])),
        ("It returns only the final cost, not the history.", lambda c: c[-1]),
        ("costs holds only the final cost: it is recorded outside the loop.", lambda c: c[-1:]),
        ("costs holds only the two ends: it is recorded outside the loop.", lambda c: c[[0, -1]]),
    ]
    for text, layout in layouts:
        if costs.equals([layout(each) for each in costs.expected]):
            return f"{text} (theta itself is right.)"
    if costs.equals(paths) or costs.equals([path[1:] for path in paths]):
        return "theta is right, but the history holds the values of theta, not their costs."
    if found := _recorded_cost(costs, paths):
        return after("theta is right, but the costs are not.", found)
    for text, layout in layouts:
        laid_out = [layout(each) for each in costs.expected]
        if found := ratio(costs._replace(name="cost", noun="each cost", expected=laid_out)):
            return f"theta is right. {text} Also: {found}"
    for got, expected in zip(costs.got, costs.expected, strict=True):
        if np.shape(got) != np.shape(expected):
            has = counted(len(got), "value") if np.ndim(got) == 1 else f"shape {np.shape(got)}"
            steps = counted(len(expected) - 1, "step")
            return Hint(f"theta is right, but for {steps} costs has {has}. Here {_HISTORY}.")
        if not close(got, expected):
            k = np.argmax(~np.isclose(got, expected))
            return Hint(
                f"theta is right, but the history first departs at costs[{k}], which should be "
                f"the cost after {counted(int(k), 'step')}."
            )
    return None


def _recorded_cost(costs: Subject, paths: Sequence[Any]) -> str | None:
    """Judge an end of the history as a cost; the other end may be missing."""
    extra = {np.size(a) - np.size(b) for a, b in zip(costs.got, costs.expected, strict=True)}
    if extra not in ({0}, {-1}) or any(np.ndim(each) > 1 for each in costs.got):
        return None
    costs = costs._replace(got=list(map(np.atleast_1d, costs.got)))
    for end, lacking in ((-1, _NO_START), (0, _NO_END)):
        at = [  # with alpha 0, every entry of a history is the cost at this theta
            problem | {"theta": path[end], "alpha": 0.0}
            for problem, path in zip(costs.problems, paths, strict=True)
        ]
        entry = costs.part("cost", "each recorded cost", end)._replace(problems=at)
        if found := lookalike(entry) or ratio(entry):
            return found if extra == {0} else f"{found} Also, {lacking}"
    return None


def epoch_cause(theta: Subject) -> str | None:
    """What is wrong with sgd_epoch."""
    if theta.equals([problem["theta"] for problem in theta.problems]):
        return _UNMOVED
    if found := lookalike(theta) or constant(theta) or ignored(theta):
        return found
    if found := influence(theta) or _row_order(theta):
        return found
    if not theta.has_right_shape:
        return None

    def mean_step(problem: Problem) -> Any:
        """As alpha shrinks, an epoch becomes m batch steps; two small rates show that limit."""
        near, far = (problem["theta"] - theta.yours(problem | {"alpha": a}) for a in (1e-7, 2e-7))
        return (4 * near - far) / (2e-7 * len(problem["y"]))

    used = _direction(theta, "the total movement of theta (for a tiny alpha)", mean_step)
    if not used.equals(used.expected):
        used = used._replace(name="row step")  # too blurred by rounding for the finer probes
        return lookalike(used) or ratio(used) or Hint("", entries(used) or clue(used))
    problem = theta.problems[0]
    for k in range(1, len(problem["y"]) + 1):
        start = problem | {"X": problem["X"][:k], "y": problem["y"][:k]}
        got = theta.yours(start)
        if np.ndim(got) and not close(got, theta.right(start)):
            return Hint(
                "",
                f"The path departs at row {k - 1}: look for what each row leaves for the next."
                if k > 1
                else "Even with a single row, the update is wrong.",
            )
    return None


def _row_order(theta: Subject) -> str | None:
    whole = theta.problems[0]
    X, y = whole["X"][:4], whole["y"][:4]
    got = theta.yours(whole | {"X": X, "y": y})
    for order in map(list, product(range(4), repeat=4)):
        visited = whole | {"X": X[order], "y": y[order]}
        if order != [0, 1, 2, 3] and close(got, theta.right(visited), 1e-10):
            ours = convention("the function picks its rows", "each is taken once, as given")
            fact = f"Given 4 rows, it visits them in the order {order}."
            return f"{fact} {ours if len(set(order)) > 1 else 'Check the index.'}"
    return None
