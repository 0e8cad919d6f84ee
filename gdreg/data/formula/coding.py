"""Which columns each term gets, and their names, by the rules of R's model.matrix."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gdreg.data.formula.polynomials import orthonormal
from gdreg.data.formula.terms import Term
from gdreg.data.formula.values import Value, levels_used, per_level
from gdreg.support.errors import InputError

_MOST_ORDERED_LEVELS = 95  # R's limit too


class Part(NamedTuple):
    """One variable's columns within one term."""

    variable: int
    coding: str  # "numbers", "indicators" (of the last len(names) levels) or "trends"
    names: tuple[str, ...]


Block = tuple[Part, ...]  # a term: one column for each way to pick a column from every part


def fitted_levels(value: Value) -> tuple[str, ...]:
    """A variable's levels among the rows of the fit; none if it is numeric."""
    if value.kind in ("number", "logical"):
        return ("FALSE", "TRUE") if value.kind == "logical" else ()
    levels = levels_used(value)
    if len(levels) < 2:
        raise InputError(
            f"{value.label} has only one level, {levels[0]!r}, in the rows used, so there is "
            "nothing to compare it with. Leave it out of the formula."
        )
    return levels


def blocks(terms: Sequence[Term], values: Sequence[Value], intercept: bool) -> tuple[Block, ...]:
    """A factor loses its first level if the rest of its term is already in the model.

    The intercept stands for the empty term. Without one, the first factor keeps every level.
    """
    result = []
    containing: list[set[int]] = [set() for _ in values]  # the terms so far, by variable
    for place, term in enumerate(terms):
        parts = []
        for i in term:
            full = False
            if values[i].levels:
                rest = [containing[j] for j in term if j != i]
                full = not intercept or bool(rest and not set.intersection(*rest))
                intercept = True
            parts.append(_part(i, values[i], full))
        for i in term:
            containing[i].add(place)
        result.append(tuple(parts))
    return tuple(result)


def width(block: Block) -> int:
    return math.prod(len(part.names) for part in block)


def names(block: Block) -> list[str]:
    return [
        ":".join(p.names[j] for p, j in zip(block, pick, strict=True)) for pick in _picks(block)
    ]


def fill(out: np.ndarray, layout: Sequence[Block], values: Sequence[Value]) -> None:
    """Write every column straight into `out`, so that nothing else of its size is allocated."""
    targets = iter(out.T)
    for block in layout:
        sources = [_source(part, values[part.variable]) for part in block]
        for pick in _picks(block):
            target = next(targets)
            target[:] = sources[0](pick[0])
            for source, j in zip(sources[1:], pick[1:], strict=True):
                target *= source(j)


def _part(variable: int, value: Value, full: bool) -> Part:
    count = len(value.levels)
    endings: Sequence[object]
    if not count:
        several = value.data.ndim == 2 and value.data.shape[1] > 1
        coding, endings = "numbers", range(1, value.data.shape[1] + 1) if several else [""]
    elif value.kind != "ordered" or full:
        coding, endings = "indicators", value.levels[0 if full else 1 :]
        if value.integers:
            endings = [f"{float(level):.0f}" for level in value.levels[0 if full else 1 :]]
    elif count <= _MOST_ORDERED_LEVELS:
        coding, endings = "trends", [".L", ".Q", ".C", *(f"^{k}" for k in range(4, count))]
        endings = endings[: count - 1]
    else:
        raise InputError(
            f"{value.label} is an ordered factor with {count:,} levels, and the limit is "
            f"{_MOST_ORDERED_LEVELS}. Write as.numeric({value.label}) for one slope."
        )
    return Part(variable, coding, tuple(f"{value.label}{ending}" for ending in endings))


def _source(part: Part, value: Value) -> Callable[[int], np.ndarray]:
    """A function from j to the part's column j."""
    if part.coding == "numbers":
        return lambda j: value.data[:, j] if value.data.ndim == 2 else value.data
    if part.coding == "indicators":
        return lambda j: value.data == j + len(value.levels) - len(part.names)
    scores = np.arange(float(len(value.levels)))
    trends = orthonormal(scores, len(part.names)).at(scores)
    return lambda j: per_level(value, trends[:, j])


def _picks(block: Block) -> Iterator[tuple[int, ...]]:
    """The first variable changes fastest, as in R."""
    ranges = [range(len(part.names)) for part in reversed(block)]
    return (pick[::-1] for pick in itertools.product(*ranges))
