"""Inference beside statsmodels, and reading a file beside pandas."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

import gdreg
from benchmarks.timing import SIZES, Case, Contest, arrays, csv_file, scratch, shape, table


def inference(rows: int, columns: int, formula: bool) -> Contest:
    data = table(rows, columns) if formula else arrays(rows, columns)

    def ours() -> object:
        fit = gdreg.lm(*data)
        return str(fit.summary()), fit.augment()

    def peer() -> object:
        fit = (smf.ols(*data) if formula else sm.OLS(data[1], sm.add_constant(data[0]))).fit()
        return str(fit.summary()), fit.get_influence().cooks_distance

    return Contest(ours, {"statsmodels": peer})


def reading(rows: int, columns: int) -> Contest:
    path = csv_file(rows, columns)
    return Contest(partial(gdreg.read_table, path), {"read_csv": partial(pd.read_csv, path)})


def reading_with_words(rows: int) -> Contest:
    frame = table(rows, 3)[1].round(5)
    frame.insert(0, "colour", np.random.default_rng(0).choice(["red", "green", "blue"], rows))
    frame.to_csv(path := scratch() / "words.csv", index=False)
    return Contest(partial(gdreg.read_table, path), {"read_csv": partial(pd.read_csv, path)})


def cases() -> Iterator[Case]:
    work = "lm, summary, augment"
    for size, target in [((1600, 11), 2.0), ((200_000, 20), 2.5)]:
        yield Case(f"{work}, formula", shape(*size), partial(inference, *size, True), target)
    yield Case("Read a clean CSV file", shape(10**6, 5), partial(reading, 10**6, 5), 0.5)
    words = partial(reading_with_words, 10**6)
    yield Case("Read a clean CSV file with a text column", shape(10**6, 4), words, 0.5)
    for size in SIZES:
        yield Case(f"{work}, formula", shape(*size), partial(inference, *size, True))
        yield Case(f"{work}, arrays", shape(*size), partial(inference, *size, False))
        yield Case("Read a clean CSV file", shape(*size), partial(reading, *size))
