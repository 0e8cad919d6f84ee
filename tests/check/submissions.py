"""Students' code as text: right versions in several styles, and a way to load any of it."""

import itertools
import linecache

VECTORISED = """
def hypothesis(theta, X):
    return X @ theta

def cost(theta, X, y):
    errors = hypothesis(theta, X) - y
    return np.sum(errors ** 2) / (2 * len(y))

def gradient(theta, X, y):
    errors = hypothesis(theta, X) - y
    return X.T @ errors / len(y)

def gradient_descent(X, y, theta, alpha, steps):
    costs = [cost(theta, X, y)]
    for step in range(steps):
        theta = theta - alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs

def normal_equation(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y

def sgd_epoch(X, y, theta, alpha):
    for i in range(len(y)):
        error = hypothesis(theta, X[i]) - y[i]
        theta = theta - alpha * error * X[i]
    return theta

def standardize(X):
    Z = X.astype(float)
    Z[:, 1:] = (X[:, 1:] - X[:, 1:].mean(axis=0)) / X[:, 1:].std(axis=0)
    return Z

def simple_regression(x, y):
    slope = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    return y.mean() - slope * x.mean(), slope

def r_squared(y, predicted):
    return 1 - np.sum((y - predicted) ** 2) / np.sum((y - y.mean()) ** 2)

def residual_standard_error(y, predicted, p):
    return np.sqrt(np.sum((y - predicted) ** 2) / (len(y) - p))

def slope_t_statistic(x, y):
    intercept, slope = simple_regression(x, y)
    s = residual_standard_error(y, intercept + slope * x, 2)
    return slope / (s / np.sqrt(np.sum((x - x.mean()) ** 2)))

def leverage(X):
    return np.diag(X @ np.linalg.inv(X.T @ X) @ X.T)

def cooks_distance(X, y):
    p = X.shape[1]
    fitted = hypothesis(normal_equation(X, y), X)
    s = residual_standard_error(y, fitted, p)
    h = leverage(X)
    return (y - fitted) ** 2 * h / (p * s ** 2 * (1 - h) ** 2)
"""

LOOPS = """
def hypothesis(theta, X):
    return [sum(t * value for t, value in zip(theta, row)) for row in X]

def cost(theta, X, y, verbose=True):
    total = 0
    for h, target in zip(hypothesis(theta, X), y):
        total += (h - target) ** 2
    if verbose:
        print("total", total)
    return float(total / 2 / len(y))

def gradient(theta, X, y):
    result = np.zeros_like(theta)
    for j in range(len(theta)):
        for i in range(len(y)):
            h = 0
            for k in range(len(theta)):
                h += theta[k] * X[i][k]
            result[j] += (h - y[i]) * X[i][j]
    return list(result / len(y))

def gradient_descent(X, y, theta, alpha, steps):
    theta = theta.copy()
    costs = np.empty(steps + 1)
    done = 0
    while done <= steps:
        costs[done] = cost(theta, X, y, verbose=False)
        if done < steps:
            theta -= alpha * np.array(gradient(theta, X, y))
        done += 1
    return [list(theta), costs]

def normal_equation(X, y):
    from fractions import Fraction
    rows = [[Fraction(float(v)) for v in [*row, target]] for row, target in zip(X, y)]
    p = len(X[0])
    A = [[sum(r[i] * r[j] for r in rows) for j in range(p + 1)] for i in range(p)]
    for i in range(p):
        A[i] = [value / A[i][i] for value in A[i]]
        for k in set(range(p)) - {i}:
            A[k] = [a - A[k][i] * b for a, b in zip(A[k], A[i])]
    return [row[-1] for row in A]

def sgd_epoch(X, y, theta, alpha):
    theta = list(theta)
    for row, target in zip(X, y):
        error = sum(t * v for t, v in zip(theta, row)) - target
        for j in range(len(theta)):
            theta[j] -= alpha * error * row[j]
    return theta

def standardize(X):
    import statistics
    columns = [[1] * len(X)]
    for column in X.T.tolist()[1:]:
        mean, sd = statistics.fmean(column), statistics.pstdev(column)
        columns.append([(value - mean) / sd for value in column])
    return [list(row) for row in zip(*columns)]

def simple_regression(x, y):
    n = len(x)
    slope = (n * sum(x * y) - sum(x) * sum(y)) / (n * sum(x * x) - sum(x) ** 2)
    return [(sum(y) - slope * sum(x)) / n, slope]

def r_squared(y, predicted):
    mean = sum(y) / len(y)
    return 1 - sum((a - b) ** 2 for a, b in zip(y, predicted)) / sum((a - mean) ** 2 for a in y)

def residual_standard_error(y, predicted, p):
    import math
    return math.dist(y, predicted) / math.sqrt(len(y) - p)

def slope_t_statistic(x, y):
    r = np.corrcoef(x, y)[0, 1]
    return r * ((len(x) - 2) / (1 - r * r)) ** 0.5

def leverage(X):
    return [row @ np.linalg.solve(X.T @ X, row) for row in X]

def cooks_distance(X, y):
    m, p = X.shape
    fit = lambda rows: X @ np.linalg.lstsq(X[rows], y[rows], rcond=None)[0]
    full = fit(np.arange(m))
    s2 = sum((y - full) ** 2) / (m - p)
    return [sum((full - fit(np.arange(m) != i)) ** 2) / (p * s2) for i in range(m)]
"""

UNUSUAL = """
import functools, logging, sys, warnings

def noisy(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        print("calling", file=sys.stderr)
        warnings.warn("careful")
        logging.getLogger("homework").error("not really")
        return function(*arguments)
    return wrapper

hypothesis = lambda t, A: np.einsum("ij,j->i", A, t)

@noisy
def cost(theta, X, y):
    return np.array(0.5 * np.linalg.norm(hypothesis(theta, X) - y) ** 2 / y.size)

class Gradient:
    def __call__(self, theta, X, y):
        return (X.T @ (X @ theta.reshape(-1, 1) - y.reshape(-1, 1))).ravel() / len(X)
gradient = Gradient()

def gradient_descent(X, y, theta, alpha, steps):
    if steps == 0:
        return theta, (cost(theta, X, y),)
    end, rest = gradient_descent(X, y, theta - alpha * gradient(theta, X, y), alpha, steps - 1)
    return end, (cost(theta, X, y), *rest)

def ridge(X, y, penalty):
    return np.linalg.pinv(X.T @ X + penalty * np.eye(X.shape[1])) @ X.T @ y
normal_equation = functools.partial(ridge, penalty=0)

def sgd_epoch(X, y, theta, alpha):
    for i in range(len(y)):
        theta = theta - alpha * gradient(theta, X[i:i + 1], y[i:i + 1])
    return theta

def standardize(X):
    Z = (X - X.mean(0)) / X.std(0)
    Z[:, 0] = 1
    return Z

def simple_regression(x, y):
    return np.polyfit(x, y, 1)[::-1]

def r_squared(y, predicted):
    return 1 - np.mean((y - predicted) ** 2) / (np.var(y) + 1e-12)

def residual_standard_error(y, predicted, p):
    return np.linalg.norm(y - predicted) / (y.shape[0] - p) ** 0.5

def slope_t_statistic(x, y):
    coefficients, covariance = np.polyfit(x, y, 1, cov=True)
    return coefficients[0] / np.sqrt(covariance[0, 0])

def leverage(X):
    return (np.linalg.svd(X, full_matrices=False)[0] ** 2).sum(1)

def cooks_distance(X, y):
    h, e = leverage(X), y - X @ normal_equation(X, y)
    standardised = e / np.sqrt(e @ e / (len(y) - X.shape[1]) * (1 - h))
    return standardised ** 2 / X.shape[1] * h / (1 - h)
"""

IMPORT = "import numpy as np\n"
_numbers = itertools.count()


def load(source):
    """The globals of `source`, which can be quoted as a notebook cell's can."""
    name, source = f"<homework {next(_numbers)}>", IMPORT + source
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    namespace = {"__name__": "homework"}
    exec(compile(source, name, "exec"), namespace)
    return namespace


def slip(name, old, new, source=VECTORISED):
    """`source` with one change inside the function `name`."""
    start = source.index(f"def {name}(")
    end = source.find("\ndef ", start)
    assert old in source[start : end if end > 0 else None]
    return source[:start] + source[start:].replace(old, new, 1)
