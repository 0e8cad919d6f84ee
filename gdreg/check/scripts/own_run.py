"""Notes on a right descent that the file runs itself: whether its data and rate let it arrive."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdreg.check.answers import shown
from gdreg.check.descents.following import Context, Followed, follow
from gdreg.check.descents.tracks import Track, data_sets, tracks
from gdreg.check.faults import Wrong
from gdreg.check.samples import least_squares, ridge_fit
from gdreg.check.scripts.endings import whole
from gdreg.check.scripts.loops import OwnRun
from gdreg.check.static import names
from gdreg.comparison import compare
from gdreg.descent import gradient_descent
from gdreg.objective import curvature
from gdreg.support.display import counted

_NEAR = 0.05  # the gap, in standardised coefficients, below which a run is not worth a note
_NOISY = 0.15  # the same for a run by rows or batches, as a share of the predictions' spread
_UNCOUNTED = 100_000  # the steps allowed to a loop that runs until it stops by itself


def outcome(run: OwnRun, followed: Followed) -> str:
    """What becomes of the whole run, as the end of a sentence. Empty if it arrives."""
    track, steps = followed.track, followed.log.planned
    if _is_foreseeable(run, followed):
        if run.piece.may_stop and (log := whole(run)):
            steps = log.passes
        return _foretold(followed, steps or _UNCOUNTED)
    log = whole(run) if followed.log.snapshots else None
    if log:
        for end in tracks(log):
            if end.variables == track.variables and track.has_data_of(end):
                return _observed(followed, end, log.passes)
    return _observed(followed, track, 0)


def sweep_outcome(runs: Sequence[OwnRun]) -> str:
    """Some rates of a sweep are meant to fail. If they all do, what becomes of the last."""
    said = ""
    for run in runs:
        try:
            followed = follow(run.log, Context(run.piece), run.watch)
        except Wrong:
            return ""
        if run.piece.may_stop or not _is_foreseeable(run, followed):
            return ""
        if not (said := outcome(run, followed)):
            return ""
    return f"{said} None of its {len(runs)} runs arrives."


def _is_foreseeable(run: OwnRun, followed: Followed) -> bool:
    """Whether the engine can make the whole run from what its first steps show."""
    log, route = followed.log, followed.route
    sets_rate = any(names.surely(name, "rate") for name in log.loop.scratch)
    is_nested = route and len(route.lengths) > log.passes
    if sets_rate or run.piece.hints.is_scheduled or is_nested:
        return False
    return followed.is_plain and bool(log.snapshots) and followed.track.has_intercept


def _at_rate(followed: Followed) -> str:
    if followed.rate:
        return f"at a learning rate of {followed.rate.value:g}"
    return "at its learning rate"


def _foretold(followed: Followed, steps: int) -> str:
    """`compare`'s cause and remedy, with rates in the student's own units."""
    assert followed.route
    track, rate = followed.track, followed.rate
    alpha = followed.route.lengths[0]  # on half the mean squared error
    with np.errstate(all="ignore"):
        settings: Any = {"alpha": alpha, "steps": steps, "start": track.thetas[0]}
        found = compare(gradient_descent(track.features, track.y, progress=False, **settings))
    if found.verdict != "diverged" and found.gap < _NEAR:
        return ""

    def as_rate(value: float) -> str:
        if not rate:
            return f"{value / alpha:.3g} times its rate"
        name = f"{rate.name.removeprefix('self.')} =" if rate.name else "a rate of"
        return f"{name} {value / alpha * rate.value:.3g}"

    if found.verdict == "diverged":
        limit = as_rate(curvature(track.features, track.y).alpha_limit).removeprefix("a rate of ")
        said = (
            f"diverges {_at_rate(followed)}, though its formulas are right. On this data, each "
            f"step overshoots by more than the last at any rate above {limit}."
        )
    else:
        said = _short_of(followed, steps, found.theta, found.exact)
    better = found.options
    if ("alpha" not in better and "steps" not in better) or "momentum" in better:
        return f"{said} The features are so alike that plain descent is slow at any stable rate."
    remedy = f"{as_rate(better.get('alpha', alpha))} and at least "
    remedy += counted(better.get("steps", steps), "step")
    if not better.get("scale"):
        return f"{said} Use {remedy}."
    return (
        f"{said} The features are not scaled, so a rate that is stable for one coefficient barely "
        f"moves another. Standardise {_features_name(followed)}, then use {remedy}."
    )


def _features_name(followed: Followed) -> str:
    """The variable that holds them all, if there is one."""
    features = followed.track.features
    for each in data_sets(followed.log.snapshots[0]):
        is_same = np.array_equal(each.design[:, 1:], features)
        if is_same and len(each.names) == 2:
            return each.names[0].removeprefix("self.")
    return "the features"


def _short_of(followed: Followed, steps: int, theta: np.ndarray, exact: np.ndarray) -> str:
    order = " (the intercept first)" if followed.track.has_intercept else ""
    count = counted(steps, "step" if followed.is_batch else "epoch")
    answer = "ridge regression" if followed.objective.ridge else "least squares"
    return (
        f"has not arrived after {count} {_at_rate(followed)}, though its formulas are right. It "
        f"reaches {shown(theta, 4)}, where {answer} gives {shown(exact, 4)}{order}."
    )


def _observed(followed: Followed, end: Track, passes: int) -> str:
    """For a run that cannot be foretold. With no `passes`, only its beginning was seen."""
    first, last = end.errors(0), end.errors(-1)
    spreads = np.sqrt((end.features**2).mean(axis=0))
    is_unscaled = spreads.max() > 5 or spreads.min() < 0.2
    if not last @ last < 1e3 * (first @ first + end.y @ end.y):
        remedy = "Scale the features, or lower the rate." if is_unscaled else "Lower the rate."
        return f"diverges {_at_rate(followed)}, though its formulas are right. {remedy}"
    exact, rule = least_squares(end.design, end.y), followed.route and followed.route.rule
    if rule and rule.ridge:
        exact = ridge_fit(end.design, end.y, rule.ridge.diagonal(rule.strength, *end.design.shape))
    if not passes or end.gap(exact) < (_NEAR if followed.is_batch else _NOISY):
        return ""
    scaling = "The features are not scaled: standardise them first. " if is_unscaled else ""
    return (
        f"{_short_of(followed, passes, end.thetas[-1], exact)} {scaling}If its cost is still "
        "falling, it needs more steps or a rate that stays larger; if the cost jumps about, a "
        "smaller rate."
    )
