"""Write version_2.pickle. Run it with gdreg 0.2.0 and the lowest versions of its dependencies."""

import pickle
from pathlib import Path

import gdreg

table = {"x": [0, 1, 2, 4], "y": [1, 3, 4, 9], "w": [1, 2, 1, 2]}
run = gdreg.gradient_descent("y ~ poly(x, 2)", table, method="adam", ridge=1, weights="w", steps=3)
results = run, gdreg.compare(run), gdreg.lm("y ~ x", table), gdreg.curvature("y ~ x", table)
(Path(__file__).parent / "version_2.pickle").write_bytes(pickle.dumps(results))
