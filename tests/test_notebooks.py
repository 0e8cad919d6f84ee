"""The notebooks run cleanly in a real kernel, and their text says what their code computes."""

import ast
import re
import runpy
import time
from pathlib import Path

import matplotlib.font_manager  # noqa: F401  (builds the font cache, which a kernel would announce)
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

FOLDER = Path(__file__).parents[1] / "notebooks"
REFRESH = runpy.run_path(str(FOLDER / "refresh.py"))
each_notebook = pytest.mark.parametrize("path", REFRESH["NOTEBOOKS"], ids=lambda path: path.stem)

ANSWER = re.compile(r"```python\n(.*?)```\s+It prints:\s+```text\n(.*?)```", re.S)
NUMBER = re.compile(r"(?:(?<![\w)}])-)?(?<![\w.])\d+(?:[,_]\d{3})*(?:\.\d+)?")
NOT_RESULTS = {16, 95, 100, 1973, 1974, 2003, 2009, 2010}  # float64's digits, percentages, years


def read(path):
    return nbformat.read(path, as_version=4)


def sources(notebook, kind):
    return [cell.source for cell in notebook.cells if cell.cell_type == kind]


def numbers(text):
    """As they are written, apart from the typography."""
    return NUMBER.findall(text.replace("−", "-").replace("{,}", ","))


def sizes(text):
    return {abs(float(number.replace(",", ""))) for number in numbers(text)}


def prose(markdown):
    return re.sub(r"```.*?```|`.*?`|\]\(.*?\)", " ", markdown, flags=re.S)


def untied_numbers(notebook):
    """The numbers that the last cell checks but the text lacks, and those that nothing backs."""
    *code, check = sources(notebook, "code")
    quoted = [pair.elts[0].value for pair in ast.parse(check).body[0].value.elts]
    texts = sources(notebook, "markdown")
    in_order = iter(numbers(prose("\n".join(texts))))
    untied = [number for number in quoted if number not in in_order]

    known = sizes(" ".join([*quoted, *code])) | set(range(11)) | NOT_RESULTS
    for text, following in zip(texts, [*texts[1:], ""], strict=True):
        worked = following if text.startswith("**Exercise") else text
        shown = sizes(" ".join(part for answer in ANSWER.findall(worked) for part in answer))
        untied += sorted(sizes(prose(text)) - known - shown)
    return untied


@each_notebook
def test_runs_cleanly_and_answers_print_what_they_show(path):
    notebook = read(path)
    text = "\n".join(sources(notebook, "markdown"))
    answers = ANSWER.findall(text)
    assert len(answers) == text.count("```python") > 0
    assert not any(cell.metadata.get("tags") for cell in notebook.cells[:-1])  # tags can exempt
    # Each answer gets a copy of the names, since a reader may do any one exercise alone.
    cells = [new_code_cell(f"exec({code!r}, dict(globals()))") for code, _ in answers]
    notebook.cells += cells

    began = time.perf_counter()
    REFRESH["execute"](notebook)
    assert time.perf_counter() - began < 30
    assert REFRESH["complaints"](notebook) == ""
    printed = ["".join(output.text for output in cell.outputs) for cell in cells]
    assert printed == [shown for _, shown in answers]


@each_notebook
def test_every_number_in_the_text_is_tied_to_the_code(path):
    assert untied_numbers(read(path)) == []


@pytest.mark.parametrize(
    ("text", "untied"),
    [
        ("At a rate of 0.25, the slope is −1.50 and the cost is 7.", []),
        ("At a rate of 0.25, the slope is 1.50 and the cost is 7.", ["-1.50", "7"]),
        ("At a rate of 0.25, the slope is 7 and the cost is −1.50.", ["7"]),
        ("At a rate of 0.35, the slope is −1.50 and the cost is 7.", [0.35]),
    ],
)
def test_a_changed_number_is_noticed(text, untied):
    check = new_code_cell('quoted = [("-1.50", slope), ("7", cost)]')
    cells = [new_markdown_cell(text), new_code_cell("alpha = 0.25"), check]
    assert untied_numbers(new_notebook(cells=cells)) == untied


@each_notebook
def test_is_stored_ready_to_read(path):
    notebook, stored = read(path), path.read_text(encoding="utf-8")
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert code[-1].metadata.tags == ["quoted-numbers"]
    assert path.stat().st_size < 1_000_000
    assert '"image/png"' in stored
    assert REFRESH["complaints"](notebook) == ""
    assert not re.search(r'"execution":|ipykernel_|site-packages| at 0x|<script', stored)


@each_notebook
def test_is_listed_and_its_links_lead_somewhere(path):
    assert f"]({path.name})" in (FOLDER / "README.md").read_text(encoding="utf-8")
    links = re.findall(r"\]\((.*?)\)", "\n".join(sources(read(path), "markdown")))
    assert links
    assert [link for link in links if not (FOLDER / link).exists()] == []


def test_refreshing_twice_gives_the_same_bytes(tmp_path):
    path = tmp_path / "small.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("import os\nos.listdir()")]), path)
    REFRESH["refresh"](path)
    first = path.read_bytes()
    REFRESH["refresh"](path)
    assert path.read_bytes() == first
    assert read(path).cells[0].outputs[0].data["text/plain"] == "[]"


@pytest.mark.parametrize("code", ["1 / 0", "import warnings\nwarnings.warn('Look out')"])
def test_a_notebook_that_fails_or_warns_is_left_as_it_was(tmp_path, code):
    path = tmp_path / "bad.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(code)]), path)
    before = path.read_bytes()
    with pytest.raises(SystemExit, match=r"(?s)bad\.ipynb was not refreshed.*(by zero|Look out)"):
        REFRESH["refresh"](path)
    assert path.read_bytes() == before
