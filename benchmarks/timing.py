"""What a case is, how it is timed, and the data that cases share."""

import atexit
import shutil
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gdreg.data.inputs import Array

Work = Callable[[], object]

# Classroom size, 10 and 1,000 times that, and wide.
SIZES = [(300, 5), (3_000, 5), (300_000, 5), (20_000, 300)]


class Contest(NamedTuple):
    ours: Work
    peers: Mapping[str, Work]


class Case(NamedTuple):
    work: str
    size: str
    contest: Callable[[], Contest]  # builds the inputs, which is not timed
    target: float | None = None  # the least speed-up that the project promises


def best_times(works: list[Work], seconds: float = 1.5) -> list[float]:
    """The shortest time of each, taken in turns so that a busy moment affects all alike."""
    best = [float("inf")] * len(works)
    rounds, began = 0, time.perf_counter()
    while rounds < 3 or time.perf_counter() - began < seconds:
        for i, work in enumerate(works):
            if rounds >= 1 and 5 < best[i] < float("inf"):
                continue  # long enough that once is a fair measure
            for _ in range(3 if best[i] < 0.01 else 1):
                start = time.perf_counter()
                work()
                best[i] = min(best[i], time.perf_counter() - start)
        rounds += 1
    return best


@lru_cache(maxsize=1)
def arrays(rows: int, columns: int, fortran: bool = False) -> tuple[Array, Array]:
    """Features of about unit size, mildly correlated, and a noisy linear y."""
    random = np.random.default_rng(rows + columns)
    X = random.normal(size=(rows, columns)) + 0.3 * random.normal(size=(rows, 1))
    y = 3 + X @ random.normal(size=columns) + random.normal(size=rows)
    return np.asfortranarray(X) if fortran else X, y


def table(rows: int, columns: int) -> tuple[str, pd.DataFrame]:
    """The same data as a data frame, and the formula that names every column."""
    X, y = arrays(rows, columns)
    names = [f"x{j + 1}" for j in range(columns)]
    return "y ~ " + " + ".join(names), pd.DataFrame(X, columns=names).assign(y=y)


@cache
def scratch() -> Path:
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


@cache
def csv_file(rows: int, columns: int) -> Path:
    path = scratch() / f"{rows}x{columns}.csv"
    table(rows, columns)[1].round(5).to_csv(path, index=False)
    return path


def shape(rows: int, columns: int) -> str:
    return f"{rows:,} × {columns}"
