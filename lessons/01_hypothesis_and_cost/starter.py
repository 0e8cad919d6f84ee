"""Lesson 1: the hypothesis and the cost.

Save this file as lesson1.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson1.py --assignment checks.json
    python lesson1.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def hypothesis(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The prediction for every row:  h = Xθ.

    theta: shape (p,). X: shape (m, p), with ones in its first column.
    Returns shape (m,).
    """
    raise NotImplementedError("Write hypothesis.")


def cost(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """Half the mean squared error:  J = Σ(h − y)² / 2m.

    theta: shape (p,). X: shape (m, p). y: shape (m,).
    Returns a number.
    """
    raise NotImplementedError("Write cost.")


def search(X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float) -> np.ndarray:
    """Walk downhill by trial:  θ ← the cheapest of θ ± (step, 0) and θ ± (0, step).

    Stop when none of the four costs less than θ does.
    X: shape (m, 2). y: shape (m,). theta: the start, shape (2,).
    Returns every θ visited, the start first: shape (moves + 1, 2).
    """
    raise NotImplementedError("Write search.")


def main() -> None:
    """Miles per gallon against weight (in 1000 lb), for 32 cars."""
    cars = gdreg.load("mtcars")
    X, y = np.column_stack([np.ones(len(cars)), cars["wt"]]), cars["mpg"].to_numpy()

    steps, runs = [2.0, 0.5], []
    for step in steps:
        path = search(X, y, np.zeros(2), step)
        end = path[-1]
        print(f"step {step}: {len(path) - 1} moves to {end.round(2)}, cost {cost(end, X, y):.3f}")
        runs.append(gdreg.Descent.from_path(path, "mpg ~ wt", cars))
    best = gdreg.normal_equation(X, y)
    print(f"the best line: {best.round(2)}, cost {cost(best, X, y):.3f}")

    _, (left, right) = plt.subplots(1, 2, figsize=(12, 5.5), layout="constrained")
    gdreg.plot.fit(runs[-1], residuals=True, ax=left)
    gdreg.plot.contour(*runs, labels=[f"step {step}" for step in steps], ax=right)
    plt.savefig("lesson1.png")


if __name__ == "__main__":
    main()
