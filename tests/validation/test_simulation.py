import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from gdreg import InputError, simulate


@pytest.mark.parametrize("correlation", [0, 0.8, -0.45])
def test_the_table_has_the_stated_line_noise_and_correlation(correlation):
    table = simulate(40_000, [4, 3, -2, 0], noise=0.5, correlation=correlation)
    fit = smf.ols("y ~ x1 + x2 + x3", table).fit()
    assert (abs(fit.params - [4, 3, -2, 0]) < 4 * fit.bse).all()
    assert fit.scale == pytest.approx(0.25, rel=0.03)
    wanted = np.where(np.eye(3), 1, correlation)
    np.testing.assert_allclose(table[["x1", "x2", "x3"]].cov(), wanted, atol=0.03)


def test_without_noise_the_line_is_exact():
    table = simulate(5, [1, 2], noise=0)
    assert table["y"].equals(1 + 2 * table["x1"])


def test_a_seed_keeps_its_table_to_the_last_digit():
    """Keys that instructors have made depend on these values."""
    table = simulate(2, [4, 3, -2], correlation=0.5, seed="zm1234")
    assert table.to_numpy().tolist() == [
        [-0.16946941734251392, 0.12997230155133999, 1.4960082548697782],
        [-0.5404821883389319, 0.235643765479655, 2.399352444023894],
    ]


@pytest.mark.parametrize(
    ("one", "other"), [("zm1234", " ZM1234\n"), ("004711", 4711), ("Zoë", "Zoe\u0308"), (7.0, "7")]
)
def test_an_id_gives_one_table_however_it_is_typed(one, other):
    pd.testing.assert_frame_equal(simulate(3, [1, 2], seed=one), simulate(3, [1, 2], seed=other))


def test_each_student_has_their_own_table():
    assert len({simulate(1, [0, 1], seed=f"s{i}")["y"][0] for i in range(200)}) == 200


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"rows": 0}, "rows"),
        ({"rows": 10**10}, "GB"),
        ({"theta": [1]}, "a slope"),
        ({"theta": "abc"}, "a slope"),
        ({"theta": [1, np.nan]}, "finite"),
        ({"noise": -1}, "noise"),
        ({"correlation": -0.5}, "above -0.5"),
        ({"seed": " "}, "empty"),
        ({"seed": None}, "seed"),
    ],
)
def test_bad_options_are_refused(options, phrase):
    with pytest.raises(InputError, match=phrase):
        simulate(**{"rows": 5, "theta": [1, 2, 3, 4]} | options)
