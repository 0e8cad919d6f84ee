import numpy as np
import pandas as pd
import pytest
from independent import ones, sample
from numpy.testing import assert_allclose

import gdreg


def test_cost_matches_a_sum_over_rows():
    X, y = sample()
    theta = [0.5, -1, 2, 0.25]
    errors = [theta[0] + sum(t * v for t, v in zip(theta[1:], x, strict=True)) for x in X] - y
    assert gdreg.cost(theta, X, y) == pytest.approx(sum(errors**2) / (2 * len(y)))


def test_gradient_is_the_slope_of_the_cost():
    X, y = sample()
    theta = np.array([0.5, -1, 2, 0.25])
    slopes = [(gdreg.cost(theta + h, X, y) - gdreg.cost(theta - h, X, y)) / 2 for h in np.eye(4)]
    assert_allclose(gdreg.gradient(theta, X, y), slopes)


def test_every_spelling_of_the_data_gives_the_same_cost():
    x, y = np.array([2, 3, 5]), np.array([1, 0, 4])
    table = pd.DataFrame({"x": x, "y": y})
    forms = [
        (list(x), list(y)), (x[:, None], y[:, None]), (ones(x), y), (table[["x"]], table["y"]),
        (table["x"], table[["y"]]), ("y ~ x", table), ({"x": x}, y),
    ]  # fmt: skip
    for X, response in forms:
        for theta in ([1, 2], [[1], [2]]):
            assert gdreg.cost(theta, X, response) == pytest.approx((16 + 49 + 49) / 6)


def test_one_row_that_starts_with_one_is_told_by_the_length_of_theta():
    assert gdreg.hypothesis([2, 3], [[1, 3.5]]) == [12.5]
    assert gdreg.hypothesis([2, 3, 4], [[1, 3.5]]) == [19]


def test_likely_slips_are_refused():
    with pytest.raises(gdreg.InputError, match=r"\[\[1, 3.5\]\].*\[\[1\], \[3.5\]\]"):
        gdreg.hypothesis([2, 3], [1, 3.5])
    with pytest.raises(gdreg.InputError, match="already starts with a column of ones"):
        gdreg.hypothesis([1, 2, 3], [[1, 2], [1, 3]])
    with pytest.raises(gdreg.InputError, match=r"length 4.*\(2, 1\)"):
        gdreg.gradient([1, 2, 3, 4], [5, 6], [1, 2])
