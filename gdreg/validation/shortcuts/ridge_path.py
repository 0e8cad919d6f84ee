"""Many penalties from one factorisation.

Say that R is the factor for the penalty λ₀, and P holds the roots of that penalty. With the
singular values s and the right singular vectors V of PR⁻¹, the penalty λ has

    (ZᵀZ + Λ) / m = RᵀV · diag(1 + (λ/λ₀ − 1)s²) · VᵀR,

so along the axes V, raising λ shrinks each coordinate of the solution by a factor of its own.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.data.inputs import Array
from gdreg.objective.dependence import SINGLE
from gdreg.objective.factor import Factor
from gdreg.validation.refit import is_unique

# One factorisation serves penalties up to this many times its own. The root of it is the most
# by which rounding errors grow.
REACH = 1e8


class Shrinkage(NamedTuple):
    axes: Array  # V
    shares: Array  # s²: the penalty's share of the curvature along each axis, at λ₀
    growth: Array  # λ/λ₀, as a column with a row for each λ
    factors: Array  # a row for each λ, a column for each axis


def within_reach(ridges: Array, least: float) -> NDArray[np.bool_]:
    return (least <= ridges) & (ridges / REACH <= least)


def shrinkage(penalty_rows: Array, ridges: Array) -> Shrinkage:
    """`penalty_rows` is PR⁻¹, for the least of the `ridges`."""
    _, roots, axes = np.linalg.svd(penalty_rows, full_matrices=False)
    least = ridges.min()
    growth = ridges[:, None] / least if least else np.ones((len(ridges), 1))
    return Shrinkage(axes.T, roots**2, growth, 1 / (1 + (growth - 1) * roots**2))


def keeps_digits(factor: Factor, sizes: Array) -> bool:
    """Whether θ is unique, and plain arithmetic gives about ten digits of each error."""
    return is_unique(factor) and bool((sizes @ np.abs(factor.inverse)).max() < 1 / SINGLE)
