"""fit, summary and explore, run in this process."""

import csv
import inspect
import io
import json
from pathlib import Path

import numpy as np
import pytest

import gdreg
from gdreg.cli import main
from gdreg.cli.options import COST_OPTIONS, DESCENT_OPTIONS

LINE = "x,y\n0,1\n1,3\n2,4\n3,8\n"  # y = 0.7 + 2.2 x


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save("line.csv", LINE)

    def run(*argv, status=0):
        got = main(argv)
        out, err = capsys.readouterr()
        assert got == status, err
        return out, err

    return run


def save(name, text):
    Path(name).write_text(text, encoding="utf-8")


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def rows_in(name):
    with open(name, encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))


def test_fit_prints_the_comparison(run):
    out, err = run("fit", "wine_red", "quality ~ alcohol")
    assert out.count("0.36084") == 2 and "agrees" in out
    assert err == "Read 1,599 rows and 12 columns from wine_red (bundled data).\n"


def test_standard_input_and_no_formula(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("0;1\n1;3\n2;4\n3;8\n"))
    out, err = run("fit", "-", "--json")
    assert strict_json(out)["theta"] == pytest.approx([0.7, 2.2])
    assert "standard input (separated by semicolons; no header" in err
    assert "the last column on the rest: y ~ ." in err


def test_a_file_wins_over_a_bundled_name(run):
    save("cars", LINE)
    assert strict_json(run("fit", "cars", "--json")[0])["rows"] == 4


def test_every_option_of_gradient_descent_is_there():
    assert set(inspect.signature(gdreg.gradient_descent).parameters) == {
        "X",
        "y",
        *DESCENT_OPTIONS,
        *COST_OPTIONS,
    }


def test_the_cost_and_the_method_reach_the_engine_and_the_printed_remedy_works(run):
    data = ["mtcars", "mpg ~ wt + hp"]
    options = "--ridge 3 --ridge-scaled --loss mse --weights carb --method adam --alpha 0.01"
    words = [*options.split(), "--steps", "20", "--start=-1e-5,0,0"]
    same = gdreg.gradient_descent(
        data[1], gdreg.load("mtcars"), ridge=3, ridge_scaled=True, loss="mse", weights="carb",
        method="adam", alpha=0.01, steps=20, start=[-1e-5, 0, 0],
    )  # fmt: skip
    result = strict_json(run("fit", *data, *words, "--json")[0])
    assert [*result["theta"], result["cost"]] == pytest.approx([*same.theta, same.costs[-1]])
    remedy = run("fit", *data, *words)[0].partition("Descent options for that:")[2].split()
    followed = strict_json(run("fit", *data, *remedy, "--json")[0])
    assert followed["agrees"] and (followed["method"], followed["ridge"]) == ("adam", 3)


def test_options_reach_the_engine(run):
    options = [
        "--alpha",
        "0.1",
        "--steps",
        "1",
        "--start",
        "-1",
        "2",
        "--no-scale",
        "--no-shortcuts",
        "--json",
    ]
    # The errors at the start are -2, -2, -1, -3, so the gradient is (-2, -3.25).
    assert strict_json(run("fit", "line.csv", *options)[0])["theta"] == pytest.approx([-0.8, 2.325])
    options = [
        "--batch-size",
        "2",
        "--epochs",
        "3",
        "--momentum",
        "0.5",
        "--seed",
        "4",
        "--no-intercept",
        "--json",
    ]
    same = gdreg.gradient_descent(
        [0, 1, 2, 3], [1, 3, 4, 8], batch_size=2, epochs=3, momentum=0.5, seed=4, intercept=False
    )
    assert strict_json(run("fit", "line.csv", *options)[0])["theta"] == pytest.approx(same.theta)


def test_reading_options_and_a_formula_after_them(run):
    save("odd.txt", "2019:2020\n0:1\n1,0:3\n2:4\n3:8\n-9:5\n")
    options = [
        "--sep",
        ":",
        "--decimal",
        ",",
        "--header",
        "yes",
        "--missing",
        "-9",
        "--encoding",
        "cp1252",
        "--json",
    ]
    result = strict_json(run("fit", "odd.txt", *options, "`2020` ~ `2019`")[0])
    assert result["theta"] == pytest.approx([0.7, 2.2]) and result["dropped"] == 1


@pytest.mark.parametrize(
    "options", ["--alpha 1e-6 --steps 9", "--alpha 5 --epochs 9", "--batch-size 1 --epochs 2"]
)
def test_the_printed_options_lead_to_a_good_fit(run, capsys, options):
    main(["fit", "cars", *options.split()])
    words = capsys.readouterr().out.split("Descent options for that: ")[1].split()
    result = strict_json(run("fit", "cars", "--json", *(w for w in words if w != "none"))[0])
    assert result["cost"] < 1.01 * result["least_cost"]


def test_a_diverged_run_exits_1_says_so_once_and_predicts_nothing(run):
    options = ["fit", "line.csv", "--alpha", "9", "--predict", "line.csv", "--history", "h.csv"]
    out, err = run(*options, status=1)
    assert (out + err).lower().count("diverged") == 1 and "predicted" not in out
    assert len(rows_in("h.csv")) > 2
    result = strict_json(run(*options, "--json", status=1)[0])
    assert result["status"] == "diverged" and result["predictions"] is None


def test_history(run):
    run("fit", "line.csv", "--alpha", "0.1", "--steps", "3", "--history", "h.csv")
    header, first, *rest = rows_in("h.csv")
    assert header == ["step", "passes", "cost", "(Intercept)", "x"]
    assert float(first[2]) == pytest.approx(90 / 8) and len(rest) == 3


@pytest.mark.parametrize("new", ["z,x\na,10\nb,\nc,0\n", "10\nNA\n0\n", "10,1\nNA,1\n0,1\n"])
def test_predict(run, new):
    save("new.csv", new)
    result = strict_json(run("fit", "line.csv", "--predict", "new.csv", "--json")[0])
    assert result["predictions"] == [pytest.approx(22.7), None, pytest.approx(0.7)]
    assert run("fit", "line.csv", "--predict", "new.csv")[0].split()[-6:] == (
        ["0", "22.7", "1", "NA", "2", "0.7"]
    )


def test_new_rows_with_no_header_are_not_matched_by_guess(run):
    save("new.csv", "3,110\n")
    _, err = run("fit", "mtcars", "mpg ~ wt + hp", "--predict", "new.csv", status=2)
    assert "new.csv: It has no header" in err


def test_held_out_scores(run):
    train, test = gdreg.train_test_split(gdreg.load("cars"), 0.2, 3)
    errors = test["dist"] - np.polyval(np.polyfit(train["speed"], train["dist"], 1), test["speed"])
    result = strict_json(run("fit", "cars", "--test-fraction", ".2", "--seed", "3", "--json")[0])
    assert (result["rows"], result["test"]["rows"]) == (40, 10)
    assert result["test"]["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    explained = 1 - np.mean(errors**2) / np.var(test["dist"])
    assert result["test"]["r_squared"] == pytest.approx(explained)
    assert f"R-squared {explained:.4g}" in run("fit", "cars", "--test-fraction=.2", "--seed=3")[0]


def test_summary_has_the_figures_of_r(run):
    out, _ = run("summary", "cars", "dist ~ speed")
    assert "15.38 on 48 degrees of freedom" in out and "3.9324" in out


def test_summary_with_where_and_weights(run):
    save("w.csv", "x,y,w\n0,1,1\n1,3,1\n2,4,1\n3,8,1\n4,99,0\n5,6o,1\n")
    out, _ = run("summary", "w.csv", "y ~ x", "--where", "x < 5", "--weights", "w", "--json")
    result = strict_json(out)
    assert [row["estimate"] for row in result["coefficients"]] == pytest.approx([0.7, 2.2])
    assert result["nobs"] == 4


def test_undefined_numbers_are_null(run):
    save("two.csv", "x,y\n1,2\n2,5\n")
    result = strict_json(run("summary", "two.csv", "--json")[0])
    assert result["sigma"] is None and result["coefficients"][1]["p.value"] is None


def test_text_in_a_written_csv_is_not_a_formula(run):
    save("d.csv", ",=x,y,note\n=a,-1,1,@b\nb,1,3,+c\nc,2,4,-d\nd,3,8,fine\n")
    run("summary", "d.csv", "y ~ `=x`", "--augment", "rows.csv")
    header, first, *rest = rows_in("rows.csv")
    assert header[:5] == ["", "'=x", "y", "note", ".fitted"]
    assert first[:4] == ["'=a", "-1", "1", "'@b"]
    assert [row[3] for row in rest] == ["'+c", "'-d", "fine"]


@pytest.mark.parametrize(
    ("argv", "start"),
    [
        ("fit cars --plot out.png", b"\x89PNG"),
        ("summary cars --plot out.pdf", b"%PDF"),
        ("explore cars dist~speed -o out.html", b"<!"),
    ],
)
def test_figures_and_page(run, argv, start):
    name = argv.split()[-1]
    assert f"Wrote {name}." in run(*argv.split())[1]
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ("fit wine", "no file 'wine'. The bundled data sets are"),
        ("fit y~x line.csv", "DATA comes first"),
        ("fit line.csv y ~ x", "Put the formula in quotes"),
        ("fit line.csv y~z --history out.csv", "no column 'z'"),
        ("fit line.csv --alpha -1", "alpha"),
        ("fit line.csv --start a", "--start takes a number"),
        ("fit line.csv --test-fraction 30", "--test-fraction must be"),
        ("fit line.csv --where x>9", "None of the 4 rows"),
        ("fit line.csv --history ./line.csv", "it is the input"),
        ("fit cars --predict line.csv --history line.csv", "it is the input"),
        ("fit line.csv --plot out", "must end in .png"),
        ("fit line.csv --plot no/out.png", "no folder"),
        ("fit line.csv --predict cars --history out.csv", "cars: The table has no column 'x'"),
        ("summary line.csv --augment line.csv", "it is the input"),
        ("summary line.csv --weights x", "needs a formula"),
        ("explore line.csv -o line.csv", "it is the input"),
    ],
)
def test_bad_input_is_one_message_and_nothing_is_written(run, argv, message):
    out, err = run(*argv.split(), status=2)
    assert not out and err.count("gdreg: ") == 1 and message in err
    assert [path.name for path in Path().iterdir()] == ["line.csv"]
    assert Path("line.csv").read_text(encoding="utf-8") == LINE


def test_the_input_under_another_name_is_not_overwritten(run, monkeypatch):
    Path("link.csv").hardlink_to("line.csv")
    assert "it is the input" in run("fit", "line.csv", "--history", "link.csv", status=2)[1]
    with open("line.csv", encoding="utf-8") as stream:
        monkeypatch.setattr("sys.stdin", stream)
        assert "it is the input" in run("fit", "-", "--history", "line.csv", status=2)[1]


def test_ctrl_c_while_writing_is_quiet_and_keeps_the_old_file(run, monkeypatch):
    def interrupted(table, path, **options):
        path.write_bytes(b"half")
        raise KeyboardInterrupt

    save("h.csv", "old")
    monkeypatch.setattr("pandas.DataFrame.to_csv", interrupted)
    out, err = run("fit", "line.csv", "y ~ x", "--history", "h.csv", status=130)
    assert not out and err.count("\n") == 1
    assert rows_in("h.csv") == [["old"]] and len(list(Path().iterdir())) == 2
