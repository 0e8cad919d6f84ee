"""The iterates of loop.py by faster algebra. Nothing here is needed to understand descent."""

from collections.abc import Generator

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent.history import Recording, Stretch
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts.batch import leap, stride
from gdreg.objective import Bowl


def shortcut(
    problem: Problem, bowl: Bowl, settings: Settings, start: Array, recording: Recording
) -> Generator[Stretch, None, None] | None:
    """The fastest way to take these steps, or None if that is the plain loop."""
    if not settings.shortcuts:
        return None
    if settings.batch_size is not None:
        from gdreg.descent.shortcuts.stochastic import solve_blocks

        return solve_blocks(problem, bowl, settings, start, recording)
    if _too_wide(bowl):
        return None
    # Squaring the map pays once there are more steps than coefficients.
    worth_it = can_leap(settings, bowl) and recording.last > len(start)
    return (leap if worth_it else stride)(bowl, settings, start, recording)


def can_leap(settings: Settings, bowl: Bowl) -> bool:
    """Whether k steps cost only about log k matrix products."""
    return settings.shortcuts and settings.constant_batch and not _too_wide(bowl)


def _too_wide(bowl: Bowl) -> bool:
    """Whether XᵀX would be larger than X is, and large."""
    rank, coefficients = bowl.R.shape
    return coefficients > max(2 * rank, 200)
