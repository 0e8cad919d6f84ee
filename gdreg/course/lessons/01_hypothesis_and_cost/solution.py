"""Lesson 1: the hypothesis and the cost.

Save this file as lesson1.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson1.py --assignment checks.json
    python lesson1.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator, p: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and y for the checks, with p coefficients or else from 2 to 4."""
    m, p = rng.integers(8, 16), p or rng.integers(2, 5)
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, p - 1))])
    return X, X @ rng.normal(0, 2, p) + rng.normal(size=m)


def search_example(rng: np.random.Generator) -> tuple:
    X, y = example_data(rng, p=2)
    return X, y, rng.normal(size=2), round(rng.uniform(0.2, 0.6), 2)


@gdreg.check.exercise(points=4)
def hypothesis(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The prediction for every row:  h = Xθ.

    theta: shape (p,). X: shape (m, p), with ones in its first column.
    Returns shape (m,).
    """
    return X @ theta


@gdreg.check.exercise(points=4)
def cost(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """Half the mean squared error:  J = Σ(h − y)² / 2m.

    theta: shape (p,). X: shape (m, p). y: shape (m,).
    Returns a number.
    """
    errors = hypothesis(theta, X) - y
    return np.sum(errors**2) / (2 * len(y))


@gdreg.check.exercise(points=4, examples=search_example)
def search(X: np.ndarray, y: np.ndarray, theta: np.ndarray, step: float) -> np.ndarray:
    """Walk downhill by trial:  θ ← the cheapest of θ ± (step, 0) and θ ± (0, step).

    Stop when none of the four costs less than θ does.
    X: shape (m, 2). y: shape (m,). theta: the start, shape (2,).
    Returns every θ visited, the start first: shape (moves + 1, 2).
    """
    moves = step * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
    path = [theta]
    while True:
        best = min(path[-1] + moves, key=lambda trial: cost(trial, X, y))
        if cost(best, X, y) >= cost(path[-1], X, y):
            return np.array(path)
        path.append(best)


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


# Answers to part C
#
# 1. The valley is narrow and runs at a slant to both axes (1 mark). Near its floor, a whole step
#    in either coefficient alone climbs a wall (1). Going on needs both to change together, or a
#    shorter step (1).
#
# 2. Cars that are 1000 lb heavier do 5.34 fewer miles per gallon, on average (1 mark). The
#    intercept, 37.29 mpg, is for a car that weighs nothing, far outside the data (1).
#
# 3. Undo the half and the square: the root mean squared error is √(2J) (1 mark), which is √(2 ×
#    4.349), or about 2.9 mpg (1).
