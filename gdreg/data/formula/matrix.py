"""The design matrix of a formula, and the recipe that builds it again for new rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gdreg.data.formula import coding
from gdreg.data.formula.columns import new_table
from gdreg.data.formula.evaluation import evaluate
from gdreg.data.formula.learned import depends_on_rows
from gdreg.data.formula.mistakes import numbers, refuse_accidental_factor, refuse_unusable
from gdreg.data.formula.scope import Scope
from gdreg.data.formula.syntax import Node, columns_in, label
from gdreg.data.formula.terms import MOST_COLUMNS, read_formula
from gdreg.data.formula.values import Value, categories, number, recode
from gdreg.support.errors import InputError, refuse_oversize


@dataclass(frozen=True, eq=False)
class Recipe:
    """How rows become features. It keeps levels and what poly() and scale() learned, no rows."""

    left: Node
    right: tuple[Node, ...]
    levels: tuple[tuple[str, ...], ...]  # of each variable on the right
    layout: tuple[coding.Block, ...]
    learned: dict[str, Any]

    @property
    def variables(self) -> tuple[str, ...]:
        """The table's columns that the right side reads."""
        return columns_in(*self.right)

    @property
    def learned_terms(self) -> tuple[str, ...]:
        """The variables, on either side, whose columns depend on which rows were given.

        A θ that was fitted with one of these means something else on another table.
        """
        variables = zip((self.left, *self.right), ((), *self.levels), strict=True)
        return tuple(
            label(node) for node, levels in variables if depends_on_rows(node, levels, self.learned)
        )

    def features(self, new: Any) -> np.ndarray:
        """One row of features for each new row; all NaN if a value that it needs is missing."""
        scope = Scope(new_table(new, self.variables), self.learned)
        values = _evaluated(self.right, scope)
        missing = _missing(values, scope)
        for i, levels in enumerate(self.levels):
            if levels:
                value = categories(values[i])
                value = value._replace(data=np.where(missing, np.nan, value.data))
                values[i] = scope.known_levels(value, levels)
        features = _features(self.layout, values, scope, np.arange(len(missing)), missing)
        features[missing] = np.nan
        return features

    def response(self, new: Any) -> np.ndarray:
        """The left side on new rows, with NaN where it is missing."""
        scope = Scope(new, self.learned)
        return _response(_evaluated([self.left], scope)[0], scope, slice(None))


@dataclass(frozen=True, eq=False)
class Design:
    """A formula applied to a table."""

    features: np.ndarray  # m × n, without the column of ones
    y: np.ndarray
    intercept: bool
    names: tuple[str, ...]  # R's name for each column
    response: str
    terms: tuple[str, ...]  # for each column, the term that it belongs to
    positions: np.ndarray  # which rows of the table were used
    dropped: int
    recipe: Recipe


def design(formula: str, table: Any, *, intercept: bool = True, also: Sequence[str] = ()) -> Design:
    """Build the arrays that R's lm would. A missing value in `also` drops its row too.

    >>> made = design("y ~ g + I(x^2)", {"y": [1, 2, 4], "x": [1, 2, 3], "g": ["B", "a", "B"]})
    >>> made.names
    ('gB', 'I(x^2)')
    >>> made.features.tolist()
    [[1.0, 1.0], [0.0, 4.0], [1.0, 9.0]]
    """
    scope = Scope(table)
    model = read_formula(formula, scope)
    intercept = bool(intercept) and model.intercept
    if not model.terms and not intercept:
        raise InputError(f"The formula {formula!r} leaves no terms and no intercept to fit.")
    if not len(scope.frame):
        raise InputError("The table has no rows.")
    refuse_oversize(len(scope.frame), len(model.terms))

    used = {i: place for place, i in enumerate(sorted({i for term in model.terms for i in term}))}
    terms = [tuple(used[i] for i in term) for term in model.terms]
    right = tuple(model.variables[i] for i in used)
    left, *values = _evaluated([model.response, *right], scope)
    for node, value in zip(right, values, strict=True):
        refuse_unusable(value)
        if node.kind == "column" and value.kind == "text":
            refuse_accidental_factor(scope, value, node in model.from_dot)
    learned = dict(scope.learned)

    # As in R, a variable that `- x` removes still drops the rows where it is missing.
    extras = [evaluate(node, scope) for i, node in enumerate(model.variables) if i not in used]
    extras += [scope.column(str(name)) for name in also]
    rows = _complete_rows([left, *values, *extras], scope)
    kept = rows if len(rows) < len(scope.frame) else slice(None)
    y = _response(left, scope, kept)
    values = [_for_fit(value._replace(data=value.data[kept])) for value in values]

    layout = coding.blocks(terms, values, intercept)
    features = _features(layout, values, scope, rows, np.zeros(len(rows), dtype=bool))
    names = tuple(name for block in layout for name in coding.names(block))
    _refuse_collision(names)
    labels = [":".join(values[i].label for i in term) for term in terms]
    return Design(
        features=features,
        y=y,
        intercept=intercept,
        names=names,
        response=model.response.text if model.response.kind == "column" else left.label,
        terms=tuple(t for t, b in zip(labels, layout, strict=True) for _ in range(coding.width(b))),
        positions=rows,
        dropped=len(scope.frame) - len(rows),
        recipe=Recipe(model.response, right, tuple(v.levels for v in values), layout, learned),
    )


def _evaluated(nodes: Sequence[Node], scope: Scope) -> list[Value]:
    """Each variable on all the rows: R, too, centres and scales before it drops any."""
    scope.require(columns_in(*nodes))
    for name in columns_in(*nodes):
        scope.refuse_infinite(scope.column(name))
    values = []
    for node in nodes:
        scope.undefined.clear()
        value = evaluate(node, scope)
        if not value.data.ndim:
            raise InputError(f"{value.label} is a single value, and a variable needs one per row.")
        for argument, call, rows in scope.undefined:
            if (lost := rows & value.missing).any():
                raise InputError(
                    f"{call} is undefined, because {argument.label} is "
                    f"{scope.cell(argument, lost)}. Leave such rows out, or change the formula."
                )
        values.append(value)
    return values


def _missing(values: Sequence[Value], scope: Scope) -> np.ndarray:
    missing = np.zeros(len(scope.frame), dtype=bool)
    for value in values:
        missing |= value.missing
    return missing


def _complete_rows(values: Sequence[Value], scope: Scope) -> np.ndarray:
    rows = np.flatnonzero(~_missing(values, scope))
    if not len(rows):
        counts = Counter({value.label: int(value.missing.sum()) for value in values})
        worst = ", ".join(f"{name} in {count:,}" for name, count in counts.most_common(5) if count)
        raise InputError(
            f"No row is left: each of the {len(scope.frame):,} has a missing value ({worst})."
        )
    return rows


def _response(value: Value, scope: Scope, rows: np.ndarray | slice) -> np.ndarray:
    if value.data.ndim == 2:
        raise InputError(f"The response {value.label} must be one column.")
    y = np.array(numbers(scope, value, "The response")[rows])
    if np.isinf(y).any():
        _refuse_infinite(value.label, y, scope, rows)
    return y


def _for_fit(value: Value) -> Value:
    """Categories recoded to the levels that the fit will have."""
    levels = coding.fitted_levels(value)
    return recode(categories(value), levels) if levels else value


def _features(
    layout: Sequence[coding.Block],
    values: Sequence[Value],
    scope: Scope,
    rows: np.ndarray,
    missing: np.ndarray,
) -> np.ndarray:
    columns = sum(map(coding.width, layout))
    refuse_oversize(len(rows), columns)
    if columns > MOST_COLUMNS:
        raise InputError(f"The formula gives {columns:,} columns. The limit is {MOST_COLUMNS:,}.")
    features = np.empty((len(rows), columns), order="F")
    with np.errstate(all="ignore"):
        coding.fill(features, layout, values)
        features[missing] = 0.0
        suspects = np.flatnonzero(~np.isfinite(features.sum(axis=0)))
    for j in suspects:
        name = [name for block in layout for name in coding.names(block)][j]
        _refuse_infinite(
            name, np.where(np.isnan(features[:, j]), np.inf, features[:, j]), scope, rows
        )
    return features


def _refuse_infinite(name: str, data: np.ndarray, scope: Scope, rows: np.ndarray | slice) -> None:
    """`data` covers only `rows`, and the message must name a row of the whole table."""
    whole = np.zeros(len(scope.frame))
    whole[rows] = data
    scope.refuse_infinite(number(whole)._replace(label=name))


def _refuse_collision(names: tuple[str, ...]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(
                f"Two coefficients would both be named {name!r}, since a level's name is joined "
                "to its column's. Rename a column or a level."
            )
