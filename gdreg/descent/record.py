"""`Descent`: the immutable record of a run."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gdreg.data.inputs import Array, Frozen, frozen
from gdreg.data.problem import Problem, as_problem
from gdreg.descent.explain import Explanation, explain
from gdreg.descent.history import Steps
from gdreg.descent.outcome import Status, judge
from gdreg.descent.own_path import read_path
from gdreg.descent.settings import Decay, Rate, Settings, StoredRates
from gdreg.objective import Bowl, make_bowl
from gdreg.objective.scaling import row_blocks
from gdreg.support.display import Block, Report, Table
from gdreg.support.errors import DescentWarning

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Descent(Report, Frozen):
    """The problem, the settings and the outcome of a run. Entry 0 of the history is the start."""

    problem: Problem
    settings: Settings
    bowl: Bowl  # J in the coordinates that the steps were taken in
    thetas: Array  # one row for each entry, in the data's own units
    costs: Array  # J on all the rows
    steps: Steps  # the update number of each entry
    rates: Array  # α of the update that led to each entry after the start; NaN if not known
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
    def scaled(self) -> bool:
        return self.settings.scaled

    @property
    def passes(self) -> Array:
        """The work up to each entry, in passes over the rows."""
        m = len(self.problem.y)
        epochs, updates = np.divmod(self.steps, self.settings.per_epoch(m))
        return frozen(epochs + updates * (self.settings.batch_size or m) / m)

    def predict(self, new: Any) -> Array:
        """h(x) for new rows, given in the form that the data was. Names are matched."""
        return self.problem.evaluate(self.theta, self.problem.recipe.features(new))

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
        return explain(self, step)

    @staticmethod
    def from_path(thetas: Any, X: Any, y: Any, *, intercept: bool = True) -> "Descent":
        """A record of your own loop's path, start first, for `compare` and the figures.

        If the path is that of plain batch descent, its rate is recognised.

        >>> Descent.from_path([[0, 0], [0.3, 0.5], [0.52, 0.87]], [0, 2], [1, 5]).alpha
        0.1
        """
        problem = as_problem(X, y, intercept)
        bowl = make_bowl(problem, scaled=False)
        path, settings, overflowed = read_path(thetas, problem, bowl)
        return conclude(problem, bowl, settings, path[0], np.arange(len(path)), path, overflowed)

    def _blocks(self) -> list[Block]:
        rows = [(n, f"{t:.6g}") for n, t in zip(self.problem.names, self.theta, strict=True)]
        title = f"Gradient descent: {self.problem.describe()}\n{self.message}"
        blocks: list[Block] = [title, Table(("term", "theta"), rows)]
        if self.status != "diverged":  # or the message has said it
            blocks.append(f"The cost went from {self.costs[0]:.6g} to {self.costs[-1]:.6g}.")
        return blocks

    def __getstate__(self) -> dict[str, Any]:
        """Pickle cannot carry a caller's function elsewhere, so it stores the rates it gave."""
        if not callable(self.alpha) or isinstance(self.alpha, Decay):
            return vars(self)
        given = dict(zip((self.steps[1:] - 1).tolist(), self.rates.tolist(), strict=True))
        return vars(self) | {"settings": self.settings._replace(alpha=StoredRates(given))}

    def __copy__(self, _: Any = None) -> "Descent":
        return self  # it cannot change

    __deepcopy__ = __copy__


def conclude(
    problem: Problem,
    bowl: Bowl,
    settings: Settings,
    start: Array,
    steps: Steps,
    path: Array,
    overflowed: bool,
) -> Descent:
    """Cost and judge a path in the bowl's coordinates, and keep it, in the data's own units."""
    with np.errstate(all="ignore"):
        end = bowl.point(problem, path[-1].copy())
        costs = bowl.costs(path, end)
        # Expanding about a high point leaves no digits in the low costs: move to the lowest.
        about = end
        while costs.min() < 1e-3 * about.cost:
            lowest = 0 if costs[0] < 1e-3 * about.cost and about is end else costs.argmin()
            lower = bowl.point(problem, path[lowest].copy())
            if not lower.cost < about.cost:
                break
            about, costs = lower, bowl.costs(path, lower)
        status, message = judge(problem, bowl, settings, steps, costs, end, overflowed)
    if bowl.scaled:
        for rows in row_blocks(*path.shape):
            path[rows] = bowl.to_raw(path[rows])
        path[0] = start
    if status == "diverged" or (status == "stopped" and settings.until_converged):
        warnings.warn(message, DescentWarning, stacklevel=3)
    rates = settings.rates(steps[1:] - 1)
    history = frozen(path), frozen(costs), frozen(steps), frozen(rates)
    return Descent(problem.snapshot(), settings, bowl, *history, status, message)
