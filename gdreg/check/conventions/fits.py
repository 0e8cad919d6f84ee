"""Whether a function or a class that fits is right: a closed form by its answer, and a descent by
its steps and by what it makes of them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from gdreg.check.answers import close
from gdreg.check.conventions.calling import Run, Settings
from gdreg.check.conventions.closed_form import closed_form
from gdreg.check.conventions.formulas import PENALTY, has_ridge
from gdreg.check.conventions.picks import picks
from gdreg.check.conventions.results import check_predictions, check_result
from gdreg.check.conventions.trial import Right, Trial
from gdreg.check.conventions.views import View, view_of
from gdreg.check.descents.epochs import left_out
from gdreg.check.descents.following import LONG, Context, Followed, follow
from gdreg.check.descents.tracks import DataSet, Track, movers
from gdreg.check.descents.watching import GLANCE, PASSES, Log
from gdreg.check.faults import (
    HANDS_BACK,
    LEFT_OUT,
    NO_COEFFICIENTS,
    Grade,
    Wrong,
    changing_factor,
    lost_ones,
    wrong,
    wrong_penalty,
)
from gdreg.check.forms import scalings
from gdreg.check.samples import Sample, sample
from gdreg.check.static import names

_GLANCED = 3  # steps or updates
_CALLS = 4  # steps, of code that has no loop to watch
_PATIENT = 25  # steps: more than a test for progress usually waits for
_DRAWS = 90  # enough that a row which can be drawn almost surely is


def fit(trial: Trial) -> Right:
    takes_settings = trial.reading.takes & {"theta", "w", "steps", "rate"}
    data = trial.sample(0)
    if not trial.piece.step_loops and not trial.fault:
        _check_not_a_split(trial.run(data, _settings(data) if takes_settings else Settings()))
    if not takes_settings and not trial.piece.step_loops:
        return closed_form(trial)
    if trial.piece.hints.has_branches and not trial.run(data, _settings(data)).log:
        with suppress(Wrong):  # its options may choose a closed form over its descent
            return closed_form(trial)
    if takes_settings or (trial.fault and trial.fault.steps.variables):
        return _descent(trial)
    try:
        return closed_form(trial)  # its loops may be those of an elimination
    except Wrong as unsolved:
        try:
            return _descent(trial)
        except Wrong as fault:
            is_closed = fault.finding.label == NO_COEFFICIENTS and unsolved.grade == Grade.VALUES
            raise unsolved if is_closed else fault from None


def _check_not_a_split(done: Run) -> None:
    """A split into training and test rows gives back its data, whatever its name may suggest."""
    parts = [each.values for each in done.outputs.values() if each.is_returned]
    given = np.r_[done.data.design.ravel(), done.data.y]
    is_enough = sum(np.count_nonzero(part != 1) for part in parts) >= len(done.data.y)
    if is_enough and all(np.isin(part, given).all() for part in parts):
        raise wrong(Grade.RAISED, "It gives back rows of its data.", HANDS_BACK)


def _descent(trial: Trial) -> Right:
    if trial.fault and trial.piece.step_loops and not trial.brief:
        _followed(trial, trial.sample(0), _settings(trial.sample(0), GLANCE))
    runs: list[tuple[Followed, Run, View]] = []
    for data in trial.samples():
        followed, done = _followed(trial, data, _settings(data))
        if trial.brief:
            return Right(followed.words)
        if trial.fault and not runs and not followed.is_as_meant(trial.piece, trial.fault):
            raise trial.fault
        view = view_of(followed.track, data, trial.piece)
        _check_setup(trial, data, followed)
        if done.log:
            check_result(trial, done, followed.track, view)
        if trial.piece.predict:
            check_predictions(trial, done, followed.track, view)
        runs.append((followed, done, view))
    if len({followed.objective.factor for followed, _, _ in runs}) > 1:
        raise changing_factor()
    (followed, done, view), data = runs[0], trial.sample(0)
    _check_draws(trial, data, followed)
    if trial.piece.may_stop and trial.piece.hints.has_patience and followed.route:
        _followed(trial, data, _settings(data, _PATIENT))
    if size := _own_batch_size(trial, followed):
        data = sample(0, trial.layout.features, 2 * size + size // 2)
        followed, _ = _followed(trial, data, _settings(data))
    objective = followed.objective
    if has_ridge(trial):
        objective = objective._replace(ridge=_ridge(trial, data))
    words = followed.words
    if not done.log and "steps" not in trial.reading.takes:
        words = f"one step of {words}"
    if view.degree > 1:
        words += ", for a polynomial"
    if view.scaling:
        words += f", after {view.scaling}"
    has_spare_ones = (followed.track.design == 1).all(axis=0).sum() > 1
    return Right(words, objective, followed.has_history, bool(view.scaling), has_spare_ones)


def _settings(data: Sample, steps: int = PASSES) -> Settings:
    """The rate is stable even for a gradient that is summed."""
    if steps == LONG:
        return Settings(steps, float(f"{0.4 / (data.design**2).sum(axis=1).max():.2g}"))
    return Settings(steps, round(0.09 / len(data.y) + 0.0003, 4), batch=_batch_size(data))


def _batch_size(data: Sample) -> int:
    """One sample has a whole number of batches, and the others have a short one at the end."""
    return 5 if len(data.y) == 10 else 3


def _followed(trial: Trial, data: Sample, settings: Settings) -> tuple[Followed, Run]:
    """The run has no log unless that is where its coefficients were seen."""
    takes = trial.reading.takes
    given = data.design if trial.layout.ones == "given" else data.features
    context = Context(
        trial.piece,
        known=[DataSet(given, data.y, -1)],
        rate=settings.rate if "rate" in takes else None,
        steps=settings.steps if "steps" in takes else None,
        wanted=trial.wanted,
        without_intercept=partial(_needs_intercept, trial),
        looks_at=1 if trial.brief else _GLANCED if settings.steps == GLANCE else None,
        is_edited=bool(trial.fault),
    )

    def longer(steps: int) -> Log | None:
        return trial.run(data, _settings(data, steps)).log

    done = trial.run(data, settings)
    if done.log and (trial.piece.step_loops or _has_updates(done.log, data)):
        followed = _follow_scaled(trial, done.log, context, longer)
        return followed, done if followed.route else trial.run(data, _settings(data, LONG))

    def by_calls(trial: Trial) -> Followed:
        return follow(_log_of_calls(trial, data, settings), context._replace(steps=None), longer)

    followed = trial.with_each(picks(done, trial.reading), by_calls)
    if trial.piece.predict:  # its model must be the one after the last of those calls
        done = trial.run(data, settings._replace(steps=_CALLS))
    return followed, done._replace(log=None)


def _follow_scaled(
    trial: Trial, log: Log, context: Context, longer: Callable[[int], Log | None]
) -> Followed:
    """Code that scales each row as it comes to it has no variable that holds what it fits."""
    try:
        return follow(log, context, longer)
    except Wrong as fault:
        may_scale = trial.piece.hints.scales and trial.layout.ones != "given"
        if trial.fault or not may_scale or not fault.is_unexplained:
            raise
        (given,) = context.known
        tables = [(given.columns - c) / s for c, s in scalings(given.columns).values()]
        targets = [given.y, *((given.y - c) / s for c, s in scalings(given.y).values())]
        scaled = [DataSet(X, y, -1) for X, y in product(tables, targets)]
        with suppress(Wrong):
            return follow(log, context._replace(known=[given, *scaled]), longer)
        raise fault from None


def _has_updates(log: Log, data: Sample) -> bool:
    """Whether code with no loop of steps moves its coefficients once for each row or batch."""
    for inner in log.inner.values():
        moving = [rows for rows in movers(inner).values() if rows.shape[1] <= len(data.theta)]
        moves = [(rows[1:] != rows[:-1]).all(axis=1).sum() for rows in moving]
        if moves and max(moves) > 1 and max(moves) != len(data.theta):  # not one for each entry
            return True
    return False


def _log_of_calls(trial: Trial, data: Sample, settings: Settings) -> Log:
    """For code with no loop to watch: θ after one step, after two, and so on."""
    is_given = bool(trial.reading.takes & {"theta", "w"})
    thetas = [data.theta] if is_given else []
    if trial.piece.owner and not is_given and not trial.piece.step_loops:
        with suppress(Wrong):  # a model may have no coefficients before its first step
            thetas.append(trial.coefficients(data, settings._replace(steps=0)))
    for steps in range(1, _CALLS + 1):
        if is_given and "steps" not in trial.reading.takes:  # it is given its own result again
            data, steps = data._replace(theta=thetas[-1]), 1
        thetas.append(trial.coefficients(data, settings._replace(steps=steps)))
    snapshots = [{"theta": theta[int(trial.layout.ones == "none") :]} for theta in thetas]
    defaults = {each.name: each.default for each in trial.piece.parameters}
    numbers = {name: value for name, value in defaults.items() if isinstance(value, float)}
    return Log(snapshots=snapshots, settings=numbers, passes=len(thetas) - 1, is_cut=True)


def _needs_intercept(trial: Trial, track: Track) -> None:
    """One slope may make a line through the origin, and centred data has no intercept."""
    is_one_slope = trial.layout.X == "flat" and len(track.variables) == 1
    columns = np.column_stack([track.design, track.y])
    if is_one_slope or abs(columns.mean(axis=0)).max() < 1e-9:
        return
    if not abs(track.design).max(axis=0).all():
        raise lost_ones()
    hints = trial.piece.hints
    is_claimed = hints.claims_intercept or hints.adds_ones or "b" in trial.reading.takes
    grade = Grade.VALUES if is_claimed else Grade.SHAPE  # it may only want a column of ones
    raise wrong(grade, "The fit has no intercept.", "no intercept")


def _check_setup(trial: Trial, data: Sample, followed: Followed) -> None:
    """It must keep to the start and the size of batch that it is given."""
    track, takes = followed.track, trial.reading.takes
    start = data.theta[1:] if trial.layout.ones == "none" else data.theta
    is_from_given = close(np.sort(track.thetas[0]), np.sort(start), trial.tolerance)
    if takes & {"theta", "w"} and not is_from_given:
        text = "Its steps are right, but it does not start where it is told."
        grade = Grade.RAISED if trial.reading.guessed else Grade.VALUES  # it may be no start at all
        raise wrong(grade, text, "the start is wrong")
    if not followed.route or "batch" not in takes or trial.piece.hints.has_branches:
        return
    size, asked = followed.route.size, _batch_size(data)
    if not asked <= size < 2 * asked:
        used = "every row" if size == len(track.y) else f"{size} of them"
        text = f"It is asked for batches of {asked} rows, but an update uses {used}."
        raise wrong(Grade.VALUES, text, "the batches have the wrong size")


def _own_batch_size(trial: Trial, followed: Followed) -> int:
    """That of code which sets its own, so large that a small sample makes only one batch."""
    if "batch" in trial.reading.takes or "degree" in trial.reading.takes or not followed.is_batch:
        return 0
    if not followed.log.inner and not trial.piece.hints.picks_rows:
        return 0
    sizes = [v for name, v in followed.log.settings.items() if "batch" in names.meanings(name)]
    return next((int(size) for size in sizes if len(followed.track.y) < size <= 256), 0)


def _check_draws(trial: Trial, data: Sample, followed: Followed) -> None:
    """Where rows are drawn at random, a long run shows whether the first and the last can be."""
    route = followed.route
    if trial.piece.hints.draws and route and left_out(route.batches, followed.track):
        steps = _DRAWS // len(route.batches) * PASSES
        longer, _ = _followed(trial, data, _settings(data, steps)._replace(rate=0.002))
        drawn = longer.route.batches if longer.route else []
        if sum(map(len, drawn)) > _DRAWS / 2 and (which := left_out(drawn, longer.track)):
            raise wrong(Grade.VALUES, f"{which} never drawn.", LEFT_OUT)


def _ridge(trial: Trial, data: Sample) -> Any:
    try:
        followed, _ = _followed(trial, data, _settings(data)._replace(penalty=PENALTY))
    except Wrong as fault:
        raise fault if fault.grade == Grade.LATE else wrong_penalty(trial.wanted) from None
    ridge = followed.objective.ridge
    if ridge is None and trial.piece.hints.has_branches:  # another option may switch the penalty on
        return None
    if ridge is None or trial.wanted.ridge not in (None, ridge):
        raise wrong_penalty(trial.wanted)
    return ridge


def fitted(trial: Trial, is_scaled: bool, data: Sample) -> tuple[Any, Sample]:
    """A model of a class that is right, part of the way to its answer, and the data with its θ.
    Both are in the units that were given, or if `is_scaled`, in those that the model works in."""
    settings = _settings(data)
    done = trial.run(data, settings)
    may_go_back = "new y" in trial.reading.takes and not is_scaled  # to its best for those rows
    if not done.log or not trial.piece.step_loops or may_go_back:
        return done.model, data._replace(theta=trial.coefficients(data, settings))
    track = _followed(trial, data, settings)[0].track
    view, theta = view_of(track, data, trial.piece), track.thetas[-1]
    if is_scaled:
        y = (data.y - view.centre) / view.spread
        return done.model, Sample(view.design(data.features)[:, 1:], y, theta)
    return done.model, data._replace(theta=view.unscaled(data, theta))
