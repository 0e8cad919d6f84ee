"""Each mistake is refused with its cause and, where there is one, its remedy."""

import re

import numpy as np
import pandas as pd
import pytest

from gdreg import InputError
from gdreg.data.formula import design, last_on_rest, where

ROWS = np.arange(30)
TABLE = pd.DataFrame(
    {"y": ROWS % 7, "x": ROWS, "height": ROWS % 4, "g": list("abc") * 10, "a(b)": 1},
    index=ROWS + 100,
)


def refused(*phrases):
    return pytest.raises(InputError, match=".*".join(map(re.escape, phrases)))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ hieght", "no column 'hieght'. Did you mean 'height'?"),
        ("y ~ . - typo", "no column 'typo'. Its columns are 'y', 'x', 'height'"),
        ("y ~ y + x", "y is the response"),
        ("log(y) ~ x * log(Y)", "log(y) is the response"),
        ("g ~ x", "The response needs numbers, but g holds text ('a' in row 100)"),
        ("factor(y) ~ x", "factor(y) holds categories"),
        ("poly(y, 2) ~ x", "must be one column"),
        ("y", "must have one ~"),
        ("y ~ x ~ g", "must have one ~"),
        ("~ x", "The response goes before the ~"),
        ("y = x", "~ between the response and the predictors"),
        ("y ~ x +", "at its end"),
        ("y ~ log(x", "closing parenthesis"),
        ("y ~ `x", "never closed"),
        ("y ~ my height", "goes in backticks"),
        ("y ~ 2B", "goes in backticks"),
        ("y ~ a(b)", "put it in backticks"),
        ("y ~ 'x'", "goes in backticks"),
        ("y ~ d$x", "without its table"),
        ("y ~ x[-1]", "cannot index with [ ]"),
        ("d[, 1] ~ d[['x']]", "cannot index with [ ]"),
        ("y ~ bs(x, df = 4)", "no splines. For a curve, write poly(x, 3)"),
        ("y ~ g * ns(x, knots = c(2, 5))", "no splines"),
        ("y ~ splines::ns(x, 3)", "without its package"),
        ("y ~ Q(x)", "Q('my column')"),
        ("y ~ 0", "no terms and no intercept"),
        ("y ~ 2 * x", "Arithmetic goes inside I()"),
        ("y ~ 1/x", "as in I(1/x)"),
        ("y ~ x^0.5", "write I(x^0.5)"),
        ("y ~ x + (1 | g)", "| cannot join terms"),
        ("y ~ log(.)", "only as a term"),
        ("y ~ mean(x)", "single value"),
        ("y ~ C(g)", "Write factor(x)"),
        ("y ~ np.log(x)", "Write log()"),
        ("y ~ eval('x')", "eval() is not a known function"),
        ("y ~ x + offset(height)", "I(y - z)"),
        ("y ~ sqrt(x, 2)", "do not fit sqrt(x)"),
        ("y ~ poly(x, 2, raw = True)", "Write TRUE"),
        ("y ~ poly(height, 4)", "needs 5 different values, and height has 4"),
        ("y ~ poly(x, height)", "one column and a whole degree"),
        ("y ~ log(poly(x, 2))", "several columns"),
        ("y ~ scale(`a(b)`)", "no spread"),
        ("y ~ log(g)", "log(g) needs numbers, but g holds text"),
        ("y ~ as.numeric(g)", "'a' in row 100 is not a number"),
        ("y ~ factor(`a(b)`)", "only one level, '1'"),
        ("y ~ factor(g, labels = c('p', 'q'))", "one label for each of"),
        ("y ~ relevel(g, 'z')", "ref must be one of"),
        ("y ~ log(x)", "log(x) is -inf in row 100"),
        ("log(y) ~ x", "log(y) is -inf in row 100"),
        ("y ~ scale(log(x))", "log(x) is -inf in row 100"),
        ("y ~ sqrt(5 - x)", "sqrt(5 - x) is undefined, because 5 - x is -1 in row 106"),
        ("y ~ I(x * 1e200):I(height * 1e200)", "is inf in row 101"),
        ("y ~ " + ":".join("x" * 500), "too many terms"),
        ("y ~ as.numeric(as.Date(g))", "'a' in row 100 is not a date"),
        ("y ~ I(x + NA)", "No row is left"),
        ("y ~ " + "(" * 500 + "x" + ")" * 500, "nested too deeply"),
    ],
    ids=lambda text: text[:40],
)
def test_formula(formula, message):
    with refused(message):
        design(formula, TABLE)


@pytest.mark.parametrize(
    ("cells", "phrases"),
    [
        (ROWS.astype(str), ["v holds numbers stored as text", "as.numeric(v)"]),
        ([*"468" * 9, "4", "?", "6"], ["v is mostly numbers, but has '?' in row 128", "Correct"]),
        ([*range(29), "n/a"], ["'n/a' in row 129"]),
        ([f"${i},000" for i in ROWS], ["numbers stored as text ('$0,000' in row 100)", "Remove"]),
        ([f"2024-01-{i % 3 + 10}" for i in ROWS], ["dates as text", "as.numeric(as.Date(v))"]),
        ([f"{i % 3 + 1} Mar 2024" for i in ROWS], ["dates as text"]),
        (pd.date_range("2024-01-01", periods=30), ["v holds dates", "as.numeric(v)"]),
        ([f"id{i}" for i in ROWS], ["30 different values in 30 rows", "factor(v)"]),
        (["same"] * 30, ["v has only one level, 'same'"]),
        (ROWS * 1j, ["v holds complex values"]),
        (pd.to_timedelta(ROWS, "D"), ["v holds timedelta"]),
        (np.where(ROWS == 4, np.inf, 1), ["v is inf in row 104"]),
        ([None] * 30, ["No row is left", "v in 30"]),
    ],
)
@pytest.mark.parametrize("formula", ["y ~ .", "y ~ v"])
def test_column(formula, cells, phrases):
    with refused(*phrases):
        design(formula, TABLE.assign(v=cells))


def test_many_levels_are_refused_only_when_the_dot_brings_them_in():
    table = TABLE[["y"]].assign(id=[f"p{i % 20}" for i in ROWS])
    with refused("write . - id in the formula", "write . - id + factor(id)"):
        design("y ~ .", table)
    assert design("y ~ . - id", table).names == ()
    assert len(design("y ~ . - id + factor(id)", table).names) == 19
    assert len(design("y ~ id", table).names) == 19


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.ones((3, 2)), "data frame or a dict of columns, not ndarray"),
        ("data.csv", "gdreg.read_table"),
        ({"y": [1, 2], "x": [1, 2, 3]}, "'y' has 2, 'x' has 3"),
        ({"y": [1, 2], "x": np.ones((2, 2))}, "flat list"),
        ({"y": pd.Series([1, 2]), "x": pd.Series([1, 2], [1, 2])}, "indexes differ"),
        ({"y": [], "x": []}, "no rows"),
        ({"y": [1, 2]}, "no others"),
        (pd.DataFrame([[1, 2, 3]], columns=["y", "x", "x"]), "2 columns named 'x'"),
        ({"y": [1, 2], "a": ["a", "b"], "ab": [1, 2]}, "both be named 'ab'"),
    ],
)
def test_table(table, message):
    with refused(message):
        design("y ~ .", table)


def test_a_mean_of_missing_values_asks_for_na_rm():
    with refused("missing in row 1", "mean(x, na.rm = TRUE)"):
        design("y ~ I(x - mean(x))", {"y": [1, 2, 3], "x": [1, None, 2]})


def test_a_design_too_large_for_memory():
    rows = np.arange(40_000)
    with refused("40,000 rows and 39,999 columns", "limit is 4 GB"):
        design("y ~ factor(x)", {"y": rows, "x": rows})


def test_too_many_terms():
    table = {"y": [1, 2]} | {f"x{i}": [1, 2] for i in range(400)}
    with refused("too many terms"):
        design("y ~ .^9", table)


def test_last_on_rest_needs_two_columns():
    with refused("at least two columns"):
        last_on_rest({"y": [1]})


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("x > 99", "None of the 30 rows meets 'x > 99'"),
        ("x + 1", "must be true or false"),
        ("x = 1", "Write == to compare"),
        ("x > 1 and y > 1", "Write & for"),
        ("x > 1 || y > 1", "Write | for"),
        ("1 < x < 5", "two things at a time"),
        ("g == a", "no column 'a'"),
        ("g != b", "put it in single quotes: 'b'"),
        ("g > 1", "needs numbers, but g holds text"),
        ("'x' != 'y'", "backticks, not quotes"),
        ("x == c(1, 2)", "only goes after %in%"),
        ("x %in% y", "must be a list of values"),
    ],
)
def test_condition(condition, message):
    with refused(message):
        where(TABLE, condition)
