"""Recipe.learned_terms names the variables whose columns depend on the rows given."""

import numpy as np
import pandas as pd
import pytest

from gdreg.data.formula import design

TABLE = pd.DataFrame(
    {
        "y": [1.0, 4, 2, 8, 5, 7, 3],
        "x": [1.0, 2, 4, 5, 7, 8, 10],
        "k": [1, 2, 2, 3, 2, 3, 3],
        "g": list("abcbcbc"),
        "flag": [True, False] * 3 + [True],
        "full": pd.Categorical(list("uvuvuvu")),
        "spare": pd.Categorical(list("uvuvuvu"), categories=list("tuv")),
    }
)


@pytest.mark.parametrize(
    "term",
    [
        "poly(x, 2)", "scale(x)", "scale(x, 3)", "scale(x, FALSE)", "scale(x, T, 2)",
        "I(x - mean(x))", "log(x/sd(x))", "g", "factor(k)", "as.numeric(factor(k))", "spare",
        'relevel(factor(g), "c")', "factor(k, levels = 0:3)", "poly(scale(x), 2, raw = TRUE)",
    ],
)  # fmt: skip
def test_learned(term):
    assert design(f"y ~ flag + {term}", TABLE).recipe.learned_terms == (term,)


@pytest.mark.parametrize(
    "term",
    [
        "x", "poly(x, 2, raw = TRUE)", "scale(x, 3, 2)", "scale(x, FALSE, 2)", "flag", "I(x > 3)",
        "full", "factor(full)", 'relevel(full, "v")', 'I(g == "b")', "x:full",
        'ifelse(x > 4, "high", "low")', "factor(x > 4, levels = c(TRUE, FALSE))",
    ],
)  # fmt: skip
def test_not_learned_means_the_same_columns_on_other_rows(term):
    whole, part = design(f"y ~ {term}", TABLE), design(f"y ~ {term}", TABLE[1:])
    assert whole.recipe.learned_terms == ()
    np.testing.assert_array_equal(whole.features[1:], part.features)


def test_the_response_and_declared_levels():
    assert design("scale(y) ~ factor(k, 1:3)", TABLE).recipe.learned_terms == ("scale(y)",)
