"""Made-up data whose true coefficients are known."""

import hashlib
import math
import unicodedata
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from gdreg.data.inputs import number_in, whole_number
from gdreg.support.errors import InputError, refuse_oversize

if TYPE_CHECKING:
    import pandas as pd


def simulate(
    rows: int, theta: ArrayLike, noise: float = 1.0, correlation: float = 0.0, seed: int | str = 0
) -> "pd.DataFrame":
    """A table x1, x2, ..., y in which y = θ₀ + θ₁x1 + θ₂x2 + ... + normal noise.

    Each feature is normal, with mean 0 and standard deviation 1, and each pair of them has the
    given `correlation`. `noise` is the standard deviation of the noise.

    `seed` is a whole number or text, such as a student's ID, and gives the same table on every
    machine. Its case, the spaces around it and its leading zeros do not matter.

    >>> table = simulate(100, [4, 3, -2], seed="zm1234")
    >>> list(table), len(table)
    (['x1', 'x2', 'y'], 100)
    """
    import pandas as pd

    m = whole_number(rows, "rows", 1)
    intercept, *slopes = _coefficients(theta)
    n = len(slopes)
    noise = number_in(noise, "noise", 0, math.inf, closed=True)
    correlation = number_in(correlation, "correlation", -1 / max(n - 1, 1), 1)
    refuse_oversize(m, n + 1, "The table")

    # The last digit of a logarithm or of a matrix product depends on the machine. So the draws
    # are rounded, and then combined one column at a time.
    *draws, errors = _generator(seed).standard_normal((m, n + 1)).round(8).T
    own = math.sqrt(1 - correlation)
    shared = (math.sqrt(1 + (n - 1) * correlation) - own) / n * sum(draws)
    features = {f"x{j}": own * draw + shared for j, draw in enumerate(draws, 1)}
    line = intercept + sum(slope * x for slope, x in zip(slopes, features.values(), strict=True))
    return pd.DataFrame({**features, "y": line + noise * errors})


def _coefficients(theta: ArrayLike) -> list[float]:
    try:
        values = np.asarray(theta, dtype=float).squeeze()
    except (TypeError, ValueError):
        values = np.array([])
    if values.ndim != 1 or len(values) < 2 or not np.isfinite(values).all():
        raise InputError(
            "theta must be a list of finite numbers: the intercept, then a slope for each "
            f"feature, as in [4, 3]; got {theta!r}."
        )
    return values.tolist()


def _generator(seed: int | str) -> np.random.RandomState:
    """NumPy promises that the stream of a RandomState never changes."""
    if isinstance(seed, str):
        text = unicodedata.normalize("NFKC", seed).strip().casefold()
        if not text:
            raise InputError("seed is empty. Give a whole number, or text such as a student's ID.")
    else:
        text = str(whole_number(seed, "seed", 0))
    digest = hashlib.sha256(text.lstrip("0").encode()).digest()
    return np.random.RandomState(np.frombuffer(digest, dtype="<u4"))
