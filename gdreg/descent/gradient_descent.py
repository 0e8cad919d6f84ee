"""`gradient_descent`: check the options, plan the run, take the steps, and record the outcome."""

from typing import Any

import numpy as np

from gdreg.data.inputs import flag, number_in, whole_number
from gdreg.data.problem import as_problem
from gdreg.descent.outcome import within_range
from gdreg.descent.plan import plan
from gdreg.descent.record import Descent, conclude
from gdreg.descent.settings import (
    Rate,
    Settings,
    checked_batch_size,
    checked_length,
    checked_rate,
)
from gdreg.descent.walk import walk
from gdreg.objective import make_bowl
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
    momentum: float = 0.0,
    start: Any = None,
    shuffle: bool = True,
    seed: int = 0,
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
    momentum: β in  v ← βv + ∇J,  θ ← θ − αv.
    shuffle, seed: the order of the rows in each epoch. The same seed gives the same run.
    shortcuts: get the same steps by faster algebra. False runs the loop in loop.py.
    progress: show a bar. By default, one appears after a second in a terminal or a notebook.

    >>> run = gradient_descent([0, 1, 2], [1, 3, 5])
    >>> run.status, run.theta.round(6)
    ('converged', array([1., 2.]))
    """
    problem = as_problem(X, y, intercept)
    m = len(problem.y)
    settings = Settings(
        alpha=checked_rate(alpha),
        scaled=alpha is None if scale is None else flag(scale, "scale"),
        in_epochs=epochs is not None,
        tolerance=number_in(tolerance, "tolerance", 0, 1, closed=True),
        batch_size=checked_batch_size(batch_size, m),
        momentum=number_in(momentum, "momentum", 0, 1, closed=True),
        shuffle=flag(shuffle, "shuffle"),
        seed=whole_number(seed, "seed", 0),
        shortcuts=flag(shortcuts, "shortcuts"),
    )
    settings = settings._replace(steps=checked_length(steps, epochs, settings.per_epoch(m)))
    progress = None if progress is None else flag(progress, "progress")
    start = np.zeros(len(problem.names)) if start is None else problem.coefficients(start, "start")

    bowl = make_bowl(problem, settings.scaled)
    with np.errstate(all="ignore"):  # overflow is an outcome here, and is reported as one
        first = bowl.from_raw(start)
        if not within_range(bowl, first[None]):
            raise InputError("start is so large that its cost does not fit in float64.")
        settings = plan(settings, problem, bowl, first)
        history, overflowed = walk(problem, bowl, settings, first, progress)
    return conclude(problem, bowl, settings, start, history.steps, history.thetas, overflowed)
