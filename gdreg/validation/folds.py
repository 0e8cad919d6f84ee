"""Which fold each row is held out in."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import has_index, whole_number
from gdreg.data.problem import Problem
from gdreg.support.display import counted
from gdreg.support.errors import InputError
from gdreg.validation.samples import Sample

CHOICES = 'folds must be a number, "loo" for leave-one-out, or a label for each row'


class Folds(NamedTuple):
    of_row: NDArray[np.intp]  # from 0; labelled folds are numbered in the order of their first rows
    labels: Sequence[Any]  # one for each fold
    noun: str = "fold"  # or "row", if each row is a fold

    def name(self, fold: int) -> str:
        return f"{self.noun} {self.labels[fold]}"


def make_folds(folds: Any, seed: int, sample: Sample) -> Folds:
    m = len(sample.problem.y)
    if m < 2:
        raise InputError(f"There is only {counted(m, 'row')}. Holding one out needs at least 2.")
    if isinstance(folds, str) and folds.lower() == "loo":
        return Folds(np.arange(m), sample.problem.labels, "row")
    if isinstance(folds, Real):
        return _at_random(m, whole_number(folds, "folds", 2), seed)
    if isinstance(folds, str):
        raise InputError(
            f"{CHOICES}; got {folds!r}. For a column of labels, pass table[{folds!r}]."
        )
    return _by_label(folds, sample)


def rows_of_each(of_row: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    return np.split(np.argsort(of_row, kind="stable"), np.bincount(of_row).cumsum()[:-1])


def shuffled(rows: int, seed: int) -> NDArray[np.intp]:
    """NumPy promises that RandomState's stream never changes, so a class gets one order."""
    if seed >= 2**32:
        raise InputError(f"seed must be below 2**32; got {seed}.")
    return np.random.RandomState(seed).permutation(rows)


def _at_random(m: int, count: int, seed: int) -> Folds:
    """The folds of scikit-learn's KFold(count, shuffle=True, random_state=seed)."""
    if count > m:
        raise InputError(
            f'{count:,} folds need {count:,} rows, and there are {m:,}. Use fewer, or folds="loo".'
        )
    if count == m:
        return Folds(np.arange(m), range(1, m + 1))
    of_row = np.empty(m, dtype=np.intp)
    for fold, rows in enumerate(np.array_split(shuffled(m, seed), count)):
        of_row[rows] = fold
    return Folds(of_row, range(1, count + 1))


def _by_label(labels: Any, sample: Sample) -> Folds:
    import pandas as pd

    problem, source = sample
    rows = len(problem.y) + problem.weightless if source is None else len(source)
    column = pd.DataFrame(labels) if pd.api.types.is_list_like(labels) else pd.DataFrame()
    if column.shape[1] != 1:
        raise InputError(f"{CHOICES}; got {type(labels).__name__}.")
    if len(column) != rows:
        raise InputError(
            f"folds has {counted(len(column), 'label')} but the data has {rows:,} rows. Give one "
            "for each row, including any row with missing values."
        )
    used = column.iloc[problem.positions, 0]
    if has_index(labels) and _has_other_index(problem, used.index):
        raise InputError(
            "folds and the data have different indexes, so their rows may not belong together. "
            "Align them by label, or pair them by position with folds.to_numpy()."
        )
    of_row, names = pd.factorize(used)
    if of_row.min() < 0:
        raise InputError(f"folds has no label for row {problem.labels[of_row.argmin()]}.")
    if len(names) < 2:
        raise InputError(f"Every row is in fold {names[0]}, so none is left to fit.")
    return Folds(of_row, names)


def _has_other_index(problem: Problem, index: Any) -> bool:
    return not isinstance(problem.labels, range | np.ndarray) and not index.equals(problem.labels)
