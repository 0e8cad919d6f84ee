"""Reading a path that a student's own loop took: its rate, and the convention that it is in."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gdreg import model
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import rules
from gdreg.descent.choice import unseen_rule
from gdreg.descent.outcome import within_range
from gdreg.descent.settings import Settings
from gdreg.descent.stepping import Path
from gdreg.objective import Objective
from gdreg.objective.quadratic import length
from gdreg.support.display import counted, listed
from gdreg.support.errors import InputError


class OwnPath(NamedTuple):
    objective: Objective  # in the coordinates that the loop worked in
    path: Path
    settings: Settings
    remarks: str  # on how the path was read


def read_path(thetas: Any, problem: Problem, raw: Objective, knows_loss: bool) -> OwnPath:
    """The path as batch descent, in the first convention that fits it exactly; else as it is."""
    given = _checked(thetas, problem)
    with np.errstate(all="ignore"):
        for objective, order, remark in _conventions(problem, raw):
            path = _until_overflow(given[:, order], objective)
            if settings := _batch_settings(path.thetas, objective):
                if not knows_loss:
                    remark += _other_losses(settings.first_rate, problem)
                settings = settings._replace(assumed_loss=not knows_loss)
                return OwnPath(objective, path, settings, remark.strip())
        path = _until_overflow(given, raw)
    if not len(path.steps):
        raise InputError(f"The first row of thetas is {given[0]}. A path must start finite.")
    settings = Settings(unseen_rule("own loop"), steps=len(path.steps) - 1, from_path=True)
    return OwnPath(raw, path, settings._replace(assumed_loss=not knows_loss), "")


def orders(problem: Problem) -> Iterator[tuple[list[int], str]]:
    """Other orders that people hold θ in: where each of gdreg's entries is, and their names."""
    p = len(problem.names)
    candidates = [[p - 1, *range(p - 1)]] if problem.intercept and p > 1 else []
    if p > 2 or (p == 2 and not problem.intercept):
        candidates.append(list(range(p))[::-1])
    for order in candidates:
        yield order, listed([problem.names[j] for j in np.argsort(order)], most=6)


def gradients_along(thetas: Array, objective: Objective) -> Array:
    """∇J at each row of `thetas`."""
    return model.gradient(thetas.T, objective.R, objective.z[:, None], 0.5).T


def exact_multiples(thetas: Array, parts: list[Array]) -> Array | None:
    """The numbers a for which every move of the path is Σ a · part, if there are any."""
    moves = np.diff(thetas, axis=0)
    sizes = length(moves)
    if moves.size <= len(parts) or len(moves) < len(parts) or not sizes[0] > 0:
        return None
    # Each move counts alike, until the moves are lost in the rounding of θ.
    if _is_single(thetas):
        allowed = 1e-4 * sizes + 1e-6 * length(thetas[1:]) + 1e-300
    else:
        allowed = 1e-6 * sizes + 1e-12 * length(thetas[1:]) + 1e-300
    columns = np.stack([(part / allowed[:, None]).ravel() for part in parts], axis=1)
    units = np.abs(columns).max(axis=0)
    if not (np.isfinite(units) & (units > 0)).all():
        return None
    target = (moves / allowed[:, None]).ravel()
    multiples = np.linalg.lstsq(columns / units, target, rcond=None)[0] / units
    misses = (target - columns @ multiples).reshape(moves.shape)
    return multiples if (length(misses) <= 1).all() else None


def _is_single(thetas: Array) -> bool:
    """Whether the loop ran in float32, as PyTorch's do, and not just through round numbers."""
    single = thetas.astype(np.float32)
    return bool((single == thetas).all() and (single.view(np.uint32) & 15).any())


def _scalings(problem: Problem, raw: Objective) -> Iterator[tuple[Objective, str]]:
    yield raw, ""
    remark = (
        " The path fits exactly as coefficients of the standardised features{}, so it was read "
        "that way, and is shown in the data's own units."
    )
    yield raw.rescaled(True), remark.format("")
    m, n = problem.features.shape
    if m > 1:  # the standard deviation of pandas, R and Octave
        yield raw.with_divisors(np.full(n, (m / (m - 1)) ** 0.5)), remark.format(" (ddof 1)")


def _conventions(problem: Problem, raw: Objective) -> Iterator[tuple[Objective, list[int], str]]:
    for objective, scale in _scalings(problem, raw):
        yield objective, list(range(len(problem.names))), scale
        for order, names in orders(problem):
            remark = f"The path fits exactly with theta in the order {names}"
            yield objective, order, f"{remark}, so it was read that way.{scale}"


def _batch_settings(thetas: Array, objective: Objective) -> Settings | None:
    """The rate, and any momentum, for which the path is batch descent."""
    if len(thetas) < 2:
        return None
    digits = 4 if _is_single(thetas) else 8
    downhill = -gradients_along(thetas[:-1], objective)
    momentum = 0.0
    multiples = exact_multiples(thetas, [downhill])
    if multiples is None:
        last_moves = np.diff(thetas[:-1], axis=0, prepend=thetas[:1])
        multiples = exact_multiples(thetas, [downhill, last_moves])
        if multiples is None or not 0 < (momentum := round(float(multiples[1]), digits - 1)) < 1:
            return None
    if not multiples[0] > 0:
        return None
    alpha = float(f"{multiples[0]:.{digits}g}")
    steps = len(thetas) - 1
    return Settings(rules.gd(momentum), alpha, objective.scaled, steps, from_path=True)


def _other_losses(alpha: float, problem: Problem) -> str:
    """The same path comes from any loss, with the rate changed to match."""
    return (
        " Rates here are for a gradient with 1/m. If yours has 2/m, your alpha is "
        f"{alpha / 2:g}: pass loss='mse'. If it is a sum, your alpha is "
        f"{alpha / problem.total_weight:g}: pass loss='half_sse'."
    )


def _checked(thetas: Any, problem: Problem) -> Array:
    p = len(problem.names)
    try:
        path = np.asarray(thetas).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError("thetas must be rows of real numbers, all of one length.") from error
    if path.ndim == 3 and 1 in path.shape[1:]:  # each θ is a column, or a row
        path = path.reshape(len(path), path.shape[1] * path.shape[2])
    elif path.ndim == 1 and p == 1:
        path = path[:, None]
    if path.ndim != 2 or path.shape[1] != p or not len(path):
        raise InputError(
            f"thetas has shape {path.shape}. It needs one row for each step, the start first, "
            f"with {counted(p, 'coefficient')} in each: {listed(problem.names)}."
        )
    return path


def _until_overflow(thetas: Array, objective: Objective) -> Path:
    count = within_range(objective, thetas)
    ordinary = np.abs(thetas[:count]).max(initial=0) < 1e15
    if count < len(thetas) and ordinary and np.isnan(thetas[count]).any() and count:
        raise InputError(
            f"Row {count} of thetas is {thetas[count]}, although the rows before it are of "
            "ordinary size. Look for a missing value or a division by zero in your loop."
        )
    return Path(np.arange(count), np.ascontiguousarray(thetas[:count]), count < len(thetas))
