"""Which of a loop's variables may be its data, and which its coefficients.

Names only set the order in which the possibilities are tried. The steps decide among them.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise, permutations
from math import isclose
from typing import NamedTuple

import numpy as np

from gdreg.check.descents.snapshots import Snapshot
from gdreg.check.descents.watching import Log
from gdreg.check.reference import Array
from gdreg.check.samples import least_squares, with_ones
from gdreg.check.static import names

_MOST_TRACKS = 400
_MOST_CENTRED = 8  # of the likeliest data sets
_MOST_SEPARATE = 5  # coefficients or features that are each held in a variable of their own
_ARRIVED = 0.02  # of the spread of the best predictions


class DataSet(NamedTuple):
    columns: Array  # an example in each row, with or without ones
    y: Array
    doubt: float = 0
    names: tuple[str, ...] = ()  # of the variables that hold them

    @property
    def design(self) -> Array:
        """A column of ones, and then each column that varies."""
        return with_ones(self.columns[:, np.ptp(self.columns, axis=0) != 0])

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.columns).any() or np.isnan(self.y).any())

    def without_gaps(self) -> "DataSet":
        """The rows that a mean takes in pandas, or in a masked array."""
        is_whole = ~np.isnan(self.columns).any(axis=1) & ~np.isnan(self.y)
        if is_whole.all() or is_whole.sum() < 3:
            return self
        return self._replace(columns=self.columns[is_whole], y=self.y[is_whole])


class Track(NamedTuple):
    """The coefficients at each pass, on the data that the loop sees. Any intercept is first."""

    design: Array
    y: Array
    thetas: Array
    variables: tuple[str, ...]  # the one that holds each coefficient

    @property
    def has_intercept(self) -> bool:
        return bool((self.design[:, 0] == 1).all())

    @property
    def features(self) -> Array:
        return self.design[:, 1:] if self.has_intercept else self.design

    @property
    def is_centred(self) -> bool:
        return bool(abs(self.design.mean(axis=0)).max() < 1e-9 * abs(self.design).max())

    @property
    def has_arrived(self) -> bool:
        return self.gap(least_squares(self.design, self.y)) < _ARRIVED

    def gap(self, exact: Array) -> float:
        """How far its last predictions are from those of `exact`, as a share of their spread."""
        best = self.design @ exact
        size = np.linalg.norm(best - best.mean()) or np.linalg.norm(best)
        return float(np.linalg.norm(self.design @ self.thetas[-1] - best) / size)

    def errors(self, k: int) -> Array:
        return self.design @ self.thetas[k] - self.y

    def has_data_of(self, other: "Track") -> bool:
        return np.array_equal(self.design, other.design) and np.array_equal(self.y, other.y)


def data_sets(
    variables: Snapshot, most_features: int = 1, targets: Collection[str] = ()
) -> list[DataSet]:
    """Each way to take features and targets from some variables, the likeliest first. Up to
    `most_features` vectors may be put side by side. The `targets` are used as y would be."""
    arrays = {name: values.squeeze() for name, values in variables.items() if values.size > 1}
    vectors = {name: values for name, values in arrays.items() if values.ndim == 1}
    vectors = {name: values for name, values in vectors.items() if np.ptp(values) != 0}
    tables = {name: values for name, values in arrays.items() if values.ndim == 2}
    found = []
    for target, y in vectors.items():
        doubt = _doubt(target, "y") - (1 if target in targets else 0)
        alike = [name for name in vectors if name != target and len(vectors[name]) == len(y)]
        most = most_features if len(alike) <= _MOST_SEPARATE else 1
        for chosen in (each for k in range(most) for each in permutations(alike, k + 1)):
            columns = np.column_stack([vectors[name] for name in chosen])
            # A loop is unlikely to read a vector that is not among its features.
            more = max(_doubt(name, "X") for name in chosen) - 1.5 * (len(chosen) - 1)
            found.append(DataSet(columns, y, doubt + more, (chosen[0], target)))
        for name, table in tables.items():
            for turned in (each for each in (table, table.T) if len(each) == len(y)):
                found.append(DataSet(turned, y, doubt + _doubt(name, "X") - 0.5, (name, target)))
    for name, table in tables.items():
        doubt = _doubt(name, "table") + 1
        for turned in (table, table.T) if len(table) == 2 else (table,):
            found.append(DataSet(turned[:, :-1], turned[:, -1], doubt, (name,)))
            found.append(DataSet(turned[:, 1:], turned[:, 0], doubt + 2, (name,)))
    return sorted(found, key=lambda each: each.doubt)


def _doubt(name: str, meaning: str) -> float:
    """From 0, for a name that says the variable has this meaning, to 3 for one that denies it."""
    if re.search(r"[\[(/-]", name):  # an expression, and not a variable
        return 2
    suggested = names.meanings(name)
    if meaning in suggested:
        return suggested[meaning]
    return 3 if 0 in suggested.values() else 1.5


def movers(log: Log) -> dict[str, Array]:
    """The lasting variables that change but keep their size, each with a row for each snapshot.
    A list that gains an entry at each pass counts as its last entry, and a table that has one
    filled in counts as that. Counters, up or down, are left out."""
    found, count = {}, len(log.snapshots)
    for name, first in log.snapshots[0].items():
        values = [each[name] for each in log.snapshots if name in each]
        if first.ndim and len(first) and values[-1].shape[:1] == (len(first) + count - 1,):
            values = [each[-1] for each in values if each.ndim and len(each)]
        values = _filled_in(values) or values
        is_lasting = name not in log.loop.scratch and len(values) == count
        keeps_size = is_lasting and len({each.size for each in values}) == 1
        if keeps_size and len({each.tobytes() for each in values}) > 1:
            rows = np.array([each.ravel() for each in values])
            if rows.shape[1] > 1 or (abs(np.diff(rows[:, 0])) != 1).any():
                found[name] = rows
    return found


def _filled_in(values: list[Array]) -> list[Array]:
    """The entry at hand at each pass, if pass k fills in entry k, as `path[k] = ...` does."""
    count = len(values)
    if count < 3 or len({each.shape for each in values}) > 1 or values[0].size < count:
        return []
    for axis in (axis for axis, size in enumerate(values[0].shape) if size >= count):
        tables = [np.moveaxis(each, axis, 0) for each in values]
        others = tuple(range(1, values[0].ndim))
        changed = (np.flatnonzero((a != b).any(axis=others)) for a, b in pairwise(tables))
        if all(entries.tolist() == [k] for k, entries in enumerate(changed, 1)):
            return [table[k] for k, table in enumerate(tables)]
    return []


def tracks(
    log: Log,
    known: Sequence[DataSet] = (),
    start: Snapshot | None = None,
    still: Collection[str] = (),
) -> list[Track]:
    """The likeliest first. The data is sought in `start`, or else in the log's first snapshot.
    If some is `known`, the targets must be those. The variables in `still` are taken for
    coefficients, though they never change."""
    if not log.snapshots:
        return []
    start = log.snapshots[0] if start is None else start
    moving = movers(log)
    moving |= {name: np.tile(start[name].ravel(), (len(log.snapshots), 1)) for name in still}
    if not moving:
        return []
    most = max([1, *(size - 1 for size in _sizes(moving) if size <= _MOST_SEPARATE)])
    pairs = [name for name in moving if moving[name].shape[1] <= 2]  # longer ones may be shuffled
    data = {name: values for name, values in start.items() if name not in pairs}
    distinct: dict[bytes, DataSet] = {}
    sets = data_sets(data, most, log.loop.targets)
    if not known:
        sets = [each.without_gaps() for each in sets]
    for each in [*known, *sets, *_centred(sets[:_MOST_CENTRED], data)]:
        if not known or _is_from(each.y, known[0].y):
            distinct.setdefault(each.columns.tobytes() + each.y.tobytes(), each)
    found = (pair for each in distinct.values() for pair in _arranged(each, moving))

    def doubt(pair: tuple[float, Track]) -> float:
        is_odd = log.loop.stepped and not set(pair[1].variables) <= set(log.loop.stepped)
        return pair[0] + (2 if is_odd else 0)

    return [track for _, track in sorted(islice(found, _MOST_TRACKS), key=doubt)]


def _centred(sets: list[DataSet], variables: Snapshot) -> Iterator[DataSet]:
    """A loop that reads the mean of each feature may take it off as it goes."""
    numbers = [values.item() for values in variables.values() if values.size == 1]
    for each in sets:
        means = each.columns.mean(axis=0)
        if all(mean and any(isclose(mean, v) for v in numbers) for mean in means.tolist()):
            yield each._replace(columns=each.columns - means, doubt=each.doubt + 2)


def _singles(moving: dict[str, Array]) -> list[str]:
    return [name for name in moving if moving[name].shape[1] == 1][: _MOST_SEPARATE + 2]


def _sizes(moving: dict[str, Array]) -> set[int]:
    """How many coefficients there may be: in one variable, or in one each."""
    return {len(_singles(moving)), *(rows.shape[1] for rows in moving.values())}


def _is_from(y: Array, given: Array) -> bool:
    """Whether these are some of the given targets, or all of them after a scaling."""
    is_scaled = len(y) == len(given) and (y.argsort() == given.argsort()).all()
    return bool(is_scaled) or set(y.tolist()) <= set(given.tolist())


def _arranged(data: DataSet, moving: dict[str, Array]) -> Iterator[tuple[float, Track]]:
    """For the columns as they are, and for the powers of a lone one, as in a * x**2 + b * x + c."""
    yield from _assigned(data, moving)
    for degree in (2, 3) if data.columns.shape[1] == 1 else ():
        if degree + 1 in _sizes(moving):
            powers = data.columns ** np.arange(1, degree + 1)
            yield from _assigned(data._replace(columns=powers, doubt=data.doubt + 4), moving)


def _assigned(data: DataSet, moving: dict[str, Array]) -> Iterator[tuple[float, Track]]:
    """Each way in which the moving variables may be coefficients for these columns."""
    columns, y, singles = data.columns, data.y, _singles(moving)
    n = columns.shape[1]
    ones = np.flatnonzero((columns == 1).all(axis=0))[:1].tolist()
    order = [*ones, *(j for j in range(n) if j not in ones)]
    apart = with_ones(columns)
    for name, rows in moving.items():
        doubt, size = data.doubt + min(_doubt(name, "theta"), _doubt(name, "w")), rows.shape[1]
        if size == n:  # one for each column, and perhaps an intercept in another variable
            track = Track(columns[:, order], y, rows[:, order], (name,) * n)
            yield doubt + (0 if ones else 3), track
            for other in (each for each in singles if each != name):
                thetas, variables = np.hstack([moving[other], rows]), (other, *[name] * n)
                yield doubt + _doubt(other, "b") / 2, Track(apart, y, thetas, variables)
        elif size == n + 1 and not ones:  # with the intercept first, or last
            yield doubt, Track(apart, y, rows, (name,) * size)
            yield doubt + 1, Track(apart, y, np.roll(rows, 1, axis=1), (name,) * size)
    design = columns[:, order] if ones else apart
    for chosen in permutations(singles, design.shape[1]) if 1 < n < _MOST_SEPARATE else ():
        thetas = np.hstack([moving[name] for name in chosen])
        yield data.doubt + 1 + _doubt(chosen[0], "b"), Track(design, y, thetas, chosen)
