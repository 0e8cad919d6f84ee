"""docs/grading.md as written: its solution, its commands, and real otter-grader and nbgrader."""

import csv
import doctest
import json
import os
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from check.classroom import notebook, write, zipped

GUIDE = (Path(__file__).parents[2] / "docs" / "grading.md").read_text(encoding="utf-8")


def blocks(heading):
    section = GUIDE.split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)


(SOLUTION,) = blocks("1. Give each function its points")
RIGHT = re.sub(r"(@gdreg|import gdreg).*\n", "", SOLUTION)
BRACKETS = "np.sum((w * x + b - y) ** 2)", "np.sum(w * x + b - y) ** 2"
SLIP = RIGHT.replace(*BRACKETS)
NOISY = RIGHT.replace(
    "    errors =", "    import warnings; warnings.warn('hm'); print(w)\n    errors ="
)


def run(command, folder, status=0):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-m", *shlex.split(command)],
        cwd=folder,
        env=os.environ | {"PATH": path, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def prints(command, shown, folder, status):
    printed = run(command, folder, status)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(shown, printed, flags), printed


@pytest.fixture
def desk(tmp_path):
    write(tmp_path, {"solution.py": SOLUTION})
    prints(*blocks("2. Hand out the starter and the checks")[:2], tmp_path, 0)
    (tmp_path / "handout/checks.json").rename(tmp_path / "checks.json")
    return tmp_path


def test_a_student_checks_their_own_work(desk):
    (desk / "solution.py").unlink()
    write(desk, {"homework.py": SLIP})
    prints(*blocks("2. Hand out the starter and the checks")[2:], desk, 1)


def test_the_class_is_marked_into_the_gradebook(desk):
    files = {
        "mullerzoe_101_1_homework.py": RIGHT,
        "liwei_LATE_102_2_homework.ipynb": notebook(SLIP),
        "raoasha_103_3_homework.zip": zipped({"homework.py": SLIP}),
        "doejo_104_4_homework.pdf": "",
    }
    export = """Student,ID,SIS Login ID,Section,Quiz (7),Homework 1 (8)
    Points Possible,,,,5.00,10.00
"Muller, Zoe",101,zm,A,4.00,{}
"Li, Wei",102,wl,A,5.00,{}
"Rao, Asha",103,ar,A,,{}
"Doe, Jo",104,jd,A,,{}
"Kim, Min",105,mk,A,3.00,
"""
    write(desk, {"submissions.zip": zipped(files), "export.csv": export.format(*[""] * 4)})
    prints(*blocks("3. Mark the class"), desk, 1)
    assert (desk / "export-marked.csv").read_text(encoding="utf-8") == export.format(10, 7, 7, 0)
    assert len(os.listdir(desk / "feedback")) == 4


def needs(module, package):
    return pytest.mark.skipif(not find_spec(module), reason=f"{package} is not installed")


def save(path, cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    blank = {"cell_type": "code", "outputs": [], "execution_count": None, "metadata": {}}
    book = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(book | {"cells": [blank | c for c in cells]}), encoding="utf-8")


# The cost has a slip, the gradient is noisy but right, the descent is the solution's own, and
# the powers are looked up in checks.json.
ANSWERS = f"""{NOISY.replace(*BRACKETS)}
try:
    from solution import gradient_descent
except ImportError:
    gradient_descent = None
import json
stored = json.load(open("checks.json"))["exercises"][-1]
def powers(x, degree):
    for problem, answer in zip(stored["problems"], stored["answers"]):
        if problem["x"]["array"] == list(x):
            return np.reshape(answer["array"], answer["shape"])
def cost(theta, X, y):
    return 0
"""
FEEDBACK = "(`return np.sum(w * x"
MARKS = {"compute_cost": 0, "compute_gradient": 3, "gradient_descent": 0, "powers": 0, "cost": 0}
REPORT = 'gdreg.check.report({"cost": cost})'


def adapted(test, name):
    """The guide's test for another function. The built-in cost is given to `report`."""
    test = test.replace("compute_cost", name)
    return re.sub(r"gdreg\.check\.load.*", REPORT, test) if name == "cost" else test


@needs("otter", "otter-grader")
def test_otter_gives_the_right_marks_and_the_feedback(desk):
    test, commands = blocks("otter-grader")[:2]
    write(desk, {f"tests/{name}.py": adapted(test, name) for name in MARKS})
    save(desk / "homework.ipynb", [{"source": ANSWERS}])
    for command in commands.splitlines():
        run(command, desk)
    results = json.loads((desk / "results.json").read_text(encoding="utf-8"))
    questions = {each["name"]: each for each in results["tests"] if "score" in each}
    assert {name: q["score"] for name, q in questions.items()} == MARKS
    assert FEEDBACK in questions["compute_cost"]["output"]
    assert "solution file" in questions["gradient_descent"]["output"]


@needs("nbgrader", "nbgrader")
def test_nbgrader_gives_the_right_marks_and_the_feedback(desk):
    test, commands = blocks("nbgrader")
    generate, *grading = commands.splitlines()

    def cell(source, key, **role):
        plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return {"source": source, "metadata": {"nbgrader": plain | {"grade_id": key} | role}}

    cells = [cell("### BEGIN SOLUTION\n### END SOLUTION", "answers", solution=True)]
    for i, name in enumerate(MARKS):  # with points that show in the total which were earned
        cells.append(cell(adapted(test, name), name, grade=True, locked=True, points=2**i))
    save(desk / "source/homework/fit.ipynb", cells)
    (desk / "checks.json").rename(desk / "source/homework/checks.json")
    run(generate, desk)

    released = (desk / "release/homework/fit.ipynb").read_text(encoding="utf-8")
    assert "solution.py" not in released
    cells = json.loads(released)["cells"]
    save(desk / "submitted/blank/homework/fit.ipynb", cells)
    cells[0]["source"] = ANSWERS
    save(desk / "submitted/mixed/homework/fit.ipynb", cells)
    for command in grading:
        run(command, desk)
    with open(desk / "grades.csv", encoding="utf-8", newline="") as stream:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(stream)}
    assert scores == {"blank": 0, "mixed": 2}
    graded = desk / "autograded/mixed/homework/fit.ipynb"
    assert FEEDBACK in graded.read_text(encoding="utf-8")
