"""Which features make the bowl a narrow valley: an offset, a scale or a correlation."""

import numpy as np

from gdreg.comparison.wording import times
from gdreg.data.problem import Problem
from gdreg.descent import Descent
from gdreg.objective import Objective
from gdreg.support.display import listed

Cause = tuple[float, str]  # roughly how many times it multiplies the condition number, and words


def valley_in_words(run: Descent, consequence: str = "") -> str:
    """How narrow the valley is, and the causes, the worst first."""
    problem, objective = run.problem, run.objective
    causes = [_correlation(problem, objective.rescaled(True))]
    if objective.scaled:
        causes.append(_penalty(problem, objective))
    else:
        causes += [_offset(problem, objective), _scale(problem, objective)]
    causes.sort(reverse=True)
    named = " ".join(words for size, words in causes if size > 50 or size == causes[0][0]).strip()
    return (
        f"The cost is a narrow valley, {times(objective.condition_number)} times as curved across "
        f"as along{consequence}. {named}"
    )


def _offset(problem: Problem, objective: Objective) -> Cause:
    centre, _, first = objective.factor.scaling
    spread = np.where(objective.factor.deviations > 0, objective.factor.deviations, np.inf)
    ratios = (
        np.abs(centre) / spread * np.isin(np.arange(len(centre)) + first, objective.factor.kept)
    )
    j = int(ratios.argmax())
    return 4 * ratios[j] ** 2 * max(1, ratios[j] ** 2 / 4) ** 0.5, (
        f"{problem.names[first + j]} has a large offset: its mean is {centre[j]:.4g} and its "
        f"standard deviation only {spread[j]:.3g}."
    )


def _scale(problem: Problem, objective: Objective) -> Cause:
    kept = objective.factor.kept
    sizes = objective.factor.scaling.spreads[kept]

    def size_of(k: int) -> str:
        if problem.intercept and not kept[k]:
            return "the intercept's column is 1"
        return f"{problem.names[kept[k]]} varies by about {sizes[k]:.3g}"

    large, small = int(sizes.argmax()), int(sizes.argmin())
    words = f"The scales differ: {size_of(large)}, while {size_of(small)}."
    return (sizes[large] / sizes[small]) ** 2, words


def _penalty(problem: Problem, scaled: Objective) -> Cause:
    ridge = scaled.factor.ridge
    if ridge is None or ridge.roots.max() < 1:
        return 1.0, ""
    j = int(ridge.roots.argmax())
    return 1 + ridge.roots[j] ** 2, (
        f"{problem.names[j]} varies so little that, once it is standardised, its penalty is very "
        "steep; ridge_scaled=True would penalise every slope alike."
    )


def _correlation(problem: Problem, scaled: Objective) -> Cause:
    if len(scaled.R) < 2:
        return 0.0, ""
    weights = np.abs(scaled.axes.directions[:, -1])  # of each coefficient in the flattest direction
    a, b = sorted(np.argsort(weights)[-2:])
    R = scaled.few_rows().X
    r = R[:, a] @ R[:, b] / (np.linalg.norm(R[:, a]) * np.linalg.norm(R[:, b]))
    if abs(r) > 0.9:
        words = f"{problem.names[a]} and {problem.names[b]} are highly correlated (r = {r:.6g})."
    else:
        involved = [problem.names[j] for j in np.flatnonzero(weights > weights.max() / 4)]
        words = f"{listed(involved)} are correlated: together they nearly determine each other."
    return scaled.condition_number / _penalty(problem, scaled)[0], words
