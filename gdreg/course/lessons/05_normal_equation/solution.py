"""Lesson 5: the normal equation.

Save this file as lesson5.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson5.py --assignment checks.json
    python lesson5.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator, p: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and y for the checks, with p coefficients or else from 2 to 4."""
    m, p = rng.integers(8, 16), p or rng.integers(2, 5)
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, p - 1))])
    return X, X @ rng.normal(0, 2, p) + rng.normal(size=m)


def newton_step_example(rng: np.random.Generator) -> tuple:
    X, y = example_data(rng)
    return rng.normal(size=X.shape[1]), X, y


@gdreg.check.exercise(points=5, forbid=["sklearn", "statsmodels", "lstsq"])
def normal_equation(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The θ at which the gradient is zero: it solves  XᵀXθ = Xᵀy.

    Form both sides and use np.linalg.solve. No inverse is needed, and lstsq is not allowed.
    X: shape (m, p), with ones in its first column and independent columns. y: shape (m,).
    Returns shape (p,).
    """
    return np.linalg.solve(X.T @ X, X.T @ y)


@gdreg.check.exercise(points=4, examples=example_data, forbid=["sklearn", "statsmodels", "lstsq"])
def by_qr(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The same θ without forming XᵀX: factor  X = QR  with np.linalg.qr, and solve  Rθ = Qᵀy.

    X: shape (m, p). y: shape (m,).
    Returns shape (p,).
    """
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


@gdreg.check.exercise(points=3, examples=newton_step_example)
def newton_step(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A step that uses the curvature in place of a rate:  θ ← θ − d,  where  (XᵀX / m) d = ∇J.

    ∇J = Xᵀ(Xθ − y) / m, as in lesson 2.
    theta: shape (p,). X: shape (m, p). y: shape (m,).
    Returns the new θ, shape (p,).
    """
    return theta - np.linalg.solve(X.T @ X / len(y), X.T @ (X @ theta - y) / len(y))


def main() -> None:
    """Miles per gallon for 32 cars: a line in weight (in 1000 lb), and then polynomials in it."""
    cars = gdreg.load("mtcars")
    weight, y = cars["wt"].to_numpy(), cars["mpg"].to_numpy()
    X, start = np.vander(weight, 2, increasing=True), np.zeros(2)
    descent = gdreg.gradient_descent("mpg ~ wt", cars, alpha=0.05, steps=500)
    newton = gdreg.Descent.from_path([start, newton_step(start, X, y)], "mpg ~ wt", cars)
    print("normal equation:  ", normal_equation(X, y).round(3))
    print("QR:               ", by_qr(X, y).round(3))
    print("one Newton step:  ", newton.theta.round(3))
    print("500 descent steps:", descent.theta.round(3))

    _, (left, right) = plt.subplots(1, 2, figsize=(12, 5.5), layout="constrained")
    gdreg.plot.contour(descent, newton, labels=["descent", "Newton"], ax=left)
    degrees = range(1, 9)
    for solve, marker in [(normal_equation, "o"), (by_qr, "s")]:
        errors = []
        for degree in degrees:
            powers = np.vander(weight, degree + 1, increasing=True)
            exact = gdreg.normal_equation(powers, y)  # refined in extra precision
            errors.append(np.linalg.norm(solve(powers, y) - exact) / np.linalg.norm(exact))
        right.semilogy(degrees, np.maximum(errors, 1e-16), marker=marker, label=solve.__name__)
    right.set(xlabel="degree of the polynomial", ylabel="relative error in θ")
    right.legend()
    plt.savefig("lesson5.png")


if __name__ == "__main__":
    main()


# Answers to part C
#
# 1. The step solves XᵀXd = Xᵀ(Xθ − y), since m cancels (1 mark). So XᵀX(θ − d) = XᵀXθ − XᵀXθ + Xᵀy
#    = Xᵀy (1). The new θ solves the normal equation, and the start has dropped out (1).
#
# 2. About 1 to 4 for the normal equation and 9 to 12 for QR, depending on the computer (1 mark).
#    The powers of weight are nearly dependent, and forming XᵀX squares the ratio of X's largest to
#    its smallest singular value, which doubles the digits lost (1).
#
# 3. XᵀX would have a million million entries, and solving takes about p³ operations (1 mark). A
#    step of descent takes about mp, and never forms that matrix (1).
