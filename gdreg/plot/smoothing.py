"""Cleveland's lowess, with R's defaults, for the trend in a plot of residuals."""

import numpy as np

from gdreg.data.inputs import Array


def lowess(x: Array, y: Array) -> tuple[Array, Array]:
    """A curve made of weighted lines, each through the nearest two thirds of the points.

    It is refitted three times, with less weight on outliers. A large set is sampled first.
    """
    if len(x) > 3000:
        sample = np.random.default_rng(0).choice(len(x), 3000, replace=False)
        x, y = x[sample], y[sample]
    places = np.unique(x)
    if len(places) > 100:
        wanted = [*np.quantile(x, np.linspace(0, 1, 30)), *np.linspace(x.min(), x.max(), 40)]
        places = np.unique(places[places.searchsorted(wanted)])  # only where there are points
    offsets = (x - places[:, None]) / (np.ptp(x) or 1.0)
    nearest = max(2 * len(x) // 3, 2) - 1
    reach = np.maximum(np.partition(np.abs(offsets), nearest, axis=1)[:, [nearest]], 1e-12)
    closeness = (1 - np.minimum(np.abs(offsets) / reach, 1) ** 3) ** 3

    robustness, curve = np.ones(len(x)), np.zeros(len(places))
    for _ in range(4):
        weights = closeness * robustness
        known = weights.any(axis=1)
        weights, near = weights[known] / weights[known].sum(axis=1, keepdims=True), offsets[known]
        centre = (weights * near).sum(axis=1)
        near = near - centre[:, None]
        spread = (weights * near * near).sum(axis=1)
        slopes = (weights * near) @ y / np.where(spread > 1e-6, spread, np.inf)
        curve[known] = weights @ y - slopes * centre
        misses = np.abs(y - np.interp(x, places, curve))
        limit = 6 * np.median(misses)
        if limit <= 1e-7 * misses.mean():
            break
        robustness = (1 - np.minimum(misses / limit, 1) ** 2) ** 2
    return places, curve
