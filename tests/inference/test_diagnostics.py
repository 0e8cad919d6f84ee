"""vif, rstudent and the rest, against R 4.2.2 and car 3.1.1: see make_diagnostics.R."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gdreg import InputError, lm, load

CARS, ROWS = load("mtcars"), [0, 16, 19, 30]
LINES = Path(__file__).with_name("r_diagnostics.tsv").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("line", LINES, ids=[" ".join(line.split("\t")[:3]) for line in LINES])
def test_against_r(line):
    formula, weights, name, printed = line.split("\t")

    def fit_of(text):
        return lm(text, CARS, weights=weights or None)

    fit, expected = fit_of(formula), np.array(printed.replace("NA", "nan").split(), dtype=float)
    if name == "anova":
        got = fit.anova(fit_of(f"{formula} + carb"), fit_of("mpg ~ 1")).drop(columns="term")
    elif name == "se.fit":
        got = fit.predict(CARS.iloc[ROWS], se_fit=True)["se.fit"]
    elif name in ("rstudent", "dffits"):
        got = getattr(fit, name)()[CARS.index[ROWS]]
    else:
        got = getattr(fit, name)()
    assert_allclose(got.to_numpy().ravel(), expected, rtol=1e-9, atol=1e-11)


def test_results_carry_names():
    fit = lm("mpg ~ wt + hp", CARS)
    assert fit.coef()["hp"] == fit.theta[2]
    assert fit.vcov().loc["wt", "wt"] == pytest.approx(fit.standard_errors[1] ** 2)
    assert fit.vif()["wt"] == pytest.approx(1 / (1 - lm("wt ~ hp", CARS).r_squared))
    table = fit.predict(CARS[:2], "prediction", se_fit=True)
    assert list(table) == ["fit", "lwr", "upr", "se.fit"] and table.index.equals(CARS.index[:2])


def test_vif_keeps_its_digits_on_high_powers():
    X = np.linspace(3, 7, 40)[:, None] ** np.arange(1, 9)
    others = lm(X[:, 1:], X[:, 0])
    assert lm(X, np.sin(X[:, 0])).vif()["x1"] == pytest.approx(others.sst / others.sse, rel=1e-6)


@pytest.mark.parametrize(
    ("formula", "message"), [("mpg ~ wt + I(2 * wt)", "infinite"), ("mpg ~ 1", "only an intercept")]
)
def test_vif_refusals(formula, message):
    with pytest.raises(InputError, match=message):
        lm(formula, CARS).vif()


def test_rstudent_of_a_row_that_holds_nearly_all_the_error():
    typo = CARS.assign(mpg=CARS.mpg.mask(CARS.index == "Valiant", 1e11))
    others = lm("mpg ~ wt", typo.drop("Valiant"))
    fit, error = others.predict(typo.loc[["Valiant"]], se_fit=True).iloc[0]
    expected = (1e11 - fit) / np.hypot(others.sigma, error)
    assert lm("mpg ~ wt", typo).rstudent()["Valiant"] == pytest.approx(expected, rel=1e-9)
    assert lm(range(5), [0, 1, 9, 3, 4]).rstudent()[2] == np.inf


def test_what_is_undefined_is_nan():
    alone = lm("mpg ~ wt + factor(carb)", CARS, weights=np.arange(32.0))
    for values in (alone.rstudent(), alone.dffits()):
        assert list(values.index[values.isna()]) == ["Mazda RX4", "Ferrari Dino", "Maserati Bora"]
    assert lm([1, 2, 3], [1, 3, 2]).rstudent().isna().all()
    assert lm(range(5), range(5)).dffits().isna().all()


def test_every_pair_in_an_anova_must_be_nested():
    fits = [lm(f"mpg ~ {terms}", CARS) for terms in ("wt", "hp + qsec", "wt + hp + qsec")]
    with pytest.raises(InputError, match="not nested: mpg ~ wt has wt"):
        fits[0].anova(*fits[1:])
