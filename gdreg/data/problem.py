"""(X, y) or (formula, table) becomes one `Problem`. Nothing downstream knows which it was."""

import math
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from gdreg.data.column_recipe import ColumnRecipe
from gdreg.data.inputs import (
    Array,
    Columns,
    as_columns,
    as_frame,
    as_vector,
    flag,
    frozen,
    has_index,
    is_pandas,
    number_in,
    refuse_unpaired,
    starts_with_ones,
    with_ones,
)
from gdreg.data.weights import row_weights
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError

LOSSES = {
    "half_mse": "half the mean squared error",
    "mse": "the mean squared error",
    "half_sse": "half the sum of squared errors",
    "sse": "the sum of squared errors",
}


class Recipe(Protocol):
    """Turns new rows into features, as the rows of the fit were turned."""

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns that the features are made from."""

    @property
    def learned_terms(self) -> tuple[str, ...]:
        """The terms whose columns depend on which rows were fitted, as poly() and scale() do."""

    def features(self, new: Any) -> Array: ...


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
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
    weights_name: str | None = None  # the table's column that they came from
    weightless: int = 0  # rows left out for a weight of 0
    loss: str = "half_mse"  # a key of LOSSES
    ridge: float = 0.0
    ridge_scaled: bool = False

    @property
    def total_weight(self) -> float:
        """W, the sum of the weights. Without weights it is m."""
        return float(len(self.y) if self.weights is None else self.weights.sum())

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

    def keep_rows(self, keep: Any) -> "Problem":
        """The same columns, on the rows that `keep` picks: a mask, or row numbers."""
        labels = np.asarray(self.labels) if isinstance(self.labels, range) else self.labels
        return replace(
            self,
            features=frozen(self.features[keep]),
            y=frozen(self.y[keep]),
            labels=labels[keep],
            positions=None if self.positions is None else self.positions[keep],
            weights=None if self.weights is None else frozen(self.weights[keep]),
        )

    def rebuild(self, table: Any) -> "Problem":
        """The same formula's problem on other rows, with the levels and transforms of these.

        The rows have weights if these took theirs from a column, which the table must then have.
        """
        recipe: Any = self.recipe
        table = as_frame(table)
        features, y = recipe.features(table), recipe.response(table)
        complete = ~np.isnan(features).any(axis=1) & ~np.isnan(y)
        cells = None if self.weights_name is None else _column(table, self.weights_name)
        if cells is not None:
            complete &= cells.notna().to_numpy()
        used = np.flatnonzero(complete)
        weights = None if cells is None or not len(used) else row_weights(cells, table.index, used)
        return replace(
            self, features=features[used], y=y[used], labels=table.index[used], positions=used,
            dropped=len(y) - len(used), weights=weights, weightless=0,
        )  # fmt: skip

    def other_rows(self, X: Any, y: Any = None) -> "Problem":
        """The same model on other rows: a table if it has a formula, and (X, y) if not."""
        if self.formula is not None:
            if y is not None:
                raise InputError(
                    f"The model has the formula {self.formula}, so pass the other rows alone, as "
                    "one table that holds the response too."
                )
            other = self.rebuild(X)
            if not len(other.y):
                raise InputError("No row is left: each of the other rows has a missing value.")
            return other
        if y is None:
            raise InputError("The model was fitted to (X, y), so pass the other rows as X and y.")
        features, response = self.recipe.features(X), as_vector(y, "y")
        refuse_unpaired(Columns(features, None, X.index if has_index(X) else None, False), response)
        return replace(
            self, features=features, y=response.values[:, 0], labels=range(len(features)),
            weights=None, weightless=0,
        )  # fmt: skip

    def describe(self) -> str:
        """The model and its rows, for the head of a report."""
        features = listed(self.names[self.intercept :], most=4) or "a constant"
        model = self.formula or f"{self.response} on {features}"
        text = f"{model}, {counted(len(self.y), 'row')}"
        if self.dropped:
            text += f" ({counted(self.dropped, 'row')} dropped for missing values)"
        if self.weightless:
            text += f" ({counted(self.weightless, 'row')} of weight 0 left out)"
        return text

    def describe_cost(self) -> str:
        """What J is, in words; nothing for the plain half of the mean squared error."""
        if self.loss == "half_mse" and self.weights is None and not self.ridge:
            return ""
        text = LOSSES[self.loss]
        if self.weights is not None:
            text += f", weighted by {self.weights_name}" if self.weights_name else ", weighted"
        if self.ridge:
            slopes = "standardised slopes" if self.ridge_scaled else "slopes"
            text += f", with a ridge penalty of {self.ridge:g} on the {slopes}"
        return f"J is {text}."

    def __repr__(self) -> str:
        return f"<Problem: {self.describe()}>"


def as_problem(X: Any, y: Any, intercept: bool = True, weights: Any = None) -> Problem:
    """Check either form of data. The arrays may be views of the caller's: see `snapshot`.

    `weights` is a column's name, or a number for each row.
    """
    intercept = flag(intercept, "intercept")
    if isinstance(X, str):
        problem = _from_formula(X, y, intercept, weights)
    elif isinstance(y, str):
        raise InputError(
            f"y is the text {y!r}. Pass (X, y) as numbers, or the formula first: (formula, table)."
        )
    else:
        problem = with_weights(_from_arrays(X, y, intercept), weights)
    if not problem.names:
        raise InputError("There is nothing to fit: the model has no features and no intercept.")
    return problem


def with_weights(problem: Problem, weights: Any) -> Problem:
    """A problem made from (X, y), with a weight for each row."""
    if weights is None:
        return problem
    if isinstance(weights, str):
        raise InputError(
            f"weights={weights!r} names a column, which needs a formula and a table. "
            "With (X, y), pass the weights themselves."
        )
    return replace(problem, weights=row_weights(weights, problem.labels, slice(None)))


def with_cost(problem: Problem, loss: Any, ridge: Any, ridge_scaled: Any) -> Problem:
    """The problem with the options that define its J, and without any rows of weight 0."""
    if not isinstance(loss, str) or loss not in LOSSES:
        raise InputError(f"loss must be one of {', '.join(map(repr, LOSSES))}; got {loss!r}.")
    ridge = number_in(ridge, "ridge", 0, math.inf, closed=True)
    ridge_scaled = flag(ridge_scaled, "ridge_scaled")
    if problem.weights is not None and not problem.weights.all():
        counts = problem.weights > 0
        problem = replace(problem.keep_rows(counts), weightless=int((~counts).sum()))
    if (loss, ridge, ridge_scaled) == (problem.loss, problem.ridge, problem.ridge_scaled):
        return problem
    return replace(problem, loss=loss, ridge=ridge, ridge_scaled=ridge_scaled)


def _from_formula(formula: str, table: Any, intercept: bool, weights: Any) -> Problem:
    from gdreg.data.formula import design

    name = weights if isinstance(weights, str) else None
    made = design(formula, table, intercept=intercept, also=[] if name is None else [name])
    if weights is not None:
        table = as_frame(table)
        cells = weights if name is None else _column(table, name)
        weights = row_weights(cells, table.index, made.positions)
    first = ("(Intercept)",) if made.intercept else ()
    labels = table.index[made.positions] if is_pandas(table, "DataFrame") else made.positions
    return Problem(
        made.features, made.y, made.intercept, first + made.names, first + made.terms,
        made.response, labels, made.recipe, " ".join(formula.split("\n")).strip(), made.positions,
        made.dropped, weights, name,
    )  # fmt: skip


def _column(table: Any, name: str) -> Any:
    from gdreg.data.formula import column

    return table[column(table, name)]


def _from_arrays(X: Any, y: Any, intercept: bool) -> Problem:
    columns, response = as_columns(X, "X"), as_vector(y, "y")
    refuse_unpaired(columns, response)
    had_ones = intercept and starts_with_ones(columns.values)
    features = columns.values[:, int(had_ones) :]
    numbered = tuple(f"x{j + 1}" for j in range(features.shape[1]))
    variables = columns.names[had_ones:] if columns.names else numbered
    names = ("(Intercept)", *variables) if intercept else variables
    labels = next(
        labels
        for labels in (columns.labels, response.labels, range(len(features)))
        if labels is not None
    )
    return Problem(
        features, response.values[:, 0], intercept, names, names, (response.names or "y")[0],
        labels, ColumnRecipe(variables, columns.names is not None, had_ones),
    )  # fmt: skip
