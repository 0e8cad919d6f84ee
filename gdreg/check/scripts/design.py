"""Whether the data that a script hands to its descent can be fitted at all."""

import ast
import re
from contextlib import suppress
from typing import Any

import numpy as np

from gdreg.check import faults
from gdreg.check.answers import close
from gdreg.check.descents.snapshots import columns_in, snapshot
from gdreg.check.descents.tracks import Track, data_sets
from gdreg.check.descents.watching import GLANCE
from gdreg.check.diagnosis.findings import Finding, Slip
from gdreg.check.diagnosis.locate import Search
from gdreg.check.diagnosis.syntax import Edit, Rank, text
from gdreg.check.faults import Wrong
from gdreg.check.forms import is_scaled
from gdreg.check.reference import Array
from gdreg.check.samples import least_squares, with_ones
from gdreg.check.scripts.loops import OwnRun
from gdreg.check.scripts.running import Script, where
from gdreg.check.scripts.units import meant_scaling
from gdreg.check.static import idioms, names
from gdreg.check.static.flow import free_names, names_set
from gdreg.check.suspects import finding_for, having

_NO_INTERCEPT = "The fit has no intercept, though the data needs one"
_MAKES_ONES = rf"{idioms.JOINING_ONES}|insert\("
_MEAN = r"(?:np\.mean\((\w+)\)|(\w+)\.mean\(\))"  # either group is what it is the mean of


def lost_ones(run: OwnRun) -> Finding | None:
    """A column of ones that has become zeros or nan."""
    for data in data_sets(run.log.snapshots[0])[:3] if run.log.snapshots else ():
        is_blank = _is_blank(data.columns)
        has_ones = (data.columns == 1).all(axis=0).any()
        if (is_blank[0] or is_blank[-1]) and not has_ones and not is_blank.all():
            lead = run.script.leading_to(run.step.node)[:-1]
            for step in (each for each in run.script.steps if each.node in lead):
                made = snapshot({name: step.variables.get(name) for name in names_set(step.node)})
                if any(len(c) >= len(data.y) and _is_blank(c) for c in columns_in(made)):
                    return _pointing_at(step.node, faults.lost_ones().finding)
            for node in (each for each in run.piece.nodes if isinstance(each, ast.Return)):
                if re.search(_MAKES_ONES.replace("ones", "zeros"), text(node)):
                    return _pointing_at(node, faults.lost_ones().finding)
            if re.search(_MAKES_ONES, run.piece.code) and re.search(r" - .* / ", run.piece.code):
                return finding_for(run.piece, faults.lost_ones())
    return None


def scaled_by_rows(run: OwnRun, track: Track) -> Finding | None:
    """Features of which each row, and not each column, has been given one mean and spread."""
    rows = track.features.T
    if len(rows) < 2 or not is_scaled(rows) or is_scaled(track.features):
        return None
    lead = run.script.leading_to(run.step.node)[:-1]
    scalers = [n for n in lead if re.search(idioms.STATISTIC, run.script.excerpt([n]).code)]
    said = "Each row is scaled by its own statistics, where each column should be by its own."
    return _pointing_at([*scalers, run.step.node][0], Finding(said, label="wrong scaling"))


def scaling_slips(run: OwnRun, track: Track) -> list[Slip]:
    """Wherever the scaling is written, its slip shows in the features that the descent is given."""
    if run.script.files.is_made_up or not re.search(f"{idioms.STATISTIC}|var\\(", run.piece.code):
        return []
    meant = meant_scaling(run.script, run.step, track.features)
    if meant is None:
        return []

    def is_mended(edit: Edit) -> bool:
        with suppress(Wrong):
            start = run.watch(GLANCE).outermost.snapshots[0]
            return any(close(column, meant) for column in columns_in(start))
        return False

    sources = [each for each in run.piece.sources if each.may_edit]
    search = Search(sources, [is_mended], ranks=[rank for rank in Rank if rank < Rank.LOOSE])
    return run.script.locate(search, run.step.variables)


def targets_among_features(run: OwnRun, track: Track) -> Finding | None:
    if len(track.features.T) < 2 or run.script.files.is_made_up:
        return None
    if not any(np.array_equal(column, track.y) for column in track.features.T):
        return None
    lead = run.script.leading_to(run.step.node)[:-1]
    setters = [node for node in lead if any(names.surely(each, "X") for each in names_set(node))]
    said = "One column of its features holds the targets themselves."
    return _pointing_at(
        [*setters, run.step.node][0], Finding(said, label="y is among the features")
    )


def _is_blank(columns: Array) -> Any:
    return ((columns == 0) | np.isnan(columns)).all(axis=0)


def has_gaps(run: OwnRun) -> bool:
    likeliest = data_sets(run.log.snapshots[0])[:1] if run.log.snapshots else []
    return any(data.has_gaps for data in likeliest)


def shuffled_apart(run: OwnRun, track: Track) -> Finding | None:
    """Features or targets that are shuffled by themselves, and then explain next to nothing."""
    if not re.search(idioms.SHUFFLE, run.piece.code) or _unexplained(track.design, track.y) < 0.7:
        return None
    shuffled = re.findall(r"(?:shuffle|permutation)\(([\w.]+)\)", run.piece.code)
    is_alone = any(names.surely(name, "X", "y") for name in shuffled)
    others = (y for y in run.earlier_columns() if np.array_equal(np.sort(y), np.sort(track.y)))
    if is_alone or any(_unexplained(track.design, y) < 0.2 for y in others if len(y) > 10):
        return finding_for(run.piece, faults.unpaired())
    return None


def _unexplained(design: Array, y: Array) -> float:
    """The share of the variance of y that the best fit leaves."""
    return float(np.mean((design @ least_squares(design, y) - y) ** 2) / y.var())


def needs_intercept(features: Array, y: Array) -> bool:
    """Whether a fit with no intercept has at least twice the squared error of one with it."""
    without, full = (X @ least_squares(X, y) - y for X in (features, with_ones(features)))
    return bool(without @ without > 2 * (full @ full) + 1e-6 * (y @ y))


def unused_ones(script: Script, node: ast.stmt) -> Finding | None:
    """For a statement whose fit has no intercept and needs one: ones that it was not given."""
    if _has_ones_elsewhere(script, node):
        return None
    for each in script.statements:
        if re.search(_MAKES_ONES, text(each)) and each not in script.leading_to(node):
            said = f"{_NO_INTERCEPT}. The ones that are added at {where(each)} never reach it"
            return _without_ones(said, each if isinstance(each, ast.Expr) else node)
    return None


def missing_ones(run: OwnRun, track: Track) -> Finding | None:
    """For a descent that has no intercept and needs one. It is a fault if the file claims one."""
    script, node = run.script, run.step.node
    if re.search(idioms.JOINING_ONES, run.piece.code) and not run.piece.hints.adds_ones:
        return None  # it adds them when it is asked to, and was not asked
    if finding := unused_ones(script, node):
        return finding
    labels = " ".join(getattr(each, "label", "") for each in script.statements)
    variables = " ".join(script.names)
    is_named = re.search("intercept|bias", f"{labels} {variables} {run.piece.code}".lower())
    # Predictions from centred features average zero, unless a mean is added later.
    is_half_centred = track.is_centred and "mean(" not in _later_code(run)
    if (is_named or is_half_centred) and not _has_ones_elsewhere(script, node):
        setters = [n for n in script.leading_to(node)[:-1] if _sets_design(run, track, n)]
        said = f"{_NO_INTERCEPT}: its features have no column of ones"
        return _without_ones(said, [node, *setters][-1])
    return None


def _has_ones_elsewhere(script: Script, node: ast.stmt) -> bool:
    """Whether another descent is given them, so that this fit may go without for comparison."""
    others = [each.node for each in script.descents if each.node is not node]
    return bool(having(script.leading_to(*others), _MAKES_ONES))


def has_mean_for_intercept(run: OwnRun, track: Track) -> bool:
    """On centred features the intercept is the mean of y. The script may hold that, have taken it
    off its targets, or work it out later."""
    start, mean = run.log.outermost.snapshots[0], track.y.mean()
    held = [*start.values(), *snapshot(run.step.variables).values()]
    holds_mean = any(each.size == 1 and np.isclose(each, mean) for each in held)
    is_taken_off = any(close(each, track.y - mean) for each in columns_in(start))
    added = re.findall(rf"(?<=\+ ){_MEAN}|{_MEAN}(?= \+|$)", _later_code(run), re.MULTILINE)
    is_added_later = any(names.surely("".join(groups), "y") for groups in added)
    return track.is_centred and (holds_mean or is_taken_off or is_added_later)


def _later_code(run: OwnRun) -> str:
    statements = run.script.statements
    return "\n".join(map(text, statements[statements.index(run.step.node) + 1 :]))


def _sets_design(run: OwnRun, track: Track, node: ast.stmt) -> bool:
    passed_on = names_set(node) & free_names(run.step.node)
    held = snapshot({name: run.step.variables.get(name) for name in passed_on})
    return any(np.array_equal(each.squeeze(), track.design.squeeze()) for each in held.values())


def _without_ones(said: str, node: ast.stmt) -> Finding:
    return _pointing_at(node, Finding(f"{said}.", label="no intercept"))


def _pointing_at(node: ast.stmt, finding: Finding) -> Finding:
    return finding._replace(guess=f"Look at {where(node)}.", line=node.lineno)
