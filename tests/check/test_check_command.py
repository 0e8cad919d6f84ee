"""gdreg check on files and folders."""

import contextlib
import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from check.classroom import COST, GOOD, HYPOTHESIS, entries, notebook, write
from check.submissions import IMPORT, VECTORISED, slip

from gdreg.check.marking import batch
from gdreg.cli import main

COMMAND = [sys.executable, "-m", "gdreg", "check"]
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or needs the memory cap")

# A line between two right functions, and what the note on the file must say.
BETWEEN = {
    "syntax": ("x = = 1", "syntax error at line 4"),
    "bracket": ("x = (1 +", "never closed"),
    "quote": ("x = '''abc", "unterminated"),
    "indent": ("x = 1\n  y = 2", "IndentationError"),
    "return": ("return 3", "outside function"),
    "null": ("x = 1\0", "syntax error at line 4"),
    "endless": ("while True: print('.')\nwhile True: pass", "line 4 (`while True: print('.')`)"),
    "input": ("name = input('Name? ')", "input()"),
    "exit": ("import sys\nsys.exit(3)", "sys.exit() at line 5"),
    "hard_exit": ("import os\nos._exit(3)", "ended Python itself"),
    "show": ("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()", "plt.show()"),
    "magic": ("%matplotlib inline\nif True:\n    !pip install nothing", "magic"),
    "flood": ("for i in range(20000): print('x' * 1000)", "flood"),
    "missing_file": ("data = np.loadtxt('ex1.txt')\nX = data[:, 0]\nprint(X)", "FileNotFound"),
    "missing_module": ("import course_helpers", "ModuleNotFoundError"),
}
# The body of hypothesis, and what its verdict must say. cost, which calls it, is right.
INSIDE = {
    "syntax": ("return X @@ theta", "syntax error at line 3"),
    "bracket": ("return np.dot(X, theta", "never closed"),
    "python2": ("print 'hi'", "Missing parentheses"),
    "endless": ("while True: pass", "endless"),
    "sleep": ("import time; time.sleep(600)", "timed out after 2 s"),
    "edit_hangs": ("import time; time.sleep(600 * 0); return 2 * X @ -theta", "-2 times"),
    "input": ("return input()", "input()"),
    "exit": ("exit()", "sys.exit"),
    "hard_exit": ("import os; os._exit(0)", "ended Python itself"),
}


def checked(*arguments):
    return {Path(entry["file"]).stem: entry for entry in entries(*arguments)}


def statuses(entry):
    return {name: verdict["status"] for name, verdict in entry["functions"].items()}


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    files = {f"between_{k}.py": f"{IMPORT}{HYPOTHESIS}{v}\n{COST}" for k, (v, _) in BETWEEN.items()}
    for key, (body, _) in INSIDE.items():
        files[f"inside_{key}.py"] = GOOD.replace("return X @ theta", body)
    return checked(
        write(tmp_path_factory.mktemp("class"), files),
        "--timeout",
        "2",
        "--require",
        "hypothesis,cost",
    )


@pytest.mark.parametrize("key", BETWEEN)
def test_a_bad_line_is_reported_and_hides_no_function(unruly, key):
    entry = unruly[f"between_{key}"]
    assert statuses(entry) == {"hypothesis": "passed", "cost": "passed"}
    assert BETWEEN[key][1] in entry["notes"][0]
    assert len(entry["notes"]) == (2 if key == "magic" else 1)


@pytest.mark.parametrize("key", INSIDE)
def test_a_bad_function_is_reported_and_hides_no_other(unruly, key):
    entry = unruly[f"inside_{key}"]
    assert statuses(entry) == {"hypothesis": "failed", "cost": "passed"}
    assert INSIDE[key][1] in entry["functions"]["hypothesis"]["message"]
    assert not entry["passed"]


def test_json_has_the_documented_shape(tmp_path, capsys):
    write(tmp_path, {"a.py": IMPORT + COST + "def leverage(X): return 0"})
    file = str(tmp_path / "a.py")
    assert main(["check", file, "--json", "--require", "cost,hypothesis"]) == 1
    absent = {
        "status": "missing",
        "message": "There is no function hypothesis(theta, X).",
        "line": None,
    }
    functions = {"hypothesis": absent, "cost": {"status": "passed", "message": "", "line": None}}
    printed = capsys.readouterr()
    (entry,) = json.loads(printed.out)
    assert (entry["file"], entry["passed"]) == (file, False)
    assert all(entry["functions"][name].items() >= functions[name].items() for name in functions)
    assert printed.err == ""


def test_a_folder_of_scripts_and_notebooks(tmp_path):
    files = {
        "all.py": IMPORT + VECTORISED,
        "deep/book.ipynb": notebook(
            "%%bash\nls |", IMPORT, "def cost(): pass", "%%time\n" + HYPOTHESIS, COST
        ),
        "raises.ipynb": notebook(IMPORT, "x = 1\ndef leverage(X):\n    return X.nope"),
        "shadowed.py": GOOD + "cost = cost(np.ones(2), np.eye(2), np.ones(2))",
        "guarded.py": GOOD + "if __name__ == '__main__':\n    input()",
        "future.py": "from __future__ import annotations\ndef hypothesis(t: T, X): return X @ t",
        "text.py": GOOD + 'NOTE = """\n%not magic\ndef gradient(): ...\n"""',
        "decorated.py": "@njit\n" + HYPOTHESIS,
        "empty.py": "",
        "damaged.ipynb": "{",
        ".ipynb_checkpoints/old.ipynb": "{",
        "readme.txt": "",
    }
    write(tmp_path, files)
    (tmp_path / "windows.py").write_bytes(("# Zoë\n" + GOOD).replace("\n", "\r\n").encode("cp1252"))
    found = checked(str(tmp_path), str(tmp_path / "all.py"))
    failed = {name for name, entry in found.items() if not entry["passed"]}
    assert failed == {"raises", "decorated", "empty", "damaged"}
    assert len(found) == 11 and len(found["all"]["functions"]) == 13
    assert statuses(found["shadowed"]) == statuses(found["text"]) == statuses(found["book"])
    assert "notes" not in found["guarded"] and "notes" not in found["text"]
    assert "cell 3, line 3 (`return X.nope`)" in found["raises"]["functions"]["leverage"]["message"]
    assert "njit" in found["decorated"]["functions"]["hypothesis"]["message"]
    assert "No regression code" in found["empty"]["notes"][0]
    assert "damaged" in found["damaged"]["notes"][0]


@pytest.mark.parametrize(
    "arguments",
    [
        "--require cost,gradient a.py",
        "a.py --require cost,gradient",
        "a.py --require cost gradient",
        "--require cost gradient a.py",
        "--require gradient a.py --require cost",
    ],
)
def test_require_goes_before_or_after_the_paths(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(write(tmp_path, {"a.py": GOOD}))
    assert statuses(checked(*arguments.split())["a"]) == {"cost": "passed", "gradient": "missing"}


def test_numpy_is_found_however_it_is_imported(tmp_path):
    body = HYPOTHESIS + COST
    files = {
        "several.py": "import os, course_helpers as ch, numpy as np\n" + body,
        "names.py": "from numpy import nope, mean\n" + body.replace("np.", ""),
        "pylab.ipynb": notebook("%pylab inline", body),
        "bare.ipynb": notebook("%pylab", body.replace("np.", "")),
        "exported.py": "get_ipython().run_line_magic('pylab', 'inline')\n" + body,
        "modest.ipynb": notebook("%pylab --no-import-all", body.replace("np.", "")),
    }
    found = checked(write(tmp_path, files))
    assert [name for name, entry in found.items() if not entry["passed"]] == ["modest"]
    (note,) = found["several"]["notes"]
    assert "No module named 'course_helpers'" in note


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_encoding_gets_one_message_that_names_it(tmp_path, encoding):
    (tmp_path / "a.py").write_text(GOOD, encoding=encoding)
    (note,) = checked(str(tmp_path))["a"]["notes"]
    assert encoding[:6].upper() in note and "Save it as UTF-8" in note


def test_a_file_keeps_its_name_in_an_ascii_locale(tmp_path):
    write(tmp_path, {os.fsdecode("Müller.py".encode()): GOOD})
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([*COMMAND, ".", "--csv", "marks.csv"], cwd=tmp_path, env=env, check=True)
    assert "\nMüller.py,true" in (tmp_path / "marks.csv").read_text(encoding="utf-8")
    printed = subprocess.check_output([*COMMAND, ".", "--json"], cwd=tmp_path, env=env)
    assert json.loads(printed)[0]["file"] == "Müller.py"


def test_files_share_neither_a_folder_nor_a_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    messy = GOOD + "open('out.txt', 'x').close()\nnp.seen = getattr(np, 'seen', 0) + 1\n"
    write(tmp_path, {f"{i}.py": messy + "assert np.seen == 1" for i in range(4)})
    assert all(entry["passed"] and "notes" not in entry for entry in checked(".").values())
    assert len(os.listdir(tmp_path)) == 4


def test_it_works_where_processes_are_spawned(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "START_METHOD", "spawn")
    write(tmp_path, {"a.py": "import os\nos._exit(1)\n" + IMPORT + slip("cost", "2 * ", "")})
    assert (
        "convention"
        in checked(str(tmp_path), "--require", "cost")["a"]["functions"]["cost"]["message"]
    )


@linux
def test_memory_is_capped(tmp_path):
    write(tmp_path, {"a.py": GOOD + "big = np.empty(5 * 10**8)"})
    entry = checked(str(tmp_path))["a"]
    assert entry["passed"] and "ran out of memory" in entry["notes"][0]


def test_the_listing_and_the_exit_status(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"a.py": GOOD, "b.py": GOOD.replace(" / 2", "")})
    assert main(["check", "a.py"]) == 0
    capsys.readouterr()
    assert main(["check", ".", "--require", "hypothesis,cost"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[:2] == [
        "PASS  a.py (2 of 2 functions right)",
        "FAIL  b.py (1 of 2 functions right)",
    ]
    assert lines[2].startswith("      cost: The result is always 2 times")
    assert "1 of 2 files passed." in lines


def test_csv_cells_stay_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(
        tmp_path, {"=1+1,é.py": GOOD, "b.py": "def cost(t, X, y): raise ValueError('\"a\",\\nb')"}
    )
    assert main(["check", ".", "--csv", "marks.csv", "--require", "hypothesis,cost"]) == 1
    with open("marks.csv", encoding="utf-8-sig", newline="") as stream:
        header, first, second = csv.reader(stream)
    assert header == ["file", "passed", "hypothesis", "cost", "feedback"]
    assert first == ["'=1+1,é.py", "true", "passed", "passed", ""]
    assert second[:4] == ["b.py", "false", "missing", "failed"] and '"a", b' in second[4]


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("nowhere.py", "no file or folder"),
        ("notes/a.txt", "not a .py, .ipynb or .zip"),
        ("notes", "no .py or .ipynb file in"),
        ("a.py --require costs", "no check for 'costs'"),
        ("--require cost", "Name a .py"),
        ("a.py --timeout 0", "positive"),
        ("a.py --timeout nan", "positive"),
        ("a.py --require ,", "no check for ''"),
        ("a.py --csv a.py", "it is the input"),
        ("--csv a.py b.py", "must end in .csv"),
        ("a.py --csv link.csv", "it is the input"),
        ("a.py --csv grades.xlsx", "must end in .csv"),
        ("a.py --csv nowhere/marks.csv", "Cannot write"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(tmp_path, monkeypatch, capsys, arguments, phrase):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"a.py": GOOD, "b.py": GOOD, "notes/a.txt": "", "grades.xlsx": "a workbook"})
    os.link("a.py", "link.csv")
    assert main(["check", *arguments.split()]) == 2
    assert phrase in capsys.readouterr().err
    assert Path("a.py").read_text(encoding="utf-8") == GOOD
    assert Path("grades.xlsx").read_text(encoding="utf-8") == "a workbook"


def test_progress_is_shown_on_a_terminal(tmp_path, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Terminal())
    checked(write(tmp_path, {"a.py": GOOD + "import time\ntime.sleep(0.7)"}))
    assert "1/1" in sys.stderr.getvalue()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").split()[2] != "Z"
    return False


@linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupted_run_leaves_no_process_behind(tmp_path, name):
    pids, marks = tmp_path / "pids", tmp_path / "marks.csv"
    source = f"""
import os, pathlib, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
pathlib.Path({str(pids)!r}).write_text(f"{{os.getpid()}} {{child.pid}}")
while True: pass
"""
    write(tmp_path, {"a.py": source, "marks.csv": "earlier marks"})
    with subprocess.Popen(
        [*COMMAND, str(tmp_path), "--timeout", "120", "--csv", str(marks)],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        assert eventually(lambda: pids.exists() and pids.stat().st_size)
        command.send_signal(getattr(signal, name))
    assert command.returncode == (130 if name == "SIGINT" else -signal.SIGTERM)
    started = pids.read_text(encoding="utf-8").split()
    assert eventually(lambda: not any(map(is_running, started)))
    assert marks.read_text(encoding="utf-8") == "earlier marks"
