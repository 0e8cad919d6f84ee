"""Each mistake fails its own function and no other, with a message that names it."""

import pytest
from check.submissions import LOOPS, VECTORISED, load, slip

import gdreg


def case(name, old, new, *phrases, source=VECTORISED):
    label = f"{name}: {' '.join(new.split())[:50]}"
    return pytest.param(name, slip(name, old, new, source), phrases, id=label)


H = "X @ theta"
ERRORS = "hypothesis(theta, X) - y"
COST = "np.sum(errors ** 2) / (2 * len(y))"
GRADIENT = "X.T @ errors / len(y)"
UPDATE = "theta = theta - alpha * gradient(theta, X, y)"
LOOP = f"for step in range(steps):\n        {UPDATE}"
RECORD = "costs.append(cost(theta, X, y))"
SCALE = "(X[:, 1:] - X[:, 1:].mean(axis=0)) / X[:, 1:].std(axis=0)"
R2 = "1 - np.sum((y - predicted) ** 2) / np.sum((y - y.mean()) ** 2)"
ROW = "theta = theta - alpha * error * X[i]"
GD, RSE, T = "gradient_descent", "residual_standard_error", "slope_t_statistic"
NEXT = "\n        "

FROM_PUBLIC_THREADS = [
    case("cost", ERRORS, "hypothesis(theta, X) - y.reshape(-1, 1)", "m x m"),
    case("cost", ERRORS, "X @ theta.reshape(-1, 1) - y", "m x m"),
    case("cost", ERRORS, "np.array([X[0] @ theta - y[0] for i in y])", "scored m times"),
    case("cost", "errors ** 2", "errors", "not squared"),
    case("gradient", GRADIENT, "np.ones(len(theta)) * errors.mean()", "x_j is missing"),
    case("gradient", " / len(y)", "", "never divided"),
    case("gradient", "len(y)", "len(theta)", "(the number of columns) is used"),
    case("gradient", "len(y)", "(X.shape[1] - 1)", "number of features"),
    case(
        "gradient",
        f"return {GRADIENT}",
        "g = X.T @ errors\n    g[0] /= len(y)\n    return g",
        "Only entry 0",
        "m times",
    ),
    case("gradient", "    result[j] +=", "result[j] +=", "outside the loop", source=LOOPS),
    case("gradient", "X.T @ errors", "X.T * errors", "element by element"),
    case("gradient", ERRORS, "hypothesis(theta, X) - y[:, None]", "m x m"),
    case(
        GD,
        UPDATE,
        f"theta = theta.copy(){NEXT}for j in range(len(theta)):"
        f"{NEXT}    theta[j] -= alpha * gradient(theta, X, y)[j]",
        "not simultaneous",
    ),
    case(
        GD,
        LOOP,
        f"g = 0\n    for step in range(steps):{NEXT}g = g + gradient(theta, X, y)"
        f"{NEXT}theta = theta - alpha * g",
        "never reset",
        "departs later",
    ),
    case(
        GD,
        LOOP,
        f"e = X @ theta - y\n    for step in range(steps):"
        f"{NEXT}theta = theta - alpha * X.T @ e / len(y)",
        "computed once",
    ),
    case(GD, "= theta - alpha", "=- alpha", "`=-` in place of `-=`"),
    case(GD, "alpha *", "0.01 *", "alpha", "hard-coded"),
    case(GD, RECORD, f"{RECORD}{NEXT}if costs[-1] - costs[-2] < 1e-9: break", "early", "signed"),
    case(GD, RECORD, f"{RECORD}{NEXT}if costs[-2] - costs[-1] < 1e-9: break", "early", "signed"),
    case(GD, RECORD, f"{RECORD}{NEXT}if max(gradient(theta, X, y)) < 1e-9: break", "signed"),
    case("normal_equation", "X.T @ X", "X.T * X", "element by element"),
    case("normal_equation", " @ X.T @ y", " * (X.T @ y)", "element by element"),
    case("normal_equation", "X.T @ X) @ X.T @ y", "X.T * X) * X.T * y", "element by element"),
    case("standardize", "return Z", "return (X - X.mean(0)) / X.std(0)", "ones is scaled"),
    case("standardize", "X.astype(float)", "X.copy()", "integer array"),
    case(
        "standardize",
        SCALE,
        "((X - X.mean(1, keepdims=True)) / X.std(1, keepdims=True))[:, 1:]",
        "wrong axis",
    ),
    case("standardize", SCALE, SCALE.replace("axis=0", "axis=1, keepdims=True"), "wrong axis"),
    case("standardize", SCALE, SCALE.replace("axis=0", "axis=1"), "wrong axis", "repeated"),
    case("standardize", SCALE, SCALE.replace("axis=0", ""), "no axis"),
    case("r_squared", "(y - y.mean())", "y", "not centred"),
    case("r_squared", R2, "np.corrcoef(y, predicted)[0, 1] ** 2", "squared correlation"),
    case("r_squared", "(y, predicted)", "(predicted, y)", "changed places"),
    case("r_squared", "(y - y.mean())", "(predicted - predicted.mean())", "changed places"),
]

CONVENTIONS = [
    case("hypothesis", H, "(X @ theta).reshape(-1, 1)", "convention", "columns", "flat"),
    case("normal_equation", "@ y", "@ y[:, None]", "convention", "columns", "flat"),
    case(GD, "return theta,", "return theta[:, None],", "convention", "columns", "flat"),
    case("hypothesis", H, "X @ theta[:, 0]", "convention", "in a column"),
    case("hypothesis", H, "theta[0] + X @ theta[1:]", "convention", "with its column of ones"),
    case("hypothesis", H, "theta @ X", "convention", "each example a column"),
    case("cost", "(2 * len(y))", "len(y)", "convention", "SSE/m", "SSE/(2m)"),
    case("cost", "(2 * len(y))", "2", "convention", "SSE/2,", "SSE/(2m)"),
    case("gradient", GRADIENT, f"2 * {GRADIENT}", "convention", "SSE/m"),
    case("standardize", "std(axis=0)", "std(axis=0, ddof=1)", "convention", "ddof 1", "ddof 0"),
    case(GD, "[cost(theta, X, y)]", "[]", "convention", "leaves out the start", "steps + 1"),
    case("cost", COST, "(errors.T @ errors)[0, 0] / 2 / len(y)", "line 8", "IndexError"),
    case("sgd_epoch", ROW, f"{ROW} / len(y)", "convention", "divided by m"),
    case("simple_regression", "y.mean() - slope * x.mean(), slope", "np.polyfit(x, y, 1)", "first"),
    case(RSE, "- p)", "- p - 1)", "convention", "m - p - 1"),
]

OTHER_SLIPS = [
    case("hypothesis", H, "X[:, 1:] @ theta[1:]", "leaves out entries"),
    case("hypothesis", H, "X[:, :-1] @ theta[:-1]", "leaves out entries"),
    case("hypothesis", H, "X @ theta + 1", "should not be added"),
    case("hypothesis", "theta, X", "X, theta", "another convention, hypothesis(X, theta)"),
    case("hypothesis", f"return {H}", f"print({H})", "returns None"),
    case("cost", COST, "32.07", "hard-coded"),
    case("cost", "len(y)", "97", "m times", "97"),
    case("cost", "(2 * len(y))", "2 * len(y)", "m^2", "brackets"),
    case("cost", "len(y)", "(len(y) - 1)", "the number of rows less 1"),
    case("cost", "errors ** 2", "errors[1:] ** 2", "leaves out entries"),
    case("cost", "errors ** 2", "errors ** 3", "the power `3`"),
    case("cost", "errors ** 2", "errors ^ 2", "exclusive or"),
    case("cost", COST, f"round({COST}, 2)", "2 decimal places"),
    case("cost", COST, f"np.array([{COST}])", "single number"),
    case("cost", COST, f"str({COST})", "str"),
    case("cost", "theta, X, y):", "X, y):", "cannot be called as cost(theta, X, y)"),
    case("gradient", ERRORS, "y - hypothesis(theta, X)", "wrong way round"),
    case("gradient", "range(len(theta))", "range(1, len(theta))", "starts at 1", source=LOOPS),
    case(
        "gradient", GRADIENT, "np.array([errors.mean(), errors @ X[:, 1] / len(y)])", "shape (2,)"
    ),
    case("gradient", GRADIENT, f"theta - {GRADIENT}", "term does not belong"),
    case(GD, UPDATE, "theta -= alpha * gradient(theta, X, y)", "changes its argument theta"),
    case(GD, "theta - alpha", "theta + alpha", "should be subtracted"),
    case(GD, "alpha *", "alpha / len(y) *", "one division too many"),
    case(GD, "alpha *", "alpha / (1 + step) *", "departs later"),
    case(GD, "range(steps)", "range(steps + 1)", "one pass too many"),
    case(GD, "range(steps)", "range(1, steps)", "starts at 1"),
    case(GD, "range(steps)", "range(300)", "steps", "hard-coded"),
    case(GD, "    return", "        return", "return is inside"),
    case(GD, "theta, costs", "costs, theta", "`costs` and `theta` are in the wrong order"),
    case(GD, "theta, costs", "theta", "should return 2"),
    case(
        GD, "    costs = [", "    theta = np.zeros(len(theta))\n    costs = [", "overwrites `theta`"
    ),
    case(GD, f"{UPDATE}{NEXT}{RECORD}", f"{RECORD}{NEXT}{UPDATE}", "runs too early"),
    case(GD, "theta, costs", "theta, 2 * np.array(costs)", "np.array(costs)", "SSE/m"),
    case(GD, "steps):\n    costs = [", "steps, costs=[]):\n    costs += [", "earlier calls"),
    case(GD, "for step in range(steps)", "while steps", "endless"),
    case("normal_equation", "np.linalg.inv(X.T @ X)", "(X.T @ X) ** -1.0", "not the inverse"),
    case("normal_equation", "X.T @ X)", "X.T @ X + np.eye(len(X.T)))", "term does not belong"),
    case("sgd_epoch", "range(len(y))", "range(len(y) - 1)", "stops one short"),
    case("sgd_epoch", "error * X[i]", "error", "At line 27", "multiplied by the feature"),
    case("sgd_epoch", "theta - alpha", "theta + alpha", "should be subtracted"),
    case("sgd_epoch", "    return", "        return", "inside the loop"),
    case("standardize", "return Z", "return np.c_[X[:, 0], Z[:, 1:] * 3]", "3 times"),
    case("standardize", ".std(", ".var(", "variance"),
    case("standardize", "X.astype(float)", "np.asarray(X, float)", "changes its argument X"),
    case("standardize", "return Z", "return Z[:, 1:]", "lacks its first column"),
    case("standardize", "return Z", "return Z, X.mean(0), X.std(0)", "tuple of 3"),
    case("simple_regression", "- slope", "+ slope", "added"),
    case("simple_regression", "slope = np.sum", "slope = np.mean", "slope", "1 / m"),
    case("simple_regression", "(x - x.mean()) ** 2", "x ** 2", "Sxx / sum(x^2)"),
    case("r_squared", R2, f"max(0, {R2})", "cut off at 0"),
    case("r_squared", R2, f"100 * ({R2})", "100 times"),
    case("r_squared", "np.sum((y - predicted)", "np.mean((y - predicted)", "uses the mean"),
    case(RSE, "np.sqrt", "", "square root is missing"),
    case(RSE, "- p)", ")", "`p` is never subtracted"),
    case(RSE, "- p)", "- 2)", "m - 2"),
    case(T, "return slope", "return abs(slope)", "sign is lost"),
    case(T, "* x, 2)", "* x, 1)", "the number `1`"),
    case(T, "np.sqrt(np.sum", "(np.sum", "square root"),
    case(T, "np.sum", "np.mean", "1 / sqrt(m)"),
    case("leverage", "np.diag", "", "only its diagonal"),
    case("leverage", "np.diag", "np.trace", "sum of the right entries"),
    case("cooks_distance", "(1 - h) ** 2", "(1 - h)", "not squared"),
    case("cooks_distance", "leverage(X)", "X @ np.linalg.pinv(X)", "only its diagonal"),
    case("cooks_distance", "p * s", "s", "number of coefficients"),
    case("cooks_distance", "p * s ** 2 * (1 - h) ** 2", "s * (1 - h)", "by hand"),
    case("cooks_distance", "** 2 * h", "** 2", "factor is missing", "`h`"),
]


@pytest.mark.parametrize(
    ("name", "source", "phrases"), FROM_PUBLIC_THREADS + CONVENTIONS + OTHER_SLIPS
)
def test_one_slip_fails_one_function_and_is_named(name, source, phrases):
    verdicts = gdreg.check.report(load(source)).functions
    assert [each for each, verdict in verdicts.items() if verdict.status != "passed"] == [name]
    message = verdicts[name].message
    assert message.isascii()
    for phrase in phrases:
        assert phrase in message
