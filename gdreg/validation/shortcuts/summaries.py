"""Each group of rows is read once, into a small triangle that has the same squared errors.

The triangle of a training set is made from those of its groups. No sum is ever subtracted from
another, and no matrix is squared, so no digits are lost on the way.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array, with_ones
from gdreg.data.problem import Problem
from gdreg.objective.factor import penalised
from gdreg.objective.scaling import Scaling, row_blocks
from gdreg.objective.triangle import Triangle, moments
from gdreg.validation.folds import rows_of_each
from gdreg.validation.shortcuts.ridge_path import keeps_digits, shrinkage, within_reach


class Units(NamedTuple):
    """The standardised scale that all the triangles share. It has no effect on the errors."""

    scaling: Scaling
    deviations: Array
    y_mean: float
    y_spread: float


class Summary(NamedTuple):
    rows: Array  # the triangle of a QR factorisation of √w·[Z y]
    weight: float
    unweighted: Array | None  # that of [1 z] without weights, if ridge_scaled needs the variances


def by_fold(problem: Problem, of_row: NDArray[np.intp], ridges: Array) -> Array:
    """The errors with each fold held out in turn."""
    units = _units(problem)
    folds = [_summarise(problem, rows, units) for rows in rows_of_each(of_row)]
    splits = zip(_all_but_each(folds, []), folds, strict=True)
    return np.stack([_errors(training, held, units, ridges) for training, held in splits], axis=-1)


def by_size(training: Problem, held: Problem, sizes: Sequence[int], ridges: Array) -> Array:
    """The errors from fitting the first so many training rows, for each of the rising `sizes`."""
    units = _units(training)
    held_summary = _summarise(held, np.arange(len(held.y)), units)
    errors: list[Array] = []
    so_far: list[Summary] = []
    for start, stop in zip([0, *sizes], sizes, strict=False):
        so_far = [_merged([*so_far, _summarise(training, np.arange(start, stop), units)])]
        errors.append(_errors(so_far[0], held_summary, units, ridges))
    return np.stack(errors, axis=-1)


def _units(problem: Problem) -> Units:
    centre, deviations, _ = moments(problem)
    spread = np.where(deviations > 0, deviations, 1.0)
    scaling = Scaling(centre[:-1], spread[:-1], problem.intercept)
    return Units(scaling, deviations[:-1], centre[-1], spread[-1])


def _summarise(problem: Problem, rows: NDArray[np.intp], units: Units) -> Summary:
    parts = []
    for block in row_blocks(len(rows), problem.features.shape[1]):
        picked = rows[block]
        Z = units.scaling.design(problem.features[picked])
        data = np.column_stack([Z, (problem.y[picked] - units.y_mean) / units.y_spread])
        weight = float(len(picked))
        if problem.weights is not None:
            data *= np.sqrt(problem.weights[picked])[:, None]
            weight = float(problem.weights[picked].sum())
        unweighted = None
        if problem.ridge_scaled:
            unweighted = _triangle([with_ones(Z[:, problem.intercept :])])
        parts.append(Summary(_triangle([data]), weight, unweighted))
    return _merged(parts)


def _merged(parts: Sequence[Summary]) -> Summary:
    if len(parts) == 1:
        return parts[0]
    unweighted = None
    if parts[0].unweighted is not None:
        unweighted = _triangle([part.unweighted for part in parts])
    weight = sum(part.weight for part in parts)
    return Summary(_triangle([part.rows for part in parts]), weight, unweighted)


def _triangle(blocks: Sequence[Any]) -> Array:
    return np.asarray(np.linalg.qr(np.vstack(blocks), mode="r"))


def _all_but_each(folds: list[Summary], outside: list[Summary]) -> Iterator[Summary]:
    """For each fold, all the others merged. Halving keeps the work near linear in their number."""
    if len(folds) == 1:
        yield outside[0]
        return
    first, second = folds[: len(folds) // 2], folds[len(folds) // 2 :]
    yield from _all_but_each(first, [_merged(outside + second)])
    yield from _all_but_each(second, [_merged(outside + first)])


def _errors(training: Summary, held: Summary, units: Units, ridges: Array) -> Array:
    rows = training.rows / np.sqrt(training.weight)
    triangle = Triangle(units.scaling, units.deviations, rows, 0.0, 1.0, training.weight)
    roots = np.ones(len(units.deviations))  # of the penalty, for λ = 1
    if training.unweighted is not None:
        # Below the first row, each column has lost its mean. The corner is √m.
        centred, corner = training.unweighted[1:, 1:], training.unweighted[0, 0]
        roots = units.scaling.spread * np.linalg.norm(centred, axis=0) / abs(corner)

    errors = np.full((2, len(ridges)), np.nan)
    for least in np.sort(ridges).tolist():
        if not np.isnan(errors[0, ridges == least]).any():
            continue
        factor = penalised(triangle, np.sqrt(least) * roots)
        if factor.ridge is None or not keeps_digits(factor, triangle.sizes):
            continue
        served = within_reach(ridges, least)
        path = shrinkage(factor.ridge.roots[:, None] * factor.inverse, ridges[served])
        thetas = factor.inverse @ path.axes @ (path.factors * (factor.effects @ path.axes)).T
        thetas *= (units.scaling.spreads / factor.scaling.spreads)[:, None]
        for side, summary in enumerate((training, held)):
            residuals = summary.rows[:, :-1] @ thetas - summary.rows[:, -1:]
            errors[side, served] = (residuals**2).sum(axis=0) / summary.weight
    return errors * units.y_spread * units.y_spread
