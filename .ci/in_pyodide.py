"""What must work with NumPy alone, with no threads, no processes and 32-bit indexes."""

import contextlib
import io
import pickle
import sys
from pathlib import Path

import numpy as np

import gdreg
from gdreg.cli import main

print(f"Python {sys.version.split()[0]} on {sys.platform}, NumPy {np.__version__}")
assert sys.platform == "emscripten"


def sample(rows, columns):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    return X, 3 + X @ random.normal(size=columns) + random.normal(size=rows)


X, y = sample(200, 3)
exact = np.linalg.lstsq(np.column_stack([np.ones(200), X]), y)[0]
np.testing.assert_allclose(gdreg.normal_equation(X, y), exact)
for method in ("gd", "nesterov", "adam", "line_search", "conjugate_gradient"):
    run = gdreg.gradient_descent(X, y, method=method, ridge=2)
    assert gdreg.compare(run).agrees, method
assert repr(pickle.loads(pickle.dumps(run))) == repr(run)
assert "alpha" in gdreg.compare(gdreg.gradient_descent(X, y, alpha=1e-3, steps=50)).remedy
print("The normal equation, batch descent and compare work.")

# Elsewhere a second thread would fetch the rows of the large ones. More features would need SciPy.
for rows, columns, size in [(2_000, 2, 1), (300_000, 1, 1), (1_000_000, 3, 4)]:
    data = sample(rows, columns)
    run = gdreg.gradient_descent(*data, alpha=0.002, batch_size=size, epochs=2, progress=False)
    assert np.abs(run.theta - gdreg.compare(run).exact).max() < 0.2, (rows, columns)
print("Stochastic and mini-batch descent work.")

for folds in (5, "loo"):
    result = gdreg.cross_validate(X, y, folds, ridge=[0, 1e4])
    assert 0.8 < result.test_mse[0] < 1.3 < result.test_mse[1] and "ridge=0" in repr(result)
assert gdreg.learning_curve(X, y).rows[-1] == 180
print("Cross-validation and learning curves work.")


def right_cost(theta, X, y):
    return np.sum((X @ theta - y) ** 2) / (2 * len(y))


def wrong_cost(theta, X, y):
    return np.sum(X @ theta - y) ** 2 / (2 * len(y))


gdreg.check.cost(right_cost)
try:
    gdreg.check.cost(wrong_cost)
except AssertionError as error:
    print("Checks in the same process work:", error)
else:
    raise AssertionError("A wrong cost passed.")

Path("homework.py").write_text("def cost(theta, X, y): ...", encoding="utf-8")
with contextlib.redirect_stderr(io.StringIO()) as message:
    assert main(["check", "homework.py"]) == 2
print("The check command says why it cannot run:", message.getvalue().strip())
