"""Taking the updates, recording them, and stopping when there is cause to."""

import sys
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import loop
from gdreg.descent.history import History, Recording, Stretch, make_recording
from gdreg.descent.outcome import has_converged, past_limit, within_range
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts import shortcut
from gdreg.objective import Bowl


def walk(
    problem: Problem, bowl: Bowl, settings: Settings, start: Array, progress: bool | None
) -> tuple[History, bool]:
    """The history in the bowl's coordinates, and whether overflow cut it short."""
    may_end = settings.until_converged or past_limit(settings, bowl)
    stochastic = settings.batch_size is not None
    recording = make_recording(settings.steps or 0, len(start), stochastic, may_end)
    history = History(start, recording)
    stretches = shortcut(problem, bowl, settings, start, recording) or _plain(
        problem, bowl, settings, start, recording
    )
    with closing(stretches), closing(_with_progress(stretches, settings, progress)) as shown:
        for _, steps, thetas in shown:
            count = within_range(bowl, thetas)
            if settings.until_converged:
                there = has_converged(bowl, thetas[:count], settings.tolerance)
                if there.any():
                    count = int(there.argmax()) + 1
                    history.extend(steps[:count], thetas[:count])
                    break
            history.extend(steps[:count], thetas[:count])
            if count < len(steps):
                return history, True
    return history, False


def _plain(
    problem: Problem, bowl: Bowl, settings: Settings, start: Array, recording: Recording
) -> Generator[Stretch, None, None]:
    """The textbook loop, a few milliseconds' worth of updates at a time."""
    X, rates, done = bowl.design(problem), [0.0], 0
    batches = loop.batches(X, problem.y, settings.batch_size, settings.shuffle, settings.seed)
    path = loop.descend(start, batches, lambda step: rates[step - done], settings.momentum)
    most = min(256, 1 + 10**6 // (X.shape[1] * (settings.batch_size or len(X))))
    while done < recording.last:
        until = min(done + most, recording.last)
        rates = settings.rates(range(done, until)).tolist()
        steps = recording.between(done, until)
        yield until, steps, np.array(list(islice(path, until - done)))[steps - done - 1]
        done = until


def _with_progress(
    stretches: Iterator[Stretch], settings: Settings, progress: bool | None
) -> Generator[Stretch, None, None]:
    """Pass the stretches on, with a bar: at once if asked, else after a second if anyone looks."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    due = time.monotonic() + 1 if progress is None and watched else np.inf
    done = 0
    if not progress:
        for stretch in stretches:
            yield stretch
            done = stretch[0]
            if time.monotonic() > due:
                break
        else:
            return
    from tqdm import tqdm

    total = None if settings.until_converged else settings.steps
    with tqdm(total=total, initial=done, unit=" steps", unit_scale=True, leave=False) as bar:
        for stretch in stretches:
            bar.update(stretch[0] - bar.n)
            yield stretch
