"""How the commands read --predict files, and that the options which they advise do work."""

import json
import re
import shlex
from pathlib import Path

import openpyxl
import pytest

from gdreg.cli import main

COMMAS = "x;y\n950,5;1901\n1.200;2400\n1.500,25;3000,5\n"  # y = 2x
POINTS = "x,y\n950.5,1901\n1200,2400\n1500.25,3000.5\n"
PER_CENT = "x,y\n5%,10\n10%,20\n30%,60\n"
CODES = "g,y\n" + "01,1\nA2,2\nNA,3\nEU,4\nTRUE,5\n" * 2


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The command's JSON, or its refusal. Each keyword is a file to write first."""
    monkeypatch.chdir(tmp_path)

    def run(*argv, **files):
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8")
        status = main([*argv, "--json"])
        out, err = capsys.readouterr()
        return err.rpartition("gdreg: ")[2] if status else json.loads(out)

    return run


def approx(values):
    return [value and pytest.approx(value, rel=1e-6) for value in values]


@pytest.mark.parametrize(
    ("data", "new", "expected"),
    [
        (COMMAS, "x\n1.200\n1.800\n", [2400, 3600]),
        (COMMAS, "1.200\n", [2400]),
        (COMMAS, "x\n1,5\n1,200\n", [3, 2.4]),
        (COMMAS, "z;x\na;1.200\n", [2400]),
        (COMMAS, "x\n1.200\n2.5\n", [2.4, 5]),
        (POINTS, "x\n1.200\n", [2.4]),
        (POINTS, 'x\n"1,200"\n$7\n', [2400, 14]),
        (PER_CENT, "x\n12%\n12\n", [24, 24]),
        (POINTS, 'x\n1\n""\n3\n', [2, None, 6]),
        (POINTS, "x\n\n1\n\n3\n", [None, 2, None, 6]),
        (POINTS, '""\n1\n""\n', [None, 2, None]),
        (POINTS, "z,x\n,\na,1\n,\n\nb,-\nc,3\n,\n", [None, 2, None, None, 6, None]),
        (POINTS, "x\n1\n2\n3\n4\n10\n", [2, 4, 6, 8, 20]),
        (POINTS, "z,x\na,1\n,\nb,\n", [2, None, None]),
        (POINTS, "x\nNA\n", [None]),
        (CODES, "g\n01\n", [1]),
        (CODES, "g\nNA\n?\n", [3, None]),
        (CODES, "g\nTRUE\n", [5]),
        ("g,y\na,1\nb,2\nNA,7\na,1\n", "g\nNA\nb\n", [None, 2]),
        ("paid,y\nTrue,1\nFalse,2\nTrue,1\n", "paid\nFALSE\n\ntrue\n", [2, None, 1]),
        ("my x,y\n1,2\n2,4\n4,8\n", "my x\n3\n", [6]),
    ],
)
def test_new_rows_are_read_as_the_data_was(run, data, new, expected):
    result = run("fit", "data", "--predict", "new", data=data, new=new)
    assert result["predictions"] == approx(expected)


@pytest.mark.parametrize(("data", "new"), [(COMMAS, "1,5\n2,5\n"), (POINTS, "1,200\n1,500\n")])
def test_new_numbers_with_commas_are_not_taken_for_two_columns(run, data, new):
    assert "could be one number" in run("fit", "data", "--predict", "new", data=data, new=new)
    assert len(run("fit", "data", "--predict", "new", new="x\n" + new)["predictions"]) == 2


def test_codes_for_missing_values_apply_to_new_rows(run):
    files = {"data": POINTS, "new": "x\n-999.0\nlost\n1\n"}
    result = run("fit", "data", "--predict", "new", "--missing=-999", "--missing=lost", **files)
    assert result["predictions"] == approx([None, None, 2])


@pytest.mark.parametrize(
    ("data", "new", "first", "second"),
    [
        (COMMAS, "z,x\na,1.200\n", 2.4, 2400),
        ("x;y\n1;2\n2;4\n4;8\n", "x\n1.200\n", 2.4, 2400),
        (POINTS, "z;x\na;1,200\n", 2.4, 2400),
        (POINTS, "x\n12%\n", 0.24, 24),
        (PER_CENT, "x\n0.12\n", 24, 0.24),
    ],
)
def test_a_new_cell_that_reads_two_ways_is_refused_with_both(run, data, new, first, second):
    message = run("fit", "data", "--predict", "new", data=data, new=new)
    cell = re.search("'(.*?)'", message)[1]
    spellings = re.findall(r"\d[\d.]*\d%?", message.partition("Write")[2])
    for spelling, expected in zip(spellings, [first, second], strict=True):
        result = run("fit", "data", "--predict", "new", new=new.replace(cell, spelling))
        assert result["predictions"] == approx([expected])


@pytest.mark.parametrize("style", ["0%", "0.0%", "General"])
def test_per_cent_after_a_spreadsheet(run, style):
    book = openpyxl.Workbook()
    for row in ["x", "y"], [0.05, 10], [0.1, 20], [0.3, 60]:
        book.active.append(row)
    for cell in book.active["A"][1:]:
        cell.number_format = style
    book.save("data.xlsx")
    result = run("fit", "data.xlsx", "--predict", "new", new="x\n12%\n0.2\n")
    if style == "General":
        assert "has no % sign in the data" in result
    else:
        assert result["predictions"] == approx([24, 40])


@pytest.mark.parametrize(
    ("data", "choice", "rows"),
    [
        ("g,x,y\na,1,2\nb,2,5\nTotal,3,7\n", 0, 3),
        ("g,x,y\na,1,2\n#b,2,5\nc,3,7\n", 0, 3),
        ("g,x,y\nOak,5,250,1\nElm,7,340,5\nAsh,8,100,2\n", 0, 3),
        ("House Prices\nx y\n1 2\n2 5\n3 6\n", 0, 3),
        ("x,y\n1,2\n-x,3\n2,5\n3,6\n", 0, 3),
        ("x,y\n1,2\n$ ?,3\n2,5\n3,6\n", 0, 3),
        ("x,y\n1,2\n1,3\n2,5\n2,4\nmany,6\nmany,8\n", 1, 6),
        ("x,y\nAA,2\nAa,3\nAA,5\nAa,4\n", 0, 4),
        ("x;y\n1.234;2\n2.345;3\n3.456;5\n", 1, 3),
    ],
)
def test_the_advised_option_lets_the_fit_go_on(run, data, choice, rows):
    message = run("summary", "data", "y ~ x", data=data)
    flags = shlex.split(re.findall(r"\((--.*?)\)", message)[choice])
    assert run("summary", "data", "y ~ x", *flags)["nobs"] == rows


@pytest.mark.parametrize(("choice", "formula"), [(0, "v ~ 1"), (1, "y ~ 1")])
def test_one_word_over_numbered_rows_is_settled_either_way(run, choice, formula):
    message = run("summary", "data", formula, data="v\n1 7\n2 2\n3 9\n")
    flags = shlex.split(re.findall(r"\((--.*?)\)", message)[choice])
    result = run("summary", "data", formula, *flags)
    assert result["coefficients"][0]["estimate"] == pytest.approx(6)


def test_text_in_the_last_column_gets_a_formula_that_works(run):
    message = run("summary", "data", data="my x,y,label\n1,2,a\n2,4,b\n4,8,c\n")
    formula = re.search('such as "(.*)"', message)[1]
    assert run("summary", "data", formula)["coefficients"][1]["estimate"] == pytest.approx(2)
