"""`cross_validate` and `learning_curve`: check the arguments, and average over the folds."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from gdreg.data.inputs import Array, flag, frozen, number_in, whole_number
from gdreg.support.errors import InputError, refuse_oversize
from gdreg.validation.folds import Folds, make_folds, shuffled
from gdreg.validation.result import Validation
from gdreg.validation.samples import Sample, held_out_samples, training_samples
from gdreg.validation.splits import Errors, errors_by_fold, errors_by_size

DEFAULT_SIZES = 20


def cross_validate(
    X: Any,
    y: Any,
    folds: Any = 10,
    seed: int = 0,
    ridge: Any = 0.0,
    *,
    test: Any = None,
    loss: str = "half_mse",
    ridge_scaled: bool = False,
    weights: Any = None,
    intercept: bool = True,
) -> Validation:
    """Hold out each fold in turn, fit the other rows, and measure the mean squared error on it.

    Takes (X, y), (formula, table), or a list of formulas and a table.

    folds: a number of random folds, "loo" for leave-one-out, or a fold's label for each row.
    ridge: λ, or a list of them to compare.
    test: one set of held-out rows, in place of folds: a table, or a pair (X, y).

    `loss`, `ridge_scaled` and `weights` are as for `gdreg.cost`. The errors never include the
    penalty, and `loss` does not change them.

    >>> cross_validate([0, 1, 2, 3], [0, 1, 2, 7], folds="loo", ridge=[0, 1, 100]).best.ridge.item()
    1.0
    """
    samples = training_samples(X, y, loss, ridge_scaled, weights, intercept)
    ridges, seed = _ridges(ridge), whole_number(seed, "seed", 0)
    if test is not None:
        _refuse_folds_with_test(folds)
        everything = [len(samples[0].problem.y)]
        held = held_out_samples(samples, test)
        pairs = zip(samples, held, strict=True)
        errors = [errors_by_size(*pair, everything, ridges, optional=False) for pair in pairs]
        return _averaged(samples, ridges, None, errors, len(held[0].problem.y))
    made = make_folds(folds, seed, samples[0])
    refuse_oversize(len(made.labels), 2 * len(ridges), "The errors for each fold and each ridge")
    errors = [errors_by_fold(sample, made, ridges) for sample in samples]
    return _averaged(samples, ridges, None, errors, None)


def learning_curve(
    X: Any,
    y: Any,
    folds: Any = 10,
    seed: int = 0,
    ridge: Any = 0.0,
    *,
    rows: Any = None,
    shuffle: bool = True,
    test: Any = None,
    loss: str = "half_mse",
    ridge_scaled: bool = False,
    weights: Any = None,
    intercept: bool = True,
) -> Validation:
    """`cross_validate`, with more and more of each training set.

    rows: the numbers of training rows to try. By default there are up to 20, from one more than
        the number of coefficients up to all the rows.
    shuffle: take the rows in a random order. With False, the first ones are taken first.

    >>> learning_curve(range(8), [1, 3, 2, 5, 4, 7, 9, 8], folds=4).rows.tolist()
    [3, 4, 5, 6]
    """
    samples = training_samples(X, y, loss, ridge_scaled, weights, intercept)
    ridges, seed = _ridges(ridge), whole_number(seed, "seed", 0)
    m, held_rows = len(samples[0].problem.y), None
    # Not the order that made the folds, in which the first rows would all be of one fold.
    order = shuffled(m, seed ^ 1) if flag(shuffle, "shuffle") else np.arange(m)
    splits: list[Iterable[tuple[Sample, Sample]]]
    if test is None:
        made = make_folds(folds, seed, samples[0])
        most = m - int(np.bincount(made.of_row).max())
        splits = [_each_fold(sample, made, order) for sample in samples]
    else:
        _refuse_folds_with_test(folds)
        held = held_out_samples(samples, test)
        most, held_rows = m, len(held[0].problem.y)
        splits = [[(one.take(order), other)] for one, other in zip(samples, held, strict=True)]
    sizes = _default_sizes(samples, ridges, most) if rows is None else _sizes(rows, most)

    errors = []
    for pairs in splits:
        curves = [errors_by_size(*pair, sizes, ridges, optional=rows is None) for pair in pairs]
        values = np.stack([curve.values for curve in curves], axis=-1)
        errors.append(Errors(values, np.sum([curve.ties for curve in curves], axis=0)))
    fitted = ~np.any([np.isnan(values).any(axis=(0, 1, 3)) for values, _ in errors], axis=0)
    errors = [Errors(values[:, :, fitted], ties[fitted]) for values, ties in errors]
    return _averaged(samples, ridges, np.array(sizes)[fitted], errors, held_rows)


def _each_fold(sample: Sample, folds: Folds, order: Any) -> Iterator[tuple[Sample, Sample]]:
    """The training rows in the given order, and the held-out rows."""
    for fold in range(len(folds.labels)):
        held = folds.of_row == fold
        yield sample.take(order[~held[order]]), sample.take(held)


def _averaged(
    samples: Sequence[Sample], ridges: Array, sizes: Any, errors: Sequence[Errors], held_rows: Any
) -> Validation:
    """The last axis of each model's errors is the folds."""
    count = errors[0].values.shape[-1]
    with np.errstate(all="ignore"):
        train, test = np.stack([values.mean(axis=-1) for values, _ in errors], axis=1)
        spread = np.full(test.shape, np.nan)
        if count > 1:
            spread = np.stack([values[1].std(axis=-1, ddof=1) for values, _ in errors])
    return Validation(
        problems=tuple(sample.problem for sample in samples),
        ridges=frozen(ridges),
        rows=None if sizes is None else frozen(sizes),
        folds=count,
        held_out_rows=held_rows,
        train_mse=frozen(train.ravel()),
        test_mse=frozen(test.ravel()),
        std_error=frozen(spread.ravel() / math.sqrt(count)),
        ties=sum(int(ties.sum()) for _, ties in errors),
    )


def _one_or_several(given: Any, option: str) -> list[Any]:
    if isinstance(given, np.ndarray):
        given = given.tolist()
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise InputError(f"{option} is an empty list.")
    return values


def _ridges(ridge: Any) -> Array:
    values = _one_or_several(ridge, "ridge")
    return np.array([number_in(value, "ridge", 0, math.inf, closed=True) for value in values])


def _sizes(rows: Any, most: int) -> list[int]:
    sizes = sorted({whole_number(size, "rows", 1) for size in _one_or_several(rows, "rows")})
    if sizes[-1] > most:
        raise InputError(
            f"rows asks for {sizes[-1]:,} training rows, and only {most:,} can be had without the "
            "held-out ones."
        )
    return sizes


def _default_sizes(samples: Sequence[Sample], ridges: Array, most: int) -> list[int]:
    """Closer together at first, where the errors change fastest."""
    least = max(len(sample.problem.names) for sample in samples) + 1
    if ridges.all() or least >= most:
        least = min(2, most)
    if most - least < DEFAULT_SIZES:
        return list(range(least, most + 1))
    steps = np.arange(DEFAULT_SIZES)
    beyond = (most - least - steps[-1]) * (steps / steps[-1]) ** 2
    return [int(size) for size in least + steps + beyond.round()]


def _refuse_folds_with_test(folds: Any) -> None:
    if not (isinstance(folds, int) and folds == 10):
        raise InputError("Give folds or test, not both: the rows of test are the ones held out.")
