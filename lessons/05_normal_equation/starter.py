"""Lesson 5: the normal equation.

Save this file as lesson5.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson5.py --assignment checks.json
    python lesson5.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def normal_equation(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The θ at which the gradient is zero: it solves  XᵀXθ = Xᵀy.

    Form both sides and use np.linalg.solve. No inverse is needed, and lstsq is not allowed.
    X: shape (m, p), with ones in its first column and independent columns. y: shape (m,).
    Returns shape (p,).
    """
    raise NotImplementedError("Write normal_equation.")


def by_qr(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The same θ without forming XᵀX: factor  X = QR  with np.linalg.qr, and solve  Rθ = Qᵀy.

    X: shape (m, p). y: shape (m,).
    Returns shape (p,).
    """
    raise NotImplementedError("Write by_qr.")


def newton_step(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A step that uses the curvature in place of a rate:  θ ← θ − d,  where  (XᵀX / m) d = ∇J.

    ∇J = Xᵀ(Xθ − y) / m, as in lesson 2.
    theta: shape (p,). X: shape (m, p). y: shape (m,).
    Returns the new θ, shape (p,).
    """
    raise NotImplementedError("Write newton_step.")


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
