"""Whether what a right descent returns, keeps and predicts is where its steps have led."""

import ast
import re
from contextlib import suppress

import numpy as np

from gdreg.check.answers import close
from gdreg.check.conventions.calling import Run
from gdreg.check.conventions.picks import picks
from gdreg.check.conventions.trial import Trial, returns_nothing
from gdreg.check.conventions.views import View
from gdreg.check.descents.tracks import Track
from gdreg.check.faults import NEW_ROWS, OTHER_UNITS, WRONG_RESULT, Grade, Wrong, wrong
from gdreg.check.reference import Array
from gdreg.check.samples import Sample, new_rows

NEW_ROWS_DIFFER = (
    "It is right on the rows that it was fitted to, but not on new rows: the prediction for a row "
    "depends on which other rows come with it."
)


def check_result(trial: Trial, done: Run, track: Track, view: View) -> None:
    """Sets the trial's pick to the outputs that hold the coefficients, if any plainly do."""
    piece, data = trial.piece, done.data
    # The last step may be left out, where it shows that the run has settled.
    lasts = track.thetas[-2:] if piece.may_stop or piece.mentions("best") else track.thetas[-1:]
    if "new y" in trial.reading.takes:  # it may go back to its best for those
        lasts = track.thetas
    ends = [*lasts, *(view.unscaled(data, theta) for theta in lasts)]
    if trial.fault and trial.fault.finding.label == WRONG_RESULT:
        ends = ends[len(lasts) :]  # to do away with a conversion is not to mend it
    if not trial.fault:  # the later steps may be averaged, to smooth out their noise
        ends += [track.thetas[k:].mean(axis=0) for k in range(len(track.thetas) - 1)]
    found = picks(done, trial.reading)
    for trial.pick in found:
        got = trial.pick.read(done)
        if any(close(got, end, trial.tolerance) for end in ends):
            return
    trial.pick = None
    if trial.fault and trial.fault.finding.label == WRONG_RESULT:
        raise trial.fault  # nor is to give something else in place of the coefficients
    if piece.predict or (done.value is None and piece.returns_from_loop):
        return
    returned = [each.values.ravel() for each in done.outputs.values() if each.is_returned]
    ends += [view.predicted(rows.features, lasts[-1]) for rows in (data, new_rows(data))]
    if done.is_table:  # its rows may each hold the coefficients from before a step
        ends.append(track.thetas[-2])
    if any(_holds(returned, end, trial.tolerance) for end in ends):
        return
    if found:
        what = "converts them back wrongly" if view.scaling else "does not give them"
        text = f"Its steps lead to the right coefficients, but its result {what}."
        fault = wrong(Grade.LATE, text, WRONG_RESULT)
        slopes = view.unscaled(data, lasts[-1])[1:]
        if view.scaling and _holds(returned, slopes, trial.tolerance):
            fault.part = "b"
        raise fault
    is_drawn = any(isinstance(node, ast.Pass) for node in piece.nodes)  # see `drop_effects`
    is_shown = is_drawn or re.search(r"print\(|\.(info|write)\(", piece.code)
    if done.value is None and not is_shown and not piece.outputs and not piece.owner:
        raise returns_nothing(Grade.LATE)


def _holds(outputs: list[Array], wanted: Array, tolerance: float) -> bool:
    """Whether every wanted number is somewhere among the outputs."""
    values = np.concatenate([np.zeros(0), *outputs])
    return all(np.isclose(values, each, tolerance, 1e-12).any() for each in wanted)


def check_predictions(trial: Trial, done: Run, track: Track, view: View) -> None:
    """A class must predict by the coefficients that it has reached, for new rows as for old."""
    may_go_back = "new y" in trial.reading.takes  # to the step that was best for those rows
    thetas = track.thetas if may_go_back else track.thetas[-1:]

    def is_right(given: Sample, rows: Sample, as_fitted: bool = False) -> bool:
        value = trial.predictions(done.model, given, as_fitted)
        got = trial.vector(value, len(rows.features), "What it predicts")
        options = [view.predicted(rows.features, theta) for theta in thetas]
        if as_fitted:
            options += [(each - view.centre) / view.spread for each in options]
        return any(close(got, each, trial.tolerance) for each in options)

    rows = new_rows(done.data)
    name = trial.piece.predict
    if f".{name}(" in trial.piece.code and not name.startswith("predict"):
        with suppress(Wrong):  # it may take rows as the fit has prepared them
            if is_right(rows._replace(features=view.design(rows.features)), rows, True):
                return
    try:
        if is_right(rows, rows):
            return
        is_right_on_old = is_right(done.data, done.data)
    except Wrong as fault:
        fault.grade, fault.about = Grade.LATE, [trial.piece.predict]
        raise
    if is_right_on_old:
        raise wrong(Grade.LATE, NEW_ROWS_DIFFER, NEW_ROWS)
    text = "The fit is right, but the predictions are not those of its coefficients."
    if view.scaling:
        text = (
            "The fit is right, and is made on scaled features, but the predictions are not those "
            "of its coefficients on rows that are scaled in the same way."
        )
    raise wrong(Grade.LATE, text, OTHER_UNITS)
