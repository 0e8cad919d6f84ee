"""Lesson 9: leverage and influence.

Save this file as lesson9.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson9.py --assignment checks.json
    python lesson9.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def leverage(X: np.ndarray) -> np.ndarray:
    """How hard each row pulls the fit towards itself:  h = the diagonal of X(XᵀX)⁻¹Xᵀ.

    X: shape (m, p), with ones in its first column.
    Returns shape (m,). The entries sum to p.
    """
    raise NotImplementedError("Write leverage.")


def cooks_distance(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How far the fit moves without each row:  D = e² h / (p s² (1 − h)²).

    e holds the residuals of the least-squares fit to all rows, and s² = Σe² / (m − p).
    For the fit, use np.linalg.lstsq or paste your own normal_equation into this file.
    X: shape (m, p). y: shape (m,).
    Returns shape (m,).
    """
    raise NotImplementedError("Write cooks_distance.")


def distance_by_refitting(X: np.ndarray, y: np.ndarray, i: int) -> float:
    """Cook's distance of row i from its definition:  D = Σ(Xθ − Xθ₍ᵢ₎)² / (p s²).

    θ and s come from all the rows, and θ₍ᵢ₎ from all but row i; see np.delete.
    The sum runs over all m rows. Fit as in cooks_distance.
    X: shape (m, p). y: shape (m,). i: a row number, from 0.
    Returns a number.
    """
    raise NotImplementedError("Write distance_by_refitting.")


def main() -> None:
    """Miles per gallon against horsepower, for 32 cars."""
    cars = gdreg.load("mtcars")
    X, y = np.column_stack([np.ones(len(cars)), cars["hp"]]), cars["mpg"].to_numpy()
    fit, h, distances = gdreg.lm("mpg ~ hp", cars), leverage(X), cooks_distance(X, y)
    ranked = np.argsort(-distances)
    for i in ranked[:3]:
        print(
            f"{cars.index[i]}: leverage {h[i]:.3f}, residual {fit.residuals[i]:.2f}, "
            f"D {distances[i]:.3f}, by refitting {distance_by_refitting(X, y, i):.3f}"
        )
    worst = cars.index[ranked[0]]
    refit = fit.without([worst])
    print(f"slope: {fit.theta[1]:.4f} with every car, {refit.theta[1]:.4f} without the {worst}")
    logged = cooks_distance(np.column_stack([X[:, 0], np.log(X[:, 1])]), y)
    print(f"D of the {worst} against log(hp): {logged[ranked[0]]:.3f}")

    _, ax = plt.subplots(figsize=(8, 5), layout="constrained")
    ax.scatter(cars["hp"], y, s=10 + 600 * distances, alpha=0.5)
    ends = np.array([cars["hp"].min(), cars["hp"].max()])
    ax.plot(ends, fit.predict({"hp": ends}), color="black", label="every car")
    ax.plot(ends, refit.predict({"hp": ends}), "--", label=f"without the {worst}")
    ax.set(xlabel="hp", ylabel="mpg", title="The larger the point, the larger Cook's distance")
    ax.legend()
    plt.savefig("lesson9.png")


if __name__ == "__main__":
    main()
