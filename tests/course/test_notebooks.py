"""The notebooks run cleanly in a real kernel, and their text says what their code computes."""

import base64
import io
import math
import re
import runpy
from pathlib import Path
from typing import NamedTuple

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_output
from PIL import Image

from gdreg.course.ipynb import exercise_code
from gdreg.course.source import Code, Task, Text, read, sources, tasks

FOLDER = Path(__file__).parents[2] / "notebooks"
REFRESH = runpy.run_path(str(FOLDER / "refresh.py"))
STALE = "Run:  python notebooks/refresh.py"

NUMBER = re.compile(r"(?:(?<![\w)}])-)?(?<![\w.])\d+(?:[,_]\d{3})*(?:\.\d+)?")
PRINTED_NUMBER = re.compile(r"(-?\d+(?:,\d{3})*\.?\d*(?:e[-+]?\d+)?)")
NOT_RESULTS = {11, 12, 16, 95, 100, 1973, 1974, 2009, 2020}  # notebooks, digits, percents, years

# A student may use any name for anything. The exercises may count only on the modules, and on
# functions whose names nobody would give to a number.
SPOIL_THE_NAMES = """\
for _name, _value in list(globals().items()):
    _is_safe = _name[0] == "_" or _name in ("In", "Out") or type(_value) is type(np)
    if _name in ("cost", "gradient", "mse", "floor") or not (_is_safe or callable(_value)):
        globals()[_name] = None"""


def sections(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    _, *parts = re.split(r"^\[([\w.]+)\]$", text, flags=re.M)
    return dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))


STUDENT_ANSWERS = sections("student_answers.txt")
QUOTED = {
    name: [line.split(None, 1) for line in lines.splitlines()]
    for name, lines in sections("quoted_numbers.txt").items()
}


class Session(NamedTuple):
    """The cells of one kernel's run, with their outputs."""

    source: Path
    instructors: list  # the code cells of the instructor's version
    repeats: list  # pairs of a cell and the same cell run again at once
    quoted: list
    blank: list  # the exercises as students get them
    answered: list  # the same, filled in as students would
    complaints: str


@pytest.fixture(scope="module", params=sources(), ids=lambda path: path.stem)
def session(request):
    """Everything that needs a kernel is done in one, since most of the time goes on starting it."""
    source = request.param
    notebook = REFRESH["unexecuted"](source)
    instructors = code_cells(notebook)
    order, repeats = [], []
    for cell in instructors:
        if not has_tag(cell, "exercise"):
            order.append(cell)
            if not has_tag(cell, "varies") and not re.search(
                r"plot\.(animate|explore)", cell.source
            ):
                order.append(new_code_cell(cell.source))
                repeats.append(order[-2:])

    quoted = [new_code_cell(f"print(float({code}))") for _, code in QUOTED[source.stem]]
    blank = exercises(code_cells(REFRESH["unexecuted"](source, answers=False)))
    answered = [
        new_code_cell(exercise_code(task, STUDENT_ANSWERS[task.number])) for task in tasks(source)
    ]
    order += quoted
    for cell in [*exercises(instructors), *blank, *answered]:
        order += [new_code_cell(SPOIL_THE_NAMES), cell]
    notebook.cells = order
    REFRESH["execute"](notebook)
    complaints = REFRESH["complaints"](notebook)
    return Session(source, instructors, repeats, quoted, blank, answered, complaints)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def has_tag(cell, tag):
    return tag in cell.metadata.get("tags", [])


def exercises(cells):
    return [cell for cell in cells if has_tag(cell, "exercise")]


def printed(cell):
    """A cell's outputs as text, apart from its pictures."""
    texts = [each for each in cell.outputs if "image/png" not in each.get("data", {})]
    return "\n".join(each.get("text") or each.data["text/plain"] for each in texts)


def pictures(cell):
    encoded = [
        each.data["image/png"] for each in cell.outputs if "image/png" in each.get("data", {})
    ]
    images = [Image.open(io.BytesIO(base64.b64decode(each))) for each in encoded]
    return [np.asarray(image.convert("RGB"), dtype=int) for image in images]


def difference(old, new, same_drawing_library):
    """How the outputs of two runs of a cell differ by more than rounding, or None."""
    before, after = PRINTED_NUMBER.split(printed(old)), PRINTED_NUMBER.split(printed(new))
    if len(pictures(old)) != len(pictures(new)):
        return "the number of pictures"
    if has_tag(old, "varies"):
        before, after = before[:1], after[:1]  # only the words up to the first number are fixed
    if "".join("#".join(before[::2]).split()) != "".join("#".join(after[::2]).split()):
        return f"the words:\n{printed(old)}\n{printed(new)}"
    for a, b in zip(before[1::2], after[1::2], strict=True):
        if not math.isclose(
            *(float(x.replace(",", "")) for x in (a, b)), rel_tol=1e-4, abs_tol=1e-7
        ):
            return f"a number: {a} and {b}"
    if same_drawing_library and not has_tag(old, "varies"):
        for a, b in zip(pictures(old), pictures(new), strict=True):
            if a.shape != b.shape or (abs(a - b).max(axis=2) > 64).sum() > 10:
                return "a picture"
    return None


def test_nothing_warns(session):
    assert session.complaints == ""


def test_a_cell_gives_the_same_when_it_is_run_twice(session):
    assert session.repeats
    for first, second in session.repeats:
        assert difference(first, second, True) is None, first.source


def test_each_exercise_waits_when_blank_and_passes_both_kinds_of_answer(session):
    numbers = [task.number for task in tasks(session.source)]
    assert len(numbers) >= 3
    versions = zip(session.blank, exercises(session.instructors), session.answered, strict=True)
    for number, (blank, instructors, students) in zip(numbers, versions, strict=True):
        assert re.fullmatch(rf"Exercise {number} is waiting for [\w ,]+\.\n", printed(blank))
        assert printed(instructors).endswith(f"Exercise {number} is right.\n")
        assert printed(students).endswith(f"Exercise {number} is right.\n")


def test_the_quoted_numbers_are_what_the_code_computes(session):
    for (text, code), cell in zip(QUOTED[session.source.stem], session.quoted, strict=True):
        value = float(printed(cell))
        if text == "true":
            assert value == 1, code
        else:
            assert f"{value:.{len(text.partition('.')[2])}f}" == text.replace(",", ""), code


def numbers(text):
    """As they are written, apart from the typography."""
    return NUMBER.findall(text.replace("−", "-").replace("{,}", ","))


def sizes(text):
    return {abs(float(number.replace(",", ""))) for number in numbers(text)}


def prose(markdown):
    return re.sub(r"`.*?`|\]\(.*?\)", " ", markdown)


def untied_numbers(cells, quoted, printed_by_exercises):
    """The quoted numbers that the text lacks, and the numbers in the text that nothing backs."""
    texts = [cell.markdown for cell in cells if isinstance(cell, Text)]
    in_order = iter(numbers(prose("\n".join(texts))))
    untied = [number for number in quoted if number not in in_order]

    code = [cell.code for cell in cells if isinstance(cell, Code)]
    known = sizes(" ".join([*quoted, *code])) | set(range(11)) | NOT_RESULTS
    results = iter(printed_by_exercises)
    backing = [
        f"{cell.given} {cell.solution} {next(results)}" if isinstance(cell, Task) else ""
        for cell in cells
    ]
    for i, cell in enumerate(cells):
        if isinstance(cell, Text):  # an exercise's cell backs its question and its answer
            beside = " ".join(backing[max(i - 1, 0) : i + 2])
            untied += sorted(sizes(prose(cell.markdown)) - known - sizes(beside))
    return untied


def test_every_number_in_the_text_is_tied_to_the_code(session):
    quoted = [text for text, _ in QUOTED[session.source.stem] if text != "true"]
    results = map(printed, exercises(session.instructors))
    assert untied_numbers(read(session.source), quoted, results) == []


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
    assert untied_numbers([Text(text), Code("alpha = 0.25")], ["-1.50", "7"], []) == untied


def test_the_stored_copy_is_up_to_date(session):
    stored = nbformat.read(REFRESH["stored_path"](session.source), as_version=4)
    wanted = REFRESH["unexecuted"](session.source)
    assert [cell.source for cell in stored.cells] == [cell.source for cell in wanted.cells], STALE
    same_library = stored.metadata.drawn_with == REFRESH["DRAWN_WITH"]
    for old, new in zip(code_cells(stored), session.instructors, strict=True):
        assert difference(old, new, same_library) is None, f"{STALE}\n{old.source}"


def cell_showing(text, dark_pixels=0):
    pixels = np.full((20, 20), 255, np.uint8)
    pixels.flat[:dark_pixels] = 0
    Image.fromarray(pixels).save(png := io.BytesIO(), "png")
    picture = new_output("display_data", {"image/png": base64.b64encode(png.getvalue()).decode()})
    return new_code_cell(outputs=[new_output("stream", name="stdout", text=text), picture])


@pytest.mark.parametrize(
    ("text", "dark_pixels", "noticed"),
    [
        ("slope  3.932, off by -4e-12", 0, None),
        ("slope 3.933, off by 1e-12", 0, "a number"),
        ("tilt 3.932, off by 1e-12", 0, "the words"),
        ("slope 3.932, off by 1e-12", 30, "a picture"),
    ],
)
def test_a_stale_output_is_noticed_and_rounding_is_not(text, dark_pixels, noticed):
    old, new = cell_showing("slope 3.932, off by 1e-12"), cell_showing(text, dark_pixels)
    found = difference(old, new, True)
    assert (found and found.partition(":")[0]) == noticed


@pytest.mark.parametrize("source", sources(), ids=lambda path: path.stem)
def test_is_stored_ready_to_read_and_its_links_lead_somewhere(source):
    path = REFRESH["stored_path"](source)
    assert path.stat().st_size < 1_500_000
    stored = path.read_text(encoding="utf-8")
    assert not re.search(r'"execution":|ipykernel_|site-packages| at 0x|<script', stored)
    assert f"]({path.name})" in (FOLDER / "README.md").read_text(encoding="utf-8")
    texts = [cell.markdown for cell in read(source) if isinstance(cell, Text)]
    links = re.findall(r"\]\((.*?)\)", "\n".join(texts))
    assert links
    assert [link for link in links if not (FOLDER / link).exists()] == []


def test_refreshing_twice_gives_the_same_bytes(tmp_path):
    source, target = tmp_path / "01_small.md", tmp_path / "small.ipynb"
    source.write_text("```python\nimport os\nos.listdir()\n```\n", encoding="utf-8")
    REFRESH["refresh"](source, target)
    first = target.read_bytes()
    REFRESH["refresh"](source, target)
    assert target.read_bytes() == first
    assert printed(nbformat.read(target, as_version=4).cells[0]) == "[]"


@pytest.mark.parametrize("code", ["1 / 0", "import warnings\nwarnings.warn('Look out')"])
def test_a_notebook_that_fails_or_warns_is_not_stored(tmp_path, code):
    source, target = tmp_path / "01_bad.md", tmp_path / "bad.ipynb"
    source.write_text(f"```python\n{code}\n```\n", encoding="utf-8")
    with pytest.raises(SystemExit, match=r"(?s)bad\.ipynb was not refreshed.*(by zero|Look out)"):
        REFRESH["refresh"](source, target)
    assert not target.exists()


def test_the_progress_bar_is_not_drawn_as_an_error_and_wipes_itself():
    code = "import gdreg\ngdreg.gradient_descent([0, 1], [1, 3], steps=50, progress=True);"
    notebook = nbformat.v4.new_notebook(cells=[new_code_cell(code)])
    REFRESH["execute"](notebook)
    (output,) = notebook.cells[0].outputs
    assert output.name == "stdout"
    assert not output.text.rstrip("\r").rpartition("\r")[2].strip()
