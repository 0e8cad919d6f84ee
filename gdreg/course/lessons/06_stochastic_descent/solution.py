"""Lesson 6: stochastic descent.

Save this file as lesson6.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson6.py --assignment checks.json
    python lesson6.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator, p: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and y for the checks, with p coefficients or else from 2 to 4."""
    m, p = rng.integers(8, 16), p or rng.integers(2, 5)
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, p - 1))])
    return X, X @ rng.normal(0, 2, p) + rng.normal(size=m)


def sgd_path_example(rng: np.random.Generator) -> tuple:
    rates = rng.uniform(0.01, 0.05, rng.integers(2, 6)).round(3)
    return *example_data(rng), rates, int(rng.integers(100))


@gdreg.check.exercise(points=7)
def sgd_epoch(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    """One pass: for each row i, in the order given,  θ ← θ − α(θᵀxᵢ − yᵢ)xᵢ.

    Nothing is shuffled here, and nothing is divided by m.
    X: shape (m, p), with ones in its first column. y: shape (m,).
    theta: the start, shape (p,). Leave the caller's array unchanged.
    Returns the new θ, shape (p,).
    """
    for row, target in zip(X, y, strict=True):
        theta = theta - alpha * (row @ theta - target) * row
    return theta


@gdreg.check.exercise(points=5, examples=sgd_path_example)
def sgd_path(X: np.ndarray, y: np.ndarray, rates: np.ndarray, seed: int) -> np.ndarray:
    """Start from zeros, and for each α in rates:  θ ← sgd_epoch(the rows in a new order, θ, α).

    Make  random = np.random.RandomState(seed)  once. Each epoch's order is random.permutation(m).
    X: shape (m, p). y: shape (m,). rates: one for each epoch, shape (epochs,).
    Returns θ at the start and after each epoch: shape (epochs + 1, p).
    """
    random, path = np.random.RandomState(seed), [np.zeros(X.shape[1])]
    for alpha in rates:
        order = random.permutation(len(y))
        path.append(sgd_epoch(X[order], y[order], path[-1], alpha))
    return np.array(path)


def main() -> None:
    """The tasters' score against standardised alcohol, for 4,898 white wines."""
    wine = gdreg.load("wine_white")
    z = (wine["alcohol"] - wine["alcohol"].mean()) / wine["alcohol"].std(ddof=0)
    X, y = np.column_stack([np.ones(len(z)), z]), wine["quality"].to_numpy()
    epochs = np.arange(1, 21)
    plans = {"0.02": np.full(20, 0.02), "0.002": np.full(20, 0.002), "0.02 / k^2": 0.02 / epochs**2}

    runs, least = [], gdreg.cost(gdreg.normal_equation(X, y), X, y)
    for name, rates in plans.items():
        runs.append(gdreg.Descent.from_path(sgd_path(X, y, rates, seed=0), z, y))
        excess = runs[-1].costs[-10:].mean() - least
        print(f"alpha = {name}: J - J* averages {excess:.2e} over the last 10 epochs")

    _, (left, right) = plt.subplots(1, 2, figsize=(12, 5.5), layout="constrained")
    labels = [f"α = {name}" for name in plans]
    gdreg.plot.convergence(*runs, labels=labels, log=True, ax=left).set_xlabel("epoch k")
    ends = [gdreg.Descent.from_path(run.thetas[1:], z, y) for run in runs]  # a close-up
    gdreg.plot.contour(*ends, labels=labels, ax=right)
    plt.savefig("lesson6.png")


if __name__ == "__main__":
    main()


# Answers to part C
#
# 1. Single rows have gradients that are not zero at the optimum, so each step kicks θ by an amount
#    proportional to α (1 mark). A tenth of the rate should give about a tenth of the floor (1).
#    The printed ratio is about 18, which is as near as an average of ten noisy values allows (1).
#
# 2. The intercept ends near 8, where the best is near 6, and the cost is far above the shuffled
#    run's (1 mark). Each epoch ends on the best wines, and at this rate θ remembers only the last
#    hundred or so rows (1).
#
# 3. With a finite sum, θ can stall before it reaches the optimum (1 mark). Here the bowl is round
#    and each rate is used for thousands of steps, so the first epoch alone covers the distance
#    (1).
