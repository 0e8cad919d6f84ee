"""What a script does after a right fit: a slip is given its line, and a look-alike is let be."""

import pytest
from check.reviews import assert_passes, failed_lines, right_and_wrong

LINE = """hours = np.array([1.0, 2, 3, 4.5, 6, 7, 9])
marks = np.array([14.0, 15, 21, 23, 30, 30, 38])
def fit(x, y, lr=0.02, steps=3000):
    w = b = 0.0
    for _ in range(steps):
        error = w * x + b - y
        w, b = w - lr * np.mean(error * x), b - lr * np.mean(error)
    return w, b
"""
SCALED = """rng = np.random.default_rng(5)
rows = rng.normal([120, 40], [30, 8], size=(40, 2))
prices = 50 + rows @ [2.0, -1.5] + rng.normal(0, 9, size=40)
X_train, X_test, y_train, y_test = rows[:30], rows[30:], prices[:30], prices[30:]
mu, sd = X_train.mean(axis=0), X_train.std(axis=0)
X = np.c_[np.ones(30), (X_train - mu) / sd]
theta = np.zeros(3)
for step in range(200):
    theta -= 0.3 * X.T @ (X @ theta - y_train) / len(y_train)
"""
TARGETS = (
    LINE
    + """low, span = marks.min(), np.ptp(marks)
x = (hours - hours.min()) / np.ptp(hours)
w, b = fit(x, (marks - low) / span, 0.5)
"""
)
PREDICTED = SCALED + "y_pred = np.c_[np.ones(10), (X_test - mu) / sd] @ theta\n"

# Each ends in a line or two with a slip to make, marked as in programs.txt.
USES = {
    "results unpacked": LINE + "slope, intercept = fit(hours, marks)"
    "  # slope, intercept => intercept, slope",
    "results unpacked into idle names": LINE + "p, q = fit(hours, marks)  # p, q => q, p\n"
    "predictions = p * hours + q",
    "intercept added": LINE + "w, b = fit(hours, marks)\npredictions = w * hours + b  # + b =>",
    "training statistics": SCALED + "Z = (X_test - mu) / sd"
    "  # mu) / sd => X_test.mean(axis=0)) / X_test.std(axis=0)\n"
    "y_pred = np.c_[np.ones(10), Z] @ theta",
    "new rows scaled": SCALED + "y_pred = np.c_[np.ones(10), (X_test - mu) / sd] @ theta"
    "  # (X_test - mu) / sd => X_test",
    "ones first": SCALED + "Z = (X_test - mu) / sd\n"
    "design = np.c_[np.ones(10), Z]  # np.ones(10), Z => Z, np.ones(10)\n"
    "y_pred = design @ theta",
    "ones kept": SCALED + "Z = (X_test - mu) / sd\n"
    "y_pred = np.c_[np.ones(10), Z] @ theta  # np.ones => np.zeros",
    "intercept converted back": SCALED + "slopes = theta[1:] / sd\n"
    "intercept = theta[0] - slopes @ mu  # slopes @ => theta[1:] @",
    "sign of the shift": SCALED + "slopes = theta[1:] / sd\n"
    "intercept = theta[0] - slopes @ mu  # - slopes => + slopes",
    "targets converted back": TARGETS + "guess = (w * 0.5 + b) * span + low"
    "  # + low => + hours.min()",
    "targets shifted back": TARGETS + "back = (w * x + b) * span + low  # + low =>",
    "statistics taken inside a function": SCALED + "def estimate(rows):\n"
    "    Z = (rows - mu) / sd  # mu) / sd => rows.mean(axis=0)) / rows.std(axis=0)\n"
    "    return theta[0] + Z @ theta[1:]\nprint(estimate(X_test))",
    "slopes converted back": SCALED + "slopes = theta[1:] / sd  # / sd => * sd",
    "a slope converted back for both scalings": TARGETS
    + "slope = w * span / np.ptp(hours)  # span / np.ptp(hours) => np.ptp(hours) / span",
    "a conversion inside a function": SCALED + "def in_raw_units(theta, mu, sd):\n"
    "    slopes = theta[1:] / sd\n"
    "    intercept = theta[0] - slopes @ mu  # - slopes => + slopes\n"
    "    return intercept, slopes\nprint(in_raw_units(theta, mu, sd))",
    "a fit inside the call that converts it": LINE + "mu, sd = hours.mean(), hours.std()\n"
    "def back(w, b):\n"
    "    return w / sd, b - w * mu / sd  # w / sd, => w * sd,\n"
    "line = back(*fit((hours - mu) / sd, marks, 0.3))",
    "slopes of a fit to centred targets": SCALED.partition("X = np.c_")[0]
    + "Z, centred, w = (X_train - mu) / sd, y_train - y_train.mean(), np.zeros(2)\n"
    "for step in range(200):\n    w -= 0.3 * Z.T @ (Z @ w - centred) / len(y_train)\n"
    "slopes = w / sd  # / sd => * sd",
}
SCORES = {
    "R-squared": "r2 = 1 - np.sum((y_test - y_pred) ** 2) / np.sum((y_test - y_test.mean()) ** 2)"
    "  # 1 - np => np",
    "the root mean squared error": "rmse = np.sqrt(np.mean((y_test - y_pred) ** 2))  # np.sqrt =>",
    "the mean squared error": "mse = np.mean((y_test - y_pred) ** 2)"
    "  # (y_test - y_pred) ** 2 => y_test - y_pred ** 2",
    "adjusted R-squared": "r2 = 1 - np.mean((y_test - y_pred) ** 2) / y_test.var()\n"
    "adjusted_r2 = 1 - (1 - r2) * (10 - 1) / (10 - 2 - 1)  # (10 - 2 - 1) => 10 - 2 - 1",
    "the mean absolute error": "mae = np.mean(np.abs(y_test - y_pred))  # np.mean => np.sum",
}
LOOK_ALIKES = {
    "an error in thousands": PREDICTED + "mae = np.mean(np.abs(y_test - y_pred)) / 1000",
    "R-squared against the training mean": PREDICTED
    + "r2 = 1 - np.sum((y_test - y_pred) ** 2) / np.sum((y_test - y_train.mean()) ** 2)",
    "an error after logs are undone": LINE + "w, b = fit(hours, np.log(marks))\n"
    "guesses = np.exp(w * hours + b)\nmse = np.mean((guesses - marks) ** 2)",
    "an error in the units of the targets": LINE + "shares = marks / 40\n"
    "w, b = fit(hours, shares)\nmae = np.mean(np.abs(40 * (w * hours + b) - marks))",
    "results turned round on purpose": LINE + "intercept, slope = fit(hours, marks)[::-1]\n"
    "predictions = slope * hours + intercept",
    "b for the slope and a for the intercept": LINE + "b, a = fit(hours, marks)\n"
    "predictions = a + b * hours",
    "the intercept added in a second statement": LINE + "w, b = fit(hours, marks)\n"
    "predictions = w * hours\npredictions = predictions + b",
    "statistics of the new rows only printed": SCALED
    + "drift = (X_test.mean(axis=0) - mu) / X_test.std(axis=0)\nprint(drift)\n"
    "y_pred = theta[0] + (X_test - mu) / sd @ theta[1:]",
    "raw rows with coefficients converted back": SCALED + "slopes = theta[1:] / sd\n"
    "intercept = theta[0] - slopes @ mu\ny_pred = X_test @ slopes + intercept",
    "a new row far from the training rows": SCALED + "mansion = np.array([900.0, 3.0])\n"
    "prediction = theta[0] + (mansion - mu) / sd @ theta[1:]",
    "a grid in scaled units": SCALED + "grid = np.linspace(-2, 2, 9)\n"
    "y_pred = np.c_[np.ones(9), grid, grid] @ theta",
    "the ones last and the coefficients rolled": SCALED
    + "y_pred = np.c_[(X_test - mu) / sd, np.ones(10)] @ np.roll(theta, -1)",
    "the intercept converted back in two statements": SCALED + "intercept = theta[0]\n"
    "intercept = intercept - np.sum(theta[1:] * mu / sd)",
    "the intercept from the means": SCALED + "slopes = theta[1:] / sd\n"
    "intercept = y_train.mean() - slopes @ mu",
    "targets shifted back in a second statement": TARGETS
    + "above = (w * x + b) * span\nback = above + low",
    "errors in the units of the targets": TARGETS + "misses = (w * x + b) * span + low - marks",
    "an error times the spread of the targets": LINE + "sd = 7.5\nshares = (marks - 20) / sd\n"
    "w, b = fit(hours, shares)\nrmse = sd * np.sqrt(np.mean((w * hours + b - shares) ** 2))",
    "a leave-one-out error": SCALED + "h = np.diag(X @ np.linalg.pinv(X))\n"
    "loo_mse = np.mean(((y_train - X @ theta) / (1 - h)) ** 2)",
    "slopes for a change of two deviations": SCALED + "effects = theta[1:] * 2",
    "slopes converted in two statements": TARGETS
    + "slope = w * span\nslope = slope / np.ptp(hours)",
    "a root taken in a second statement": PREDICTED
    + "rmse = np.mean((y_test - y_pred) ** 2)\nrmse = rmse ** 0.5",
    "a relative RMSE": PREDICTED
    + "relative_rmse = np.sqrt(np.mean((y_test - y_pred) ** 2)) / y_test.mean()",
    "an MSE by degrees of freedom": SCALED + "mse = np.sum((y_train - X @ theta) ** 2) / (30 - 3)",
}


@pytest.mark.parametrize("title", USES)
def test_a_use_of_the_coefficients_passes_and_its_slip_fails_at_its_line(title):
    right, ((wrong, line),) = right_and_wrong(USES[title])
    assert_passes(right)
    assert failed_lines(wrong) == [line]


@pytest.mark.parametrize("words", SCORES)
def test_a_score_is_named_and_its_slip_fails_at_its_line(words):
    right, ((wrong, line),) = right_and_wrong(PREDICTED + SCORES[words])
    assert words in assert_passes(right)[f"the score at line {line}"].reading
    assert failed_lines(wrong) == [line]


@pytest.mark.parametrize("title", LOOK_ALIKES)
def test_right_code_that_looks_like_a_slip_passes(title):
    assert_passes(LOOK_ALIKES[title])


def test_a_column_of_ones_that_is_centred_away_is_found():
    source = """area = np.array([48.0, 62, 75, 90, 118, 140, 171])
y = np.array([150.0, 171, 204, 226, 290, 327, 395])
X = np.c_[np.ones(7), area]
{}
theta = np.zeros(2)
for step in range(300):
    theta -= 0.1 * X.T @ (X @ theta - y) / len(y)"""
    assert_passes(source.format("X[:, 1] = (area - area.mean()) / area.std()"))
    assert failed_lines(source.format("X = (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-8)")) == [5]
