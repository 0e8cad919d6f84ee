"""One examination of a piece of code under one reading: its runs, and how it can end."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import close, numbers
from gdreg.check.conventions import calling
from gdreg.check.conventions.calling import Pick, Run, Settings
from gdreg.check.conventions.layouts import Sample, argument, sample
from gdreg.check.conventions.pieces import Piece
from gdreg.check.conventions.readings import Reading
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.reference import Array


class Multiplier(NamedTuple):
    """A constant times a power of the number of rows: (0.5, -1) is 1/2m."""

    constant: float
    power: int

    def at(self, m: int) -> float:
        return self.constant * float(m) ** self.power

    def __str__(self) -> str:
        if self.power == -1:
            return "1/2m" if self.constant == 0.5 else f"{self.constant:g}/m"
        number = "1/2" if self.constant == 0.5 else f"{self.constant:g}"
        return f"{number} m" if self.power else number


def absorbs_two(used: Multiplier | None, cost: Multiplier | None) -> bool:
    """Whether a descent on a cost with no half leaves the 2 of its derivative to the rate."""
    return bool(used and cost and (used.constant, cost) == (0.5, Multiplier(1, used.power)))


class Ridge(NamedTuple):
    weight: Multiplier  # of λΣθ² beside the sum of squared errors
    with_intercept: bool


class CostForm(NamedTuple):
    """What a piece of code minimises or measures, as far as that shows. None stands for any."""

    factor: Multiplier | None = None  # of the sum of squared errors
    ridge: Ridge | None = None


class Right(NamedTuple):
    words: str  # what the code is
    objective: CostForm = CostForm()
    # For plain descent on the data as given: the multiple of the errors times the features that
    # one step takes off θ, for each unit of the rate if that is known.
    step: Multiplier | None = None
    has_history: bool = False  # of the cost
    # For a fit that is known to scale: the data as it sees them, given its own θ.
    view: Callable[[Sample, Array], Sample] | None = None


class Grade(IntEnum):
    """How far a wrong trial got. The further, the likelier that the reading is the right one."""

    LATE = 0  # its main calculation is right
    UNSURE = 1  # it is not what gdreg knows, but may be right
    VALUES = 2
    SHAPE = 3
    RAISED = 4


class Wrong(Exception):
    def __init__(self, grade: Grade, finding: Finding, **details: Any) -> None:
        self.grade, self.finding = grade, finding
        self.is_stochastic = False  # whether it was found in a descent by rows or batches
        self.error: BaseException | None = details.get("error")
        self.wanted: CostForm | None = details.get("wanted")  # what a mended version must keep to


def wrong(grade: Grade, symptom: str, label: str, **details: Any) -> Wrong:
    return Wrong(grade, Finding(symptom, label=label), **details)


def usual(
    value: float, m: int, constants: tuple[float, ...], tolerance: float
) -> Multiplier | None:
    """The factor that has this value, of those that average over the rows or do not."""
    factors = (Multiplier(constant, power) for power in (-1, 0) for constant in constants)
    return next((each for each in factors if abs(value / each.at(m) - 1) < tolerance), None)


def multiple(got: Array, unit: Array, tolerance: float) -> float | None:
    """The number by which `unit` must be multiplied to give `got`, if there is one."""
    if not np.isfinite(got).all() or not np.isfinite(unit).all() or not unit.any():
        return None
    number = float(got @ unit / (unit @ unit))
    return number if abs(got - number * unit).max() <= tolerance * abs(got).max() else None


class Trial:
    """`wanted` is the objective that the rest of the file sets. A `brief` trial looks only at the
    main calculation, on one sample. A trial of an edit is told the `fault` that is to be mended,
    and spends no time on explaining a failure."""

    def __init__(
        self,
        piece: Piece,
        reading: Reading,
        wanted: CostForm,
        known: dict[str, Any] | None = None,
        brief: bool = False,
        fault: Wrong | None = None,
    ) -> None:
        self.piece, self.reading, self.layout = piece, reading, reading.layout
        self.wanted, self.known, self.brief, self.fault = wanted, known, brief, fault
        self.tolerance = 2e-3 if "float32" in piece.words else 1e-5
        self.pick: Pick | None = None
        self._runs: dict[Any, Run] = {}

    def has(self, setting: str) -> bool:
        return setting in self.reading.takes or setting in self.piece.settings

    def sample(self, number: int) -> Sample:
        data = sample(number, self.layout.features, self.piece.rows)
        if "X" in self.layout.integers:
            data = data._replace(features=(2 * data.features).round())
        if {"theta", "w"} & set(self.layout.integers):
            data = data._replace(theta=data.theta.round())
        if self.layout.X == "single":
            data = data._replace(features=data.features[:1], y=data.y[:1])
        return data

    def samples(self) -> list[Sample]:
        return [self.sample(number) for number in range(1 if self.brief else 3)]

    def run(self, data: Sample, settings: Settings) -> Run:
        key = (*(each.tobytes() for each in data), settings)
        if key not in self._runs:
            if self.known is not None:
                self.known.update(self.quantities(data))
            self._runs[key] = calling.run(self.piece, self.reading, data, settings)
        return self._checked(self._runs[key])

    def _checked(self, done: Run) -> Run:
        if done.error:
            raise Wrong(Grade.RAISED, Finding(), error=done.error)
        if done.borrowed:
            text = f"It calls gdreg's own {done.borrowed}. Write the calculation yourself."
            raise Wrong(Grade.LATE, Finding(cause=text, label="calls gdreg"))
        return done

    def predictions(self, model: Any, data: Sample) -> Any:
        return self._checked(calling.predictions(self.piece, self.reading, model, data)).value

    def vector(self, value: Any, size: int, noun: str) -> Array:
        """`value` as a flat array, which may have been a column or a row."""
        values = numbers(value)
        if value is None:
            text = "It returns None: the return statement is missing (print does not return)."
            raise Wrong(Grade.SHAPE, Finding(cause=text, label="returns nothing"))
        if values is None or values.size != size or values.squeeze().ndim > 1:
            has = f"is a {type(value).__name__}" if values is None else f"has shape {values.shape}"
            wanted = "one number" if size == 1 else f"{size} numbers"
            text = f"{noun} {has}, where it should be {wanted}."
            raise wrong(Grade.SHAPE, text, "the result has the wrong shape")
        return values.ravel()

    def coefficients(self, data: Sample, settings: Settings) -> Array:
        """The θ that a fit arrives at, read from its predictions if it makes any."""
        done = self.run(data, settings)
        if self.pick:
            found = self.pick.read(done)
            return self.vector(() if found is None else found, len(data.theta), "The result")
        if self.piece.predict:
            rows = data if np.ptp(data.features, axis=0).all() else calling.new_rows(data)
            value = self.predictions(done.model, rows)
        else:
            rows = calling.new_rows(data) if "new X" in self.reading.takes else data
            sized = [v.values for v in done.outputs.values() if v.values.size == len(rows.y)]
            value = sized[0] if sized else done.value
        predicted = self.vector(value, len(rows.features), "What it predicts")
        if not np.isfinite(predicted).all():
            raise wrong(Grade.VALUES, "Its predictions hold nan or inf.", "nan or inf")
        theta = rows._replace(y=predicted).best
        if not close(rows.design @ theta, predicted, self.tolerance):
            text = "Its predictions are not a linear function of the features."
            raise wrong(Grade.VALUES, text, "the predictions are not linear")
        return theta

    def quantities(self, data: Sample) -> dict[str, Any]:
        """Those that a formula is built from at the first step, in the shapes of this layout."""
        if self.reading.role == "scale" or self.layout.X == "single":
            return {}
        if self.reading.role == "fit" and not self.reading.takes & {"theta", "w"}:
            data = data._replace(theta=0 * data.theta)  # as nearly every descent starts
        plain = (
            self.layout._replace(container="array")
            if self.layout.container == "list"
            else self.layout
        )
        errors = argument("errors", plain, data, self.piece, set())
        predicted = argument("predicted", plain, data, self.piece, set())
        found = {"the errors": errors, "the residuals": -errors, "the predictions": predicted}
        return found | {"the sum of squared errors": data.errors @ data.errors}
