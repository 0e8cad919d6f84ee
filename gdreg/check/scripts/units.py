"""How the data that a script fits was scaled from the data that it began with."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from gdreg.check.answers import close
from gdreg.check.descents.snapshots import columns_in, snapshot
from gdreg.check.forms import is_scaled, mistaken_scalings, scalings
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
    columns = _held(script, step, len(y))
    found = [_usual_scaling(feature, columns) for feature in features.T]
    if not all(found):
        found = [(0.0, 1.0)] * len(found)
    centre, spread = np.reshape(found, (-1, 2)).T
    return Units(centre, spread, *_usual_scaling(y, columns))


def meant_scaling(script: Script, step: Step, features: Array) -> Array | None:
    """If one of these features is scaled with a known slip, that feature as it was meant to be."""
    columns = _held(script, step, len(features))
    for feature in features.T:
        for column, line in _sources(feature, columns):
            raw = line[0] + line[1] * feature
            for centre, spread in (*_with_spread(raw), *_with_spread(column)):
                mistaken = [*mistaken_scalings(centre, spread), (centre * len(raw), spread)]
                is_right = np.allclose(line, (centre, spread))
                if not is_right and any(np.allclose(line, each) for each in mistaken):
                    return np.asarray((raw - centre) / spread)
    return None


def _with_spread(column: Array) -> list[tuple[float, float]]:
    return [way for words, way in scalings(column).items() if words != "centring" and way[1]]


def _held(script: Script, step: Step, rows: int) -> list[Array]:
    """The columns of at least so many rows that the script has had by this step."""
    lead = script.leading_to(step.node)
    labels = script.excerpt(lead).labels
    parts = columns_in(snapshot(dict(picked(lead, step.variables)), labels))
    held = {each.tobytes(): each for each in chain(script.columns_until(step, labels), parts)}
    whole = (each for each in held.values() if len(each) >= rows and np.isfinite(each).all())
    return [each for each in whole if np.ptp(each) > 1e-9 * abs(each).max()]


def _usual_scaling(feature: Array, columns: list[Array]) -> tuple[float, ...]:
    """The centre and the spread that make it from one of the columns, or else nothing."""
    for column, line in _sources(feature, columns):
        if any(close(line, np.array(way), 0.3) for way in scalings(column).values()):
            return tuple(line)
    return ()


def _sources(feature: Array, columns: list[Array]) -> Iterator[tuple[Array, Array]]:
    """Each unscaled column that a centre and a spread turn into this feature, with those two.
    The rows may have been split before they were scaled, or after."""
    longer = (each for each in columns if len(each) > len(feature))
    for whole in chain([feature], (each for each in longer if np.isin(feature, each).all())):
        basis = with_ones(whole[:, None])
        for column in (each for each in columns if len(each) == len(whole)):
            line = least_squares(basis, column)
            if close(basis @ line, column) and not close(column, whole) and not is_scaled(column):
                yield column, line
