"""Scripts in several parts: sweeps, held-out rows, and runs that follow one another."""

import re

import numpy as np
import pytest
from check.reviews import failed_lines, failures, reviewed, right_and_wrong, statuses
from check.submissions import load

DATA = """rng = np.random.default_rng(5)
rows = rng.normal([120, 40], [30, 8], size=(60, 2))
prices = 50 + rows @ [2.0, -1.5] + rng.normal(0, 9, size=60)
y_train, y_test = prices[:45], prices[45:]
mu, sd = rows[:45].mean(axis=0), rows[:45].std(axis=0)
A = np.c_[np.ones(45), (rows[:45] - mu) / sd]
B = np.c_[np.ones(15), (rows[45:] - mu) / sd]
"""
DESCENT = (
    DATA
    + """def cost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2
def descend(X, y, theta, alpha, steps=200):
    costs = []
    for _ in range(steps):
        theta -= alpha * X.T @ (X @ theta - y) / len(y)
        costs.append(cost(X, y, theta))
    return theta, costs
"""
)
FITTED = DESCENT + "theta, costs = descend(A, y_train, np.zeros(3), 0.1)\n"
SWEEP = (
    DESCENT
    + """for alpha in [0.01, 0.1]:
    theta, costs = descend(A, y_train, np.zeros(3), alpha)
    print(alpha, costs[49])
"""
)

# Each has one slip to make, marked as in programs.txt.
SLIPS = {
    "a score inside a sweep": SWEEP
    + "    rmse = np.sqrt(np.mean((B @ theta - y_test) ** 2))  # np.sqrt =>",
    "a score after a sweep": SWEEP
    + "rmse = np.sqrt(np.mean((B @ theta - y_test) ** 2))  # np.sqrt =>",
    "a score inside a sweep of loose loops": DATA
    + """for alpha in [0.03, 0.1]:
    theta = np.zeros(3)
    for _ in range(200):
        theta = theta - alpha * A.T @ (A @ theta - y_train) / 45
    print("R2", 1 - np.mean((B @ theta - y_test) ** 2) / y_test.var())  # 1 - np => np
    if alpha > 0.05:
        break""",
    "a closed form in a sweep of penalties": DATA
    + """for lam in [0.1, 1, 10]:
    theta = np.linalg.solve(A.T @ A + lam * np.eye(3), A.T @ y_train)  # + lam => - lam""",
    "a score of each fold": DATA
    + """for k in range(5):
    out = np.arange(45) % 5 == k
    theta = np.linalg.solve(A[~out].T @ A[~out], A[~out].T @ y_train[~out])
    mse = np.mean((A[out] @ theta - y_train[out]) ** 2)  # theta - y => theta + y""",
    "a test cost of the training rows": FITTED
    + "print('Test cost', cost(B, y_test, theta))  # B, y_test => A, y_train",
    "a training cost of the test rows": FITTED
    + "train_cost = cost(A, y_train, theta)  # A, y_train => B, y_test",
    "a count of the training rows": FITTED
    + """m = len(y_train)
def J(X, y):
    return np.sum((X @ theta - y) ** 2) / (2 * len(y))  # len(y) => m
test_cost = J(B, y_test)""",
    "predictions unscaled as the feature would be": DESCENT
    + """x, low, span = rows[:, 0], prices.min(), np.ptp(prices)
C = np.c_[np.ones(60), (x - x.min()) / np.ptp(x)]
theta, costs = descend(C, (prices - low) / span, np.zeros(2), 0.9, 900)
guesses = C @ theta * span + low  # span + low => np.ptp(x) + x.min()""",
    "a report on each of two fits": FITTED
    + """slow, _ = descend(A, y_train, np.zeros(3), 0.05, 900)
for label, th in [("quick", theta), ("slow", slow)]:
    print(label, "mse", np.mean((B @ th - y_test) ** 2))  # ** 2 => * 2""",
    "a score of errors that have no variable of predictions": FITTED
    + """slopes = theta[1:] / sd
errors = rows[45:, ::-1] @ slopes[::-1] + theta[0] - slopes @ mu - y_test
print("test MSE", np.mean(errors ** 2))  # np.mean => np.sum""",
    "a scaling inside a lambda": DESCENT
    + """known = rows[:45]
encode = lambda r: np.c_[np.ones(len(r)), (r - known.mean(0)) / known.std(0)]  # .std => .var
theta, costs = descend(encode(known), y_train, np.zeros(3), 0.1)""",
    "a scaling inside the call": DESCENT
    + "descend(np.c_[np.ones(45), (rows[:45] - mu) / sd], y_train, np.zeros(3), 0.1)"
    "  # (rows[:45] - mu) / sd => rows[:45] - mu / sd",
    "a new row with the mean added": FITTED
    + "print(np.r_[1, (np.array([131, 37]) - mu) / sd] @ theta)  # - mu => + mu",
    "a loose loop that adds its targets": DATA
    + """w, b = np.zeros(2), 0.0
for _ in range(600):
    error = A[:, 1:] @ w + b - y_train  # - y_train => + y_train
    w, b = w - 0.1 * A[:, 1:].T @ error / 45, b - 0.1 * error.mean()""",
    "a score that could be read as a prediction": """def root_mse(w, Phi, t):
    return np.sqrt(np.average((Phi @ w - t) ** 2))  # - t => + t""",
    "a cost that is given predictions and keeps its targets": """class Line:
    def __init__(self, X, Y):
        self.X, self.Y, self.b = X, Y, [0, 0]
    def predict(self, X):
        return self.b[0] + self.b[1] * X
    def get_cost(self, Y_pred):
        return np.sum((Y_pred - self.Y) ** 2) / (2 * len(self.Y))  # np.sum => np.mean
    def update(self, rate):
        error = self.predict(self.X) - self.Y
        self.b = [self.b[0] - rate * error.mean(), self.b[1] - rate * (error * self.X).mean()]""",
    "the measure by which a class keeps its best step": """class Model:
    def mse(self, X, y):
        return np.mean((X @ self.w + self.b - y) ** 2)  # - y => + y
    def predict(self, X):
        return X @ self.w + self.b
    def fit(self, X, y, X_val, y_val, lr=0.05, epochs=300):
        self.w, self.b, least = np.zeros(X.shape[1]), 0.0, np.inf
        for _ in range(epochs):
            error = self.predict(X) - y
            self.w, self.b = self.w - lr * X.T @ error / len(y), self.b - lr * error.mean()
            if self.mse(X_val, y_val) < least:
                least, best = self.mse(X_val, y_val), (self.w, self.b)
        self.w, self.b = best""",
    "a square written as a product": """def error(m, b, x, y):
    return np.dot(y - m * x - b, y - m * x - b) / x.size  # / x.size => / x.size ** 2""",
    "a total over 100 rows": DESCENT
    + """C, t = np.tile(A, (3, 1))[:100], np.tile(y_train, 3)[:100]
theta, costs = descend(C, t, np.zeros(3), 0.1)
mse = np.mean((C @ theta - t) ** 2)  # np.mean => np.sum""",
    "a closed form inside a print": FITTED
    + "print('normal equation', np.linalg.inv(A.T @ A) @ A.T @ y_train)  # np.linalg.inv =>",
    "a factor in a loose loop": DATA
    + """m, theta = 45, np.zeros(3)
rate = 0.08
for _ in range(300):
    slope = 2 / m * A.T @ (A @ theta - y_train)  # 2 / m => 2 * m
    theta = theta - rate * slope""",
    "one update's sign": DATA
    + """x, a, b = A[:, 1], 0, 0
for _ in range(300):
    sum_a = sum_b = 0
    for i in range(45):
        sum_a += a + b * x[i] - y_train[i]
        sum_b += (a + b * x[i] - y_train[i]) * x[i]
    a -= 0.1 * sum_a / 45
    b -= 0.1 * sum_b / 45  # -= => +=""",
    "a count along the wrong axis of a column": DATA
    + """class Model:
    def loss(self, y, y_hat):
        return ((y_hat - y) ** 2).sum() / (2 * y.shape[0])  # [0] => [1]
    def fit(self, X, y, alpha=0.1, steps=200):
        self.theta = np.zeros((X.shape[1], 1))
        for _ in range(steps):
            self.theta -= alpha * X.T @ (X @ self.theta - y) / y.shape[0]
Model().fit(A, y_train[:, None])""",
    "a score of some of the errors": FITTED
    + """miss = np.vstack([A, B]) @ theta - prices
print("test MSE", np.mean(miss[45:] ** 2))  # np.mean => np.sum""",
    "a gradient that comes with the cost": """def propagate(W, b, X, Y):
    dZ, m = W @ X + b - Y, X.shape[1]
    cost = np.sum(dZ ** 2) / (2 * m)
    return {"dW": dZ @ X.T / m, "db": np.sum(dZ) / m}, cost  # np.sum => np.mean""",
    "the intercept's derivative, beside a right one for the slopes": """def backward(X, Y, Y_hat):
    dZ, m = Y_hat - Y, Y.shape[1]
    return {"dW": dZ @ X.T / m, "db": np.sum(dZ) / m}  # np.sum => np.mean""",
    "a scaling of data that is made from columns": DATA
    + """y = 2 * rows[:, 0] + rows[:, 1]
t = (y - y.mean()) / y.std()  # - y.mean => + y.mean""",
    "a mean error with no abs, where the noise is small": DESCENT
    + """y = A @ [200, 50, -9] + rng.normal(0, 2, 45)
theta, costs = descend(A, y, np.zeros(3), 0.1)
mae = np.mean(np.abs(A @ theta - y))  # np.abs =>""",
    "a split that overlaps": FITTED
    + """later = np.arange(60)[45:]  # [45:] => [15:]
C = np.c_[np.ones(len(later)), (rows[later] - mu) / sd]
print('test cost', cost(C, prices[later], theta))""",
    "test rows that only a cost is given": FITTED
    + """new = rows[45:]
Z = (new - mu) / sd  # mu) / sd => new.mean(axis=0)) / new.std(axis=0)
J = cost(np.c_[np.ones(15), Z], y_test, theta)""",
    "a new row, where the rows were scaled before they were split": DESCENT
    + """low, high = rows[:45].min(axis=0), rows[:45].max(axis=0)
C = np.c_[np.ones(60), (rows - low) / (high - low)]
theta, costs = descend(C[:45], y_train, np.zeros(3), 0.9, 3000)
house = np.r_[1, ([131, 37] - low) / (high - low)]  # / (high - low) => / high
print(house @ theta)""",
    "one start for a sweep": DESCENT
    + """start = np.zeros(3)
for alpha in [0.01, 0.03, 0.1]:
    _, costs = descend(A, y_train, start.copy(), alpha)  # .copy() =>
    print(f"{alpha}: {costs[9]:.1f}")""",
    "the best coefficients so far": DATA
    + """theta, least = np.zeros(3), np.inf
for epoch in range(300):
    theta -= 0.1 * A.T @ (A @ theta - y_train) / 45
    held_out = np.mean((B @ theta - y_test) ** 2)
    if held_out < least:
        least = held_out
        best_theta = theta.copy()  # .copy() =>""",
    "a scaler's two methods": """class Scaler:
    def fit_transform(self, X):
        self.mean, self.var = X.mean(axis=0), X.var(axis=0)
        return (X - self.mean) / np.sqrt(self.var)
    def transform(self, X):
        return (X - self.mean) / np.sqrt(self.var)  # np.sqrt(self.var) => self.var""",
    "batches, in a sweep that begins with all the rows": DATA
    + """def minibatch(X, y, batch, alpha=0.1, epochs=80):
    theta = np.zeros(X.shape[1])
    for epoch in range(epochs):
        for k in range(len(y) // batch):
            part = slice(k * batch, (k + 1) * batch)  # k * batch, (k + 1) * => k, k +
            theta -= alpha * X[part].T @ (X[part] @ theta - y[part]) / batch
    return theta
for size in (45, 5):
    theta = minibatch(A, y_train, size)""",
    "a class's predictions, where the file scales its rows": DATA
    + """class Line:
    def fit(self, x, y, lr=0.1, epochs=200):
        self.w = self.b = 0
        for _ in range(epochs):
            error = self.w * x + self.b - y
            self.w, self.b = self.w - lr * np.mean(error * x), self.b - lr * np.mean(error)
    def predict(self, x):
        return self.w * x + self.b  # + self.b =>
line = Line()
line.fit(A[:, 1], y_train)
print(line.predict((131 - mu[0]) / sd[0]))""",
}
LOOK_ALIKES = {
    "a closed form on some of the rows": DATA
    + """some = rng.permutation(45)[:30]
theta = np.linalg.inv(A[some].T @ A[some]) @ A[some].T @ y_train[some]""",
    "a bootstrap": DATA
    + """for k in range(50):
    some = rng.integers(0, 45, 45)
    theta = np.linalg.inv(A[some].T @ A[some]) @ A[some].T @ y_train[some]""",
    "weighted least squares": DATA
    + """W = np.diag(1 / rows[:45, 0])
theta = np.linalg.inv(A.T @ W @ A) @ A.T @ W @ y_train""",
    "a local fit at each point": FITTED
    + """for point in B:
    near = A * np.exp(-((A - point) ** 2).sum(axis=1))[:, None]
    theta = np.linalg.solve(near.T @ A, near.T @ y_train)""",
    "each feature on the other": FITTED
    + """for j in (1, 2):
    others = np.delete(A, j, axis=1)
    beta = np.linalg.lstsq(others, A[:, j], rcond=None)[0]
    r2 = 1 - np.var(A[:, j] - others @ beta) / np.var(A[:, j])""",
    "a warm start that is assigned": DESCENT
    + """theta = np.zeros(3)
for alpha in [0.3, 0.1]:
    theta, costs = descend(A, y_train, theta, alpha)""",
    "a warm start that is changed in place": DESCENT
    + """theta = np.zeros(3)
first = descend(A, y_train, theta, 0.3)[1]
second = descend(A, y_train, theta, 0.1)[1]""",
    "the best of coefficients that are made anew": DATA
    + """theta, least = np.zeros(3), np.inf
for epoch in range(300):
    theta = theta - 0.1 * A.T @ (A @ theta - y_train) / 45
    if np.mean((B @ theta - y_test) ** 2) < least:
        least, best_theta = np.mean((B @ theta - y_test) ** 2), theta""",
    "the cost after training": FITTED + "print('Cost after training', cost(B, y_test, theta))",
    "the value of the cost": FITTED + "y_val = y_test\ncost_val = cost(A, y_train, theta)",
    "rows scaled one at a time inside a score": DATA
    + """z = lambda area: (area - mu[0]) / sd[0]
x, w, b = A[:, 1], 0, 0
for _ in range(200):
    error = w * x + b - y_train
    w, b = w - 0.1 * np.mean(error * x), b - 0.1 * np.mean(error)
areas = rows[45:, 0]
print("test MAE", np.mean([abs(w * z(a) + b - y) for a, y in zip(areas, y_test)]))""",
    "two deviations as the unit": DESCENT
    + "descend(np.c_[np.ones(45), (rows[:45] - mu) / (2 * sd)], y_train, np.zeros(3), 0.5)",
    "a prediction that is converted back inside a score": FITTED
    + """slopes = theta[1:] / sd
mse = np.mean((rows[45:] @ slopes + theta[0] - slopes @ mu - y_test) ** 2)""",
    "targets that are typed into a score": FITTED
    + """new = np.c_[np.ones(2), (np.array([[90.0, 30], [150, 44]]) - mu) / sd]
print("test MAE", np.mean(abs(new @ theta - np.array([170, 290]))))""",
    "rows that a function prepares, with one column left unscaled": DESCENT
    + """def prepared(table):
    return np.c_[np.ones(len(table)), (table - [mu[0], 0]) / [sd[0], 40]]
theta, costs = descend(prepared(rows[:45]), y_train, np.zeros(3), 0.3, 9000)
print("test cost", cost(prepared(rows[45:]), y_test, theta))""",
    "a class that scales each row as it comes to it": """class Model:
    def __init__(self, X, y):
        self.X, self.y, self.w, self.b = X, y, np.zeros(X.shape[1]), 0.0
        self.low, self.span = X.min(axis=0), np.ptp(X, axis=0)
    def scale(self, X):
        return (X - self.low) / self.span
    def predict(self, X):
        return self.scale(X) @ self.w + self.b
    def train(self, lr, epochs):
        for _ in range(epochs):
            error = self.predict(self.X) - self.y
            self.w = self.w - lr * error @ self.scale(self.X) / len(error)
            self.b = self.b - lr * error.mean()""",
    "a unit that is a power of ten": DATA
    + """import math
class Line:
    def __init__(self, x, y):
        self.x = x / 10 ** math.ceil(math.log10(max(x)))
        self.y = y / 10 ** math.ceil(math.log10(max(y)))
        self.m = self.b = 0.0
    def train(self, rate, steps):
        for _ in range(steps):
            error = self.m * self.x + self.b - self.y
            self.m, self.b = self.m - rate * np.mean(error * self.x), self.b - rate * error.mean()
Line(rows[:, 0], prices).train(0.9, 100)""",
    "a scaling by the quartiles": """def robust_scale(X):
    lower, upper = np.percentile(X, [25, 75], axis=0)
    return (X - np.median(X, axis=0)) / (upper - lower)""",
    "the distance between two answers": DESCENT
    + """Q, R = np.linalg.qr(A)
exact = np.linalg.solve(R, Q.T @ y_train)
theta, costs = descend(A, y_train, np.zeros(3), 0.1)
print("distance", np.linalg.norm(theta - exact))""",
    "a negative score": FITTED + "neg_mse = -np.mean((B @ theta - y_test) ** 2)",
    "R-squared with a bar": FITTED
    + """n, k = 45, 2
R2_bar = 1 - (n - 1) / (n - k - 1) * np.mean((A @ theta - y_train) ** 2) / y_train.var()""",
    "a score of each batch": FITTED
    + """data = list(zip(np.vstack([A, B]), prices))
for start in range(45, 60, 4):
    batch = data[start:start + 4]
    batch_mse = sum((x @ theta - y) ** 2 for x, y in batch) / len(batch)""",
    "a baseline beside the model": FITTED
    + """class MeanOnly:
    def fit(self, X, y):
        self.theta = np.r_[y.mean(), np.zeros(X.shape[1] - 1)]
    def predict(self, X):
        return X @ self.theta""",
    "a summary that inverts a matrix": """class OLS:
    def fit(self, X, y):
        self.gram = X.T @ X
        self.beta = np.linalg.solve(self.gram, X.T @ y)
    def summary(self):
        print(self.beta, np.diag(np.linalg.inv(self.gram)))""",
    "a scaling by the columns of a global frame": DESCENT
    + """import pandas as pd
train, columns = pd.DataFrame(rows[:45], columns=["area", "age"]), ["area", "age"]
def scale(frame):
    return ((frame[columns] - train[columns].mean()) / train[columns].std()).to_numpy()
theta, costs = descend(np.c_[np.ones(45), scale(train)], y_train, np.zeros(3), 0.1)""",
    "a permutation test": FITTED
    + """null = [descend(A, rng.permutation(y_train), np.zeros(3), 0.1)[0] for _ in range(9)]""",
    "a penalty that is called decay": """def train(X, y, decay, lr=0.1, epochs=100):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        error = X @ w + b - y
        w, b = w - lr * (X.T @ error / len(y) + decay * w), b - lr * error.mean()
    return w, b""",
    "rows that a lambda picks": DATA
    + """def gradient(theta, X, y):
    return X.T @ (X @ theta - y) / len(y)
def descend(slope, theta, lr=0.25, steps=300):
    for _ in range(steps):
        theta = theta - lr * slope(theta)
    return theta
theta = descend(lambda t: gradient(t, A, prices[:45]), np.zeros(3))""",
}


def assert_passes(source):
    load(source)  # a review goes on past a statement that raises, which would hide it
    assert set(statuses(source).values()) == {"passed"}


@pytest.mark.parametrize("title", SLIPS)
def test_the_script_passes_and_its_slip_fails_at_its_line(title):
    right, ((wrong, line),) = right_and_wrong(SLIPS[title])
    assert_passes(right)
    assert failed_lines(wrong) == [line]


@pytest.mark.parametrize("title", LOOK_ALIKES)
def test_right_code_that_looks_like_a_slip_passes(title):
    assert_passes(LOOK_ALIKES[title])


def test_a_row_that_is_scaled_into_an_integer_array_fails():
    source = FITTED + "house = np.array([1, 131, {}])\nhouse[1:] = (house[1:] - mu) / sd"
    assert_passes(source.format("37.0"))
    (verdict,) = failures(source.format("37")).values()
    assert "At line 19" in verdict.message and "`house` is an integer array" in verdict.message


def test_two_runs_whose_results_are_kept_apart_must_not_share_a_start():
    source = (
        DESCENT
        + """theta = np.zeros(3)
slow, _ = descend(A, y_train, {}, 0.03)
quick, _ = descend(A, y_train, theta, 0.1)"""
    )
    assert_passes(source.format("theta.copy()"))
    assert failed_lines(source.format("theta")) == [19]


def test_derivatives_that_one_method_adds_up_and_none_resets_are_found():
    source = (
        DATA
        + """class Model:
    w, b, dw, db = np.zeros(2), 0.0, 0.0, 0.0
    def backward(self, X, y):
        error = (X @ self.w + self.b - y) / len(y)
        self.dw {0} X.T @ error
        self.db {0} error.sum()
    def step(self, lr):
        self.w, self.b = self.w - lr * self.dw, self.b - lr * self.db
net, X = Model(), A[:, 1:]
net.w = np.zeros(2)
for epoch in range(200):
    net.backward(X, y_train)
    net.step(0.1)"""
    )
    assert_passes(source.format("="))
    assert failed_lines(source.format("+=")) == [13]


def test_ones_that_a_class_scales_away_are_found():
    source = (
        DATA
        + """class Model:
    def fit(self, X, y, alpha=0.1, steps=200):
        self.mean, self.std = X.mean(axis=0), X.std(axis=0)
        X = (X - self.mean) / (self.std + 1e-8)
        self.theta = np.zeros(X.shape[1])
        for _ in range(steps):
            self.theta -= alpha * X.T @ (X @ self.theta - y) / len(y)
Model().fit(np.c_[np.ones(60), rows], prices)"""
    )
    assert failed_lines(source) == [12]


def test_a_sweep_gets_a_note_only_if_none_of_its_rates_arrives():
    source = DESCENT + "for alpha in {}:\n    theta, _ = descend(A, y_train, np.zeros(3), alpha)"
    assert reviewed(source.format([0.001, 0.1, 5]))[1] == []
    (note,) = reviewed(source.format([0.0001, 0.001]))[1]
    assert "at a learning rate of 0.001" in note and "None of its 2 runs arrives" in note
    rate, steps = re.search(r"alpha = ([\d.]+) and at least (\d+) step", note).groups()
    followed = load(f"{DESCENT}theta, _ = descend(A, y_train, np.zeros(3), {rate}, {steps})")
    exact = np.linalg.lstsq(followed["A"], followed["y_train"], rcond=None)[0]
    np.testing.assert_allclose(followed["theta"], exact, rtol=0.01)
