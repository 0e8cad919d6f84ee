"""Whether a prediction, cost, score or gradient is right, in any usual convention."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from gdreg.check.answers import close, shown
from gdreg.check.conventions.calling import Output, Settings
from gdreg.check.conventions.picks import picks
from gdreg.check.conventions.trial import Right, Trial
from gdreg.check.faults import (
    WRONG_HISTORY,
    Grade,
    Wrong,
    by_columns,
    changing_factor,
    mismatch,
    wrong,
    wrong_gradient,
    wrong_penalty,
)
from gdreg.check.forms import (
    COSTS,
    PENALTIES,
    QUARTER,
    CostForm,
    Multiplier,
    Penalty,
    adjusted_r_squareds,
    cost_words,
    multiple,
    other_r_squareds,
    usual,
)
from gdreg.check.reference import Array
from gdreg.check.samples import Sample, sample
from gdreg.check.static import names
from gdreg.support.display import listed

PENALTY = 0.7  # the λ at which a ridge term is tried
PLAIN = Settings()


def predict(trial: Trial) -> Right:
    for data in trial.samples():
        got = trial.vector(trial.run(data, PLAIN).value, len(data.y), "The result")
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
    outputs = trial.run(trial.sample(0), PLAIN).outputs.values()
    has_gradient = trial.is_named("grad") or any(map(_is_derivative, outputs))
    has_scores = any(
        each.is_returned and names.measure(each.name) in (names.R2, names.MAE) for each in outputs
    )
    if trial.reading.role == "cost" and (has_gradient or has_scores):
        raise wrong(Grade.RAISED, "It gives more than a cost.", "")  # and is judged as that
    if words := _other_measure(trial):
        return Right(words)
    factors: set[Multiplier | None] = set()  # None for the root of the mean
    for data in trial.samples():
        got, data = _number(trial, data, PLAIN)
        m, sse = len(data.y), float(data.errors @ data.errors)
        if close(got, np.sqrt(sse / m), trial.tolerance) and not trial.is_named("mse|squared"):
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
    if trial.layout.X == "single":
        if not factor:
            raise wrong(Grade.SHAPE, "It gives the size of one error.", "not a squared-error cost")
        return Right("the squared error")
    if factors or (factor and factor.power == 0 and trial.is_named(r"\bmse\b|mean")):
        raise wrong(Grade.VALUES, "It is not a mean over the rows.", "a sum for a mean")
    if factor is None:
        return Right("the root mean squared error")
    if trial.wanted.factor and trial.wanted.factor != factor:
        raise mismatch(factor, trial.wanted.factor)
    ridge = None
    if has_ridge(trial):
        data = trial.sample(0)
        (base, data), (more, _) = (_number(trial, data, Settings(penalty=v)) for v in (0, PENALTY))
        ridge = penalty(trial, np.array([more - base]), factor, data, lambda t: np.array([t @ t]))
    return Right(COSTS[factor], CostForm(factor, ridge))


def _other_measure(trial: Trial) -> str:
    """Which it is, of those that its name allows. An error may be any, and SSR is used for two."""
    if trial.fault or not trial.is_named("err|ssr|mse") or trial.is_named("cost|loss"):
        return ""
    found: list[str] = []
    for data in trial.samples():
        got, data = _number(trial, data, PLAIN)
        values = _by_degrees_of_freedom(data)
        if not trial.is_named("sq|mse"):
            values[names.MAE] = abs(data.errors).mean()
            values["the regression sum of squares"] = ((data.predicted - data.y.mean()) ** 2).sum()
        if trial.is_named("mean (bias )?err"):
            values["the mean error"] = np.copysign(data.errors.mean(), got)
        found = [words for words in found or values if close(got, values[words], trial.tolerance)]
        if not found:
            return ""
    return found[0]


def _by_degrees_of_freedom(data: Sample) -> dict[str, float]:
    """The mean squared error of a statistics course: for a line, or for all these coefficients."""
    (m, p), sse = data.design.shape, float(data.errors @ data.errors)
    return {"SSE / (m - 2)": sse / (m - 2), "SSE / (m - p)": sse / (m - p)}


def _is_derivative(output: Output) -> bool:
    return output.is_returned and names.is_derivative(output.name)


def has_ridge(trial: Trial) -> bool:
    other = trial.piece.mentions(r"lasso|\bl1\b|elastic")
    return "penalty" in trial.reading.takes and not other and not trial.brief


def ridges(trial: Trial, data: Sample) -> Iterator[tuple[Penalty, Array]]:
    """Each usual penalty that the rest of the file allows, with the λ of each coefficient."""
    for ridge in PENALTIES:
        if trial.wanted.ridge in (None, ridge):
            yield ridge, ridge.diagonal(PENALTY, *data.design.shape)


def penalty(trial: Trial, extra: Array, factor: Multiplier, data: Sample, term: Any) -> Penalty:
    """The penalty that adds `extra` to a cost or a gradient. `term` gives what it would add for
    coefficients that are each weighted by the square root of their λ."""
    for ridge, weights in ridges(trial, data):
        expected = term(np.sqrt(weights) * data.theta) * factor.at(len(data.y))
        if extra.size > 1:
            expected = expected * np.sqrt(weights)
        if close(extra, expected, 100 * trial.tolerance):
            return ridge
    raise wrong_penalty(trial.wanted)


def score(trial: Trial) -> Right:
    """Where it returns several, each that has the name of a known score must be that score."""
    found: dict[str, str] = {}
    for data in trial.samples():
        done = trial.run(data, PLAIN)
        outputs = [each for each in done.outputs.values() if each.is_returned]
        if any(map(_is_derivative, outputs)):
            raise wrong(Grade.RAISED, "It gives more than a score.", "")  # and is judged as that
        scores = {
            each.name: float(each.values.item())
            for each in outputs
            if isinstance(done.value, dict) or len(outputs) > 1
            if each.values.size == 1 and len(_scores(each.name, data)) == 1
        }
        scores = scores or {trial.piece.name.rpartition(".")[2]: _number(trial, data, PLAIN)[0]}
        for name, got in scores.items():
            options = _scores(name, done.data)
            if not trial.fault:
                options |= _variants(options, done.data)
            matches = [
                words for words, each in options.items() if close(got, each, trial.tolerance)
            ]
            if not matches:
                first, right = next(iter(options.items()))
                text = f"It gives {shown(got, 5)} where {first} is {shown(right, 5)}."
                raise wrong(Grade.VALUES, text, f"not {first}")
            found[name] = matches[0]
    return Right(listed(list(found.values())))


def _scores(name: str, data: Sample) -> dict[str, float]:
    """Those that something of this name may be."""
    m, mse = len(data.y), float(np.mean(data.errors**2))
    values = {
        names.R2: data.r_squared,
        names.RMSE: mse**0.5,
        names.MAE: float(np.mean(abs(data.errors))),
        names.MSE: mse,
    }
    kind = names.measure(name)
    if kind == names.ADJUSTED_R2:
        return {kind: adjusted_r_squareds(data.r_squared, m, data.features.shape[1])[0]}
    if kind in values:
        return {kind: values[kind]}
    return values | {words: factor.at(m) * m * mse for factor, words in COSTS.items()}


def _variants(scores: Collection[str], data: Sample) -> dict[str, float]:
    """Other forms of these scores, which are right as they stand. An edit must do better, since
    it could meet one by chance."""
    found: dict[str, float] = {}
    if names.R2 in scores:
        found |= other_r_squareds(data.y, data.predicted)
        found[f"{names.R2} in per cent"] = 100 * data.r_squared
    if names.ADJUSTED_R2 in scores:
        _, once, twice = adjusted_r_squareds(data.r_squared, *data.features.shape)
        found[f"{names.ADJUSTED_R2}, for a count with the intercept in it"] = once
        found[f"{names.ADJUSTED_R2}, for features with no column of ones"] = twice
    if names.MSE in scores:
        found |= _by_degrees_of_freedom(data)
    if names.RMSE in scores:
        found |= {f"the root of {k}": v**0.5 for k, v in _by_degrees_of_freedom(data).items()}
    if len(scores) > 1:  # a score of no stated kind, for which more may be better
        found[f"minus {names.MSE}"] = -float(np.mean(data.errors**2))
        found["the correlation"] = float(np.corrcoef(data.y, data.predicted)[0, 1])
    return found


def _derivative(trial: Trial) -> Right:
    """One entry of the gradient: the one that its index or the end of its name says."""
    last = names.meanings("".join(names.words(trial.piece.name)[-1:]))
    entries = {j for j, meaning in enumerate(("b", "w")) if meaning in last}
    if "index" in trial.reading.takes or trial.layout.ones == "none":
        entries = {1}
    for data in trial.samples():
        got, total = _number(trial, data, PLAIN)[0], data.design.T @ data.errors
        entries = {
            j for j in entries if usual(got / total[j], len(data.y), (1, 2), trial.tolerance)
        }
    if not entries:
        raise wrong(
            Grade.SHAPE, "It gives one number, which is not the gradient.", "wrong gradient"
        )
    return Right("one entry of the gradient")


def gradient(trial: Trial) -> Right:
    return trial.with_each(picks(trial.run(trial.sample(0), PLAIN), trial.reading), _gradient)


def _gradient(trial: Trial) -> Right:
    if not trial.pick:
        if trial.fault and trial.fault.grade <= Grade.VALUES:
            raise trial.fault  # to keep one entry of a whole gradient is not to mend it
        return _derivative(trial)
    outputs = trial.run(trial.sample(0), PLAIN).outputs
    unread = [each for key, each in outputs.items() if key not in trial.pick.keys]
    if any(_is_derivative(each) and "b" in names.meanings(each.name) for each in unread):
        raise wrong(Grade.RAISED, "It has a derivative for an intercept of its own.", "")
    factors = set()
    for data in trial.samples():
        got = trial.coefficients(data, PLAIN)
        try:
            factors.add(_gradient_factor(trial, got, data))
        except Wrong:
            if not trial.fault:
                _check_columns(trial, data)
            raise
    if len(factors) > 1:
        raise changing_factor()
    factor, ridge = factors.pop(), None
    if trial.layout.X == "single":
        return Right("the gradient for one example")
    if trial.wanted.factor and trial.wanted.factor != factor and not trial.brief:
        raise mismatch(trial.wanted.factor, factor)
    has_cost = any(names.is_objective(v.name) and v.values.size == 1 for v in outputs.values())
    if has_cost and not trial.brief:
        try:
            own = cost(trial).objective.factor
        except Wrong as fault:
            fault.grade, fault.finding = Grade.LATE, fault.finding._replace(label=WRONG_HISTORY)
            raise
        if own and own != factor:
            raise mismatch(own, factor, CostForm(own))
    if has_ridge(trial):
        data = trial.sample(0)
        extra = trial.coefficients(data, Settings(penalty=PENALTY)) - trial.coefficients(
            data, PLAIN
        )
        ridge = penalty(trial, extra, factor, data, lambda theta: 2 * theta)
    return Right(f"the gradient of {cost_words(factor)}", CostForm(factor, ridge), has_cost)


def _check_columns(trial: Trial, data: Sample) -> None:
    """A gradient's factor must stay the same when a column is added, if the code takes one more."""
    m, n = data.features.shape
    try:
        narrow, wide = (
            multiple(trial.coefficients(each, PLAIN), each.design.T @ each.errors, trial.tolerance)
            for each in (data, sample(0, n + 1, m))
        )
    except (Wrong, ValueError):
        return
    if narrow and wide and not close(wide, narrow, 1e-3):
        raise by_columns()


def _gradient_factor(trial: Trial, got: Array, data: Sample) -> Multiplier:
    """The factor of the cost whose gradient at the sample's θ is `got`."""
    m, total = len(data.y), data.design.T @ data.errors
    number = multiple(got, total, trial.tolerance)
    factor = usual(number / 2, m, (0.5, 1), 10 * trial.tolerance) if number else None
    if number and not factor and close(number * m, 0.5, 10 * trial.tolerance):
        factor = QUARTER
    if not factor:
        raise wrong_gradient(got, total, m, "It")
    return factor
