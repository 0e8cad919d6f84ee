import pickle

import numpy as np
import pytest
from independent import ones, sample
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import check_estimator

import gdreg
from gdreg.sklearn import GradientDescentRegressor


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_passes_the_estimator_checks():
    results = check_estimator(GradientDescentRegressor())
    assert sum(result["status"] == "passed" for result in results) > 40


def test_scores_as_least_squares_does_in_a_pipeline():
    X, y = sample()
    ours, theirs = (
        cross_val_score(make_pipeline(PolynomialFeatures(2), model), X, y)
        for model in (GradientDescentRegressor(), LinearRegression())
    )
    assert_allclose(ours, theirs, rtol=1e-6)


def test_a_grid_search_finds_the_rate_that_arrives():
    search = GridSearchCV(GradientDescentRegressor(steps=300), {"alpha": [1e-5, 0.1]})
    assert search.fit(*sample()).best_params_ == {"alpha": 0.1}


def test_there_is_one_coefficient_for_each_column_and_names_reach_the_run():
    X, y = sample()
    assert np.shape(GradientDescentRegressor().fit(ones(X), y).coef_) == (4,)
    cars = gdreg.load("cars")
    assert "speed" in str(GradientDescentRegressor().fit(cars[["speed"]], cars["dist"]).run_)


def test_an_estimator_with_a_configured_rule_pickles():
    X, y = sample()
    model = GradientDescentRegressor(method=gdreg.rules.adam(betas=(0.5, 0.9)), steps=9).fit(X, y)
    assert_allclose(pickle.loads(pickle.dumps(model)).fit(X, y).coef_, model.coef_)
