"""Which reading of a piece of code it is right under, or else which ones it comes nearest under."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from gdreg.check.conventions import fits, formulas
from gdreg.check.conventions.calling import Pick, Settings, picks
from gdreg.check.conventions.layouts import Sample, as_seen
from gdreg.check.conventions.pieces import Piece
from gdreg.check.conventions.readings import Reading
from gdreg.check.conventions.trial import CostForm, Grade, Right, Trial, Wrong, wrong
from gdreg.check.running import Endless, meter

_CRITERIA: dict[str, Callable[[Trial], Right]] = {
    "predict": formulas.predict,
    "cost": formulas.cost,
    "score": formulas.score,
    "gradient": formulas.gradient,
    "scale": formulas.scale,
    "fit": fits.fit,
}
_BUDGET = 1_500_000  # lines and calls run, over all the readings of one piece
ANY = CostForm()


class Attempt(NamedTuple):
    reading: Reading
    result: Right | Wrong
    pick: Pick | None = None

    @property
    def is_right(self) -> bool:
        return isinstance(self.result, Right)


def examine(piece: Piece, reading: Reading, wanted: CostForm = ANY, **options: Any) -> Attempt:
    trial = Trial(piece, reading, wanted, **options)
    faults: list[Wrong] = []
    try:
        for trial.pick in _places(trial):  # noqa: B020
            try:
                return Attempt(reading, _CRITERIA[reading.role](trial), trial.pick)
            except Wrong as fault:
                faults.append(fault)
    except Wrong as fault:
        faults.append(fault)
    except (ArithmeticError, ValueError):  # such as nan, where a matrix is to be solved
        faults.append(wrong(Grade.VALUES, "Its result holds nan or inf.", "nan or inf"))
    return Attempt(reading, min(faults, key=lambda fault: fault.grade))


def _places(trial: Trial) -> list[Any]:
    """Where its coefficients may be found. None stands for predictions, or one derivative."""
    if trial.reading.role not in ("fit", "gradient") or trial.piece.predict:
        return [None]
    data = trial.sample(0)
    done = trial.run(data, fits.first_settings(trial, data))
    found = picks(done, trial.reading)
    sizes = {each.values.size for each in done.outputs.values() if each.is_returned}
    if trial.reading.role == "fit" and (len(data.y) in sizes or "new X" in trial.reading.takes):
        return [*found, None]
    if not found and trial.reading.role == "gradient" and sizes == {1}:
        return [None]
    if not found:
        trial.vector(done.value, -1 if done.value is None else len(data.theta), "The result")
        raise wrong(Grade.SHAPE, "gdreg finds no coefficients in its result.", "no coefficients")
    return list(found)


def attempts(piece: Piece, readings: Iterable[Reading]) -> list[Attempt]:
    """The one that is right, if there is one. Otherwise all, the nearest first."""
    found: list[Any] = []
    end, endless = meter.work + _BUDGET, 0
    for reading in readings:
        attempt = examine(piece, reading)
        if isinstance(attempt.result, Right):
            if any(_asks_less(piece, reading, earlier) for earlier in found):
                continue
            return [_as_called(piece, attempt)]
        found.append(attempt)
        endless += isinstance(attempt.result.error, Endless)
        if meter.work > end or endless > 8:
            break
    return sorted(found, key=_distance)


def _asks_less(piece: Piece, reading: Reading, failure: Any) -> bool:
    """Whether a reading passes only by testing less than one under which the code ran and was
    wrong. Many a slip is harmless with one feature or one row, or with a setting left alone."""
    before, after = failure.reading.layout, reading.layout
    if failure.result.grade > Grade.VALUES or failure.reading.role != reading.role:
        return False
    if failure.result.grade == Grade.LATE and failure.reading.takes != reading.takes:
        return True
    if reading.role == "scale" and "centre" in reading.takes - failure.reading.takes:
        return True
    if after.X == "columns" or after.y == "row":  # in which a count of the rows may be 1
        return before.X != "columns" and before.y == "flat" and before.container == "array"
    is_plainest = (before.y, before.container) == ("flat", "array")
    if before.X != "rows" or not (
        is_plainest or (before.y, before.container) == (after.y, after.container)
    ):
        return False
    if after.X == "single":
        return True
    if reading.role == "scale":
        is_table = any(name in ("X", "features", "X_train") for name in reading.meanings)
        return bool(after.features and is_table and not piece.may_be_narrow and not piece.seen)
    return bool(
        after.features
        and not before.features
        and not piece.claims_few
        and before.ones == after.ones
    )


def _distance(attempt: Any) -> float:
    penalties = {
        Grade.LATE: -4,
        Grade.UNSURE: -2,
        Grade.VALUES: 0,
        Grade.SHAPE: 1.5,
        Grade.RAISED: 2,
    }
    return float(attempt.reading.doubt + penalties[attempt.result.grade])


def _as_called(piece: Piece, attempt: Attempt) -> Attempt:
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


def fitted(piece: Piece, attempt: Attempt, is_scaled: bool, data: Sample) -> tuple[Any, Sample]:
    """A model of a class that is right, part of the way to its answer, and the data with its θ.
    Both are in the units that were given, or if `is_scaled`, in those that the model works in."""
    reading = attempt.reading._replace(layout=attempt.reading.layout._replace(integers=()))
    trial, settings = Trial(piece, reading, ANY), Settings(steps=5)
    trial.pick = attempt.pick
    model, theta = trial.run(data, settings).model, trial.coefficients(data, settings)
    if not isinstance(attempt.result, Right) or not attempt.result.view:
        return model, data._replace(theta=theta)
    scaled = attempt.result.view(data, theta)
    if is_scaled:
        return model, scaled
    predicted = data.y + scaled.errors * data.y.std() / scaled.y.std()
    return model, data._replace(theta=data._replace(y=predicted).best)


def description(piece: Piece, attempt: Attempt) -> str:
    """One line on how the code was read."""
    reading, result, _ = attempt
    said = [result.words if isinstance(result, Right) else _ROLE_WORDS[reading.role]]
    if isinstance(result, Right) and (ridge := result.objective.ridge):
        spared = "on the intercept too" if ridge.with_intercept else "that spares the intercept"
        said.append(f"with a ridge penalty {spared}")
    if "b" in reading.takes:
        said.append("intercept apart")
    elif reading.layout.ones == "given":
        said.append("a column of ones supplied by the caller")
    said += reading.layout.words()
    outside = [p.name for p in piece.parameters if p.place == "global" and not piece.is_loose]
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
