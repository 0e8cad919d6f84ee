"""Whatever the caller passed, as checked float64 arrays, or a refusal that names the cause."""

import math
import sys
from collections import Counter
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdreg.support.errors import InputError, refuse_oversize

Array = NDArray[np.float64]


class Columns(NamedTuple):
    """A matrix of finite numbers. It may share memory with the caller's: never write to it."""

    values: Array
    names: tuple[str, ...] | None  # None if the input had no names
    labels: Any  # a pandas index, or None
    flat: bool  # the input was 1-D


def is_pandas(data: Any, kind: str) -> bool:
    """Whether `data` is a "DataFrame" or a "Series", without loading pandas to find out."""
    return "pandas" in sys.modules and isinstance(data, getattr(sys.modules["pandas"], kind))


def has_index(data: Any) -> bool:
    return is_pandas(data, "DataFrame") or is_pandas(data, "Series")


def column_names(data: Any) -> tuple[str, ...] | None:
    """The names that `data` carries. A repeated name is numbered: a, a.1, a.2."""
    if is_pandas(data, "Series"):
        return None if data.name is None else (str(data.name),)
    labels = list(getattr(data, "columns", ()))
    if labels == list(range(len(labels))):
        return None
    seen: Counter[str] = Counter()
    names = []
    for name in map(str, labels):
        names.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return tuple(names)


def as_frame(table: Any) -> Any:
    """A data frame as it is, or one made from a dict of columns or of single values."""
    import pandas as pd
    from pandas.api.types import is_list_like

    if isinstance(table, pd.DataFrame):
        return table
    if not isinstance(table, Mapping):
        advice = " Read a file with gdreg.read_table(path)." if isinstance(table, str) else ""
        raise InputError(
            "The table must be a pandas data frame or a dict of columns, "
            f"not {type(table).__name__}.{advice}"
        )
    indexes = [cells.index for cells in table.values() if isinstance(cells, pd.Series)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError("The columns are pandas Series whose indexes differ: align them first.")
    try:
        sizes = {name: len(cells) for name, cells in table.items() if is_list_like(cells)}
        if len(set(sizes.values())) <= 1:
            return pd.DataFrame(dict(table), index=None if sizes else [0], copy=False)
    except (ValueError, TypeError, OverflowError, NotImplementedError) as error:
        raise InputError(f"Each column must be a flat list of values ({error}).") from None
    lengths = ", ".join(f"{name!r} has {size}" for name, size in sizes.items())
    raise InputError(f"The columns differ in length: {lengths}.")


def as_columns(data: Any, what: str) -> Columns:
    """Check a list, array, series, data frame or dict of columns. `what` names it in messages."""
    if isinstance(data, Mapping):
        data = as_frame(data)
    names, labels = column_names(data), None
    if has_index(data):
        cells, labels = _pandas_cells(data), data.index
    else:
        cells = _array_cells(data, what)
    flat = cells.ndim < 2
    if flat:
        cells = cells.reshape(-1, 1)
    if not len(cells):
        raise InputError(f"{what} is empty: it has 0 rows.")
    refuse_oversize(len(cells), cells.shape[1], what)

    def place(i: int, j: int) -> str:
        row = f"row {i} (counting from 0)" if labels is None else f"row {labels[i]}"
        if names:
            return f"{row}, column {names[j]}"
        return row if what != "X" and flat else f"{row}, column {j} (x{j + 1})"

    if cells.dtype.kind not in "fiub":
        for (i, j), cell in np.ndenumerate(cells):
            if problem := _not_a_number(cell):
                raise InputError(f"{what} has {problem[0]} in {place(i, j)}. {problem[1]}")
    values = cells.astype(np.float64, copy=False)
    with np.errstate(all="ignore"):
        suspect = not math.isfinite(values.sum())
    if suspect and not np.isfinite(values).all():
        i, j = np.argwhere(~np.isfinite(values))[0]
        if np.isinf(values[i, j]):
            raise InputError(f"{what} has {values[i, j]} in {place(i, j)}.")
        raise InputError(
            f"{what} has a missing value (NaN) in {place(i, j)}. Fill it, or drop such rows first, "
            "as table.dropna() does."
        )
    return Columns(values, names, labels, flat)


def _pandas_cells(data: Any) -> NDArray[Any]:
    dtypes = data.dtypes if data.ndim == 2 else [data.dtype]
    if all(dtype.kind in "fiub" for dtype in dtypes):
        return data.to_numpy(dtype=np.float64, na_value=np.nan)
    from gdreg.data.trouble import refuse_trouble

    frame = data if data.ndim == 2 else data.to_frame()
    frame.attrs = data.attrs
    refuse_trouble(frame, list(frame.columns))
    return np.where(data.isna(), np.nan, data.astype(object))


def _array_cells(data: Any, what: str) -> NDArray[Any]:
    if hasattr(data, "toarray"):
        raise InputError(f"{what} is a sparse matrix. Pass {what}.toarray().")
    if isinstance(data, np.ma.MaskedArray):
        data = np.where(np.ma.getmaskarray(data), np.nan, data.data)
    try:
        cells = np.asarray(data)
    except ValueError as error:
        raise InputError(f"The rows of {what} are not all of the same length.") from error
    if cells.dtype.kind in "USc":  # one word makes text of every number; find the word itself
        cells = np.asarray(data, dtype=object)
    if cells.ndim > 2:
        raise InputError(f"{what} has shape {cells.shape}. It can have at most two dimensions.")
    if cells.ndim == 0 and cells.dtype.kind == "O":
        raise InputError(f"{what} must hold numbers, but it is of type {type(data).__name__}.")
    return cells


def _not_a_number(cell: Any) -> tuple[str, str] | None:
    """What is wrong with a cell, and the remedy."""
    if isinstance(cell, str | bytes):
        return f"the text {cell!r}", "Convert it to a number, or use a formula for categories."
    if isinstance(cell, complex | np.complexfloating):
        return f"the complex number {cell}", "Only real numbers can be fitted."
    try:
        if isinstance(cell, np.datetime64 | np.timedelta64):
            raise TypeError
        float(np.nan if cell is None else cell)
    except (TypeError, ValueError, OverflowError):
        return f"the {type(cell).__name__} {str(cell)[:40]}", "Convert it to a float64 number."
    return None


def as_vector(data: Any, what: str) -> Columns:
    """Like `as_columns`, for y or θ, which may be flat or a column."""
    columns = as_columns(data, what)
    if columns.values.shape[1] != 1:
        raise InputError(
            f"{what} has shape {columns.values.shape}. It must be flat or a single column."
        )
    return columns


def refuse_unpaired(a: Columns, b: Columns, first: str = "X", second: str = "y") -> None:
    """Rows are paired by position, so both the counts and any row labels must be the same."""
    if len(a.values) != len(b.values):
        raise InputError(
            f"{first} has {len(a.values)} rows but {second} has {len(b.values)}. "
            "They must have the same number of rows."
        )
    if a.labels is not None and b.labels is not None and not a.labels.equals(b.labels):
        raise InputError(
            f"{first} and {second} have different indexes, so their rows may not belong together. "
            f"Align them by label ({second}.loc[{first}.index]), or pass {second}.to_numpy() to "
            "pair them by position."
        )


def starts_with_ones(X: Array) -> bool:
    return bool(X.shape[1] and X[0, 0] == 1 and (X[:, 0] == 1).all())


def with_ones(features: Array) -> Array:
    return np.column_stack([np.ones(len(features)), features])


def frozen(values: NDArray[Any]) -> NDArray[Any]:
    """The same array, made read-only."""
    values.flags.writeable = False
    return values


def whole_number(value: Any, option: str, least: int) -> int:
    """An option that counts something. 1e6 will do; 2.5 and True will not."""
    whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not whole or value < least:
        raise InputError(f"{option} must be a whole number, {least} or more; got {value!r}.")
    return int(value)


def number_in(value: Any, option: str, low: float, high: float, closed: bool = False) -> float:
    """An option between `low` and `high`. It may equal `low` only if `closed`."""
    real = isinstance(value, Real) and not isinstance(value, bool)
    if not real or not (low < value < high or (closed and value == low)):
        bounds = f"{low:g} or more" if closed else f"above {low:g}"
        bounds += f" and below {high:g}" if high < math.inf else " and finite"
        raise InputError(f"{option} must be a number, {bounds}; got {value!r}.")
    return float(value)


def fraction(value: Any, option: str) -> float:
    """An option that is at least 0, and below 1."""
    return number_in(value, option, 0, 1, closed=True)


def flag(value: Any, option: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{option} must be True or False; got {value!r}.")
    return bool(value)
