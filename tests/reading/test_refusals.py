"""What cannot be read one way only is refused, with the line, the cell and the remedy."""

import gzip
import io

import pytest

from gdreg import InputError, lm, read_table
from gdreg.data.reading import source
from gdreg.data.trouble import refuse_trouble

GOOD = "1,10\n2,21\n3,29\n4,42\n5,48\n"
LONG = GOOD * 100  # longer than the sample that the shape is judged by


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('"x,""y"""\n"1,""2"""\n', "Each line is one quoted cell"),
        ("g,x,y\nOak,5,250,000\nElm,7,340,500\n", "250,000 is one number, with a thousands"),
        ("id,x,y\n1,5.5,250,000\n2,7,340,500\n", "250,000 is one number"),
        ("g,x,y\nOak,250,000,5\nElm,950,7\nAsh,340,500,6\nFir,1,500,2\n", "250,000 is one"),
        ("g,x,y\nOak,5,2,5\nElm,7,3,25\n", "decimal comma"),
        ("x,y\n50,250,000\n70,340,500\n", "cell too many.*thousands"),
        ("x,y\n50,1,250,000\n70,2,340,500\n", "2 names.*thousands"),
        ("#b,700\na,1\nc,3\n", "Line 1 could be a comment or data"),
        ("g,y\na,1\n#b,700\nc,3\n", "Line 3 could be a comment or data"),
        ("Run\nDose\nMean Growth Rate\n1 1.5 2\n2 3 4\n", "Line 3 could be names or data"),
        ("Run\nDose\nGrowth Rate\n7 1.5 2\n9 3 4\n", "Line 3 could be names or data"),
        ('"x,y"\n"1,2"\n"3,4"\n', "Each line is one quoted cell"),
        ("town,2019\nA,2\nB,4\n", "Line 1 could be names or data"),
        ("Oak,1850,1860\nElm,1900,2400\nAsh,950,700\n", "Line 1 could be names or data"),
        ("id,x,y\n" + "".join(f"{i},5,{i},{i % 10}50\n" for i in range(1, 40)), "is one number"),
        ("x,y\ncm,kg\n" + GOOD, "Line 2 has 'cm'.*units"),
        ("body height,body mass\n(cm),(kg)\n" + GOOD, r"Line 2 has '\(cm\)'.*units"),
        ("a,b\nx,y\n" + GOOD, "header=2"),
        ("x,y\n" + GOOD + "6\n", "Line 7 has only 1 of the 2 cells: '6'"),
        ("x,y\n6\n" + GOOD, "Line 2 has only 1"),
        ("x,y\n6,7,8\n" + GOOD, "Line 2 has a cell too many, '8'"),
        ("x,y\n" + GOOD + "6,7,8\n" + GOOD, "Line 7 has a cell too many, '8'"),
        ("x,y\n" + LONG + "6,7,8\n", "Line 502 has a cell too many, '8'"),
        ("x,y\n" + LONG + "6\n7,\n", "Line 502 has only 1"),
        ("x,y,\n" + GOOD.replace("\n", ",\n") + "6,7,8\n", "Line 7 has a cell too many, '8'"),
        ('g,x,y\n"a,b",1,2\nc,3\nd,4,5\ne,6,7\n', "Line 3 has only 2"),
        ("x y\n1 2\n3\n4 5\n6 7\n", "Line 3 has only 1"),
        ("6,7,8\n" + GOOD, "Line 1 has a cell too many"),
        ("x,y\n1,5,2\n1,7,3\n2,5,4\n", "Line 2 has a cell too many"),
        ("x\n1,5\n2,5\n3,5\n", "Line 2 has a cell too many"),
        ("a,b,c\n" + GOOD, "Line 1 has 3 names, but line 2 has 2 cells"),
        ('g,y\n"a,1\nb,2\n"c",3\nd,4\n', "Line 2 has a quotation mark that is not closed"),
        ("x,y\n" + LONG + '"6,7\n8,9\n', "Line 502 has a quotation mark that is not closed"),
        ("2019,2020\n" + GOOD, "Line 1 could be names or data.*header=1"),
        ("0,1\n1.5,2.5\n3.5,4.5\n", "Line 1 could be names or data"),
        ("1o,5\n" + GOOD, "Line 1 could be names or data"),
        ("", "empty"),
        ("\n ,\n", "empty"),
        ("x,y\n", "no rows of data"),
        ('{"x": [1, 2]}', "JSON"),
        ("<!DOCTYPE html>\n<p>1,2</p>", "HTML"),
        (b"%PDF-1.4\n\xe2\xe3", "PDF"),
        (gzip.compress(b"x,y\n1,2\n", mtime=0), "compressed"),
        (bytes(range(256)) * 9, "not text in UTF-8"),
        (b"x,y\n1,2\x005\n", "holds a zero byte"),
        (b"PK\x03\x04 cut short", "not a spreadsheet that can be opened"),
        (",".join(["1"] * 10_001), "limit of 10,000 columns"),
        ("x" * 1_100_000, "limit of 1,000,000 characters"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_whole_file_is_refused(save, content, message):
    with pytest.raises(InputError, match=f"data.csv: .*{message}"):
        read_table(save(content))


def with_column(*cells, sep=",", above=""):
    rows = [sep.join([cell, str(i), str(i * i)]) for i, cell in enumerate(cells)]
    return above + "\n".join([sep.join("zxy"), *rows])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_column("1.5", "2.o", "3", "4"), "Line 3, column 'z': '2.o' is not a number"),
        (with_column("1o", "2", "3", "4"), "Line 2, column 'z': '1o'"),
        (with_column("9", "13+", "18", "23"), r"Line 3, column 'z': '13\+'"),
        (with_column("1", "2", "#DIV/0!", "4", above="Title\n\n"), "Line 6.*#DIV/0!"),
        (with_column(*["7"] * 300_000, "seven"), "Line 300002.*'seven'"),
        (with_column("1.5", "2.5", '"3,5"', "4"), "Line 4.*'3,5'.*decimal mark"),
        (with_column("5%", "6%", "0.07", "8%"), "Line 4.*'0.07'.*same unit"),
        (with_column("$5", "$6", "€7", "$8"), "Line 4.*same unit"),
        (with_column("5 mm", "6 mm", "7 mm", "8 mm"), "with a unit .'5 mm'"),
        (with_column("Male", "female", "male", "female"), r"Line 4.*'male' and 'Male' \(line 2"),
        (with_column('"a\nb"', "c", "C", "c"), r"Line 5.*'C' and 'c' \(line 4"),
        (with_column('"1,234"', '"2,345"', '"3,456"'), "Line 2.*1234 or 1.234.*decimal="),
        (with_column("1.234", "2.345", "3.456", sep=";"), "Line 2.*1.234 or 1234"),
        (with_column("950", "1.200", "3.456", sep="\t"), "Line 3.*1.2 or 1200"),
        ("z\tx\ty\n1.234\t1,5\t2.5\n2.345\t2,5\t3\n3.456\t4\t1\n", "Line 2.*1.234 or 1234"),
        ("z,x,y\n" + "1.234,1,2\n" * 500 + '2.345,"2,5",3\n', "Line 2.*1.234 or 1234"),
        ("z;x;y\n5.293;$1,000,000;2\n4.950;$5;3\n1.200;$7;1\n", "Line 2.*5.293 or 5293"),
        ("z,x,z,y\n1,2,3,4\n2,3,5,1\n4,1,1,1\n", "Line 1 gives the name 'z' to columns 1 and 3"),
    ],
    ids=lambda value: ascii(value[:40]),
)
def test_trouble_blocks_only_the_models_that_use_the_column(save, content, message):
    table = read_table(save(content))
    assert lm("y ~ x", table).glance()["nobs"][0] == len(table)
    for formula in "y ~ z", "y ~ .":
        with pytest.raises(InputError, match=message):
            lm(formula, table)


def test_trouble_ends_when_the_cell_is_fixed_or_left_out(save):
    table = read_table(save("x,y\n1,3\n2,5\n3o,7\n4,9\n5x,11\n6,13\n"))
    with pytest.raises(InputError, match=r"Line 6.*'5x'"):
        refuse_trouble(table.drop(index=2), ["x"])
    assert lm("y ~ x", table.drop(index=[2, 4])).theta == pytest.approx([1, 2])
    table.loc[[2, 4], "x"] = [3, 5]
    assert lm("y ~ x", table).theta == pytest.approx([1, 2])


@pytest.mark.parametrize(
    "options",
    [
        {"sep": "ab"}, {"sep": 1}, {"decimal": ";"}, {"header": 0}, {"header": "yes"},
        {"encoding": "nope"}, {"encoding": 8}, {"sheet": "One"}, {"missing": [None]},
    ],
)  # fmt: skip
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        read_table(io.BytesIO(b"x,y\n1,2\n"), **options)


def test_sources_that_cannot_be_read(save, tmp_path, monkeypatch):
    for given, message in (tmp_path / "no.csv", "No such file"), (tmp_path, "folder"), (3, "path"):
        with pytest.raises(InputError, match=message):
            read_table(given)
    with pytest.raises(InputError, match="Line 2 is not utf-8"):
        read_table(save("x\né\n", "cp1252"), encoding="utf-8")
    monkeypatch.setattr(source, "SIZE_LIMIT", 10)
    for given in save(GOOD), io.StringIO(GOOD):
        with pytest.raises(InputError, match="limit"):
            read_table(given)


def test_a_zero_byte_in_text_of_a_given_encoding_is_located(save):
    with pytest.raises(InputError, match="Line 2 holds a zero byte"):
        read_table(save(b"x,y\n1,2\x005\n"), encoding="cp1252")
