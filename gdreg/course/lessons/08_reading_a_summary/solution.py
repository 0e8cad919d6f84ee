"""Lesson 8: reading a summary.

Save this file as lesson8.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson8.py --assignment checks.json
    python lesson8.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator, p: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and y for the checks, with p coefficients or else from 2 to 4."""
    m, p = rng.integers(8, 16), p or rng.integers(2, 5)
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, p - 1))])
    return X, X @ rng.normal(0, 2, p) + rng.normal(size=m)


def shuffled_t_example(rng: np.random.Generator) -> tuple:
    X, y = example_data(rng, p=2)
    return X[:, 1], y, int(rng.integers(3, 9)), int(rng.integers(100))


@gdreg.check.exercise(points=4)
def residual_standard_error(y: np.ndarray, predicted: np.ndarray, p: int) -> float:
    """The estimated size of the noise:  s = √(Σ(y − predicted)² / (m − p)).

    y and predicted: shape (m,). p: the number of coefficients, counting the intercept.
    Returns a number.
    """
    return np.sqrt(np.sum((y - predicted) ** 2) / (len(y) - p))


@gdreg.check.exercise(points=5, forbid=["statsmodels", "linregress"])
def slope_t_statistic(x: np.ndarray, y: np.ndarray) -> float:
    """The slope in units of its standard error:  t = slope / (s / √Sxx).

    Sxx = Σ(x − x̄)², and s is the residual standard error of the least-squares line (p = 2).
    You may paste your own simple_regression into this file and call it.
    x and y: shape (m,); there is no column of ones.
    Returns a number, with the sign of the slope.
    """
    dx = x - x.mean()
    sxx = np.sum(dx**2)
    slope = np.sum(dx * (y - y.mean())) / sxx
    s = residual_standard_error(y, y.mean() + slope * dx, 2)
    return slope / (s / np.sqrt(sxx))


@gdreg.check.exercise(points=3, examples=shuffled_t_example)
def shuffled_t(x: np.ndarray, y: np.ndarray, count: int, seed: int) -> np.ndarray:
    """What t looks like when x and y are unrelated:  t = slope_t_statistic(x, shuffled y).

    Make  random = np.random.RandomState(seed)  once. Each shuffled y is random.permutation(y).
    x and y: shape (m,).
    Returns the t of each of `count` shuffles: shape (count,).
    """
    random = np.random.RandomState(seed)
    return np.array([slope_t_statistic(x, random.permutation(y)) for _ in range(count)])


def main() -> None:
    """Miles per gallon against the seconds taken for a quarter mile, for 32 cars."""
    cars = gdreg.load("mtcars")
    x, y = cars["qsec"].to_numpy(), cars["mpg"].to_numpy()
    fit = gdreg.lm("mpg ~ qsec", cars)
    row = fit.tidy().set_index("term").loc["qsec"]
    t, null = slope_t_statistic(x, y), shuffled_t(x, y, 5000, seed=0)
    print(f"s: yours {residual_standard_error(y, fit.fitted, 2):.3f}, lm's {fit.sigma:.3f}")
    print(f"t: yours {t:.3f}, lm's {row['statistic']:.3f}")
    print(f"p: from shuffling {np.mean(abs(null) >= abs(t)):.4f}, lm's {row['p.value']:.4f}")
    print(
        f"slope {row['estimate']:.2f}, 95% interval {row['conf.low']:.2f} to {row['conf.high']:.2f}"
    )
    print(f"shuffles with |t| above 2.042, the 5% cut-off: {np.mean(abs(null) > 2.042):.1%}")

    _, (left, right) = plt.subplots(1, 2, figsize=(12, 5), layout="constrained")
    gdreg.plot.fit(fit, prediction=True, ax=left)
    right.hist(null, bins=50)
    right.axvline(t, color="black", label="± the real t")
    right.axvline(-t, color="black")
    right.set(xlabel="t after shuffling mpg", ylabel="shuffles")
    right.legend()
    plt.savefig("lesson8.png")


if __name__ == "__main__":
    main()


# Answers to part C
#
# 1. It destroys any link between the two columns (1 mark), and keeps the values in each (1). If
#    they were unrelated, a t at least this far from zero would turn up in about 1.7% of samples
#    (1). Withhold that mark for 'the chance that they are unrelated'.
#
# 2. About two will look significant (1 mark). That is the test working as designed, so a small p
#    picked out of many tests is weak evidence (1).
#
# 3. The data compare different cars, and slow ones differ in other ways, such as engine size, so
#    the slope is not the effect of driving slowly (1 mark). The slope is also uncertain: its
#    interval runs from 0.27 to 2.55 (1).
