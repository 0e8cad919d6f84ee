"""Which lines are observations: not totals, comments or lists of names, and all the others."""

import itertools

import numpy as np
import pandas as pd
import pytest

from gdreg import InputError, lm, read_table

GOOD = "1,10\n2,21\n3,29\n4,42\n5,48\n"
TOWNS = "g,x,y\na,1,10\nb,2,21\nc,3,29\nd,4,42\n"


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("x,y\n" + GOOD + "Total,150\n", 7),
        ("x,y\n" + GOOD + "\nMean,30\n", 8),
        ("x,y\n" + GOOD + "\nSD,15.4\n", 8),
        ("x,y\n" + GOOD + "15,150\n", 7),
        ("x,y\n" + GOOD + ",150\n", 7),
        ("x,y\n" + GOOD + "Yhteensä,150\n", 7),
        (",x,y\na,1,2\nb,2,5\nTOTAL,3,7\n", 4),
        ("g,x,y\nAll towns,3,7\na,1,2\nb,2,5\n", 2),
        (TOWNS + "Average,2.5,25.5\n", 6),
        (TOWNS + "Total,2.5,103\n", 6),  # a mean, and a sum of numbers before they were rounded
    ],
)
def test_totals_stop_a_fit_unless_they_are_declared_data(save, content, line):
    with pytest.raises(InputError, match=f"Line {line} is a row of totals.*all_rows=True"):
        lm("y ~ 1", read_table(save(content)))
    mean = pd.read_csv(save(content))["y"].mean()
    assert lm("y ~ 1", read_table(save(content), all_rows=True)).theta == pytest.approx([mean])


def test_totals_under_other_columns_do_not(save):
    table = read_table(save("x,y,cost\n1,3,5\n2,5,6\n3,7,7\n4,9,8\n,,26\n"))
    assert lm("y ~ x", table).theta == pytest.approx([1, 2])
    with pytest.raises(InputError, match="totals"):
        lm("cost ~ 1", table)
    assert lm("cost ~ 1", table.iloc[:-1]).theta == pytest.approx([6.5])


@pytest.mark.parametrize("factors", [1, 2, 3, 4])
@pytest.mark.parametrize("last", [0, 1, -1])
def test_a_designed_experiment_is_read_whole(save, factors, last):
    runs = [*itertools.product([-1, 1], repeat=factors)] * 2 + [(last,) * factors] * 2
    frame = pd.DataFrame(runs, columns=list("abcd"[:factors])).assign(y=np.arange(len(runs)) % 5)
    for rows in frame, frame[:-1]:
        assert read_table(save(rows.to_csv(index=False))).equals(rows)


@pytest.mark.parametrize("comment", ["# c,3,700", "  # c,3,700", "## c,3,700", "% c,3,700"])
@pytest.mark.parametrize("above", [1, 500])
def test_a_commented_row_is_left_out(save, comment, above):
    path = save("g,x,y\n" + "a,1,2\n" * above + comment + "\nd,4,8\n")
    assert read_table(path)["y"].tolist() == [2] * above + [8]
    assert 700 in read_table(path, all_rows=True)["y"].tolist()


@pytest.mark.parametrize("cells", [["#1", "#2", "#3"], ["a", '"#b"', "c"], ["a", "#N/A", "c"]])
def test_a_first_cell_can_start_with_a_hash(save, cells):
    table = read_table(save("g,y\n" + "".join(f"{g},{i * 3 % 4}\n" for i, g in enumerate(cells))))
    assert table["y"].tolist() == [0, 3, 2]


def test_the_last_of_a_list_of_names_is_no_header(save):
    table = read_table(save("3 columns\n2 rows\nRun\nDose\nGrowth 2\n1 1.5 2\n2 3 4\n3 4 7\n"))
    assert table.to_dict("list") == {"x1": [1, 2, 3], "x2": [1.5, 3, 4], "y": [2, 4, 7]}


@pytest.mark.parametrize("sep", [" ", ",", "\t"])
@pytest.mark.parametrize("cells", [[7, 4, 9], ["red", "blue", "red"]])
def test_one_column_from_write_table(save, sep, cells):
    rows = "".join(f"'{i}'{sep}{cell!r}\n" for i, cell in enumerate(cells, 1))
    table = read_table(save(("'v'\n" + rows).replace("'", '"')))
    assert table.to_dict("list") == {"v": cells} and table.index.tolist() == [1, 2, 3]


@pytest.mark.parametrize("quoting", [0, 1])
@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("sep", [",", ";", "\t"])
def test_a_table_of_only_text(save, quoting, index, sep):
    remarks = ["seen in 2001 and later", "fine in 1999 too soon", "new in 2005 only here"]
    frame = pd.DataFrame({"group": list("aba"), "remark": remarks})
    table = read_table(save(frame.to_csv(sep=sep, index=index, quoting=quoting)))
    assert table.to_dict("list") == frame.to_dict("list")


def test_text_keeps_a_column_as_typed(save):
    table = read_table(save("zip,g,y\n01,AA,1\n1,Aa,2\nNA,AA,4\n01,Aa,8\n"), text=["zip", "g"])
    assert table["zip"].dropna().tolist() == ["01", "1", "01"]
    assert lm("y ~ zip + g", table).problem.names == ("(Intercept)", "zip1", "gAA")
    with pytest.raises(InputError, match="text names 'zap', but the columns are 'zip'"):
        read_table(save("zip,y\n1,2\n"), text="zap")


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("p,x\ne,x\np,b\n", {"header": False}, {"x1": ["p", "e", "p"], "y": ["x", "x", "b"]}),
        ("red\nblue\nred\n", {"header": False}, {"y": ["red", "blue", "red"]}),
        ("score\nann 7\nbob 4\n", {"header": 1}, {"score": [7, 4]}),
        ("colour\nann,red\nbob,blue\n", {"header": 1}, {"colour": ["red", "blue"]}),
        ("note\nin 2001 a\nin 1999 b\n", {"sep": "tab"}, {"note": ["in 2001 a", "in 1999 b"]}),
    ],
)
def test_a_doubtful_first_line_is_asked_about(save, content, options, expected):
    [(name, value)] = options.items()
    with pytest.raises(InputError, match=f"Line 1 could be names or data.*{name}={value!r}"):
        read_table(save(content))
    assert read_table(save(content), **options).to_dict("list") == expected


def test_many_rows_show_that_two_columns_are_not_one_number(save):
    frame = pd.DataFrame({"age": range(20, 50), "height": range(150, 180)})
    assert read_table(save(frame.to_csv(index_label=False))).equals(frame)


@pytest.mark.parametrize("name", ["All About Eve", "Max"])
def test_an_ordinary_last_row_is_no_total(save, name):
    assert not read_table(save(f"g,x,y\nUp,10,20\nJaws,12,40\nBig,9,10\n{name},25,50\n")).attrs
