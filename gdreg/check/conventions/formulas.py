"""Whether a prediction, cost, score, gradient or scaling is right, in any usual convention."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from gdreg.check.answers import close, numbers, shown
from gdreg.check.conventions import names
from gdreg.check.conventions.calling import Output, Settings, new_rows, scaling_constants
from gdreg.check.conventions.layouts import Sample, sample
from gdreg.check.conventions.trial import (
    CostForm,
    Grade,
    Multiplier,
    Ridge,
    Right,
    Trial,
    Wrong,
    multiple,
    usual,
    wrong,
)
from gdreg.check.diagnosis.findings import Finding
from gdreg.check.reference import Array

NEW_ROWS = "wrong on new rows"
WRONG_HISTORY = "the recorded cost is wrong"
BY_COLUMNS = "the factor depends on the number of columns"
PENALTY = 0.7  # the λ at which a ridge term is tried
COSTS = {
    Multiplier(0.5, -1): "half the mean squared error",
    Multiplier(1, -1): "the mean squared error",
    Multiplier(0.5, 0): "half the sum of squared errors",
    Multiplier(1, 0): "the sum of squared errors",
}
_PLAIN = Settings()


def predict(trial: Trial) -> Right:
    for data in trial.samples():
        got = trial.vector(trial.run(data, _PLAIN).value, len(data.y), "The result")
        if not close(got, data.predicted, trial.tolerance):
            text = "Its predictions are not the intercept plus each feature times its coefficient."
            raise wrong(Grade.VALUES, text, "wrong predictions")
    return Right("predictions")


def _number(trial: Trial, data: Sample, settings: Settings) -> tuple[float, Sample]:
    """The one number that is returned, alone or beside something else, such as a gradient."""
    done = trial.run(data, settings)
    returned = [each for each in done.outputs.values() if each.is_returned]
    named = [each for each in returned if names.is_cost(each.name) and each.values.size == 1]
    value = (named or returned)[0].values if len(returned) > 1 else done.value
    return float(trial.vector(value, 1, "The result")[0]), done.data


def cost(trial: Trial) -> Right:
    outputs = trial.run(trial.sample(0), _PLAIN).outputs.values()
    has_gradient = _is_named(trial, "grad") or any(map(_is_derivative, outputs))
    if trial.reading.role == "cost" and has_gradient:
        raise wrong(Grade.RAISED, "It gives a gradient as well.", "")  # and is judged as that
    factors: set[Multiplier | None] = set()  # None for the root of the mean
    for data in trial.samples():
        got, data = _number(trial, data, _PLAIN)
        m, sse = len(data.y), float(data.errors @ data.errors)
        if close(got, np.sqrt(sse / m), trial.tolerance) and not _is_named(trial, "mse|squared"):
            factors.add(None)
        elif factor := usual(got / sse, m, (0.5, 1), trial.tolerance):
            factors.add(factor)
        else:
            text = (
                f"On {m} rows whose squared errors add up to {shown(sse, 5)}, it gives "
                f"{shown(got, 5)}, which is not that sum or its mean, or half of either."
            )
            raise wrong(Grade.VALUES, text, "not a squared-error cost")
    factor = factors.pop()
    if factor and trial.layout.X == "single":
        return Right("the squared error")
    if factors or (factor and factor.power == 0 and _is_named(trial, r"\bmse\b|mean")):
        raise wrong(Grade.VALUES, "It is not a mean over the rows.", "a sum for a mean")
    if factor is None:
        return Right("the root mean squared error")
    if trial.wanted.factor not in (None, factor):
        raise mismatch(factor, trial.wanted.factor)
    ridge = None
    if has_ridge(trial):
        data = trial.sample(0)
        (base, data), (more, _) = (_number(trial, data, Settings(penalty=v)) for v in (0, PENALTY))
        ridge = penalty(trial, np.array([more - base]), factor, data, lambda t: np.array([t @ t]))
    return Right(COSTS[factor], CostForm(factor, ridge))


def _is_derivative(output: Output) -> bool:
    return output.is_returned and names.is_derivative(output.name)


def _is_named(trial: Trial, pattern: str) -> bool:
    return bool(re.search(pattern, " ".join(names.words(trial.piece.name.rpartition(".")[2]))))


def mismatch(cost: Multiplier | None, implied: Multiplier | None, **details: Any) -> Wrong:
    """`implied` is the factor of the cost whose gradient is the one that the code uses."""
    assert cost and implied
    text = (
        f"The cost is {COSTS[cost]}, whose gradient has the factor {_doubled(cost)}, but the "
        f"gradient that is used has the factor {_doubled(implied)} (m is the number of rows)."
    )
    return wrong(Grade.LATE, text, "the gradient does not match the cost", **details)


def _doubled(factor: Multiplier) -> Multiplier:
    return factor._replace(constant=2 * factor.constant)


def has_ridge(trial: Trial) -> bool:
    other = trial.piece.mentions(r"lasso|\bl1\b|elastic")
    return trial.has("penalty") and not other and not trial.brief and not trial.piece.scales


def ridges(trial: Trial, data: Sample) -> Iterator[tuple[Ridge, Array]]:
    """Each usual penalty that the rest of the file allows, with the λ of each coefficient."""
    for with_intercept, constant, power in product((False, True), (1, 2, 0.5), (0, 1, -1)):
        ridge = Ridge(Multiplier(constant, power), with_intercept)
        if trial.wanted.ridge in (None, ridge):
            weights = np.full(len(data.theta), PENALTY * ridge.weight.at(len(data.y)))
            weights[0] *= with_intercept
            yield ridge, weights


def penalty(trial: Trial, extra: Array, factor: Multiplier, data: Sample, term: Any) -> Ridge:
    """The penalty that adds `extra` to a cost or a gradient. `term` gives what it would add for
    coefficients that are each weighted by the square root of their λ."""
    for ridge, weights in ridges(trial, data):
        expected = term(np.sqrt(weights) * data.theta) * factor.at(len(data.y))
        if extra.size > 1:
            expected = expected * np.sqrt(weights)
        if close(extra, expected, 100 * trial.tolerance):
            return ridge
    raise wrong_penalty(trial)


def wrong_penalty(trial: Trial) -> Wrong:
    text = "It is right with no penalty, but its penalty is not that of ridge regression."
    if wanted := trial.wanted.ridge:
        does = "includes" if wanted.with_intercept else "leaves out"
        text = f"Its penalty does not match the one in the cost, which {does} the intercept."
    return wrong(Grade.LATE, text, "the penalty is wrong")


def score(trial: Trial) -> Right:
    words = ""
    for data in trial.samples():
        got, data = _number(trial, data, _PLAIN)
        options = _scores(trial, data)
        words = next((k for k, v in options.items() if close(got, v, trial.tolerance)), "")
        if not words:
            first, right = next(iter(options.items()))
            text = f"It gives {shown(got, 5)} where {first} is {shown(right, 5)}."
            raise wrong(Grade.VALUES, text, f"not {first}")
    return Right(words)


def _scores(trial: Trial, data: Sample) -> dict[str, float]:
    """Those that a function of this name may be."""
    mse = float(np.mean(data.errors**2))
    root = {"the root mean squared error": mse**0.5}
    absolute = {"the mean absolute error": float(np.mean(abs(data.errors)))}
    explained = {"R-squared": 1 - mse / float(data.y.var())}
    if _is_named(trial, "rmse|root"):
        return root
    if _is_named(trial, "mae|absolute"):
        return absolute
    if _is_named(trial, "r2|squared|rsq|determination"):
        return explained
    return explained | root | absolute | {"the mean squared error": mse}


def _derivative(trial: Trial) -> Right:
    """One entry of the gradient: the one that its index or the end of its name says."""
    last = names.meanings("".join(names.words(trial.piece.name)[-1:]))
    entries = {j for j, meaning in enumerate(("b", "w")) if meaning in last}
    if "index" in trial.reading.takes:
        entries = {1}
    for data in trial.samples():
        got, total = _number(trial, data, _PLAIN)[0], data.design.T @ data.errors
        entries = {
            j for j in entries if usual(got / total[j], len(data.y), (1, 2), trial.tolerance)
        }
    if not entries:
        raise wrong(
            Grade.SHAPE, "It gives one number, which is not the gradient.", "wrong gradient"
        )
    return Right("one entry of the gradient")


def gradient(trial: Trial) -> Right:
    if not trial.pick:
        return _derivative(trial)
    factors = set()
    for data in trial.samples():
        got = trial.coefficients(data, _PLAIN)
        try:
            factors.add(gradient_factor(trial, got, data, "It"))
        except Wrong:
            if not trial.fault:
                check_columns(trial, data, partial(_multiple_of_total, trial))
            raise
    if len(factors) > 1:
        raise wrong(
            Grade.VALUES, "Its factor changes from one problem to the next.", "wrong factor"
        )
    factor, ridge = factors.pop(), None
    if trial.layout.X == "single":
        return Right("the gradient for one example")
    keep_to(trial, factor)
    outputs = trial.run(trial.sample(0), _PLAIN).outputs.values()
    has_cost = any(names.is_objective(v.name) and v.values.size == 1 for v in outputs)
    if has_cost and not trial.brief:
        try:
            own = cost(trial).objective.factor
        except Wrong as fault:
            fault.grade, fault.finding = Grade.LATE, fault.finding._replace(label=WRONG_HISTORY)
            raise
        if own not in (None, factor):
            raise mismatch(own, factor)
    if has_ridge(trial):
        data = trial.sample(0)
        extra = trial.coefficients(data, Settings(penalty=PENALTY)) - trial.coefficients(
            data, _PLAIN
        )
        ridge = penalty(trial, extra, factor, data, lambda theta: 2 * theta)
    return Right(f"the gradient of {cost_words(factor)}", CostForm(factor, ridge), None, has_cost)


def _multiple_of_total(trial: Trial, data: Sample) -> float | None:
    got = trial.coefficients(data, _PLAIN)
    return multiple(got, data.design.T @ data.errors, trial.tolerance)


def check_columns(trial: Trial, data: Sample, factor: Callable[[Sample], float | None]) -> None:
    """A gradient's factor must stay the same when a column is added, if the code takes one more."""
    m, n = data.features.shape
    try:
        narrow, wide = factor(data), factor(sample(0, n + 1, m))
    except (Wrong, ValueError):
        return
    if narrow and wide and not close(wide, narrow, 1e-3):
        text = (
            "The gradient has the right direction, but its size depends on the number of columns."
        )
        raise wrong(Grade.VALUES, text, BY_COLUMNS)


def cost_words(factor: Multiplier) -> str:
    return COSTS.get(factor, "a multiple of the squared error")


def keep_to(trial: Trial, factor: Multiplier) -> None:
    if trial.wanted.factor not in (None, factor) and not trial.brief:
        raise mismatch(trial.wanted.factor, factor)


def gradient_factor(trial: Trial, got: Array, data: Sample, subject: str) -> Multiplier:
    """The factor of the cost whose gradient at the sample's θ is `got`."""
    m, total = len(data.y), data.design.T @ data.errors
    number = multiple(got, total, trial.tolerance)
    factor = usual(number / 2, m, (0.5, 1), 10 * trial.tolerance) if number else None
    if number and not factor and close(number * m, 0.5, 10 * trial.tolerance):
        factor = Multiplier(0.25, -1)  # right, unless there is a cost that it does not match
    if not factor:
        raise Wrong(Grade.VALUES, wrong_gradient(got, total, m, subject))
    return factor


def wrong_gradient(got: Array, total: Array, m: int, subject: str) -> Finding:
    """`total` is the sum over the rows of each error times its features."""
    number = multiple(got, total, 1e-4)
    if not np.isfinite(got).all():
        return Finding(f"{subject} holds nan or inf.", label="nan or inf")
    if not got.any():
        return Finding(f"{subject} is zero, far from the minimum.", label="the gradient is zero")
    if number and number < 0:
        return Finding(f"{subject} points the wrong way.", label="the sign is reversed")
    if number:
        text = (
            f"{subject} has the right direction, but on {m} rows its factor is {number:.4g}, "
            f"where 1/{m} or 2/{m} is usual."
        )
        return Finding(text, label="the gradient has the wrong factor")
    fits = [bool(usual(each, m, (1, 2), 1e-4)) for each in got / total]
    if all(fits):
        text = f"{subject} has one factor for the intercept and another for a slope."
        return Finding(text, label="the derivatives have different factors")
    if fits[0] != all(fits[1:]):
        good, bad = ("the intercept", "a slope") if fits[0] else ("each slope", "the intercept")
        text = f"{subject} is right for {good}, but not for {bad}."
        return Finding(text, label=f"the derivative for {bad} is wrong")
    return Finding(f"{subject} is not the gradient of the squared error.", label="wrong gradient")


def scalings(values: Array) -> dict[str, tuple[Any, Any]]:
    """The usual ways to scale columns: what is subtracted, and what the rest is divided by."""
    mean, low, span = values.mean(axis=0), values.min(axis=0), np.ptp(values, axis=0)
    return {
        "standardising": (mean, values.std(axis=0)),
        "standardising (ddof 1)": (mean, values.std(axis=0, ddof=1)),
        "scaling from 0 to 1": (low, span),
        "scaling by the mean and the range": (mean, span),
        "scaling from -1 to 1": (low + span / 2, span / 2),
        "scaling by the largest value": (0 * mean, values.max(axis=0)),
        "scaling by the largest size": (0 * mean, abs(values).max(axis=0)),
        "centring": (mean, 1 + 0 * mean),
    }


def scale(trial: Trial) -> Right:
    kinds = set()
    for data in trial.samples():
        options = scalings(data.features)
        if not _is_named(trial, "cent"):
            del options["centring"]
        if _is_named(trial, "standard|z ?score"):
            options = {k: v for k, v in options.items() if k.startswith("standard")}
        if "centre" in trial.reading.takes:
            given = scaling_constants(data)
            options = {"scaling by given constants": (given["centre"], given["spread"])}
        done, rows = trial.run(data, _PLAIN), data
        found = [each.values for each in done.outputs.values() if each.values.size >= len(data.y)]
        if trial.piece.predict:
            rows = new_rows(data)
            found = [numbers(trial.predictions(done.model, rows))]  # type: ignore[list-item]
        if not found or found[0] is None:
            trial.vector(done.value, data.features.size, "The result")
        kinds.add(kind := _scaling(trial, found, rows, options))
        if "new X" in trial.reading.takes:
            centre, spread = options[kind]
            expected = (new_rows(data).features - centre) / spread
            returned = (each.values.ravel() for each in done.outputs.values())
            if not any(close(values, expected.ravel(), 1e-4) for values in returned):
                text = "The new rows are not scaled in the same way as the training rows."
                raise wrong(Grade.LATE, text, NEW_ROWS)
    if len(kinds) > 1 and not all("largest" in kind for kind in kinds):
        raise wrong(Grade.VALUES, "It scales each problem in another way.", "wrong scaling")
    return Right(min(kinds))


def _scaling(trial: Trial, found: list[Array], data: Sample, options: dict[str, Any]) -> str:
    m, n = data.features.shape
    for values in found[:1]:
        values = values.T if trial.layout.X == "columns" else values
        values = values.reshape(m, 1) if values.shape == (m,) else values
        if values.shape == (m, n + 1) and (values[:, 0] == 1).all():
            values = values[:, 1:]
        for words, (centre, spread) in options.items():
            if close(values, (data.features - centre) / spread, 1e-4):
                return words
        if values.shape == (m, n):
            text = "The columns do not come out scaled each by its own mean and spread, or range."
            raise wrong(Grade.VALUES, text, "wrong scaling")
    raise wrong(Grade.SHAPE, "What it returns has not the shape of its data.", "wrong shape")
