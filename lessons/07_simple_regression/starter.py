"""Lesson 7: simple regression.

Save this file as lesson7.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson7.py --assignment checks.json
    python lesson7.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def simple_regression(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The least-squares line from sums:  slope = Sxy / Sxx,  intercept = ȳ − slope · x̄.

    Sxy = Σ(x − x̄)(y − ȳ) and Sxx = Σ(x − x̄)². x and y: shape (m,); there is no column of ones.
    Returns two numbers: (intercept, slope).
    """
    raise NotImplementedError("Write simple_regression.")


def r_squared(y: np.ndarray, predicted: np.ndarray) -> float:
    """How far the predictions improve on the mean:  R² = 1 − Σ(y − predicted)² / Σ(y − ȳ)².

    y and predicted: shape (m,). The predictions need not come from a fit to these rows.
    Returns a number, which may be negative.
    """
    raise NotImplementedError("Write r_squared.")


def held_out_score(x: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    """Fit on some rows and judge on others:  score = R² of y[test] for the line of y[train].

    x and y: shape (m,). train and test: arrays of row numbers.
    Returns a number.
    """
    raise NotImplementedError("Write held_out_score.")


def main() -> None:
    """The depth of a penguin's bill against its length, both in millimetres."""
    birds = gdreg.load("penguins").dropna(subset=["bill_length_mm", "bill_depth_mm"])
    _, (left, right) = plt.subplots(1, 2, figsize=(12, 5), layout="constrained")
    for name, rows in [*birds.groupby("species"), ("all", birds)]:
        x, y = rows["bill_length_mm"].to_numpy(), rows["bill_depth_mm"].to_numpy()
        intercept, slope = simple_regression(x, y)
        score = r_squared(y, intercept + slope * x)
        print(f"{name}: intercept {intercept:.2f}, slope {slope:.3f}, R-squared {score:.3f}")
        (line,) = left.plot(np.sort(x), intercept + slope * np.sort(x), label=name)
        if name != "all":
            left.scatter(x, y, s=12, color=line.get_color(), alpha=0.5)
    left.set(xlabel="bill length (mm)", ylabel="bill depth (mm)")
    left.legend()

    x, y = birds["bill_length_mm"].to_numpy(), birds["bill_depth_mm"].to_numpy()
    splits = [gdreg.train_test_split(np.arange(len(y)), seed=seed) for seed in range(200)]
    scores = np.array([held_out_score(x, y, train, test) for train, test in splits])
    print(
        f"all, held out: median {np.median(scores):.3f}, from {scores.min():.3f} to "
        f"{scores.max():.3f}, negative in {np.sum(scores < 0)} of {len(scores)} splits"
    )
    right.hist(scores, bins=20)
    right.set(xlabel="held-out R² of the line for all species", ylabel="splits")
    plt.savefig("lesson7.png")


if __name__ == "__main__":
    main()
