"""Lesson 9: leverage and influence.

Save this file as lesson9.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson9.py --assignment checks.json
    python lesson9.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator, p: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and y for the checks, with p coefficients or else from 2 to 4."""
    m, p = rng.integers(8, 16), p or rng.integers(2, 5)
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, p - 1))])
    return X, X @ rng.normal(0, 2, p) + rng.normal(size=m)


def distance_by_refitting_example(rng: np.random.Generator) -> tuple:
    X, y = example_data(rng)
    return X, y, int(rng.integers(len(y)))


@gdreg.check.exercise(points=4, forbid=["statsmodels"])
def leverage(X: np.ndarray) -> np.ndarray:
    """How hard each row pulls the fit towards itself:  h = the diagonal of X(XᵀX)⁻¹Xᵀ.

    X: shape (m, p), with ones in its first column.
    Returns shape (m,). The entries sum to p.
    """
    return np.sum(X * np.linalg.solve(X.T @ X, X.T).T, axis=1)


@gdreg.check.exercise(points=5, forbid=["statsmodels"])
def cooks_distance(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How far the fit moves without each row:  D = e² h / (p s² (1 − h)²).

    e holds the residuals of the least-squares fit to all rows, and s² = Σe² / (m − p).
    For the fit, use np.linalg.lstsq or paste your own normal_equation into this file.
    X: shape (m, p). y: shape (m,).
    Returns shape (m,).
    """
    m, p = X.shape
    e, h = y - X @ np.linalg.lstsq(X, y, rcond=None)[0], leverage(X)
    return e**2 * h / (p * np.sum(e**2) / (m - p) * (1 - h) ** 2)


@gdreg.check.exercise(points=3, examples=distance_by_refitting_example)
def distance_by_refitting(X: np.ndarray, y: np.ndarray, i: int) -> float:
    """Cook's distance of row i from its definition:  D = Σ(Xθ − Xθ₍ᵢ₎)² / (p s²).

    θ and s come from all the rows, and θ₍ᵢ₎ from all but row i; see np.delete.
    The sum runs over all m rows. Fit as in cooks_distance.
    X: shape (m, p). y: shape (m,). i: a row number, from 0.
    Returns a number.
    """
    m, p = X.shape
    fitted = X @ np.linalg.lstsq(X, y, rcond=None)[0]
    refitted = X @ np.linalg.lstsq(np.delete(X, i, axis=0), np.delete(y, i), rcond=None)[0]
    return np.sum((fitted - refitted) ** 2) / (p * np.sum((y - fitted) ** 2) / (m - p))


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


# Answers to part C
#
# 1. D is e² times h / (1 − h)², over a constant (1 mark). The Maserati's horsepower is far from
#    the mean, so its leverage is 0.275 against 0.077, which makes that factor nearly six times as
#    large (1).
#
# 2. No: nothing suggests an error, and it belongs among the cars that were sampled (1 mark). The
#    points follow a curve, so the fault is in the straight line; against log(hp), its D falls from
#    1.052 to 0.254 (1). Report the curved model, or the line with and without the car (1). Give
#    full marks for limiting the study to ordinary cars, if the limit is stated.
#
# 3. The residual and Cook's distance would both grow (1 mark). The leverage would not change,
#    because it depends only on X (1).
