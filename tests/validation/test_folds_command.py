"""gdreg fit --folds."""

import json

import pytest

import gdreg
from gdreg.cli import main


@pytest.mark.parametrize("folds", [4, "loo"])
def test_the_command_validates_the_same_objective(folds, capsys):
    options = "--ridge 3 --ridge-scaled --weights qsec --no-intercept --seed 5 --json"
    assert main(["fit", "mtcars", "mpg ~ wt + hp", "--folds", str(folds), *options.split()]) == 0
    scores = json.loads(capsys.readouterr().out)["validation"]
    expected = gdreg.cross_validate(
        "mpg ~ wt + hp", gdreg.load("mtcars"), folds, 5, 3, ridge_scaled=True, weights="qsec",
        intercept=False,
    )  # fmt: skip
    assert scores["folds"] == expected.folds
    for name in ("train_mse", "test_mse", "std_error"):
        assert scores[name] == expected.best[name]


def test_rows_held_out_by_test_fraction_are_in_no_fold(capsys):
    assert main(["fit", "cars", "--folds", "loo", "--test-fraction", "0.2"]) == 0
    assert "in 40 folds" in capsys.readouterr().out


def test_a_refusal_writes_nothing(tmp_path, capsys):
    history = tmp_path / "costs.csv"
    assert main(["fit", "cars", "--folds", "51", "--history", str(history)]) == 2
    assert "51 folds need 51 rows" in capsys.readouterr().err and not history.exists()
    with pytest.raises(SystemExit):
        main(["fit", "cars", "--folds", "1"])
