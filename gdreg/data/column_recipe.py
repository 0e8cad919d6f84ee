"""How new rows become features, for a model that was fitted to (X, y)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gdreg.data.inputs import Array, as_columns, as_frame, column_names, is_pandas, starts_with_ones
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError


@dataclass(frozen=True)
class ColumnRecipe:
    """The recipe for (X, y): new rows have the columns that X had."""

    variables: tuple[str, ...]
    named: bool  # X came with these names
    had_ones: bool  # X came with its column of ones

    @property
    def learned_terms(self) -> tuple[str, ...]:
        return ()

    def features(self, new: Any) -> Array:
        n = len(self.variables)
        values, _, _, flat = as_columns(self._by_name(new), "new")
        widths = (n, n + self.had_ones)
        if flat and (n > 1 or len(values) in widths):
            values = values.T
        if values.shape[1] not in widths:
            raise InputError(
                f"The new rows have {counted(values.shape[1], 'column')}, but the model has "
                f"{counted(n, 'feature')}: {listed(self.variables)}. Leave out any column of ones."
            )
        if values.shape[1] > n and not starts_with_ones(values):
            raise InputError(
                f"X began with a column of ones, so new rows of {n + 1} values must begin with 1 "
                "too. Or leave the ones out, and write each row in brackets: [[...], [...]]."
            )
        return values[:, values.shape[1] - n :]

    def _by_name(self, new: Any) -> Any:
        """The model's columns of `new`, in the model's order, if both sides have names."""
        if isinstance(new, Mapping):
            new = as_frame(new)
        elif is_pandas(new, "Series") and self._is_row(new.index):
            new = new.to_frame().T.infer_objects()
        names = column_names(new)
        if names is None or not (self.named or set(self.variables) <= set(names)):
            return new
        if missing := [name for name in self.variables if name not in names]:
            raise InputError(f"The new rows lack {listed(missing)}. They have {listed(names)}.")
        if is_pandas(new, "DataFrame"):
            return new.iloc[:, [names.index(name) for name in self.variables]]
        return new if is_pandas(new, "Series") else new[list(self.variables)]

    def _is_row(self, index: Any) -> bool:
        """Whether a series with this index is one row of a table, and not one feature's column."""
        if len(self.variables) > 1:
            return self.named and any(isinstance(label, str) for label in index)
        return any(name in index for name in self.variables)
