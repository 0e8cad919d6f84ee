"""Cross-validation and learning curves beside scikit-learn's."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn import model_selection
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV

import gdreg
from benchmarks.timing import Case, Contest, arrays, shape

RIDGES = np.logspace(-3, 3, 30)
SCORING = "neg_mean_squared_error"


def five_folds(rows: int, columns: int) -> Contest:
    X, y = arrays(rows, columns)
    peer = partial(
        model_selection.validation_curve, Ridge(), X, y, param_name="alpha", param_range=RIDGES,
        cv=5, scoring=SCORING,
    )  # fmt: skip
    return Contest(lambda: gdreg.cross_validate(X, y, 5, ridge=RIDGES), {"validation_curve": peer})


def leave_one_out(rows: int, columns: int) -> Contest:
    X, y = arrays(rows, columns)
    peer = partial(RidgeCV(RIDGES).fit, X, y)
    return Contest(lambda: gdreg.cross_validate(X, y, "loo", ridge=RIDGES), {"RidgeCV": peer})


def learning(rows: int, columns: int) -> Contest:
    X, y = arrays(rows, columns)
    sizes = gdreg.learning_curve(X, y, 5).rows
    peer = partial(
        model_selection.learning_curve, LinearRegression(), X, y, train_sizes=sizes, cv=5,
        scoring=SCORING,
    )  # fmt: skip
    return Contest(lambda: gdreg.learning_curve(X, y, 5), {"learning_curve": peer})


def cases() -> Iterator[Case]:
    small, large, wide = (400, 10), (100_000, 20), (100, 1000)
    for size, target in [(small, 20.0), (large, 20.0), (wide, None)]:
        work = "Cross-validation, 5 folds, 30 penalties"
        yield Case(work, shape(*size), partial(five_folds, *size), target)
    for size, target in [(small, None), (large, 2.0), (wide, None)]:
        work = "Cross-validation, leave-one-out, 30 penalties"
        yield Case(work, shape(*size), partial(leave_one_out, *size), target)
    for size in (small, large):
        yield Case("Validation by learning curve, 5 folds", shape(*size), partial(learning, *size))
