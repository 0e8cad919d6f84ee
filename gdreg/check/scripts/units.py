"""How the data that a script fits was scaled from the data that it began with."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from gdreg.check.answers import close
from gdreg.check.descents.snapshots import columns_in, snapshot
from gdreg.check.forms import is_scaled, scalings
from gdreg.check.reference import Array
from gdreg.check.samples import least_squares, with_ones
from gdreg.check.scripts.running import Script, Step, picked


class Units(NamedTuple):
    """What was subtracted from each feature and from y, and what the rest was divided by."""

    centre: Array
    spread: Array
    y_centre: float = 0.0
    y_spread: float = 1.0

    @property
    def are_features_scaled(self) -> bool:
        return bool(self.centre.any() or (self.spread != 1).any())


def units_of(script: Script, step: Step, features: Array, y: Array) -> Units:
    """For the data that this step fits."""
    lead = script.leading_to(step.node)
    labels = script.excerpt(lead).labels
    parts = columns_in(snapshot(dict(picked(lead, step.variables)), labels))
    held = {each.tobytes(): each for each in chain(script.columns_until(step, labels), parts)}
    columns = [each for each in held.values() if len(each) >= len(y) and np.isfinite(each).all()]
    found = [_scaling_of(feature, columns) for feature in features.T]
    if not all(found):
        found = [(0.0, 1.0)] * len(found)
    centre, spread = np.reshape(found, (-1, 2)).T
    return Units(centre, spread, *_scaling_of(y, columns))


def _scaling_of(feature: Array, columns: list[Array]) -> tuple[float, ...]:
    """The rows may have been split before they were scaled, or after."""
    longer = (each for each in columns if len(each) > len(feature))
    wholes = chain([feature], (each for each in longer if np.isin(feature, each).all()))
    return next(filter(None, (_scaled_from(columns, each) for each in wholes)), ())


def _scaled_from(columns: list[Array], feature: Array) -> tuple[float, ...]:
    """The centre and the spread that make this feature from one of the columns in a usual way,
    or else nothing."""
    basis = with_ones(feature[:, None])
    for column in (each for each in columns if len(each) == len(feature)):
        line = least_squares(basis, column)
        is_source = np.ptp(column) and close(basis @ line, column) and not close(column, feature)
        ways = scalings(column).values() if is_source and not is_scaled(column) else ()
        if any(close(line, np.array(way), 0.3) for way in ways):
            return tuple(line)
    return ()
