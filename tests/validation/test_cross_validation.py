"""Held-out errors against scikit-learn, plain loops and exact fractions."""

import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from independent import sample
from sklearn import model_selection
from sklearn.linear_model import LinearRegression, Ridge

import gdreg

CARS = gdreg.load("mtcars")
ERRORS = ["train_mse", "test_mse", "std_error"]


def by_scikit_learn(X, y, labels, ridge, weights=None, scaled=False, intercept=True):
    """The three figures. X may be a function from the training rows to all the rows' columns."""
    weights, errors = np.ones(len(y)) if weights is None else weights, []
    for label in np.unique(labels):
        train = (labels != label) & (weights > 0)
        held = (labels == label) & (weights > 0)
        if not held.any():
            continue
        Z = X(train) if callable(X) else X
        if scaled:
            Z = Z / Z[train].std(axis=0)
        model = Ridge(ridge, solver="svd") if ridge else LinearRegression()
        model.set_params(fit_intercept=intercept).fit(Z[train], y[train], weights[train])
        squares = (model.predict(Z) - y) ** 2
        errors.append([np.average(squares[r], weights=weights[r]) for r in (train, held)])
    train, test = np.array(errors).T
    return [train.mean(), test.mean(), test.std(ddof=1) / np.sqrt(len(test))]


def errors_of(result):
    return result.table()[ERRORS].to_numpy()


@pytest.mark.parametrize("folds", [4, 24])
@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("intercept", [True, False])
def test_every_objective(folds, scaled, weighted, intercept):
    X, y = sample(m=24)
    X = X * [1, 300, 0.01]
    labels = np.random.default_rng(1).permutation(24) % folds
    weights = np.arange(24.0) % 5 if weighted else None
    ridges = [3, 0, 1e-7, 1e9]
    result = gdreg.cross_validate(
        X, y, labels, ridge=ridges, ridge_scaled=scaled, weights=weights, intercept=intercept,
        loss="sse",
    )  # fmt: skip
    expected = [by_scikit_learn(X, y, labels, r, weights, scaled, intercept) for r in ridges]
    np.testing.assert_allclose(errors_of(result), expected, rtol=1e-9)
    assert result.best.ridge == ridges[np.argmin(np.array(expected)[:, 1])]


def test_a_number_of_folds_gives_the_folds_of_kfold():
    X, y = sample(m=47)
    scores = model_selection.cross_val_score(
        Ridge(2), X, y, cv=model_selection.KFold(5, shuffle=True, random_state=3),
        scoring="neg_mean_squared_error",
    )  # fmt: skip
    assert gdreg.cross_validate(X, y, 5, 3, 2).best.test_mse == pytest.approx(-scores.mean())


@pytest.mark.parametrize("folds", [3, 9])
@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("intercept", [True, False])
def test_fewer_rows_than_coefficients(folds, scaled, intercept):
    X, y = sample(m=9, n=14)
    X, labels, ridges = X * np.arange(1, 15), np.arange(9) % folds, [0, 1e-6, 5]
    result = gdreg.cross_validate(X, y, labels, 0, ridges, ridge_scaled=scaled, intercept=intercept)
    expected = [by_scikit_learn(X, y, labels, r, None, scaled, intercept) for r in ridges]
    np.testing.assert_allclose(errors_of(result), expected, rtol=1e-7, atol=1e-18)
    assert f"in {folds} fits there were too few rows" in repr(result)


@pytest.mark.parametrize("folds", [4, 9])
@pytest.mark.parametrize("unit", [1, 1e7])
def test_wide_weighted_data_against_exact_fractions(folds, unit):
    X, y = sample(m=9, n=10)
    X, labels = (X * 64).round() * [unit, *[1] * 9], np.arange(9) % folds
    result = gdreg.cross_validate(X, y, labels, ridge=[0.5, 900], weights=np.full(9, 0.25))
    expected = [exact_errors(X, y, labels, 4 * ridge) for ridge in (0.5, 900)]
    np.testing.assert_allclose(errors_of(result)[:, :2], expected, rtol=1e-9)
    weights = np.arange(1.0, 10)
    result = gdreg.cross_validate(X, y, labels, ridge=900, weights=weights)
    np.testing.assert_allclose(errors_of(result)[0], by_scikit_learn(X, y, labels, 900, weights))


@pytest.mark.parametrize("folds", [4, "loo"])
def test_a_repeated_column_changes_nothing(folds):
    X, y = sample()
    twice = gdreg.cross_validate(np.column_stack([X, X[:, 0], np.full(60, 7)]), y, folds)
    np.testing.assert_allclose(errors_of(twice), errors_of(gdreg.cross_validate(X, y, folds)))


@pytest.mark.parametrize("folds", [4, 32])
@pytest.mark.parametrize("learned", ["wt", "scale(wt)"])
def test_a_level_that_the_training_rows_lack(folds, learned):
    formula, labels = f"mpg ~ {learned} + factor(carb)", np.arange(32) % folds
    dummies = pd.get_dummies(CARS.carb, drop_first=True).to_numpy(float)

    def columns(train):
        unit = 1 if learned == "wt" else CARS.wt[train].std()
        return np.column_stack([CARS.wt / unit, dummies])

    result = gdreg.cross_validate(formula, CARS, labels, ridge=[0.5, 4])
    expected = [by_scikit_learn(columns, CARS.mpg.to_numpy(), labels, r) for r in (0.5, 4)]
    np.testing.assert_allclose(errors_of(result), expected, rtol=1e-9)
    with pytest.raises(gdreg.InputError, match=r"no training row has factor\(carb\) = '6'"):
        gdreg.cross_validate(formula, CARS, labels)


@pytest.mark.parametrize("folds", [4, 32])
@pytest.mark.parametrize(
    "formula",
    [
        "mpg ~ poly(hp, 3)",
        "mpg ~ poly(hp, 2) * factor(am)",
        "mpg ~ poly(hp, 2) - 1",
        "mpg ~ scale(hp):wt",
        "mpg ~ I(scale(hp)^2)",
        "mpg ~ wt + I(hp > median(hp))",
        "scale(mpg) ~ wt",
    ],
)
def test_terms_are_learned_from_the_training_rows_alone(formula, folds):
    labels, ridges, expected = np.arange(32) % folds, [0, 0.02, 1], []
    for ridge in ridges:
        errors = []
        for label in range(folds):
            train, held = CARS[labels != label], CARS[labels == label]
            theta = gdreg.normal_equation(formula, train, ridge=ridge)
            problem = gdreg.lm(formula, train).problem.rebuild(held)
            errors.append(np.mean((problem.X @ theta - problem.y) ** 2))
        expected.append(np.mean(errors))
        if folds == 32:
            break
    result = gdreg.cross_validate(formula, CARS, labels, ridge=ridges[: len(expected)])
    np.testing.assert_allclose(result.test_mse, expected, rtol=1e-9)


def exact_errors(X, y, labels, ridge):
    A = np.array([[Fraction(v) for v in [1, *row]] for row in np.column_stack([X, y]).tolist()])
    whole, errors = A.T @ A, []
    for label in np.unique(labels):
        held = labels == label
        system = (whole - A[held].T @ A[held])[:-1]
        for j in range(1, len(system)):
            system[j, j] += Fraction(ridge)
        for j in range(len(system)):
            system[j] = system[j] / system[j, j]
            for i in range(len(system)):
                if i != j:
                    system[i] = system[i] - system[i, j] * system[j]
        squares = (A[:, :-1] @ system[:, -1] - A[:, -1]).astype(float) ** 2
        errors.append([squares[~held].mean(), squares[held].mean()])
    return np.mean(errors, axis=0)


@pytest.mark.parametrize("folds", [3, 21])
@pytest.mark.parametrize(("degree", "tolerance"), [(4, 1e-9), (6, 1e-9), (9, 1e-7)])
def test_high_powers_against_exact_fractions(degree, tolerance, folds):
    random = np.random.default_rng(degree)
    x = random.integers(400, 900, 21) / 128
    X, y = x[:, None] ** np.arange(1, degree + 1), np.sin(x) + random.integers(-9, 9, 21) / 64
    labels, ridges = np.arange(21) % folds, [0, 2.0**-40, 2.0**-15, 64]
    expected = [exact_errors(X, y, labels, ridge) for ridge in ridges]
    result = gdreg.cross_validate(X, y, labels, ridge=ridges)
    np.testing.assert_allclose(errors_of(result)[:, :2], expected, rtol=tolerance)


@pytest.mark.parametrize("folds", [3, 12])
def test_one_wild_row_and_large_offsets(folds):
    X, y = sample(m=12, n=2)
    X[0, 0], labels = 1e13, np.arange(12) % folds
    X, y = X + np.array([0, 1e9]), y + 1e9
    result = gdreg.cross_validate(X, y, labels, ridge=[0, 1])
    expected = [exact_errors(X, y, labels, ridge) for ridge in (0, 1)]
    np.testing.assert_allclose(errors_of(result)[:, :2], expected, rtol=1e-9)


def test_more_rows_than_one_block():
    X, y = sample(m=20_000, n=2)
    labels = np.arange(20_000) % 2
    result = gdreg.cross_validate(X, y, labels, ridge=500, ridge_scaled=True)
    np.testing.assert_allclose(errors_of(result)[0], by_scikit_learn(X, y, labels, 500, None, True))
    fit = gdreg.lm(X, y).augment()
    press = (fit[".resid"] / (1 - fit[".hat"])) ** 2
    assert gdreg.cross_validate(X, y, "loo").test_mse[0] == pytest.approx(press.mean(), rel=1e-12)


def test_formulas_are_compared_on_the_same_rows():
    gaps = CARS.assign(hp=CARS.hp.mask(CARS.carb == 1))
    labels = CARS.gear
    both = gdreg.cross_validate(["mpg ~ wt", "mpg ~ wt + hp"], gaps, labels, ridge=[0, 1])
    alone = gdreg.cross_validate("mpg ~ wt", gaps.dropna(), labels[CARS.carb != 1], ridge=[0, 1])
    np.testing.assert_allclose(errors_of(both)[:2], errors_of(alone))
    assert list(both.table()) == ["model", "ridge", *ERRORS]
    assert both.table().model.tolist() == ["mpg ~ wt"] * 2 + ["mpg ~ wt + hp"] * 2
    assert "2 models of mpg, 25 rows (7 rows dropped for missing values)" in repr(both)


def test_one_set_of_held_out_rows():
    train, test = gdreg.train_test_split(CARS)
    result = gdreg.cross_validate("mpg ~ poly(wt, 2)", train, test=test, ridge=[0, 0.1])
    for ridge, error in zip([0, 0.1], result.test_mse, strict=True):
        run = gdreg.gradient_descent("mpg ~ poly(wt, 2)", train, ridge=ridge, loss="mse")
        assert error == pytest.approx(run.costs_on(test)[-1])
    assert np.isnan(result.std_error).all() and "on 10 held-out rows" in repr(result)


@pytest.mark.parametrize("ridge", [0, 2])
def test_learning_curve_is_scikit_learns(ridge):
    X, y = sample()
    labels, sizes = np.arange(60) % 4, [2, 3, 5, 20, 45]
    _, train, test = model_selection.learning_curve(
        Ridge(ridge) if ridge else LinearRegression(), X, y, train_sizes=sizes,
        cv=model_selection.PredefinedSplit(labels), scoring="neg_mean_squared_error",
    )  # fmt: skip
    curve = gdreg.learning_curve(X, y, labels, ridge=ridge, rows=sizes, shuffle=False).table()
    assert list(curve) == ["model", "ridge", "rows", *ERRORS] and curve.rows.tolist() == sizes
    np.testing.assert_allclose(curve.train_mse, -train.mean(axis=1), atol=1e-20)
    np.testing.assert_allclose(curve.test_mse, -test.mean(axis=1))


def test_learning_curve_ends_at_cross_validation():
    options = {"folds": 4, "ridge": [0, 0.1], "weights": "qsec"}
    curve = gdreg.learning_curve("mpg ~ poly(wt, 2)", CARS, **options).table()
    whole = gdreg.cross_validate("mpg ~ poly(wt, 2)", CARS, **options)
    np.testing.assert_allclose(curve[curve.rows == 24][ERRORS], errors_of(whole))


def test_learning_curve_starts_where_every_level_has_been_seen():
    penguins = gdreg.load("penguins")  # sorted by species
    formula = "body_mass_g ~ flipper_length_mm + species"
    assert gdreg.learning_curve(formula, penguins).rows[0] < 30
    assert gdreg.learning_curve(formula, penguins, shuffle=False).rows[0] > 200
    with pytest.raises(gdreg.InputError, match="with 50 training rows, no training row has"):
        gdreg.learning_curve(formula, penguins, shuffle=False, rows=[50, 300])


def test_coefficients_are_fitted_to_all_the_rows():
    formulas, ridges = ["mpg ~ 1", "mpg ~ wt + hp"], [10, 0]
    result = gdreg.cross_validate(formulas, CARS, ridge=ridges, ridge_scaled=True)
    exact = [gdreg.normal_equation(formulas[1], CARS, ridge=r, ridge_scaled=True) for r in ridges]
    np.testing.assert_allclose(result.coefficients().loc[ridges], exact)
    standardised = np.array(exact)[:, 1:] * CARS[["wt", "hp"]].std(ddof=0).to_numpy()
    np.testing.assert_allclose(result.coefficients(standardised=True), standardised)
    np.testing.assert_allclose(result.coefficients("mpg ~ 1")["(Intercept)"], CARS.mpg.mean())
    with pytest.raises(gdreg.InputError, match="There is no model 2"):
        result.coefficients(2)


def test_a_result_pickles_and_keeps_its_own_data():
    X, y = sample()
    for result in (gdreg.cross_validate(X, y), gdreg.learning_curve("mpg ~ poly(wt, 2)", CARS)):
        thetas = result.coefficients()
        X += 1
        copy = pickle.loads(pickle.dumps(result))
        assert repr(copy) == repr(result) and copy.coefficients().equals(thetas)


def test_the_report_says_when_the_best_penalty_is_at_an_end():
    def report(*ridges):
        return " ".join(repr(gdreg.cross_validate("mpg ~ .", CARS, ridge=ridges)).split())

    assert "largest penalty tried" in report(0, 0.1)
    assert "smallest penalty tried" in report(1e3, 1e5)
    assert "penalty tried" not in report(0, 5, 1e6)
    assert "of the 200 lines" in report(*range(200))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "2 or more"),
        ({"folds": 33}, "33 folds need 33 rows"),
        ({"folds": "gear"}, r"pass table\['gear'\]"),
        ({"folds": None}, "a label for each row"),
        ({"folds": model_selection.KFold()}, "a label for each row"),
        ({"folds": [1, 2]}, "2 labels but the data has 32"),
        ({"folds": ["a"] * 32}, "Every row is in fold a"),
        ({"folds": [None] + [1] * 31}, "no label for row Mazda RX4"),
        ({"folds": CARS.gear[::-1]}, "different indexes"),
        ({"folds": 5, "test": CARS}, "not both"),
        ({"test": CARS[["wt"]]}, "test: The table has no column 'mpg'"),
        ({"ridge": []}, "empty"),
        ({"ridge": [1, -1]}, "0 or more"),
        ({"seed": 2**32}, "below 2"),
        ({"X": ["mpg ~ wt", "log(mpg) ~ wt"]}, "different responses"),
        ({"X": "I(mpg * 1e200) ~ wt"}, "too large"),
        ({"X": ["mpg ~ wt", 3]}, "not text"),
        ({"X": "mpg ~ poly(carb, 5)"}, "needs 6 different values"),
    ],
)
@pytest.mark.parametrize("call", [gdreg.cross_validate, gdreg.learning_curve])
def test_refusals(call, options, message):
    with pytest.raises(gdreg.InputError, match=message):
        call(**{"X": "mpg ~ wt", "y": CARS, **options})
