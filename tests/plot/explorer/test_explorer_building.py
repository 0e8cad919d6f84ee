"""`explore` and its command, without a browser."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from explorer_page import BUNDLED

import gdreg
from gdreg.cli import main
from gdreg.plot.explorer import explore

CARS = BUNDLED["cars"]


def test_the_page_is_small_and_pickles():
    page = explore(*BUNDLED["penguins"])
    assert len(page.html.encode()) < 150_000
    stored = pickle.dumps(page)
    assert pickle.loads(stored) == page
    assert b"gdreg.plot" not in stored.replace(page.html.encode(), b"")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"alpha": -1}, "above 0"),
        ({"alpha": lambda t: 0.1}, "alpha must be a number"),
        ({"method": lambda g, state, alpha: (-g, state)}, "method must be one of"),
        ({"method": gdreg.rules.adam(betas=(0.5, 0.9))}, "usual settings"),
        ({"method": "line_search", "alpha": 0.1}, "Leave out alpha"),
        ({"method": "adam", "momentum": 0.5}, "takes no momentum"),
        ({"steps": 10**6}, "at most 100,000 steps"),
        ({"start": [1]}, "2 coefficients"),
        ({"start": [1e200, 0]}, "so large"),
    ],
)
def test_what_the_page_cannot_run_is_refused(options, words):
    with pytest.raises(gdreg.InputError, match=words):
        explore(*CARS, **options)


def test_bad_data_are_refused():
    with pytest.raises(gdreg.InputError):
        explore([1, 2, np.nan], [1, 2, 3])
    with pytest.raises(gdreg.InputError, match="Use scale=True"):
        explore([1e200, 3e200, 4e200], [1, 2, 4], alpha=0.1)


def test_only_a_web_page_is_written(tmp_path):
    page, grades = explore([2], [3]), tmp_path / "grades.xlsx"
    grades.write_bytes(b"marks")
    for name in ("grades.xlsx", "x.png", "page"):
        with pytest.raises(gdreg.InputError, match=r"end in \.html or \.htm"):
            page.save(tmp_path / name)
    with pytest.raises(gdreg.InputError, match="Cannot write"):
        page.save(tmp_path / "absent" / "page.html")
    page.save(tmp_path / "a.HTM")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.HTM", "grades.xlsx"]
    assert grades.read_bytes() == b"marks"


def test_the_command_takes_the_options(tmp_path):
    flags = "--alpha 0.01 --method adam --epochs 3 --batch-size 8 --ridge 2 --loss sse --start 1 2"
    assert main(["explore", "cars", CARS[0], "-o", str(tmp_path / "a.html"), *flags.split()]) == 0
    page = explore(
        *CARS, alpha=0.01, method="adam", epochs=3, batch_size=8, ridge=2, loss="sse", start=[1, 2]
    )
    assert (tmp_path / "a.html").read_text(encoding="utf-8") == page.html != explore(*CARS).html


def test_it_needs_no_matplotlib():
    code = "import sys, gdreg; gdreg.plot.explore([2], [3]); print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"False"
