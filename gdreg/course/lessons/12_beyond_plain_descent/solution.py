"""Lesson 12: beyond plain descent.

Save this file as lesson12.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson12.py --assignment checks.json
    python lesson12.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    m, p = rng.integers(9, 16), rng.integers(4, 6)
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, p - 1)).round(1)])
    return X, (X @ rng.normal(0, 2, p) + rng.normal(size=m)).round(1)


def adam_example(rng: np.random.Generator) -> tuple:
    return *example_data(rng), round(rng.uniform(0.05, 0.5), 2), int(rng.integers(2, 9))


def search_example(rng: np.random.Generator) -> tuple:
    return *example_data(rng), int(rng.integers(2, 5))


@gdreg.check.exercise(points=4, examples=adam_example)
def adam_path(X: np.ndarray, y: np.ndarray, alpha: float, steps: int) -> np.ndarray:
    """Start θ, v and s from zeros. At steps t = 1, 2, …, with g = Xᵀ(Xθ − y) / m:

        v ← 0.9v + 0.1g,   s ← 0.999s + 0.001g²
        θ ← θ − α · (v / (1 − 0.9ᵗ)) / (√(s / (1 − 0.999ᵗ)) + 1e-8)

    X: shape (m, p). y: shape (m,).
    Returns every θ, the start first: shape (steps + 1, p).
    """
    path, v, s = [np.zeros(X.shape[1])], 0.0, 0.0
    for t in range(1, steps + 1):
        g = X.T @ (X @ path[-1] - y) / len(y)
        v, s = 0.9 * v + 0.1 * g, 0.999 * s + 0.001 * g**2
        path.append(path[-1] - alpha * (v / (1 - 0.9**t)) / (np.sqrt(s / (1 - 0.999**t)) + 1e-8))
    return np.array(path)


@gdreg.check.exercise(points=3, examples=search_example)
def line_search_path(X: np.ndarray, y: np.ndarray, steps: int) -> np.ndarray:
    """From zeros, repeat  θ ← θ − (gᵀg / gᵀHg) g,  with g = Xᵀ(Xθ − y) / m and H = XᵀX / m.

    X: shape (m, p). y: shape (m,).
    Returns every θ, the start first: shape (steps + 1, p).
    """
    path, H = [np.zeros(X.shape[1])], X.T @ X / len(y)
    for _ in range(steps):
        g = X.T @ (X @ path[-1] - y) / len(y)
        path.append(path[-1] - (g @ g) / (g @ H @ g) * g)
    return np.array(path)


@gdreg.check.exercise(points=5, examples=search_example, forbid=["scipy"])
def conjugate_path(X: np.ndarray, y: np.ndarray, steps: int) -> np.ndarray:
    """From zeros, with the first direction d = −g, repeat:

        θ ← θ − (gᵀd / dᵀHd) d
        g ← the gradient at the new θ,   d ← −g + (gᵀHd / dᵀHd) d

    g and H are as in line_search_path. X: shape (m, p). y: shape (m,). steps is at most p.
    Returns every θ, the start first: shape (steps + 1, p).
    """
    path, H = [np.zeros(X.shape[1])], X.T @ X / len(y)
    g = -X.T @ y / len(y)
    d = -g
    for _ in range(steps):
        path.append(path[-1] - (g @ d) / (d @ H @ d) * d)
        g = X.T @ (X @ path[-1] - y) / len(y)
        d = -g + (g @ H @ d) / (d @ H @ d) * d
    return np.array(path)


def main() -> None:
    """Miles per gallon from four standardised features of 32 cars: five coefficients."""
    cars = gdreg.load("mtcars")
    features, y = cars[["wt", "hp", "disp", "cyl"]].to_numpy(), cars["mpg"].to_numpy()
    X = np.column_stack(
        [np.ones(len(y)), (features - features.mean(axis=0)) / features.std(axis=0)]
    )
    paths = {
        "Adam": adam_path(X, y, alpha=1.0, steps=100),
        "line search": line_search_path(X, y, steps=100),
        "conjugate gradient": conjugate_path(X, y, steps=5),
    }

    runs = [gdreg.Descent.from_path(path, X, y) for path in paths.values()]
    print(f"least cost: {gdreg.cost(gdreg.normal_equation(X, y), X, y):.4f}")
    for name, run in zip(paths, runs, strict=True):
        print(f"{name}: first step", *run.thetas[1].round(2))
        print(
            f"    cost {run.costs[5]:.4f} at step 5, {run.costs[-1]:.4f} at the end,",
            f"agrees: {gdreg.compare(run).agrees}",
        )
    gdreg.plot.convergence(*runs, labels=list(paths), log=True)
    plt.savefig("lesson12.png")


if __name__ == "__main__":
    main()


# Answers to part C
#
# 1. At t = 1 the corrected v is g, and the root of the corrected s is |g| (1 mark). So each
#    coefficient moves by α against the sign of its gradient, whatever its size (1). The intercept
#    has about 20 to go at about 1 a step, so after five steps Adam is far behind (1).
#
# 2. With no earlier direction to mix in, the first direction of both is −g (1 mark). After that,
#    each step of the line search undoes part of the earlier ones, while conjugate directions leave
#    the gradient zero along all the earlier ones, so that p of them leave none (1).
#
# 3. Adam (1 mark). The other two need the exact gradient and H, from all the rows, and their step
#    lengths hold only for a cost that is quadratic (1).
