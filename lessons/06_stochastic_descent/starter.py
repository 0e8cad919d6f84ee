"""Lesson 6: stochastic descent.

Save this file as lesson6.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson6.py --assignment checks.json
    python lesson6.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def sgd_epoch(X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float) -> np.ndarray:
    """One pass: for each row i, in the order given,  θ ← θ − α(θᵀxᵢ − yᵢ)xᵢ.

    Nothing is shuffled here, and nothing is divided by m.
    X: shape (m, p), with ones in its first column. y: shape (m,).
    theta: the start, shape (p,). Leave the caller's array unchanged.
    Returns the new θ, shape (p,).
    """
    raise NotImplementedError("Write sgd_epoch.")


def sgd_path(X: np.ndarray, y: np.ndarray, rates: np.ndarray, seed: int) -> np.ndarray:
    """Start from zeros, and for each α in rates:  θ ← sgd_epoch(the rows in a new order, θ, α).

    Make  random = np.random.RandomState(seed)  once. Each epoch's order is random.permutation(m).
    X: shape (m, p). y: shape (m,). rates: one for each epoch, shape (epochs,).
    Returns θ at the start and after each epoch: shape (epochs + 1, p).
    """
    raise NotImplementedError("Write sgd_path.")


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
