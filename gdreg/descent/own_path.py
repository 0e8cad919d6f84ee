"""Reading a path that a student's own loop took."""

from typing import Any

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent.outcome import within_range
from gdreg.descent.settings import Settings
from gdreg.objective import Bowl
from gdreg.objective.bowl import length
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError


def read_path(thetas: Any, problem: Problem, bowl: Bowl) -> tuple[Array, Settings, bool]:
    """A copy of the path up to any overflow, what it shows of its settings, and if it was cut."""
    p = len(problem.names)
    try:
        path = np.asarray(thetas).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError("thetas must be rows of real numbers, all of one length.") from error
    if (path.ndim == 3 and path.shape[2] == 1) or (path.ndim == 1 and p == 1):
        path = path.reshape(path.shape[0], path.shape[1] if path.ndim == 3 else 1)
    if path.ndim != 2 or path.shape[1] != p or not len(path):
        raise InputError(
            f"thetas has shape {path.shape}. It needs one row for each step, the start first, "
            f"with {counted(p, 'coefficient')} in each: {listed(problem.names)}."
        )
    with np.errstate(all="ignore"):
        count = within_range(bowl, path)
        if not count:
            raise InputError(f"The first row of thetas is {path[0]}. A path must start finite.")
        if count < len(path) and np.isnan(path[count]).any() and np.abs(path[:count]).max() < 1e15:
            raise InputError(
                f"Row {count} of thetas is {path[count]}, although the rows before it are of "
                "ordinary size. Look for a missing value or a division by zero in your loop."
            )
        settings = Settings(alpha=_constant_rate(path[:count], bowl), steps=count - 1)
    return path[:count], settings, count < len(path)


def _constant_rate(path: Array, bowl: Bowl) -> float | None:
    """The α for which every move is −α∇J, if there is one."""
    moves, gradients = path[:-1] - path[1:], bowl.offset(path[:-1]) @ bowl.R
    if len(moves) < 2:
        return None
    alpha = float(moves[0] @ gradients[0] / (gradients[0] @ gradients[0]))
    allowed = 1e-6 * length(moves) + 1e-12 * length(path[1:])
    fits = alpha > 0 and (length(moves - alpha * gradients) <= allowed).all()
    return float(f"{alpha:.9g}") if fits else None
