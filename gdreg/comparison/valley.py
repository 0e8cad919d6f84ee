"""Which features make the bowl a narrow valley: an offset, a scale or a correlation."""

import numpy as np

from gdreg.data.problem import Problem
from gdreg.objective import Bowl
from gdreg.support.display import listed

Cause = tuple[float, str]  # roughly how many times it multiplies the condition number, and words


def valley_causes(problem: Problem, bowl: Bowl, scaled: Bowl) -> str:
    """The causes in words, the worst first. `scaled` is the bowl of the standardised features."""
    causes = [_correlation(problem, scaled)]
    if not bowl.scaled:
        causes += [_offset(problem, bowl), _scale(problem, bowl)]
    causes.sort(reverse=True)
    return " ".join(words for size, words in causes if size > 50 or size == causes[0][0])


def _offset(problem: Problem, bowl: Bowl) -> Cause:
    centre, spread, first = bowl.factor.scaling
    ratios = np.abs(centre) / spread * np.isin(np.arange(len(centre)) + first, bowl.factor.kept)
    j = int(ratios.argmax())
    return 4 * ratios[j] ** 2 * max(1, ratios[j] ** 2 / 4) ** 0.5, (
        f"{problem.names[first + j]} has a large offset: its mean is {centre[j]:.4g} and its "
        f"standard deviation only {spread[j]:.3g}."
    )


def _scale(problem: Problem, bowl: Bowl) -> Cause:
    kept = bowl.factor.kept
    sizes = bowl.factor.scaling.spreads[kept]

    def size_of(k: int) -> str:
        if problem.intercept and not kept[k]:
            return "the intercept's column is 1"
        return f"{problem.names[kept[k]]} varies by about {sizes[k]:.3g}"

    large, small = int(sizes.argmax()), int(sizes.argmin())
    words = f"The scales differ: {size_of(large)}, while {size_of(small)}."
    return (sizes[large] / sizes[small]) ** 2, words


def _correlation(problem: Problem, scaled: Bowl) -> Cause:
    R = scaled.R
    if len(R) < 2:
        return 0.0, ""
    weights = np.abs(scaled.axes[0][:, -1] @ R)  # of each coefficient in the flattest direction
    a, b = sorted(np.argsort(weights)[-2:])
    r = R[:, a] @ R[:, b]
    if abs(r) > 0.9:
        words = f"{problem.names[a]} and {problem.names[b]} are highly correlated (r = {r:.6g})."
    else:
        involved = [problem.names[j] for j in np.flatnonzero(weights > weights.max() / 4)]
        words = f"{listed(involved)} are correlated: together they nearly determine each other."
    return scaled.condition_number, words
