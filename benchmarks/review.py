"""Reviewing one student's own file, as a whole process. The aim is under 2 s."""

from collections.abc import Iterator
from functools import partial

from benchmarks.processes import python
from benchmarks.timing import Case, Contest, scratch

PROGRAM = """import numpy as np
def compute_cost(X, y, w, b):
    return np.mean((X @ w + b - y) ** 2) / 2
def train(X, y, w, b, lr, epochs):
    history = []
    for _ in range(epochs):
        error = X @ w + b - y
        w = w - lr * X.T @ error / len(y)
        b = b - lr * error.mean()
        history.append(compute_cost(X, y, w, b))
    return w, b, history
X = np.random.RandomState(0).normal(size=(100, 2))
train(X, X @ [1, 2] + 3, np.zeros(2), 0.0, 0.1, 1000)
"""
VERSIONS = {
    "right": PROGRAM,
    "one slip": PROGRAM.replace("b - lr", "b + lr"),
    "two slips, so no edit mends it": PROGRAM.replace("b - lr", "b + lr").replace(
        "+ b - y\n", "\n"
    ),
}


def review(source: str) -> Contest:
    """The peer only runs the file."""
    path = scratch() / "my_code.py"
    path.write_text(source, encoding="utf-8")
    ours = python("-m", "gdreg", "check", path, status=int(source != PROGRAM))
    return Contest(ours, {"running the file": python(path)})


def cases() -> Iterator[Case]:
    for name, source in VERSIONS.items():
        yield Case("`gdreg check` on one's own file", name, partial(review, source))
