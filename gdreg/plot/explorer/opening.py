"""The caller's options as the page's controls hold them. The page chooses those left out."""

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import rules
from gdreg.descent.choice import make_method
from gdreg.descent.method import Method
from gdreg.descent.outcome import within_range
from gdreg.descent.plan import plan
from gdreg.descent.schedules import Decay
from gdreg.descent.settings import Settings
from gdreg.objective import Objective
from gdreg.plot.explorer import scene
from gdreg.support.errors import InputError


def opening_setting(
    problem: Problem, objective: Objective, settings: Settings, start: Array
) -> scene.Json:
    """Refuses what `gradient_descent` would, and what the page cannot run."""
    _check_method(settings.method, objective)
    _check_size(problem, settings)
    if not settings.scaled and not scene.allows_raw(objective):
        raise InputError("No learning rate suits raw features of this size. Use scale=True.")
    if not within_range(objective, objective.from_raw(start)[None]):
        raise InputError("start is so large that its cost does not fit in float64.")
    if settings.method.family == "search":
        plan(settings, problem, objective, np.zeros(len(start)))  # it refuses alpha and batch_size
    setting = {
        "method": settings.method.name,
        "momentum": settings.momentum,
        "scale": settings.scaled,
        "steps": settings.steps,
        "batch_size": settings.batch_size or 0,
        "shuffle": settings.shuffle,
        "ridge": problem.ridge,
        "start": start.tolist(),
    }
    alpha = settings.alpha
    if isinstance(alpha, Decay):
        decay = {"half_life": alpha.half_life, "hold": alpha.hold, "last": alpha.last}
        return setting | decay | {"alpha": alpha.first}
    if callable(alpha):
        raise InputError(
            "The page cannot call a Python function, so alpha must be a number. "
            "Set its decay on the page, under More settings."
        )
    return setting | {"alpha": alpha, "half_life": 0, "hold": 0, "last": 0}


def fixed_arguments(problem: Problem, seed: int) -> scene.Json:
    """The parts of the printed call that no control changes, as a caller would type them."""
    options = []
    if problem.loss != "half_mse":
        options.append(f"loss={problem.loss!r}")
    if problem.ridge_scaled:
        options.append("ridge_scaled=True")
    if problem.weights is not None:
        name = problem.weights_name
        options.append("weights=weights" if name is None else f"weights={name!r}")
    if not problem.intercept:
        options.append("intercept=False")
    if seed:
        options.append(f"seed={seed}")
    data = "X, y" if problem.formula is None else f"{problem.formula!r}, table"
    return {"data": data, "options": options}


def _check_method(method: Method, objective: Objective) -> None:
    if method.family == "unknown":
        names = ", ".join(map(repr, (*rules.METHODS, *rules.SEARCHES)))
        raise InputError(f"The page cannot call a Python function. method must be one of {names}.")
    usual = make_method(method.name, {}, objective)
    if method.family == "adaptive" and method.settings != usual.settings:
        raise InputError(
            f"The page runs {method.name} only with its usual settings. Use method={method.name!r}."
        )


def _check_size(problem: Problem, settings: Settings) -> None:
    most = scene.most_steps(problem)
    if settings.batch_size is not None:
        if not scene.holds_rows(problem):
            raise InputError(
                f"The page holds at most {scene.MOST_NUMBERS:,} numbers of data, so on these "
                f"{len(problem.y):,} rows it takes only batch steps. Leave out batch_size, or "
                "explore a sample of the rows."
            )
        most = min(most, scene.MOST_ROWS_VISITED // settings.batch_size)
    if settings.steps is not None and settings.steps > most:
        raise InputError(
            f"The page takes at most {most:,} steps of this kind; got {settings.steps:,}."
        )
