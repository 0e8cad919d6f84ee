"""The iterates of loop.py in less time. Nothing here is needed to understand descent.

No shortcut knows a formula for the gradient or for an update. Each runs `loop.descend` on a few
special inputs, and uses linearity to get the rest. So they serve only linear rules; any other rule
takes its steps one by one, on the objective's few rows if it is a batch run.
"""

from collections.abc import Generator

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent.history import Recording, Segment
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts import batch, chunks
from gdreg.objective import Objective


def shortcut(
    problem: Problem, objective: Objective, settings: Settings, start: Array, recording: Recording
) -> Generator[Segment, None, None] | None:
    """The fastest way to take these steps, or None if that is one by one."""
    if not settings.shortcuts or not settings.linear:
        return None
    if settings.batch_size is None:
        if recording.last <= len(start) or _too_wide(objective):
            return None
        if settings.predictable:
            return batch.by_squaring(objective, settings, start, recording)
        if settings.momentum and len(start) > 100:
            return None
        return batch.by_matrices(objective, settings, start, recording)
    if _suits_chunks(settings, problem):
        return chunks.by_chunks(problem, objective, settings, start, recording)
    if problem.ridge:
        return None
    from gdreg.descent.shortcuts.blocks import by_blocks  # loads SciPy

    return by_blocks(problem, objective, settings, start, recording)


def can_square(settings: Settings, objective: Objective) -> bool:
    """Whether k steps cost only about log k matrix products."""
    return settings.shortcuts and settings.predictable and not _too_wide(objective)


def has_stochastic_shortcut(settings: Settings, problem: Problem) -> bool:
    """It ignores `settings.shortcuts`, so that a planned run is the same without them."""
    return settings.linear and (not problem.ridge or _suits_chunks(settings, problem))


def _suits_chunks(settings: Settings, problem: Problem) -> bool:
    """A chunk costs about p² operations for each row, and a block about p, but takes no penalty."""
    p, size = len(problem.names), settings.batch_size or 1
    if problem.ridge:
        return (size + 2) * p * p * (3 if settings.momentum else 1) < 8000
    return p <= chunks.NARROW and size < 16


def _too_wide(objective: Objective) -> bool:
    """Whether XᵀX would be larger than X is, and large."""
    factor = objective.factor
    rows, coefficients = factor.R.shape if factor.ridge is None else factor.ridge.R.shape
    return coefficients > max(2 * rows, 200)
