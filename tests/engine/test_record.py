import dataclasses
import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from independent import costs_of, ones, sample, textbook
from numpy.testing import assert_allclose, assert_array_equal

import gdreg

X, Y = sample()
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])


@pytest.mark.parametrize("form", ["arrays", "frame", "formula"])
def test_a_result_shares_nothing_with_its_inputs(form):
    x, y, start, table = X.copy(), Y.copy(), np.ones(4), FRAME.assign(y=Y)
    data = {"arrays": (x, y), "frame": (table.iloc[:, :3], table.y), "formula": ("y ~ .", table)}
    run = gdreg.gradient_descent(*data[form], start=start, steps=9)
    assert_array_equal(np.c_[x, y], table)
    before = str(gdreg.compare(run)), str(run.explain(1))
    x[:], y[:], start[:], table.iloc[:, :] = 0, 0, 0, 0.0
    assert (str(gdreg.compare(run)), str(run.explain(1))) == before
    with pytest.raises(ValueError, match="read-only"):
        run.theta[0] = 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        run.status = "converged"


def test_predict_matches_columns_by_name():
    run = gdreg.gradient_descent(FRAME, Y)
    expected = ones(X) @ run.theta
    assert_allclose(run.predict(FRAME[["c", "a", "b"]].assign(note="text")), expected)
    for row in (X[0], FRAME.iloc[0][::-1], dict(FRAME.iloc[0][::-1])):
        assert_allclose(run.predict(row), expected[:1])
    with pytest.raises(gdreg.InputError, match="lack b"):
        run.predict(FRAME[["a", "c"]])


def test_predict_never_takes_a_value_of_one_for_the_intercept():
    run = gdreg.gradient_descent([0, 2, 4], [1, 5, 9])
    assert_allclose(run.predict([1, 1]), [3, 3])
    assert_allclose(run.predict([1, 3.5]), [3, 8])
    with pytest.raises(gdreg.InputError, match="2 columns"):
        run.predict([[1, 3.5]])


def test_predict_takes_the_ones_if_the_data_had_them():
    run = gdreg.gradient_descent(ones([0, 2, 4]), [1, 5, 9])
    for new in ([[1, 3.5]], [1, 3.5], [[3.5]]):
        assert_allclose(run.predict(new), [8])
    with pytest.raises(gdreg.InputError, match="must begin with 1"):
        run.predict([3.5, 7])


def test_the_table_holds_the_history_even_if_a_feature_is_called_cost():
    run = gdreg.gradient_descent(FRAME.rename(columns={"b": "cost"}), Y, alpha=0.1, steps=3)
    table = run.table()
    assert list(table) == ["step", "passes", "cost", "(Intercept)", "a", "theta[cost]", "c"]
    assert_array_equal(table, np.c_[run.steps, run.passes, run.costs, run.thetas])


def test_explain_shows_the_arithmetic_of_one_update():
    text = str(gdreg.gradient_descent([0, 2], [1, 5], alpha=0.1, steps=2).explain(2))
    rows = [line.split() for line in text.splitlines()]
    assert ["1", "1.3", "5", "-3.7"] in rows  # h, y and the error of the second row
    assert ["x1", "0.5", "-3.7", "0.37", "0.87"] in rows


def test_explain_finds_the_rows_of_a_shuffled_batch():
    run = gdreg.gradient_descent(X, Y, alpha=0.1, batch_size=7, steps=30)
    gradient = (run.thetas[24] - run.thetas[25]) / 0.1
    assert f" {gradient[2]:.6g} " in str(run.explain(25))
    with pytest.raises(gdreg.InputError, match="took 30 steps"):
        run.explain(31)


def test_a_path_of_your_own_gets_costs_and_a_diagnosis():
    path = textbook(ones(X), Y, 0.05, 40)
    run = gdreg.Descent.from_path(list(path[:, :, None]), X, Y)
    assert run.alpha == 0.05 and gdreg.compare(run).verdict == "too few steps"
    assert_allclose(run.costs, costs_of(path, ones(X), Y))
    noisy = gdreg.Descent.from_path(textbook(ones(X), Y, 0.05, 40, 1), X, Y)
    assert noisy.alpha is None and gdreg.compare(noisy).verdict == "not arrived"
    assert "copy()" in gdreg.compare(gdreg.Descent.from_path([path[-1]] * 5, X, Y)).remedy
    with pytest.raises(gdreg.InputError, match="4 coefficients"):
        gdreg.Descent.from_path(path[:, :3], X, Y)
    with pytest.raises(gdreg.InputError, match=r"Row 1 .*nan"):
        gdreg.Descent.from_path([path[0], path[1] * np.nan], X, Y)


def test_a_path_of_your_own_that_overflowed_is_diverged():
    with np.errstate(all="ignore"):
        path = textbook(ones(X), Y, 5.0, 400)
    with pytest.warns(gdreg.DescentWarning, match="past the limit"):
        run = gdreg.Descent.from_path(path, X, Y)
    assert np.isfinite(run.costs).all() and np.isnan(path[-1]).all()


@pytest.mark.parametrize("options", [{}, {"batch_size": 1}, {"alpha": lambda t: 0.1, "steps": 9}])
def test_results_pickle(options):
    data = "log(y + 20) ~ a + poly(b, 2)", FRAME.assign(y=Y)
    run = gdreg.gradient_descent(*data, **options)
    for result in (run, gdreg.compare(run), gdreg.curvature(*data)):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
    copy = pickle.loads(pickle.dumps(run))
    assert_array_equal(copy.predict(FRAME), run.predict(FRAME))
    assert str(gdreg.compare(copy)) == str(gdreg.compare(run))
    fit = pickle.loads(pickle.dumps(gdreg.lm(*data)))
    assert not any(a.flags.writeable for a in (copy.thetas, copy.problem.y, fit.theta))


def test_a_pickled_schedule_keeps_its_rates_and_a_copied_one_is_whole():
    run = gdreg.gradient_descent(X, Y, alpha=lambda t: 0.1 / (1 + t), steps=5)
    assert deepcopy(run).alpha(9) == 0.01
    stored = pickle.loads(pickle.dumps(run)).alpha
    assert_array_equal(gdreg.gradient_descent(X, Y, alpha=stored, steps=5).thetas, run.thetas)
    with pytest.raises(gdreg.InputError, match="did not record step 5"):
        gdreg.gradient_descent(X, Y, alpha=stored, steps=6)


def test_names_stay_text_in_a_notebook():
    run = gdreg.gradient_descent(FRAME.rename(columns={"a": "<b>$x$"}), Y)
    for result in (run, gdreg.compare(run), run.explain(1)):
        html = result._repr_html_()
        assert "<table>" in html and "&lt;b&gt;" in html and "<b>" not in html


def test_dropped_rows_are_counted_in_every_report():
    data = "body_mass_g ~ flipper_length_mm", gdreg.load("penguins")
    run = gdreg.gradient_descent(*data)
    for result in (run, gdreg.compare(run), gdreg.curvature(*data)):
        assert "2 rows dropped" in " ".join(str(result).split())


@pytest.mark.parametrize("fit", [gdreg.gradient_descent, gdreg.lm])
def test_a_formula_fit_takes_flat_values_and_single_rows(fit):
    cars = gdreg.load("mtcars")
    one, several = fit("mpg ~ log(wt)", cars), fit("mpg ~ wt + factor(cyl)", cars)
    for new in (cars.wt, list(cars.wt), cars[["wt"]].to_numpy()):
        assert_allclose(one.predict(new), one.predict(cars))
    for new in (cars.iloc[0], [2.62, 6], [[2.62, 6]]):
        assert_allclose(several.predict(new), several.predict(cars)[:1])
    assert_allclose(one.predict(2.62), one.predict(cars.iloc[0]))
    with pytest.raises(gdreg.InputError, match="'wt' and 'cyl'"):
        several.predict([1, 2, 3])
    with pytest.raises(gdreg.InputError, match="no column 'wt'"):
        one.predict(cars.hp)
