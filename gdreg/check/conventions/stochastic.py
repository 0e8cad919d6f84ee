"""Descents whose every step cannot be foretold: by rows, by batches, or at a changing rate."""

from itertools import product

import numpy as np

from gdreg.check.answers import close
from gdreg.check.conventions.calling import Settings
from gdreg.check.conventions.formulas import keep_to, wrong_gradient
from gdreg.check.conventions.layouts import Sample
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
from gdreg.check.reference import Array

NO_ARRIVAL = "it does not reach the least-squares fit"


def is_one_pass(trial: Trial) -> bool:
    takes = trial.reading.takes
    return bool(takes & {"theta", "w"}) and "steps" not in takes and not trial.piece.step_loops


def after(trial: Trial, data: Sample, settings: Settings, steps: int) -> Array:
    """θ after this many passes. A function that makes one pass is given its own result again."""
    if not is_one_pass(trial):
        return trial.coefficients(data, settings._replace(steps=steps))
    for _ in range(steps):
        data = data._replace(theta=trial.coefficients(data, settings._replace(steps=1)))
    return data.theta


def depends_on_order(trial: Trial) -> bool:
    data, settings = trial.sample(0), Settings(rate=0.01)
    turned = data._replace(features=np.roll(data.features, 3, axis=0), y=np.roll(data.y, 3))
    return not close(after(trial, turned, settings, 2), after(trial, data, settings, 2), 1e-9)


def stochastic(trial: Trial) -> Right:
    try:
        return _stochastic(trial)
    except Wrong as fault:
        fault.is_stochastic = True
        raise


def _stochastic(trial: Trial) -> Right:
    m = trial.piece.rows or 9
    # Not 2, with which a sum over the batch would look like a mean with a factor of 2.
    batch = next((size for size in (3, 4, 5) if trial.has("batch") and m % size == 0), 1)
    is_adaptive = trial.piece.is_variant and trial.piece.mentions("sqrt|clip|adam|adagrad|rms")
    factor = None if trial.piece.scales or is_adaptive else _on_equal_rows(trial, m, batch)
    if factor:
        keep_to(trial, factor)
    data = trial.sample(3)
    if trial.has("batch") and factor:
        _check_batch_is_used(trial, data)
    if not trial.piece.rows:
        _check_every_row_counts(trial, data)
    arrives(trial, data._replace(y=data.design @ data.best))  # with no noise, there is no floor
    kind = "mini-batch" if trial.has("batch") else "stochastic"
    return Right(f"{kind} gradient descent", CostForm(factor))


def _on_equal_rows(trial: Trial, m: int, batch: int) -> Multiplier | None:
    """If all rows are the same, so are all updates, in whatever order the rows are taken."""
    first = trial.sample(0)
    data = first._replace(features=np.tile(first.features[0], (m, 1)), y=np.full(m, 9.0))
    rate, row = 0.04 / m, data.design[0]
    before, then = (after(trial, data, Settings(rate=rate, batch=batch), k) for k in (2, 3))
    errors = row @ before - 9, row @ then - 9
    step = multiple(before - then, errors[0] * row, trial.tolerance)
    if abs(errors[0]) < 1e-6:  # its own rate is so large that it has arrived already
        return None
    if not step or step < 0:
        used = (before - then) / rate
        raise Wrong(
            Grade.VALUES,
            wrong_gradient(used, errors[0] * row, 1, "The gradient in its steps")._replace(
                cause=""
            ),
        )
    if trial.piece.is_variant or not trial.has("rate"):
        return None
    sizes = [batch] if trial.has("batch") or not trial.piece.mentions("batch") else range(1, m + 1)
    for size, constant, power in product(sizes, (1, 2), (-1, 0)):
        # One row's gradient is often divided by the number of all the rows. A batch's may not be.
        shares = [size ** (power + 1)] if size > 1 else [1, 1 / m]
        for share, updates in product(shares, (m // size, 1, m)):
            left = (1 - rate * constant * share * row @ row) ** updates
            if close(1 - errors[1] / errors[0], 1 - left, 100 * trial.tolerance):
                return Multiplier(constant / 2, power) if size > 1 and len(sizes) == 1 else None
    text = "Its updates have the right direction, but not the length that the rate gives them."
    raise wrong(Grade.VALUES, text, "the gradient has the wrong factor")


def arrives(trial: Trial, data: Sample) -> None:
    """Longer and longer runs must close in on the least-squares predictions."""
    X = data.design
    best, previous = X @ data.best, 1.0
    rate = float(f"{0.4 / (X**2).sum(axis=1).max():.2g}")
    is_slow = trial.piece.is_variant or not trial.has("rate")
    passes = max(120 // len(X), 3)
    for _ in range(4 if trial.fault else 5):
        theta = after(trial, data, Settings(rate=rate), passes)
        gap = np.linalg.norm(X @ theta - best) / np.linalg.norm(best)
        if gap < 0.02 or (trial.pick and trial.piece.scales and _is_best_scaled(data, theta)):
            return
        if not gap < (0.99 if is_slow else 0.9) * previous:
            text = "A long run at a safe rate does not end at the least-squares fit."
            raise wrong(Grade.VALUES, text, NO_ARRIVAL)
        previous, passes = float(gap), 4 * passes
    text = "It closes in on the least-squares fit too slowly to tell whether it gets there."
    raise wrong(Grade.UNSURE, text, NO_ARRIVAL)


def _is_best_scaled(data: Sample, theta: Array) -> bool:
    standard = (data.features - data.features.mean(axis=0)) / data.features.std(axis=0)
    return close(theta, data._replace(features=standard).best, 0.08)


def _check_batch_is_used(trial: Trial, data: Sample) -> None:
    settings = Settings(rate=0.002, batch=len(data.y))
    move = after(trial, data, settings, 3) - after(trial, data, settings, 2)
    if len(move) > 2 and any(multiple(move, row, 1e-9) for row in data.design):
        raise wrong(Grade.VALUES, "Only one row of each batch is used.", "a batch of one row")


def _check_every_row_counts(trial: Trial, data: Sample) -> None:
    settings = Settings(rate=0.002)
    for row, words in ((0, "first"), (-1, "last")):
        y = data.y.copy()
        y[row] += 5
        for passes in (3, 100) if trial.piece.is_random else (2,):
            first, second = (
                after(trial, each, settings, passes) for each in (data, data._replace(y=y))
            )
            if not np.array_equal(first, second):
                break
        else:
            raise wrong(
                Grade.VALUES, f"The {words} row has no effect on the fit.", "a row is left out"
            )
