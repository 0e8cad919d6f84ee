"""Runs and their costs in words, for legends, notes and titles."""

from collections.abc import Sequence
from typing import Any

from gdreg.data.problem import Problem
from gdreg.descent import Descent
from gdreg.plot.arguments import checked_labels
from gdreg.plot.names import short
from gdreg.plot.ticks import number

_LOSSES = {"half_mse": "½ MSE", "mse": "MSE", "half_sse": "½ SSE", "sse": "SSE"}


def run_names(runs: Sequence[Descent], labels: Any = None) -> list[str]:
    """The caller's labels, or each run's settings, with its model and cost if those differ."""
    if labels is not None:
        return checked_labels(labels, len(runs))
    problems, names = [run.problem for run in runs], []
    for run in runs:
        name = ", ".join(settings_words(run, runs) + cost_words(run.problem, problems))
        if len(set(map(model_name, problems))) > 1:
            name = f"{short(model_name(run.problem))}: {name}"
        names.append(name)
    return numbered_if_alike(names, "run")


def numbered_if_alike(names: Sequence[str], noun: str) -> list[str]:
    return [
        f"{name} ({noun} {i})" if names.count(name) > 1 else name
        for i, name in enumerate(names, start=1)
    ]


def model_name(problem: Problem) -> str:
    return problem.formula or problem.describe()


def with_outcome(run: Descent, name: str) -> str:
    return f"{name} (diverged)" if run.status == "diverged" else name


def run_note(run: Descent) -> str:
    """The settings of a lone run as a sentence, and what its J is."""
    name = with_outcome(run, run_names([run])[0])
    return f"{sentence(name)} {run.problem.describe_cost()}".strip()


def sentence(words: str) -> str:
    """With a full stop, and a capital unless it starts with a symbol such as α."""
    first = words[:1].upper() if words[:1].isascii() else words[:1]
    return f"{first}{words[1:]}."


def settings_words(run: Descent, runs: Sequence[Descent]) -> list[str]:
    """How the run took its steps. A default is named only if the other runs differ in it."""
    settings, words = run.settings, []
    if settings.from_path and not settings.linear:
        return ["own path" if len(run.steps) > 1 else "given θ"]
    if run.method != "gd":
        words.append(_method_name(run))
    elif any(other.method != "gd" for other in runs) and not settings.momentum:
        words.append("plain descent")
    if settings.batch_size == 1:
        words.append("stochastic")
    elif settings.batch_size is not None:
        words.append(f"batches of {settings.batch_size:,}")
    elif any(other.settings.batch_size for other in runs):
        words.append("batch")
    if callable(run.alpha):
        words.append(f"α from {number(settings.first_rate, 3)}")
    elif run.alpha is not None:
        words.append(f"α = {number(run.alpha)}")
    if settings.momentum:
        words.append(f"momentum {settings.momentum:g}")
    peers = [other.settings.method.settings for other in runs if other.method == run.method]
    for option, value in settings.method.settings.items():
        if option != "momentum" and any(peer.get(option) != value for peer in peers):
            words.append(f"{option} = {value}")
    if run.scaled:
        words.append("scaled")
    return words


def _method_name(run: Descent) -> str:
    return "own rule" if run.method == "<lambda>" else short(run.settings.method.title)


def cost_words(problem: Problem, problems: Sequence[Problem]) -> list[str]:
    """What sets this problem's cost apart from those of the others."""
    words = []
    if any(other.loss != problem.loss for other in problems):
        words.append(_LOSSES[problem.loss])
    if any(penalty_words(other) != penalty_words(problem) for other in problems):
        words.append(penalty_words(problem))
    return words + weighting_words(problem, problems)


def weighting_words(problem: Problem, problems: Sequence[Problem]) -> list[str]:
    differs = any(_weighting(other) != _weighting(problem) for other in problems)
    return [_weighting(problem)] if differs else []


def penalty_words(problem: Problem) -> str:
    if not problem.ridge:
        return "no ridge"
    words = f"ridge {number(problem.ridge)}"
    return f"{words} (standardised)" if problem.ridge_scaled else words


def _weighting(problem: Problem) -> str:
    if problem.weights is None:
        return "unweighted"
    return f"weighted by {short(problem.weights_name)}" if problem.weights_name else "weighted"


def cost_note(problems: Sequence[Problem]) -> str:
    """What J is, unless it is half the mean squared error."""
    descriptions = {problem.describe_cost() for problem in problems}
    return descriptions.pop() if len(descriptions) == 1 else "Each run has its own J."
