"""Every ordinary way of saving a table reads as the clean file does."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

from gdreg import InputError, read_table
from gdreg.data.reading import Options, read

CLEAN = {"area": [54.5, 71.25, 1200.0, 33.0], "rooms": [2, 3, 9, 1], "price": [10, 20, 95, -7]}
ROWS = [["area", "rooms", "price"], ["54.5", "2", "10"], ["71.25", "3", "20"]]
ROWS += [["1200", "9", "95"], ["33", "1", "-7"]]


def text(sep=",", end="\n", rows=ROWS):
    return "".join(sep.join(row) + end for row in rows)


def cells(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


CSV = text()
SAME = {
    **{f"sep {sep!r}": text(sep) for sep in [",", ";", "\t", "|", " ", "   ", ", ", " | ", ",\t"]},
    "aligned": "".join("".join(cell.rjust(8) for cell in row) + "  \n" for row in ROWS),
    "several tabs": CSV.replace(",", "\t").replace("33\t", "33\t\t"),
    "sep line": "sep=;\n" + text(";"),
    "unusual sep line": '"sep=:"\r\n' + text(":"),
    "crlf": text(end="\r\n"),
    "cr": text(end="\r"),
    "cr cr lf": text(end="\r\r\n"),
    "mixed ends": CSV.replace("\n", "\r\n", 2),
    "no final end": CSV.rstrip(),
    "dos end": CSV + "\x1a",
    "title": "House prices\n" + CSV,
    "title and gap": "House prices, Leeds, spring, 2020\n\n" + CSV,
    "title of equal width": "House prices, Leeds, all wards\n" + CSV,
    "padded titles": "House prices,,\nSource: a survey,,\n,,\n" + CSV,
    "year as title": "2020,,\n" + CSV,
    "export details": "Exported,2020-01-05\nRows,4\nBy,admin\n\n" + CSV,
    "padded details": "Exported,2020-01-05,\nRows,4,\n,,\n" + CSV,
    "details with numbers": "Rows,4,\nYear,2020,\nSeed,3,\n" + CSV,
    "group names": "Size,,Money\n" + CSV,
    "title over spaces": "House prices in Leeds\n" + text(" "),
    "two titles over spaces": "Prices in Leeds\nFrom the survey of the year\n" + text("  "),
    "a source over spaces": "Source: city council\n" + text(" "),
    "a sentence over spaces": "House prices today\n" + text(" "),
    "rule": CSV.replace("price\n", "price\n----------\n") + "==========\n",
    "markdown": ("|" + text("|", "|\n|")[:-1]).replace("price|\n", "price|\n|---|---:|---|\n"),
    "footnote with a year": text(" ") + "\nSource: the survey of 2019\n",
    "comments": "# one, two, three\n# 4,5,6\n" + CSV,
    "many comments": "# a remark\n" * 500 + CSV,
    "savetxt": "# " + text(" "),
    "comment inside": CSV.replace("33,", "# checked\n33,"),
    "footnote": CSV + "\nSource: a survey\n",
    "padded footnote": CSV + ",,\nSource: a survey,,\n",
    "code fence": "```csv\n" + CSV + "```\n",
    "bars at both ends": "|" + text("|", "|\n|")[:-1],
    "spaces and tabs": "area  rooms price\n" + "".join("{}  {}\t{}\n".format(*r) for r in ROWS[1:]),
    "row commented out": CSV.replace("33,", "# 5,6,700\n33,"),
    "first row commented out": CSV.replace("54.5,", "# 5,6,700\n54.5,"),
    "empty rows": "\n\n" + text(end="\n\n") + "  \n,,\n",
    "empty columns": "".join(f",,{row[0]},,{row[1]},{row[2]},,\n" for row in ROWS),
    "trailing separator": text(end=",\n"),
    "trailing separator on data": "area,rooms,price\n" + text(end=",\n", rows=ROWS[1:]),
    "trailing separator on header": CSV.replace("price", "price,"),
    "trailing separator once": CSV.replace("95", "95,,"),
    "spaces around": " " + text(" , ", " \n ").rstrip(" "),
    "all quoted": '"' + text('","', '"\n"')[:-1],
    "decimal commas": text(";").replace(".", ","),
    "decimal commas, tabs": text("\t").replace(".", ","),
    "decimal commas, spaces": text(" ").replace(".", ","),
    "decimal commas, quoted": CSV.replace("54.5", '"54,5"').replace("71.25", '"71,25"'),
    "thousands comma": CSV.replace("1200", '"1,200"'),
    "thousands point": text(";").replace(".", ",").replace("1200", "1.200,0"),
    **{f"thousands {m!r}": CSV.replace("1200", f"1{m}200") for m in " '\u00a0\u202f"},
    "dollars": CSV.replace(",10\n", ",$10\n").replace(",20\n", ",$ 20.00\n").replace("-7", "-$7"),
    "accounting": CSV.replace(",10\n", ",$10\n").replace("-7", "($7)"),
    "euros": text(";", " €\n").replace("price €", "price"),
    "per cent": text(end="%\n").replace("price%", "price"),
    "true minus": CSV.replace("-7", "\u22127"),
    "exponents": CSV.replace("1200", "1.2E+03").replace("54.5", "5.45D+01"),
}  # fmt: skip


@pytest.mark.parametrize("form", SAME)
def test_reads_as_the_clean_file(save, form):
    table = read_table(save(SAME[form]))
    assert cells(table) == CLEAN
    assert table.index.tolist() == [0, 1, 2, 3]
    assert table["area"].dtype == float and not table.attrs


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows", [2, 60_000])
def test_encodings_even_when_the_only_accent_comes_last(save, encoding, rows):
    table = read_table(save("x,town\n" + "1.5,Bern\n" * rows + "2,Zürich\n", encoding))
    assert list(table) == ["x", "town"] and table["town"].iloc[-1] == "Zürich"


def test_other_encodings_by_name(save):
    assert list(read_table(save("рост,вес\n1,2\n", "cp1251"), encoding="cp1251")) == ["рост", "вес"]


def test_open_files_and_odd_names(save):
    for source in io.StringIO(CSV), io.BytesIO(CSV.encode()), str(save(CSV, name="a [1].csv.gz")):
        assert cells(read_table(source)) == CLEAN


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1,2,3\n4,5,6\n", {"x1": [1, 4], "x2": [2, 5], "y": [3, 6]}),
        ("1,,3\n4,5,6\n7,8,9\n", {"x1": [1, 4, 7], "x2": [None, 5, 8], "y": [3, 6, 9]}),
        (",2\n4,5\n7,8\n3,3\n1,1\n", {"x1": [None, 4, 7, 3, 1], "y": [2, 5, 8, 3, 1]}),
        ("1,\n4,5\n7,8\n3,3\n1,1\n", {"x1": [1, 4, 7, 3, 1], "y": [None, 5, 8, 3, 1]}),
        ("a,\nb,5\na,8\nb,3\n", {"x1": ["a", "b", "a", "b"], "y": [None, 5, 8, 3]}),
        ("a,NA\nb,5\na,8\nb,3\n", {"x1": ["a", "b", "a", "b"], "y": [None, 5, 8, 3]}),
        ("NA,?\n4,5\n7,8\n", {"x1": [None, 4, 7], "y": [None, 5, 8]}),
        ("M,1.5,2\nF,2,4\n", {"x1": ["M", "F"], "x2": [1.5, 2], "y": [2, 4]}),
        ("1.234,2.345\n3.456,4.567\n", {"x1": [1.234, 3.456], "y": [2.345, 4.567]}),
        ("1,5;2,5\n3,5;4,5\n", {"x1": [1.5, 3.5], "y": [2.5, 4.5]}),
        ("1,5 2,5\n3,5 4,5\n", {"x1": [1.5, 3.5], "y": [2.5, 4.5]}),
        ("0,1\n1,3\n2,5\n", {"x1": [0, 1, 2], "y": [1, 3, 5]}),
        ("Some data\n1.5,2\n3,4\n", {"x1": [1.5, 3], "y": [2, 4]}),
        ("1,2,,\n3,4,,\n5,6,,\n7,8,,9\n8,9,,\n", {"x1": [1, 3, 5, 7, 8], "y": [2, 4, 6, 8, 9]}),
        ("Some data\n1\t2\t3\n2\t5\t6\n", {"x1": [1, 2], "x2": [2, 5], "y": [3, 6]}),
        ("1650,3\n", {"x1": [1650], "y": [3]}),
    ],
)
def test_no_header(save, content, expected):
    assert cells(read_table(save(content))) == expected


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ('"","x","y"\n"1",1.5,2\n"2",3,5\n', [1, 2]),
        (",x,y\n0,1.5,2\n1,3,5\n", [0, 1]),
        ("Unnamed: 0,x,y\n4,1.5,2\n9,3,5\n", [4, 9]),
        ('"x" "y"\n"Fiat 128" 1.5 2\n"Volvo" 3 5\n', ["Fiat 128", "Volvo"]),
        ("x\ty\n3\t1.5\t2\n7\t3\t5\n", [3, 7]),
        ("x,y\n1,1.5,2\n2,3,5\n", [1, 2]),
        ("x,y\n0,1.5,2\n1,3,5\n", [0, 1]),
        ("x  y\nAA   1.5\t2\nBB   3\t5\n", ["AA", "BB"]),
        ('"";"x";"y"\n"a";1,5;2\n"b";3;5\n', ["a", "b"]),
    ],
)
def test_row_labels_are_never_a_predictor(save, content, labels):
    table = read_table(save(content))
    assert cells(table) == {"x": [1.5, 3], "y": [2, 5]} and table.index.tolist() == labels


@pytest.mark.parametrize("mark", ["", "NA", "N/A", "n/a", "NaN", "?", "*", "*****", "-", "----"])
def test_missing_values(save, mark):
    table = read_table(save(f"x,g,y\n1,male,2\n{mark},{mark},3\n4,female,{mark}\n"))
    assert cells(table) == {"x": [1, None, 4], "g": ["male", None, "female"], "y": [2, 3, None]}


@pytest.mark.parametrize(
    ("levels", "missing"),
    [
        (["EU", "AS"], False), (["EMEA", "APAC"], False), (["Europe", "Asia"], False),
        (["M", "F"], True), (["YES", "NO"], True), (["MALE", "FEMALE"], True),
        (['"CA"', '"NY"'], True), (["AS", "AF"], False),
    ],
)  # fmt: skip
def test_na_among_words(save, levels, missing):
    path = save(f"region,y\n{levels[0]},1\nNA,2\n{levels[1]},NA\n")
    assert read_table(path).isna().to_numpy().tolist() == [[0, 0], [missing, 0], [0, 1]]
    assert pd.isna(read_table(path, missing="NA")["region"][1])
    assert read_table(path, missing=[])["region"][1] == "NA"


@pytest.mark.parametrize("levels", [["+", "-"], ["*", "**"], ["None", "Some"], ["Na", "K"]])
def test_levels_that_look_like_something_else(save, levels):
    table = read_table(save("g,y\n" + "".join(f"{g},{i}\n" for i, g in enumerate(levels * 3))))
    assert table["g"].tolist() == levels * 3 and not table.attrs


def test_missing_option_adds_codes(save):
    table = read_table(save("x,y\n1,-999\n-999.0,NA\nlost,3\n4,5\n"), missing=[-999, "lost"])
    assert cells(table) == {"x": [1, None, None, 4], "y": [None, None, 3, 5]}


def test_truth_values(save):
    table = read_table(save("a,b,y\nTRUE,true,1\nfalse,NA,2\ntRuE,False,3\n"))
    assert table["a"].dtype == bool
    assert cells(table) == {"a": [True, False, True], "b": [True, None, False], "y": [1, 2, 3]}


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("2019,2020\n1,2\n3,4\n", {"header": True}, {"2019": [1, 3], "2020": [2, 4]}),
        ("2019,2020\n1,2\n", {"header": False}, {"x1": [2019, 1], "y": [2020, 2]}),
        ("g,2019,2020\nA,1,2\n", {"header": 1}, {"g": ["A"], "2019": [1], "2020": [2]}),
        ("g,2019,2020\nA,1,2\n", {}, {"g": ["A"], "2019": [1], "2020": [2]}),
        ('"x","y"\n"1",46,148\n"2",54,182\n', {}, {"x": [46, 54], "y": [148, 182]}),
        ("x,y\nOslo,451,30633\nRome,62,5889\n", {}, {"x": [451, 62], "y": [30633, 5889]}),
        ("x\n0\n3+\n1\n3+\n0\n", {}, {"x": ["0", "3+", "1", "3+", "0"]}),
        ("a,b\nx,y\n1,2\n", {"header": 2}, {"x": [1], "y": [2]}),
        ("x:y\n1:2\n", {"sep": ":"}, {"x": [1], "y": [2]}),
        ("x\n1,5\n2,5\n", {"sep": "semicolon"}, {"x": [1.5, 2.5]}),
        ("x;y\n1.234;2,5\n", {"decimal": ","}, {"x": [1234], "y": [2.5]}),
        ("x;y\n1.234;2\n", {"decimal": "."}, {"x": [1.234], "y": [2]}),
        ('x,y\n"1,234",2\n', {"decimal": ","}, {"x": [1.234], "y": [2]}),
        ('x,y\n"1,234",2.5\n', {}, {"x": [1234], "y": [2.5]}),
        ("x;y\n1,234;2,5\n", {}, {"x": [1.234], "y": [2.5]}),
        ("x;y\n1.234;2,5\n950;3\n", {}, {"x": [1234, 950], "y": [2.5, 3]}),
        ("x;y\n1.234;2,5\n3.750;3\n", {}, {"x": [1234, 3750], "y": [2.5, 3]}),
        ("body mass  y\n1.5  2\n3  5\n", {}, {"body mass": [1.5, 3], "y": [2, 5]}),
        ('x,y\n"2,104","399,900"\n852,"179,900"\n', {}, {"x": [2104, 852], "y": [399900, 179900]}),
        ("# of rooms,price\n1,2\n3,4\n", {}, {"# of rooms": [1, 3], "price": [2, 4]}),
        ("#,% fat\n1,2\n3,4\n", {}, {"#": [1, 3], "% fat": [2, 4]}),
        ("% fat,g\n1,a\n3,b\n", {}, {"% fat": [1, 3], "g": ["a", "b"]}),
        ("week,y\nWeek 1,5\nWeek 2,7\n", {}, {"week": ["Week 1", "Week 2"], "y": [5, 7]}),
        ('"a\nb",g\n1,"c,\nd"\n2,e\n', {}, {"a b": [1, 2], "g": ["c,\nd", "e"]}),
        ("The run so far\ng\ty\nA B\t1\nC D\t2\n", {}, {"g": ["A B", "C D"], "y": [1, 2]}),
        ("g\nNew York\nLeeds\n", {}, {"g": ["New York", "Leeds"]}),
        ("g,y\nZoe\u0308,1\nZoë,2\n", {}, {"g": ["Zoë", "Zoë"], "y": [1, 2]}),
        ("x,y\n1,2\n2,4\n3,6\n", {}, {"x": [1, 2, 3], "y": [2, 4, 6]}),
        ("g,y\nLow,1\nHigh,9\nAverage,3\n", {}, {"g": ["Low", "High", "Average"], "y": [1, 9, 3]}),
    ],
)  # fmt: skip
def test_options_and_near_things(save, content, options, expected):
    assert cells(read_table(save(content), **options)) == expected


def test_every_digit_is_kept(save):
    values = (np.random.default_rng(0).normal(size=300) * np.logspace(-30, 30, 300)).tolist()
    table = read_table(save("x,y\n" + "".join(f"{v!r},{v:.60f}\n" for v in values)))
    assert table["x"].tolist() == values == table["y"].tolist()


def test_says_what_it_assumed(save):
    reading = read(save("Title\n1,5;5 €\n2,5;7 €\n", "cp1252"), Options())
    assert "; ".join(reading.notes) == (
        "encoding cp1252; separated by semicolons; 1 line above the table skipped; "
        "no header, so the columns are x1, x2, ... and the last is y; "
        "decimal commas; currency signs dropped"
    )


def test_table_with_trouble_pickles(save):
    table = read_table(save("x,y\n1,2\n2x,3\n4,5\n"))
    assert pickle.loads(pickle.dumps(table)).attrs == table.attrs != {}


@pytest.mark.parametrize("sep", list(",;\t| "))
@pytest.mark.parametrize("mark", [".", ","])
def test_random_tables_survive_resaving(sep, mark):
    rng = np.random.default_rng(ord(sep) + ord(mark))
    for _ in range(25):
        rows, columns = rng.integers(4, 30), rng.integers(2, 6)
        values = (rng.normal(size=(rows, columns)) * 10.0 ** rng.integers(0, 4, columns)).round(2)
        values[rng.integers(rows), rng.integers(columns)] = np.nan
        frame = pd.DataFrame(values, columns=[f"c {j}" for j in range(columns)])
        if rng.random() < 0.5:
            frame.insert(rng.integers(columns), "g", rng.choice(["a b", "c, d", "e;f"], rows))
        header = bool(rng.random() < 0.7)
        saved = frame.to_csv(
            sep=sep, decimal=mark, header=header, index=header and rng.random() < 0.3,
            na_rep=rng.choice(["NA", "?"] + [""] * (sep != " ")),
            lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        )  # fmt: skip
        above = rng.choice(["", "Results\n", "Results of the survey\n\n", "# made in 2020\n"])
        above = "" if sep == " " and not header else above  # A title would pass for names.
        table = read_table(io.StringIO(above + saved))
        assert list(cells(table).values()) == list(cells(frame).values()), above + saved


@pytest.mark.parametrize("name", ["inf", "2019"])
@pytest.mark.parametrize("quote", ['"', ""])
def test_a_name_that_looks_like_a_number_keeps_write_tables_header(save, name, quote):
    text = f"'gdp' '{name}'\n'1' 3.8 8.1\n'2' 5.9 -1.2\n'3' 5.3 1.3\n'4' 3.3 7.9\n"
    table = read_table(save(text.replace("'", quote)))
    assert list(table) == ["gdp", name] and list(table.index) == [1, 2, 3, 4]


def test_inflation_can_be_called_inf(save):
    assert list(read_table(save("unem,inf\n3.8,8.1\n5.9,-1.2\n"))) == ["unem", "inf"]


def test_census_years_over_fractions_are_not_taken_for_data(save):
    with pytest.raises(InputError, match="could be names or data"):
        read_table(save("1860,1880,1900\n0.1,0.2,0.3\n0.4,0.1,0.2\n"))


def test_an_ordinary_row_called_total_is_an_observation(save):
    text = "brand,cal,fat\nCheerios,110,2\nKix,115,1\nTrix,120,3\nWheaties,105,2\nTotal,100,1\n"
    assert len(read_table(save(text))) == 5


@pytest.mark.parametrize(("sep", "mark"), [(",", "."), (";", ",")])
def test_a_tiny_number_far_down_keeps_its_digits(sep, mark, tmp_path):
    cells = ["1.5"] * 500 + ["0.000000000000000012345678", "0.00000000012345678912345", "2.5"]
    lines = [f"{cell.replace('.', mark)}{sep}{i % 7}" for i, cell in enumerate(cells)]
    (path := tmp_path / "tiny.csv").write_text("\n".join([f"a{sep}b", *lines]), encoding="utf-8")
    assert read_table(path)["a"].tolist() == list(map(float, cells))
