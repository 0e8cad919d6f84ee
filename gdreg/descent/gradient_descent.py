"""`gradient_descent`: check the options, plan the run, take the steps, and record the outcome."""

from typing import Any

import numpy as np

from gdreg.data.inputs import flag, fraction, whole_number
from gdreg.data.problem import as_problem, with_cost
from gdreg.descent.choice import choose_method
from gdreg.descent.method import Update
from gdreg.descent.outcome import within_range
from gdreg.descent.plan import plan
from gdreg.descent.record import Descent, record
from gdreg.descent.schedules import Rate
from gdreg.descent.settings import Settings, checked_batch_size, checked_length, checked_rate
from gdreg.descent.stepping import take_steps
from gdreg.objective import make_objective
from gdreg.support.errors import InputError


def gradient_descent(
    X: Any,
    y: Any,
    *,
    alpha: Rate | None = None,
    scale: bool | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    tolerance: float = 1e-10,
    batch_size: int | None = None,
    method: str | Update = "gd",
    momentum: float | None = None,
    start: Any = None,
    shuffle: bool = True,
    seed: int = 0,
    loss: str = "half_mse",
    ridge: float = 0.0,
    ridge_scaled: bool = False,
    weights: Any = None,
    shortcuts: bool = True,
    progress: bool | None = None,
    intercept: bool = True,
) -> Descent:
    """Minimise J by repeating  θ ← θ − α∇J.  Takes (X, y) or (formula, table).

    alpha: the learning rate, or a function of the 0-based step. If given, it is never corrected.
    scale: standardise the features. By default, only when `alpha` is left out. `start` and the
        results are in the data's own units either way.
    steps, epochs: updates, or passes over the rows. With neither, batch descent runs until it has
        converged, to `tolerance`, and stochastic descent runs a planned length.
    batch_size: rows in each update. None is batch descent, and 1 is stochastic.
    method: "gd", "nesterov", "adagrad", "rmsprop", "adam", "line_search", "conjugate_gradient", a
        rule from `gdreg.rules`, or your own  rule(gradient, state, alpha) -> (change, state).
    momentum: β in  v ← βv + ∇J.  By default it is 0 for "gd", and 0.9 for "nesterov".
    shuffle, seed: the order of the rows in each epoch. The same seed gives the same run.
    loss, ridge, ridge_scaled, weights: these define J, as for `gdreg.cost`.
    shortcuts: get the same steps by faster algebra. False runs loop.py on the rows, step by step.
    progress: show a bar. By default, one appears after a second in a terminal or a notebook.

    >>> run = gradient_descent([0, 1, 2], [1, 3, 5])
    >>> run.status, run.theta.round(6)
    ('converged', array([1., 2.]))
    """
    problem = with_cost(as_problem(X, y, intercept, weights), loss, ridge, ridge_scaled)
    m, scaled = len(problem.y), alpha is None if scale is None else flag(scale, "scale")
    objective = make_objective(problem, scaled)
    settings = Settings(
        method=choose_method(method, momentum, objective),
        alpha=checked_rate(alpha),
        scaled=scaled,
        in_epochs=epochs is not None,
        tolerance=fraction(tolerance, "tolerance"),
        batch_size=checked_batch_size(batch_size, m),
        shuffle=flag(shuffle, "shuffle"),
        seed=whole_number(seed, "seed", 0),
        shortcuts=flag(shortcuts, "shortcuts"),
    )
    settings = settings._replace(steps=checked_length(steps, epochs, settings.per_epoch(m)))
    progress = None if progress is None else flag(progress, "progress")
    start = np.zeros(len(problem.names)) if start is None else problem.coefficients(start, "start")

    with np.errstate(all="ignore"):  # overflow is an outcome here, and is reported as one
        first = objective.from_raw(start)
        if start.any() and not within_range(objective, first[None]):
            raise InputError("start is so large that its cost does not fit in float64.")
        settings = plan(settings, problem, objective, first)
        path = take_steps(problem, objective, settings, first, progress)
    return record(problem, objective, settings, start, path)
