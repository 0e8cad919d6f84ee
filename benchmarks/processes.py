"""Whole processes, start-up included: scripts, the command line and the checker."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import SIZES, Case, Contest, Work, csv_file, shape

DATA = """import numpy as np
random = np.random.default_rng(0)
X = random.normal(size=(1000, 5))
y = X.sum(axis=1) + random.normal(size=1000)
"""


def python(*arguments: object, status: int = 0) -> Work:
    def run() -> None:
        done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True)
        if done.returncode != status:
            raise RuntimeError(done.stderr.decode(errors="replace"))

    return run


def importing() -> Contest:
    ours = "import gdreg; gdreg.gradient_descent, gdreg.compare"
    return Contest(python("-c", ours), {"import numpy": python("-c", "import numpy")})


def script() -> Contest:
    ours = "import gdreg; gdreg.gradient_descent(X, y, batch_size=1); gdreg.normal_equation(X, y)"
    peer = (
        "from sklearn.linear_model import LinearRegression, SGDRegressor\n"
        "SGDRegressor().fit(X, y); LinearRegression().fit(X, y)"
    )
    return Contest(python("-c", DATA + ours), {"scikit-learn": python("-c", DATA + peer)})


def command(name: str, rows: int, columns: int) -> Contest:
    path = csv_file(rows, columns)
    read = "import sys, pandas as pd; d = pd.read_csv(sys.argv[1]); y = d.pop('y')\n"
    peer, code = {
        "summary": (
            "statsmodels",
            "import statsmodels.api as sm; print(sm.OLS(y, sm.add_constant(d)).fit().summary())",
        ),
        "fit": (
            "scikit-learn",
            "from sklearn.linear_model import LinearRegression as L, SGDRegressor as S\n"
            "print(S().fit(d, y).coef_, L().fit(d, y).coef_)",
        ),
    }[name]
    ours = python("-m", "gdreg", name, path, "y ~ .")
    return Contest(ours, {peer: python("-c", read + code, path)})


def cases() -> Iterator[Case]:
    yield Case("Import gdreg and its engine", "", importing)
    yield Case("Script: stochastic and exact", shape(1000, 5), script, 2)
    for size in SIZES:
        target = 1 if size == SIZES[0] else None
        yield Case("`gdreg summary`", shape(*size), partial(command, "summary", *size), target)
        yield Case("`gdreg fit`", shape(*size), partial(command, "fit", *size))
