"""Wrong answers that a thin set of problems would pass, and right ones that it would fail."""

import pytest
from check.classroom import marks, students, write

from gdreg.cli import main

HEAD = "import numpy as np\nimport gdreg\n"
MODEL = """class Model:
    def __init__(self, fit_intercept=True):
        self.ones = float(fit_intercept)
    def fit(self, X, y):
        self.theta = np.linalg.pinv(np.c_[np.full(len(X), self.ones), X]) @ y
        return self
    def predict(self, X):
        return self.theta[0] + X @ self.theta[1:]
    def score(self, X, y):
        return 1 - np.sum((y - self.predict(X)) ** 2) / np.sum((y - y.mean()) ** 2)
    @property
    def slopes(self):
        return self.theta[1:].copy()
    def plot(self, axes):
        axes.plot(self.theta)
"""
CALLS = """lambda r: {
    "fit": (r.normal(size=(6, 2)), r.normal(size=6)),
    "score": (r.normal(size=(4, 2)), r.normal(size=4)),
    "predict": r.normal(size=(3, 2)),
}"""
RIDGE = """def ridge(X, y, lam):
    A = np.eye(X.shape[1])
    A[0, 0] = 0
    return np.linalg.solve(X.T @ X + lam * A, X.T @ y)
"""
MOMENTUM = """def momentum_descent(X, y, theta, alpha, num_iters, beta=0.9, tol=1e-6):
    v = 0
    for i in range(num_iters):
        g = X.T @ (X @ theta - y) / len(y)
        if np.linalg.norm(g) < tol:
            break
        v = beta * v + g
        theta = theta - alpha * v
    return theta
"""
DESCENT = """def gradient_descent(x, y, w, b, alpha, num_iters):
    for i in range(num_iters):
        e = w * x + b - y
        w = w - alpha * np.mean(e * x)
        b = b - alpha * np.mean(e)
    return w, b
"""
PROGRESS = "    if i % (num_iters // 100) == 0: print(i)\n    return"
POWERS = "def powers(x, d):\n    return x[:, None] ** np.arange(d + 1)\n"
LARGE = "lambda rng: (rng.uniform(500, 4000, size=9), rng.integers(4, 7))"
PREDICT = "def predict(x, w, b):\n    return np.dot(x, w) + b\n"
MATRIX = PREDICT.replace(":\n", ':\n    "x is (m, n)."\n')
BY_ROW = "np.array([row @ w for row in x])"
# The solution, its examples, a change to it, and whether the result is right.
CASES = {
    "stub": (MODEL, None, "return 1 -", "raise NotImplementedError #", False),
    "property": (MODEL, None, "[1:].copy()", "", False),
    "option": (MODEL, None, "float(fit_intercept)", "1", False),
    "no self": (MODEL, None, "return self\n", "pass\n", True),
    "earlier method": (MODEL, CALLS, "return 1 -", "return", False),
    "earlier self": (MODEL, CALLS, "return self\n", "pass\n", True),
    "ridge": (RIDGE, None, "np.eye(X.shape[1])", "np.outer(*[X[0] != 1] * 2)", False),
    "beta": (MOMENTUM, None, "beta * v", "0.9 * v", False),
    "tol": (MOMENTUM, None, "< tol", "< 0", False),
    "small entries": (POWERS, LARGE, "(d + 1)", "(d + 1) * (np.arange(d + 1) > 0)", False),
    "int": (POWERS, LARGE, "return", "assert isinstance(d, int); return", True),
    "progress": (DESCENT, None, "return", PROGRESS, True),
    "one example": (PREDICT, None, "np.dot(x, w)", "sum(x[j] * w[j] for j in range(len(x)))", True),
    "matrix": (MATRIX, None, "np.dot(x, w)", BY_ROW, True),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_the_solution_and_its_checks_give_the_true_verdict(desk, case):
    solution, examples, old, new, is_right = CASES[case]
    mark = f"@gdreg.check.exercise(examples={examples})\n"
    write(desk, {"solution.py": HEAD + mark + solution, "same.py": HEAD + solution})
    write(desk, {"hw.py": HEAD + solution.replace(old, new)})
    assert main(["assignment", "solution.py", "-o", "."]) == 0
    assert marks(students("same.py", "hw.py")) == {"same": 1, "hw": is_right}
    assert main(["check", "hw.py", "--assignment", "checks.json"]) == (0 if is_right else 1)


def test_the_instructor_is_told_the_reading_and_what_is_not_tested(desk, capsys):
    model = MODEL.replace("=True", "=True, name='a'")
    write(desk, {"solution.py": f"{HEAD}@gdreg.check.exercise\n{model}"})
    main(["assignment", "solution.py", "-o", "."])
    said = " ".join(capsys.readouterr().out.split())
    assert "Model is read as least squares in closed form." in said
    assert "Model varies name." in said and "Model calls plot." in said


def test_an_update_that_is_not_simultaneous_is_named(desk):
    write(desk, {"solution.py": f"{HEAD}@gdreg.check.exercise\n{DESCENT}"})
    stale = DESCENT.replace("e = w * x + b - y", "pass").replace("(e", "((w * x + b - y)")
    write(desk, {"hw.py": HEAD + stale})
    verdict = students("hw.py")["hw"]["functions"]["gradient_descent"]
    assert "simultaneous" in verdict["message"] and verdict["line"] == 7


@pytest.mark.parametrize(("rule", "expected"), [("'hypot'", 2), ("()", 1)])
def test_a_forbidden_call_in_a_marked_helper_costs_one_function(desk, rule, expected):
    mark = "@gdreg.check.exercise({}, examples=lambda rng: rng.normal(), forbid={})\n"
    size, twice = "def size(x): return np.hypot(x, 0)\n", "def twice(x): return 2 * size(x)\n"
    solution = mark.format(1, rule) + size + mark.format(2, "'hypot'") + twice
    write(desk, {"solution.py": HEAD + solution, "hw.py": HEAD + size + twice})
    assert marks(students("hw.py")) == {"hw": expected}
