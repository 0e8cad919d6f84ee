"""(X, y) or (formula, table) becomes one `Problem`. Nothing downstream knows which it was."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from gdreg.data.inputs import (
    Array,
    Frozen,
    as_columns,
    as_frame,
    as_vector,
    column_names,
    flag,
    frozen,
    is_pandas,
    refuse_unpaired,
    starts_with_ones,
    with_ones,
)
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError


class Recipe(Protocol):
    """Turns new rows into features, as the rows of the fit were turned."""

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns that the features are made from."""

    def features(self, new: Any) -> Array: ...


@dataclass(frozen=True, eq=False, repr=False)
class Problem(Frozen):
    """What is to be fitted. The column of ones is implied by `intercept`, and not stored."""

    features: Array  # m rows, n columns
    y: Array
    intercept: bool
    names: tuple[str, ...]  # one for each coefficient, "(Intercept)" first
    terms: tuple[str, ...]  # the formula term that each coefficient belongs to
    response: str
    labels: Any  # the rows' own labels: a pandas index, or a range
    recipe: Recipe
    formula: str | None = None
    positions: Any = None  # which rows of a formula's table were used
    dropped: int = 0  # rows left out for missing values
    weights: Array | None = None

    @property
    def X(self) -> Array:
        """The design matrix, ones included, built anew on each use."""
        return with_ones(self.features) if self.intercept else self.features

    def snapshot(self) -> "Problem":
        """The problem with read-only arrays of its own, for a result to keep."""
        own = np.asarray if self.formula else np.array  # a formula's arrays are already new
        return replace(self, features=frozen(own(self.features)), y=frozen(own(self.y)))

    def coefficients(self, theta: Any, what: str) -> Array:
        """A caller's θ, checked against this problem."""
        theta = as_vector(theta, what).values[:, 0]
        if len(theta) != len(self.names):
            raise InputError(
                f"{what} has length {len(theta)}, but the model has "
                f"{counted(len(self.names), 'coefficient')}: {listed(self.names)}."
            )
        return theta

    def evaluate(self, theta: Array, features: Array) -> Array:
        """θᵀx for each row of features."""
        return features @ theta[1:] + theta[0] if self.intercept else features @ theta

    def rebuild(self, table: Any) -> "Problem":
        """The same formula's problem on other rows, with the levels and transforms of these."""
        recipe: Any = self.recipe
        features, y = recipe.features(table), recipe.response(table)
        used = np.flatnonzero(~np.isnan(features).any(axis=1) & ~np.isnan(y))
        return replace(
            self, features=features[used], y=y[used], labels=table.index[used], positions=used,
            dropped=len(y) - len(used), weights=None,
        )  # fmt: skip

    def describe(self) -> str:
        """The model and its rows, for the head of a report."""
        features = listed(self.names[self.intercept :], most=4) or "a constant"
        model = self.formula or f"{self.response} on {features}"
        dropped = f" ({counted(self.dropped, 'row')} dropped for missing values)"
        return f"{model}, {counted(len(self.y), 'row')}{dropped if self.dropped else ''}"

    def __repr__(self) -> str:
        return f"<Problem: {self.describe()}>"


def as_problem(X: Any, y: Any, intercept: bool = True, also: Sequence[str] = ()) -> Problem:
    """Check either form of data. The arrays may be views of the caller's: see `snapshot`.

    `also` names further columns of a table whose missing values drop a row.
    """
    intercept = flag(intercept, "intercept")
    if isinstance(y, str) and not isinstance(X, str):
        raise InputError(
            f"y is the text {y!r}. Pass (X, y) as numbers, or the formula first: (formula, table)."
        )
    problem = (
        _from_formula(X, y, intercept, also)
        if isinstance(X, str)
        else _from_arrays(X, y, intercept)
    )
    if not problem.names:
        raise InputError("There is nothing to fit: the model has no features and no intercept.")
    return problem


def _from_formula(formula: str, table: Any, intercept: bool, also: Sequence[str]) -> Problem:
    from gdreg.data.formula import design

    made = design(formula, table, intercept=intercept, also=also)
    first = ("(Intercept)",) * made.intercept
    labels = table.index[made.positions] if is_pandas(table, "DataFrame") else made.positions
    return Problem(
        made.features, made.y, made.intercept, first + made.names, first + made.terms,
        made.response, labels, made.recipe, " ".join(formula.split("\n")).strip(), made.positions,
        made.dropped,
    )  # fmt: skip


def _from_arrays(X: Any, y: Any, intercept: bool) -> Problem:
    columns, response = as_columns(X, "X"), as_vector(y, "y")
    refuse_unpaired(columns, response)
    had_ones = intercept and starts_with_ones(columns.values)
    features = columns.values[:, int(had_ones) :]
    numbered = tuple(f"x{j + 1}" for j in range(features.shape[1]))
    variables = columns.names[had_ones:] if columns.names else numbered
    names = ("(Intercept)",) * intercept + variables
    labels = next(
        labels
        for labels in (columns.labels, response.labels, range(len(features)))
        if labels is not None
    )
    return Problem(
        features, response.values[:, 0], intercept, names, names, (response.names or "y")[0],
        labels, ColumnRecipe(variables, columns.names is not None, had_ones),
    )  # fmt: skip


@dataclass(frozen=True)
class ColumnRecipe:
    """The recipe for (X, y): new rows have the columns that X had."""

    variables: tuple[str, ...]
    named: bool  # X came with these names
    had_ones: bool  # X came with its column of ones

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
