"""Whatever the text and the table, the outcome is a sound result or an InputError."""

import contextlib
import datetime
import random

import numpy as np
import pandas as pd
import pytest

from gdreg import InputError
from gdreg.data.formula import design, where
from gdreg.data.formula.functions import FUNCTIONS

CELLS = [
    [1.5, 2, 3, 4, 5.5, 7], [1, 2, 3], [0, -1, 2, np.nan], [1e308, -1e308, 1e-308], [np.inf, 1],
    [True, False], [True, None], ["a", "B", None], ["1", "2", "?"], ["", " ", "é"], [None], [3],
    ["2024-01-31", "1500-02-01"], ["2024-01-31T01:00Z", "2024-01-31T01:00+02:00"], [1j, 2],
    [datetime.date(2024, 1, 1), datetime.date(1, 1, 1), None], [pd.Timestamp(0), pd.NaT],
    [pd.Timedelta(1), pd.NaT], [1, "a", True, 2.5], [[1], [2, 3]], [b"a", b"b"], [10**30, 1],
    [10**400, "a"], [pd.Period("2024"), None], [pd.Interval(0, 1), pd.Interval(1, 2)],
]  # fmt: skip
NAMES = ["x", "x", "z", "z", "`a b`", "X", "y"]
ATOMS = ["0", "1", "2", "0.5", "1e999", "1e18", "NA", "TRUE", "F", "'a'", "'%Q'", "''", ".", "1:3"]
OPERATORS = [*"++--**/:^<>&|", "==", "!=", "%in%", "%%", "%/%"]
KEYWORDS = ["raw", "levels", "labels", "ref", "na.rm", "center", "base", "x", "ordered"]


def some_table(rng):
    rows = rng.choice([0, 1, 2, 8, 8, 8, 8])
    columns = {}
    for name in ("y", "x", "z", "a b"):
        pool = rng.choice(CELLS[:2] if rng.random() < (0.9 if name == "y" else 0.4) else CELLS)
        cells = pd.Series(rng.choices(pool, k=rows), dtype=object)
        with contextlib.suppress(TypeError, OverflowError, Warning):  # a dtype may not suit
            cells = rng.choice([cells.copy, cells.infer_objects, cells.convert_dtypes])()
            if rng.random() < 0.15:
                cells = cells.astype(pd.CategoricalDtype(ordered=rng.random() < 0.5))
        columns[name] = cells
    return pd.DataFrame(columns).set_axis(rng.choices("pqr", k=rows))


def some_expression(rng, depth):
    roll = rng.random()
    if depth == 0 or roll < 0.2:
        return rng.choice(NAMES if rng.random() < 0.75 else ATOMS)
    first, second = some_expression(rng, depth - 1), some_expression(rng, depth - 1)
    if roll < 0.55:
        return f"{first} {rng.choice(OPERATORS)} {second}"
    if roll < 0.65:
        return f"{rng.choice(['-', '!', ''])}({first})"
    atom = rng.choice([*ATOMS, "c(1, 2)", "c('a', NA)", "c()"])
    rest = ["", "", f", {atom}", f", {second}, {atom}", f", {rng.choice(KEYWORDS)} = {atom}"]
    return f"{rng.choice(list(FUNCTIONS))}({first}{rng.choice(rest)})"


def mistyped(rng, text):
    if rng.random() < 0.85:
        return text
    place = rng.randrange(len(text))
    return text[:place] + rng.choice(["", *"()`'\"\\~,=.[{#\n\0²٣"]) + text[place + 1 :]


@pytest.mark.parametrize("seed", range(4))
def test_formulas(seed):
    rng, fitted = random.Random(seed), 0
    for _ in range(60):
        table, other = some_table(rng), some_table(rng)
        for _ in range(25):
            left = "y" if rng.random() < 0.8 else some_expression(rng, 1)
            formula = mistyped(rng, f"{left} ~ {some_expression(rng, rng.randint(1, 3))}")
            try:
                made = design(formula, table)
            except InputError:
                continue
            fitted += 1
            assert made.features.shape == (len(table) - made.dropped, len(made.names)), formula
            assert np.isfinite(made.features).all() and np.isfinite(made.y).all(), formula
            again = made.recipe.features(table.iloc[made.positions])
            np.testing.assert_allclose(again, made.features, atol=1e-9, err_msg=formula)
            with contextlib.suppress(InputError):
                assert made.recipe.features(other).shape == (len(other), len(made.names)), formula
                assert made.recipe.response(other).shape == (len(other),), formula
    assert fitted > 100


@pytest.mark.parametrize("seed", range(2))
def test_conditions(seed):
    rng, chosen = random.Random(seed), 0
    for _ in range(60):
        table = some_table(rng)
        for _ in range(25):
            sides = [some_expression(rng, rng.randint(0, 2)) for _ in range(2)]
            condition = mistyped(rng, f" {rng.choice(['<', '==', '!=', '%in%'])} ".join(sides))
            with contextlib.suppress(InputError):
                assert 0 < len(where(table, condition)) <= len(table), condition
                chosen += 1
    assert chosen > 50
