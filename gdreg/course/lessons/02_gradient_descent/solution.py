"""Lesson 2: gradient descent.

Save this file as lesson2.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson2.py --assignment checks.json
    python lesson2.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator, p: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and y for the checks, with p coefficients or else from 2 to 4."""
    m, p = rng.integers(8, 16), p or rng.integers(2, 5)
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, p - 1))])
    return X, X @ rng.normal(0, 2, p) + rng.normal(size=m)


def measured_gradient_example(rng: np.random.Generator) -> tuple:
    X, y = example_data(rng)
    return rng.normal(size=X.shape[1]), X, y, round(rng.uniform(0.01, 0.2), 3)


def descent_path_example(rng: np.random.Generator) -> tuple:
    return *example_data(rng), round(rng.uniform(0.02, 0.1), 3), int(rng.integers(2, 12))


@gdreg.check.exercise(points=5)
def gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The slope of J along each coefficient:  ∇J = Xᵀ(Xθ − y) / m.

    theta: shape (p,). X: shape (m, p), with ones in its first column. y: shape (m,).
    Returns shape (p,).
    """
    return X.T @ (X @ theta - y) / len(y)


@gdreg.check.exercise(points=3, examples=measured_gradient_example)
def measured_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray, nudge: float) -> np.ndarray:
    """The same slopes without calculus:  entry j = (J(θ + d) − J(θ − d)) / (2 · nudge).

    d is `nudge` in place j and 0 elsewhere. J = Σ(Xθ − y)² / 2m, as in lesson 1.
    theta: shape (p,). X: shape (m, p). y: shape (m,).
    Returns shape (p,).
    """

    def cost(trial: np.ndarray) -> float:
        return np.mean((X @ trial - y) ** 2) / 2

    rises = [cost(theta + d) - cost(theta - d) for d in nudge * np.eye(len(theta))]
    return np.array(rises) / (2 * nudge)


@gdreg.check.exercise(points=4, examples=descent_path_example)
def descent_path(X: np.ndarray, y: np.ndarray, alpha: float, steps: int) -> np.ndarray:
    """Start from zeros and repeat  θ ← θ − α∇J,  `steps` times.

    X: shape (m, p). y: shape (m,).
    Returns every θ, the start first: shape (steps + 1, p).
    """
    path = [np.zeros(X.shape[1])]
    for _ in range(steps):
        path.append(path[-1] - alpha * gradient(path[-1], X, y))
    return np.array(path)


def main() -> None:
    """Miles per gallon against weight (in 1000 lb), for 32 cars."""
    cars = gdreg.load("mtcars")
    X, y = np.column_stack([np.ones(len(cars)), cars["wt"]]), cars["mpg"].to_numpy()
    print("gradient at zeros, by formula:", gradient(np.zeros(2), X, y).round(3))
    print("gradient at zeros, measured:  ", measured_gradient(np.zeros(2), X, y, 0.01).round(3))

    for steps in [1, 100, 500, 5000]:
        run = gdreg.Descent.from_path(descent_path(X, y, 0.05, steps), "mpg ~ wt", cars)
        print(
            f"step {steps}: theta {run.theta.round(3)}, cost {run.costs[-1]:.3f}, "
            f"agrees with the exact answer: {gdreg.compare(run).agrees}"
        )
    gdreg.plot.overview(run)
    plt.savefig("lesson2.png")


if __name__ == "__main__":
    main()


# Answers to part C
#
# 1. At zeros every prediction is too low, so every error h − y is negative (1 mark). Every weight
#    is positive, so the slope's entry of the gradient is negative, and the update raises it (1).
#    The gradient is local: it finds the quickest way to lift the line, not the way to the minimum
#    (1).
#
# 2. A few steps drop to the floor of the valley, as the line rises to the middle of the data (1
#    mark). Thousands then creep along the floor, as the line turns about that middle (1).
#
# 3. J is quadratic, and a chord of a parabola has exactly the slope of the tangent at its midpoint
#    (1 mark). Other costs have higher-order terms, and need a small nudge (1).
