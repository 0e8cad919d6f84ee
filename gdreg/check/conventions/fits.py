"""Whether a fit is right: a closed form by its answer, and a descent by each of its steps."""

from collections.abc import Iterator
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import close
from gdreg.check.conventions import names
from gdreg.check.conventions.calling import Settings, new_rows, picks
from gdreg.check.conventions.formulas import (
    NEW_ROWS,
    PENALTY,
    check_columns,
    cost_words,
    gradient_factor,
    has_ridge,
    keep_to,
    penalty,
    ridges,
    scalings,
    wrong_gradient,
    wrong_penalty,
)
from gdreg.check.conventions.history import LONG, check_history
from gdreg.check.conventions.layouts import Sample
from gdreg.check.conventions.stochastic import (
    NO_ARRIVAL,
    after,
    arrives,
    depends_on_order,
    is_one_pass,
    stochastic,
)
from gdreg.check.conventions.trial import (
    CostForm,
    Grade,
    Multiplier,
    Right,
    Trial,
    Wrong,
    multiple,
    wrong,
)
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.diagnosis.wrong_fits import NOT_SIMULTANEOUS
from gdreg.check.reference import Array

ONE_AT_A_TIME = "the update is not simultaneous"
STILL_INTERCEPT = "the intercept is never updated"
OTHER_UNITS = "the predictions do not follow the scaled fit"


class Units(NamedTuple):
    """The data as the code sees it, once it has done any scaling of its own."""

    scaling: str = ""
    converts: bool = False  # whether the θ that comes back is in the units of the data as given
    scales_y: bool = False

    def view(self, data: Sample, theta: Array) -> Sample:
        if not self.scaling:
            return data._replace(theta=theta)
        centre, spread = scalings(data.features)[self.scaling]
        if self.converts:
            theta = np.r_[theta[0] + centre @ theta[1:], theta[1:] * spread]
        y = data.y
        if self.scales_y:
            middle, size = scalings(y)[self.scaling]
            y = (y - middle) / size
        return Sample((data.features - centre) / spread, y, theta)


def _units(trial: Trial) -> Iterator[Units]:
    yield Units()
    for scaling in scalings(trial.sample(0).features) if trial.piece.scales else ():
        yield Units(scaling, converts=True)
        if trial.pick:
            yield from (Units(scaling), Units(scaling, scales_y=True))


def fit(trial: Trial) -> Right:
    try:
        found = _fitting(trial)
    except Wrong as fault:
        if fault.grade == Grade.VALUES and trial.piece.predict and not trial.fault:
            _check_stored_fit(trial)
        raise
    if trial.piece.predict and not trial.brief:
        _check_new_rows(trial)
    return found


def _fitting(trial: Trial) -> Right:
    return _iterative(trial) if _iterates(trial) else closed_form(trial)


def _check_stored_fit(trial: Trial) -> None:
    """A class is judged by its predictions. But if the coefficients that it keeps are right for
    scaled features, the fault is not in its fit."""
    if not trial.piece.scales:
        return
    data, stored = trial.sample(0), copy(trial)
    for pick in picks(trial.run(data, first_settings(trial, data)), trial.reading):
        stored.pick = pick
        try:
            is_scaled = bool(_fitting(stored).view)
        except Wrong:
            continue
        if is_scaled:
            text = (
                "The fit is right, and is made on scaled features, but the predictions are not "
                "those of its coefficients on rows that are scaled in the same way."
            )
            raise wrong(Grade.LATE, text, OTHER_UNITS)


def _iterates(trial: Trial) -> bool:
    starts = trial.reading.takes & {"theta", "w", "steps"}
    return bool(starts or trial.has("rate") or trial.piece.step_loops)


def first_settings(trial: Trial, data: Sample) -> Settings:
    """Those of the first run that a trial makes."""
    if trial.reading.role != "fit" or not _iterates(trial):
        return Settings()
    return Settings(1 if trial.brief or is_one_pass(trial) else 2, _rate(data))


def _iterative(trial: Trial) -> Right:
    piece, earlier = trial.piece, trial.fault
    is_by_rows = piece.is_random or piece.mentions("sgd|stochastic")
    if earlier and earlier.is_stochastic and is_by_rows and not trial.brief:
        return stochastic(trial)
    try:
        return descent(trial)
    except Wrong as fault:
        if fault.grade != Grade.VALUES or trial.brief:
            raise
        was_batch = earlier and earlier.grade < Grade.SHAPE and not earlier.is_stochastic
        if (
            piece.may_be_stochastic
            and (piece.is_random or not was_batch)
            and depends_on_order(trial)
        ):
            return stochastic(trial)
        has_rate = trial.has("rate") or fault.finding.cause or _has_decimal(trial)
        if piece.is_variant or not (has_rate or (earlier and earlier.finding.label != NO_ARRIVAL)):
            arrives(trial, trial.sample(0))
            return Right("an iterative method, judged only by where it ends")
        raise


def _has_decimal(trial: Trial) -> bool:
    """Whether a rate may be written into the update as a bare number."""
    values = (getattr(node, "value", None) for node in trial.piece.nodes)
    return any(isinstance(value, float) and 1e-7 < value < 0.5 for value in values)


def closed_form(trial: Trial) -> Right:
    options = list(_units(trial))
    for data in trial.samples():
        theta = trial.coefficients(data, Settings())
        views = {units: units.view(data, theta) for units in options}
        options = [k for k, v in views.items() if close(v.theta, v.best, trial.tolerance)]
        if not options:
            raise Wrong(Grade.VALUES, _wrong_answer(data, theta))
    if not has_ridge(trial):
        view = options[0].view if options[0].scaling else None
        return Right("least squares in closed form", view=view)
    data = trial.sample(0)
    theta, X = trial.coefficients(data, Settings(penalty=PENALTY)), data.design
    for ridge, weights in ridges(trial, data):
        if close(theta, np.linalg.solve(X.T @ X + np.diag(weights), X.T @ data.y), trial.tolerance):
            return Right("least squares in closed form", CostForm(None, ridge))
    raise wrong_penalty(trial)


def _wrong_answer(data: Sample, theta: Array) -> Finding:
    through_origin = np.linalg.lstsq(data.features, data.y, rcond=None)[0]
    if close(theta, np.r_[0, through_origin]):
        return Finding("The fit has no intercept.", label="no intercept")
    if close(theta[1:], data.best[1:]):
        return Finding("Each slope is right, but the intercept is not.", label="wrong intercept")
    return Finding("Its answer is not the least-squares fit.", label="not the least-squares fit")


def _check_new_rows(trial: Trial) -> None:
    data = trial.sample(0)
    settings, rows = Settings(3, _rate(data)), new_rows(data)
    theta = trial.coefficients(data, settings)
    value = trial.predictions(trial.run(data, settings).model, rows)
    got = trial.vector(value, len(rows.features), "What it predicts for new rows")
    if not close(got, rows.design @ theta, trial.tolerance):
        text = (
            "It is right on the rows that it was fitted to, but not on new rows: the prediction "
            "for a row depends on which other rows come with it."
        )
        raise wrong(Grade.LATE, text, NEW_ROWS)


def _rate(data: Sample) -> float:
    """Stable even for a gradient that is summed, unless there are very many rows."""
    return max(round(0.09 / len(data.y), 4), 0.0007)


def descent(trial: Trial) -> Right:
    """Each step must be the same usual multiple of the rate times the gradient."""
    data = trial.sample(0)
    units, step = _first_fit(trial, data)
    factor = _factor(trial, data, step)
    if trial.brief:
        return Right("gradient descent")
    sizes = [(len(data.y), step)]
    for other in trial.samples()[1:]:
        sizes.append((len(other.y), _step(trial, other, units, 2)))
        if _factor(trial, other, sizes[-1][1]) != factor:
            raise wrong(Grade.VALUES, "Its factor changes from one problem to the next.", _FACTOR)
    powers = [k for k in (-1, 0) if np.ptp([s / m**k for m, s in sizes]) < 1e-3 * step]
    if not factor and not powers:
        raise wrong(Grade.VALUES, "Its steps depend wrongly on the number of rows.", _FACTOR)
    names_a_rate = any(names.surely(word, "rate") for word in trial.piece.words.split())
    if not factor and trial.piece.is_loose and not names_a_rate:  # its samples are of one width
        check_columns(trial, data, lambda each: _step(trial, each, units, 2))
    path = _check_path(trial, data, units, step)
    ridge = None
    if factor:
        keep_to(trial, factor)
    recorded = check_history(trial, data, _rate(data), path, factor)
    if factor and has_ridge(trial):
        settings = Settings(rate=_rate(data), penalty=PENALTY)
        before, then = (after(trial, data, settings, k) for k in (2, 3))
        at = data._replace(theta=before)
        extra = (before - then - step * at.design.T @ at.errors) / _rate(data)
        ridge = penalty(trial, extra, factor, at, lambda theta: 2 * theta)
    kind = "gradient descent" if trial.piece.step_loops else "one step of gradient descent"
    words = f"{kind} on {cost_words(factor)}" if factor else kind
    if units.scaling:
        words += f", after {units.scaling}"
        move = None
    elif factor:
        move = Multiplier(2 * factor.constant, factor.power)
    else:
        move = Multiplier(step / len(data.y) ** powers[0], powers[0])
    view = units.view if units.scaling else None
    return Right(words, CostForm(factor, ridge), move, recorded, view)


_FACTOR = "the gradient has the wrong factor"


def _ends(trial: Trial, data: Sample, k: int) -> tuple[Array, Array]:
    """θ before and after one step. A brief trial takes the first, from where the run starts."""
    settings = Settings(rate=_rate(data))
    if trial.brief:
        start = data.theta if trial.reading.takes & {"theta", "w"} else 0 * data.theta
        return start, after(trial, data, settings, 1)
    return after(trial, data, settings, k), after(trial, data, settings, k + 1)


def _step(trial: Trial, data: Sample, units: Units, k: int) -> float:
    """The multiple of the errors times the features that is taken off θ in one step."""
    before, then = (units.view(data, theta) for theta in _ends(trial, data, k))
    move, total = before.theta - then.theta, before.design.T @ before.errors
    step = multiple(move, total, trial.tolerance)
    if step and step > 0:
        return step
    if trial.fault:
        raise Wrong(Grade.VALUES, Finding())
    if not move.any():
        text = "The coefficients stop changing, far from the least cost."
        raise wrong(Grade.VALUES, text, "the coefficients do not move")
    if abs(move[0]) < 1e-9 * abs(move).max() and multiple(move[1:], total[1:], trial.tolerance):
        text = "The slopes move, but the intercept never changes from one step to the next."
        raise wrong(Grade.VALUES, text, STILL_INTERCEPT)
    if _is_one_at_a_time(before, move):
        raise Wrong(Grade.VALUES, Finding(cause=NOT_SIMULTANEOUS, label=ONE_AT_A_TIME))
    used = move / _rate(data)
    raise Wrong(Grade.VALUES, wrong_gradient(used, total, len(data.y), "The gradient in its steps"))


def _first_fit(trial: Trial, data: Sample) -> tuple[Units, float]:
    faults = []
    for units in _units(trial):
        try:
            return units, _step(trial, data, units, 2)
        except Wrong as fault:
            if fault.grade != Grade.VALUES:
                raise
            faults.append(fault)
    raise next((fault for fault in faults if fault.finding.cause), faults[0])


def _is_one_at_a_time(before: Sample, move: Array) -> bool:
    """Whether later coefficients were moved by a gradient that saw the earlier ones' new values."""
    X, p = before.design, len(move)
    total, gram = X.T @ before.errors, X.T @ X
    intercept_first = np.outer(np.arange(p) > 0, np.arange(p) == 0)
    in_turn = np.tri(p, k=-1)
    for seen in (in_turn, in_turn.T, intercept_first, intercept_first.T):
        if multiple(move, total - (gram * seen) @ move, 1e-6):
            return True
    return False


def _factor(trial: Trial, data: Sample, step: float) -> Multiplier | None:
    """That of the cost which is descended; None if the rate is not known apart from it."""
    if not trial.has("rate"):
        return None
    used = step / _rate(data) * (data.design.T @ data.errors)
    return gradient_factor(trial, used, data, "The gradient in its steps")


def _check_path(trial: Trial, data: Sample, units: Units, step: float) -> list[Sample]:
    """A longer run must stay on the path, and so must its start. Gives that path from step 0."""
    settings = Settings(rate=_rate(data))
    at = units.view(data, after(trial, data, settings, 2))
    X = at.design
    forward, offset = np.eye(X.shape[1]) - step * X.T @ X, step * X.T @ at.y
    thetas: list[Any] = [at.theta]
    for _ in range(3):  # the loop may make one pass more than it is asked to
        thetas.insert(0, np.linalg.solve(forward, thetas[0] - offset))
    for _ in range(LONG):
        thetas.append(forward @ thetas[-1] + offset)
    is_given = trial.reading.takes & {"theta", "w"} and not units.scaling
    if is_given and not any(
        close(theta, data.theta, 100 * trial.tolerance) for theta in thetas[:3]
    ):
        text = "Its steps are right, but it does not start where it is told, or takes too many."
        raise wrong(Grade.VALUES, text, "the start or the number of steps is wrong")
    end = units.view(data, after(trial, data, settings, LONG)).theta
    is_short = not trial.has("steps") and any(close(end, theta) for theta in thetas[7:])
    if not close(end, thetas[LONG + 1], 10 * trial.tolerance) and not is_short:
        text = "Its first steps are right, but a longer run leaves the path or stops early."
        raise wrong(Grade.VALUES, text, "the path departs after the first steps")
    return [at._replace(theta=theta) for theta in thetas]
