"""What a review says of a slip must be true, and not only at the right line."""

import pytest
from check.reviews import failures, reviewed

COST = """def cost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / {}
"""
DATA = """x = np.array([0.1, 0.3, 0.4, 0.6, 0.7, 0.9, 1.0])
y = np.array([0.52, 0.71, 0.74, 0.98, 1.02, 1.25, 1.31])
"""
CLAIMS = {
    "a gradient without its 2": (
        COST.format(1) + "def gradient(X, y, theta):\n    return X.T @ (X @ theta - y) / len(y)",
        5,
        "is not multiplied by 2",
    ),
    "a gradient with a 2 that the cost beside it cancels": (
        """def cost_and_grad(X, y, theta):
    e = X @ theta - y
    cost = e @ e / (2 * len(y))
    grad = 2 * X.T @ e / len(y)
    return cost, grad""",
        5,
        "is not divided by 2",
    ),
    "a count that never goes up": (
        """def descend(X, y, theta, alpha, iterations):
    i = 0
    while i < iterations:
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
    return theta""",
        4,
        "more steps than it is asked to",
    ),
    "flat targets, whose length is not the slip": (
        COST.format(2)
        + """def descend(X, y, theta, alpha=0.1, steps=50):
    m, costs = len(y), []
    for _ in range(steps):
        h = X @ theta
        theta = theta - alpha * X.T @ (h - y) / m
        costs.append(cost(X, y, theta))
    return theta, costs
"""
        + DATA
        + "descend(np.c_[np.ones(7), x], y, np.zeros((2, 1)))",
        8,
        "`y` is not lined up",
    ),
    "a column less a flat array": (
        DATA
        + """X, theta, costs = np.c_[np.ones(7), x], np.zeros((2, 1)), []
for _ in range(500):
    h = X @ theta
    costs.append(np.mean((h - y) ** 2) / 2)
    theta = theta - 0.3 * X.T @ (h - y[:, None]) / 7""",
        7,
        "as with a column and a flat array",
    ),
    "the mean of the wrong variable": (
        """def r_squared(x, y, w, b):
    unexplained = ((y - w * x - b) ** 2).sum()
    total = ((y - x.mean()) ** 2).sum()
    return 1 - unexplained / total""",
        4,
        "`x` is the wrong variable",
    ),
    "squared errors in the steps, beside a test that takes abs": (
        DATA
        + """w, b, last = 0, 0, 1e9
for n in range(500):
    squares = (w * x + b - y) ** 2
    J = squares.mean() / 2
    if abs(last - J) < 1e-12:
        break
    last = J
    b = b - 0.3 * squares.mean()
    w = w - 0.3 * (squares * x).mean()""",
        11,
        "not the gradient of the squared error",
    ),
}


@pytest.mark.parametrize("title", CLAIMS)
def test_a_slip_is_put_into_true_words(title):
    source, line, phrase = CLAIMS[title]
    (verdict,) = failures(source).values()
    assert verdict.line == line and phrase in verdict.message


def test_a_square_system_is_not_regression_code():
    source = "M, v = np.array([[3.0, 1], [1, 2]]), np.array([9.0, 8])\nw = np.linalg.solve(M, v)"
    verdicts, (note,) = reviewed(source)
    assert not verdicts and "No regression code" in note


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        (
            "import no_such_module\nx = no_such_module.load()\n{loop}(w * x - y) @ x",
            "It could not be run",
        ),
        (
            "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))\n{loop}(sigmoid(w * x) - y) @ x",
            "a model other than least squares",
        ),
    ],
)
def test_a_loose_loop_that_cannot_be_judged_is_told_why(lines, why):
    loop = "w = 0.0\nfor _ in range(100):\n    w = w - 0.1 * "
    (verdict,) = reviewed(DATA + lines.format(loop=loop))[0].values()
    assert verdict.status == "unchecked" and why in verdict.message


@pytest.mark.parametrize("result", ["np.maximum({}, 0)", "np.exp({})", "({}) * 10000"])
def test_a_bound_or_units_on_a_right_prediction_are_not_called_a_slip(result):
    source = f"def predict(X, w, b):\n    return {result}"
    (verdict,) = reviewed(source.format("X @ w + b"))[0].values()
    assert verdict.status == "unchecked" and "change of units at line 3" in verdict.message
    (verdict,) = reviewed(source.format("X @ w - b"))[0].values()
    assert verdict.status != "passed" and "right but for" not in verdict.message
