"""Write version_1.pickle and version_1_text.pickle, with what each result then gave.

Run it with gdreg 0.1.0 (commit cae45c0) and the lowest versions of its dependencies, so that every
later NumPy and pandas can read their own parts.
"""

import pickle
import warnings
from pathlib import Path

import numpy as np

import gdreg
from gdreg.sklearn import GradientDescentRegressor

warnings.simplefilter("ignore")
cars, mtcars = gdreg.load("cars").iloc[::3], gdreg.load("mtcars").iloc[:14, :6]
mtcars["make"] = list("abcabcabcabcab")
simple, rich = ("dist ~ speed", cars), ("log(mpg) ~ poly(wt, 2) + scale(hp) + make", mtcars)
X, y = mtcars[["wt", "hp"]].assign(twice=2 * mtcars.wt, same=3.0), mtcars.mpg


def cost(theta, X, y):
    return np.sum((X @ theta - y) ** 2)


runs = {
    "default": gdreg.gradient_descent(*simple),
    "formula": gdreg.gradient_descent(*rich, steps=9),
    "momentum": gdreg.gradient_descent(*simple, alpha=0.001, momentum=0.9, steps=9),
    "planned": gdreg.gradient_descent(*simple, batch_size=4, epochs=3),
    "schedule": gdreg.gradient_descent(*simple, alpha=lambda t: 0.001 / (1 + t), steps=9),
    "diverged": gdreg.gradient_descent(*simple, alpha=1, steps=5),
    "not unique": gdreg.gradient_descent(X, y, steps=9),
    "own path": gdreg.Descent.from_path([[0, 0], [1, 1], [1, 3]], *simple),
}
weighted = gdreg.lm(*rich, weights="disp")
shape = gdreg.curvature(*simple)
str(shape)  # which leaves its axes in it
results = runs | {
    "comparison": gdreg.compare(runs["momentum"]),
    "curvature": shape,
    "explanation": runs["momentum"].explain(2),
    "rate": runs["planned"].alpha,
    "fit": weighted,
    "refit": weighted.without(mtcars.index[0]),
    "aliased fit": gdreg.lm(X, y),
    "summary": weighted.summary(),
    "estimator": GradientDescentRegressor(steps=9).fit(X[["wt", "hp"]], y),
    "checks": gdreg.check.report({"cost": cost}, ["cost", "gradient"]),
}
stored = {
    "results": results,
    "printed": {name: str(result) for name, result in results.items()},
    "new rows": mtcars.assign(twice=2 * mtcars.wt, same=3.0, speed=mtcars.wt).iloc[:3],
}
stored["animation"] = gdreg.plot.animate(runs["formula"], frames=4)
stored["frames"] = stored["animation"].steps
stored["predicted"] = {
    name: result.predict(stored["new rows"])
    for name, result in results.items()
    if isinstance(result, gdreg.Descent | gdreg.Fit)
}
stored["intervals"] = weighted.predict(stored["new rows"], "prediction").to_numpy()
stored["augmented"] = weighted.augment().iloc[:, -5:].to_numpy()
here = Path(__file__).parent
(here / "version_1.pickle").write_bytes(pickle.dumps(stored))
oldest = gdreg.gradient_descent([0, 1, 2], [1, 3, 4], alpha=0.1, steps=2)
(here / "version_1_text.pickle").write_bytes(pickle.dumps(oldest, protocol=0))
