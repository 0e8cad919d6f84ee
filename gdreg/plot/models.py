"""Where the rows and the predictions of one or more models go in a panel of their data."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.plot.thinning import Indices, scattered
from gdreg.plot.views import View, grid_across, view_of
from gdreg.support.errors import InputError


class Model(NamedTuple):
    """With a view, y is drawn against a predictor. With none, it is drawn against h(x)."""

    problem: Problem
    view: View | None
    rows: Indices  # the ones that are drawn

    @property
    def y(self) -> Array:
        return self.problem.y[self.rows]

    def across(self, theta: Array) -> Array:
        """Each drawn row's place along the x axis."""
        return self.view.x[self.rows] if self.view else self.predicted(theta)

    def predicted(self, theta: Array) -> Array:
        return self.problem.evaluate(theta, self.problem.features[self.rows])

    def curve(self, theta: Array) -> Array:
        """The points of h on the view's grid. Very far ones are brought nearer, to be drawn."""
        assert self.view is not None
        heights = self.problem.evaluate(theta, self.view.features)
        far = 1e4 * (np.abs(self.y).max() or 1.0)
        return np.column_stack([self.view.grid, np.clip(heights, -far, far)])


def models_of(problems: Sequence[Problem], thetas: Sequence[Array]) -> list[Model]:
    """All the models have a view along one predictor, or else none has."""
    for i, problem in enumerate(problems[1:], start=2):
        if problem.response != problems[0].response and not _same_y(problem, problems[0]):
            raise InputError(
                f"Results 1 and {i} differ in their response ({problems[0].response} and "
                f"{problem.response}), so they do not share one scatter. Draw them one at a time."
            )
    models = []
    for problem, view, theta in zip(problems, _shared_views(problems), thetas, strict=True):
        x = view.x if view else problem.evaluate(theta, problem.features)
        models.append(Model(problem, view, scattered(x, problem.y)))
    return models


def data_alone(problem: Problem) -> Model:
    """Of several predictors, the first is shown."""
    view = _own_view(problem)
    if view is None:
        x = problem.features[:, 0]
        view = View(problem.names[problem.intercept], x, grid_across(x), np.empty((0, 0)))
    return Model(problem, view, scattered(view.x, problem.y))


def _same_y(one: Problem, other: Problem) -> bool:
    return np.array_equal(one.y, other.y)


def same_values(one: Array, other: Array) -> bool:
    """Equal but for rounding, as two readings of one predictor are."""
    return one.shape == other.shape and bool(np.abs(one - other).max() <= 1e-6 * np.ptp(one))


def _own_view(problem: Problem) -> View | None:
    view = view_of(problem)
    if view is None and problem.formula is not None:
        from gdreg.plot.groups import view_by_group  # only now, since arrays need no pandas

        return view_by_group(problem)
    return view


def _shared_views(problems: Sequence[Problem]) -> Sequence[View | None]:
    views = [_own_view(problem) for problem in problems]
    if len(views) == 1:
        return views
    for first, base in zip(problems, views, strict=True):
        if base is not None and first.features.size:
            shared = [_along(base, first, *each) for each in zip(problems, views, strict=True)]
            if all(shared):
                return shared
    if any(problem.features.size for problem in problems):
        return [None for _ in views]
    return views  # they are all constants


def _along(base: View, first: Problem, problem: Problem, own: View | None) -> View | None:
    """A view of `problem` along the same axis as `base`, which is the view of `first`."""
    if own and own.levels == base.levels and (own.name == base.name or same_values(own.x, base.x)):
        return own
    if not _same_y(first, problem):
        return None
    grid = base.grid if base.levels else grid_across(base.x)
    if not problem.features.size:  # a constant
        return base._replace(grid=grid, features=np.empty((len(grid), 0)), groups=None)
    if problem.formula and problem.recipe.variables == (base.name,) and not base.levels:
        with suppress(InputError):  # factor(x) has no value between its levels
            return View(base.name, base.x, grid, problem.recipe.features({base.name: grid}))
    return None
