"""Whether what comes of a fit to scaled data is rightly taken back to the units of that data.

Many a right value is only half converted, so only the results of known slips count.
"""

from typing import Any

import numpy as np

from gdreg.check.answers import close
from gdreg.check.reference import Array
from gdreg.check.scripts.fitted import Aftermath, Fit, Value
from gdreg.check.scripts.units import Units
from gdreg.check.static.flow import free_names

Mistake = tuple[str, Array]  # what to say, and the value as it should be


def wrong_conversion(after: Aftermath, value: Value) -> Mistake | None:
    """The value may hold predictions, or the slopes, or the intercept, or both of those."""
    units = after.units
    if after.is_built_on(value):
        return None
    if units.are_features_scaled and (found := _slopes(after.fit, value, units)):
        return found
    if after.fit.has_intercept and (found := _intercept(after.fit, value, units)):
        return found
    return _shift(after, value, units) if units.y_centre else None


def _slopes(fit: Fit, value: Value, units: Units) -> Mistake | None:
    """Each must be multiplied by the spread of y, and divided by that of its own feature."""
    weights: Any = value.weights
    centre, spread, _, y_spread = units
    (rows,) = np.nonzero(np.count_nonzero(weights, axis=1) == 1)
    rows = rows[weights[rows, 0] == 0] if fit.has_intercept else rows
    table = weights[rows, -len(spread) :]
    factors = np.diag(table)
    if len(rows) != len(spread) or not factors.all() or close(factors, y_spread / spread):
        return None
    raw = fit.features * spread + centre
    mistaken = [y_spread / each for each in (raw.max(axis=0), raw.mean(axis=0), spread**2)]
    mistaken += [y_spread * spread, spread / y_spread]
    if y_spread != 1:
        mistaken.append(1 / (y_spread * spread))
    if not any(close(factors, each) for each in mistaken):
        return None
    right = value.values.copy()
    right[rows] *= y_spread / spread / factors
    return "a slope is not rightly converted back to the units of the data.", right


def _intercept(fit: Fit, value: Value, units: Units) -> Mistake | None:
    """It is the prediction for features that are all 0 before they are scaled."""
    weights: Any = value.weights
    centre, spread = units.centre, units.spread
    (rows,) = np.nonzero(weights[:, 0])
    if len(rows) != 1 or not centre.all():
        return None
    first, *others = weights[rows[0]]
    features, due = np.array(others) / first, -centre / spread
    mistaken = (-due, -centre, -centre * spread, due / spread)
    if close(features, due) or not any(close(features, each) for each in mistaken):
        return None
    right = value.values.copy()
    right[rows] += first * (due - features) @ fit.theta[1:]
    return "the intercept is not rightly converted back to the units of the data.", right


def _shift(after: Aftermath, value: Value, units: Units) -> Mistake | None:
    """A prediction that is multiplied by the spread of the targets needs their centre added."""
    weights: Any = value.weights
    fit, (_, _, centre, spread), rows = after.fit, units, weights.any(axis=1)
    added = (value.values - weights @ fit.theta)[rows]
    mistaken = [centre * spread]
    is_prediction = fit.has_intercept and weights[rows, 1:].any()
    if is_prediction and np.allclose(weights[rows, 0], spread):
        mistaken += [-centre, *filter(None, units.centre)]
        later = after.statements[after.statements.index(value.node) + 1 :]
        users = [n for n in later if value.name in free_names(n) and not hasattr(n, "label")]
        if value.label and not users:  # so nothing is still to be added to it
            mistaken.append(0)
    elif is_prediction and np.isclose(weights[rows, :1], units.spread).all(axis=0).any():
        mistaken += filter(None, units.centre)  # a feature's scaling is undone, and not that of y
    is_right, *slips = (np.allclose(added, v, atol=1e-6 * spread) for v in (centre, *mistaken))
    if is_right or not any(slips):
        return None
    right = value.values.copy()
    right[rows] += centre - added
    return "the shift that the targets were given before the fit is not rightly undone.", right
