"""Another program's file is named, with a call that does load it."""

import gzip
import re

import numpy
import pandas
import pytest
import scipy.io

from gdreg import InputError, read_table

X = [1.0, 2.0, 4.0]
FRAME = pandas.DataFrame({"x": X})


@pytest.mark.parametrize(
    ("name", "program", "write"),
    [
        ("a.mat", "MATLAB", lambda path: scipy.io.savemat(path, {"x": X})),
        ("a.npy", "NumPy", lambda path: numpy.save(path, FRAME.to_records())),
        ("a.npz", "NumPy", lambda path: numpy.savez(path, x=X)),
        ("a.dta", "Stata", lambda path: FRAME.to_stata(path, version=114)),
        ("b.dta", "Stata", lambda path: FRAME.to_stata(path, version=118)),
    ],
)
def test_the_printed_call_loads_the_file(tmp_path, name, program, write):
    write(tmp_path / name)
    with pytest.raises(InputError, match=f"It is a {program} file") as refusal:
        read_table(tmp_path / name)
    call = re.search(r"load it with (.*\))", str(refusal.value))[1]
    with open(tmp_path / name, "rb") as file:
        loaded = eval(call, {"numpy": numpy, "pandas": pandas, "scipy": scipy, "path": file})
        assert numpy.ravel(loaded["x"]).tolist() == X


@pytest.mark.parametrize(
    ("start", "call"),
    [
        (bytes(12) + bytes.fromhex("c2ea8160b31411cf"), "read_sas"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "read_sas"),
        (b"RDX3\nX\n\0\0\0\3", "read_r"),
        (gzip.compress(b"X\n\0\0\0\3", mtime=0), "read_r"),
    ],
    ids=range(4),
)
def test_sas_and_r(save, start, call):
    with pytest.raises(InputError, match=call):
        read_table(save(start))


def test_utf16_with_no_mark_reads_with_the_printed_encoding(save):
    path = save("x,y\n1,2\n", "utf-16-le")
    with pytest.raises(InputError, match="encoding='utf-16-le'"):
        read_table(path)
    assert read_table(path, encoding="utf-16-le").to_dict("list") == {"x": [1], "y": [2]}


def test_no_detector_guesses_at_other_encodings(save):
    with pytest.raises(InputError, match="name its encoding"):
        read_table(save("город,вес\nЃ,2\n", "cp1251"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_decoding_rewrites_nothing(save, encoding):
    assert list(read_table(save("“a”…,&amp;€\n1,2\n", encoding))) == ["“a”…", "&amp;€"]
