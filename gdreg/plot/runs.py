"""The runs given to a figure: checked, named, and drawn as lines."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gdreg.data.inputs import Array
from gdreg.descent import Descent
from gdreg.plot.canvas import points
from gdreg.plot.names import short
from gdreg.plot.thinning import Indices
from gdreg.plot.ticks import number
from gdreg.support.errors import InputError

METHOD_NAMES = {"nesterov": "Nesterov", "adagrad": "AdaGrad", "rmsprop": "RMSProp", "adam": "Adam"}


class Trace(NamedTuple):
    """A run as drawn: the line, and the entry of the history at each of its points."""

    line: Line2D
    entries: Indices


def checked_runs(given: Sequence[Any], figure: str) -> list[Descent]:
    """The runs may come one by one, or in a list."""
    runs = list(given[0] if len(given) == 1 and isinstance(given[0], list | tuple) else given)
    wrong = [type(run).__name__ for run in runs if not isinstance(run, Descent)]
    if wrong or not runs:
        raise InputError(
            f"{figure} takes results of gradient_descent; got {wrong[0] if wrong else 'none'}. "
            "For your own loop's path, use Descent.from_path(thetas, X, y)."
        )
    return runs


def one_run(run: Any, figure: str) -> Descent:
    return checked_runs([[run]], figure)[0]


def run_names(runs: Sequence[Descent], labels: Any = None) -> list[str]:
    """The caller's labels, or each run's settings."""
    if labels is not None:
        labels = [labels] if isinstance(labels, str) or not np.iterable(labels) else list(labels)
        if len(labels) != len(runs):
            raise InputError(f"Give one label for each run; got {len(labels)} for {len(runs)}.")
        return [short(label, 120) for label in labels]
    mixed = len({run.settings.batch_size for run in runs}) > 1
    models = [run.problem.formula or run.problem.describe() for run in runs]
    names = [
        f"{short(model)}: " * (len(set(models)) > 1) + _settings(run, mixed)
        for run, model in zip(runs, models, strict=True)
    ]
    return [f"{name} (run {i + 1})" if names.count(name) > 1 else name
            for i, name in enumerate(names)]  # fmt: skip


def _settings(run: Descent, mixed: bool) -> str:
    settings, words = run.settings, []
    if settings.from_path and not settings.linear:
        return "own path" if len(run.steps) > 1 else "given θ"
    if run.method != "gd":
        words.append(METHOD_NAMES.get(run.method, short(run.method.replace("_", " "))))
    if settings.batch_size == 1:
        words.append("stochastic")
    elif settings.batch_size is not None:
        words.append(f"batches of {settings.batch_size:,}")
    elif mixed:
        words.append("batch")
    if callable(run.alpha):
        words.append(f"α from {number(settings.first_rate, 3)}")
    elif run.alpha is not None:
        words.append(f"α = {number(run.alpha)}")
    if settings.momentum:
        words.append(f"momentum {settings.momentum:g}")
    if run.scaled:
        words.append("scaled")
    if run.problem.loss != "half_mse":
        words.append(run.problem.loss.replace("_", " ").upper().replace("HALF", "half"))
    if run.problem.ridge:
        standardised = " (standardised)" if run.problem.ridge_scaled else ""
        words.append(f"ridge {number(run.problem.ridge)}{standardised}")
    if run.problem.weights is not None:
        words.append("weighted")
    return ", ".join(words)


def with_fate(run: Descent, name: str) -> str:
    return f"{name} (diverged)" if run.status == "diverged" else name


def noisy(run: Descent) -> bool:
    """A long stochastic run. A student's own path is taken for one if its cost keeps rising."""
    rises = np.diff(run.costs) > 1e-9 * run.costs[1:]
    jittery = (
        run.settings.from_path
        and not run.settings.linear
        and run.status != "diverged"
        and rises.sum() > 0.2 * len(rises)
    )
    return len(rises) >= 60 and bool(run.settings.batch_size or jittery)


def draw_line(ax: Axes, run: Descent, xy: Array, **look: Any) -> Line2D:
    """A noisy run gets a thin line, which buries less."""
    if noisy(run):
        look |= {"linewidth": points(0.62), "alpha": 0.8, "zorder": 2.2}
    return ax.plot(*xy.T, **{"zorder": 3, **look})[0]
