"""What a formula learns from its rows, in poly(), scale() or mean(), is learned for each split.

The levels of a factor are not: they are those of all the rows, so every split has the same columns.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gdreg.data.formula.evaluation import evaluate
from gdreg.data.formula.functions import SUMMARIES
from gdreg.data.formula.scope import Scope
from gdreg.data.formula.syntax import Node, label
from gdreg.data.formula.values import categories
from gdreg.data.problem import Problem
from gdreg.support.errors import InputError
from gdreg.validation.samples import Sample

# What these learn only changes the basis: with an intercept, their columns span the same space.
CHANGES_OF_BASIS = ("poly", "scale")


def learns(problem: Problem) -> bool:
    """Whether the columns, or y, depend on which rows are fitted."""
    recipe: Any = problem.recipe
    return any(_learning_calls(recipe, recipe.left, *recipe.right))


def learns_only_a_basis(problem: Problem) -> bool:
    """Whether what is learned cannot change the predictions of a fit without a penalty."""
    recipe: Any = problem.recipe
    terms = {frozenset(part.variable for part in block) for block in [(), *recipe.layout]}
    has_lower_terms = all(term - {variable} in terms for term in terms for variable in term)
    nested = [part for variable in recipe.right for part in variable.parts]
    return (
        problem.intercept
        and has_lower_terms
        and not any(_learning_calls(recipe, recipe.left, *nested))
        and all(call.text in CHANGES_OF_BASIS for call in _learning_calls(recipe, *recipe.right))
    )


def relearned(training: Sample, held: Sample) -> tuple[Problem, Problem]:
    """Both problems, with the columns that the training rows alone would give."""
    recipe: Any = training.problem.recipe
    variables = (recipe.left, *recipe.right)
    stale = set(map(label, _learning_calls(recipe, *variables)))
    if not stale:
        return training.problem, held.problem
    table = training.table
    scope = Scope(table, {key: value for key, value in recipe.learned.items() if key not in stale})
    for variable in variables:
        evaluate(variable, scope)  # the scope keeps what this learns
    recipe = replace(recipe, learned=scope.learned)

    def remade(problem: Problem, rows: Any) -> Problem:
        features, y = recipe.features(rows), recipe.response(rows)
        if np.isnan(features).any() or np.isnan(y).any():
            raise InputError("what the formula learns from the other rows makes a value missing.")
        return replace(problem, features=features, y=y, recipe=recipe)

    return remade(training.problem, table), remade(held.problem, held.table)


def refuse_unseen_levels(training: Sample, held: Sample) -> None:
    """Without a penalty, nothing says what to predict for a level that no training row has."""
    recipe: Any = training.problem.recipe
    for variable, levels in zip(recipe.right, recipe.levels, strict=True):
        if levels:
            seen, wanted = (_levels_in(sample, variable) for sample in (training, held))
            if unseen := sorted(wanted - seen):
                raise InputError(
                    f"no training row has {label(variable)} = {unseen[0]!r}, so without a penalty "
                    "there is no prediction for the held-out rows that do. Merge rare levels, "
                    "leave their rows out, or keep ridge above 0."
                )


def _levels_in(sample: Sample, variable: Node) -> set[str]:
    recipe: Any = sample.problem.recipe
    value = categories(evaluate(variable, Scope(sample.table, recipe.learned)))
    return {value.levels[int(code)] for code in np.unique(value.data)}


def _learning_calls(recipe: Any, *nodes: Node) -> Iterator[Node]:
    for node in nodes:
        is_learner = node.kind == "call" and node.text in (*SUMMARIES, *CHANGES_OF_BASIS)
        if is_learner and label(node) in recipe.learned:  # poly(raw = TRUE) learns nothing
            yield node
        yield from _learning_calls(recipe, *node.parts)
