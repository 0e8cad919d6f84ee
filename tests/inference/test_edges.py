"""Fits that leave something undefined: NaN and a note, never a number made of rounding."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gdreg import InputError, lm, load

rng = np.random.default_rng(0)
x, z, y = rng.normal(size=(3, 20))


def assert_no_tests(fit, note):
    assert fit.tidy()[["statistic", "p.value"]].isna().all(axis=None)
    assert fit.glance()[["statistic", "p.value", "logLik", "AIC", "BIC"]].isna().all(axis=None)
    assert fit.augment()[[".cooksd", ".std.resid"]].isna().all(axis=None)
    assert fit.anova().statistic.isna().all()
    assert note in repr(fit) and note in str(fit.summary())


@pytest.mark.parametrize("constant", [np.full(20, 0.1), np.zeros(20), [0.1 + 0.2, 0.3] * 10])
def test_constant_y(constant):
    fit = lm(x, constant)
    assert_allclose(fit.theta, [constant[0], 0], atol=1e-15)
    assert np.isnan(fit.r_squared) and fit.sst == 0
    assert_no_tests(fit, "y is constant")


@pytest.mark.parametrize("m", [10, 5000])
@pytest.mark.parametrize("offset", [0, 2000])
@pytest.mark.parametrize("shared", [0, 30])
def test_perfect_fit(m, offset, shared):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(m, 5)) + shared * rng.normal(size=(m, 1)) + offset
    fit = lm(X, X @ [0.1, -0.3, 0.2, 0.7, -0.7] + 0.3)
    assert (fit.sigma, fit.r_squared) == (0, 1)
    assert_no_tests(fit, "fit is perfect")


def test_small_noise_is_not_a_perfect_fit():
    assert lm(x, x + 1e-13 * y).sigma == pytest.approx(1e-13 * lm(x, y).sigma, rel=1e-2, abs=0)


def test_as_many_rows_as_coefficients():
    fit = lm([1, 2], [3, 5])
    assert_allclose(fit.theta, [1, 2])
    assert np.isnan(fit.sigma) and list(fit.augment()[".hat"]) == [1, 1]
    assert_allclose(fit.predict([[3]], "prediction"), [[7, np.nan, np.nan]])
    assert_no_tests(fit, "as many coefficients as rows")


def test_fewer_rows_than_coefficients():
    assert_allclose(lm([[1, 5, 2], [2, 3, 9]], [3, 5]).theta, [1, 2, np.nan, np.nan])


@pytest.mark.parametrize("extra", [x, np.full(20, 7.0), 3 * x - 2])
def test_an_aliased_column_keeps_its_row_and_changes_nothing(extra):
    fit = lm(pd.DataFrame({"x": x, "extra": extra, "z": z}), y)
    plain = lm(pd.DataFrame({"x": x, "z": z}), y)
    assert fit.tidy().set_index("term").loc["extra"].isna().all()
    pd.testing.assert_frame_equal(fit.tidy().dropna(ignore_index=True), plain.tidy())
    pd.testing.assert_frame_equal(fit.glance(), plain.glance())
    pd.testing.assert_frame_equal(fit.anova(), plain.anova())
    assert "Not estimated: extra" in repr(fit)


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_an_aliased_fit_predicts_only_what_it_determines(unit):
    fit = lm(np.column_stack([x, z, x + z]) * unit, y)
    expected = lm(np.column_stack([x, z]), y).predict([[100, 2]], "confidence")
    assert_allclose(fit.predict(np.array([[100, 2, 102]]) * unit, "confidence"), expected)
    new = np.array([[1, 2, 3], [1, 2, 3.001]]) * unit
    with pytest.raises(InputError, match=r"new row 1\. .*x3 can be computed from x1 and x2"):
        fit.predict(new)
    assert list(fit._interval_at(new, "confidence").fit.isna()) == [False, True]


def test_a_duration_beside_its_timestamps_is_still_determined():
    start, duration = 1.7e9 + 1e4 * x, 60 + z
    X = np.column_stack([start, start + duration, duration])
    fit = lm(X, y)
    assert np.isnan(fit.theta[3])
    assert_allclose(fit.predict(X), fit.fitted, atol=1e-5)


def test_an_empty_cell_of_an_interaction_is_not_predicted():
    fit = lm("mpg ~ factor(cyl) * factor(gear)", cars := load("mtcars"))
    assert_allclose(fit.predict(cars), cars.groupby(["cyl", "gear"]).mpg.transform("mean"))
    with pytest.raises(InputError, match="does not determine"):
        fit.predict({"cyl": 8, "gear": 4})


def test_intercept_only():
    fit = lm("y ~ 1", {"y": y})
    assert_allclose(fit.tidy()[["estimate", "std.error"]], [[y.mean(), y.std(ddof=1) / 20**0.5]])
    assert fit.r_squared == 0 and fit.glance()[["statistic", "df"]].isna().all(axis=None)
    assert list(fit.anova().term) == ["Residuals"]


def test_without_an_intercept_r_squared_is_uncentred():
    fit = lm(x, y + 5, intercept=False)
    assert fit.sst == pytest.approx(((y + 5) ** 2).sum())
    assert "uncentred" in str(fit.summary())


def test_nothing_can_be_estimated():
    fit = lm(np.zeros(20), y, intercept=False)
    assert np.isnan(fit.theta).all() and not fit.augment()[".hat"].any()
    assert fit.sigma == pytest.approx(np.sqrt(np.mean(y**2)))


@pytest.mark.parametrize("m", [11, 20_000])
def test_leverage_one(m):
    rng = np.random.default_rng(2)
    X = np.column_stack([rng.normal(size=m), np.where(np.arange(m) == m - 2, 19.0, 8.0)])
    rows = lm(X, rng.normal(size=m)).augment()
    assert rows[".hat"][m - 2] == 1
    assert list(rows.index[rows[".cooksd"].isna()]) == [m - 2]
    assert list(rows.index[rows[".std.resid"].isna()]) == [m - 2]


def test_a_wild_x_short_of_leverage_one_keeps_its_cooks_distance():
    wild = np.append(x[:-1], 9_999_999)
    fit = lm(wild, y)
    moved = np.polyval(np.polyfit(wild[:-1], y[:-1], 1), wild) - fit.fitted
    expected = moved @ moved / (2 * fit.sigma**2)
    assert fit.augment()[".cooksd"][19] == pytest.approx(expected, rel=1e-6)


def test_rows_of_weight_zero_do_not_count():
    weights = np.where(np.arange(20) < 3, 0, 1 + z**2)
    fit = lm(x, np.where(weights > 0, y, 1e30), weights=weights)
    plain = lm(x[3:], y[3:], weights=weights[3:])
    pd.testing.assert_frame_equal(fit.tidy(), plain.tidy())
    pd.testing.assert_frame_equal(fit.glance(), plain.glance())
    assert_allclose(fit.augment()[3:], plain.augment())
    assert_allclose(fit.fitted[:3], plain.predict(x[:3]))
    assert_allclose(fit.augment()[[".hat", ".cooksd", ".std.resid"]][:3], [[0, 0, np.nan]] * 3)


def test_a_level_seen_only_at_weight_zero_has_no_fitted_value():
    table = {"y": y, "g": ["c"] + ["a", "b"] * 9 + ["a"], "w": [0] + [1] * 19}
    fit = lm("y ~ g", table, weights="w")
    assert list(np.flatnonzero(np.isnan(fit.fitted))) == [0]
    assert fit.sigma == pytest.approx(lm("y ~ g", pd.DataFrame(table)[1:]).sigma)


def test_a_column_that_repeats_another_but_for_a_trace_gets_a_note():
    cigarettes = np.arange(1.0, 30)
    packs = cigarettes / 20 + 1e-8 * np.sin(cigarettes)
    table = {"cigarettes": cigarettes, "packs": packs, "y": cigarettes % 7}
    assert "earlier terms give packs" in " ".join(str(lm("y ~ .", table).summary()).split())
    assert not lm(1.7e9 + cigarettes, table["y"]).notes
