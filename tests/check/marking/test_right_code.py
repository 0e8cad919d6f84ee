"""Right code passes in its own folder, and nobody else's code makes it pass or fail."""

import subprocess
import sys
from pathlib import Path

import pytest
from check.classroom import (
    COST,
    GOOD,
    HALF,
    HYPOTHESIS,
    SOLUTION,
    entries,
    marks,
    notebook,
    notes,
    students,
    write,
)

from gdreg.check.marking import batch

BODY = HYPOTHESIS + COST
DEFAULT = GOOD.replace("y):", "y, scale=np.loadtxt({})):").replace("/ 2", "/ scale")
RIGHT = {
    "module": {"hw.py": "from utils import *\n" + BODY, "utils.py": "import numpy as np"},
    "package": {"hw.py": f"from lib.a import np\n{BODY}", "lib/a.py": "import numpy as np"},
    "default": {"hw.py": DEFAULT.format("'data/two.txt'"), "data/two.txt": "2"},
    "unnamed_data": {"hw.py": DEFAULT.format("f'ex{1}.txt'"), "ex1.txt": "2"},
    "time": {"hw.ipynb": notebook("%time import numpy as np", BODY)},
    "time_value": {"hw.ipynb": notebook("np = %time __import__('numpy')", BODY)},
    "exported": {"hw.py": f"get_ipython().run_line_magic('time', 'import numpy as np')\n{BODY}"},
    "exported_cell": {"hw.py": f"get_ipython().run_cell_magic('time', '', {GOOD!r})"},
    "written": {"hw.ipynb": notebook(f"%%writefile model.py\n{GOOD}")},
    "written_twice": {
        "hw.ipynb": notebook(
            "%%writefile two.txt\n2",
            "%%writefile model.py\nimport numpy as np",
            f"%%writefile -a model.py\n{DEFAULT.format(repr('two.txt'))}",
            "from model import cost, hypothesis",
        )
    },
    "written_draft": {"hw.ipynb": notebook(GOOD, f"%%writefile draft.py\n{HALF}")},
    "run": {"hw.ipynb": notebook("%run utils.py", BODY), "utils.py": "import numpy as np"},
    "compares": {"hw.py": GOOD + "from gdreg import cost, hypothesis"},
    "compares_all": {"hw.py": GOOD + "import gdreg\nhypothesis = gdreg.hypothesis"},
    "decorated": {"hw.py": HALF + "cost = np.errstate()(lambda *a, f=cost: f(*a) / 2)"},
}


@pytest.mark.parametrize("kind", RIGHT)
def test_it_passes_as_a_file_and_as_a_folder(desk, kind):
    write(desk / "class/ana", RIGHT[kind])
    before = sorted(desk.rglob("*"))
    for path in ("class", f"class/ana/{next(iter(RIGHT[kind]))}"):
        (entry,) = entries(path, "--require", "hypothesis,cost")
        assert entry["passed"] and not notes(entry), entry
    assert sorted(desk.rglob("*")) == before


def test_a_helper_module_is_not_a_failing_submission(desk):
    files = {
        "hw.py": f"from utils import *\n{COST}",
        "utils.py": f"import numpy as np\n{HYPOTHESIS}",
    }
    for options in ([], ["--require", "cost"], ["--require", "cost,hypothesis"]):
        (entry,) = entries(write(desk / "ana", files), *options)
        assert entry["passed"] and Path(entry["file"]).name == "hw.py"


def test_wrong_code_is_not_saved_by_a_later_import(desk):
    files = {"ana.py": HALF + "from gdreg import cost", "bo.py": "from gdreg import cost"}
    assert marks(students(write(desk / "class", files))) == {"ana": 1.5, "bo": 0}


def test_one_students_file_never_stands_in_for_anothers(desk):
    files = {
        "ana.py": GOOD,
        "bo.py": "from ana import *",
        "cy/hw.py": "from utils import *",
        "cy/utils.py": GOOD,
        "di/hw.py": "from utils import *",
        "di/utils.py": HALF,
        "ed/hw.py": "from utils import *",
    }
    found = students(write(desk / "class", files))
    assert marks(found) == {"ana": 5.5, "bo": 0, "cy": 5.5, "di": 1.5, "ed": 0}


def test_nothing_is_imported_from_the_markers_folder(desk):
    write(desk, {"utils.py": GOOD, "class/ana.py": "from utils import *"})
    command = [sys.executable, "-m", "gdreg", "check", "class", "--require", "cost"]
    assert subprocess.run(command, capture_output=True).returncode == 1


def test_what_the_solution_uses_is_provided_unless_the_student_has_their_own(desk):
    uses = "from given import two\nimport numpy as np\nnp.loadtxt('data.txt')\n"
    answer = uses + BODY.replace("/ 2", "/ two")
    write(desk, {"solution.py": uses + SOLUTION, "given.py": "two = 2", "data.txt": "1"})
    files = {"ana.py": answer, "bo/hw.py": answer, "bo/given.py": "two = 3"}
    found = students(write(desk / "class", files))
    assert marks(found) == {"ana": 5.5, "bo": 1.5} and not notes(found["ana"])


def test_a_notebook_writes_nothing_outside_its_folder(desk):
    write(desk, {"ana.ipynb": notebook(f"%%writefile {desk / 'out.txt'}\nhello", GOOD)})
    assert students("ana.ipynb")["ana"]["passed"] and not (desk / "out.txt").exists()


@pytest.mark.parametrize("method", sorted({"spawn", batch.START_METHOD}))
def test_importing_a_library_does_not_use_up_the_time(desk, monkeypatch, method):
    monkeypatch.setattr(batch, "START_METHOD", method)
    monkeypatch.syspath_prepend(write(desk / "site", {"slow.py": "import time\ntime.sleep(1.5)"}))
    files = {
        "top.py": "import slow\n" + GOOD,
        "inside.py": GOOD.replace("    return X", "    import slow\n    return X"),
        "own/hw.py": GOOD + "import utils",
        "own/utils.py": "while True: pass",
    }
    found = students(write(desk / "class", files), "--timeout", "1")
    assert all(entry["passed"] for entry in found.values())
    assert [name for name, entry in found.items() if "timed out" in notes(entry)] == ["own"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs SIGSTOP and sh")
def test_time_without_a_processor_does_not_count(desk):
    starved = """import os
os.system(f"kill -STOP {os.getpid()}; sleep 1.5; kill -CONT {os.getpid()}")
"""
    write(desk, {"ana.py": starved + GOOD})
    (entry,) = students("ana.py", "--timeout", "1").values()
    assert entry["passed"] and not notes(entry)


@pytest.mark.skipif(sys.platform == "win32", reason="there it takes the last resort")
def test_one_long_calculation_is_stopped(desk):
    write(desk, {"ana.py": GOOD.replace("X @ theta", "sum(range(10**15))")})
    entry = students("ana.py", "--timeout", "1")["ana"]
    assert "timed out" in entry["functions"]["hypothesis"]["message"]


def test_a_python_without_processes_checks_in_place_and_says_so(desk):
    code = f"""import sys
sys.modules["_multiprocessing"] = None
import gdreg, gdreg.cli
{GOOD}
gdreg.check.load("solution.py").cost(cost)
assert gdreg.check.report(globals()).passed
sys.exit(gdreg.cli.main(["check", "solution.py"]))"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 2 and "in the notebook" in done.stderr
    assert "_multiprocessing" not in done.stderr
