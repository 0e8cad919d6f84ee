"""Lesson 3: the learning rate.

Save this file as lesson3.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson3.py --assignment checks.json
    python lesson3.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator, p: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and y for the checks, with p coefficients or else from 2 to 4."""
    m, p = rng.integers(8, 16), p or rng.integers(2, 5)
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, p - 1))])
    return X, X @ rng.normal(0, 2, p) + rng.normal(size=m)


@gdreg.check.exercise(points=8)
def gradient_descent(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Repeat  θ ← θ − α Xᵀ(Xθ − y) / m,  `steps` times, and record  J = Σ(Xθ − y)² / 2m.

    You may paste your own cost and gradient into this file and call them.
    X: shape (m, p), with ones in its first column. y: shape (m,).
    theta: the start, shape (p,). Leave the caller's array unchanged.
    Returns (the last θ, the costs): shapes (p,) and (steps + 1,), the cost at the start first.
    """
    errors = X @ theta - y
    costs = [np.mean(errors**2) / 2]
    for _ in range(steps):
        theta = theta - alpha * X.T @ errors / len(y)
        errors = X @ theta - y
        costs.append(np.mean(errors**2) / 2)
    return theta, np.array(costs)


@gdreg.check.exercise(points=4, examples=lambda rng: example_data(rng)[0])
def rate_limit(X: np.ndarray) -> float:
    """The rate above which descent diverges:  limit = 2 / L.

    L is the largest eigenvalue of XᵀX / m; see np.linalg.eigvalsh. X: shape (m, p).
    Returns a number.
    """
    return 2 / np.linalg.eigvalsh(X.T @ X / len(X)).max()


def main() -> None:
    """Miles per gallon against weight (in 1000 lb), for 32 cars."""
    cars = gdreg.load("mtcars")
    X, y = np.column_stack([np.ones(len(cars)), cars["wt"]]), cars["mpg"].to_numpy()
    limit = rate_limit(X)
    print(f"limit: {limit:.4f}; with weight in pounds: {rate_limit(X * [1, 1000]):.2e}")

    runs = []
    for share in [0.02, 0.5, 0.97, 1.02]:
        alpha, path = share * limit, [np.zeros(2)]
        _, costs = gradient_descent(X, y, path[0], alpha, 100)
        print(f"{share:.2f} of the limit: cost {costs[0]:.1f} at first, {costs[-1]:.1f} at last")
        for _ in range(100):  # again, one step at a time, to see each θ
            path.append(gradient_descent(X, y, path[-1], alpha, 1)[0])
        runs.append(gdreg.Descent.from_path(path, "mpg ~ wt", cars))  # warns if it diverged

    _, (left, right) = plt.subplots(1, 2, figsize=(12, 5.5), layout="constrained")
    gdreg.plot.convergence(*runs, ax=left)
    gdreg.plot.contour(*runs[:3], ax=right)
    plt.savefig("lesson3.png")


if __name__ == "__main__":
    main()


# Answers to part C
#
# 1. α = share × 2/L, so 1 − αL = 1 − 2 × share: 0.96, 0, −0.94 and just below −1 (1 mark). The
#    first creeps down the wall of the valley, and the second reaches its floor in one step (1).
#    The third zigzags and narrows; the fourth grows (1).
#
# 2. 1/L removes the error along the steepest direction only (1 mark). Along the floor of the
#    valley the factor is 1 − μ/L, which is nearly 1 (1).
#
# 3. L is nearly the mean of x², so a thousand times x gives about a million times L (1 mark). No:
#    y is not in XᵀX (1).
