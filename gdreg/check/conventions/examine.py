"""Which reading of a piece of code it is right under, or else which ones it comes nearest under."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from gdreg.check.conventions import fits, formulas, scaling
from gdreg.check.conventions.layouts import as_seen
from gdreg.check.conventions.picks import Pick
from gdreg.check.conventions.readings import Reading
from gdreg.check.conventions.trial import Right, Trial
from gdreg.check.faults import BROADCAST, WRONG_PENALTY, Grade, Wrong, wrong
from gdreg.check.forms import ANY, CostForm
from gdreg.check.running import Endless, meter
from gdreg.check.samples import Sample
from gdreg.check.static import names
from gdreg.check.static.pieces import Piece

_CRITERIA: dict[str, Callable[[Trial], Right]] = {
    "predict": formulas.predict,
    "cost": formulas.cost,
    "score": formulas.score,
    "gradient": formulas.gradient,
    "scale": scaling.scale,
    "fit": fits.fit,
}
_MOST_EXCHANGES = 4  # readings that are tried with X and y the other way round as well
_BUDGET = 1_500_000  # lines and calls run, over all the readings of one piece


class Attempt(NamedTuple):
    reading: Reading
    result: Right | Wrong
    pick: Pick | None = None

    @property
    def is_right(self) -> bool:
        return isinstance(self.result, Right)

    @property
    def fault(self) -> Wrong:
        assert isinstance(self.result, Wrong)
        return self.result


def examine(piece: Piece, reading: Reading, wanted: CostForm = ANY, **options: Any) -> Attempt:
    trial = Trial(piece, reading, wanted, **options)
    try:
        return Attempt(reading, _CRITERIA[reading.role](trial), trial.pick)
    except Wrong as fault:
        if fault.finding.label == WRONG_PENALTY and reading.guessed:
            fault.grade = Grade.SHAPE  # what was taken for λ may be something else
        return Attempt(reading, fault)
    except (ArithmeticError, ValueError):  # such as nan, where a matrix is to be solved
        return Attempt(reading, wrong(Grade.VALUES, "Its result holds nan or inf.", "nan or inf"))


def attempts(piece: Piece, readings: Iterable[Reading]) -> list[Attempt]:
    """The one that is right, if there is one. Otherwise all, the nearest first."""
    found: list[Any] = []
    end, endless = meter.work + _BUDGET, 0
    for reading in readings:
        attempt = examine(piece, reading)
        other = None if attempt.is_right or len(found) >= _MOST_EXCHANGES else _exchanged(reading)
        if other and (exchanged := examine(piece, other)).is_right:
            reading, attempt = other, exchanged
        if isinstance(attempt.result, Right):
            if any(_asks_less(piece, reading, earlier) for earlier in found):
                continue
            return [as_called(piece, _without_spare_ones(piece, attempt))]
        found.append(attempt)
        endless += isinstance(attempt.result.error, Endless)
        if meter.work > end or endless > 8:
            break
    return sorted(_without_needless_broadcasts(found), key=_distance)


def _without_spare_ones(piece: Piece, attempt: Any) -> Any:
    """A fit with an intercept of its own is right if it is given ones, but has no need of them."""
    if attempt.result.has_spare_ones:
        layout = attempt.reading.layout._replace(ones="inside")
        if (again := examine(piece, attempt.reading._replace(layout=layout))).is_right:
            return again
    return attempt


def _without_needless_broadcasts(found: list[Attempt]) -> Iterator[Attempt]:
    """Once the code has run with no trouble over shapes, such trouble is the reading's fault."""
    has_run = False
    for attempt in found:
        is_broadcast = attempt.fault.finding.label == BROADCAST
        if not (is_broadcast and has_run):
            yield attempt
        has_run |= attempt.fault.grade <= Grade.VALUES and not is_broadcast


def _exchanged(reading: Reading) -> Reading | None:
    """With the features and the targets the other way round, unless a name says which is which."""
    other = {"X": "y", "y": "X"}
    is_named = any(map(names.is_features_or_targets, reading.meanings))
    if is_named or not reading.takes >= set(other):
        return None
    meanings = {name: other.get(meaning, meaning) for name, meaning in reading.meanings.items()}
    return reading._replace(meanings=meanings)


def _asks_less(piece: Piece, reading: Reading, failure: Any) -> bool:
    """Whether a reading passes only by testing less than one under which the code ran and was
    wrong. Many a slip is harmless with one feature or one row, or with a setting left alone."""
    before, after = failure.reading.layout, reading.layout
    if failure.result.grade > Grade.VALUES or failure.reading.role != reading.role:
        return False
    if failure.result.grade == Grade.LATE and failure.reading.takes != reading.takes:
        return True
    if failure.result.grade == Grade.LATE and before.y == "flat" and piece.hints.takes_flat_targets:
        return True
    if reading.role == "scale" and "centre" in reading.takes - failure.reading.takes:
        return True
    is_narrower = bool(after.features) and not before.features and not piece.hints.claims_few
    if after.X == before.X == "columns":
        return is_narrower
    if after.X == "columns" or after.y == "row":  # in which a count of the rows may be 1
        return before.X != "columns" and before.y == "flat" and before.container == "array"
    is_plainest = (before.y, before.container) == ("flat", "array")
    is_alike = (before.y, before.container) == (after.y, after.container)
    if before.X != "rows" or not (is_plainest or is_alike):
        return False
    if after.X == "single":
        return True
    if reading.role == "scale":
        is_table = any(name in ("X", "features", "X_train") for name in reading.meanings)
        may_be_narrow = piece.clues.may_be_narrow or piece.seen
        return bool(after.features and is_table and not may_be_narrow)
    return is_narrower and before.ones == after.ones


def _distance(attempt: Any) -> float:
    penalties = {
        Grade.LATE: -4,
        Grade.UNSURE: 0.5,
        Grade.VALUES: 0,
        Grade.SHAPE: 1.5,
        Grade.RAISED: 2,
    }
    fault = attempt.result
    is_half_solved = bool(fault.part) and not fault.steps.variables  # where there are no steps
    credit = 2 * (fault.is_partly_right or is_half_solved) + fault.steps.point_rightly
    return float(attempt.reading.doubt + penalties[attempt.result.grade] - credit)


def as_called(piece: Piece, attempt: Attempt) -> Attempt:
    """Code that is right for some shapes is still wrong if its own file passes it others."""
    reading = attempt.reading
    layout = as_seen(reading.layout, reading.by_meaning(piece.seen))
    if layout == reading.layout or layout.X == "single" or layout.container == "pandas":
        return attempt
    again = examine(piece, reading._replace(layout=layout))
    if isinstance(again.result, Wrong):
        shapes = [
            f"{name} of shape {value.shape} and type {value.dtype}"
            for name, value in piece.seen.items()
            if reading.meanings.get(name) in ("X", "y", "theta", "w") and hasattr(value, "dtype")
        ]
        text = f"It is right for other arrays, but not for this file's: {', '.join(shapes)}."
        again.result.finding = again.result.finding._replace(symptom=text)
        again.result.grade = Grade.LATE
    return again


def fitter(
    piece: Piece, attempt: Attempt, is_scaled: bool
) -> Callable[[Sample], tuple[Any, Sample]]:
    """For a class that is right: what gives a model fitted to some data, and the data with θ."""
    reading = attempt.reading._replace(layout=attempt.reading.layout._replace(integers=()))
    trial = Trial(piece, reading, ANY)
    trial.pick = attempt.pick
    made: dict[bytes, tuple[Any, Sample]] = {}

    def fitted(data: Sample) -> tuple[Any, Sample]:
        if (key := data.features.tobytes()) not in made:
            made[key] = fits.fitted(trial, is_scaled, data)
        return deepcopy(made[key])

    return fitted


def description(piece: Piece, attempt: Attempt) -> str:
    """One line on how the code was read."""
    reading, result, _ = attempt
    said = [result.words if isinstance(result, Right) else _ROLE_WORDS[reading.role]]
    if isinstance(result, Right) and (ridge := result.objective.ridge):
        said.append(ridge.words)
    is_apart = isinstance(result, Wrong) and len(set(result.steps.variables)) == 2
    if "b" in reading.takes:
        said.append("intercept apart")
    elif reading.layout.ones == "given" and not is_apart:
        said.append("a column of ones supplied by the caller")
    said += reading.layout.words()
    outside = [p.name for p in piece.parameters if p.place == "global"]
    if used := [name for name in outside if reading.meanings[name] != "default"]:
        said.append(f"{', '.join(used)} from outside it")
    return f"{piece.signature}: {', '.join(said)}"


_ROLE_WORDS = {
    "predict": "read as predictions",
    "cost": "read as a cost",
    "score": "read as a score",
    "gradient": "read as a gradient",
    "scale": "read as a scaling",
    "fit": "read as a fit",
}
