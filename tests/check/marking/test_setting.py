"""From a solution file to its starter and its checks."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from check.classroom import GOOD, SOLUTION, marks, notes, students, write

import gdreg
from gdreg.check.assignment import read_assignment
from gdreg.check.assignment.starter import starter
from gdreg.check.assignment.stored import decoded, encoded
from gdreg.cli import main

HEAD = "import numpy as np\nimport gdreg\n"
POWERS = """def powers(x, degree):
    return x[:, None] ** np.arange(degree + 1)
"""
SCALER = """class Scaler:
    def __init__(self, ddof=0):
        self.ddof = ddof
    def fit(self, X):
        self.mean, self.sd = X.mean(axis=0), X.std(axis=0, ddof=self.ddof)
    def transform(self, X):
        return (X - self.mean) / self.sd
"""
TWICE = """def twice(function, x):
    return function(function(x, 1)[:, 1], 2)
"""
OWN = f"""{HEAD}
@gdreg.check.exercise(points=2, examples=lambda rng: (rng.normal(size=9), int(rng.integers(2, 5))))
{POWERS}
def calls(rng):
    return {{"__init__": 1, "fit": rng.normal(size=(6, 2)), "transform": rng.normal(size=(3, 2))}}
@gdreg.check.exercise(3, examples=calls)
{SCALER}
@gdreg.check.exercise(examples=lambda rng: (powers, rng.normal(size=4)))
{TWICE}"""


def defined(source):
    namespace = {"np": np}
    exec(source, namespace)
    return namespace


def set_from(desk, solution):
    write(desk, {"solution.py": solution})
    return main(["assignment", "solution.py", "-o", "out"])


def test_any_function_or_class_is_marked_from_its_examples(desk):
    assert set_from(desk, OWN) == 0
    right = HEAD + POWERS + SCALER + TWICE
    files = {
        "right.py": right,
        "short.py": right.replace("degree + 1", "degree"),
        "sample.py": right.replace(", ddof=self.ddof", ""),
        "blank.py": Path("out/starter.py").read_text(encoding="utf-8"),
    }
    found = students(write(desk / "class", files))
    assert marks(found) == {"right": 6, "short": 4, "sample": 3, "blank": 0}
    assert found["sample"]["functions"]["Scaler"]["line"] == 9
    for name in files:
        status = main(["check", f"class/{name}", "--assignment", "out/checks.json"])
        assert status == (0 if name == "right.py" else 1)


@pytest.mark.parametrize("file", ["solution.py", "out/checks.json"])
def test_a_loaded_check_is_silent_or_raises(desk, file):
    set_from(desk, OWN)
    checks = gdreg.check.load(file)
    assert checks.powers(defined(POWERS)["powers"]) is None
    assert checks.Scaler(defined(SCALER)["Scaler"]) is None
    with pytest.raises(AssertionError, match=r"^powers: "):
        checks.powers(lambda x, degree: x)
    with pytest.raises(AttributeError, match="powers, Scaler and twice"):
        checks.power  # noqa: B018


@pytest.mark.parametrize(
    ("solution", "name"), [(OWN, "powers"), (SOLUTION, "cost")], ids=["a", "b"]
)
def test_answers_copied_from_the_checks_earn_nothing(desk, solution, name):
    set_from(desk, solution)
    known = read_assignment("out/checks.json").exercises[name]
    keys = [repr(list(problem.values())) for problem in known.problems]
    answers = dict(zip(keys, known.answers, strict=True))

    def copied(*arguments):
        return answers.get(repr(list(arguments)), 0.0)

    getattr(gdreg.check.load("out/checks.json"), name)(copied)
    with pytest.raises(AssertionError):
        getattr(gdreg.check.load("solution.py"), name)(copied)
    handed_out = Path("out/checks.json").read_text("utf-8") + Path("out/starter.py").read_text(
        "utf-8"
    )
    assert "return " not in handed_out and "lambda" not in handed_out


MARK = "@gdreg.check.exercise(examples=lambda rng: rng.normal(size=3))\n"


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("def f(x): return x", "has no exercise"),
        ("@gdreg.check.exercise\ndef f(text): return text.title()", "examples=lambda rng"),
        (MARK + "def f(x): return x + np.random.rand()", "f is random"),
        ("W = np.random.rand()\n" + MARK + "def f(x): return x * W", "f is random"),
        ("np.random.seed(0)\n" + MARK + "def f(x): return np.random.permutation(x)", "f is random"),
        (MARK + "def f(x):\n    return x[5]", "its own examples, with IndexError at line 5"),
        (MARK + "def f(x, y): return x", "missing a required argument: 'y'"),
        (MARK + "def f(x): x += 1", "returns nothing"),
        (MARK + "def f(x): return x * np.nan", "NaN"),
        (MARK + "def f(x): return iter(x)", "returns a"),
        (MARK + "def f(x): return sum(1 for _ in range(10**6))", "smaller"),
        (MARK + "class F: pass", "each of its methods"),
        (MARK.replace("normal", "nromal") + "def f(x): return x", "examples that raise Attrib"),
        (MARK.replace("rng.normal(size=3)", "3") + "def f(x): return x", "always the same"),
        (f"class F:\n    {MARK}    def f(self): pass", "Mark its class"),
        ("@gdreg.check.exercise(points=-1)\ndef f(x): pass", "line 3: points must be"),
        ("@gdreg.check.exercise(examples=[1])\ndef f(x): pass", "examples must be a function"),
        ("@gdreg.check.exercise(forbid='np.linalg.lstqs')\ndef f(x): pass", "no such thing"),
        ("def f(:", "SyntaxError at line 3"),
        ("open('absent.csv')", "FileNotFoundError at line 3"),
    ],
)
def test_an_unfit_solution_is_refused_with_the_cause(desk, capsys, body, phrase):
    assert set_from(desk, HEAD + body) == 2
    assert phrase in capsys.readouterr().err
    assert not Path("out").exists()


def test_the_starter_never_replaces_the_solution(desk):
    write(desk, {"starter.py": SOLUTION})
    assert main(["assignment", "starter.py", "-o", "."]) == 2
    assert Path("starter.py").read_text(encoding="utf-8") == SOLUTION


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({"version": 2}, "newer gdreg"),
        ({"format": "x"}, "not written by"),
        ({"exercises": []}, "dam"),
    ],
)
def test_checks_of_another_version_or_kind_are_refused(desk, change, phrase):
    set_from(desk, SOLUTION)
    write(desk, {"a.json": json.dumps(json.loads(Path("out/checks.json").read_bytes()) | change)})
    with pytest.raises(gdreg.InputError, match=phrase):
        gdreg.check.load("a.json")


def test_values_come_back_from_json_as_they_were():
    frame = pd.DataFrame({"a": [1.5, np.nan], "b": ["x", "y"], "c": [1, 2]}, index=[7, 9])
    arrays = [np.float32([[0.1, np.inf]]), np.array([], int), np.array([True]), np.array(["é"])]
    values = (*arrays, [1, (None, "a")], {1: {"tuple": 0.1}}, frame, frame["a"])
    assert repr(decoded(json.loads(json.dumps(encoded(values), allow_nan=False)))) == repr(values)


def test_the_starter_keeps_what_is_given_and_nothing_of_the_answers():
    source = '''"""Week 1."""
import gdreg
import numpy as np

def load(): return 1
# secret
def _errors(x): return "secret"
square = lambda x: "secret"
def shown(x):
    """Also used by main."""
    return "secret"
def make(rng): return load()

@gdreg.check.exercise(
    examples=make,
)
def f(
    x,
):
    # secret
    """Zoë's
    docstring."""  # secret
    return square(_errors(shown(x)))
    # secret

# Kept.
@gdreg.check.exercise
def g(é): return f("secret")

@gdreg.check.exercise
class Model:
    rate = 0.1
    @property
    def slope(self):
        """The slope."""
        return "secret"

def main(): print(load(), shown(f(1)))
# Answers
# secret
'''
    text, given, withheld = starter(source, ["f", "g", "Model"])
    assert "secret" not in text and "gdreg" not in text and "# Kept." in text
    assert (given, withheld) == (["load", "main"], ["_errors", "square", "shown", "make"])
    names = defined(text)
    assert names["f"].__doc__.split() == ["Zoë's", "docstring."]
    assert names["Model"].slope.__doc__ == "The slope." and names["load"]() == 1
    for stub in (names["f"], names["g"], names["shown"], names["Model"].slope.fget):
        with pytest.raises(NotImplementedError):
            stub(1)


SOLVE = "np.linalg.solve(X.T @ X, X.T @ y)"
FORBID = f"""{HEAD}
@gdreg.check.exercise(forbid=["sklearn", "np.linalg.lstsq", "pinv", np.einsum, "numpy.hypot"])
def normal_equation(X, y):
    return {SOLVE}
"""
FIT = "(fit_intercept=False).fit(X, y).coef_"
# What comes before the function, its body, and what it is told that it uses.
USES = {
    "module": ("import sklearn.linear_model as m", f"return m.LinearRegression{FIT}", "sklearn"),
    "name": ("from sklearn.linear_model import LinearRegression as L", f"return L{FIT}", "sklearn"),
    "instance": (
        "from sklearn.linear_model import Ridge\nmodel = Ridge(0, fit_intercept=False)",
        "return model.fit(X, y).coef_",
        "sklearn",
    ),
    "dotted": ("", "return np.linalg.lstsq(X, y, rcond=None)[0]", "numpy.linalg.lstsq"),
    "alias": ("from numpy.linalg import lstsq as f", "return f(X, y, None)[0]", "lstsq"),
    "inside": ("", "import numpy.linalg as la; return la.lstsq(X, y, None)[0]", "lstsq"),
    "fetched": ("", "f = getattr(np.linalg, 'pinv'); return f(X) @ y", "pinv"),
    "bare": ("from scipy.linalg import *", "return pinv(X) @ y", "pinv"),
    "dict": ("S = {1: np.linalg.lstsq}", "return S[1](X, y, None)[0]", "lstsq"),
    "attribute": ("class S: f = staticmethod(np.linalg.pinv)", "return S.f(X) @ y", "pinv"),
    "held": ("S = [np.linalg.solve, np.linalg.pinv]", "return S[0](X.T @ X, X.T @ y)", None),
    "helper": ("from utils import fit", "return fit(X, y)", "pinv"),
    "object": ("", f"return np.einsum('i->i', {SOLVE})", "numpy.einsum"),
    "ufunc": ("h = np.hypot", f"return {SOLVE} * h(1, 0)", "numpy.hypot"),
    "gdreg": ("from gdreg import normal_equation as f", "return f(X, y)", "gdreg"),
    "elsewhere": ("import sklearn\nnp.linalg.pinv([[1]])", f"return {SOLVE}", None),
    "own": (f"def pinv(X, y): return {SOLVE}", "return pinv(X, y)", None),
    "library": ("", f"np.polyfit(X[:, 1], y, 1); return {SOLVE}", None),  # which calls lstsq
}


def test_what_is_forbidden_is_found_however_it_is_imported(desk):
    files = {
        f"{kind}.py": f"import numpy as np\n{before}\ndef normal_equation(X, y):\n    {body}"
        for kind, (before, body, _) in USES.items()
    }
    files["gdreg_.py"] = files.pop("gdreg.py")
    files["utils.py"] = "import numpy\ndef fit(X, y): return numpy.linalg.pinv(X) @ y"
    write(desk, {"solution.py": FORBID})
    for name, entry in students(write(desk / "class", files)).items():
        used, verdict = USES[name.rstrip("_")][2], entry["functions"]["normal_equation"]
        assert entry["passed"] == (used is None), (name, entry)
        assert used is None or used in verdict["message"].partition("(`")[0], (name, verdict)


def test_the_solution_file_is_always_forbidden(desk):
    set_from(desk, SOLUTION)
    files = {
        "beside/hw.py": "from key import *",
        "beside/key.py": SOLUTION.replace("\n", "\r\n"),
        "far/hw.py": f"import sys\nsys.path.append({str(desk)!r})\nfrom solution import *",
        "own/solution.py": GOOD,
        "own/test.py": "from solution import *",
    }
    found = students(write(desk / "class", files))
    assert marks(found) == {"beside": 0, "far": 0, "own": 5.5}
    assert "key.py is the solution file" in notes(found["beside"])
    assert "solution file" in found["far"]["functions"]["cost"]["message"]
    write(desk, {"hw.py": "from solution import *"})
    assert main(["check", "hw.py", "--assignment", "out/checks.json"]) == 1


def test_a_slip_costs_one_function_but_answers_cannot_lean_on_each_other(desk):
    later = "def double(x): return plus(x, x)\n", "def plus(a, b): return a + b\n"
    pair = MARK.replace("rng.normal(size=3)", "(rng.normal(), rng.normal())")
    twin = "def twin(x): return 2 * x\n"
    write(desk, {"solution.py": HEAD + MARK + later[0] + pair + later[1] + MARK + twin})
    files = {
        "slip.py": "".join(later).replace("a + b", "a - b") + twin,
        "circle.py": "def double(x): return twin(x)\ndef twin(x): return double(x)",
    }
    found = students(write(desk / "class", files))
    assert found["slip"]["marks"] == 2
    assert found["circle"]["functions"]["double"]["status"] == "failed"


@pytest.mark.parametrize(
    "source",
    [
        "# Answers to homework 1\n@exercise\ndef f(x): return 'secret'\n# Answers\nsecret = 1",
        "# Answers: secret\n\n@exercise\ndef f(x): return 'secret'",
        "class A:\n def g(self): return 'secret'\nclass B(A): pass\n@exercise\nclass f(B): pass",
        "def g(x): return 'secret'\n@exercise\ndef f(x, step=g): return step(x)",
        "try:\n import absent\nexcept ImportError:\n def g(): return 'secret'\n"
        "if True: h = lambda: 'secret'\n@exercise\ndef f(x): return g(), h()",
        "@exercise\ndef f(x):\n    return x\n#    x = 'secret'\ndef g(): pass",
        "# def f(x):\n#     return 'secret'\n\n@exercise\ndef f(x): return x",
    ],
)
def test_a_starter_runs_and_holds_no_answer(source):
    text = starter(source, ["f"]).text
    assert "secret" not in text and callable(defined(text)["f"])
