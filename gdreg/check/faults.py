"""What is raised when code is wrong in its own convention, and the faults that many roles share."""

from collections.abc import Collection
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.diagnosis.findings import Finding
from gdreg.check.forms import COSTS, CostForm, Multiplier, multiple, usual
from gdreg.check.reference import Array

# The labels of the faults that decide where to look for the slip.
BROADCAST = "arrays of different shapes are broadcast"
BY_COLUMNS = "the factor depends on the number of columns"
DIFFERENT_FACTORS = "the derivatives have different factors"
HANDS_BACK = "it gives back rows of its data"
LEFT_OUT = "a row is left out"
LENGTHS = "the steps have the wrong lengths"
LOST_ONES = "the column of ones is lost"
MISALIGNED = "series are lined up by different indices"
MISMATCH = "the gradient does not match the cost"
NEW_ROWS = "wrong on new rows"
NO_COEFFICIENTS = "no coefficients"
NOT_GRADIENT = "wrong gradient"
ONE_AT_A_TIME = "the update is not simultaneous"
OTHER_UNITS = "the predictions do not follow the scaled fit"
REVERSED = "the sign is reversed"
STILL = "the coefficients do not move"
STOPS_EARLY = "it stops early"
TOO_MANY_STEPS = "too many steps"
UNPAIRED = "rows and targets are not kept together"
UNUSED_INTERCEPT = "the intercept is left out of the predictions"
WRONG_HISTORY = "the recorded cost is wrong"
WRONG_PENALTY = "the penalty is wrong"
WRONG_RESULT = "the result is not where the descent ended"
ZERO = "the gradient is zero"


class Grade(IntEnum):
    """How far a wrong trial got. The further, the likelier that the code was called rightly."""

    LATE = 0  # its main calculation is right
    UNSURE = 1  # it is not what gdreg knows, but may be right
    VALUES = 2
    SHAPE = 3
    RAISED = 4


class Steps(NamedTuple):
    """What was made out of a descent whose steps are wrong."""

    variables: tuple[str, ...] = ()  # that hold its coefficients
    has_intercept: bool = False
    point_rightly: bool = False


class Wrong(Exception):
    def __init__(
        self,
        grade: Grade,
        finding: Finding,
        error: BaseException | None = None,
        wanted: CostForm | None = None,
        about: Collection[str] = (),
    ) -> None:
        self.grade, self.finding, self.error = grade, finding, error
        self.wanted = wanted  # the cost that a mended version must keep to
        self.about = about  # the variables whose values are wrong, if only some are
        self.part = ""  # "b" or "w", if only the intercept or only a slope is wrong
        self.pick: Any = None  # where that part was read from, which an edit must not change
        self.has_mean = False  # whether some derivative is a mean, as all must be once mended
        self.steps = Steps()

    @property
    def is_known(self) -> bool:
        """Whether its cause is known so exactly that a far-fetched edit could only mislead."""
        return self.finding.label in (ONE_AT_A_TIME, UNPAIRED, LOST_ONES, MISALIGNED)

    @property
    def is_unexplained(self) -> bool:
        """Whether the steps are merely not ones that gdreg knows, as another method's would be."""
        return self.finding.label in (NOT_GRADIENT, NO_COEFFICIENTS, ZERO, LENGTHS)

    @property
    def is_partly_right(self) -> bool:
        """Whether the steps are wrong in a telling way, which shows that it was read rightly."""
        return self.steps.has_intercept and self.finding.label not in (NOT_GRADIENT, STILL)


def is_of_shapes(error: BaseException | None) -> bool:
    """Whether it is NumPy's complaint that two arrays do not fit together."""
    words = ("aligned", "matmul", "broadcast", "dimension")
    return isinstance(error, ValueError) and any(word in str(error) for word in words)


def wrong(grade: Grade, symptom: str, label: str, about: Collection[str] = ()) -> Wrong:
    return Wrong(grade, Finding(symptom, label=label), about=about)


def mismatch(cost: Multiplier, implied: Multiplier, wanted: CostForm | None = None) -> Wrong:
    """`implied` is the factor of the cost whose gradient is the one that the code uses."""
    due, used = (each._replace(constant=2 * each.constant) for each in (cost, implied))
    text = (
        f"The cost is {COSTS[cost]}, whose gradient has the factor {due}, but the gradient that "
        f"is used has the factor {used} (m is the number of rows)."
    )
    finding = Finding(text, label=MISMATCH)
    return Wrong(Grade.LATE, finding, wanted=wanted)


def by_columns() -> Wrong:
    text = "The gradient has the right direction, but its size depends on the number of columns."
    return wrong(Grade.VALUES, text, BY_COLUMNS)


def changing_factor() -> Wrong:
    return wrong(Grade.VALUES, "Its factor changes from one problem to the next.", "wrong factor")


def lost_ones() -> Wrong:
    text = "One column of what it fits holds zeros or nan, where the intercept needs ones."
    return wrong(Grade.VALUES, text, LOST_ONES)


def unpaired() -> Wrong:
    text = "Its rows and its targets are put in different orders, so they no longer match."
    return wrong(Grade.VALUES, text, UNPAIRED)


def wrong_penalty(wanted: CostForm) -> Wrong:
    text = "It is right with no penalty, but its penalty is not that of ridge regression."
    if wanted.ridge:
        does = "includes" if wanted.ridge.with_intercept else "leaves out"
        text = f"Its penalty does not match the one in the cost, which {does} the intercept."
    return Wrong(
        Grade.LATE, Finding(text, label=WRONG_PENALTY), wanted=wanted if wanted.ridge else None
    )


def wrong_gradient(got: Array, total: Array, m: int, subject: str) -> Wrong:
    """`total` is the sum over the rows of each error times its features, the intercept's first."""
    number = multiple(got, total, 1e-4)
    if not np.isfinite(got).all():
        return wrong(Grade.VALUES, f"{subject} holds nan or inf.", "nan or inf")
    if not got.any():
        text = f"{subject} is zero, far from the minimum."
        return wrong(Grade.VALUES, text, ZERO)
    if number and number < 0:
        return wrong(Grade.VALUES, f"{subject} points the wrong way.", REVERSED)
    if number:
        text = (
            f"{subject} has the right direction, but on {m} rows its factor is {number:.4g}, "
            f"where 1/{m} or 2/{m} is usual."
        )
        return wrong(Grade.VALUES, text, "the gradient has the wrong factor")
    factors = [usual(each, m, (1, 2), 1e-4) for each in got / total]
    fits = list(map(bool, factors))
    if all(fits):
        text = f"{subject} has one factor for the intercept and another for a slope."
        fault = wrong(Grade.VALUES, text, DIFFERENT_FACTORS)
        fault.has_mean = any(each and each.power for each in factors)
        return fault
    if fits[0] != all(fits[1:]):
        good, bad = ("the intercept", "a slope") if fits[0] else ("each slope", "the intercept")
        text = f"{subject} is right for {good}, but not for {bad}."
        fault = wrong(Grade.VALUES, text, f"the derivative for {bad} is wrong")
        fault.part = "w" if fits[0] else "b"
        return fault
    text = f"{subject} is not the gradient of the squared error."
    return wrong(Grade.VALUES, text, NOT_GRADIENT)
