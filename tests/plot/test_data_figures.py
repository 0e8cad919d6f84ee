import numpy as np
import pytest
import statsmodels.api as sm

import gdreg
from gdreg import InputError, plot
from gdreg.plot.smoothing import lowess


def edges(band, x):
    corners = band.get_paths()[0].vertices
    heights = [corners[corners[:, 0] == each, 1] for each in x]
    return np.array([(min(pair), max(pair)) for pair in heights])


def test_a_fit_has_its_line_bands_and_residuals(cars):
    table = cars[1]
    ax = plot.fit(gdreg.lm(*cars), residuals=True, prediction=True, level=0.9)
    data, confidence, prediction, residuals = ax.collections
    x, y = ax.lines[0].get_data()
    other = sm.OLS(table.dist, sm.add_constant(table.speed)).fit()
    expected = other.get_prediction(sm.add_constant(x))
    np.testing.assert_array_equal(data.get_offsets(), table)
    np.testing.assert_allclose(y, expected.predicted_mean)
    np.testing.assert_allclose(edges(confidence, x), expected.conf_int(alpha=0.1), atol=1e-6)
    np.testing.assert_allclose(
        edges(prediction, x), expected.conf_int(obs=True, alpha=0.1), atol=1e-6
    )
    np.testing.assert_allclose([b[1] - a[1] for a, b in residuals.get_segments()], other.resid)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("speed", "dist")


def test_weighted_rows_get_their_own_prediction_intervals(cars):
    table = cars[1]
    weights = 1 / table.speed.to_numpy()
    bars = plot.fit(gdreg.lm(*cars, weights=weights), prediction=True).collections[-1]
    other = sm.WLS(table.dist, sm.add_constant(table.speed), weights).fit()
    expected = other.get_prediction().conf_int(obs=True)
    np.testing.assert_allclose(np.array(bars.get_segments())[:, :, 1], expected)


def test_earlier_lines_of_a_run_fade(cars):
    run = gdreg.gradient_descent(*cars, alpha=0.1, scale=True, steps=40)
    ax = plot.fit(run)
    x, y = ax.lines[0].get_data()
    np.testing.assert_allclose(y, run.theta[0] + run.theta[1] * x)
    earlier = ax.collections[1]
    lines = [np.polyfit(*curve.T, 1)[::-1] for curve in earlier.get_segments()]
    steps = [np.flatnonzero(np.isclose(run.thetas, theta).all(axis=1))[0] for theta in lines]
    assert steps[0] == 0
    assert len(steps) > 5
    assert (np.diff(steps) > 0).all()
    assert (np.diff(earlier.get_colors()[:, 3]) > 0).all()


@pytest.mark.parametrize("terms", ["poly(hp, 2)", "I(hp^2) + hp", "scale(hp) + I(hp^2)", None])
@pytest.mark.parametrize("method", [gdreg.lm, gdreg.gradient_descent])
def test_one_predictor_in_several_columns_is_a_curve(mtcars, terms, method):
    data = (f"mpg ~ {terms}", mtcars) if terms else (np.c_[mtcars.hp, mtcars.hp**2], mtcars.mpg)
    ax = plot.fit(method(*data))
    x, y = ax.lines[0].get_data()
    np.testing.assert_allclose(ax.collections[0].get_offsets(), mtcars[["hp", "mpg"]])
    np.testing.assert_allclose(y, np.polyval(np.polyfit(mtcars.hp, mtcars.mpg, 2), x), rtol=1e-6)


def test_a_factor_shows_the_mean_of_each_level(mtcars):
    ax = plot.fit(gdreg.lm("mpg ~ factor(cyl)", mtcars))
    assert [text.get_text() for text in ax.get_xticklabels()] == ["4", "6", "8"]
    np.testing.assert_allclose(ax.lines[0].get_ydata()[::3], mtcars.groupby("cyl").mpg.mean())


def test_several_predictors_give_observed_against_predicted(mtcars):
    ax = plot.fit(gdreg.lm("mpg ~ wt + hp + I(2 * hp)", mtcars))
    fitted = sm.OLS(mtcars.mpg, sm.add_constant(mtcars[["wt", "hp"]])).fit().fittedvalues
    np.testing.assert_allclose(ax.collections[0].get_offsets(), np.c_[fitted, mtcars.mpg])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("predicted mpg", "observed mpg")


def test_a_run_has_no_prediction_band(cars):
    with pytest.raises(InputError, match="needs a fit from lm"):
        plot.fit(gdreg.gradient_descent(*cars), prediction=True)


def test_diagnostics_show_the_influence_measures_and_name_rows(mtcars):
    figure = plot.diagnostics(gdreg.lm("mpg ~ wt + hp", mtcars))
    other = sm.OLS(mtcars.mpg, sm.add_constant(mtcars[["wt", "hp"]])).fit()
    influence = other.get_influence()
    standard = influence.resid_studentized_internal
    quantiles = sm.ProbPlot(standard, a=0.5).theoretical_quantiles[standard.argsort().argsort()]
    expected = [
        (other.fittedvalues, other.resid),
        (quantiles, standard),
        (other.fittedvalues, np.abs(standard) ** 0.5),
        (influence.hat_matrix_diag, standard),
    ]
    for ax, (x, y) in zip(figure.axes, expected, strict=True):
        np.testing.assert_allclose(ax.collections[0].get_offsets(), np.c_[x, y])
    named = [{text.get_text() for text in ax.texts} & set(mtcars.index) for ax in figure.axes]
    assert named[:3] == [{"Toyota Corolla", "Fiat 128", "Chrysler Imperial"}] * 3
    assert named[3] == set(mtcars.index[influence.cooks_distance[0].argsort()[-3:]])
    contours = [line for line in figure.axes[3].lines if line.get_label().startswith("Cook")]
    for line, distance in zip(contours, [0.5, 0.5, 1, 1], strict=True):
        hat, residual = line.get_data()
        np.testing.assert_allclose(residual**2 * hat / (3 * (1 - hat)), distance)


def test_rows_of_weight_zero_are_not_diagnosed(cars):
    figure = plot.diagnostics(gdreg.lm(*cars, weights=np.arange(50) >= 5))
    assert [len(ax.collections[0].get_offsets()) for ax in figure.axes] == [45] * 4


def test_lowess_is_clevelands():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 5, 60)
    y = np.sin(x) + rng.standard_t(2, 60) / 4
    np.testing.assert_allclose(np.transpose(lowess(x, y)), sm.nonparametric.lowess(y, x), atol=1e-6)
