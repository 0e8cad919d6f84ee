"""Lesson 4: many features.

Save this file as lesson4.py, beside checks.json. Write every function but main, with no call to
gdreg in any of them. Then:

    gdreg check lesson4.py --assignment checks.json
    python lesson4.py
"""

import matplotlib.pyplot as plt
import numpy as np

import gdreg


def standardize(X: np.ndarray) -> np.ndarray:
    """Put the features on one scale:  z = (column − its mean) / its standard deviation.

    The standard deviation divides by m (ddof 0). The first column is ones, and stays ones.
    X: shape (m, p), perhaps of integers. Leave the caller's array unchanged.
    Returns floats, shape (m, p).
    """
    raise NotImplementedError("Write standardize.")


def to_original_units(w: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The θ for which Xθ = standardize(X) w:  θⱼ = wⱼ / sdⱼ,  θ₀ = w₀ − Σ θⱼ meanⱼ  (j ≥ 1).

    w: shape (p,). X: the columns before scaling, shape (m, p).
    Returns shape (p,).
    """
    raise NotImplementedError("Write to_original_units.")


def momentum_path(
    X: np.ndarray, y: np.ndarray, alpha: float, beta: float, steps: int
) -> np.ndarray:
    """Start θ and v from zeros and repeat  v ← βv + ∇J,  θ ← θ − αv,  `steps` times.

    With β = 0 this is plain descent. ∇J = Xᵀ(Xθ − y) / m, as in lesson 2.
    X: shape (m, p). y: shape (m,).
    Returns every θ, the start first: shape (steps + 1, p).
    """
    raise NotImplementedError("Write momentum_path.")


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
