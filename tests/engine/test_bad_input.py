import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import gdreg

Y = [1, 2, 4]
DATES = pd.date_range("2020-01-01", periods=3)


@pytest.mark.parametrize("call", [gdreg.normal_equation, gdreg.gradient_descent, gdreg.curvature])
@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        ([[1, 2], [3, np.nan], [5, 7]], Y, r"NaN.*row 1.*column 1"),
        ([2, None, 3], Y, r"NaN.*row 1"),
        (np.ma.array([2, 5, 3], mask=[0, 1, 0]), Y, r"NaN.*row 1"),
        (pd.DataFrame({"a": pd.array([1, None, 3])}), Y, r"NaN.*row 1, column a"),
        (pd.DataFrame({"a": [1, 2, np.inf]}, index=list("pqr")), Y, "inf in row r, column a"),
        ([2, 5, 3], [1, -np.inf, 3], "y has -inf in row 1"),
        ("y ~ a", pd.DataFrame({"a": [1, 2, np.inf], "y": Y}), "inf"),
        ([], [], "0 rows"),
        ([2, 3], Y, "2 rows but y has 3"),
        ([2, 3j, 4], Y, "complex number 3j in row 1"),
        ([2, "three", 4], Y, "text 'three' in row 1"),
        (pd.DataFrame({"a": [1, 2, 3], "b": list("uvw")}), Y, "text 'u' in row 0, column b"),
        (pd.DataFrame({"day": DATES}), Y, "column day"),
        (DATES.to_numpy(), Y, "datetime64"),
        ([[1, 2], [3], [4, 5]], Y, "same length"),
        (np.ones((3, 2, 2)), Y, "two dimensions"),
        ([2, 5, 3], np.ones((3, 2)), r"y has shape \(3, 2\)"),
        (None, Y, "NoneType"),
        (pd.DataFrame({"a": Y}), "a ~ 1", "formula first"),
        (pd.DataFrame({"a": Y}), pd.Series(Y, index=[2, 1, 0]), "different indexes"),
        (np.broadcast_to(np.int8(1), (10**6, 10**5)), Y, "limit is 4 GB"),
    ],
)
def test_bad_data_is_refused_by_its_cause(call, X, y, words):
    with pytest.raises(gdreg.InputError, match=words):
        call(X, y)


@pytest.mark.parametrize(
    ("option", "values"),
    {
        "alpha": [
            0,
            -1,
            np.nan,
            np.inf,
            "0.1",
            True,
            lambda t: -1,
            lambda t: 1 / t,
            lambda t: None,
            lambda t: np.nan,
        ],
        "steps": [-1, 2.5, "9", True, np.inf, 10**20],
        "epochs": [-1, 0.5],
        "tolerance": [-1, np.nan],
        "batch_size": [0, 1.5],
        "momentum": [-0.1, 1],
        "start": [[1], [1, np.nan], [1e300, 1e300]],
        "seed": [-1, 0.5],
        "scale": ["no"],
        "shuffle": [None],
        "intercept": ["no"],
    }.items(),
)
def test_an_option_out_of_range_is_named(option, values):
    for value in values:
        with pytest.raises(gdreg.InputError, match=option):
            gdreg.gradient_descent([2, 5, 3], Y, **{option: value})


def test_steps_and_epochs_exclude_each_other():
    with pytest.raises(gdreg.InputError, match="steps or epochs"):
        gdreg.gradient_descent([2, 5, 3], Y, steps=1, epochs=1)


def test_a_history_that_cannot_fit_is_refused():
    X = np.random.default_rng(0).normal(size=(2, 400_000))
    with pytest.raises(gdreg.InputError, match="100 MB"):
        gdreg.gradient_descent(X, [1, 2], alpha=1e-7, steps=10**12, scale=True)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.float16, np.float32, bool, object])
def test_narrow_types_are_widened_before_any_arithmetic(dtype):
    x, y = (
        np.array([0, 100, 120, 0, 90]).astype(dtype),
        np.array([127, 3, 100, 0, 50]).astype(dtype),
    )
    wide = x.astype(float), y.astype(float)
    assert_allclose(gdreg.normal_equation(x, y), np.polyfit(*wide, 1)[::-1], rtol=1e-12)
    assert gdreg.cost(np.array([0, 2], np.int8), x, y) == ((2 * wide[0] - wide[1]) ** 2).mean() / 2
