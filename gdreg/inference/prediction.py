"""Predictions for new rows, and the intervals around them."""

from typing import Any

import numpy as np
import pandas as pd

from gdreg.data.inputs import Array, has_index
from gdreg.data.weights import new_weights
from gdreg.inference.estimates import Estimates, t_multiplier
from gdreg.inference.geometry import determined, squared_distances
from gdreg.support.display import listed
from gdreg.support.errors import InputError


def predictions(fit: Estimates, features: Array) -> Array:
    """θᵀx for each row of features; NaN for a row that the fit does not determine."""
    values = fit.problem.evaluate(np.nan_to_num(fit.theta), features)
    return np.where(determined(fit.factor, features), values, np.nan)


def standard_errors(fit: Estimates, features: Array) -> Array:
    """Of each prediction, as an estimate of the mean of y:  σ·√(xᵀ(XᵀX)⁻¹x)."""
    return fit.sigma * np.sqrt(_variances(fit, features))


def _variances(fit: Estimates, features: Array) -> Array:
    return squared_distances(fit.factor, features) / fit.problem.total_weight


def intervals(
    fit: Estimates, features: Array, kind: str, level: float, weights: Array | float
) -> pd.DataFrame:
    """fit ± t·σ·√(xᵀ(XᵀX)⁻¹x) holds the mean of y. One new y needs 1/w more under the root."""
    if not isinstance(kind, str) or kind not in ("confidence", "prediction"):
        raise InputError(f'interval must be None, "confidence" or "prediction"; got {kind!r}.')
    centre, variance = predictions(fit, features), _variances(fit, features)
    with np.errstate(divide="ignore", invalid="ignore"):  # a row of weight 0 could be anywhere
        if kind == "prediction":
            variance += np.divide(1, weights)
        reach = t_multiplier(fit, level) * fit.sigma * np.sqrt(variance)
    return pd.DataFrame({"fit": centre, "lwr": centre - reach, "upr": centre + reach})


def new_labels(new: Any, rows: int) -> pd.Index:
    """The new rows' own labels, if they have any."""
    return new.index if has_index(new) and len(new) == rows else pd.RangeIndex(rows)


def refuse_undetermined(fit: Estimates, features: Array, labels: pd.Index) -> None:
    if rows := [str(label) for label in labels[~determined(fit.factor, features)]]:
        noun = "row" if len(rows) == 1 else "rows"
        raise InputError(
            f"The fit does not determine a prediction for new {noun} "
            f"{listed(rows, most=5)}. In the rows fitted, "
            f"{fit.factor.dependencies(fit.problem.names)}. Where that does not hold, equally good "
            "fits predict different values. Leave such rows out, or drop the redundant terms."
        )


def weights_to_predict(fit: Estimates, new: Any) -> Array | float:
    """The scatter of a new y depends on its weight, so a weighted fit must be told it."""
    if fit.problem.weights is None:
        return 1.0
    name = fit.problem.weights_name
    if name is None:
        raise InputError(
            "A prediction interval needs the weight of each new row, and this fit's weights were "
            'an array. Fit with a formula and weights="column", and give the new rows that column.'
        )
    from gdreg.data.formula.columns import column, new_table

    frame = new_table(new, fit.problem.recipe.variables)
    try:
        label = column(frame, name)
    except InputError as error:
        raise InputError(f"A prediction interval needs each new row's weight. {error}") from None
    return new_weights(frame[label])
