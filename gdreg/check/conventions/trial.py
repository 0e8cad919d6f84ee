"""One examination of a piece of code under one reading: its runs, and how it can end."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gdreg.check.answers import close, numbers
from gdreg.check.conventions import calling
from gdreg.check.conventions.calling import Run, Settings
from gdreg.check.conventions.layouts import argument
from gdreg.check.conventions.picks import Pick
from gdreg.check.conventions.readings import Reading
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.faults import NO_COEFFICIENTS, Grade, Wrong, wrong
from gdreg.check.forms import ANY, CostForm
from gdreg.check.reference import Array
from gdreg.check.samples import Sample, new_rows, sample
from gdreg.check.static import names
from gdreg.check.static.pieces import Piece

T = TypeVar("T")


class Right(NamedTuple):
    words: str  # what the code is
    objective: CostForm = ANY
    has_history: bool = False  # of the cost
    is_scaled: bool = False  # whether it is a fit that works on scaled features
    has_spare_ones: bool = False  # whether it was given ones, but has an intercept of its own


def returns_nothing(grade: Grade) -> Wrong:
    text = "It returns None: the return statement is missing (print does not return)."
    return Wrong(grade, Finding(cause=text, label="returns nothing"))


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
        self.tolerance = 2e-3 if "float32" in piece.words or ".round(" in piece.code else 1e-5
        self.pick: Pick | None = None
        self._runs: dict[Any, Run] = {}

    def sample(self, number: int) -> Sample:
        data = sample(number, self.layout.features)
        if "degree" in self.reading.takes:
            data = sample(number, 2)
            data = data._replace(features=data.features[:, :1] ** [1, 2], is_powers=True)
        if self.layout.ones == "none":
            data = data._replace(theta=data.theta * [0, 1])
        if "X" in self.layout.integers:
            data = data._replace(features=(3 * data.features).round())
        if {"theta", "w"} & set(self.layout.integers):
            data = data._replace(theta=data.theta.round())
        if self.layout.X == "single":
            data = data._replace(features=data.features[:1], y=data.y[:1])
        return data

    def is_named(self, pattern: str) -> bool:
        return bool(re.search(pattern, " ".join(names.words(self.piece.name.rpartition(".")[2]))))

    def samples(self) -> list[Sample]:
        return [self.sample(number) for number in range(1 if self.brief else 3)]

    def run(self, data: Sample, settings: Settings) -> Run:
        key = (*(each.tobytes() for each in data[:3]), settings)
        if key not in self._runs:
            if self.known is not None:
                self.known.update(self.quantities(data))
            self._runs[key] = calling.run(self.piece, self.reading, data, settings)
        return self._checked(self._runs[key])

    def _checked(self, done: Run) -> Run:
        if done.error:
            has_stepped = done.log and done.log.passes > 1  # so it was probably called rightly
            raise Wrong(Grade.SHAPE if has_stepped else Grade.RAISED, Finding(), error=done.error)
        if done.borrowed:
            text = f"It calls gdreg's own {done.borrowed}. Write the calculation yourself."
            raise Wrong(Grade.LATE, Finding(cause=text, label="calls gdreg"))
        return done

    def predictions(self, model: Any, data: Sample, as_they_are: bool = False) -> Any:
        """With `as_they_are`, the features are passed as a plain array, with nothing added."""
        layout = self.layout._replace(integers=())
        if as_they_are:
            orientation = "columns" if layout.X == "columns" else "rows"
            layout = layout._replace(ones="inside", X=orientation, container="array")
            data = data._replace(is_powers=False)
        return self._checked(calling.predictions(self.piece, layout, model, data)).value

    def with_each(self, picks: Sequence[Pick], criterion: Callable[["Trial"], T]) -> T:
        """Apply a criterion to each place where the coefficients may be, until it is met.
        A pick of None stands for the predictions, or for one derivative."""
        places: list[Pick | None] = [] if self.piece.predict else list(picks)
        if not places or self.reading.role != "gradient":
            places.append(None)
        if self.fault and self.fault.pick in picks:
            places = [self.fault.pick]
        faults = []
        for pick in places:
            self.pick = pick
            try:
                return criterion(self)
            except Wrong as fault:
                fault.pick = pick if fault.part else None
                faults.append(fault)
        raise min(faults[: len(picks) or None], key=lambda fault: fault.grade)

    def vector(self, value: Any, size: int, noun: str) -> Array:
        """`value` as a flat array, which may have been a column or a row."""
        values = numbers(value)
        if value is None:
            raise returns_nothing(Grade.SHAPE)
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
            if found is not None and self.layout.ones == "none":
                found = np.r_[0, found]
            return self.vector(() if found is None else found, len(data.theta), "The result")
        if self.piece.predict:
            rows = data
            value = self.predictions(done.model, rows)
        else:
            rows = new_rows(data) if "new X" in self.reading.takes else data
            sized = [v.values for v in done.outputs.values() if v.values.size == len(rows.y)]
            if not sized:
                self.vector(done.value, -1 if done.value is None else len(data.theta), "The result")
                text = "gdreg finds no coefficients in its result."
                raise wrong(Grade.SHAPE, text, NO_COEFFICIENTS)
            value = sized[0]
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
        plain = self.layout
        if plain.container == "list":
            plain = plain._replace(container="array")
        errors = argument("errors", plain, data, self.piece, set())
        predicted = argument("predicted", plain, data, self.piece, set())
        found = {"the errors": errors, "the residuals": -errors, "the predictions": predicted}
        return found | {"the sum of squared errors": data.errors @ data.errors}
