"""Formulas and conditions that R would take in a sense that nobody means."""

import datetime
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gdreg import InputError
from gdreg.data.formula import design, where

TABLE = pd.DataFrame(
    {
        "y": [2.0, 5, 10, 17],
        "x": [1, 2, 3, 4],
        "paid": [True, False, True, False],
        "g": ["a", "b", "a", "c"],
        "day": ["2024-01-05", "2024-01-06", "2024-02-01", "2024-03-01"],
        "my x": [1200, 3, 1, 0],
    }
)


@pytest.mark.parametrize(
    ("term", "power"),
    [
        ("x^2", TABLE.x**2), ("x**3", TABLE.x**3), ("x * x", TABLE.x**2), ("x:x:x", TABLE.x**3),
        ("log(x)^2", np.log(TABLE.x) ** 2), ("(x - 1)^2", (TABLE.x - 1) ** 2),
        ("(x - mean(x))^2", (TABLE.x - 2.5) ** 2),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_a_bare_power_is_refused_with_the_term_that_was_meant(term, power):
    with pytest.raises(InputError, match="with itself") as refusal:
        design(f"y ~ x + {term}", TABLE)
    meant = re.search(r"write (.*)\.", str(refusal.value))[1]
    np.testing.assert_allclose(design(f"y ~ x + {meant}", TABLE).features[:, 1], power)


def test_crossing_several_terms_stays():
    assert design("y ~ (x + paid)^2", TABLE).names == ("x", "paidTRUE", "x:paidTRUE")
    for crossed in "x * (x + paid)", "(x + paid) * (x + paid)", ". * x", ". * .":
        names = design(f"y ~ {crossed}", TABLE[["y", "x", "paid"]]).names
        assert names == ("x", "paidTRUE", "x:paidTRUE")
    assert design("y ~ .^2", TABLE[["y", "x"]]).names == ("x",)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("paid != 'True'", [1, 3]), ("'false' == paid", [1, 3]), ("paid %in% c('True')", [0, 2]),
        ("x != '01'", [1, 2, 3]), ("x %in% c('01', '2.0', 4)", [0, 1, 3]),
        ("g %in% c('a', 'absent')", [0, 2]), ("g != 'absent'", [0, 1, 2, 3]),
        ("Q('my x') > 2 & g == 'a'", [0]),
    ],
)  # fmt: skip
def test_a_typed_value_matches_the_cell_that_it_became(condition, rows):
    assert where(TABLE, condition).index.tolist() == rows


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("x != '12%'", "holds numbers, such as 1 in row 0"),
        ("!x %in% c('$2')", "holds numbers"),
        ("`my x` != '1.200'", "holds numbers"),
        ("`my x` != '1,200'", "holds numbers"),
        ("x != 'NA'", r"is.na\(x\)"),
        ("paid != 'yes'", "Write TRUE or FALSE"),
        ("g != 'A'", "Did you mean 'a'"),
        ("g != 'a '", "Did you mean 'a'"),
        ("factor(x) != '01'", "Did you mean '1'"),
        ("g != TRUE", "can never be TRUE"),
        ("day != 2024-01-05", "single quotes"),
        ("day != '05/01/2024'", "such as '2024-01-05'"),
    ],
)
def test_or_is_refused(condition, message):
    with pytest.raises(InputError, match=message):
        where(TABLE, condition)


def test_thousands_of_names_in_a_list():
    names = pd.Series([f"p{i}" for i in range(30_000)])
    condition = f"name %in% c({', '.join(map(repr, names[::10]))})"
    assert where({"name": names}, condition).index.tolist() == list(range(0, 30_000, 10))


def test_q_is_the_same_as_backticks():
    assert design("y ~ log1p(Q('my x'))", TABLE).names == ("log1p(`my x`)",)


@pytest.mark.parametrize(
    "layout",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%m/%d/%Y %H:%M"],
)
def test_the_advice_on_dates_gives_the_days(layout):
    table = TABLE.assign(day=pd.to_datetime([0, 12, 45, 400], unit="D").strftime(layout))
    with pytest.raises(InputError, match="dates as text") as refusal:
        design("y ~ day", table)
    term = re.search(r"Write (as.numeric.*\)) for", str(refusal.value))[1]
    assert design(f"y ~ {term}", table).features[:, 0].tolist() == [0, 12, 45, 400]


def test_dates_that_read_two_ways_get_both_layouts():
    with pytest.raises(InputError, match=r"'%d/%m/%Y'.. if the day comes first, or .*'%m/%d/%Y'"):
        design("y ~ day", TABLE.assign(day=["1/2/2024", "3/4/2024"] * 2))


# These span the night when clocks in New York went back.
TIMES = pd.to_datetime(["2024-11-03 02:30", "2024-11-03 05:30", "2024-11-03 06:30"], utc=True)
EASTERN = pd.DataFrame({"y": [1, 2, 4], "t": TIMES.tz_convert("America/New_York")})


@pytest.mark.parametrize(
    "term", ["as.numeric(t)", "as.numeric(as.Date(t))", "I(t < '2024-11-03')", "factor(as.Date(t))"]
)
@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo", datetime.timezone(datetime.timedelta(0.25))])
def test_one_instant_gives_one_prediction_in_any_zone(term, zone):
    made = design(f"y ~ {term}", EASTERN)
    assert np.ptp(made.features) > 0
    np.testing.assert_array_equal(
        made.recipe.features({"t": TIMES.tz_convert(zone)}), made.features
    )


def test_times_are_counted_as_they_passed():
    hours = design("y ~ as.numeric(t)", EASTERN).features[:, 0] * 24
    np.testing.assert_allclose(np.diff(hours), [3, 1])
    both = EASTERN.assign(u=TIMES.tz_convert("Asia/Tokyo"))
    assert design("y ~ I(t - u)", both).features.tolist() == [[0]] * 3
    assert where(both, "u >= '2024-11-03 06:00+00:00'").index.tolist() == [2]


def test_a_time_with_no_zone_is_not_guessed_at():
    naive = EASTERN.assign(t=EASTERN.t.dt.tz_localize(None))
    with pytest.raises(InputError, match="America/New_York in the fit, but the new rows have none"):
        design("y ~ as.numeric(t)", EASTERN).recipe.features(naive)
    with pytest.raises(InputError, match="no time zone in the fit"):
        design("y ~ as.numeric(t)", naive).recipe.features(EASTERN)


def test_a_recipe_stored_with_no_zone_goes_by_the_clock_as_its_fit_did():
    recipe = design("y ~ as.numeric(t)", EASTERN).recipe
    stored = replace(recipe, learned={"t": ("date", ())})
    np.testing.assert_allclose(np.diff(stored.features(EASTERN)[:, 0]) * 24, [3, 0], atol=1e-9)
