"""What `cross_validate` and `learning_curve` return, and how it prints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from gdreg.data.inputs import Array, flag
from gdreg.data.problem import Problem
from gdreg.objective.triangle import moments
from gdreg.support.display import Block, Report, Table, counted, listed
from gdreg.support.errors import InputError
from gdreg.support.pickling import Stored
from gdreg.validation.refit import factors, shortest_solution

if TYPE_CHECKING:
    import pandas as pd

LONGEST_TABLE = 40  # lines in a report


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Report, Stored):
    """Mean squared errors on training rows and on held-out rows, each a mean over the folds.

    The three arrays of errors are columns of `table()`.
    """

    problems: tuple[Problem, ...]  # one for each model, on all the rows
    ridges: Array
    rows: Any  # the numbers of training rows of a learning curve; else None
    folds: int  # 1 if the rows to hold out were given as `test`
    held_out_rows: int | None  # how many `test` had
    train_mse: Array
    test_mse: Array
    std_error: Array  # of test_mse: the standard deviation over the folds, divided by √folds
    ties: int  # the number of fits in which many θ were equally good

    @property
    def models(self) -> tuple[str, ...]:
        """Each model's formula, or for (X, y) its columns in words."""
        return tuple(map(_model_name, self.problems))

    @property
    def response(self) -> str:
        return self.problems[0].response

    @property
    def ridge_scaled(self) -> bool:
        return self.problems[0].ridge_scaled

    def table(self) -> "pd.DataFrame":
        """A row for each model and λ, and in a learning curve for each number of rows."""
        import pandas as pd

        names = ["model", "ridge"] if self.rows is None else ["model", "ridge", "rows"]
        settings = dict(zip(names, zip(*self._settings(), strict=True), strict=True))
        errors = {name: getattr(self, name) for name in ("train_mse", "test_mse", "std_error")}
        return pd.DataFrame(settings | errors)

    @property
    def best(self) -> "pd.Series":
        """The row of `table()` with the least `test_mse`."""
        return self.table().iloc[self._best]

    def coefficients(self, model: Any = None, standardised: bool = False) -> "pd.DataFrame":
        """θ for each λ, fitted to all the rows.

        model: a formula or its position in the list; by default, the best.
        standardised: give each slope times its feature's standard deviation, and no intercept.
        """
        import pandas as pd

        problem = self.problems[self._position(model)]
        thetas = [
            shortest_solution(problem, factor, problem).theta
            for factor in factors(problem, self.ridges)
        ]
        table = pd.DataFrame(thetas, pd.Index(self.ridges, name="ridge"), list(problem.names))
        if not flag(standardised, "standardised"):
            return table
        deviations = moments(replace(problem, intercept=True, weights=None))[1][:-1]
        return table.iloc[:, int(problem.intercept) :] * deviations

    @property
    def _best(self) -> int:
        return int(np.argmin(self.test_mse))

    def _settings(self) -> list[tuple[Any, ...]]:
        if self.rows is None:
            return list(product(self.models, self.ridges.tolist()))
        return list(product(self.models, self.ridges.tolist(), self.rows.tolist()))

    def _position(self, model: Any) -> int:
        models = self.models
        if model is None:
            return models.index(self._settings()[self._best][0])
        if isinstance(model, str) and model in models:
            return models.index(model)
        if isinstance(model, Integral) and -len(models) <= int(model) < len(models):
            return int(model)
        known = listed([repr(name) for name in models])
        raise InputError(f"There is no model {model!r}. The models are {known}.")

    def _blocks(self) -> Sequence[Block]:
        shown, notes = self._lines_to_show(), []
        if len(self.test_mse) > 1 and self.rows is None:
            notes.append(self._choice())
        if len(shown) < len(self.test_mse):
            notes.append(f"These are {len(shown)} of the {len(self.test_mse):,} lines of table().")
        if self.ties:
            notes.append(
                f"Note: in {counted(self.ties, 'fit')} there were too few rows, or dependent "
                "columns, so many thetas fitted equally well. The one with the shortest slopes was "
                "used, which is what ridge gives as the penalty falls to 0."
            )
        return [self._title(), self._text_table(shown), *notes]

    def _title(self) -> str:
        problem = self.problems[0]
        if self.held_out_rows is not None:
            method = f"validation on {counted(self.held_out_rows, 'held-out row')}"
        elif self.folds == len(problem.y):
            method = "leave-one-out cross-validation"
        else:
            method = f"{self.folds:,}-fold cross-validation"
        if self.rows is not None:
            method = f"learning curve, by {method}"
        if len(self.problems) > 1:
            problem = replace(problem, formula=f"{len(self.problems)} models of {self.response}")
        lines = [f"{method[0].upper()}{method[1:]}: {problem.describe()}"]
        if problem.weights is not None:
            lines.append(f"The errors are weighted by {problem.weights_name or 'the weights'}.")
        if problem.ridge_scaled and self.ridges.any():
            lines.append("The ridge penalty is on the standardised slopes.")
        return "\n".join(lines)

    def _lines_to_show(self) -> list[int]:
        """All of a short table. Of a long one, lines spread evenly, and the best."""
        count = len(self.test_mse)
        if count <= LONGEST_TABLE:
            return list(range(count))
        if len(self.problems) > 1 and self.rows is None:  # the best λ of each model
            by_model = self.test_mse.reshape(len(self.problems), -1)
            return [i * len(self.ridges) + int(j) for i, j in enumerate(by_model.argmin(axis=1))]
        spread = np.linspace(0, count - 1, LONGEST_TABLE // 2).round().astype(int).tolist()
        return sorted({*spread, self._best})

    def _text_table(self, shown: list[int]) -> Table:
        settings = [self._settings()[i] for i in shown]
        columns = {}
        if len(self.problems) > 1:
            columns["model"] = [setting[0] for setting in settings]
        if self.ridges.any():
            columns["ridge"] = [f"{setting[1]:.4g}" for setting in settings]
        if self.rows is not None:
            columns["rows"] = [f"{setting[2]:,}" for setting in settings]
        columns["train_mse"] = [f"{value:.5g}" for value in self.train_mse[shown]]
        columns["test_mse"] = [f"{value:.5g}" for value in self.test_mse[shown]]
        if self.folds > 1:
            columns["std_error"] = [f"{value:.3g}" for value in self.std_error[shown]]
        lines = list(zip(*columns.values(), strict=True))
        return Table(list(columns), lines, left=int("model" in columns))

    def _choice(self) -> str:
        best = self._best
        model, ridge = self._settings()[best]
        names = []
        if len(self.problems) > 1:
            names.append(model)
        if len(self.ridges) > 1:
            names.append(f"ridge={ridge:.4g}")
        text = (
            f"The held-out error is least, {self.test_mse[best]:.5g}, for {' with '.join(names)}."
        )
        close = int((self.test_mse <= self.test_mse[best] + self.std_error[best]).sum()) - 1
        if close > 0:
            others = "1 other is" if close == 1 else f"{close:,} others are"
            text += f" {others} within one standard error of it."
        if self.ridges.min() < ridge == self.ridges.max():
            text += " That is the largest penalty tried, so a larger one may do better."
        elif 0 < ridge == self.ridges.min() < self.ridges.max():
            text += " That is the smallest penalty tried, so a smaller one may do better."
        return text


def _model_name(problem: Problem) -> str:
    features = listed(problem.names[problem.intercept :], most=4) or "a constant"
    return problem.formula or f"{problem.response} on {features}"
