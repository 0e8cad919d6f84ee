"""Code that is easily misread: a guess must not fail it, pass it or overlook it."""

import pytest
from check.reviews import PROGRAMS, failures, reviewed, statuses

STORED = """class Line:
    def __init__(self, X, y):
        self.mu, self.sd = X.mean(axis=0), X.std(axis=0)
        self.Z, self.y = (X - self.mu) / self.sd, y
        self.w, self.b = np.zeros(X.shape[1]), 0.0
    def fit(self, rate, steps):
        for _ in range(steps):
            error = self.Z @ self.w + self.b - self.y
            self.w -= rate * self.Z.T @ error / len(error)
            self.b -= rate * error.mean()
"""
LOSS = "    def loss(self{}):\n        return np.mean(({} @ self.w + self.b - {}) ** 2) / 2\n"
OWN_LOSS = LOSS.format("", "self.Z", "self.y")


@pytest.mark.parametrize(
    "source",
    [
        STORED + OWN_LOSS,
        STORED.replace("self.sd, y", "self.sd, (y - y.mean()) / y.std()") + OWN_LOSS,
        STORED + LOSS.format(", X, y", "((X - self.mu) / self.sd)", "y"),
        STORED + LOSS.format(", X, y", "X", "y"),
    ],
    ids=["stored data", "y scaled too", "given raw rows", "given scaled rows"],
)
def test_the_cost_of_a_class_that_scales_may_be_in_either_units(source):
    assert statuses(source) == {"Line.fit": "passed", "Line.loss": "passed"}


def test_a_slip_in_a_cost_on_stored_data_is_found():
    found = failures(STORED + OWN_LOSS.replace("+ self.b", "- self.b"))
    assert {name: each.line for name, each in found.items()} == {"Line.loss": 13}


def test_a_cost_on_stored_data_that_gdreg_cannot_place_is_unchecked():
    source = STORED + "            self.last = error\n"
    source += "    def loss(self):\n        return self.last @ self.last / len(self.last)"
    assert statuses(source) == {"Line.fit": "passed", "Line.loss": "unchecked"}


ROWS = """rng = np.random.default_rng(3)
X = np.c_[np.ones(30), rng.normal(size=(30, 2))]
y = X @ [4, 1, -2] + rng.normal(size=30)
"""
CALLED = """def gradient(X, y, w):
    return X.T @ (X @ w - y) / {}
w = np.zeros({})
for step in range(900):
    w = w - 0.02 * gradient(X, y, w)
"""


@pytest.mark.parametrize("size", ["3", "X.shape[1]"])
@pytest.mark.parametrize("count", ["len(w)", "X.shape[1]"])
def test_a_count_of_columns_in_a_gradient_is_not_taken_for_part_of_the_rate(count, size):
    found = failures(ROWS + CALLED.format(count, size))
    assert {name: each.line for name, each in found.items()} == {"gradient": 6}


def test_a_count_of_columns_in_a_loose_loop_is_not_taken_for_part_of_the_rate():
    source = ROWS + "w = np.zeros(X.shape[1])\nfor step in range(900):\n"
    source += "    w -= 0.02 * X.T @ (X @ w - y) / X.shape[1]"
    assert [each.line for each in failures(source).values()] == [7]


@pytest.mark.parametrize("count", ["len(y)", "30", "1"])
def test_a_helper_whose_factor_suits_the_files_own_rows_is_not_failed(count):
    assert set(statuses(ROWS + CALLED.format(count, "X.shape[1]")).values()) == {"passed"}


BARE = """w = np.zeros(3)
for k in range(300):
    w = w - 0.25 * X.T @ (X @ w - y) / len(y)
"""


def test_a_loose_loop_is_found_when_its_rate_is_a_bare_number():
    assert statuses(ROWS + BARE) == {"the loop at line 6": "passed"}
    assert [each.line for each in failures(ROWS + BARE.replace("w - y", "w + y")).values()] == [7]


def test_a_loop_that_moves_something_else_by_a_fraction_is_left_alone():
    assert statuses("w = 80\nfor week in range(50):\n    w = w - 0.2 * (w - 70)") == {}


PREDICT = "    def predict(self, X):\n        return X @ self.w + self.b\n"


def test_a_prediction_that_forgets_the_scaling_is_blamed_and_not_the_gradient():
    ((name, verdict),) = failures(STORED + PREDICT).items()
    assert (name, verdict.line) == ("Line.predict", 13)
    assert "scaled" in verdict.message and "gradient" not in verdict.message
    assert not failures(STORED + PREDICT.replace("X @", "(X - self.mu) / self.sd @"))


def test_an_intercept_that_is_never_updated_is_said_to_be_so():
    source = """def fit(X, y, rate, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        error = X @ w + b - y
        w = w - rate * X.T @ error / len(y)
        bias = b - rate * error.mean()
    return w, b"""
    verdict = failures(source)["fit"]
    assert verdict.line == 7 and "intercept never changes" in verdict.message


def test_an_update_that_is_stored_in_a_misspelt_attribute_is_found():
    verdict = failures(STORED.replace("self.b -= rate", "self.bias = self.b - rate"))["Line.fit"]
    assert verdict.line == 11 and "`self.b` is never updated" in verdict.message


def test_a_class_passes_if_the_file_scales_the_rows_for_its_prediction():
    source = STORED + PREDICT + "X = np.array([[1.0, 4], [2, 9], [5, 3], [7, 8]])\n"
    source += (
        "line = Line(X, X @ [1, 2])\nline.fit(0.1, 300)\nline.predict((X - line.mu) / line.sd)"
    )
    assert statuses(source) == {"Line.fit": "passed"}


def test_an_intercept_left_at_the_mean_passes_only_on_centred_features():
    source = """X = np.array([[1.0, 4], [2, 9], [5, 3], [7, 8], [3, 3]])
y = 3 + X @ [1, 2]
X = (X - X.mean(axis=0)) / X.std(axis=0)
w, bias = np.zeros(2), y.mean()
for k in range(300):
    w -= 0.2 * X.T @ (X @ w + bias - y) / len(y)"""
    verdicts, notes = reviewed(source.replace("y = 3", "y = 30"))
    assert {each.status for each in verdicts.values()} == {"passed"} and not notes
    assert failures(source.replace("(X - X.mean(axis=0))", "X"))


def test_totals_on_an_object_that_no_step_resets_are_found():
    source = PROGRAMS["totals that a step must begin afresh: gradient descent"]
    (found,) = failures(source.replace("self.dw = self.db = 0.0\n        for", "for")).values()
    assert found.line == 7 and "never reset" in found.message


def test_coefficients_that_appear_late_at_random_are_not_failed():
    source = PROGRAMS["coefficients that are made at the first update: mini-batch"]
    assert statuses(source.replace("np.zeros", "np.random.randn")) == {"Online.fit": "unchecked"}


BEYOND_TRIALS = {
    "targets in a global with an unknown name": """x = np.array([1.1, 1.8, 2.4, 0.9, 3.1])
crop = np.array([2.1, 3.0, 3.5, 1.7, 4.6])
def loss(w, b):
    return np.mean((w * x + b - crop) ** 2) / 2""",
    "two targets": """U = np.random.default_rng(6).normal(size=(45, 2))
Y, W, b = U @ [[2, -3], [0.5, 8]] + [5, 9], np.zeros((2, 2)), np.zeros(2)
for i in range(500):
    R = U @ W + b - Y
    W -= 0.1 * U.T @ R / len(R)
    b -= 0.1 * R.mean(axis=0)""",
    "features centred as they are used": """x, y = [6, 8, 5, 7, 9, 4], [61, 73, 59, 70, 79, 44]
middle, w, b = sum(x) / 6, 0, 0
for k in range(400):
    errors = [w * (x[i] - middle) + b - y[i] for i in range(6)]
    w = w - 0.1 * sum(errors[i] * (x[i] - middle) for i in range(6)) / 6
    b = b - 0.1 * sum(errors) / 6""",
    "one step on a table that is kept scaled": """class Fares:
    def __init__(self, table):
        z = (table - table.mean(axis=0)) / table.std(axis=0)
        self.X, self.y, self.w, self.b = z[:, :-1], z[:, -1], np.zeros(2), 0
    def epoch(self, lr):
        e = self.X @ self.w + self.b - self.y
        self.w, self.b = self.w - lr * e @ self.X / e.size, self.b - lr * e.mean()""",
}


@pytest.mark.parametrize("title", BEYOND_TRIALS)
def test_right_code_that_trials_cannot_follow_is_not_failed(title):
    assert set(statuses(BEYOND_TRIALS[title]).values()) in ({"unchecked"}, {"passed"})


def test_a_total_that_runs_on_from_one_coefficient_to_the_next_is_found():
    source = """class Learner:
    def __init__(self, size, alpha):
        self.thetas, self.alpha = [0.0] * size, alpha
    def teach(self, examples, labels, cycles):
        for _ in range(cycles):
            updated = []
            total = 0
            for j in range(len(self.thetas)):
                for row, label in zip(examples, labels):
                    total += (np.dot(self.thetas, row) - label) * row[j]
                updated.append(self.thetas[j] - self.alpha * total / len(labels))
            self.thetas = updated"""
    assert [each.line for each in failures(source).values()] == [8]


def test_a_made_up_table_fails_no_function_that_is_right_by_itself():
    source = """def descend(X, y, theta, alpha, steps):
    for _ in range(steps):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
    return theta
table = np.loadtxt("no such table.txt")
descend(np.c_[np.ones(len(table)), table[:, :2]], table[:, 2:3], np.zeros((3, 1)), 0.1, 100)
"""
    assert statuses(source) == {"descend": "passed"}


def test_a_slip_that_is_made_in_two_totals_is_given_the_first():
    source = """def step(m, c, xs, ys, lr):
    dm = dc = 0
    for x, y in zip(xs, ys):
        dm = -2 * x * (y - m * x - c)
        dc = -2 * (y - m * x - c)
    return m - lr * dm / len(xs), c - lr * dc / len(xs)
"""
    (verdict,) = failures(source).values()
    assert verdict.line == 5 and "`=` overwrites `dm`" in verdict.message


RECORDED = """def descend(X, y, lr, steps{}):
    w = np.zeros(X.shape[1])
    {}
    for _ in range(steps):
        {}
        w = w - lr * X.T @ (X @ w - y) / len(y)
        history.append(np.mean((X @ w - y) ** 2) / 2)
    return w, history
"""


@pytest.mark.parametrize(
    ("places", "lines"),
    [
        (("", "history = []", ""), []),
        ((", history=[]", "", ""), [2]),
        (("", "", "history = []"), [6]),
    ],
)
def test_a_history_must_be_made_once_in_each_call(places, lines):
    assert [each.line for each in failures(RECORDED.format(*places)).values()] == lines


def test_a_test_for_progress_is_watched_for_as_long_as_it_waits():
    source = """def fit(X, y, lr=0.05, epochs=3000, patience=10):
    w, best, waited = np.zeros(X.shape[1]), np.inf, 0
    for _ in range(epochs):
        loss = np.mean((X @ w - y) ** 2)
        waited = waited + 1 if best - loss {} 1e-9 else 0
        best = min(best, loss)
        if waited >= patience:
            break
        w -= lr * 2 * X.T @ (X @ w - y) / len(y)
    return w
"""
    assert [statuses(source.format(sign))["fit"] for sign in "<>"] == ["passed", "failed"]


def test_a_total_that_is_never_reset_is_not_excused_by_ending_at_the_answer():
    source = (
        ROWS
        + """theta, gradient = np.zeros(3), np.zeros(3)
for step in range(900):
    gradient += X.T @ (X @ theta - y)
    gradient /= len(y)
    theta -= 0.1 * gradient
"""
    )
    assert list(statuses(source).values()) == ["failed"]


def test_the_power_of_a_matrix_is_named_and_not_merely_silenced():
    source = """def descend(X, y, alpha, cycles):
    X, y = np.matrix(X), np.matrix(y).T
    theta = np.matrix(np.zeros((X.shape[1], 1)))
    for _ in range(cycles):
        diff = X * theta - y
        theta = theta - alpha / len(X) * X.T * diff
    J = np.sum(diff ** 2) / (2 * len(X))
    return theta, J
"""
    (verdict,) = failures(source).values()
    assert verdict.line == 8 and "does not square each entry" in verdict.message


@pytest.mark.parametrize("keyword", ["", "X="])
def test_predictions_that_the_caller_scales_for_are_not_failed(keyword):
    source = """class Line:
    def fit(self, X, y, lr=0.1, steps=300):
        self.mu, self.sd = X.mean(axis=0), X.std(axis=0)
        Z, self.w, self.b = (X - self.mu) / self.sd, np.zeros(X.shape[1]), 0.0
        for _ in range(steps):
            error = Z @ self.w + self.b - y
            self.w, self.b = self.w - lr * Z.T @ error / len(y), self.b - lr * error.mean()
    def predict(self, X):
        return X @ self.w + self.b
model, rows = Line(), np.random.default_rng(0).normal(5, 2, size=(20, 2))
model.fit(rows, rows @ [1, 2] + np.sin(np.arange(20)))
"""
    assert failures(source + "model.predict(rows)")
    assert not failures(source + f"model.predict({keyword}(rows - model.mu) / model.sd)")


GAPS = """import pandas as pd
x = np.array([0.5, 1.0, 1.5, 2.5, 3.0, 4.0, 4.5])
y = np.array([2.2, 2.9, np.nan, 5.8, 7.1, 9.2, 9.9])
{}
w = b = 0.0
for step in range(900):
    error = w * x + b - y
    w, b = w - 0.05 * (error * x).mean(), b - 0.05 * error.mean()
"""


@pytest.mark.parametrize("wrapping", ["y = np.ma.masked_invalid(y)", "y = pd.Series(y)"])
def test_means_that_skip_missing_values_are_judged_on_the_other_rows(wrapping):
    source = GAPS.format(wrapping)
    assert statuses(source) == {"the loop at line 7": "passed"}
    assert statuses(source.replace("error * x", "error")) == {"the loop at line 7": "unchecked"}


def test_missing_values_that_spread_are_named_and_fail_no_formula():
    verdicts, (note,) = reviewed(GAPS.format(""))
    assert [each.status for each in verdicts.values()] == ["unchecked"]
    assert "missing values" in note


def test_a_descent_that_cannot_be_watched_is_unchecked_beside_a_right_function():
    source = """def cost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2
x = np.array([0.5, 1.0, 1.5, 2.5, 3.0, 4.0])
y = np.array([2.2, 2.9, 4.1, 5.8, 7.1, 9.2])
sx, sy, sxx, sxy = x.mean(), y.mean(), (x * x).mean(), (x * y).mean()
w = b = 0.0
for step in range(900):
    w, b = w - 0.05 * (w * sxx + b * sx + sxy), b - 0.05 * (w * sx + b - sy)
"""
    found = statuses(source)
    assert found.pop("cost") == "passed" and list(found.values()) == ["unchecked"]


def test_a_line_that_is_held_by_its_two_ends_is_not_failed():
    source = """x = np.array([0.5, 1.0, 1.5, 2.5, 3.0, 4.0])
y = np.array([2.2, 2.9, 4.1, 5.8, 7.1, 9.2])
t = (x - 0.5) / 3.5
left = right = 0.0
for step in range(3000):
    error = left * (1 - t) + right * t - y
    left -= 0.5 * np.mean(error * (1 - t))
    right -= 0.5 * np.mean(error * t)
"""
    assert set(statuses(source).values()) == {"passed"}


def test_a_penalty_must_agree_about_the_intercept_with_a_cost_that_it_never_calls():
    source = """def ridge_mse(X, y, w, b, lam):
    return np.mean((X @ w + b - y) ** 2) + lam * w @ w
def fit(X, y, lam, lr, steps):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        error = X @ w + b - y
        w = w - lr * 2 * (X.T @ error / len(y) + lam * w)
        b = b - lr * 2 * (error.mean(){})
    return w, b
"""
    assert not failures(source.format(""))
    assert [each.line for each in failures(source.format(" + lam * b")).values()] == [9]
