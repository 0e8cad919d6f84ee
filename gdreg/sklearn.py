"""Gradient descent as a scikit-learn estimator. Needs the `sklearn` extra."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from gdreg.data.inputs import Array, with_ones
from gdreg.descent import gradient_descent
from gdreg.descent.method import Update
from gdreg.descent.schedules import Rate
from gdreg.support.errors import InputError


class GradientDescentRegressor(RegressorMixin, BaseEstimator):
    """`gdreg.gradient_descent` with `fit` and `predict`, and the same options.

    `alpha` is the learning rate, not a penalty as it is elsewhere in scikit-learn: the penalty is
    `ridge`. `weights` suits only one set of rows, so in cross-validation pass `sample_weight` to
    `fit`. After `fit`, `coef_` and `intercept_` hold θ, `n_iter_` the updates taken, and `run_` the
    whole `Descent`.

    >>> GradientDescentRegressor().fit([[0], [1], [2]], [1, 3, 5]).predict([[3]]).round(6)
    array([7.])
    """

    def __init__(
        self,
        *,
        alpha: Rate | None = None,
        scale: bool | None = None,
        steps: int | None = None,
        epochs: int | None = None,
        tolerance: float = 1e-10,
        batch_size: int | None = None,
        method: str | Update = "gd",
        momentum: float | None = None,
        shuffle: bool = True,
        seed: int = 0,
        loss: str = "half_mse",
        ridge: float = 0.0,
        ridge_scaled: bool = False,
        weights: Any = None,
        intercept: bool = True,
    ) -> None:
        self.alpha = alpha
        self.scale = scale
        self.steps = steps
        self.epochs = epochs
        self.tolerance = tolerance
        self.batch_size = batch_size
        self.method = method
        self.momentum = momentum
        self.shuffle = shuffle
        self.seed = seed
        self.loss = loss
        self.ridge = ridge
        self.ridge_scaled = ridge_scaled
        self.weights = weights
        self.intercept = intercept

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        # Adding the ones here keeps a first column of ones a feature, with its own entry in coef_.
        X = with_ones(X) if self.intercept else X
        if hasattr(self, "feature_names_in_"):
            import pandas as pd

            names = list(self.feature_names_in_)
            X = pd.DataFrame(X, columns=["1", *names] if self.intercept else names)
        options = self.get_params(deep=False)
        if sample_weight is not None:
            if self.weights is not None:
                raise InputError("Give weights or sample_weight, not both.")
            options["weights"] = np.asarray(sample_weight)
        self.run_ = gradient_descent(X, y, **options)
        self.intercept_ = float(self.run_.theta[0]) if self.intercept else 0.0
        self.coef_ = self.run_.theta[int(self.intercept) :].copy()
        self.n_iter_ = int(self.run_.steps[-1])
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_
