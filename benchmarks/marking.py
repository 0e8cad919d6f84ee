"""Marking a class, as a whole process."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.processes import python
from benchmarks.timing import Case, Contest, scratch

SUBMISSION = """import numpy as np
def hypothesis(theta, X):
    return X @ theta
def cost(theta, X, y):
    return np.sum((hypothesis(theta, X) - y) ** 2) / (2 * len(y))
def gradient(theta, X, y):
    return X.T @ (hypothesis(theta, X) - y) / len(y)
def gradient_descent(X, y, theta, alpha, steps):
    costs = [cost(theta, X, y)]
    for _ in range(steps):
        theta = theta - alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs
def normal_equation(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)
def r_squared(y, predicted):
    return 1 - np.sum((y - predicted) ** 2) / np.sum((y - y.mean()) ** 2)
"""
# Every second student makes one of these.
SLIPS = [
    ("2 * len(y)", "len(y)"),
    ("y) / len(y)", "y) / len(theta)"),
    ("theta - alpha", "theta + alpha"),
    ("range(steps)", "range(1, steps)"),
    ("y - y.mean()", "y"),
]
VALUE_TEST = """import runpy, sys
globals().update(runpy.run_path(sys.argv[1]))
X, y, theta = np.array([[1.0, 0], [1, 2]]), np.array([1.0, 5]), np.zeros(2)
print(hypothesis(theta, X).sum() == 0, cost(theta, X, y) == 6.5, gradient(theta, X, y)[0] == -3)
print(np.allclose(gradient_descent(X, y, theta, 0.1, 2)[0], [0.52, 0.87]))
print(np.allclose(normal_equation(X, y), [1, 2]), r_squared(y, y + 1) == 0.75)
"""


def marking(count: int) -> Contest:
    """The peer tests one value of each function, and explains nothing."""
    folder, solution = scratch() / f"class of {count}", scratch() / "solution.py"
    folder.mkdir()
    marked = SUBMISSION.replace("def ", "@gdreg.check.exercise\ndef ")
    solution.write_text(f"import gdreg\n{marked}", encoding="utf-8")
    for i in range(count):
        text = SUBMISSION.replace(*SLIPS[i % len(SLIPS)]) if i % 2 else SUBMISSION
        (folder / f"{i}.py").write_text(text, encoding="utf-8")

    def peer() -> None:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda path: python("-c", VALUE_TEST, path)(), folder.iterdir()))

    ours = python("-m", "gdreg", "check", folder, "--assignment", solution, status=1)
    return Contest(ours, {"value tests, a process a file": peer})


def cases() -> Iterator[Case]:
    for count in (20, 200):
        yield Case("`gdreg check`", f"{count} students × 6 functions", partial(marking, count))
