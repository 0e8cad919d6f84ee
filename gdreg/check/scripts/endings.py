"""Where a file's own run really ends, whether or not gdreg can follow its steps."""

import sys
from itertools import product

import numpy as np

from gdreg.check.answers import close
from gdreg.check.descents.snapshots import snapshot
from gdreg.check.descents.tracks import Track, data_sets, tracks
from gdreg.check.descents.watching import Log
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.diagnosis.syntax import text
from gdreg.check.samples import least_squares
from gdreg.check.scripts.loops import OwnRun
from gdreg.check.scripts.running import finding_at
from gdreg.check.static.flow import assignments, names_set, sources_of

_MOST_DATA_SETS = 30
_AT = 1e-4  # relative. It is strict, since a fit that leaves out a row ends near the answer too


def whole(run: OwnRun) -> Log | None:
    """The loop run to its own end, unless that takes too long."""
    line = run.log.loop.line
    watcher = run.script.watcher(run.piece, sys.maxsize, at_end=True, stops_at=line)
    _, error = run.script.run(run.piece, None, watcher)
    if error and not isinstance(error, OverflowError):
        return None
    return next((log for log in watcher.logs if log.loop.line == line), None)


def ends_at_answer(run: OwnRun) -> bool:
    """Whether it ends with the coefficients of the least-squares fit to some data in the script,
    or with its residuals, which are the same in whatever terms the line is held."""
    log = whole(run) if run.log.snapshots else None
    if not log or len(log.snapshots) < 2:
        return False
    first, last = log.snapshots[0], log.snapshots[-1]
    moved = {k: v.ravel() for k, v in last.items() if not np.array_equal(first.get(k, np.nan), v)}
    ends = np.concatenate([np.zeros(0), *(moved[name] for name in moved if name in first)])
    variables = snapshot(run.step.variables, run.piece.labels) | first
    for data in data_sets(variables)[:_MOST_DATA_SETS]:
        design = data.design
        if np.isfinite(design).all() and np.isfinite(data.y).all() and design.shape[1] > 1:
            theta = least_squares(design, data.y)
            errors = design @ theta - data.y
            # On points that lie exactly on a line, many a wrong descent ends there too.
            if errors.std() <= 1e-3 * data.y.std():
                continue
            if np.isclose(ends[:, None], theta, _AT, 0).any(axis=0).all():
                return True
            if np.isclose(ends[:, None], -theta, _AT, 0).any(axis=0).all():
                return False  # it adds the targets, which leaves errors of the same sizes
            # A loop over the rows is left with the last row's error.
            pairs = product(moved.values(), (errors, errors[-1:]))
            if any(close(abs(got), abs(due), _AT) for got, due in pairs):
                return True
    return False


def lost_sign(run: OwnRun, track: Track) -> Finding | None:
    """While every prediction is too high, steps by the sizes of the errors are the right ones."""
    if not run.loops or min(track.errors(k).min() for k in range(len(track.thetas) - 1)) < 0:
        return None
    serving = sources_of(track.variables, run.loops[0])
    for node, target, value in assignments(run.loops[0]):
        if "abs(" in text(value) and names_set(target) & serving:
            log = whole(run)
            if log and not any(each.has_arrived for each in tracks(log)):
                said = (
                    "abs drops the sign of each error, so the steps go wrong once one is negative."
                )
                return finding_at(node, said, "the sign is lost")
    return None
