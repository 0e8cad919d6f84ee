"""Lesson 11: ridge and early stopping.

Save this file as lesson11.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson11.py --assignment checks.json
    python lesson11.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator, m: int) -> tuple[np.ndarray, np.ndarray]:
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, 3)).round(1)])
    return X, (X @ [3, -2, 0.5, 1] + rng.normal(size=m)).round(1)


def ridge_example(rng: np.random.Generator) -> tuple:
    return *example_data(rng, rng.integers(7, 14)), round(rng.uniform(1, 9), 1)


def stopping_example(rng: np.random.Generator) -> tuple:
    tables = *example_data(rng, rng.integers(7, 14)), *example_data(rng, rng.integers(4, 7))
    return *tables, round(rng.uniform(0.02, 0.1), 3), int(rng.integers(3, 8))


def wide_example(rng: np.random.Generator) -> tuple:
    m = rng.integers(2, 5)
    return rng.normal(size=(m, m + rng.integers(1, 4))).round(1), rng.normal(0, 3, m).round(1)


@gdreg.check.exercise(points=5, examples=ridge_example, forbid=["sklearn"])
def ridge(X: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    """The θ that solves  (XᵀX + λD)θ = Xᵀy,  where λ is the penalty.

    D is the identity with a 0 in its first place, so that the intercept is not penalised.
    X: shape (m, p), with ones in its first column. y: shape (m,).
    Returns shape (p,).
    """
    charges = np.full(X.shape[1], float(penalty))
    charges[0] = 0
    return np.linalg.solve(X.T @ X + np.diag(charges), X.T @ y)


@gdreg.check.exercise(points=4, examples=stopping_example)
def held_out_history(
    X: np.ndarray, y: np.ndarray, X_new: np.ndarray, y_new: np.ndarray, alpha: float, steps: int
) -> np.ndarray:
    """From zeros, repeat  θ ← θ − αXᵀ(Xθ − y) / m,  and note the mean of (X_new θ − y_new)².

    There is no penalty, and the new rows have no part in the steps.
    X: shape (m, p). y: shape (m,). X_new: shape (n, p). y_new: shape (n,).
    Returns that MSE at the start and after each step: shape (steps + 1,).
    """
    path = [np.zeros(X.shape[1])]
    for _ in range(steps):
        path.append(path[-1] - alpha * X.T @ (X @ path[-1] - y) / len(y))
    return np.mean((np.array(path) @ X_new.T - y_new) ** 2, axis=1)


@gdreg.check.exercise(
    points=3, examples=wide_example, forbid=["sklearn", "numpy.linalg.pinv", "numpy.linalg.lstsq"]
)
def shortest_fit(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The shortest θ that fits every row:  θ = Xᵀa,  where a solves  XXᵀa = y.

    Do not use pinv or lstsq.
    X: shape (m, p), with m < p and independent rows. y: shape (m,).
    Returns shape (p,).
    """
    return X.T @ np.linalg.solve(X @ X.T, y)


def main() -> None:
    """The tasters' score from eleven measurements, trained on only 20 of the red wines."""
    wine = gdreg.load("wine_red")
    features, y = wine.drop(columns="quality").to_numpy(), wine["quality"].to_numpy()
    seen = np.arange(len(y)) % 80 == 0
    Z = (features - features[seen].mean(axis=0)) / features[seen].std(axis=0)
    X, y = np.column_stack([np.ones(len(y)), Z]), y - y[seen].mean()
    X, y, X_new, y_new = X[seen], y[seen], X[~seen], y[~seen]

    penalties = np.array([0, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000])
    errors = np.array([np.mean((X_new @ ridge(X, y, each) - y_new) ** 2) for each in penalties])
    history = held_out_history(X, y, X_new, y_new, alpha=0.05, steps=5000)
    print(f"least squares: held-out MSE {errors[0]:.3f}")
    print(f"ridge: {errors.min():.3f}, with a penalty of {penalties[errors.argmin()]:g}")
    print(f"early stopping: {history.min():.3f}, at step {history.argmin()}")

    shortest = shortest_fit(X[:8], y[:8])
    print(f"8 wines, the shortest fit: length {np.linalg.norm(shortest):.3f}")
    for name, start in [("zeros", np.zeros(12)), ("ones", np.ones(12))]:
        run = gdreg.gradient_descent(X[:8], y[:8], alpha=0.1, steps=20_000, start=start)
        length = np.linalg.norm(run.theta)
        print(f"8 wines, descent from {name}: length {length:.3f}, cost {run.costs[-1]:.3f}")

    _, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), sharey=True, layout="constrained")
    left.semilogx(penalties[1:], errors[1:], "o-")
    left.set(xlabel="penalty λ", ylabel="held-out MSE", title="Ridge")
    right.semilogx(np.arange(1, len(history)), history[1:])
    right.set(xlabel="step", title="Descent with no penalty")
    plt.savefig("lesson11.png")


if __name__ == "__main__":
    main()


# Answers to part C
#
# 1. Few steps act like a large penalty, and many like a small one, so one curve is the other
#    reversed (1 mark). The match is λ = m / (αt), which at step 9 is 20 / (0.05 · 9) = 44, near the
#    best penalty of 30 (1).
#
# 2. With 12 coefficients and 8 rows, many θ fit perfectly (1 mark). Every gradient is a
#    combination of the rows of X, so the part of the start at right angles to them never changes
#    (1). From zeros that part is zero, which gives the shortest fit; from ones it is kept (1).
#
# 3. The same rows chose the penalty and the step, so the two scores are a little too good (1 mark).
#    Score the chosen models on further rows that had no part in any choice (1).
