"""`Descent`: the immutable record of a run."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gdreg.data.inputs import Array, frozen
from gdreg.data.problem import Problem, as_problem, with_cost
from gdreg.descent.choice import make_method, unseen_rule
from gdreg.descent.explain import Explanation, entry_of, explain
from gdreg.descent.history import Steps
from gdreg.descent.outcome import Status, outcome
from gdreg.descent.own_path import read_path
from gdreg.descent.schedules import Decay, Rate, StoredRates
from gdreg.descent.settings import Settings
from gdreg.descent.stepping import Path
from gdreg.objective import Objective, make_objective
from gdreg.objective.other_rows import costs_without_penalty
from gdreg.objective.scaling import row_blocks
from gdreg.objective.standardised import Standardised, standardise
from gdreg.support.display import Block, Report, Table
from gdreg.support.errors import DescentWarning
from gdreg.support.pickling import Stored

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Descent(Report, Stored):
    """The problem, the settings and the outcome of a run. Entry 0 of the history is the start."""

    problem: Problem
    settings: Settings
    objective: Objective  # J in the coordinates that the steps were taken in
    thetas: Array  # one row for each entry, in the data's own units
    costs: Array  # J on all the rows
    steps: Steps  # the update number of each entry
    rates: Array  # α of the update that led to each entry after the start; NaN if there is none
    status: Status
    message: str

    @property
    def theta(self) -> Array:
        """Where the run ended."""
        return self.thetas[-1]

    @property
    def alpha(self) -> Rate | None:
        """The rate or the schedule. It applies to standardised features if `scaled`."""
        return self.settings.alpha

    @property
    def method(self) -> str:
        """The name of the update rule."""
        return self.settings.method.name

    @property
    def scaled(self) -> bool:
        return self.settings.scaled

    @property
    def standardised(self) -> Standardised:
        """The last θ for standardised features, with their means and deviations."""
        return standardise(self.problem, self.objective.factor, self.theta)

    @property
    def passes(self) -> Array:
        """The work up to each entry, in passes over the rows."""
        m = len(self.problem.y)
        epochs, updates = np.divmod(self.steps, self.settings.per_epoch(m))
        return frozen(epochs + updates * (self.settings.batch_size or m) / m)

    def predict(self, new: Any) -> Array:
        """h(x) for new rows, given in the form that the data was. Names are matched."""
        return self.problem.evaluate(self.theta, self.problem.recipe.features(new))

    def costs_on(self, X: Any, y: Any = None) -> Array:
        """J without its penalty on other rows, at each entry. Takes (X, y), or a table."""
        return costs_without_penalty(self.problem.other_rows(X, y), self.thetas)

    def design(self, X: Any, y: Any = None) -> tuple[Array, Array]:
        """The design matrix, ones included, and y, for other rows. Takes (X, y), or a table.

        The columns are the run's own: the same levels, and the same poly() and scale().
        """
        other = self.problem.other_rows(X, y)
        return np.array(other.X), np.array(other.y)

    def table(self) -> "pd.DataFrame":
        """The history: step, passes, cost and each coefficient."""
        import pandas as pd

        own = {"step": self.steps, "passes": self.passes, "cost": self.costs}
        names = [f"theta[{name}]" if name in own else name for name in self.problem.names]
        return pd.concat(
            [pd.DataFrame(own), pd.DataFrame(self.thetas.copy(), columns=names)], axis=1
        )

    def explain(self, step: int) -> Explanation:
        """The arithmetic of one update. Update 1 leads from the start to `thetas[1]`."""
        entry = entry_of(self.steps, step)
        return explain(
            self.problem, self.objective, self.settings, int(self.steps[-1]),
            self.thetas[: entry + 1], self.rates[:entry], self.costs[entry - 1 : entry + 1],
        )  # fmt: skip

    @staticmethod
    def from_path(
        thetas: Any,
        X: Any,
        y: Any,
        *,
        loss: str | None = None,
        ridge: float = 0.0,
        ridge_scaled: bool = False,
        weights: Any = None,
        intercept: bool = True,
    ) -> "Descent":
        """A record of your own loop's path, start first, for `compare` and the figures.

        If the path is that of batch descent, its rate and any momentum are recognised, also if it
        holds the intercept last or is for standardised features. A path cannot show which `loss`
        its gradient had, so give that: the rate is reported for it.

        >>> Descent.from_path([[0, 0], [0.3, 0.5], [0.52, 0.87]], [0, 2], [1, 5]).alpha
        0.1
        """
        problem = as_problem(X, y, intercept, weights)
        problem = with_cost(problem, "half_mse" if loss is None else loss, ridge, ridge_scaled)
        found = read_path(thetas, problem, make_objective(problem, scaled=False), loss is not None)
        start = found.objective.to_raw(found.path.thetas[0].copy())
        return record(problem, found.objective, found.settings, start, found.path, found.remarks)

    def title(self) -> str:
        """The model, its rows and its cost, for the head of a report."""
        return (
            f"Gradient descent: {self.problem.describe()}\n{self.problem.describe_cost()}".strip()
        )

    def _blocks(self) -> list[Block]:
        rows = [(n, f"{t:.6g}") for n, t in zip(self.problem.names, self.theta, strict=True)]
        blocks: list[Block] = [f"{self.title()}\n{self.message}", Table(("term", "theta"), rows)]
        if self.status != "diverged":  # or the message has said it
            blocks.append(f"The cost went from {self.costs[0]:.6g} to {self.costs[-1]:.6g}.")
        return blocks

    def _to_store(self) -> dict[str, Any]:
        """Functions cannot be stored. A rule's name is kept, and the rates that a schedule gave."""
        settings, method = self.settings._asdict(), self.settings.method
        settings["method"] = method.name, None if method.family == "unknown" else method.settings
        if callable(self.alpha) and not isinstance(self.alpha, Decay):
            steps = (self.steps[1:] - 1).tolist()
            given = dict(zip(steps, self.rates.tolist(), strict=True))
            settings["alpha"] = StoredRates(given or {0: self.settings.first_rate})
        return super()._to_store() | {"settings": settings}

    @classmethod
    def _from_store(cls, fields: dict[str, Any]) -> "Descent":
        name, given = fields["settings"]["method"]
        method = (
            unseen_rule(name) if given is None else make_method(name, given, fields["objective"])
        )
        fields["settings"] = Settings(**fields["settings"] | {"method": method})
        return cls(**fields)


def record(
    problem: Problem,
    objective: Objective,
    settings: Settings,
    start: Array,
    path: Path,
    remarks: str = "",
) -> Descent:
    """Find the costs and the outcome of a path, and keep it in the data's own units."""
    steps, thetas, overflowed = path
    with np.errstate(all="ignore"):
        end = objective.anchor(problem, thetas[-1].copy())
        costs = objective.path_costs(problem, thetas, end)
        status, message = outcome(
            problem, objective, settings, int(steps[-1]), costs, end, overflowed
        )
    if objective.scaled:
        for rows in row_blocks(*thetas.shape):
            thetas[rows] = objective.to_raw(thetas[rows])
        thetas[0] = start
    message = f"{message} {remarks}".strip()
    if status == "diverged" or (status == "stopped" and settings.until_converged):
        warnings.warn(message, DescentWarning, stacklevel=3)
    history = frozen(thetas), frozen(costs), frozen(steps), frozen(settings.rates(steps[1:] - 1))
    return Descent(problem.snapshot(), settings, objective, *history, status, message)
