"""Lesson 7: simple regression.

Save this file as lesson7.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson7.py --assignment checks.json
    python lesson7.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator, p: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and y for the checks, with p coefficients or else from 2 to 4."""
    m, p = rng.integers(8, 16), p or rng.integers(2, 5)
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, p - 1))])
    return X, X @ rng.normal(0, 2, p) + rng.normal(size=m)


def held_out_score_example(rng: np.random.Generator) -> tuple:
    X, y = example_data(rng, p=2)
    rows = rng.permutation(len(y))
    return X[:, 1], y, rows[4:], rows[:4]


@gdreg.check.exercise(points=5, forbid=["sklearn", "statsmodels", "polyfit", "linregress"])
def simple_regression(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The least-squares line from sums:  slope = Sxy / Sxx,  intercept = ȳ − slope · x̄.

    Sxy = Σ(x − x̄)(y − ȳ) and Sxx = Σ(x − x̄)². x and y: shape (m,); there is no column of ones.
    Returns two numbers: (intercept, slope).
    """
    dx, dy = x - x.mean(), y - y.mean()
    slope = np.sum(dx * dy) / np.sum(dx**2)
    return y.mean() - slope * x.mean(), slope


@gdreg.check.exercise(points=4, forbid=["sklearn"])
def r_squared(y: np.ndarray, predicted: np.ndarray) -> float:
    """How far the predictions improve on the mean:  R² = 1 − Σ(y − predicted)² / Σ(y − ȳ)².

    y and predicted: shape (m,). The predictions need not come from a fit to these rows.
    Returns a number, which may be negative.
    """
    return 1 - np.sum((y - predicted) ** 2) / np.sum((y - y.mean()) ** 2)


@gdreg.check.exercise(points=3, examples=held_out_score_example)
def held_out_score(x: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    """Fit on some rows and judge on others:  score = R² of y[test] for the line of y[train].

    x and y: shape (m,). train and test: arrays of row numbers.
    Returns a number.
    """
    intercept, slope = simple_regression(x[train], y[train])
    return r_squared(y[test], intercept + slope * x[test])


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


# Answers to part C
#
# 1. Gentoos have long, shallow bills and Adelies short, deep ones (1 mark), so the joint line
#    mostly measures the difference between species (1). Both are right, for different questions: a
#    bird of known species, or of unknown species. Neither shows a cause (1).
#
# 2. The line did worse on the test rows than their own mean would have (1 mark). On the training
#    rows, the flat line at the mean is one of the lines that least squares chose among (1).
#
# 3. How the split was chosen, and how much the score varies between splits (1 mark). 0.10 is the
#    best of these 200, and the median is 0.041 (1).
