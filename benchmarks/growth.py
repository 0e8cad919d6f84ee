"""Time and peak memory at a million rows, beside those at a tenth of that."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import gdreg
from benchmarks.timing import Work, arrays, best_times, csv_file, table

COLUMNS = 10


def works(rows: int) -> dict[str, Work]:
    data, formula = arrays(rows, COLUMNS), table(rows, COLUMNS)
    return {
        "Default call": partial(gdreg.gradient_descent, *data),
        "Stochastic, 3 epochs": partial(gdreg.gradient_descent, *data, batch_size=1, epochs=3),
        "Normal equation": partial(gdreg.normal_equation, *data),
        "lm and augment, formula": lambda: gdreg.lm(*formula).augment(),
        "Read a clean CSV file": partial(gdreg.read_table, csv_file(rows, COLUMNS)),
    }


def peak(work: Work) -> int:
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def rows() -> Iterator[list[str]]:
    small, large = works(10**5), works(10**6)
    for name in small:
        pair = [small[name], large[name]]
        times = [f"{seconds * 1e3:,.0f} ms" for seconds in best_times(pair)]
        yield [name, *times, *(f"{peak(work) / 1e6:,.1f} MB" for work in pair)]
