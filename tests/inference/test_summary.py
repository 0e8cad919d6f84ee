"""The printed summary. r_summaries.json holds R 4.2.2's, below the call, for rows of mtcars."""

import json
from pathlib import Path

import pytest

from gdreg import lm, load

CASES = json.loads(Path(__file__).with_name("r_summaries.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["formula"])
def test_it_prints_what_r_prints(case):
    fit = lm(case["formula"], load("mtcars").head(case["rows"]), weights=case["weights"])
    text = str(fit.summary())
    call, body = text.partition("\nNote: ")[0].split("\n\n", 1)
    assert call.startswith(f"\nCall:\nlm(formula = {case['formula']}")
    assert body.splitlines() == case["lines"]
    assert text.isascii()


def test_the_call_shows_the_options():
    cars = load("mtcars")
    summary = lm("mpg ~ wt", cars, weights="hp", intercept=False).summary()
    assert "lm(formula = mpg ~ wt, weights = hp, intercept = False)" in str(summary)
    assert "lm(formula = mpg ~ wt + hp)" in str(lm(cars[["wt", "hp"]], cars.mpg).summary())


def test_a_notebook_gets_tables_in_which_names_stay_text():
    cars = load("mtcars").rename(columns={"wt": "<b>wt"}, index={"Valiant": "<b>car"})
    fit = lm(cars[["<b>wt"]], cars.mpg)
    for result in (fit, fit.summary(), fit.without("<b>car")):
        html = result._repr_html_()
        assert "&lt;b&gt;wt</td>" in html and "-5.3445</td>" in html and "<b>" not in html
