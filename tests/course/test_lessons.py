"""The lessons hold as written: their commands, code, numbers, marks, minutes and links."""

import ast
import io
import re
import runpy
import shlex
import warnings
from contextlib import chdir, redirect_stdout
from decimal import Decimal
from functools import cache

import matplotlib as mpl
import matplotlib.pyplot as plt
import pytest
from matplotlib.text import Text

import gdreg
from gdreg import course
from gdreg.check.exercises import NAMES
from gdreg.cli import main
from gdreg.cli.course_files import lesson_handout

ROOT = course.LESSONS
LESSONS = sorted(ROOT.glob("[0-9][0-9]_*"))
DIVERGES = {"03_learning_rate"}  # once in its lecture and once in its assignment, on purpose
NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?")

mpl.use("agg")


def read(path):
    return path.read_text(encoding="utf-8")


def section(lesson, title):
    return read(lesson / "README.md").split(f"\n## {title}")[1].split("\n## ")[0]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)


def check_line(lesson):
    return blocks(section(lesson, "Assignment"), "sh")[0].splitlines()[0]


@cache
def handed_out(lesson):
    return lesson_handout(lesson / "solution.py")


def required(lesson):
    return list(handed_out(lesson).points)


def stubs(lesson):
    body = ast.parse(handed_out(lesson).starter.text).body
    return [node for node in body if isinstance(node, ast.FunctionDef) and node.name != "main"]


def output_of(lesson, folder, action):
    """What `action` prints. It may warn only of the divergence that its lesson is about."""
    with (
        chdir(folder),
        redirect_stdout(io.StringIO()) as printed,
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always", gdreg.DescentWarning)
        try:
            action()
        finally:
            plt.close("all")
    assert [str(each.message)[:8] for each in caught] == ["Diverged"] * (lesson.name in DIVERGES)
    return printed.getvalue()


@pytest.fixture(scope="module", params=LESSONS, ids=lambda path: path.name)
def lesson(request):
    return request.param


@pytest.fixture(scope="module")
def lecture(lesson, tmp_path_factory):
    """All that the outline's blocks show when each is a notebook cell, the figures' words too."""

    def give():
        names = {}
        for block in blocks(section(lesson, "Lecture"), "py"):
            *statements, last = ast.parse(block).body
            exec(compile(ast.Module(statements, []), "outline", "exec"), names)
            exec(compile(ast.Interactive([last]), "outline", "single"), names)
            if re.search(r"gdreg\.plot\.(?!explore|animate)", block):
                assert last.lineno == last.end_lineno, "A figure's call is one line."
                (figure,) = map(plt.figure, plt.get_fignums())
                assert all(ax.has_data() for ax in figure.axes)
                print(*(text.get_text() for text in figure.findobj(Text)))
                figure.draw_without_rendering()
                plt.close(figure)

    return output_of(lesson, tmp_path_factory.mktemp("lecture"), give)


@pytest.fixture(scope="module")
def solved(lesson, tmp_path_factory):
    """What the solution prints as a script, and the folder that it ran in."""
    folder, script = tmp_path_factory.mktemp("solved"), str(lesson / "solution.py")
    return output_of(lesson, folder, lambda: runpy.run_path(script, run_name="__main__")), folder


def grade(lesson, code, folder, capsys):
    _, *arguments = shlex.split(check_line(lesson))
    (folder / arguments[1]).write_text(code, encoding="utf-8")
    (folder / "checks.json").write_text(handed_out(lesson).checks, encoding="utf-8")
    with chdir(folder):
        return main(arguments), " ".join(capsys.readouterr().out.split())


def test_solution_passes_the_check_line(lesson, tmp_path, capsys):
    status, said = grade(lesson, read(lesson / "solution.py"), tmp_path, capsys)
    assert status == 0, said


def test_starter_fails_it_and_is_told_what_to_write(lesson, tmp_path, capsys):
    status, said = grade(lesson, handed_out(lesson).starter.text, tmp_path, capsys)
    assert status == 1
    for name in required(lesson):
        assert f"{name}: It is not written yet" in said


def test_starter_gives_formulas_and_shapes_but_no_answers(lesson):
    for stub in stubs(lesson):
        assert [type(node) for node in stub.body] == [ast.Expr, ast.Raise]
        words = ast.get_docstring(stub)
        assert re.search(r" [=←] ", words) and "shape" in words and "Returns" in words, stub.name
    starter = handed_out(lesson).starter.text
    assert check_line(lesson) in starter
    assert "(1 mark)" not in starter


def test_solution_prints_the_readme_lines_and_saves_the_figure(lesson, solved):
    printed, folder = solved
    assignment = section(lesson, "Assignment")
    assert [printed] == blocks(assignment, "text")
    (figure,) = folder.iterdir()
    assert f"saves `{figure.name}`" in assignment
    assert plt.imread(figure).std() > 0


def test_lecture_runs_and_draws(lecture):
    assert "Axes" in lecture


def test_quoted_numbers_are_ones_that_the_code_shows(lesson, lecture, solved):
    """Those of three digits or more, that is, other than round ones. Shorter ones match by luck."""
    prose = re.sub(r"```.*?```", "", read(lesson / "README.md"), flags=re.S)
    answers = read(lesson / "solution.py").partition("\n# Answers")[2]
    shown = [Decimal(text.replace(",", "")) for text in NUMBER.findall(lecture + solved[0])]
    for text in NUMBER.findall(prose + answers):
        quoted = Decimal(text.replace(",", ""))
        quoted = quoted if "." in text else quoted.normalize()
        _, digits, exponent = quoted.as_tuple()
        if len(digits) >= 3:
            assert any(abs(value - quoted) <= Decimal(5).scaleb(exponent - 1) for value in shown), (
                text
            )


def test_minutes_add_up(lesson):
    outline = section(lesson, "Lecture")
    spans = [(int(a), int(b)) for a, b in re.findall(r"^### (\d+)–(\d+) min", outline, re.M)]
    starts, ends = zip(*spans, strict=True)
    assert len(spans) == outline.count("\n### ")
    assert starts == (0, *ends[:-1]) and all(start < end for start, end in spans)
    assert outline.startswith(f" ({ends[-1]} minutes)")


def test_marks_add_up_and_cover_every_function_and_question(lesson):
    assignment = section(lesson, "Assignment")
    rows = re.findall(r"^\| ([ABC])\d? \| (.*) \| (\d+) \|$", assignment, re.M)
    assert assignment.startswith(f" ({sum(int(marks) for *_, marks in rows)} marks)")
    points = {task.strip("`"): int(marks) for part, task, marks in rows if part == "A"}
    assert points == handed_out(lesson).points
    assert list(points) == [stub.name for stub in stubs(lesson)]
    answers = re.split(r"\n# \d\. ", read(lesson / "solution.py").partition("\n# Answers")[2])[1:]
    awarded = [len(re.findall(r"\(1(?:[\s#]+mark)?\)", answer)) for answer in answers]
    assert awarded == [int(marks) for part, _, marks in rows if part == "C"]


def test_readme_has_its_parts(lesson):
    text = read(lesson / "README.md")
    titles = [title.split(" (")[0] for title in re.findall(r"^## (.*)", text, re.M)]
    assert titles == ["Goals", "Prerequisites", "Lecture", "Common misconceptions", "Assignment"]
    assert (course.NOTEBOOKS / f"{lesson.name}.md").exists()


def test_syllabus_lists_the_lesson_with_its_functions(lesson):
    (row,) = [line for line in read(ROOT / "README.md").splitlines() if f"({lesson.name}/" in line]
    assert re.findall(r"`(\w+)`", row) == required(lesson)


def test_every_built_in_check_is_set_once():
    assert sorted(
        name for lesson in LESSONS for name in set(required(lesson)) & set(NAMES)
    ) == sorted(NAMES)


def test_links_resolve():
    broken = [
        f"{page.relative_to(ROOT)}: {target}"
        for page in ROOT.rglob("*.md")
        for target in re.findall(r"\]\(([^)#]+)", read(page))
        if not (page.parent / target).exists()
    ]
    assert not broken
