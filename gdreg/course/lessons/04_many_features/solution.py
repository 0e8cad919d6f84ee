"""Lesson 4: many features.

Save this file as lesson4.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson4.py --assignment checks.json
    python lesson4.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def example_data(rng: np.random.Generator, p: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and y for the checks, with p coefficients or else from 2 to 4."""
    m, p = rng.integers(8, 16), p or rng.integers(2, 5)
    X = np.column_stack([np.ones(m), rng.normal(0.5, 1.5, (m, p - 1))])
    return X, X @ rng.normal(0, 2, p) + rng.normal(size=m)


def to_original_units_example(rng: np.random.Generator) -> tuple:
    X, _ = example_data(rng)
    return rng.normal(size=X.shape[1]), X


def momentum_path_example(rng: np.random.Generator) -> tuple:
    alpha, beta = round(rng.uniform(0.02, 0.1), 3), round(rng.uniform(0.2, 0.9), 2)
    return *example_data(rng), alpha, beta, int(rng.integers(3, 12))


@gdreg.check.exercise(points=5, forbid=["sklearn"])
def standardize(X: np.ndarray) -> np.ndarray:
    """Put the features on one scale:  z = (column − its mean) / its standard deviation.

    The standard deviation divides by m (ddof 0). The first column is ones, and stays ones.
    X: shape (m, p), perhaps of integers. Leave the caller's array unchanged.
    Returns floats, shape (m, p).
    """
    features = X[:, 1:]
    return np.column_stack([X[:, 0], (features - features.mean(axis=0)) / features.std(axis=0)])


@gdreg.check.exercise(points=4, examples=to_original_units_example)
def to_original_units(w: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The θ for which Xθ = standardize(X) w:  θⱼ = wⱼ / sdⱼ,  θ₀ = w₀ − Σ θⱼ meanⱼ  (j ≥ 1).

    w: shape (p,). X: the columns before scaling, shape (m, p).
    Returns shape (p,).
    """
    slopes = w[1:] / X[:, 1:].std(axis=0)
    return np.append(w[0] - slopes @ X[:, 1:].mean(axis=0), slopes)


@gdreg.check.exercise(points=3, examples=momentum_path_example)
def momentum_path(
    X: np.ndarray, y: np.ndarray, alpha: float, beta: float, steps: int
) -> np.ndarray:
    """Start θ and v from zeros and repeat  v ← βv + ∇J,  θ ← θ − αv,  `steps` times.

    With β = 0 this is plain descent. ∇J = Xᵀ(Xθ − y) / m, as in lesson 2.
    X: shape (m, p). y: shape (m,).
    Returns every θ, the start first: shape (steps + 1, p).
    """
    path, velocity = [np.zeros(X.shape[1])], np.zeros(X.shape[1])
    for _ in range(steps):
        velocity = beta * velocity + X.T @ (X @ path[-1] - y) / len(y)
        path.append(path[-1] - alpha * velocity)
    return np.array(path)


def main() -> None:
    """A penguin's mass in grams, from three lengths in millimetres."""
    features = ["flipper_length_mm", "bill_length_mm", "bill_depth_mm"]
    birds = gdreg.load("penguins").dropna(subset=[*features, "body_mass_g"])
    X, y = np.column_stack([np.ones(len(birds)), birds[features]]), birds["body_mass_g"].to_numpy()
    Z = standardize(X)
    raw, scaled = gdreg.curvature(X, y), gdreg.curvature(Z, y)
    print(f"condition number: {raw.condition_number:.1e} raw, {scaled.condition_number:.1f} scaled")

    paths = {"raw": momentum_path(X, y, 1 / raw.L, 0, 60)}  # every run has α = 1/L
    for name, beta in [("scaled", 0), ("momentum", 0.4)]:
        path = momentum_path(Z, y, 1 / scaled.L, beta, 60)
        paths[name] = np.array([to_original_units(w, X) for w in path])
    runs = [gdreg.Descent.from_path(path, birds[features], y) for path in paths.values()]
    for name, run in zip(paths, runs, strict=True):
        print(f"{name}: theta", *run.theta.round(2), "agrees:", gdreg.compare(run).agrees)
    print("exact: theta", *gdreg.normal_equation(X, y).round(2))

    _, (left, right) = plt.subplots(1, 2, figsize=(12, 5.5), layout="constrained")
    gdreg.plot.convergence(*runs, labels=list(paths), ax=left)
    gdreg.plot.convergence(*runs, labels=list(paths), log=True, ax=right)
    plt.savefig("lesson4.png")


if __name__ == "__main__":
    main()


# Answers to part C
#
# 1. The raw run, both times (1 mark). Nearly all its starting cost lies along the steepest
#    direction, which α = 1/L removes at once; with a condition number of 3.0e+07, it then barely
#    moves along the flattest (1). On the left all three end up looking flat and low, and only the
#    log panel shows the size of the gap (1).
#
# 2. The three lengths are correlated (1 mark). After scaling, XᵀX / m holds their correlations,
#    and is the identity only if they are uncorrelated (1).
#
# 3. The cost swings up and down, and the run ends further from the answer than plain scaled
#    descent (1 mark). So little velocity is lost at each step that θ keeps overshooting: more
#    momentum is not always better (1).
