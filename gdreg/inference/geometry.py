"""Where a row lies among the rows of a fit: how far out, and whether within their span at all."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.objective.dependence import COLLINEAR
from gdreg.objective.factor import Factor
from gdreg.objective.scaling import row_blocks


def whitened(factor: Factor, features: Array) -> Iterator[tuple[slice, Array]]:
    """zᵀR⁻¹ for each row, a block at a time. On these axes, XᵀX / m is the identity matrix."""
    centre, spread, first = factor.scaling
    inverse = np.zeros(factor.R.shape[::-1])
    inverse[factor.kept] = factor.inverse
    inverse[first:] /= spread[:, None]
    for rows in row_blocks(*features.shape):
        block = (features[rows] - centre) @ inverse[first:]
        if first:
            block += inverse[0]
        yield rows, block


def squared_distances(factor: Factor, features: Array) -> Array:
    """m·xᵀ(XᵀX)⁻¹x for each row x. With an intercept, it is least, 1, at the mean of the rows."""
    squares = np.empty(len(features))
    for rows, block in whitened(factor, features):
        squares[rows] = np.einsum("ij,ij->i", block, block)
    return squares


def determined(factor: Factor, features: Array) -> NDArray[np.bool_]:
    """Whether every least-squares θ gives each row the same prediction.

    If one column was the sum of two others in the rows fitted, that is so only for a row where it
    is their sum too. A row with missing values passes: its prediction is missing anyway.
    """
    result = np.full(len(features), True)
    aliased = np.setdiff1d(np.arange(factor.R.shape[1]), factor.kept)
    if not len(aliased):
        return result
    centre, spread, first = factor.scaling
    parts = factor.inverse @ factor.R[:, aliased]  # each aliased column, from the kept ones
    offsets = np.concatenate([np.zeros(int(first)), np.abs(centre) / spread])
    rounding = 10 * COLLINEAR * (offsets[aliased] + offsets[factor.kept] @ np.abs(parts))
    rounding += 10 * factor.rounding[aliased]
    for rows in row_blocks(*features.shape):
        Z = factor.scaling.design(features[rows])
        kept = Z[:, factor.kept]
        slack = 1e-9 * np.outer(np.abs(kept).sum(axis=1), np.abs(parts).max(axis=0, initial=0))
        result[rows] = ~(np.abs(Z[:, aliased] - kept @ parts) > slack + rounding).any(axis=1)
    return result
