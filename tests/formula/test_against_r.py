"""R 4.2's own answers, which make_answers.R wrote to the .tsv files."""

import csv
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gdreg.data.formula import design, where

HERE = Path(__file__).parent
TABLE = pd.read_csv(HERE / "table.csv")
SIZES = ["small", "unused", "mid", "big", "huge", "vast"]
TABLE["size"] = pd.Categorical(TABLE["size"], SIZES, ordered=True)
TABLES = {
    "plain": TABLE,
    "nullable": TABLE.convert_dtypes().astype({"hp": "Int16"}),
    "objects": TABLE.astype({name: object for name in TABLE if name != "size"}),
}


def answers(name, key):
    with open(HERE / name, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return pytest.mark.parametrize("r", rows, ids=[row[key] for row in rows])


def items(text, kind=str):
    return tuple(kind(item) for item in text.split(";") if item)


@pytest.mark.parametrize("dtypes", TABLES)
@answers("formulas.tsv", "formula")
def test_model_matrix(r, dtypes):
    made = design(r["formula"], TABLES[dtypes])
    assert (made.names, made.terms) == (items(r["names"]), items(r["terms"]))
    assert (made.response, made.intercept) == (r["response"], r["intercept"] == "1")
    dropped = items(r["dropped"], int)
    assert made.positions.tolist() == [i for i in range(len(TABLE)) if i not in dropped]
    assert made.dropped == len(dropped)
    weights = np.sqrt(np.arange(1, len(made.y) + 1))
    sums = weights @ np.column_stack([made.y, made.features])
    assert_allclose(sums, items(r["sums"], float), rtol=1e-10, atol=1e-10)


@answers("formulas.tsv", "formula")
def test_a_pickled_recipe_rebuilds_a_few_rows_as_they_were_fitted(r):
    made = design(r["formula"], TABLE)
    recipe = pickle.loads(pickle.dumps(made.recipe))
    few = TABLE.iloc[made.positions[[4, 1]], ::-1]
    assert_allclose(recipe.features(few), made.features[[4, 1]], atol=1e-14)
    assert_allclose(recipe.response(few), made.y[[4, 1]])
    one = {name: few[name].iloc[0] for name in few}
    assert_allclose(recipe.features(one), made.features[[4]], atol=1e-14)


@pytest.mark.parametrize("dtypes", TABLES)
@answers("conditions.tsv", "condition")
def test_condition(r, dtypes):
    assert tuple(where(TABLES[dtypes], r["condition"]).index) == items(r["rows"], int)


def test_levels_sort_as_in_an_english_locale():
    in_r = ["_x", "-1", "<5", ">5", "10", "2", "a", "A", "a b", "a-b", "ab", "B", "é", "f"]
    made = design("y ~ 0 + g", {"y": range(28), "g": sorted(in_r) * 2})
    assert made.names == tuple(f"g{level}" for level in in_r)


def test_integer_levels_have_no_exponent():
    table = {"y": [1, 2], "whole": [5, 100000], "real": [5.0, 100000.0]}
    made = design("y ~ factor(whole) + factor(real)", table)
    assert made.names == ("factor(whole)100000", "factor(real)1e+05")
    assert made.recipe.features({"whole": 1e5, "real": 100000}).tolist() == [[1, 1]]
