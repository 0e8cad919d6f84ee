"""`gdreg course`: what it writes, what it withholds, and what it leaves alone."""

import ast
import json
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from gdreg import course
from gdreg.cli import course_files, main
from gdreg.course.installing import installer
from gdreg.course.source import Text, read, sources, tasks

NAMES = [source.stem for source in sources()]
WHEEL = "gdreg-0.0.1-py3-none-any.whl"


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "new folder" / "Zoë"
    assert main(["course", str(folder)]) == 0
    return folder


@pytest.fixture
def quick(monkeypatch):
    """Only the first lesson."""
    monkeypatch.setattr(course_files, "sources", lambda: sources()[:1])


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_students_get_twelve_valid_notebooks_and_assignments(students):
    assert len(NAMES) == 12
    wanted = {"README.md", *(f"notebooks/{name}.ipynb" for name in NAMES)}
    for file in ("README.md", "starter.py", "checks.json"):
        wanted |= {f"assignments/{name}/{file}" for name in NAMES}
    assert set(contents(students)) == wanted
    for path in students.glob("notebooks/*"):
        nbformat.validate(json.loads(path.read_bytes()))


@pytest.mark.parametrize("source", sources(), ids=NAMES)
def test_a_notebook_has_no_answer_and_no_output(students, source):
    cells = nbformat.read(students / "notebooks" / f"{source.stem}.ipynb", as_version=4).cells
    assert not any(cell.get("outputs") for cell in cells)
    text = "\n".join(cell.source for cell in cells)
    answers = [cell for cell in read(source) if isinstance(cell, Text) and cell.is_answer]
    assert len(answers) == text.count("**Exercise")
    assert not any(answer.markdown.split("\n\n")[1] in text for answer in answers)
    blanks = [cell.source for cell in cells if cell.metadata.get("tags") == ["exercise"]]
    for task, blank in zip(tasks(source), blanks, strict=True):
        work = [line for line in task.solution.splitlines() if line.strip()]
        assert all(line.strip().startswith(("def ", '"""')) for line in work if line in blank)


@pytest.mark.parametrize("name", NAMES)
def test_an_assignment_has_no_solution_and_no_lecture(students, name):
    handed_out = b"".join(contents(students / "assignments" / name).values()).decode()
    solution = (course.LESSONS / name / "solution.py").read_text(encoding="utf-8")
    for node in ast.parse(solution).body:
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            assert ast.get_source_segment(solution, node.body[-1]) not in handed_out
    assert "(1 mark)" not in handed_out and "Lecture" not in handed_out


def test_solutions_go_in_a_folder_of_their_own(quick, tmp_path, capsys):
    main(["course", str(tmp_path)])
    before = contents(tmp_path)
    assert "Do not hand it out" not in capsys.readouterr().out
    main(["course", str(tmp_path), "--solutions"])
    added = dict(contents(tmp_path).items() - before.items())
    assert len(added) == 4 and all(name.startswith("instructor/") for name in added)
    assert b"Show the answer" in added[f"instructor/notebooks/{NAMES[0]}.ipynb"]
    assert "Do not hand it out" in " ".join(capsys.readouterr().out.split())


def test_work_is_never_overwritten_and_a_missing_file_comes_back(quick, tmp_path, capsys):
    main(["course", str(tmp_path)])
    fresh = contents(tmp_path)
    work = {f"notebooks/{NAMES[0]}.ipynb": b"mine", f"assignments/{NAMES[0]}/starter.py": b""}
    for name, content in work.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "README.md").unlink()
    capsys.readouterr()
    assert main(["course", str(tmp_path), "--install-from", f"https://example.org/{WHEEL}"]) == 0
    assert contents(tmp_path) == fresh | work
    said = capsys.readouterr().out
    assert "Wrote 1 file in" in said and "starter.py" in said and "checks.json" not in said


def test_a_file_in_the_folders_place_is_refused_and_kept(quick, tmp_path, capsys):
    (tmp_path / "notes").write_text("mine", encoding="utf-8")
    assert main(["course", str(tmp_path / "notes")]) == 2
    assert "a file has that name" in capsys.readouterr().err
    assert contents(tmp_path) == {"notes": b"mine"}


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("gdreg", "not on PyPI"),
        ("", "not on PyPI"),
        ("https://example.org/me/gdreg", "git+ in front"),
        ("git+https://token@example.org/me/gdreg", "every student would get"),
        ("https://[oops/gdreg.whl", "broken URL"),
    ],
)
def test_a_source_that_cannot_work_is_refused_before_anything_is_written(
    source, said, tmp_path, capsys
):
    assert main(["course", str(tmp_path / "new"), "--install-from", source]) == 2
    assert said in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "url", ['git+https://example.org/"a"{b}$c\\', "git+ssh://git@example.org/a"]
)
def test_a_url_reaches_the_cell_as_it_was_typed(url):
    constants = [
        node for node in ast.walk(ast.parse(installer(url).cell)) if hasattr(node, "value")
    ]
    assert url in [node.value for node in constants]


def test_the_first_cell_installs_gdreg_only_where_it_is_missing(quick, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / WHEEL, "w") as wheel:
        wheel.writestr("gdreg/__init__.py", "__version__ = '0.0.1'")
        about = "gdreg-0.0.1.dist-info"
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: gdreg\nVersion: 0.0.1\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{about}/RECORD", "")
    monkeypatch.chdir(tmp_path)
    main(["course", "handout", "--install-from", WHEEL])
    folder = tmp_path / "handout" / "notebooks"
    cell = nbformat.read(folder / f"{NAMES[0]}.ipynb", as_version=4).cells[0].source

    # -I -S hides the installed gdreg, and pip is told to install into a folder of the test's own.
    monkeypatch.setenv("PIP_TARGET", str(site := tmp_path / "site"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    code = f"import sys; sys.path.append({str(site)!r})\n{cell}\n"
    code += "import gdreg; print(gdreg.__version__)"

    def run(where):
        command = [sys.executable, "-I", "-S", "-c", code]
        return subprocess.run(command, cwd=where, capture_output=True, text=True)

    assert f"Put {WHEEL} beside this notebook" in run(folder.parent).stderr
    assert run(folder).stdout == "Installed gdreg.\n0.0.1\n"
    shutil.rmtree(folder)
    assert run(tmp_path / "handout").stdout == "0.0.1\n"
