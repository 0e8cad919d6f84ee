"""A Fit as an object: its rows and their labels, its refusals, and what it keeps."""

import dataclasses
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gdreg import InputError, lm, load


@pytest.fixture
def cars():
    return load("mtcars")


def test_missing_rows_are_dropped_and_counted_in_every_report(cars):
    cars.loc["Valiant", "wt"] = cars.loc["Fiat 128", "drat"] = np.nan
    fit = lm("mpg ~ wt", cars, weights="drat")
    assert list(fit.augment().index) == list(cars.dropna().index)
    assert_allclose(fit.theta, lm("mpg ~ wt", cars.dropna(), weights="drat").theta)
    assert "2 observations deleted" in str(fit.summary())
    assert "2 rows dropped" in repr(fit) and "2 rows dropped" in repr(fit.without("Mazda RX4"))


def test_a_weight_may_be_missing_in_a_row_that_is_dropped_anyway(cars):
    cars.loc["Valiant", "wt"] = np.nan
    fit, rest = lm("mpg ~ wt", cars, weights=1 / cars.wt), cars.dropna()
    assert_allclose(fit.theta[::-1], np.polyfit(rest.wt, rest.mpg, 1, w=rest.wt**-0.5))


def test_augment_with_repeated_labels_and_a_second_time(cars):
    cars = cars.set_axis([7] * 32)
    cars.iloc[0, 0] = np.nan
    once = lm("mpg ~ wt", cars).augment()
    twice = lm("mpg ~ hp", once).augment()
    assert list(twice) == list(once) and list(twice.index) == [7] * 31
    assert_allclose(twice[".fitted"], lm("mpg ~ hp", cars).fitted)


def test_augment_of_arrays_keeps_a_feature_called_y():
    rows = lm(pd.DataFrame({"y": [1, 2, 4]}), [5, 7, 8]).augment()
    assert rows[["y", "y.1"]].to_numpy().tolist() == [[1, 5], [2, 7], [4, 8]]


@pytest.mark.parametrize("formula", [True, False])
def test_a_fit_does_not_change(formula):
    cells = np.random.default_rng(0).uniform(1, 2, (9, 3))
    table = pd.DataFrame(cells, columns=["x", "y", "w"], copy=False)
    if formula:
        fit = lm("y ~ x", table, weights="w")
    else:
        fit = lm(cells[:, 0], cells[:, 1], weights=cells[:, 2])
    before = fit.augment().copy(), str(fit.summary())
    cells[:] = 0
    rows = fit.augment()
    rows.iloc[:] = 1.0
    for again in (fit, pickle.loads(pickle.dumps(fit))):
        pd.testing.assert_frame_equal(again.augment(), before[0])
        assert str(pickle.loads(pickle.dumps(again.summary()))) == before[1]
    with pytest.raises(ValueError, match="read-only"):
        fit.theta[0] = 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.theta = None


def test_influence_needs_memory_in_proportion_to_the_rows():
    X = np.random.default_rng(0).normal(size=(50_000, 3))
    fit = lm(X[:, :2], X[:, 2])
    tracemalloc.start()
    fit.augment()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes


def test_confint_is_headed_as_in_r(cars):
    bounds = lm("mpg ~ wt", cars).confint()
    assert list(bounds) == ["2.5 %", "97.5 %"]
    assert_allclose(bounds.loc["wt"], [-6.486308, -4.202635], rtol=1e-6)


def test_new_rows_with_missing_values_keep_their_place(cars):
    fit = lm("mpg ~ wt", cars, weights="hp")
    bands = fit.predict({"wt": [3, None, 3, 3], "hp": [90, 90, None, 0]}, "prediction")
    assert list(bands.fit.isna()) == [False, True, False, False]
    assert list(bands.upr.isna()) == [False, True, True, False] and bands.upr[3] == np.inf


def test_without_is_the_refit_printed_beside_the_original(cars):
    fit, gone = lm("mpg ~ wt + factor(cyl)", cars, weights="hp"), ["Fiat 128", "Valiant"]
    refit, direct = fit.without(gone), lm("mpg ~ wt + factor(cyl)", cars.drop(gone), weights="hp")
    pd.testing.assert_frame_equal(refit.augment(), direct.augment())
    lines = {line.split()[0]: line.split()[1:] for line in repr(refit).splitlines() if line}
    numbers = [f.tidy()[key][1] for key in ("estimate", "std.error") for f in (fit, direct)]
    assert_allclose(np.array(lines["wt"], float), numbers, rtol=1e-4)
    assert_allclose(np.array(lines["R-squared"], float), [fit.r_squared, direct.r_squared], 1e-4)
    assert "without rows Valiant and Fiat 128" in str(refit.summary())
    assert repr(fit.without("Valiant").without("Fiat 128")) == repr(refit)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(range(31, -1, -1)),
        pd.MultiIndex.from_product([list("ab"), range(16)]),
        pd.date_range("2020-01-01", periods=32),
    ],
)
def test_without_takes_labels_not_positions(cars, index):
    fit = lm("mpg ~ wt", cars.set_axis(index))
    for rows in (index[2], [index[2]], index[2:3]):
        assert_allclose(fit.without(rows).theta, lm("mpg ~ wt", cars.drop(cars.index[2])).theta)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit, t: fit.without([3]), "no row labelled 3.*'Mazda RX4'"),
        (lambda fit, t: fit.without(["Valiant"] * 2), "'Valiant' is given twice"),
        (lambda fit, t: fit.without(t.mpg > 30), "not True and False"),
        (lambda fit, t: fit.without(t.head()), "not a table"),
        (lambda fit, t: fit.without(t.index), "no row is left"),
        (lambda fit, t: lm("mpg ~ wt", t.set_index("cyl")).without(6), "7 rows have the label 6"),
        (lambda fit, t: lm(t.wt.to_numpy(), t.mpg.to_numpy()).without(-1), "no row labelled -1"),
        (lambda fit, t: fit.anova(lm("mpg ~ qsec", t)), "not nested.*qsec"),
        (lambda fit, t: fit.anova(lm("mpg ~ wt", t.assign(wt=t.qsec))), "not nested"),
        (lambda fit, t: lm("mpg ~ 0 + wt + hp", t).anova(lm("mpg ~ 1", t)), "not nested"),
        (lambda fit, t: fit.anova(lm("mpg ~ wt", t[1:])), "different rows.*31 rows.*32 rows"),
        (lambda fit, t: fit.without("Valiant").anova(lm("mpg ~ wt", t[1:])), "different rows"),
        (lambda fit, t: fit.anova(lm("log(mpg) ~ wt", t)), "response"),
        (lambda fit, t: fit.anova(lm("mpg ~ wt", t, weights="hp")), "different weights"),
        (lambda fit, t: fit.anova("mpg ~ wt"), "takes a fit"),
        (lambda fit, t: fit.tidy(95), "level"),
        (lambda fit, t: fit.predict(t, level=0), "level"),
        (lambda fit, t: fit.predict(t, "conf"), "interval must be"),
        (lambda fit, t: fit.predict(t[["wt"]]), "hp"),
        (lambda fit, t: lm("mpg ~ wt", t, weights="hpp"), "Did you mean 'hp'"),
        (lambda fit, t: lm("mpg ~ wt", t, weights=2), "one number for each row"),
        (lambda fit, t: lm("mpg ~ wt", t, weights=[1, 2]), "length 2 but the data has 32"),
        (lambda fit, t: lm("mpg ~ wt", t, weights=-t.hp), "-110 in row Mazda RX4"),
        (lambda fit, t: lm("mpg ~ wt", t, weights=0 * t.hp), "All the weights are 0"),
        (lambda fit, t: lm("mpg ~ wt", t, weights=t.hp[::-1]), "different indexes"),
        (lambda fit, t: lm("mpg ~ wt", t, weights=[np.inf] * 32), r"inf in row Mazda RX4\."),
        (lambda fit, t: lm("mpg ~ wt", t, weights=["a"] * 32), "text 'a'"),
        (lambda fit, t: lm([1, 2, 3], [1, 2, 4], weights=[1, None, 1]), "NaN.*row 1"),
        (lambda fit, t: lm(t.wt, t.mpg, weights="hp"), "needs a formula"),
        (lambda fit, t: lm("mpg ~ wt", t, weights=t.hp).predict(t, "prediction"), "an array"),
        (lambda fit, t: lm("mpg ~ wt", t, weights="hp").predict({"wt": 3}, "prediction"), "'hp'"),
    ],
)
def test_refusals(cars, call, message):
    with pytest.raises(InputError, match=message):
        call(lm("mpg ~ wt + hp", cars), cars)
