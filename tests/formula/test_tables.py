"""Names, dtypes, missing values and new rows."""

import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gdreg import InputError
from gdreg.data.formula import column, design, last_on_rest, where
from gdreg.data.trouble import KEY

TABLE = pd.DataFrame({"y": [1.0, 3, 2, 5], "x": [1.0, 2, 4, 8], "g": list("abab")})
HEADERS = [
    "Intercept", "(Intercept)", "1", "0", "I", "C", "log", "T", "TRUE", "True", "NA", "pi", "v0",
    ".", "", " ", "a b", "a`b", "a\\", "a\\`b", "a\\nb", "a\nb", 'say "x"', "it's", "a ~ b", "a:b",
    "x + x", "{1/0}", "print(1)", "` + exit() + `", "größe", "价格", "2B", "lambda", "if", "_a",
]  # fmt: skip


@pytest.mark.parametrize("header", HEADERS)
def test_any_header_is_just_a_name(header):
    as_feature = design(
        "y ~ . + I(x^2) + log(x)", {header: [7, 5, 6], "x": [1, 2, 3], "y": [1] * 3}
    )
    assert as_feature.intercept
    assert as_feature.features[:, :3].T.tolist() == [[7, 5, 6], [1, 2, 3], [1, 4, 9]]
    assert as_feature.recipe.variables == (header, "x")
    table = {"x": [1, 2, 3], header: [7, 5, 6]}
    as_response = design(last_on_rest(table), table)
    assert (as_response.response, as_response.names) == (header, ("x",))
    assert as_response.y.tolist() == [7, 5, 6]
    printed = as_feature.names[0]
    assert design(f"x ~ {printed}", table).features.ravel().tolist() == [7, 5, 6]


def test_a_column_and_a_function_can_share_a_name():
    made = design("C ~ log(log) + I(I^2)", {"C": [1, 2], "log": [1, np.e], "I": [2, 3]})
    assert_allclose(made.features, [[0, 4], [1, 9]])


def test_the_callers_variables_are_out_of_reach():
    z = [1, 2, 3, 4]
    for name in ("z", "TABLE", "np"):
        with pytest.raises(InputError, match=f"no column '{name}'"):
            design(f"y ~ I(x * {name})", TABLE)
    assert design("y ~ z", TABLE.assign(z=z)).names == ("z",)


def test_case_and_outer_spaces_are_forgiven_unless_ambiguous():
    table = {"Price ": [1, 2], "size": [3, 5], "AB": [1, 2], "ab": [5, 9], "t": [1, 2]}
    made = design("price ~ log(SIZE) + size + Size + ab + poly(t, 1, raw = T)", table)
    assert made.response == "Price "
    assert made.names == ("log(size)", "size", "ab", "poly(t, 1, raw = T)")
    assert design("price ~ T", table).names == ("t",)
    with pytest.raises(InputError, match="Did you mean 'AB' or 'ab'"):
        column(table, "Ab")


def test_one_new_column_cannot_stand_for_two():
    recipe = design("y ~ a + A", {"y": [1, 2], "a": [1, 2], "A": [3, 5]}).recipe
    with pytest.raises(InputError, match="two columns 'a' and 'A'"):
        recipe.features({"a": 1})


def test_labels_that_are_not_text():
    table = pd.DataFrame([[1, 2, 3], [4, 6, 9]])
    made = design(last_on_rest(table), table, also=[column(table, "1")])
    assert made.names == ("`0`", "`1`")
    assert made.recipe.features({1: 5, 0: 7}).tolist() == [[7, 5]]
    assert column(table, "1") == 1


@pytest.mark.parametrize(
    ("cells", "names", "values"),
    [
        (np.array([200, 100, 3], dtype=np.uint8), "I(v * v)", [40000, 10000, 9]),
        (np.array([4097, 1, np.nan], dtype=np.float32), "I(v * v)", [4097**2, 1]),
        (pd.array([2**40, None, 1], dtype="Int64"), "I(v * v)", [2.0**80, 1]),
        ([Decimal("0.5"), pd.NA, Decimal(2)], "v", [0.5, 2]),
        (pd.arrays.SparseArray([0, 2, 0]), "v", [0, 2, 0]),
        (pd.array([True, None, False], dtype="boolean"), "vTRUE", [1, 0]),
        ([True, None, False], "vTRUE", [1, 0]),
        (pd.Categorical(["a", "z", None], ["unused", "z", "a"]), "va", [1, 0]),
        (pd.Categorical([1.0, 0.5, 1.0]), "v1", [1, 0, 1]),
        (pd.Categorical([True, False, True]), "vTRUE", [1, 0, 1]),
        (np.array(["B", "a", "B"]), "vB", [1, 0, 1]),
    ],
)
def test_dtypes(cells, names, values):
    made = design(f"y ~ {names if '(' in names else 'v'}", {"y": [1, 2, 3], "v": cells})
    assert made.names == (names,)
    assert made.features.ravel().tolist() == values


@pytest.mark.parametrize(
    ("cells", "term"),
    [
        (pd.to_datetime(["1970-01-03", None, "2024-03-01"]), "as.numeric(d)"),
        (pd.to_datetime(["1970-01-03", None, "2024-03-01"]).tz_localize("UTC"), "as.numeric(d)"),
        ([datetime.date(1970, 1, 3), None, datetime.date(2024, 3, 1)], "as.numeric(d)"),
        (["1970-01-03", None, "2024-03-01 18:00"], "as.numeric(as.Date(d))"),
        (["3/1/1970", None, "1/3/2024"], "as.numeric(as.Date(d, '%d/%m/%Y'))"),
        (["2", None, " 19783.0"], "as.numeric(d)"),
    ],
)
def test_the_remedies_for_dates_and_text_work(cells, term):
    made = design(f"y ~ {term}", {"y": [1, 2, 3], "d": cells})
    assert made.features.ravel().tolist() == [2, 19783]


def test_missing_rows_with_a_repeated_index_and_missing_weights():
    table = TABLE.assign(x=[1, None, 4, 8], w=[1, 1, None, 1]).set_axis([7, 7, 8, 8])
    made = design("y ~ x", table, also=["w"])
    assert (made.positions.tolist(), made.dropped, made.y.tolist()) == ([0, 3], 2, [1, 5])
    assert made.recipe.variables == ("x",)


def test_intercept_false_is_minus_one():
    made = design("y ~ 1 + g", TABLE, intercept=False)
    assert (made.intercept, made.names) == (False, ("ga", "gb"))


def test_the_arrays_are_new_and_the_table_is_untouched():
    table = TABLE.copy()
    made = design("y ~ x", table)
    made.y[:] = made.features[:] = made.recipe.response(table)[:] = 0
    pd.testing.assert_frame_equal(table, TABLE)


@pytest.mark.parametrize("unit", [1e200, 1e-200])
def test_scale_and_poly_do_not_depend_on_units(unit):
    formula = "y ~ scale(x) + poly(x, 2)"
    expected = design(formula, TABLE).features
    assert_allclose(design(formula, TABLE.assign(x=TABLE.x * unit)).features, expected)


def test_poly_of_timestamps_is_orthonormal():
    x = 1.7e9 + np.arange(200) ** 2
    q = design("y ~ poly(x, 12)", {"y": x, "x": x}).features
    assert_allclose(q.T @ q, np.eye(12), atol=1e-10)


def test_new_rows_with_missing_values_keep_their_place():
    recipe = design("y ~ x + g", TABLE).recipe
    new = {"g": ["b", None, "a", "unseen"], "x": [3, 1, 2, None], "y": [None, 1, 2, 3]}
    assert_array_equal(recipe.features(new), [[3, 1], [np.nan] * 2, [2, 0], [np.nan] * 2])
    assert_array_equal(recipe.response(new), [np.nan, 1, 2, 3])
    assert np.isnan(recipe.features({"g": np.nan, "x": None})).all()
    assert recipe.features({"g": "b", "x": [1, 2]}).tolist() == [[1, 1], [2, 1]]
    assert recipe.features(TABLE.iloc[:0]).shape == (0, 2)


def test_new_rows_need_only_the_columns_in_the_model():
    assert design("y ~ 1", TABLE).recipe.features(pd.DataFrame([{}, {}, {}])).shape == (3, 0)
    assert design("y ~ . - g", TABLE).recipe.features({"x": 3}).tolist() == [[3]]


@pytest.mark.parametrize(
    ("right", "new", "message"),
    [
        (
            "g",
            {"g": ["a", "c"]},
            "g is 'c' in row 1, a level that the fit has not seen.*'a' and 'b'",
        ),
        ("factor(x)", {"x": 3}, "'3' in row 0, a level"),
        ("factor(g, levels = c('b', 'a'))", {"g": "c"}, "'c' in row 0, a level"),
        ("x + g", {"x": 1}, "no column 'g'"),
        ("x", {"x": ["1", "two"]}, "held numbers in the fit.*'two' in row 1"),
        ("x", {"x": [1, np.inf]}, "x is inf in row 1"),
        ("log(x)", {"x": [1, 0]}, r"log\(x\) is -inf in row 1"),
    ],
)
def test_new_rows_refused(right, new, message):
    recipe = design(f"y ~ {right}", TABLE).recipe
    with pytest.raises(InputError, match=message):
        recipe.features(new)


def test_a_recipe_does_not_grow_with_the_rows():
    formula = "y ~ poly(x, 2) * g + scale(x) + factor(x)"
    small, large = (design(formula, pd.concat([TABLE] * n)).recipe for n in (1, 500))
    assert len(pickle.dumps(large)) <= len(pickle.dumps(small))


def test_where_keeps_labels_and_attrs():
    table = TABLE.set_axis(list("ppqr"))
    table.attrs["source"] = "file"
    chosen = where(table, "X != 2")
    assert (list(chosen.index), chosen.attrs) == (list("pqr"), {"source": "file"})


def test_where_compares_dates():
    table = {"day": pd.to_datetime(["2024-01-31", "2024-02-01", None])}
    assert list(where(table, "day >= '2024-02-01'").index) == [1]
    assert list(where(table, "day < '2024-01-31 12:00'").index) == [0]


def test_trouble_noted_by_the_reader_matters_only_in_columns_that_are_used():
    table = TABLE.assign(z=["1", "2", "3", "4o"])
    table.attrs[KEY] = {"z": [(["4o"], "Line 5 has '4o'.")]}
    assert design("y ~ . - z", table).names == ("x", "gb")
    for use in (lambda: design("y ~ .", table), lambda: where(table, "Z > 1")):
        with pytest.raises(InputError, match="Line 5"):
            use()
