"""Taking the updates, recording them, and stopping when there is cause to."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import loop
from gdreg.descent.history import History, Recording, Segment, Steps, make_recording
from gdreg.descent.outcome import has_converged, past_limit, within_range
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts import shortcut
from gdreg.model import Batch
from gdreg.objective import Objective
from gdreg.support.progress import progress_bar, someone_is_watching


class Path(NamedTuple):
    """The recorded part of a run, in the objective's coordinates. Entry 0 is the start."""

    steps: Steps
    thetas: Array
    overflowed: bool  # the run was cut short for that reason


def take_steps(
    problem: Problem, objective: Objective, settings: Settings, start: Array, progress: bool | None
) -> Path:
    # Once glibc has freed a block this large, it stops handing smaller ones back to the system
    # after each use. Fetching them again would take a third of a short run's time.
    np.empty(2**20)
    may_end = settings.until_converged or past_limit(settings, objective)
    stochastic = settings.batch_size is not None
    recording = make_recording(settings.steps or 0, len(start), stochastic, may_end)
    history = History(start, recording)
    segments = shortcut(problem, objective, settings, start, recording)
    if segments is None:
        if stochastic or not settings.shortcuts:
            data = objective.all_rows(problem)
        elif settings.method.family in ("adaptive", "unknown"):
            data = _with_rounding(objective.few_rows())
        else:
            data = objective.few_rows()
        segments = _step_by_step(data, settings, start, recording)
    with closing(segments), closing(_with_progress(segments, settings, progress)) as shown:
        for _, steps, thetas in shown:
            count = within_range(objective, thetas)
            if settings.until_converged:
                there = has_converged(objective, thetas[:count], settings.tolerance)
                if there.any():
                    count = int(there.argmax()) + 1
                    history.extend(steps[:count], thetas[:count])
                    break
            history.extend(steps[:count], thetas[:count])
            if count < len(steps):
                return Path(history.steps, history.thetas, True)
    return Path(history.steps, history.thetas, False)


def _with_rounding(few: Batch) -> Batch:
    """One more row, which adds to the gradient a tenth of a rounding error.

    The few rows can be fitted exactly, and real data cannot. A gradient of exactly zero would hold
    a rule such as RMSProp at the optimum, from which on the real rows it is always thrown off.
    """
    x = 2e-17 * np.hypot.reduce(few.X, axis=0, initial=0)
    return few._replace(X=np.vstack([few.X, x]), y=np.append(few.y, np.linalg.norm(few.y)))


def _step_by_step(
    data: Batch, settings: Settings, start: Array, recording: Recording
) -> Generator[Segment, None, None]:
    """The loop as it is written, a few milliseconds' worth of updates at a time."""
    rates, done = [0.0], 0
    batches = loop.draw_batches(data, settings.batch_size, settings.shuffle, settings.seed)
    updates = loop.descend(start, batches, settings.method.rule, lambda step: rates[step - done])
    most = min(256, 1 + 10**6 // (len(start) * (settings.batch_size or len(data.y))))
    while done < recording.last:
        count = min(most, 8 + done) if settings.until_converged else most
        until = min(done + count, recording.last)
        rates = settings.rates(range(done, until)).tolist()
        thetas = np.array([theta for theta, _, _ in islice(updates, until - done)])
        steps = recording.between(done, until)
        yield Segment(until, steps, thetas[steps - done - 1])
        done = until


def _with_progress(
    segments: Iterator[Segment], settings: Settings, progress: bool | None
) -> Generator[Segment, None, None]:
    """Pass the segments on, with a bar: at once if asked, else after a second if anyone looks."""
    due = time.monotonic() + 1 if progress is None and someone_is_watching() else np.inf
    done = 0
    if not progress:
        for segment in segments:
            yield segment
            done = segment.done
            if time.monotonic() > due:
                break
        else:
            return
    total = None if settings.until_converged else settings.steps
    with progress_bar(total, "steps", done) as bar:
        for segment in segments:
            bar.update(segment.done - bar.n)
            yield segment
