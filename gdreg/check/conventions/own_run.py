"""Notes on the fit that a file runs itself: whether its data and its rate let it arrive."""

import ast
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from gdreg.check.answers import numbers, shown
from gdreg.check.conventions.calling import Settings
from gdreg.check.conventions.examine import ANY, Attempt
from gdreg.check.conventions.layouts import Sample, seen_features
from gdreg.check.conventions.pieces import REQUIRED, Piece
from gdreg.check.conventions.stochastic import after, is_one_pass
from gdreg.check.conventions.trial import Right, Trial, Wrong
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.diagnosis.syntax import is_number, text
from gdreg.check.running import place
from gdreg.comparison import compare
from gdreg.descent import gradient_descent
from gdreg.objective import curvature
from gdreg.support.display import counted
from gdreg.support.errors import InputError

# A column of zeros that is joined on, or a scaling, which turns a column of ones into 0 / 0.
_SPOILS = r"(stack|concatenate|append)\(.*zeros|c_\[.*zeros|insert\(\w+, 0, 0| - .* / |scal|normali"
_NEAR = 0.05  # the gap, in standardised coefficients, below which a run is not worth a note
_UNCOUNTED = 100_000  # the steps allowed to a loop that runs until it stops by itself


def own_run_notes(piece: Piece, attempt: Attempt) -> list[str]:
    """For code that is right. Its run is made again by gdreg, from its own data and settings."""
    reading, result = attempt.reading, attempt.result
    defaults = {
        each.name: each.default for each in piece.parameters if each.default is not REQUIRED
    }
    own = piece.settings | reading.by_meaning(defaults | piece.seen)
    if reading.role != "fit" or not isinstance(result, Right) or not piece.seen:
        return []
    data = _own_data(piece, attempt, own)
    if data is None:
        return []
    subject = piece.name.capitalize() if piece.is_loose else f"The file's own run of {piece.name}"
    has_ones = bool((data.features == 1).all(axis=0).any())
    if not np.isfinite(data.features).all() or not np.isfinite(data.y).all():
        return [f"{subject} is given data with missing values (nan), which spread to the fit."]
    if has_ones and reading.layout.ones == "inside":
        return [f"{subject} is given a column of ones, though the code supplies the intercept."]
    notes = []
    if reading.layout.ones == "given" and not has_ones:
        notes.append(f"{subject} is given no column of ones, so its fit has no intercept.")
    elif has_ones:
        data = data._replace(features=data.features[:, ~(data.features == 1).all(axis=0)])
    trial = Trial(piece, reading, ANY)
    trial.pick = attempt.pick
    if notes or is_one_pass(trial) or not (trial.has("rate") or result.step):
        return notes
    try:
        said = _explained(trial, result, data, own) if result.step else _overflow(trial, data, own)
    except (InputError, Wrong):
        return []
    return [f"{subject} {said}"] if said else []


def lost_intercept(piece: Piece, attempt: Attempt, block: Sequence[Any]) -> Finding | None:
    """Right code cannot fit an intercept if the file spoils the column of ones that it needs."""
    reading = attempt.reading
    data = seen_features(reading.layout, reading.by_meaning(piece.seen))
    if reading.role != "fit" or reading.layout.ones != "given" or data is None:
        return None
    is_blank = ((data == 0) | np.isnan(data)).all(axis=0)
    if (data == 1).all(axis=0).any() or not (is_blank[0] or is_blank[-1]):
        return None
    makers = [n for n in block if isinstance(n, ast.Assign) and re.search(_SPOILS, text(n.value))]
    if not makers:
        return None
    where = place(vars(makers[0])["filename"], makers[0].lineno)
    return Finding(
        "Its formulas are right, but in the file's own data the column for the intercept holds "
        "zeros or nan, and not ones, so no intercept can be fitted.",
        guess=f"Look at {where}.",
        label="the column of ones is lost",
        line=makers[0].lineno,
    )


def _own_data(piece: Piece, attempt: Attempt, own: dict[str, Any]) -> Sample | None:
    """With any column of ones still among the features."""
    layout = attempt.reading.layout
    features, y = seen_features(layout, own), numbers(own.get("y"))
    if (table := own.get("table")) is not None:
        if hasattr(table, "columns") and len(piece.keys) > 1 and {*piece.keys} <= {*table.columns}:
            table = table[piece.keys]
        rows = numbers(table)
        if rows is None or rows.ndim != 2:
            return None
        rows = np.roll(rows, -1, axis=1) if layout.target_first else rows
        features, y = rows[:, :-1], rows[:, -1]
    if features is None or y is None or y.size != len(features):
        return None
    parts = [numbers(own[key]) for key in ("theta", "b", "w", "w2") if key in own]
    theta = np.concatenate([np.ravel(each) for each in parts if each is not None] or [np.zeros(0)])
    p = 1 + int((features != 1).any(axis=0).sum())
    if len(theta) != p:
        theta = np.zeros(p)
    return Sample(features, y.ravel(), np.roll(theta, 1) if layout.intercept == "last" else theta)


def _own_steps(piece: Piece, own: dict[str, Any]) -> int | None:
    if own.get("steps") is not None:
        return int(own["steps"])
    ranges = [loop.iter for loop in piece.step_loops if isinstance(loop, ast.For)]
    counts = [node.value for each in ranges for node in ast.walk(each) if is_number(node)]  # type: ignore[attr-defined]
    return int(max(counts)) if counts and max(counts) > 1 else None


def _explained(trial: Trial, result: Right, data: Sample, own: dict[str, Any]) -> str:
    """`compare`'s cause and remedy, with rates in the student's own units."""
    assert result.step
    rate, steps = own.get("rate"), _own_steps(trial.piece, own)
    # With a rate of 1 in the student's units, this is the rate on half the mean squared error.
    unit = result.step.at(len(data.y)) * len(data.y)
    if own.get("penalty") or (trial.has("rate") and not rate):
        return ""
    alpha = unit * (rate or 1)
    with np.errstate(all="ignore"):
        options: Any = {"alpha": alpha, "steps": steps or _UNCOUNTED, "start": data.theta}
        found = compare(gradient_descent(data.features, data.y, **options, progress=False))
    if found.verdict != "diverged" and found.gap < _NEAR:
        return ""
    names = {meaning: name for name, meaning in trial.reading.meanings.items()}
    name = trial.piece.setting_names.get("rate") or names.get("rate")

    def as_rate(value: float) -> str:
        return f"{name} = {value / unit:.3g}" if rate else f"{value / unit:.3g} times its rate"

    limit = as_rate(curvature(data.features, data.y).alpha_limit)
    at = f"at a learning rate of {rate:g}" if rate else "at its learning rate"
    if found.verdict == "diverged":
        said = (
            f"diverges {at}, though its formulas are right. On this data, each step overshoots by "
            f"more than the last at any rate above {limit}."
        )
    else:
        said = (
            f"has not arrived after {counted(steps or _UNCOUNTED, 'step')} {at}, though its "
            f"formulas are right. It reaches {shown(found.theta, 4)}, where least squares gives "
            f"{shown(found.exact, 4)} (the intercept first)."
        )
    better = found.options
    if ("alpha" not in better and "steps" not in better) or "momentum" in better:
        return f"{said} The features are so alike that plain descent is slow at any stable rate."
    remedy = f"{as_rate(better.get('alpha', alpha))} and at least "
    remedy += counted(better.get("steps", steps or _UNCOUNTED), "step")
    if not better.get("scale"):
        return f"{said} Use {remedy}."
    return (
        f"{said} The features are not scaled, so a rate that is stable for one coefficient barely "
        f"moves another. Standardise {names.get('X', 'the features')}, then use {remedy}."
    )


def _overflow(trial: Trial, data: Sample, own: dict[str, Any]) -> str:
    """For a run that cannot be foretold, its own first passes are watched."""
    chosen = {key: own[key] for key in ("rate", "batch", "penalty") if own.get(key) is not None}
    passes = min(_own_steps(trial.piece, own) or 50, 50, max(3_000 // len(data.y), 1))
    end = data._replace(theta=after(trial, data, Settings(**chosen), passes))
    start = data.errors @ data.errors + data.y @ data.y
    if (trial.piece.scales and trial.pick) or end.errors @ end.errors < 1e3 * start:
        return ""
    return (
        f"diverges at a learning rate of {own['rate']:g}, though its formulas are right. "
        "Scale the features, or lower the rate."
    )
