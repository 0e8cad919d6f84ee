"""Lesson 2: gradient descent.

Save this file as lesson2.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson2.py --assignment checks.json
    python lesson2.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The slope of J along each coefficient:  ∇J = Xᵀ(Xθ − y) / m.

    theta: shape (p,). X: shape (m, p), with ones in its first column. y: shape (m,).
    Returns shape (p,).
    """
    raise NotImplementedError("Write gradient.")


def measured_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray, nudge: float) -> np.ndarray:
    """The same slopes without calculus:  entry j = (J(θ + d) − J(θ − d)) / (2 · nudge).

    d is `nudge` in place j and 0 elsewhere. J = Σ(Xθ − y)² / 2m, as in lesson 1.
    theta: shape (p,). X: shape (m, p). y: shape (m,).
    Returns shape (p,).
    """
    raise NotImplementedError("Write measured_gradient.")


def descent_path(X: np.ndarray, y: np.ndarray, alpha: float, steps: int) -> np.ndarray:
    """Start from zeros and repeat  θ ← θ − α∇J,  `steps` times.

    X: shape (m, p). y: shape (m,).
    Returns every θ, the start first: shape (steps + 1, p).
    """
    raise NotImplementedError("Write descent_path.")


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
