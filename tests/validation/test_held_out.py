import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_squared_error, r2_score

from gdreg import InputError, load, r_squared, rmse, train_test_split


def test_a_split_deals_out_every_row_once_under_its_label():
    cars = load("mtcars")
    train, test = train_test_split(cars)
    assert (len(train), len(test)) == (22, 10)
    pd.testing.assert_frame_equal(pd.concat([train, test]).loc[cars.index], cars)
    train["new"] = 1  # its own table: no warning, and the original is as it was
    assert "new" not in cars


def test_the_seed_alone_decides_the_split():
    state = np.random.get_state()[1].copy()
    rows = np.arange(50)
    held = list(train_test_split(rows, seed=4)[1])
    assert list(train_test_split({"a": rows}, seed=4)[1].a) == held
    assert list(train_test_split(np.c_[rows, rows], seed=4)[1][:, 0]) == held
    assert list(train_test_split(pd.Series(rows, [0] * 50), seed=4)[1]) == held
    assert list(train_test_split(rows, seed=5)[1]) != held
    assert (np.random.get_state()[1] == state).all()


@pytest.mark.parametrize(("m", "share", "held"), [(100, 0.07, 7), (2, 0.99, 1), (5, 1e-9, 1)])
def test_the_size_held_out(m, share, held):
    assert [len(part) for part in train_test_split(range(m), share)] == [m - held, held]


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_scores_match_scikit_learn(unit):
    y, predicted = np.random.default_rng(0).normal(size=(2, 30))
    column = predicted[:, None] * unit
    assert r_squared(y * unit, column) == pytest.approx(r2_score(y, predicted))
    assert rmse(y * unit, column) / unit == pytest.approx(mean_squared_error(y, predicted) ** 0.5)


def test_r_squared_of_a_constant_is_undefined():
    assert np.isnan(r_squared([0.1] * 3, [0.1, 0.2, 0.1]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: train_test_split(range(9), 30), "test must be"),
        (lambda: train_test_split(range(9), seed=-1), "seed must be"),
        (lambda: train_test_split(range(9), range(9)), "two calls"),
        (lambda: train_test_split([1]), "1 row"),
        (lambda: train_test_split("data.csv"), "not str"),
        (lambda: train_test_split([[1], [2, 3]]), "same length"),
        (lambda: rmse([1, 2], [1]), "2 rows but predicted has 1"),
        (lambda: rmse([1, 2], [1, np.nan]), "predicted has a missing value.*row 1.*dropna"),
        (lambda: r_squared(pd.Series([1, 2]), pd.Series([1, 2], [1, 0])), "different indexes"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
