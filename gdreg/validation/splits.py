"""One model's errors on every split: by a shortcut where one is exact, and else by refitting.

The errors are arrays of shape (2, λs, splits): the training errors first, then the held-out ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.support.display import counted
from gdreg.support.errors import InputError
from gdreg.validation.folds import Folds
from gdreg.validation.refit import refits
from gdreg.validation.samples import Sample
from gdreg.validation.shortcuts import leave_one_out, summaries, wide


class Errors(NamedTuple):
    values: Array
    ties: NDArray[np.int_]  # for each split, the number of λs at which many θ were equally good


def errors_by_fold(sample: Sample, folds: Folds, ridges: Array) -> Errors:
    problem, count = sample.problem, len(folds.labels)
    errors = np.full((2, len(ridges), count), np.nan)
    shared = _shares_columns(problem, ridges)
    if shared.any() and len(problem.names) > len(problem.y) and not problem.ridge_scaled:
        with np.errstate(over="ignore", invalid="ignore"):
            errors[:, shared] = wide.by_fold(problem, folds.of_row, ridges[shared])
        shared = shared & np.isnan(errors[1, :, 0])
    if count == len(problem.y):  # then fold i is row i
        by_leverage = shared & (ridges == 0) if problem.ridge_scaled else shared
        if by_leverage.any():
            errors[:, by_leverage] = leave_one_out.by_row(problem, ridges[by_leverage])
        shared = shared & ~by_leverage
    if shared.any():
        errors[:, shared] = summaries.by_fold(problem, folds.of_row, ridges[shared])
    ties = np.zeros(count, dtype=int)
    for fold in np.flatnonzero(np.isnan(errors[1]).any(axis=0)).tolist():
        held = folds.of_row == fold
        split = sample.take(~held), sample.take(held)
        try:
            ties[fold] = _complete(errors[:, :, fold], *split, ridges)
        except InputError as error:
            raise InputError(f"{_about(problem)} {folds.name(fold)} held out, {error}") from None
    return Errors(errors, ties)


def errors_by_size(
    training: Sample, held: Sample, sizes: Sequence[int], ridges: Array, optional: bool
) -> Errors:
    """From the first so many training rows. If sizes are `optional`, one too small gives NaN."""
    errors = np.full((2, len(ridges), len(sizes)), np.nan)
    shared = _shares_columns(training.problem, ridges)
    if shared.any():
        errors[:, shared] = summaries.by_size(training.problem, held.problem, sizes, ridges[shared])
    ties = np.zeros(len(sizes), dtype=int)
    for place in np.flatnonzero(np.isnan(errors[1]).any(axis=0)).tolist():
        size = sizes[place]
        try:
            ties[place] = _complete(errors[:, :, place], training.take(slice(size)), held, ridges)
        except InputError as error:
            if not optional or size == sizes[-1]:
                rows = counted(size, "training row")
                raise InputError(f"{_about(training.problem)} {rows}, {error}") from None
            errors[:, :, place] = np.nan
    return Errors(errors, ties)


def _shares_columns(problem: Problem, ridges: Array) -> NDArray[np.bool_]:
    """For each λ, whether the problem's own columns give the predictions of every split."""
    if problem.formula is not None:
        from gdreg.validation import learned_terms

        if learned_terms.learns(problem):
            return (ridges == 0) & learned_terms.learns_only_a_basis(problem)
    return np.full(len(ridges), True)


def _complete(errors: Array, training: Sample, held: Sample, ridges: Array) -> int:
    """Fill the gaps in one split's errors, of shape (2, λs). Return the number of ties."""
    fitted, tested = training.problem, held.problem
    if fitted.formula is not None:
        from gdreg.validation import learned_terms

        fitted, tested = learned_terms.relearned(training, held)
    gaps = np.isnan(errors[1])
    if gaps.sum() > 1:
        errors[:, gaps] = summaries.by_size(fitted, tested, [len(fitted.y)], ridges[gaps])[:, :, 0]
    places, ties = np.flatnonzero(np.isnan(errors[1])), 0
    for place, refit in zip(places, refits(fitted, tested, ridges[places]), strict=True):
        if not refit.unique:
            if fitted.formula is not None and not ridges[place]:
                learned_terms.refuse_unseen_levels(training, held)
            ties += 1
        errors[:, place] = refit.train_mse, refit.test_mse
    return ties


def _about(problem: Problem) -> str:
    return "With" if problem.formula is None else f"In {problem.formula}, with"
