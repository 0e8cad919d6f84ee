"""The recipes in docs/grading.md, run in the real otter-grader and nbgrader."""

import csv
import json
import os
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from check.submissions import IMPORT

GUIDE = (Path(__file__).parents[2] / "docs" / "grading.md").read_text(encoding="utf-8")
POINTS = 2
# The hypothesis is wrong, and the cost that calls it is noisy but right.
ANSWERS = {
    "hypothesis": "def hypothesis(theta, X):\n    return X[:, 1:] @ theta[1:]",
    "cost": """def cost(theta, X, y):
    import sys, warnings
    print("working", file=sys.stderr)
    warnings.warn("careful")
    return np.mean((hypothesis(theta, X) - y) ** 2) / 2""",
}
FEEDBACK = "It leaves out column 0"


def needs(module, package):
    return pytest.mark.skipif(not find_spec(module), reason=f"{package} is not installed")


def recipe(heading):
    """The test that the guide gives for cost, and its commands."""
    section = GUIDE.split(f"### {heading}\n")[1]
    test, commands = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:2]
    return test, commands.splitlines()


def run(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-m", *shlex.split(command)],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == 0, done.stdout + done.stderr


def save(path, cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    blank = {"cell_type": "code", "outputs": [], "execution_count": None, "metadata": {}}
    book = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(book | {"cells": [blank | c for c in cells]}), encoding="utf-8")


@needs("otter", "otter-grader")
def test_otter_gives_the_right_marks_and_the_feedback(tmp_path):
    test, commands = recipe("otter-grader")
    (tmp_path / "tests").mkdir()
    for name in ANSWERS:
        (tmp_path / "tests" / f"{name}.py").write_text(test.replace("cost", name), encoding="utf-8")
    save(tmp_path / "homework.ipynb", [{"source": text} for text in [IMPORT, *ANSWERS.values()]])
    for command in commands:
        run(command, tmp_path)
    results = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    questions = {each["name"]: each for each in results["tests"] if "score" in each}
    assert {name: q["score"] for name, q in questions.items()} == {"hypothesis": 0, "cost": POINTS}
    assert FEEDBACK in questions["hypothesis"]["output"]


@needs("nbgrader", "nbgrader")
def test_nbgrader_gives_the_right_marks_and_the_feedback(tmp_path):
    test, (generate, *grading) = recipe("nbgrader")

    def cell(source, key, **role):
        plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return {"source": source, "metadata": {"nbgrader": plain | {"grade_id": key} | role}}

    cells = [{"source": IMPORT}]
    for points, name in enumerate(ANSWERS, 1):
        cells.append(cell("### BEGIN SOLUTION\n### END SOLUTION", name, solution=True))
        check = test.replace("cost", name)
        cells.append(cell(check, f"{name}_test", grade=True, locked=True, points=points))
    save(tmp_path / "source/homework/fit.ipynb", cells)
    run(generate, tmp_path)

    cells = json.loads((tmp_path / "release/homework/fit.ipynb").read_bytes())["cells"]
    save(tmp_path / "submitted/blank/homework/fit.ipynb", cells)
    cells[1]["source"], cells[3]["source"] = ANSWERS.values()
    save(tmp_path / "submitted/one_slip/homework/fit.ipynb", cells)
    for command in grading:
        run(command, tmp_path)
    with open(tmp_path / "grades.csv", encoding="utf-8", newline="") as stream:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(stream)}
    assert scores == {"blank": 0, "one_slip": POINTS}
    graded = tmp_path / "autograded/one_slip/homework/fit.ipynb"
    assert FEEDBACK in graded.read_text(encoding="utf-8")
