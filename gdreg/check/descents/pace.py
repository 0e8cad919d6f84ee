"""Whether steps that point the right way have the lengths that the rate gives them."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.descents.candidates import LEAST_BETA, Rule
from gdreg.check.descents.routes import Match
from gdreg.check.descents.tracks import Track, movers
from gdreg.check.descents.watching import Log
from gdreg.check.faults import LENGTHS, Grade, Wrong, by_columns, wrong
from gdreg.check.forms import QUARTER, Multiplier
from gdreg.check.reference import Array
from gdreg.check.static import names
from gdreg.check.static.pieces import Piece

_SAME = 1e-4  # relative
_STEEPEST = 0.24  # the least share of itself that a schedule leaves the rate, as 1/t² does


class Rate(NamedTuple):
    name: str  # empty for a number that is written into the update
    value: float


class Pace(NamedTuple):
    """One way to explain the lengths. None stands for what does not show."""

    rate: Rate | None = None
    factor: Multiplier | None = None  # of the cost that is then descended


def is_constant(values: Any) -> bool:
    return bool(np.ptp(values) <= _SAME * np.max(values))


def _is_same(one: float, other: float, tolerance: float = _SAME) -> bool:
    return abs(one - other) < tolerance * abs(other)


def possible_rates(piece: Piece, log: Log, given: float | None) -> list[Rate]:
    """The numbers that may be the learning rate. One that is named so leaves no room for others."""
    settings = [Rate(name, value) for name, value in log.settings.items() if value > 0]
    named = [each for each in settings if names.surely(each.name, "rate")]
    if given:
        same = [each for each in [*named, *settings] if each.value == given]
        return [*same, Rate("", given)][:1]
    if any(each.name in log.snapshots[0] for each in named):
        return named
    moving = movers(log)
    others = [each for each in settings if each.value % 1 and each.name not in moving]
    others.sort(key=lambda each: each.name not in log.snapshots[0])
    return [*named, *others, *(Rate("", value) for value in piece.literals if 0 < value < 1)]


def paces(piece: Piece, match: Match, given: float | None) -> list[Pace]:
    """The likeliest first. Raises Wrong if there is none."""
    level, _, route, _ = match
    lengths, rule = np.array(route.lengths), route.rule
    rates = possible_rates(piece, level, given)
    rates = [each for each in rates if each.value not in rule.betas] or rates
    shapes = [(shape, power) for shape, power in _shapes(match) if is_constant(lengths / shape)]
    if not shapes:
        _check_schedule(piece, match)
        return [Pace(rates[0] if rates else None)]
    if piece.hints.tests_its_steps and route.size == len(match.track.y):
        return [Pace(rates[0] if rates else None)]  # its test may have passed the same every time
    units = [(float(lengths[0] / shape[0]), power) for shape, power in shapes]
    found = [
        Pace(rate, factor)
        for rate, (length, power) in product(rates, units)
        for factor in _factors(rule, length / rate.value, power)
    ]
    if found:
        return sorted(found, key=lambda each: each.factor == QUARTER)
    if not rates or piece.hints.is_unknown_method or _is_worked_out(level, [u for u, _ in units]):
        return [Pace()]
    if _is_of_likelihood(match, lengths[0] / rates[0].value):
        return [Pace(rates[0])]
    raise _wrong_factor(match, lengths[0] / rates[0].value)


def _shapes(match: Match) -> Iterator[tuple[Array, int | None]]:
    """How the lengths may vary at a constant rate, each with the power of m in the cost."""
    _, track, route, _ = match
    sizes, m = np.array([len(rows) for rows in route.batches], float), len(track.y)
    if route.size == 1:  # one row's gradient is often divided by the number of all the rows
        yield sizes, None
        yield sizes / m, None
    else:
        yield np.ones(len(sizes)), -1  # the mean over each batch
        yield sizes, 0  # its sum
        yield sizes / route.size, -1  # its sum, divided by the size of a whole batch
    if route.rule.words == "Adam":  # without its correction of the bias
        (first, second), t = route.rule.betas, np.arange(1, len(sizes) + 1)
        yield (1 - first**t) / np.sqrt(1 - second**t), None
    elif route.size == m and len(sizes) > 1:  # on the root of the mean squared error
        yield np.array([np.mean(track.errors(k) ** 2) ** -0.5 for k in range(len(sizes))]), None


def _factors(rule: Rule, unit: float, power: int | None) -> Iterator[Multiplier | None]:
    """Those of the cost that make a step this multiple of the rate."""
    if rule.is_adaptive:  # whose steps do not depend on the factor
        if _is_same(unit, 1, 10 * _SAME):
            yield None
        return
    constants = (0.5, 1, QUARTER.constant) if power == -1 else (0.5, 1)
    dampings = [1, *(1 - beta for beta in rule.betas)]  # a velocity may be a running mean
    for constant, damping in product(constants, dampings):
        if _is_same(unit, 2 * constant * damping):
            yield None if power is None else Multiplier(constant, power)


def _is_worked_out(log: Log, lengths: Sequence[float]) -> bool:
    """Whether the step is 1 over a number from the data, such as the largest eigenvalue."""
    divisors = [v for name, v in log.settings.items() if v % 1 and not names.surely(name, "rate")]
    return any(_is_same(a * b, k) for a, b, k in product(lengths, divisors, (1, 2)))


def _is_of_likelihood(match: Match, unit: float) -> bool:
    """Whether the gradient is a sum divided by the noise's variance, as a log-likelihood's is."""
    settings, m = match.level.settings, len(match.track.y)
    named = [settings[name] for name in settings if re.search("sigma|var|noise", name.lower())]
    return any(_is_same(unit * value**power, m) for value in named for power in (1, 2))


def _wrong_factor(match: Match, unit: float) -> Wrong:
    """`unit` is the multiple of the rate times the mean gradient that the first step is."""
    m, p = len(match.route.batches[0]), len(match.track.variables)
    if any(_is_same(unit * columns, k * m) for columns in (p, p - 1) for k in (1, 2)):
        return by_columns()
    text = (
        f"The gradient in its steps has the right direction, but on {m} rows its factor is "
        f"{unit / m:.4g}, where 1/{m} or 2/{m} is usual."
    )
    if m == 1 or match.route.rule.is_adaptive:
        text = "Its updates have the right direction, but not the length that the rate gives them."
    return wrong(Grade.VALUES, text, "the gradient has the wrong factor")


def _check_schedule(piece: Piece, match: Match) -> None:
    """Lengths must keep in step with any variable that holds a changing rate. With none, they may
    shrink as a usual schedule's do. A batch descent that searches for its rate may do anything."""
    _, track, route, _ = match
    is_scheduled, is_adaptive = piece.hints.is_scheduled, route.rule.is_adaptive
    is_plain_batch = route.size == len(track.y) and not is_adaptive
    if is_plain_batch and (is_scheduled or _is_line_search(piece, track)):
        return
    held = list(_changing_rates(match))
    for shape, _ in _shapes(match):
        lengths = np.array(route.lengths) / shape
        ratios = lengths[1:] / lengths[:-1]
        if held:
            is_usual = any(is_constant(lengths / rates) for rates in held)
        else:
            may_shrink = is_scheduled or not is_adaptive or _is_usual_decay(lengths)
            is_usual = ratios.max() < 1 + _SAME and may_shrink
        if is_usual and ratios.min() > _STEEPEST:
            return
    text = "Its steps have the right direction, but their lengths change as no usual rule's do."
    if route.size == 1:
        text = "Its updates are along single rows, but are not the rate times their errors."
    raise wrong(Grade.VALUES, text, LENGTHS)


def _is_usual_decay(lengths: Array) -> bool:
    """Whether they fall in a straight line, by a constant ratio, or as 1/t or 1/√t does."""
    forms = (lengths, np.log(lengths), 1 / lengths, 1 / lengths**2)
    changes = (abs(np.diff(each)) for each in forms)
    return len(lengths) > 3 and any(np.ptp(each) < 0.01 * each.max() for each in changes)


def _is_line_search(piece: Piece, track: Track) -> bool:
    """By a test that shrinks the step, or because each step ends at the least cost on its line,
    where the next gradient is at right angles to it."""
    first, second = (track.errors(k) @ track.design for k in (0, 1))
    is_exact = abs(first @ second) < 1e-6 * (first @ first)
    return bool(is_exact) or piece.hints.tests_its_steps


def _changing_rates(match: Match) -> Iterator[Array]:
    """The values of each, from just after each step and from just before it."""
    snapshots = match.level.snapshots
    for name, lag in product(snapshots[-1], (0, 1)):
        values = [snapshots[k - lag].get(name, np.zeros(0)) for k in match.passes]
        if names.surely(name, "rate") and all(each.size == 1 for each in values) and np.ptp(values):
            yield np.ravel(values)


def check_momentum(piece: Piece, match: Match) -> None:
    """Code that sets a momentum and reads it must be moved by it."""
    level, _, route, _ = match
    claims_momentum = piece.mentions("momentum|velocity") and not piece.hints.has_branches
    if route.rule.words or len(route.lengths) < 2 or not claims_momentum:
        return
    for name, value in level.settings.items():
        is_beta = "momentum" in names.meanings(name) and LEAST_BETA <= value < 1
        if is_beta and name in level.snapshots[0] and name in piece.variables_read:
            text = f"Its steps are those of plain descent: {name} has no effect on them."
            raise wrong(Grade.LATE, text, "the momentum has no effect")
