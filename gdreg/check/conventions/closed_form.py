"""Whether a fit that takes no steps gives the least-squares answer."""

from collections.abc import Iterator

import numpy as np

from gdreg.check.answers import close
from gdreg.check.conventions.calling import Settings
from gdreg.check.conventions.formulas import PENALTY, has_ridge, ridges
from gdreg.check.conventions.picks import picks
from gdreg.check.conventions.results import NEW_ROWS_DIFFER
from gdreg.check.conventions.trial import Right, Trial
from gdreg.check.faults import NEW_ROWS, OTHER_UNITS, Grade, Wrong, wrong, wrong_penalty
from gdreg.check.forms import CostForm, scalings
from gdreg.check.reference import Array
from gdreg.check.samples import Sample, least_squares, new_rows, ridge_fit
from gdreg.check.static import idioms

_WORDS = "least squares in closed form"


def closed_form(trial: Trial) -> Right:
    kept = picks(trial.run(trial.sample(0), Settings()), trial.reading)
    try:
        found = trial.with_each(kept, _solves)
    except Wrong as fault:
        if fault.grade == Grade.VALUES and trial.piece.predict and not trial.fault:
            _check_kept(trial, kept)
        raise
    if trial.piece.predict and not trial.brief:
        data = trial.sample(0)
        rows, model = new_rows(data), trial.run(data, Settings()).model
        got = trial.vector(trial.predictions(model, rows), len(rows.y), "What it predicts")
        if not close(got, rows.design @ trial.coefficients(data, Settings()), trial.tolerance):
            raise wrong(Grade.LATE, NEW_ROWS_DIFFER, NEW_ROWS)
    return found


def _solves(trial: Trial) -> Right:
    is_scaled = False
    fixed = idioms.fixed_penalties(trial.piece.code)
    for data in trial.samples():
        theta = trial.coefficients(data, Settings())
        fits = [data.best, *(ridge_fit(data.design, data.y, each) for each in fixed)]
        if not any(close(theta, each, trial.tolerance) for each in fits):
            answers = _scaled_answers(data) if trial.piece.hints.scales and trial.pick else ()
            if not any(close(theta, each, trial.tolerance) for each in answers):
                raise _wrong_answer(data, theta)
            is_scaled = True
    if not has_ridge(trial) or trial.piece.hints.scales:
        words = f"{_WORDS}, with a fixed ridge penalty" if fixed else _WORDS
        return Right(words, is_scaled=is_scaled)
    data = trial.sample(0)
    theta = trial.coefficients(data, Settings(penalty=PENALTY))
    for ridge, weights in ridges(trial, data):
        if close(theta, ridge_fit(data.design, data.y, weights), trial.tolerance):
            return Right(_WORDS, CostForm(None, ridge))
    raise wrong_penalty(trial.wanted)


def _scaled_answers(data: Sample) -> Iterator[Array]:
    """For each usual scaling of the features, with y as it is and with y scaled as well."""
    for words, (centre, spread) in scalings(data.features).items():
        middle, size = scalings(data.y)[words]
        for y in (data.y, (data.y - middle) / size):
            yield data._replace(features=(data.features - centre) / spread, y=y).best


def _check_kept(trial: Trial, kept: list) -> None:
    """A class is judged by its predictions. But if the coefficients that it keeps are right, the
    fault is not in its fit."""
    for trial.pick in kept:
        try:
            is_scaled = _solves(trial).is_scaled
        except Wrong:
            continue
        rows = " on rows that are scaled in the same way" if is_scaled else ""
        text = f"The fit is right, but the predictions are not those of its coefficients{rows}."
        raise wrong(Grade.LATE, text, OTHER_UNITS)


def _wrong_answer(data: Sample, theta: Array) -> Wrong:
    if close(theta, np.r_[0, least_squares(data.features, data.y)]):
        return wrong(Grade.VALUES, "The fit has no intercept.", "no intercept")
    if close(theta[1:], data.best[1:]):
        text = "Each slope is right, but the intercept is not."
        fault = wrong(Grade.VALUES, text, "wrong intercept")
        fault.part = "b"
        return fault
    text = "Its answer is not the least-squares fit."
    return wrong(Grade.VALUES, text, "not the least-squares fit")
