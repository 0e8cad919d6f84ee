"""The data sets that come with gdreg. Their credits and licences are in sets/NOTICE.md."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from gdreg.support.display import listed
from gdreg.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

NAMES = ("anscombe", "cars", "mtcars", "penguins", "wine_red", "wine_white")


def load(name: str) -> pd.DataFrame:
    """A fresh copy of anscombe, cars, mtcars, penguins, wine_red or wine_white.

    >>> load("cars").head(2)
       speed  dist
    0      4     2
    1      4    10
    """
    import pandas as pd  # Here, so that the command's help can list NAMES without waiting for it.

    if not isinstance(name, str) or name not in NAMES:
        raise InputError(
            f"No bundled data set is called {name!r}. There are {listed(NAMES)}. "
            "For a file of your own, use read_table."
        )
    path = Path(__file__).parent / "sets" / f"{name}.csv"
    return pd.read_csv(path, index_col=0 if name == "mtcars" else None, encoding="utf-8")
