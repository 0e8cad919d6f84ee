"""Lesson 8: reading a summary.

Save this file as lesson8.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson8.py --assignment checks.json
    python lesson8.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def residual_standard_error(y: np.ndarray, predicted: np.ndarray, p: int) -> float:
    """The estimated size of the noise:  s = √(Σ(y − predicted)² / (m − p)).

    y and predicted: shape (m,). p: the number of coefficients, counting the intercept.
    Returns a number.
    """
    raise NotImplementedError("Write residual_standard_error.")


def slope_t_statistic(x: np.ndarray, y: np.ndarray) -> float:
    """The slope in units of its standard error:  t = slope / (s / √Sxx).

    Sxx = Σ(x − x̄)², and s is the residual standard error of the least-squares line (p = 2).
    You may paste your own simple_regression into this file and call it.
    x and y: shape (m,); there is no column of ones.
    Returns a number, with the sign of the slope.
    """
    raise NotImplementedError("Write slope_t_statistic.")


def shuffled_t(x: np.ndarray, y: np.ndarray, count: int, seed: int) -> np.ndarray:
    """What t looks like when x and y are unrelated:  t = slope_t_statistic(x, shuffled y).

    Make  random = np.random.RandomState(seed)  once. Each shuffled y is random.permutation(y).
    x and y: shape (m,).
    Returns the t of each of `count` shuffles: shape (count,).
    """
    raise NotImplementedError("Write shuffled_t.")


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
