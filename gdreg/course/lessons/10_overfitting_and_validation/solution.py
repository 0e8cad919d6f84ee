"""Lesson 10: overfitting and validation.

Save this file as lesson10.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson10.py --assignment checks.json
    python lesson10.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def powers_example(rng: np.random.Generator) -> tuple:
    x = rng.normal(3, 2, rng.integers(4, 9)).round(1)
    return x, int(rng.integers(1, 5)), *rng.uniform(1.5, 4, 2).round(1)


def example_data(rng: np.random.Generator, m: int) -> tuple[np.ndarray, np.ndarray]:
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, 2)).round(1)])
    return X, (X @ [1, -2, 0.5] + rng.normal(size=m)).round(1)


def held_out_example(rng: np.random.Generator) -> tuple:
    return *example_data(rng, rng.integers(8, 14)), *example_data(rng, rng.integers(4, 8))


def folds_example(rng: np.random.Generator) -> tuple:
    return *example_data(rng, rng.integers(13, 24)), int(rng.integers(3, 6))


@gdreg.check.exercise(points=3, examples=powers_example)
def powers(x: np.ndarray, degree: int, centre: float, spread: float) -> np.ndarray:
    """The columns of a polynomial:  column j = zʲ for j from 0 to degree.

    z = (x − centre) / spread, which keeps the high powers to a sensible size.
    x: shape (m,).
    Returns shape (m, degree + 1). Its first column is ones.
    """
    return ((x - centre) / spread)[:, None] ** np.arange(degree + 1)


@gdreg.check.exercise(points=4, examples=held_out_example, forbid=["sklearn"])
def held_out_mse(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, y_new: np.ndarray) -> float:
    """Fit θ to X and y by least squares, and score it:  MSE = the mean of (X_new θ − y_new)².

    X: shape (m, p), with ones in its first column. y: shape (m,).
    X_new: shape (n, p). y_new: shape (n,).
    Returns one number.
    """
    theta = np.linalg.lstsq(X, y, rcond=None)[0]
    return float(np.mean((X_new @ theta - y_new) ** 2))


@gdreg.check.exercise(points=5, examples=folds_example, forbid=["sklearn"])
def fold_errors(X: np.ndarray, y: np.ndarray, folds: int) -> np.ndarray:
    """Cross-validation:  entry k = the MSE on fold k of the fit to all the other rows.

    Row i is in fold i % folds, counting from 0.
    X: shape (m, p), with ones in its first column. y: shape (m,).
    Returns shape (folds,).
    """
    held = [np.arange(len(y)) % folds == k for k in range(folds)]
    return np.array([held_out_mse(X[~rows], y[~rows], X[rows], y[rows]) for rows in held])


def main() -> None:
    """Stopping distance against speed, for 50 cars, by curves of degree 1 to 7."""
    cars = gdreg.load("cars")
    x, y = cars["speed"].to_numpy(), cars["dist"].to_numpy()
    degrees, training, held_out = range(1, 8), [], []
    for degree in degrees:
        X = powers(x, degree, centre=15, spread=10)
        errors = fold_errors(X, y, folds=5)
        training.append(held_out_mse(X, y, X, y))
        held_out.append(errors.mean())
        print(
            f"degree {degree}: training MSE {training[-1]:.1f}, held-out MSE {held_out[-1]:.1f}, "
            f"standard error {errors.std(ddof=1) / np.sqrt(len(errors)):.1f}"
        )

    _, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
    left.plot(degrees, training, "o-", label="training")
    left.plot(degrees, held_out, "s-", label="held out")
    left.set(xlabel="degree", ylabel="mean squared error")
    speeds = np.linspace(2, 27, 200)
    for degree in [1, 2, 7]:
        theta = gdreg.normal_equation(powers(x, degree, 15, 10), y)
        right.plot(speeds, powers(speeds, degree, 15, 10) @ theta, label=f"degree {degree}")
    right.scatter(x, y, color="black", s=12)
    right.set(xlabel="speed (mph)", ylabel="stopping distance (feet)", ylim=(-20, 140))
    left.legend()
    right.legend()
    plt.savefig("lesson10.png")


if __name__ == "__main__":
    main()


# Answers to part C
#
# 1. A curve of higher degree can copy any of lower degree, with zeros for its extra coefficients,
#    so least squares can only do as well or better (1 mark). The held-out rows had no say in the
#    fit, so following the training rows' noise does not help there, and the swings hurt (1).
#
# 2. Degree 1 has the least held-out error (1 mark), but degree 2 is well within a standard error
#    of it, so these data cannot tell them apart (1). Either is right with a reason: the line is
#    simpler, and physics says that braking distance grows as the square of the speed (1).
#
# 3. The table is sorted by speed, so a block holds all the slowest or all the fastest cars (1
#    mark). The fit must then reach beyond its data, and the high degrees score far worse (1).
