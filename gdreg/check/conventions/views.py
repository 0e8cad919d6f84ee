"""How the data that a descent works on comes from the data that it was given."""

from typing import NamedTuple

import numpy as np

from gdreg.check.answers import close
from gdreg.check.descents.batches import Rows
from gdreg.check.descents.tracks import Track
from gdreg.check.faults import Grade, lost_ones, unpaired, wrong
from gdreg.check.forms import scalings
from gdreg.check.reference import Array
from gdreg.check.samples import Sample, least_squares, with_ones
from gdreg.check.static.pieces import Piece

_ROTATIONS = r"eig|svd|\bqr\b|chol|pca|whiten"


class View(NamedTuple):
    """The descent's design is `_terms(features, degree) @ matrix`, and its targets are
    (y - centre) / spread."""

    matrix: Array
    degree: int
    centre: float
    spread: float
    scaling: str  # in words; empty if the features are used as they come

    def design(self, features: Array) -> Array:
        return _terms(features, self.degree) @ self.matrix

    def predicted(self, features: Array, theta: Array) -> Array:
        return self.design(features) @ theta * self.spread + self.centre

    def unscaled(self, data: Sample, theta: Array) -> Array:
        """The coefficients that give the same predictions from the data as it was given."""
        return data._replace(y=self.predicted(data.features, theta)).best


def _terms(features: Array, degree: int) -> Array:
    return with_ones(np.hstack([features**power for power in range(1, degree + 1)]))


def view_of(track: Track, data: Sample, piece: Piece) -> View:
    """The rows may be shuffled, or some held out. Columns may be scaled in any usual way, and a
    lone one may be raised to powers."""
    rows = _rows(track, data)
    degree = track.features.shape[1] if data.features.shape[1] == 1 else 1
    terms, y = _terms(data.features[rows], degree), data.y[rows]
    matrix = least_squares(terms, track.design)
    centre, spread = least_squares(with_ones(track.y[:, None]), y)
    if not close(terms @ matrix, track.design) or not close(centre + spread * track.y, y):
        if close(np.sort(track.features[:, -1]), np.sort(data.features[:, -1])):
            raise unpaired()
        raise wrong(Grade.VALUES, "It does not fit the rows that it is given.", "other data")
    if (abs(matrix[1:]).max(axis=1) < 1e-9).any():
        raise wrong(Grade.VALUES, "One of the features is left out.", "a feature is left out")
    is_mixed = degree == 1 and ((abs(matrix[1:]) > 1e-9).sum(axis=0) > 1).any()
    if is_mixed and piece.hints.scales and not piece.mentions(_ROTATIONS):
        raise wrong(Grade.VALUES, "Its scaling mixes one feature with the others.", "wrong scaling")
    if not abs(track.design).max(axis=0).min() > 1e-9:
        raise lost_ones()
    given = _terms(data.features, degree)
    scaling = max(_scaling(weights, terms, given, piece) for weights in matrix.T)
    of_y = np.array([-centre / spread, 1 / spread])
    _scaling(of_y, with_ones(y[:, None]), with_ones(data.y[:, None]), piece)
    return View(matrix, degree, float(centre) if abs(centre) > 1e-9 else 0, float(spread), scaling)


def _rows(track: Track, data: Sample) -> Rows:
    """Which of the given rows each of the descent's is, going by their targets."""
    found = np.equal.outer(track.y, data.y)
    if found.any(axis=1).all() and not np.array_equal(track.y, data.y):
        return np.asarray(found.argmax(axis=1))
    if len(track.y) != len(data.y):
        raise wrong(Grade.UNSURE, "gdreg cannot tell which rows it fits.", "other rows")
    return np.arange(len(data.y))


def _scaling(weights: Array, fitted: Array, given: Array, piece: Piece) -> str:
    """How one column is made from the terms, whose values in the rows are `fitted` and `given`."""
    (used,) = np.nonzero(abs(weights[1:]) > 1e-9)
    if len(used) != 1:  # the ones, or a power of a scaled feature
        return ""
    j = used[0] + 1
    centre, spread = -weights[0] / weights[j], 1 / weights[j]
    if close(np.array([centre, spread]), np.array([0, 1])):
        return ""
    for values in (fitted[:, j], given[:, j]):
        for words, usual in scalings(values).items():
            if close(np.array([centre, spread]), np.array(usual), 1e-4):
                return words
    fixed = [0, *piece.literals, *10.0 ** np.arange(-3, 4)]
    is_fixed = all(np.isclose(each, fixed).any() for each in (abs(centre), spread))
    if piece.hints.scales and not is_fixed:
        text = "The columns that it fits are not scaled each by its own mean and spread, or range."
        raise wrong(Grade.VALUES, text, "wrong scaling")
    return "scaling by fixed numbers"
